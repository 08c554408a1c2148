"""Which columns describe a specimen, and which only identify it or record its test."""

import re

import pandas as pd

from repro.data.cells import is_date
from repro.data.groups import is_age
from repro.data.names import plain, split_unit, words

MAX_CATEGORIES = 20
_MOST_ROWS_FOR_ONE_COLUMN = 0.2
_MOST_ROWS_FOR_ALL_COLUMNS = 0.3
_MOST_GAPS_TO_IMPUTE = 0.5

_THING = (
    r"specimens?|samples?|mix(?:ture)?(?: design)?|test|trial|run|batch|exp(?:eriment)?|case|row"
    r"|record|item|entry|obs(?:ervation)?|serial|borehole|probe|versuch|muestra|mezcla"
)
_TAG = r"no|nr|num|number|n|#|id|code|name|label|designation|index|idx"
_IDENTIFIER = re.compile(
    rf"(?:{_THING})(?: ?(?:{_TAG}))?|(?:s|sl|sr|beam|column|wall|slab|cube|data|point) (?:{_TAG})"
    r"|no|nr|num|number|#|id|idx|index|label|name|code|sn|sno|unnamed \d+|lfd nr|.+ id|序号|编号"
)
_PROVENANCE = re.compile(
    r"sources?|study|paper|year|jahr|año|(?:pub\w*|test) year|year of \w+|lab(?:oratory)?"
    r"|(?:data|literature) source|tested by|来源|文献|(?:.* )?(?:refs?|references?|authors?|autor"
    r"|researchers?|investigators?|forscher|quelle|citation|doi|operator|technician|remarks?"
    r"|notes?|comments?)(?: no| number| name| s| year)?"
)
_REPLICATE_COUNT = re.compile(
    r"(?:#|n|no|num|number)(?: of)? (?:measurements|specimens|samples|tests|replicates)"
)
_QUANTITY = re.compile(
    r"dos(?:age|e)|content|ratio|percent|depth|length|height|width|load|cycles|layers|temp|blows"
    r"|cement|water|ash|slag|fib(?:er|re)|replac|level|pressure|stress|strain|^[xn]\d*$"
)
_CITATION = re.compile(r"et al\b|[a-z)][ ,(]+(?:19|20)\d\d\b")
_DATE_NAME = re.compile(r"\b(?:date|datum|fecha|cast|casting|tested|sampled)\b|日期")
_DATE_SERIALS = (25_000, 60_000)  # 1968 to 2064, as a spreadsheet counts days
TRAIN_WORDS = {"train", "training"}
TEST_WORDS = {"test", "testing"}


def why_name_is_no_input(name: str, unit: str) -> str | None:
    """Decided before the cells are read, so that a reference such as `1,250` stops nothing."""
    spoken = words(split_unit(name)[0])
    if _PROVENANCE.fullmatch(spoken) and not unit.strip("s"):
        return "says where the row came from, or is a remark"
    if _REPLICATE_COUNT.fullmatch(spoken):
        return "describes the test, not the specimen"
    return None


def why_values_are_no_input(column: pd.Series, unit: str, is_first: bool) -> str | None:
    name, known = str(column.name), column.dropna()
    distinct = known.unique()
    if not len(distinct):
        return "empty"
    if len(distinct) == 1:
        return "constant" if len(known) == len(column) else "constant where it is filled in"
    named_as_identifier = not unit and _IDENTIFIER.fullmatch(words(name))
    if column.dtype.kind == "f":
        if named_as_identifier and ((known % 1 == 0).all() or known.is_monotonic_increasing):
            return "a row number or ID"
        if _DATE_NAME.search(words(name)) and known.between(*_DATE_SERIALS).all():
            return "dates"
        # A dosage or an age may run 1, 2, 3 as well, so the values alone do not decide.
        is_quantity = unit or is_age(name, unit) or _QUANTITY.search(words(name)) or "%" in name
        if is_first and not is_quantity and counts_rows(known) and known.iloc[0] != 0:
            return "a row number or ID"
        return None
    sample = distinct[:200]
    if holds_split_labels(known):
        return "marks training and test rows"
    if 2 * sum(map(is_date, sample)) > len(sample):
        return "dates"
    if 2 * sum(bool(_CITATION.search(label)) for label in sample) > len(sample):
        return "says where the row came from, or is a remark"
    # A column called Sample may hold just cube and cylinder.
    if (named_as_identifier and len(distinct) > 4) or 2 * len(distinct) > len(known):
        return "an ID or free text"
    if len(distinct) > MAX_CATEGORIES:
        return f"text with {len(distinct)} different values, too many for a category"
    return None


def counts_rows(values: pd.Series) -> bool:
    steps = values.diff().iloc[1:]
    return bool((steps > 0).all() and (steps == 1).mean() >= 0.8)


def holds_split_labels(labels: pd.Series) -> bool:
    spoken = labels.dropna().str.casefold().str.removesuffix(" set")
    marks = spoken.isin(TRAIN_WORDS | TEST_WORDS)
    return bool(marks.any() and (marks | spoken.str.startswith("val")).mean() > 0.8)


def is_numeric(numbers: pd.Series, other_cells: list[str]) -> bool:
    """Whether a column is a quantity with some stray text, rather than a category."""
    readings = sum(bool(re.match(r"[<>≤≥~≈#]|-?inf", plain(text))) for text in other_cells[:500])
    if 2 * readings > len(other_cells[:500]):
        return True
    # Cement classes such as 42.5 beside 42.5R are a category, however many are numbers.
    if numbers.nunique() <= 4 and sum(
        bool(re.fullmatch(r"\d2[.,]5 ?[NR]", t)) for t in other_cells
    ):
        return False
    return numbers.count() >= len(other_cells) or numbers.nunique() >= max(5, len(set(other_cells)))


def sparse_columns(columns: pd.DataFrame, impute: bool) -> dict[str, str]:
    """The columns whose gaps would cost too many rows, or leave too much to be made up."""
    gaps = columns.isna()
    limit = _MOST_GAPS_TO_IMPUTE if impute else _MOST_ROWS_FOR_ONE_COLUMN
    sparse = [name for name in gaps if gaps[name].mean() > limit]
    rest = gaps.drop(columns=sparse)
    while not impute and rest.any(axis=1).mean() > _MOST_ROWS_FOR_ALL_COLUMNS:
        sparse.append(rest.sum().idxmax())
        rest = rest.drop(columns=sparse[-1])
    return {name: f"no usable value in {gaps[name].sum()} of {len(gaps)} rows" for name in sparse}
