"""Values that would decide a result and cannot be right: a slip of the hand, or a second scale."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from repro.data.roles.regression import explained
from repro.data.roles.vocabulary import is_age
from repro.data.units import is_unit

_SCALES = (100, 145.04, 1000, 1e6)  # percent, psi and MPa, and the prefixes
_NEAR_SCALES = (10, 10.197, 25.4)  # cm, kgf/cm² and inches
_FEWEST_VALUES = 10
_MOST_SLIPS, _MOST_SLIPS_SOUGHT = 0.03, 20  # as a share of a column's values, and as a count
_ROWS_COMPARED = 2_000
_MOST_LEVELS = 8  # of a designed input
_RECURRING = 3  # rows at a level of a design
_FEWEST_IN_A_SCALE = 5  # different values, where the two scales are near
_NARROW, _WIDE = 4, 8  # a column's largest value over its smallest
_APART, _FAR_APART, _OUTLYING = 1.5, 5, 50  # a value over the next smaller one
_SLACK, _SCALE_SLACK = 1.25, 1.6  # factors by which a corrected value, or a scale, may miss
_MOSTLY, _MOST_PLACES = 0.8, 30  # a share of values, and places by which a decimal mark may move
_GAP_TO_WIDTH = 0.7  # two scales are this far apart for their width, in logarithms
_SPARE_STEPS = 4  # mean steps beyond the widest that chance gives
_ROWS_FOR_A_LONE_VALUE = 25
_SHORTEST_TAIL = 6  # values, where a quarter of them are fewer
_RELATED = 0.3  # the rank correlation, or the variance explained, of a column that bears one out
# Past a gap of this many mean steps of its own tail, a power law has 1 value in 250 tables.
_TAIL_STEPS = 5.5


@dataclass(frozen=True)
class Slip:
    positions: pd.Index  # the first is the cell to name
    problem: str


def slip_in(name: str, frame: pd.DataFrame, unit: str, is_target: bool) -> Slip | None:
    values = frame[name].dropna()
    sizes = values[values > 0].sort_values(kind="stable")
    if len(sizes) < _FEWEST_VALUES:
        return None
    if (values < 0).any():
        return _wrong_sign(values, sizes)
    if is_age(name, unit) or (not is_target and sizes.nunique() <= _MOST_LEVELS):
        if slip := _mistyped_level(sizes):
            return slip
        if is_age(name, unit):
            return None
    reaches_zero = bool((values == 0).any())  # then no value is too small to be true
    slip = _two_scales(sizes, frame, reaches_zero)
    return slip or _misplaced_decimal(sizes, frame, is_target, reaches_zero)


def _among(rest: pd.Series) -> str:
    return f"{rest.min():g} to {rest.max():g}"


def _are_among(values: np.ndarray | pd.Series, rest: pd.Series) -> np.ndarray:
    return np.asarray((values >= rest.min() / _SLACK) & (values <= rest.max() * _SLACK))


def _wrong_sign(values: pd.Series, sizes: pd.Series) -> Slip | None:
    negative = values[values < 0]
    is_far_from_zero = sizes.nunique() >= _MOST_LEVELS and sizes.min() > sizes.max() / _WIDE
    if len(negative) > max(1, _MOST_SLIPS * len(values)) or not is_far_from_zero:
        return None
    if (values == 0).any() or not (-negative).between(sizes.min(), sizes.max()).all():
        return None
    return Slip(negative.index, f"looks like a slip of the sign: the rest run from {_among(sizes)}")


def _mistyped_level(sizes: pd.Series) -> Slip | None:
    """One value far above levels that all recur, and that is one of them with more zeros."""
    odd, rest = sizes.iloc[-1], sizes.iloc[:-1]
    counts = rest.value_counts()
    is_a_level = np.isclose(odd / 10.0 ** np.arange(1, 5)[:, None], counts.index).any()
    if is_a_level and odd > _FAR_APART * rest.max() and counts.median() >= _RECURRING:
        return Slip(sizes.index[-1:], f"looks like a slip: the rest run from {_among(rest)}")
    return None


def _two_scales(sizes: pd.Series, frame: pd.DataFrame, reaches_zero: bool) -> Slip | None:
    """Two clusters, far apart for their width, that a change of unit would lay over each other."""
    logs = np.log(sizes.to_numpy())
    cut = int(np.diff(logs).argmax()) + 1
    low, high = sizes.iloc[:cut], sizes.iloc[cut:]
    gap, widths = logs[cut] - logs[cut - 1], (np.ptp(logs[:cut]), np.ptp(logs[cut:]))
    if gap < np.log(_APART):
        return None
    few, most = sorted([low, high], key=len)
    levels = min(few.nunique(), most.nunique())
    # A value or two may be levels of their own, unless the rest keep to a narrow range.
    is_narrow = most.max() <= _NARROW * most.min() and not reaches_zero
    scales: list[float] = []
    if gap >= max(np.log(_WIDE), _GAP_TO_WIDTH * max(widths)) and levels > (1 if is_narrow else 2):
        # A trace of slag is no fraction of the 190 kg in other mixes.
        may_be = {100: low.max() <= 1 and high.max() <= 100, 1000: gap > np.log(_OUTLYING)}
        scales += [scale for scale in _SCALES if not reaches_zero or may_be.get(int(scale))]
    # By chance, the widest of n steps is about log n times the mean step.
    step = max(widths[0] / low.nunique(), widths[1] / high.nunique())
    is_parted = gap > (np.log(len(logs)) + _SPARE_STEPS) * step
    are_scales = levels >= max(_FEWEST_IN_A_SCALE, sizes.nunique() / _MOST_LEVELS)
    if is_parted and are_scales and not reaches_zero and not _is_explained(high, low, frame):
        ratio = high.median() / low.median()
        scales += [near for near in _NEAR_SCALES if 1 / _SCALE_SLACK < ratio / near < _SCALE_SLACK]
    for scale in scales:
        moved = few * scale if few is low else few / scale
        fits = _are_among(moved, most).mean() >= _MOSTLY
        if fits and not _is_borne_out(few, most, few is high, frame):
            others = f", as are {len(few) - 1:,} more" if len(few) > 1 else ""
            problem = f"is on another scale than most, which run from {_among(most)}{others}"
            return Slip(few.index.sort_values(), problem)
    return None


def _is_explained(high: pd.Series, low: pd.Series, frame: pd.DataFrame) -> bool:
    """Whether the other columns tell the two sets of rows apart, as they do for two materials."""
    rows = high.index.union(low.index)[:: 1 + (len(high) + len(low)) // _ROWS_COMPARED]
    terms = pd.get_dummies(frame.loc[rows].drop(columns=high.name)).astype(float).rank(pct=True)
    return explained(terms.fillna(0.5), rows.isin(high.index).astype(float)) >= _RELATED


def _misplaced_decimal(
    sizes: pd.Series, frame: pd.DataFrame, is_target: bool, reaches_zero: bool
) -> Slip | None:
    """A few values that no tail leads up to, and that a moved decimal mark puts among the rest."""
    values = sizes.to_numpy()
    most = max(min(_RECURRING, len(sizes) // _FEWEST_VALUES), int(_MOST_SLIPS * len(sizes)))
    ends = [True] if reaches_zero else [True, False]
    for count, is_high in product(range(min(most, _MOST_SLIPS_SOUGHT), 0, -1), ends):
        step = -1 if is_high else 1
        gap = abs(np.log(values[::step][count - 1] / values[::step][count]))
        # Designs do try one dose or size far from the rest, and young concrete is weak.
        is_strict = not (is_target and is_high)
        if gap < np.log(_NARROW if is_strict else 2):
            continue
        odd, rest = sizes.iloc[::step].iloc[:count], sizes.iloc[::step].iloc[count:]
        outer = np.log(rest.iloc[: max(_SHORTEST_TAIL, len(rest) // 4)].to_numpy())
        is_in_the_tail = gap < _TAIL_STEPS * np.abs(outer[:-1] - outer[-1]).mean()
        if is_in_the_tail or rest.nunique() < _MOST_LEVELS:
            continue
        is_rare = odd.is_unique and len(rest) >= _ROWS_FOR_A_LONE_VALUE * count
        is_lone = is_high and is_rare and gap > np.log(_FAR_APART)
        if is_strict and rest.max() > _NARROW * rest.min() and not is_lone:
            continue
        moved = odd.to_numpy()[:, None] * 10.0 ** (np.arange(1, _MOST_PLACES) * step)
        fits = _are_among(moved, rest).any(axis=1)
        if (fits.all() or gap > np.log(10)) and not _is_borne_out(odd, rest, is_high, frame):
            return Slip(odd.index, f"looks like a slip: the rest run from {_among(rest)}")
    return None


def _is_borne_out(odd: pd.Series, rest: pd.Series, is_high: bool, frame: pd.DataFrame) -> bool:
    """One large beam is large in other columns too, and a gravel is of a kind that no clay is."""
    others = frame.drop(columns=odd.name)
    for _, kinds in others.select_dtypes(object).items():
        theirs = kinds[odd.index].dropna()
        is_new_kind = len(theirs) > 2 and not theirs.isin(kinds[rest.index]).any()
        if is_new_kind and not theirs.map(is_unit).any():
            return True
    numbers = others.select_dtypes(float)
    usual = numbers.loc[rest.index[:: 1 + len(rest) // _ROWS_COMPARED]]
    there = numbers.loc[odd.index]
    related = usual.rank().corrwith(rest[usual.index].rank()) * (1 if is_high else -1)
    above, below = (there > _APART * usual.max()).all(), (there < usual.min() / _APART).all()
    return bool(((above & (related > _RELATED)) | (below & (related < -_RELATED))).any())
