"""Statistics over seeds that allow for the rows that seeds share."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from repro.analysis.ranking import TIE

LEVEL = 0.05
FEWEST_SEEDS = 5


@dataclass(frozen=True)
class Difference:
    """A mean difference, its 95% interval and its two-sided p-value: NaN with too few seeds."""

    mean: float
    low: float = np.nan
    high: float = np.nan
    p: float = np.nan


def _t_test(mean: float, variance: float, freedom: int) -> Difference:
    if variance == 0:
        return Difference(mean, mean, mean, float(mean == 0))
    margin = stdtrit(freedom, 1 - LEVEL / 2) * np.sqrt(variance)
    p = 2 * stdtr(freedom, -abs(mean) / np.sqrt(variance))
    return Difference(mean, mean - margin, mean + margin, p)


def paired(first: pd.Series, second: pd.Series, ideal: float | None = None) -> pd.Series:
    """first - second on the splits that both have; a tie within rounding is exactly 0.

    With an `ideal` that neither reaches, the difference is on the log of the distance from it. It
    keeps its sign, one blown-up fit cannot swamp it, and RMSE, MSE and NS then give one answer.
    """
    first, second = first.align(second, join="inner")
    both = np.array([first, second], dtype=float)
    tied = np.abs(both[0] - both[1]) <= TIE * np.abs(both).max(axis=0, initial=0)
    if ideal is not None:
        side = -1 if ideal else 1  # scores lie below their ideal, and errors above 0
        if not (side * (both - ideal) <= 0).any():
            both = side * np.log(side * (both - ideal))
    return pd.Series(np.where(tied, 0.0, both[0] - both[1]), index=first.index).dropna()


def corrected_t_test(differences: pd.Series, test_over_train: float) -> Difference:
    """The corrected resampled t-test (Nadeau and Bengio 2003), on values by seed and fold."""
    if differences.index.get_level_values("seed").nunique() < FEWEST_SEEDS:
        return Difference(differences.mean())
    variance = differences.var() * (1 / len(differences) + test_over_train)
    return _t_test(differences.mean(), variance, len(differences) - 1)


def fixed_split_test(first: np.ndarray, second: np.ndarray, groups: np.ndarray) -> Difference:
    """The difference in RMSE on one fixed test set, from errors by seed and row.

    Seeds then vary only the search, so the test rows' own luck is added, by a jackknife that
    leaves out one group at a time.
    """
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    gaps = np.sqrt(np.mean(first**2, axis=1)) - np.sqrt(np.mean(second**2, axis=1))
    if min(len(gaps), len(sizes)) < FEWEST_SEEDS:
        return Difference(gaps.mean())

    def without_each_group(errors: np.ndarray) -> np.ndarray:
        sums = np.array([np.bincount(group, row**2) for row in errors])
        return np.sqrt((sums.sum(axis=1)[:, None] - sums) / (len(group) - sizes)).mean(axis=0)

    by_rows = (len(sizes) - 1) * np.var(without_each_group(first) - without_each_group(second))
    by_seeds = gaps.var(ddof=1) / len(gaps)
    total = by_rows + by_seeds
    parts = by_rows**2 / (len(sizes) - 1) + by_seeds**2 / (len(gaps) - 1)
    return _t_test(gaps.mean(), total, int(total**2 / parts) if parts else 1)  # Welch's freedom


def holm(p_values: np.ndarray) -> np.ndarray:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def next_seed_interval(values: np.ndarray, ideal: float | None = None) -> tuple[float, float]:
    """Where one more seed falls 95% of the time.

    For a quantity that cannot pass `ideal`, the interval is taken on the log of the distance from
    it, and so cannot pass it either.
    """
    if len(values) < 2:
        return np.nan, np.nan
    reach = stdtrit(len(values) - 1, 1 - LEVEL / 2) * np.sqrt(1 + 1 / len(values))

    def around(sample: np.ndarray) -> np.ndarray:
        return sample.mean() + np.array([-1, 1]) * reach * sample.std(ddof=1)

    if ideal is None:
        low, high = around(values)
        return low, high
    distances = np.abs(values - ideal)
    ends = (
        np.exp(around(np.log(distances))) if distances.all() else np.maximum(around(distances), 0)
    )
    low, high = sorted(ideal - ends if ideal else ends)
    return low, high
