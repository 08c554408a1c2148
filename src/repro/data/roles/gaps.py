"""What an empty cell means: none of something, or a value that was not reported."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from repro.data.reading.cells import as_text, is_missing, says_none
from repro.data.reading.grids import Cell, is_blank
from repro.data.reading.sheet import Sheet
from repro.data.roles import vocabulary
from repro.data.roles.vocabulary import spoken

NONE = "none"
FEW = 0.1  # a share of rows: gaps may cost this many, and a pattern may miss this many
_SMALLEST_CLASS = 5  # rows
_MOST_LEVELS = 4  # a dose with no more levels may start anywhere
_NEAR_NONE = 0.3  # the smallest dose, as a share of a large one


@dataclass(frozen=True)
class Filling:
    value: float | str
    positions: pd.Index  # in the sheet
    why: str


def nothing_added(sheet: Sheet, columns: pd.DataFrame) -> dict[str, Filling]:
    """The gaps that surely stand for none: those of a dose, and of that dose's kind or size."""
    numbers, gaps = columns.select_dtypes(float), columns.isna()
    with_gaps = [name for name in columns if gaps[name].any() and not gaps[name].all()]
    found = {n: zeros for n in with_gaps if n in numbers and (zeros := _zeros(sheet, n, columns))}
    doses = [name for name in numbers if name in found or _is_named_dose(sheet, name)]
    absent = {name: columns.index[numbers[name] == 0] for name in doses}
    absent |= {name: absent[name].union(found[name].positions) for name in found}
    for name in (name for name in with_gaps if name not in found):
        is_text, unknown = name not in numbers, marked(sheet, columns[name], is_missing)
        spelt = (kind for kind in columns[name].dropna().unique() if kind.casefold() == NONE)
        value = next(spelt, NONE) if is_text else 0.0
        for dose, rows in absent.items():
            # A fibre has no type and no length in exactly the mixes that have no fibre.
            if _coincide(unknown, rows) and (is_text or _is_size_of(sheet, columns[name], dose)):
                found[name] = Filling(value, unknown.intersection(rows), f"'{dose}' is 0 there")
    return found


def may_be_a_dose(sheet: Sheet, column: pd.Series) -> bool:
    """Whether 0 is believable: for a class of dashes, or many gaps in an amount near 0."""
    is_amount = column.isna().mean() > FEW and _is_amount(sheet, column)
    return is_dashed(sheet, column, _SMALLEST_CLASS) or (is_amount and _runs_down_to_none(column))


def is_dashed(sheet: Sheet, column: pd.Series, enough: float = np.inf) -> bool:
    dashes = len(marked(sheet, column, says_none)) if column.dtype.kind == "f" else 0
    return dashes >= enough or dashes > FEW * len(column)


def are_too_costly(inputs: pd.DataFrame, most_lost: float) -> bool:
    """Whether to drop the rows with gaps would cost a class of rows, or over `most_lost` of all."""
    inputs = inputs.dropna(how="all")
    is_lost = inputs.isna().any(axis=1)
    if not is_lost.any():
        return False
    for _, column in inputs.items():
        # A class is a category, or the rows with or without some dose.
        classes = column.dropna().eq(0) if column.dtype.kind == "f" else column
        lost = is_lost.groupby(classes).agg(["sum", "mean"])
        if ((lost["sum"] >= _SMALLEST_CLASS) & (lost["mean"] >= 1 - FEW)).any():
            return True
    return is_lost.mean() > most_lost


def is_empty(cell: Cell) -> bool:
    return is_blank(cell) or says_none(cell) or as_text(cell).casefold() == "nan"


def marked(sheet: Sheet, column: pd.Series, test: Callable[[Cell], bool]) -> pd.Index:
    """The column's gaps whose cells pass the test."""
    cells = sheet.cells[column.name].take(column.index[column.isna()])
    return cells.index[cells.isin([cell for cell in set(cells) if test(cell)])]


