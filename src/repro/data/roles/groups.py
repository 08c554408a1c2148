"""Which rows are one mix, and so must stay on one side of a split."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from repro.data.names import quoted, words
from repro.data.roles import series, vocabulary
from repro.data.roles.series import MIN_GROUPS, Keys
from repro.errors import InputError

_MIX_NAME = re.compile(
    r"(?:mix|mixture|mischung|mezcla)(?: ?(?:id|no|name|code|number|label|design\w*|ref\w*|#))?"
)
_MOST_PATTERNS_OF_GAPS = 200
_MOST_JOINED = 1 / 3  # of all rows: a row with a gap that could be more of them joins none
_MOST_AGES = 30
_COLLAPSED = 0.8  # the most groups that may remain without a column that divides mixes
_OLDEST_TO_YOUNGEST = 4  # at the least
_STEADY = 0.7  # the share of steps in age at which the target rises, less those at which it falls


@dataclass
class Grouping:
    groups: np.ndarray
    phrase: str
    notes: list[str] = field(default_factory=list)


def names_a_mix(name: str) -> bool:
    return bool(_MIX_NAME.fullmatch(words(name)))


def by_columns(labels: pd.DataFrame, mixes: Grouping) -> Grouping:
    """The groups that the user named, with a note if they part any of the `mixes`."""
    grouping = Grouping(Keys(labels).groups(), f"by {', '.join(labels)}")
    if not grouping.groups.any():
        raise InputError(f"dataset.group: {quoted(labels)} is the same in every usable row.")
    if divided := int((pd.Series(grouping.groups).groupby(mixes.groups).nunique() > 1).sum()):
        grouping.notes.append(
            f"{divided} sets of {mixes.phrase} lie in more than one group, so they may be on both "
            "sides of a split."
        )
    return grouping


def by_mix(
    inputs: pd.DataFrame,
    target: pd.Series,
    units: dict[str, str],
    results: Collection[str],
    mix_names: pd.DataFrame,
) -> Grouping:
    """Rows that agree in every input but the age, what was measured on each, and `results`."""
    keys, numbers = Keys(inputs), inputs.select_dtypes(float)
    aside: list[str] = []
    notes, refused = [], []
    ages = [name for name in inputs if _is_age(inputs[name], units.get(name, ""))]
    for name in dict.fromkeys([*ages, *results]):
        if keys.count([*aside, name]) >= MIN_GROUPS:
            aside.append(name)
        elif name in ages:
            refused.append(name)
    if refused:
        notes.append(
            f"Fewer than {MIN_GROUPS} groups would remain if rows that differ only in "
            f"{', '.join(refused)} stayed together, so one mix may be on both sides of a split."
        )
    elif not ages and (guessed := _unnamed_age(keys, aside, numbers, target, units)):
        ages, aside = [guessed], [*aside, guessed]
        notes.append(
            f"Many rows differ only in {guessed}, as one mix does at several ages, so they stay "
            "together. Set dataset.group to choose otherwise."
        )
    ages = [name for name in ages if name in aside]
    if measured := series.measured_on_specimens(keys, numbers, target, aside, ages):
        aside += measured
        notes.append(
            f"The specimens of one mix differ in {', '.join(measured)}, and stay together. If such "
            "an input is not known before the test, leave it out with dataset.exclude."
        )
    groups = _join_rows_with_gaps(keys, aside)
    phrase = f"rows with the same inputs apart from {', '.join(aside)}"
    phrase = phrase if groups.max() + 1 < keys.count() and aside else "rows with identical inputs"
    for name, labels in Keys(mix_names).codes.items():
        fewer = joined(groups, labels)
        if MIN_GROUPS <= fewer.max() + 1 < groups.max() + 1:
            groups, phrase = fewer, f"{phrase}, or the same {name}"
    return Grouping(groups, phrase, notes)


def _is_age(column: pd.Series, unit: str) -> bool:
    name = str(column.name)
    if column.dtype.kind != "f":
        return vocabulary.is_age(name, unit) and column.dropna().str.contains(r"\d").all()
    is_unnamed = not unit and not vocabulary.is_addition(name, unit)
    return vocabulary.is_age(name, unit) or (is_unnamed and vocabulary.holds_ages(column))


def _unnamed_age(
    keys: Keys, aside: list[str], numbers: pd.DataFrame, target: pd.Series, units: dict[str, str]
) -> str | None:
    """The input in which otherwise equal rows differ, if it is spaced and acts as an age does."""
    most, found = _COLLAPSED * keys.count(aside), []
    for name in numbers.columns.difference(aside, sort=False):
        levels = np.unique(numbers[name].dropna())
        if units.get(name) or len(levels) > _MOST_AGES or vocabulary.is_addition(name, ""):
            continue
        # A dose starts at 0 or rises in even steps. Ages spread out, or the column is called t.
        spreads_out = len(levels) > 1 and 0 < _OLDEST_TO_YOUNGEST * levels[0] <= levels[-1]
        spreads_out &= len(levels) < 3 or np.diff(levels)[-1] >= 2 * np.diff(levels)[0]
        groups = keys.groups([*aside, name])
        if (spreads_out or name in ("t", "T")) and MIN_GROUPS <= groups.max() + 1 <= most:
            means = target.groupby([groups, numbers[name]]).mean()
            found.append((abs(np.sign(means.groupby(level=0).diff().dropna()).mean()), name))
    steadiness, name = max(found, default=(0, None))
    return name if steadiness >= _STEADY else None


def _join_rows_with_gaps(keys: Keys, aside: list[str]) -> np.ndarray:
    """A row with a gap joins every mix that it could be, unless it could be most anything."""
    groups = fewer = keys.groups(aside)
    skipped = keys.with_twins(aside)
    gaps = pd.DataFrame({n: c < 0 for n, c in keys.codes.items() if n not in skipped})
    patterns = gaps[gaps.any(axis=1)].value_counts().index if gaps.any(axis=None) else []
    for pattern in map(np.array, patterns[:_MOST_PATTERNS_OF_GAPS]):
        wider = keys.groups([*aside, *gaps.columns[pattern]])
        lacking = wider[(gaps == pattern).all(axis=1)]
        lacking = lacking[np.bincount(wider)[lacking] <= _MOST_JOINED * len(wider)]
        fewer = joined(fewer, np.where(np.isin(wider, lacking), wider, -1))
    return fewer if fewer.max() + 1 >= MIN_GROUPS else groups


def joined(groups: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Merge the groups that share a label. A label of -1 joins nothing."""
    lowest, shared = pd.Series(groups), np.where(labels < 0, -1 - groups, labels)
    while True:
        spread = lowest.groupby(shared).transform("min").groupby(groups).transform("min")
        if spread.equals(lowest):
            return pd.factorize(lowest)[0]
        lowest = spread
