"""Rows that agree apart from some columns, and the columns that were measured on each specimen."""

from collections.abc import Collection

import numpy as np
import pandas as pd

MIN_GROUPS = 5
_MOSTLY = 0.7  # a share of the rows, or of the mixes
_MOST_MEASURED_COLUMNS = 8
_MOST_REPLICATES = 6
_MOST_SPECIMENS = 36  # of one mix: six replicates at six ages
_FEWEST_READINGS = 6  # different values of a column that was measured
_BARELY_MORE = 1.1  # the most groups with a column that divides no mix, over those without it
_INTERRUPTIONS = 1.2  # the most stretches of rows for each mix, where a mix's rows follow on
_REPLICATE_VARIANCE = 0.15  # of the target's: the most that repeating a test may leave
_SLIGHT = 0.05  # the scatter of a mass, a size or a density among the specimens of one mix


class Keys:
    """Numbers a table's distinct rows, with any columns left aside, by a sum of 64-bit hashes."""

    def __init__(self, columns: pd.DataFrame) -> None:
        # Single precision, so that a formula's 0.30000000000000004 is the same mix as 0.3.
        self.codes = {
            str(name): pd.factorize(c.astype("float32") if c.dtype.kind == "f" else c)[0]
            for name, c in columns.items()
        }
        self.rows = len(columns)
        weights = np.random.default_rng(0).integers(2**63, size=len(self.codes)) | 1
        self._weights = dict(zip(self.codes, weights, strict=True))
        self._total = self._sum(self.codes)
        # A column such as log(age) restates another, and goes aside with it.
        alike: dict[int, list[str]] = {}
        for name, codes in self.codes.items():
            if 2 * codes.max() < self.rows:
                alike.setdefault(hash(codes.tobytes()), []).append(name)
        self._twins = {name: same for same in alike.values() for name in same}

    def groups(self, aside: Collection[str] = ()) -> np.ndarray:
        """Each row's number, in order of appearance."""
        return pd.factorize(self._total - self._sum(self.with_twins(aside)))[0]

    def count(self, aside: Collection[str] = ()) -> int:
        return int(self.groups(aside).max()) + 1

    def groups_by(self, names: Collection[str]) -> np.ndarray:
        return pd.factorize(self._sum(names))[0]

    def with_twins(self, names: Collection[str]) -> set[str]:
        return {twin for name in names for twin in self._twins.get(name, [name])}

    def _sum(self, names: Collection[str]) -> np.ndarray:
        total = np.zeros(self.rows, np.int64)
        for name in names:
            total += self.codes[name] * self._weights[name]
        return total


def measured_on_specimens(
    keys: Keys, numbers: pd.DataFrame, target: pd.Series, aside: list[str], ages: list[str]
) -> list[str]:
    """Columns, such as a density, without which the rows fall into replicates or series of ages."""
    aside, age = [*aside, *ages], keys.groups_by(ages)
    levels = numbers.drop(columns=aside, errors="ignore").nunique()
    readings = [n for n in levels.index if levels[n] >= _FEWEST_READINGS or _is_nominal(numbers[n])]
    finest = sorted(readings, key=lambda name: -levels[name])[: 2 * _MOST_MEASURED_COLUMNS]
    # At a tie, the column that scatters least is tried first: a specimen's mass before its sand.
    candidates = sorted(finest, key=lambda name: numbers[name].std() / numbers[name].abs().max())
    found: list[str] = []
    while _share_repeated(keys.groups([*aside, *found]), age) < _MOSTLY:
        counts = {name: keys.count([*aside, *found, name]) for name in candidates}
        counts = {name: count for name, count in counts.items() if count >= MIN_GROUPS}
        if not counts or len(found) == _MOST_MEASURED_COLUMNS:
            return []
        found.append(min(counts, key=counts.__getitem__))
        candidates.remove(found[-1])
    # Those that were tried on the way, and divide no mix, belong to the design.
    for name in found[::-1]:
        fewer = [other for other in found if other != name]
        if keys.count([*aside, *fewer]) <= _BARELY_MORE * keys.count([*aside, *found]):
            found = fewer
    mixes = keys.groups([*aside, *found])
    return found if all(_is_measured(numbers[name], target, mixes, age) for name in found) else []


def _share_repeated(mixes: np.ndarray, age: np.ndarray) -> float:
    """The share of rows whose mix was tested at several ages or, with no ages, several times."""
    tests = mixes[np.unique(mixes * (age.max() + 1) + age, return_index=True)[1]]
    return float((np.bincount(tests if age.any() else mixes)[mixes] > 1).mean())


def _is_measured(values: pd.Series, target: pd.Series, mixes: np.ndarray, age: np.ndarray) -> bool:
    by_mix = values.groupby(mixes)
    if values.nunique() < 2 * by_mix.nunique().median() and not _is_nominal(values):
        return False  # every mix runs through the same levels
    scatter = (by_mix.std() / by_mix.mean().abs())[by_mix.nunique() > 1]
    is_slight = len(scatter) >= MIN_GROUPS and scatter.quantile(0.75) <= _SLIGHT
    if is_slight and by_mix.size().median() <= _MOST_SPECIMENS:
        return True
    tests = pd.Series(1, index=[mixes, age]).groupby(level=[0, 1]).size()
    follow_on = (np.diff(mixes) != 0).sum() < _INTERRUPTIONS * mixes.max()
    if not age.any():  # replicates, then, which have much the same result
        is_close = target.groupby(mixes).var().mean() < _REPLICATE_VARIANCE * target.var()
        return follow_on and is_close and tests.max() <= _MOST_REPLICATES
    # Rows that merely happen to agree have any ages, in any numbers and any order.
    ages, spread = tests.groupby(level=0).size(), tests.groupby(level=0).agg(np.ptp)
    are_even = ((ages > 1) & (spread == 0)).to_numpy()[mixes].mean() >= _MOSTLY
    return tests.median() <= _MOST_REPLICATES and (follow_on or are_even)


def _is_nominal(values: pd.Series) -> bool:
    return 0 < values.max() - values.min() <= _SLIGHT * values.median()