def _zeros(sheet: Sheet, name: str, columns: pd.DataFrame) -> Filling | None:
    column, numbers = columns[name], columns.select_dtypes(float)
    non_plastic = marked(sheet, column, lambda cell: as_text(cell).replace(".", "") == "NP")
    if len(non_plastic) and spoken(name) in ("pi", "ip", "plasticity index"):
        return Filling(0.0, non_plastic, "NP means no plasticity")
    empty, dashes = marked(sheet, column, is_empty), marked(sheet, column, says_none)
    typed_zeros, is_named = (column == 0).sum(), _is_named_dose(sheet, name)
    inapplicable = marked(sheet, column, _says_na)
    kinds = (marked(sheet, kind, _says_na) for _, kind in columns.select_dtypes(object).items())
    if is_named and any(_coincide(inapplicable, rows) for rows in kinds):
        return Filling(0.0, inapplicable.union(empty), "neither the dose nor its kind applies")
    if not len(empty) or not _is_amount(sheet, column):
        return None
    # Whoever types zeros leaves a cell empty for another reason, as a rule.
    positions = empty if len(empty) > typed_zeros else dashes
    is_habit = len(positions) > FEW * len(column)
    # 600 to 900 kg of FA are fine aggregate, which no mix goes without.
    is_far_from_zero = column.nunique() > _MOST_LEVELS and column.min() > column.quantile(0.75) / 2
    is_plain = not is_far_from_zero or (is_habit and vocabulary.is_surely_added(name))
    if is_named and is_plain and len(positions):
        return Filling(0.0, positions, "it is a dose")
    if len(empty) > 1 and (other := _taking_its_place(sheet, column, numbers)):
        return Filling(0.0, empty, f"'{other}' takes its place")
    units = {other: sheet.units.get(other, "") for other in numbers}
    is_in_a_mix = name in sheet.units and vocabulary.lists_a_mix(units)
    is_optional = _runs_down_to_none(column) and not vocabulary.is_main_ingredient(name)
    if is_dashed(sheet, column) and not typed_zeros and is_in_a_mix and is_optional:
        return Filling(0.0, dashes, "many mixes have a dash, and none has 0")
    return None


def _taking_its_place(sheet: Sheet, column: pd.Series, numbers: pd.DataFrame) -> str | None:
    """An addition that is there in most of the column's empty rows, and hardly in any other."""
    shares = (numbers > 0).groupby(column.isna()).mean()
    others = numbers.columns[(shares.loc[False] <= FEW) & (shares.loc[True] > 1 / 2)]
    return next((other for other in others if _is_named_dose(sheet, other)), None)


def _is_size_of(sheet: Sheet, column: pd.Series, dose: str) -> bool:
    shared = {*spoken(str(column.name)).split()} & {*spoken(dose).split()}
    is_its_amount = len(shared) > 1 and _is_amount(sheet, column)  # in another unit
    return is_its_amount or any(map(vocabulary.is_surely_added, shared))


def _says_na(cell: Cell) -> bool:
    return as_text(cell).casefold() in ("n/a", "na", "n.a.")


def _coincide(first: pd.Index, second: pd.Index) -> bool:
    return len(first) > 0 and len(np.setxor1d(first, second, True)) <= FEW * len(first)


def _is_named_dose(sheet: Sheet, name: str) -> bool:
    return vocabulary.is_addition(name, sheet.unit_of(name))


def _is_amount(sheet: Sheet, column: pd.Series) -> bool:
    name = str(column.name)
    may_be = column.dtype.kind == "f" and not (column.min() < 0 or vocabulary.is_property(name))
    return may_be and vocabulary.may_be_an_amount(name, sheet.unit_of(name))


def _runs_down_to_none(column: pd.Series) -> bool:
    return bool(column.min() <= _NEAR_NONE * column.quantile(0.75))
