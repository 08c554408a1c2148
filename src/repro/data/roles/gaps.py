"""What an empty cell means: none of something, or a value that nobody knows."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from repro.data.names import words
from repro.data.reading.cells import WHY_UNSAVED, as_text, says_none
from repro.data.reading.grids import UNSAVED, Cell, is_blank
from repro.data.reading.sheet import Sheet
from repro.data.roles import vocabulary

NONE = "none"
_MOST_ROWS_FOR_ONE_COLUMN = 0.2
_MOST_ROWS_FOR_ALL_COLUMNS = 0.3
_MOST_GAPS_TO_IMPUTE = 0.5
_ROWS_COMPARED = 2_000
_NEIGHBOURS = 15  # the columns on each side that are asked about a gap
_NOT_A_DOSE = re.compile(
    r"\b(?:ll|pl|pi|w|wc|w c|w b|a d|omc|rh|humidity|limit|index|poros\w+|voids?|molar\w*|d ?max)\b"
)
_PLASTICITY = re.compile(r"pi|ip|plasticity index")


@dataclass(frozen=True)
class Filling:
    value: float | str
    positions: pd.Index  # in the sheet
    why: str


def nothing_added(
    sheet: Sheet, columns: pd.DataFrame, target: pd.Series, always: bool
) -> dict[str, Filling]:
    """The gaps that stand for 0, or for the category none. With `always`, every empty number."""
    gaps = columns.isna()
    with_gaps = [str(name) for name in gaps.columns[gaps.any()]]
    marks = {name: sheet.cells.loc[gaps.index[gaps[name]], name] for name in with_gaps}
    dashes = {name: _where(cells, says_none) for name, cells in marks.items()}
    empty = {name: dashes[name].union(_where(cells, is_blank)) for name, cells in marks.items()}

    found: dict[str, Filling] = {}
    numbers = columns.select_dtypes(float)
    for name in numbers.columns.intersection(with_gaps):
        column = numbers[name]
        # Whoever types zeros leaves a cell empty for another reason, as a rule.
        zeros = (column == 0).sum()
        positions = empty[name] if always or len(empty[name]) > zeros else dashes[name]
        non_plastic = _where(marks[name], lambda cell: as_text(cell).replace(".", "") == "NP")
        if len(non_plastic) and _PLASTICITY.fullmatch(vocabulary.spoken(name)):
            found[name] = Filling(0.0, non_plastic, "NP means no plasticity")
        elif always and len(positions) and column.count():
            found[name] = Filling(0.0, positions, "dataset.missing=zero")
        elif len(positions) and column.count():
            place = numbers.columns.get_loc(name)
            near = numbers.iloc[:, max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS + 1]
            unit = sheet.units.get(name) or sheet.reading(name).unit
            is_dashed = not zeros and len(dashes[name]) >= 0.1 * len(column)
            if why := _why_a_dose(name, unit, positions, is_dashed, near, target):
                found[name] = Filling(0.0, positions, why)

    absent = numbers.eq(0)
    for name, filling in found.items():
        absent.loc[filling.positions, name] = True
    absent = absent.loc[:, absent.any()]
    zero_at = absent.to_numpy()
    for name in with_gaps:
        is_text = name not in numbers
        if name in found or gaps[name].all():
            continue
        # A fibre has no type and no length in exactly the mixes that have no fibre.
        unknown = pd.Series((zero_at != gaps[[name]].to_numpy()).sum(axis=0), absent.columns)
        unknown = unknown.drop(name, errors="ignore")
        if len(unknown) and unknown.min() <= 0.1 * gaps[name].sum():
            content = unknown.idxmin()
            positions = gaps.index[gaps[name] & absent[content]]
            positions = positions.difference(_where(marks[name], lambda cell: cell == UNSAVED))
            if len(positions):
                value = _none_in(columns[name]) if is_text else 0.0
                found[name] = Filling(value, positions, f"'{content}' is 0 there")
        elif is_text and len(empty[name]) and _is_type_of_addition(name):
            found[name] = Filling(_none_in(columns[name]), empty[name], "it names an addition")
    return found


def sparse_columns(sheet: Sheet, columns: pd.DataFrame, impute: bool) -> dict[str, str]:
    """The columns whose gaps would cost too many rows, or leave too much to be made up."""
    gaps = columns.isna()
    limit = _MOST_GAPS_TO_IMPUTE if impute else _MOST_ROWS_FOR_ONE_COLUMN
    sparse = [name for name in gaps if gaps[name].mean() > limit]
    rest = gaps.loc[:, gaps.any()].drop(columns=sparse)
    while not impute and rest.any(axis=1).mean() > _MOST_ROWS_FOR_ALL_COLUMNS:
        sparse.append(rest.sum().idxmax())
        rest = rest.drop(columns=sparse[-1])
    reasons = {}
    for name in sparse:
        cause = f": {WHY_UNSAVED}" if (sheet.cells[name] == UNSAVED).any() else ""
        reasons[name] = f"no usable value in {gaps[name].sum()} of {len(gaps)} rows{cause}"
    return reasons


def _is_type_of_addition(name: str) -> bool:
    return vocabulary.is_addition(re.sub(r"(?i)type|kind", "", name), "")


def _where(cells: pd.Series, test: Callable[[Cell], bool]) -> pd.Index:
    return cells.index[cells.isin([cell for cell in set(cells) if test(cell)])]


def _none_in(categories: pd.Series) -> str:
    return next((text for text in categories.dropna().unique() if text.casefold() == NONE), NONE)


def _why_a_dose(
    name: str,
    unit: str,
    empty: pd.Index,
    is_dashed: bool,
    numbers: pd.DataFrame,
    target: pd.Series,
) -> str | None:
    known = numbers[name].dropna()
    if known.min() < 0 or not vocabulary.may_be_an_amount(name, unit):
        return None
    is_named = vocabulary.is_addition(name, unit)
    if not is_named and (vocabulary.is_property(name) or vocabulary.holds_ages(known)):
        return None
    # 600 to 900 kg of FA are fine aggregate, which no mix goes without.
    is_far_from_zero = known.nunique() > 4 and known.min() > 0.5 * known.quantile(0.75)
    is_often = is_dashed or len(empty) > _MOST_ROWS_FOR_ONE_COLUMN * len(numbers)
    if is_named and (not is_far_from_zero or (is_often and vocabulary.is_surely_added(name))):
        return "it is a dose"
    rows = known.index[:: 1 + len(known) // _ROWS_COMPARED]
    rows = rows.union(empty[:: 1 + len(empty) // _ROWS_COMPARED])
    numbers, target = numbers.loc[rows], target[rows]
    if other := _taking_its_place(name, numbers):
        return f"'{other}' takes its place"
    if is_far_from_zero or _NOT_A_DOSE.search(words(name)):
        return None
    if vocabulary.is_main_ingredient(name) and known.min() > 0.5 * known.max():
        return None
    acts_as_zero = _acts_as_zero(name, numbers, target)
    if acts_as_zero is not None:
        return f"'{target.name}' is there as it would be at 0" if acts_as_zero else None
    levels, counts = np.unique(known, return_counts=True)
    steps = levels[:3] / (levels[0] or np.inf)
    is_ladder = 1 < len(levels) <= min(10, len(known) / 3) and np.isclose(steps[1], 2, atol=0.01)
    if is_ladder and (unit or len(levels) > 2) and 2 * len(empty) >= counts.min():
        return "its levels run down to 0"
    in_a_mix = sum(map(vocabulary.is_main_ingredient, numbers)) >= 2
    return "many rows have a dash, and none has 0" if is_dashed and (unit or in_a_mix) else None


def _taking_its_place(name: str, numbers: pd.DataFrame) -> str | None:
    """A column that is filled only in the empty rows, or rises in them by what this one lacks."""
    is_known, others = numbers[name].notna().to_numpy(), numbers.drop(columns=name)
    own, values = numbers[name].to_numpy()[is_known], others.to_numpy()
    there, elsewhere, usual = values[~is_known], np.nan_to_num(values[is_known]), np.median(own)
    instead = (there > 0).all(axis=0) & ((elsewhere > 0).mean(axis=0) <= 0.1) & (len(there) > 1)
    totals = elsewhere + own[:, None]
    same_total = (np.abs(there - np.median(totals, axis=0)).max(axis=0) < 0.25 * usual) & (
        (totals.std(axis=0) < 0.5 * own.std())
        | (there.min(axis=0) - np.median(elsewhere, axis=0) > 0.5 * usual)
    )
    found = others.columns[instead | same_total]
    return str(found[0]) if len(found) else None


def _acts_as_zero(name: str, numbers: pd.DataFrame, target: pd.Series) -> bool | None:
    """Whether a line through the other rows puts the empty ones at 0 or among them, if it tells."""
    own, others = numbers[name], numbers.dropna(axis=1)
    if own.isna().sum() < 3 or own.min() > 0.5 * own.max() or len(own) < 3 * (others.shape[1] + 3):
        return None
    terms = np.column_stack([own.fillna(0), own.isna(), np.ones(len(own)), others])
    inverse = np.linalg.pinv(terms)
    weights = inverse @ target.to_numpy()
    noise = np.std(target - terms @ weights, ddof=terms.shape[1])
    slope, shift = weights[:2]
    if abs(slope) <= 4 * noise * np.linalg.norm(inverse[0]):
        return None
    implied = shift / slope
    doubt = noise * np.linalg.norm(inverse[1] - implied * inverse[0]) / abs(slope)
    if -own.mean() < implied < min(own.min(), own.mean() / 3, own.mean() - 4 * doubt):
        return True
    return False if max(4 * doubt, own.min()) < implied < own.quantile(0.9) else None
