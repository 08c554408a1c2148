"""Find a table's header among titles, group headings and units, and name its columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise

import numpy as np
import pandas as pd

from repro.data.names import candidates, plain, split_unit
from repro.data.reading.cells import as_text, is_missing, rough_numbers
from repro.data.reading.grids import Grid, column_letter, trimmed
from repro.data.units import is_unit
from repro.errors import InputError

_ROWS_SEARCHED = 200
_NAMES_SOUGHT = 10
_LONGEST_NAME = 45  # characters, as a rule
_NO_UNIT = re.compile(r"[-–—/]*|\d\d?|units?:?|einheit|none|no\.?|n/?a")
# Headings such as `28 d` or `Mean` say little without the one above them.
_NEEDS_GROUP = re.compile(r"\d+[ -]?(d|days?)?|mean|avg|average|sd|std|min|max")


@dataclass
class Header:
    row: int  # the sheet's own number of the row of names
    rows: list[int]  # that row, and the rows of units and group headings that belong to it
    names: list[str]  # one for each column of the grid; empty where it has none
    units: list[str]
    bands: list[str]  # the heading, such as Output, that stands over each column and its neighbours

    def matches(self, wanted: Sequence[str]) -> int:
        return sum(bool(candidates(name, filter(None, self.names))) for name in wanted)


@dataclass(eq=False)
class _Row:
    number: int
    texts: list[str]
    numeric: np.ndarray

    @property
    def wording(self) -> set[str]:
        cells = zip(self.texts, self.numeric, strict=True)
        return {text for text, numeric in cells if not numeric and not is_missing(text)}

    @property
    def variety(self) -> int:
        return len({text for text in self.texts if not is_missing(text)})

    @property
    def usual_length(self) -> float:
        return float(np.median([len(text) for text in self.wording] or [0]))


def find_header(grid: Grid, wanted: Sequence[str], also: Sequence[str]) -> Header | None:
    """The header, or None if the grid starts with numbers. A name in `also` keeps its spelling."""
    width = max(map(len, grid.rows.values()))
    rows = []
    for number, cells in islice(grid.rows.items(), _ROWS_SEARCHED):
        padded = cells + [""] * (width - len(cells))
        rows.append(_Row(number, list(map(as_text, padded)), ~np.isnan(rough_numbers(padded))))
    anchor = _row_of_wanted_names(rows, wanted)
    headings = rows[: _first_data_row(rows, anchor)]
    if not any(row.wording for row in headings):
        return None

    # Under a mere title, `Days, Ratio, kN` are the names.
    units = [
        row
        for before, row in pairwise(headings)
        if _is_units_row(row) and before.variety >= min(2, row.variety)
    ]
    named = [row for row in headings if row not in units]
    main = max(reversed(named), key=lambda row: (len(row.wording), row.variety))
    if anchor is not None and 2 * rows[anchor].variety > main.variety:
        main = rows[anchor]
    # The names are in the lowest row that divides the headings over it.
    for row in rows[rows.index(main) + 1 : len(headings) + 1]:
        is_heading = row in named or row.number == main.number + 1
        if is_heading and not _is_units_row(row) and _divides_headings(main, row):
            main = row
    above = _group_headings({row.number: row for row in named}, main)
    under = next((row for row in units if row.number > main.number), None)

    unit_texts = [_unit(text) for text in under.texts] if under else [""] * width
    over = [next((row.texts[k] for row in above if row.texts[k]), "") for k in range(width)]
    names = _names(main.texts, over, unit_texts, [*wanted, *also])
    used = [*(reversed(above) if names != main.texts else []), main, under]
    bands = pd.Series(over).replace("", None).ffill().fillna("").tolist()
    return Header(main.number, [row.number for row in used if row], names, unit_texts, bands)


def _group_headings(named: dict[int, _Row], main: _Row) -> list[_Row]:
    """The rows of headings directly over the names, from the lowest up to any title."""
    found: list[_Row] = []
    while row := named.get(main.number - 1 - len(found)):
        if (row.variety < 2 and row.texts[0]) or (found and row.numeric.any()):
            break
        found.append(row)
    return found


def with_names(grid: Grid, names: Sequence[str]) -> Grid:
    """The grid under a row 0 of the user's `names`, unless some row already holds them."""
    top = islice(grid.rows.values(), _ROWS_SEARCHED)
    if not names or any({*names} <= {*map(as_text, row)} for row in top):
        return grid
    width = max(len(trimmed(row)) for row in grid.rows.values())
    if width == 1 and len(names) > 1:
        grid = _folded(grid, len(names))
    elif width != len(names):
        raise InputError(
            f"dataset.columns has {len(names)} names, but {grid.source} has {width} columns."
        )
    return replace(grid, rows={0: list(names)} | grid.rows)


