"""Tell the rows of data under a header from summaries, notes and repeated headings."""

import re
from collections import Counter
from itertools import compress

import numpy as np
import pandas as pd

from repro.data.names import plain
from repro.data.reading.cells import as_text, is_missing, rough_numbers
from repro.data.reading.grids import Cell, is_blank

_STATISTIC = (
    r"mean|average|avg|ave|median|mode|(?:sub|grand )?total|sum|count|min(?:imum)?|max(?:imum)?"
    r"|range|s\.?d|st\.? ?dev|std\.? ?(?:dev(?:iation)?)?|standard (?:deviation|error)|variance"
    r"|c\.?o?\.?v|skewness|kurtosis|mittelwert|summe|moyenne|media|média|promedio|среднее|итого"
    r"|平均值?|均值|合计|标准差|最[大小]值"
)
_SUMMARY = re.compile(rf"(?:overall )?(?:{_STATISTIC})s?\.?(?: values?| of .*| ?\(.*\))? ?[:=]?")
_A_SUMMARY = "a summary of other rows"
_MOST_SUMMARY_ROWS = 6
_FEWEST_ROWS = 6  # above a summary that has no label
_MOST_LEVELS = 6  # of a designed input
# How far a number may be from the mean or sum: under a label, below an empty row, or neither.
_LABELLED, _SET_APART, _UNMARKED = 5e-3, 2e-3, 5e-4
_A_NOTE = "a note or heading, not data"
Rows = list[list[Cell]]


def rows_that_are_not_data(cells: np.ndarray, numbers: list[int], headings: Rows) -> dict[int, str]:
    """Why each row that is not data is not, by position. `numbers` are the sheet's own."""
    values = np.column_stack([rough_numbers(column) for column in cells.T])
    is_number = ~np.isnan(values)
    numeric = 2 * is_number.sum(axis=0) > (cells != "").sum(axis=0)
    found = _headings_and_notes(cells, numbers, headings, is_number.sum(axis=1), numeric)
    if len(cells) > 3 and _numbers_the_columns(cells[0]) and not _numbers_the_columns(cells[1]):
        found[0] = "numbers the columns"
    found |= _summaries(cells, values, numeric, found)
    kept = [position for position in range(len(cells)) if position not in found]
    # Below an empty row, a line of means shows that those with it are SDs and the like.
    last = max((k for k, p in enumerate(kept) if p and numbers[p] > numbers[p - 1] + 1), default=0)

    def is_summary(position: int, above: list[int], tolerance: float) -> bool:
        has_no_text = all(map(is_blank, cells[position, ~numeric]))
        return has_no_text and _summarises(values[position], values[above], tolerance)

    is_footer = last >= max(_FEWEST_ROWS, len(kept) - _MOST_SUMMARY_ROWS)
    if is_footer and any(is_summary(p, kept[:last], _SET_APART) for p in kept[last:]):
        found |= dict.fromkeys(kept[last:], _A_SUMMARY)
        kept = kept[:last]
    # An unlabelled last row of sums or means. Among a few levels it is a design's centre point.
    is_varied = any(len(np.unique(column)) > _MOST_LEVELS for column in values.T)
    while is_varied and len(kept) >= _FEWEST_ROWS and is_summary(kept[-1], kept[:-1], _UNMARKED):
        found[kept.pop()] = _A_SUMMARY
    return found


def _numbers_the_columns(row: np.ndarray) -> bool:
    texts = [as_text(cell).strip("()[]") for cell in row if not is_blank(cell)]
    return len(texts) > 2 and texts == [str(count + 1) for count in range(len(texts))]


def _headings_and_notes(
    cells: np.ndarray, numbers: list[int], headings: Rows, counts: np.ndarray, numeric: np.ndarray
) -> dict[int, str]:
    """`counts` says how many numbers each row has, and `numeric` which columns hold numbers."""
    found: dict[int, str] = {}
    known = [[plain(as_text(cell)) for cell in row] for row in headings]
    first_data, last_data = np.flatnonzero(counts)[[0, -1]] if counts.any() else (0, 0)
    most_in_a_heading = max(int((~np.isnan(rough_numbers(row))).sum()) for row in headings)
    for position in np.flatnonzero(counts <= most_in_a_heading).tolist():
        texts = [plain(as_text(cell)) for cell in cells[position]]
        if texts in known:
            found[position] = "the header again"
        if texts in known or counts[position] or not numeric.any():
            continue
        misplaced = {text for text in compress(texts, numeric) if not is_missing(text)}
        is_heading = len(misplaced) > max(1, numeric.sum() / 2)
        after_a_gap = numbers[position] > numbers[position - 1] + 1 or position - 1 in found
        reordered = any(len(misplaced & set(row)) > 1 for row in known)
        if is_heading and first_data < position < last_data and (after_a_gap or reordered):
            reason = f"a second table, with other headings, starts at row {numbers[position]}"
            return found | dict.fromkeys(range(position, len(cells)), reason)
        filled = [text for text in texts if text]
        is_remark = filled[0].startswith(("# ", "*")) or (len(filled) == 1 and misplaced)
        is_footnote = position > last_data and not any(map(is_missing, filled))
        if is_heading or is_remark or is_footnote:
            found[position] = _A_NOTE
    return found


def _summaries(
    cells: np.ndarray, values: np.ndarray, numeric: np.ndarray, skipped: dict[int, str]
) -> dict[int, str]:
    """Rows labelled Mean, SD or Total, unless the word is a category like any other."""
    labelled: dict[int, tuple[int, str]] = {}
    for column in reversed(range(cells.shape[1])):
        texts = {
            cell
            for cell in set(cells[np.isnan(values[:, column]), column])
            if isinstance(cell, str)
        }
        summary = {text for text in texts if _SUMMARY.fullmatch(plain(text))}
        for position in np.flatnonzero(
            pd.Index(cells[:, column], dtype=object).isin(summary)
        ).tolist():
            if position not in skipped:
                labelled[position] = column, cells[position, column]
    if not labelled:
        return {}
    uses = Counter(labelled.values())
    ordinary = [p for p in range(len(cells)) if p not in labelled and p not in skipped]
    filled = (cells != "").sum(axis=1)
    usually_filled = np.median(filled[ordinary]) if ordinary else 0
    footer_start = max((p for p in ordinary if filled[p] >= usually_filled), default=len(cells))
    found: dict[int, str] = {}
    block_start = 0
    for position, (column, label) in sorted(labelled.items()):
        # A subtotal's label stands in for one cell, unless it is in the first two columns.
        is_subtotal = uses[column, label] > 1 and column > 1
        if (
            numeric[column]
            or (position > footer_start and uses[column, label] == 1)
            or filled[position] < (usually_filled - 1 if is_subtotal else usually_filled)
            or (position - 1 in found and labelled[position - 1] != (column, label))
            or _summarises(values[position], values[block_start:position], _LABELLED)
        ):
            found[position] = _A_SUMMARY
        block_start = position + 1
    return found


def _summarises(row: np.ndarray, above: np.ndarray, tolerance: float) -> bool:
    """Whether every number in the row is the sum, or every one the mean, of those above it."""
    shown = ~np.isnan(row)
    counts = (~np.isnan(above[:, shown])).sum(axis=0)
    if len(above) < 2 or not shown.any() or not counts.all():
        return False
    if (above[:, shown] == row[shown]).all(axis=1).any() and len(above) >= _FEWEST_ROWS:
        return False  # a repeated test
    sums = np.nansum(above[:, shown], axis=0)
    return any(np.allclose(row[shown], x, rtol=tolerance, atol=0) for x in (sums, sums / counts))
