"""Which rows are one mix, and so must stay on one side of a split."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from repro.data.names import is_unit, plain, split_unit, words

MIN_GROUPS = 5
_TIME_UNIT = re.compile(
    r"d|days?|s|sec|h|hrs?|hours?|min|weeks?|months?|y|yrs?|years?|tage?|天|сут"
)
_AGE_NAME = re.compile(
    r"\b(?:ages?|time|duration|period|curing|days?|hours?|weeks?|months?|maturity|âge|jours?|temps"
    r"|edad|idade|età|días?|dias|tiempo|tempo|\w*alter|\w*zeit|tage?|wiek|yaş|gün|umur|leeftijd"
    r"|возраст|время|عمر|سن)\b|龄期|齡期|时间|天数|材齢|재령"
)
_NOT_AN_AGE = re.compile(r"\btemp(?:erature)?\b|humidity|\b\d+ (?:d|days?)\b")
_USUAL_AGES = (1, 2, 3, 5, 7, 14, 21, 28, 56, 60, 90, 91, 120, 180, 270, 360, 365)
_MIX_NAME = re.compile(
    r"(?:mix|mixture|mischung|mezcla)(?: ?(?:id|no|name|code|number|label|design\w*|ref\w*|#))?"
)
_MOSTLY_SERIES = 0.7
_MOST_MEASURED_COLUMNS = 8


@dataclass
class Grouping:
    groups: np.ndarray
    phrase: str
    notes: list[str] = field(default_factory=list)


def is_age(name: str, unit: str) -> bool:
    """Whether the name or the unit says that a column is an age or a time."""
    unit = unit or split_unit(name)[1]
    if _TIME_UNIT.fullmatch(plain(unit)):
        return True
    if is_unit(unit) and not _AGE_NAME.search(plain(unit)):
        return False
    return bool(_AGE_NAME.search(words(name))) and not _NOT_AN_AGE.search(words(name))


def names_a_mix(name: str) -> bool:
    return bool(_MIX_NAME.fullmatch(words(name)))


def by_columns(columns: pd.DataFrame) -> Grouping:
    return Grouping(_numbered(_codes(columns)), f"by {', '.join(columns)}")


def by_mix(
    inputs: pd.DataFrame,
    target: pd.Series,
    units: dict[str, str],
    results: Collection[str],
    mix_names: pd.DataFrame,
) -> Grouping:
    """Rows that agree in every input but the age, and but `results`, which change with it."""
    codes = _codes(inputs)
    numeric = [name for name in inputs if inputs[name].dtype.kind == "f"]
    named = [
        name
        for name in inputs
        if is_age(name, units.get(name, "")) and (name in numeric or _has_digits(inputs[name]))
    ]
    likely = [n for n in numeric if n not in named and _may_be_age(inputs[n], units.get(n, ""))]
    aside: list[str] = []
    refused = []
    for name in [*named, *likely, *results]:
        if _count(_without(codes, [*aside, name])) >= MIN_GROUPS:
            aside += [name] * (name not in aside)
        elif name in named or name in likely:
            refused.append(name)
    count = _count(_without(codes, aside))
    age_is_found = count <= 0.8 * _count(_without(codes, list(results))) or any(
        _has_age_values(inputs[name]) for name in aside
    )
    notes = []
    if refused:
        notes.append(
            f"Fewer than {MIN_GROUPS} groups would remain if rows that differ only in "
            f"{', '.join(refused)} stayed together, so one mix may be on both sides of a split."
        )
    elif not age_is_found:
        guessed = _repeated_measures(codes, aside, inputs[numeric], target)
        aside += guessed
        if guessed:
            notes.append(
                f"Many rows differ only in {', '.join(guessed)}, as one mix does at several ages, "
                "so they stay together. Set dataset.group to choose otherwise."
            )
    ages = [name for name in [*named, *likely] if name in aside]
    if ages and (
        measured := _measured_on_specimens(_without(codes, aside), _numbered(codes[ages]))
    ):
        aside += measured
        notes.append(
            f"The rows form series of ages in which {', '.join(measured)} varied, as a result "
            "does. Each series stays together. If such an input is not known before the test, "
            "leave it out with dataset.inputs."
        )
    mixes = _without(codes, aside)
    groups = _join_rows_with_gaps(mixes)
    phrase = f"rows with the same inputs apart from {', '.join(aside)}"
    phrase = phrase if groups.max() + 1 < _count(codes) and aside else "rows with identical inputs"
    for name, labels in _codes(mix_names).items():
        joined = _joined(groups, labels.to_numpy())
        if MIN_GROUPS <= joined.max() + 1 < groups.max() + 1:
            groups, phrase = joined, f"{phrase}, or the same {name}"
    return Grouping(groups, phrase, notes)


def _measured_on_specimens(codes: pd.DataFrame, age: np.ndarray) -> list[str]:
    """Columns, such as a density, without which the rows fall into series of ages."""
    candidates = list(codes.max().nlargest(2 * _MOST_MEASURED_COLUMNS).index)
    if 2 * _count(codes) <= len(codes):
        return []
    found: list[str] = []
    while _share_in_series(_numbered(codes.drop(columns=found)), age) < _MOSTLY_SERIES:
        counts = {name: _count(codes.drop(columns=[*found, name])) for name in candidates}
        counts = {name: count for name, count in counts.items() if count >= MIN_GROUPS}
        if not counts or len(found) == _MOST_MEASURED_COLUMNS:
            return []
        found.append(min(counts, key=counts.__getitem__))
        candidates.remove(found[-1])
    return found


def _share_in_series(groups: np.ndarray, age: np.ndarray) -> float:
    """The share of rows whose group was tested at several ages, equally often at each."""
    tests = pd.Series(1, index=[groups, age]).groupby(level=[0, 1]).size().groupby(level=0)
    is_series = (tests.size() > 1) & (tests.min() == tests.max())
    return float(tests.sum()[is_series].sum() / len(groups))


def _has_digits(labels: pd.Series) -> bool:
    return bool(labels.dropna().str.contains(r"\d").all())


def _may_be_age(values: pd.Series, unit: str) -> bool:
    return not unit and (values.name in ("t", "T") or _has_age_values(values))


def _has_age_values(values: pd.Series) -> bool:
    known = values.dropna()
    return 28 in set(known) and known.nunique() > 1 and known.isin(_USUAL_AGES).mean() >= 0.8


def _repeated_measures(
    codes: pd.DataFrame, aside: list[str], numeric: pd.DataFrame, target: pd.Series
) -> list[str]:
    """Inputs that vary, as an age would, among many rows that are otherwise the same."""
    rest = _without(codes, aside)
    before = _count(rest)
    found = []
    for name in numeric.columns.intersection(rest.columns):
        groups = _numbered(_without(rest, [name]))
        if MIN_GROUPS <= groups.max() + 1 <= 0.8 * before:
            means = target.groupby([groups, numeric[name]]).mean()
            steps = np.sign(means.groupby(level=0).diff().dropna())
            found.append((abs(steps.mean()), name))
    # In a factorial design every input qualifies. The target follows age most steadily.
    chosen: list[str] = []
    for steadiness, name in sorted(found, key=lambda pair: -pair[0]):
        enough_remain = _count(_without(rest, [*chosen, name])) >= MIN_GROUPS
        if enough_remain and (not chosen or steadiness > 0.9):
            chosen.append(name)
    return chosen


def _codes(columns: pd.DataFrame) -> pd.DataFrame:
    """Each column's distinct values numbered in order of appearance, with -1 for a gap."""
    # Single precision, so that a formula's 0.30000000000000004 is the same mix as 0.3.
    codes = {
        name: pd.factorize(c.astype("float32") if c.dtype.kind == "f" else c.str.casefold())[0]
        for name, c in columns.items()
    }
    return pd.DataFrame(codes, index=columns.index)


