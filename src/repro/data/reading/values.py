"""A sheet's column as numbers or as categories, with codes for a missing value taken out."""

import re

import numpy as np
import pandas as pd

from repro.data.names import plain, words
from repro.data.reading.cells import as_text, rough_numbers
from repro.data.reading.sheet import Sheet

_NEGATIVE_CODES = (-1, -9, -99, -999, -9999, -99999, -99.9, -999.9, -999.25)
_POSITIVE_CODES = (999, 9999, 99999, 999999)
MISSING_CODES = (*_NEGATIVE_CODES, *_POSITIVE_CODES)
_CODE_BEYOND_DOUBT = -99  # a code from here down is no temperature or logarithm
_FAR_ABOVE = 5  # times the largest real value, where a positive code lies
_CELLS_SAMPLED = 500
_FEWEST_NUMBERS = 5  # different values that show a quantity, however much text is among them
_MAY_BE_NEGATIVE = re.compile(r"\b(?:temp\w*|t|log\w*|ln|elev\w*|change|li|il|liquidity)\b")

# A fully reversed load has a ratio of -1. An axial or a cyclic stress ratio is never negative.
_STRESS_RATIO = re.compile(
    r"(?:r )?(?:(?:stress|strain|load|moment) ratio|应力比)(?: r)?|r ratio|[rψ]|\w* ?min \w* ?max"
)


def values_of(sheet: Sheet, name: str) -> pd.Series:
    """Floats or labels, whichever the column holds, indexed by position in the sheet."""
    reading = sheet.reading(name)
    numbers = pd.Series(reading.values.copy(), name=name)
    others = list(map(as_text, sheet.cells[name].iloc[list(reading.problems)]))
    if not _is_numeric(numbers, others):
        return categories_of(sheet, name)
    code = _missing_value_code(numbers, sheet)
    if code is not None:
        coded = np.flatnonzero(numbers == code)
        numbers[coded] = reading.values[coded] = np.nan
        reading.problems |= dict.fromkeys(coded.tolist(), f"{code:g} is a code for a missing value")
    return numbers


def categories_of(sheet: Sheet, name: str) -> pd.Series:
    """Labels, with `steam` spelt as the commoner `Steam`. One letter may differ by its case."""
    texts = pd.Series(sheet.texts(name), name=name, dtype=object)
    usual: dict[str, str] = {}
    spelling = {
        text: usual.setdefault(text.casefold(), text) if len(text) > 1 else text
        for text in texts.value_counts().index
    }
    return texts.map(spelling).astype(object)


def codes_among(values: np.ndarray, known: pd.Series, unit: str) -> np.ndarray:
    """Which new values are a code for a missing one, given the column's `known` values."""
    may_be_real = (values > _CODE_BEYOND_DOUBT) & _may_be_negative(str(known.name), unit)
    is_low = np.isin(values, _NEGATIVE_CODES) & (known.min() >= 0) & ~may_be_real
    return is_low | (np.isin(values, _POSITIVE_CODES) & (values > _FAR_ABOVE * known.max()))


def _may_be_negative(name: str, unit: str) -> bool:
    is_temperature = re.fullmatch(r"(?i)(?:[°ºo]|deg) ?[cf]", unit)
    is_a_ratio = not unit.strip("-") and _STRESS_RATIO.fullmatch(words(name))
    return bool(is_temperature or is_a_ratio or _MAY_BE_NEGATIVE.search(words(name)))


def _is_numeric(numbers: pd.Series, other_cells: list[str]) -> bool:
    """Whether a column is a quantity with some stray text, rather than a category."""
    sample = other_cells[:_CELLS_SAMPLED]
    readings = sum(bool(re.match(r"[<>≤≥~≈#]|-?inf|-?[\d.]+e\+?\d\d+$", plain(t))) for t in sample)
    if 2 * readings > len(sample):
        return True
    # Cement classes such as 42.5 beside 42.5R are a category, however many are numbers.
    levels = numbers.nunique()
    if levels < _FEWEST_NUMBERS and any(re.fullmatch(r"\d2[.,]5 ?[NR]", t) for t in other_cells):
        return False
    if levels == 1 and numbers.max() == 0 and len(other_cells) >= _FEWEST_NUMBERS:
        return False  # kinds, with a 0 for none
    return numbers.count() >= len(other_cells) or levels >= max(
        _FEWEST_NUMBERS, len({*other_cells})
    )


def _missing_value_code(numbers: pd.Series, sheet: Sheet) -> float | None:
    """A value such as -1 or 9999 that stands wholly apart from the rest of its column."""
    low, high = numbers.min(), numbers.max()
    if low in _NEGATIVE_CODES:
        rest = numbers[numbers > low]
        # -1, 0 and 1 are the levels of a coded design.
        is_level = low == -1 and (rest.nunique() < 3 or (rest.max() <= 2 and (rest % 1 == 0).all()))
        row = rough_numbers(sheet.cells.iloc[numbers.argmin()].tolist())
        is_lone = (numbers == low).sum() == (row == low).sum() == 1 and rest.min() < rest.std()
        is_signed = _may_be_negative(str(numbers.name), sheet.units.get(str(numbers.name), ""))
        may_be_real = low > _CODE_BEYOND_DOUBT and (is_lone or is_signed)
        if len(rest) and rest.min() >= 0 and not is_level and not may_be_real:
            return float(low)
    if high in _POSITIVE_CODES and (numbers == high).sum() > 1:
        rest = numbers[numbers < high]
        if rest.nunique() > 2 and _FAR_ABOVE * rest.max() < high:
            return float(high)
    return None
