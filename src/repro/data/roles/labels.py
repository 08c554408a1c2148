"""Columns that only identify a row or say where it came from."""

import re

import numpy as np
import pandas as pd

from repro.data.names import words
from repro.data.reading.cells import is_date
from repro.data.reading.sheet import Sheet
from repro.data.roles.marks import MARKS_THE_SPLIT, holds_split_labels
from repro.data.roles.regression import BEYOND_CHANCE, dummies, explained
from repro.data.roles.series import Keys
from repro.data.roles.vocabulary import is_addition, is_age, is_property
from repro.data.units import is_unit

A_SOURCE = "says where or when the row was made, or is a remark"
_AN_ID = "a row number or ID"
_MOST_CATEGORIES = 20
_MOST_KINDS = 4  # a column called Sample may hold just cube and cylinder
_MOST_LEVELS = 10  # of a designed dose, a count of replicates or a number of folds
_ROWS_FOR_A_LEVEL = 4
_TEXTS_SAMPLED = 200
_MOSTLY = 0.8
_IN_ORDER = 0.4  # the share of rows that count on by 1: half for pairs, a quarter by chance
_STRETCHES = 1.5  # the most stretches of rows for each label, where labels name blocks

_THING = (
    r"specimens?|samples?|mix(?:ture)?(?: design)?|test|trial|run|batch|exp(?:eriment)?|case|row"
    r"|record|item|entry|obs(?:ervation)?|serial|borehole|probe|versuch|muestra|mezcla|series|group"
    r"|rep(?:l|licates?|lication|etition|eat)?"
)
_TAG = r"no|nr|nb|num|number|n|#|id|code|name|label|designation|index|idx"
_IDENTIFIER = re.compile(
    rf"(?:{_THING})(?: ?(?:{_TAG}))?|(?:{_TAG}) (?:{_THING})|(?:s|sl|sr|data|point) (?:{_TAG})"
    r"|no|nr|num|number|#|id|idx|index|label|name|code|sn|sno|cube|cylinder|unnamed \d+|.*[序编]号"
    r"|(?:run|std|standard|test) order|.+ (?:id|idx)|(?:id|idx) .+"
)
_PROVENANCE = re.compile(
    r"(?:pub\w* |test )?(?:year|jahr|año)|year of \w+|(?:.* )?(?:refs?|references?|authors?"
    rf"|operator|technician|remarks?|notes?|comments?|date)(?: (?:{_TAG}|s|year))?|date .+"
)
_QUANTITY = re.compile(
    r"content|ratio|percent|depth|length|height|width|load|cycle|layer|temp|blow|cement|water|level"
    r"|pressure|stress|strain|sieve|stor[ei]y|floor|\b(?:bars?|holes?|bolts?|studs?|pl(?:y|ies)"
    r"|pass(?:es)?|wraps?|rebound|reynolds|froude|curve|structural|spt)\b|^[xn] ?\d*$"
)
_SPLIT_NAME = re.compile(r"train(?:ing)?(?: test(?:ing)?)?(?: set)?|test set|subset|split|fold")
_COUNTS = ("1 2 3 4 5 6 7 8 9 10", "a b c d e f", "i ii iii iv v vi")


def by_values(column: pd.Series, unit: str, is_alone: bool, is_amid: bool) -> str | None:
    """Why the column is surely a label. It may be the only possible input, or amid others."""
    name, known = re.sub("(?i)n°", "no", str(column.name)), column.dropna()
    distinct, spoken, is_quantity = known.unique(), words(name), _is_quantity(name, unit)
    if not len(distinct):
        return None
    # `Blend no` is a label, but `Layer no` and `Sieve no` measure something.
    is_numbered = re.fullmatch(r".+ (?:no|nr|#|number)", spoken) and not is_quantity
    is_named = not is_unit(unit) and (is_numbered or _IDENTIFIER.fullmatch(spoken))
    if _PROVENANCE.fullmatch(spoken) and not unit.strip("s"):
        return A_SOURCE
    if _SPLIT_NAME.fullmatch(spoken) and not unit and _has_few_levels(known):
        return MARKS_THE_SPLIT
    if column.dtype.kind == "f":
        is_id = "id" in spoken.split()
        is_code = (known % 1 == 0).all() or known.is_monotonic_increasing or is_id
        if is_named and (is_code or len(distinct) > _MOSTLY * len(known)):
            return None if is_amid and not is_id and _has_few_levels(known) else _AN_ID
        # A dosage or an age may run 1, 2, 3 as well, so the values alone do not decide.
        is_count = counts_rows(known) or (known.min() == 1 and counts_rows(known.sort_values()))
        return _AN_ID if is_count and not is_quantity and not is_alone else None
    sample = distinct[:_TEXTS_SAMPLED]
    if holds_split_labels(known):
        return MARKS_THE_SPLIT
    if 2 * sum(map(is_date, sample)) > len(sample):
        return "dates"
    are_tags = all(len(label) == 1 or label[-1].isdigit() for label in sample)
    are_kinds = 1 < len(distinct) <= _MOST_KINDS and not are_tags
    is_unique = len(distinct) > max(2, len(known) / 2)
    return "an ID or free text" if is_unique or (is_named and not are_kinds) else None


