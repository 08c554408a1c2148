"""Rows that agree apart from some columns, and the columns that were measured on each specimen."""

from collections.abc import Collection

import numpy as np
import pandas as pd

MIN_GROUPS = 5
_MOSTLY = 0.7  # a share of the rows, or of the mixes
_MOST_MEASURED_COLUMNS = 8
_MOST_REPLICATES = 6
_MOST_SPECIMENS = 36  # of one mix: six replicates at six ages
_MOST_SCATTERED = 3
_FEWEST_READINGS = 6  # different values of a column that was measured
_COLLAPSED = 0.8  # the most groups that may remain without a column that divides mixes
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
    keys: Keys, numbers: pd.DataFrame, aside: list[str], ages: list[str]
) -> list[str]:
    """Columns, such as a density, without which the rows fall into replicates or series of ages."""
    aside = [*aside, *ages]
    age = keys.groups_by(ages)
    levels = {name: keys.codes[name].max() + 1 for name in numbers if name not in aside}
    candidates = sorted(
        (n for n in levels if levels[n] >= _FEWEST_READINGS), key=lambda name: -levels[name]
    )
    candidates = candidates[: 2 * _MOST_MEASURED_COLUMNS]
    found: list[str] = []
    while _share_repeated(keys.groups([*aside, *found]), age) < _MOSTLY:
        counts = {name: keys.count([*aside, *found, name]) for name in candidates}
        counts = {name: count for name, count in counts.items() if count >= MIN_GROUPS}
        if not counts or len(found) == _MOST_MEASURED_COLUMNS:
            break
        found.append(min(counts, key=counts.__getitem__))
        candidates.remove(found[-1])
    else:
        # Those that were tried on the way, and divide no mix, belong to the design.
        for name in found[::-1]:
            fewer = [other for other in found if other != name]
            if keys.count([*aside, *fewer]) <= _BARELY_MORE * keys.count([*aside, *found]):
                found = fewer
        mixes = keys.groups([*aside, *found])
        if all(_is_measured(numbers[name], mixes, age) for name in found):
            return found + _slightly_varying(keys, numbers, [*aside, *found], candidates)
    return _slightly_varying(keys, numbers, aside, candidates + found)


def scattered_in_replicates(
    keys: Keys, numbers: pd.DataFrame, aside: list[str], target: pd.Series
) -> list[str]:
    """Columns that only part neighbouring rows with much the same result, as a moisture does."""
    numbers = numbers.drop(columns=aside, errors="ignore")
    nominal = [n for n in numbers if np.ptp(numbers[n].dropna()) <= _SLIGHT * numbers[n].median()]
    changes = (numbers.diff().iloc[1:] != 0).mean().drop(nominal).sort_values(ascending=False)
    result = np.log(target) if (target > 0).all() else target
    for count in range(min(_MOST_SCATTERED, len(changes)) + 1):
        found = [*nominal, *changes.index[:count]]
        tests = keys.groups([*aside, *found])
        sizes = np.bincount(tests)
        is_replicated = (sizes > 1).mean() >= _MOSTLY and sizes.max() <= _MOST_REPLICATES
        if not is_replicated or len(sizes) < MIN_GROUPS:
            continue
        left = ((result - result.groupby(tests).transform("mean")) ** 2).sum()
        is_close = left / (len(tests) - len(sizes)) < _REPLICATE_VARIANCE * result.var()
        follow_on = (np.diff(tests) != 0).sum() < _INTERRUPTIONS * len(sizes)
        is_ladder = any(numbers[name].nunique() <= sizes.max() for name in changes.index[:count])
        return found if is_close and follow_on and not is_ladder else []
    return []


def collapses(groups: np.ndarray, before: int) -> bool:
    """Whether there are far fewer `groups` than `before`, and still enough for a split."""
    return MIN_GROUPS <= groups.max() + 1 <= _COLLAPSED * before


def _slightly_varying(
    keys: Keys, numbers: pd.DataFrame, aside: list[str], candidates: list[str]
) -> list[str]:
    """Columns that divide some rows only by a scatter too small to have been meant."""
    found: list[str] = []
    for name in candidates:
        mixes = keys.groups([*aside, *found, name])
        if collapses(mixes, keys.count([*aside, *found])) and _is_slight(numbers[name], mixes):
            found.append(name)
    return found


def _share_repeated(mixes: np.ndarray, age: np.ndarray) -> float:
    """The share of rows whose mix was tested at several ages or, with no ages, several times."""
    tests = mixes[np.unique(mixes * (age.max() + 1) + age, return_index=True)[1]]
    return float((np.bincount(tests if age.any() else mixes)[mixes] > 1).mean())


def _is_measured(values: pd.Series, mixes: np.ndarray, age: np.ndarray) -> bool:
    if values.nunique() < 2 * values.groupby(mixes).nunique().median():
        return False  # every mix runs through the same levels
    if _is_slight(values, mixes):
        return True
    tests = pd.Series(1, index=[mixes, age]).groupby(level=[0, 1]).size()
    if tests.median() > _MOST_REPLICATES or not age.any():
        return False
    # Rows that merely happen to agree have any ages, in any numbers and any order.
    ages, spread = tests.groupby(level=0).size(), tests.groupby(level=0).agg(np.ptp)
    is_even = (ages > 1) & (spread == 0)
    follow_on = (np.diff(mixes) != 0).sum() < _INTERRUPTIONS * mixes.max()
    return bool(follow_on or is_even.to_numpy()[mixes].mean() >= _MOSTLY)


def _is_slight(values: pd.Series, mixes: np.ndarray) -> bool:
    by_mix = values.groupby(mixes)
    varies, scatter = by_mix.nunique() > 1, by_mix.std() / by_mix.mean().abs()
    is_ladder = values.nunique() < 2 * by_mix.nunique()[varies].median()
    if is_ladder or varies.sum() < MIN_GROUPS or by_mix.size().median() > _MOST_SPECIMENS:
        return False
    return bool(scatter[varies].quantile(0.75) <= _SLIGHT)
