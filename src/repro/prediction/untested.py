"""Stretches of an input's range that hold no test, and in which the model can only guess.

A table with ages of 3, 28 and 90 days shows that the strength doubles between 3 and 28, but not
how much of that has come by day 7. The errors at tested ages say nothing of that.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

_WIDE_SHARE, _WIDE_RATIO = 0.1, 2  # a gap counts if it has this share of the range, or this ratio
_POINTS, _MOST_ROWS = 12, 16  # at which a gap is probed
_NEAR_ZERO = np.geomspace(0.001, 0.05, 6)  # shares of a gap from 0 at which it is probed as well
_EARLY = 0.02  # the share of a gap from 0 by which half of its change may have come
_NEARLY_ALL = 0.9  # of the range. Beside such a gap, the other tests cannot show a straight line
_TOLERATED = 0.5  # of the 90% margin. With such a bias, an interval still covers about 80%

# From rows to their predictions and 90% margins, both on the intervals' scale.
Predict = Callable[[pd.DataFrame], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Untested:
    name: str
    below: float  # the tested values on each side
    above: float
    low: float  # between which the doubt is too large. Close to a tested value it is not
    high: float

    def holds(self, values: np.ndarray) -> np.ndarray:
        return (values > self.low) & (values < self.high)

    def __str__(self) -> str:
        return (
            f"{self.name} was never tested between {self.below:g} and {self.above:g}, and the "
            "result changes too much there to be guessed"
        )


def untested(training: pd.DataFrame, name: str, predict: Predict) -> list[Untested]:
    gaps = _wide_gaps(training[name]) if training[name].dtype.kind == "f" else []
    return list(filter(None, (_probed(training, name, *gap, predict) for gap in gaps)))


def _wide_gaps(column: pd.Series) -> list[tuple[float, float]]:
    """Neighbouring tested values that lie far apart."""
    tested = np.unique(column.dropna())
    below, above = tested[:-1], tested[1:]
    is_wide = above - below >= _WIDE_SHARE * (column.max() - column.min())
    is_wide |= (below > 0) & (above >= _WIDE_RATIO * below)
    return list(zip(below[is_wide].tolist(), above[is_wide].tolist(), strict=True))


def _probed(
    training: pd.DataFrame, name: str, below: float, above: float, predict: Predict
) -> Untested | None:
    """The part of one gap in which a likely curve lies too far from the model's own."""
    ends = training[name].agg(["min", "max"]).to_numpy()
    values = (np.geomspace if below > 0 else np.linspace)(below, above, _POINTS + 1)
    if below == 0:
        values = np.union1d(values, above * _NEAR_ZERO)
    rows = training.loc[(training[name] - (below + above) / 2).abs().nsmallest(_MOST_ROWS).index]

    def at(points: np.ndarray) -> list[np.ndarray]:
        """Predictions and margins, with a row for each point and a column for each of `rows`."""
        probes = rows.iloc[np.tile(np.arange(len(rows)), len(points))]
        found = predict(probes.assign(**{name: np.repeat(points, len(rows))}))
        return [part.reshape(len(points), len(rows)) for part in found]

    (predicted, margins), (at_ends, margins_at_ends) = at(values), at(ends)
    start, change = predicted[0], predicted[-1] - predicted[0]
    share_of_range = (above - below) / np.ptp(ends)
    line = start + np.outer((ends - below) / (above - below), change)
    is_straight = np.median(np.abs(line - at_ends) / margins_at_ends, axis=1).max() <= 1
    curves = _likely_curves(values, share_of_range, is_straight)
    likely = np.array([start + np.outer(done, change) for done in curves])
    misses = np.abs(likely - predicted).max(axis=0) / margins
    too_far = np.flatnonzero(np.median(np.nan_to_num(misses), axis=1) > _TOLERATED)
    if not len(too_far):
        return None
    # The ends lie midway to the next probe that passed.
    middles = (values[1:] + values[:-1]) / 2
    return Untested(name, below, above, middles[too_far[0] - 1], middles[too_far[-1]])


def _likely_curves(
    values: np.ndarray, share_of_range: float, is_straight: bool
) -> list[np.ndarray]:
    """The share of the gap's change that may have come at each value.

    `is_straight` says that one line runs through the gap's ends and the ends of the whole range.
    """
    straight = (values - values[0]) / (values[-1] - values[0])
    # Once a gap takes over half of the range, the other tests show little of the curve's bend.
    bend = max(2 * share_of_range - 1, 0) * straight * (1 - straight)
    curves = [straight + bend, straight - bend]
    if values[0] > 0 and (bend.any() or not is_straight):  # it may level off, as strength with age
        curves.append((1 / values[0] - 1 / values) / (1 / values[0] - 1 / values[-1]))
    if values[0] == 0 and (share_of_range > _NEARLY_ALL or not is_straight):  # or with a first dose
        curves.append(straight * (1 + _EARLY) / (straight + _EARLY))
    return curves