def suspected(sheet: Sheet, columns: pd.DataFrame) -> dict[str, str]:
    """The columns that may be labels, each with the reason. Labels lead a sheet, as a rule."""
    numbers, found = columns.select_dtypes(float), {}
    whole = [name for name in numbers if (numbers[name].dropna() % 1 == 0).all()]
    codes = [n for n in whole if numbers[n].min() <= 1 and numbers[n].max() <= numbers[n].nunique()]
    for name, column in columns.items():
        known, is_text = column.dropna(), name not in numbers
        if is_text and known.nunique() > _MOST_CATEGORIES:
            found[name] = f"text with over {_MOST_CATEGORIES} different values"
        if name in whole and by_values(column, sheet.units.get(name, ""), False, False):
            found[name] = "is named as a label, but may count something"
        counts_on = name in whole and known.nunique() > _MOST_LEVELS and _is_serial(known)
        is_quantity = _is_quantity(name, sheet.units.get(name, ""))  # N may be blows, or rows
        if (is_quantity and not (counts_on and len(name) == 1)) or not (is_text or name in whole):
            continue
        is_leading = numbers.columns.intersection(columns.loc[:, :name].columns).isin([name]).all()
        are_many = known.nunique() > _MOST_KINDS and not is_property(name)
        are_blocks = (known != known.shift()).sum() <= _STRETCHES * known.nunique()
        are_codes = name in codes and (are_blocks or len(codes) == 1 or name != sheet.names[0])
        are_names = is_text and (are_blocks or known.nunique() > _MOST_LEVELS)
        if are_many and is_leading and (are_codes or counts_on or are_names):
            found[name] = "names or numbers sets of rows, as a label does"
    return found


def replicate_counters(sheet: Sheet, columns: pd.DataFrame, target: pd.Series) -> dict[str, str]:
    """Columns that count 1, 2, 3 or a, b, c through rows that agree, and move no result."""
    found = {}
    for name, count in columns.items():
        if not _counts_up(count) or _is_quantity(name, sheet.units.get(name, "")):
            continue
        design = columns.loc[:, columns.nunique() <= len(columns) / 2].drop(columns=name)
        tests = Keys(design).groups()
        spare_rows = len(tests) - len(set(tests))
        is_in_order = (count.rank(method="dense").diff() == 1).mean() > _IN_ORDER
        repeats = count.groupby(tests).value_counts()  # a few series may share one design
        scatter = target - target.groupby(tests).transform("mean")
        is_repeat = repeats.max() == 1 and scatter.var() < target.var() / 2
        is_repeat |= is_in_order and repeats.median() <= _MOST_KINDS
        is_idle = explained(dummies(count), scatter.to_numpy()) * spare_rows < BEYOND_CHANCE
        if is_repeat and is_idle and 2 * spare_rows >= len(tests):
            found[name] = "a replicate number"
    return found


def counts_rows(values: pd.Series) -> bool:
    steps = values.diff().iloc[1:]
    return len(values) >= _MOST_LEVELS and steps.min() > 0 and (steps == 1).mean() >= _MOSTLY


def _is_serial(whole: pd.Series) -> bool:
    """Whether numbers count on, or never repeat although so many readings in that range would."""
    are_dense = len(whole) ** 2 >= _MOST_LEVELS * np.ptp(whole)
    return whole.diff().median() == 1 or (whole.is_unique and are_dense)


def _counts_up(column: pd.Series) -> bool:
    if not _has_few_levels(column) or column.hasnans:
        return False
    written = sorted(re.sub(r"^\D+(?=\d)|\.0$", "", str(n)).lower() for n in column.unique())
    return any(written == sorted(series.split()[: len(written)]) for series in _COUNTS)


def _has_few_levels(column: pd.Series) -> bool:
    return column.nunique() <= min(_MOST_LEVELS, len(column) / _ROWS_FOR_A_LEVEL)


def _is_quantity(name: str, unit: str) -> bool:
    is_named = is_age(name, unit) or is_addition(name, "") or _QUANTITY.search(words(name))
    return bool(unit or "%" in name or is_named)