def _without(codes: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Drop these columns, and any that restate one of them, as log(age) does."""
    repeating = [name for name in names if name in codes and 2 * codes[name].max() < len(codes)]
    matrix = codes.to_numpy()
    same = [(matrix == codes[[name]].to_numpy()).all(axis=0) for name in repeating]
    restated = [name for mask in same for name in codes.columns[mask]]
    return codes.drop(columns=[*names, *restated], errors="ignore")


def _numbered(codes: pd.DataFrame) -> np.ndarray:
    """Distinct rows numbered in order of appearance, by a 64-bit hash: sorting them is slow."""
    weights = np.random.default_rng(0).integers(2**63, size=codes.shape[1]) | 1
    return pd.factorize(codes.to_numpy(np.int64) @ weights)[0]


def _count(codes: pd.DataFrame) -> int:
    return int(_numbered(codes).max()) + 1


def _join_rows_with_gaps(codes: pd.DataFrame) -> np.ndarray:
    """A row with a gap joins every mix that it could be, unless it could be most anything."""
    groups = joined = _numbered(codes)
    gaps = codes < 0
    patterns = gaps[gaps.any(axis=1)].value_counts().index[:200]
    for pattern in map(np.array, patterns):
        keys = _numbered(codes.loc[:, ~pattern])
        own = keys[(gaps == pattern).all(axis=1)]
        own = own[np.bincount(keys)[own] <= len(keys) / 3]
        joined = _joined(joined, np.where(np.isin(keys, own), keys, -1))
    return joined if joined.max() + 1 >= MIN_GROUPS else groups


def _joined(groups: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Merge the groups that share a label. A label of -1 joins nothing."""
    known, offset = labels >= 0, groups.max() + 1
    size = offset + labels.max() + 1
    links = (np.ones(known.sum()), (groups[known], offset + labels[known]))
    components = connected_components(coo_array(links, shape=(size, size)), directed=False)[1]
    return pd.factorize(components[groups])[0]