def _folded(grid: Grid, width: int) -> Grid:
    """A file of one value a line, as copying from a PDF gives, in rows of `width` values."""
    values = [row[0] for row in grid.rows.values()]
    if len(values) % width:
        raise InputError(
            f"dataset.columns has {width} names, but {grid.source} has 1 column, and its "
            f"{len(values):,} values do not make whole rows of {width}."
        )
    starts = range(0, len(values), width)
    rows = {number: values[start : start + width] for number, start in enumerate(starts, 1)}
    note = f"{grid.source} has one value a line, so every {width} were read as one row."
    return replace(grid, rows=rows, merged=[], hidden=set(), notes=[*grid.notes, note])


def unique_names(header: Header, columns: Sequence[int]) -> tuple[list[str], dict[str, list[int]]]:
    """A distinct name for each column, and the columns of each name that appears twice."""
    places: dict[str, list[int]] = {}
    for column in columns:
        places.setdefault(header.names[column] or unnamed(column), []).append(column)
    names: dict[int, str] = {}
    for name, same in places.items():
        units_differ = len({header.units[column] for column in same} - {""}) == len(same)
        for count, column in enumerate(same, 1):
            told_apart = f"{name} ({header.units[column]})" if units_differ else f"{name} #{count}"
            while told_apart in places:
                told_apart += "'"
            names[column] = name if len(same) == 1 else told_apart
    twice = {name: same for name, same in places.items() if len(same) > 1}
    return [names[column] for column in columns], twice


def unnamed(column: int) -> str:
    return f"column {column_letter(column)}"


def _row_of_wanted_names(rows: list[_Row], wanted: Sequence[str]) -> int | None:
    def score(index: int) -> tuple[int, int]:
        wording = rows[index].wording
        return sum(bool(candidates(name, wording)) for name in wanted[:_NAMES_SOUGHT]), len(wording)

    scores = [score(index) for index in range(len(rows))]
    best = max(scores)
    return scores.index(best) if best[0] else None


def _first_data_row(rows: list[_Row], anchor: int | None) -> int:
    counts = [int(row.numeric.sum()) for row in rows]
    # A header may hold numbers (7, 28, 90), so the search starts below the first row with words.
    start = anchor if anchor is not None else 0 if rows[0].wording else -1
    usual = np.median([count for count in counts[start + 1 :] if count] or [0])
    for index in range(start + 1, len(rows)):
        if 2 * counts[index] > usual:
            if anchor is None and index and rows[index - 1].variety < 2 and rows[index].wording:
                continue  # under a title, this is the header
            return index
    return max(start, 0) + 1 if len(rows) > start + 2 else len(rows)


def _is_units_row(row: _Row) -> bool:
    filled = [text for text in row.texts if text]
    units = [text for text in filled if _looks_like_unit(text) or _NO_UNIT.fullmatch(plain(text))]
    if row.numeric.any() and set(np.array(row.texts)[row.numeric]) != {"1"}:
        return False
    # t, d and h are symbols as often as they are units, and NA alone is a row of missing values.
    certain = any(len(text) > 1 and _unit(text) for text in units) or "%" in units
    return (certain and 2 * len(units) > len(filled)) or set(filled) <= {"-", "d", "[-]", "(-)"}


def _looks_like_unit(text: str) -> bool:
    return is_unit(text) or bool(re.fullmatch(r"\([^()]*\)|\[.*\]", text))


def _unit(text: str) -> str:
    bare = text[1:-1].strip() if re.fullmatch(r"\(.*\)|\[.*\]", text) else text
    return "" if _NO_UNIT.fullmatch(plain(bare)) else bare


def _divides_headings(upper: _Row, lower: _Row) -> bool:
    """Whether the lower row names columns that share a merged heading in the upper one."""
    over = np.array([bool(text) for text in upper.texts])
    under = np.array([not is_missing(text) for text in lower.texts])
    if lower.variety < 2 or not (under & ~over).any():
        return False
    if not lower.numeric.any():  # sentences describe the columns, and do not name them
        return lower.usual_length <= max(_LONGEST_NAME, 2 * upper.usual_length)
    # Ages such as 7 and 28 are headings if they stand under merged cells and nowhere else.
    covered = ~over & under & (over.cumsum() > 0)
    merged = covered | np.append(covered[1:], False)
    return bool(merged[lower.numeric].all() and (over & ~under).any())


def _names(main: list[str], above: list[str], units: list[str], wanted: Sequence[str]) -> list[str]:
    """Join each name to its group heading where it needs one. Adds to `units` on the way."""
    counts = Counter(main)
    asked_for = {column for name in wanted for column in candidates(name, filter(None, main))}
    names, group = [], ""
    for column, (name, over) in enumerate(zip(main, above, strict=True)):
        group = over or group  # a merged heading is stored in its first cell only
        if over and len(name) > 1 and _looks_like_unit(name):
            name, units[column] = "", _unit(name)
        joined = f"{group} {name}"
        if not name or not group:
            names.append(name or over)
        elif (
            counts[name] > 1
            or (_NEEDS_GROUP.fullmatch(plain(name)) and name not in asked_for)
            or candidates(joined, wanted)
        ):
            names.append(joined)
            units[column] = units[column] or split_unit(group)[1]
        else:
            names.append(name)
    return names
