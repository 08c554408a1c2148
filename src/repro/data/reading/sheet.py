"""The table in a file: its names, units and rows of data, before any column has a role."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from repro.data.names import candidates, match, quoted, split_unit, unit_in
from repro.data.reading import blocks, grids
from repro.data.reading import cells as meaning
from repro.data.reading.body import rows_that_are_not_data
from repro.data.reading.files import read_grids
from repro.data.reading.grids import Cell, Grid, TableSource, column_letter, is_blank
from repro.data.reading.header import Header, find_header, unique_names, unnamed, with_names
from repro.data.table import Omission, omitted_rows, some_rows
from repro.data.units import is_unit, same_unit
from repro.errors import InputError, unknown

_CELLS_SAMPLED_FOR_SPELLING = 50_000
_ROWS_SAMPLED = 1_000


@dataclass(eq=False)
class Sheet:
    source: str  # the file, and the sheet of a workbook, for messages
    names: list[str]
    units: dict[str, str]
    rows: list[int]  # the sheet's own row numbers
    cells: pd.DataFrame  # as saved; an empty cell is ""
    spelling: meaning.Spelling
    sheet: str | None = None
    delimiter: str | None = None  # of a text file
    unnamed: set[str] = field(default_factory=set)  # columns named after their letter
    twice: dict[str, list[int]] = field(default_factory=dict)  # a repeated heading's columns
    bands: dict[str, str] = field(default_factory=dict)  # the heading over a column's own
    merged: dict[str, np.ndarray] = field(default_factory=dict)  # where each row's cell is from
    beside: set[str] = field(default_factory=set)  # columns beyond an empty one
    elsewhere: list[str] = field(default_factory=list)  # the names in other tables, not read
    hidden: set[int] = field(default_factory=set)
    omissions: list[Omission] = field(default_factory=list)  # rows that are not data
    notes: list[str] = field(default_factory=list)
    _read: dict[str, meaning.Numbers] = field(default_factory=dict, repr=False)

    @property
    def decimal_comma(self) -> bool:
        return self.spelling.decimal_mark(self.delimiter) == ","

    def find(self, name: str) -> str:
        """The column that a typed name means."""
        found = candidates(name, [*self.names, *self.twice])
        if len(found) > 1:
            raise InputError(f"'{name}' could be {quoted(found, ' or ')} in {self.source}.")
        if not found:
            hint = "If these look garbled, set dataset.encoding." if self.delimiter else ""
            raise unknown("column", name, self.names, f"They are from {self.source}. {hint}")
        (column,) = found
        if column in self.twice:
            letters = " and ".join(map(column_letter, self.twice[column]))
            raise InputError(
                f"'{column}' appears twice or more in {self.source}, in columns {letters}. "
                "Give each its own name."
            )
        typed, saved = split_unit(name)[1], self.units.get(column, "")
        differ = is_unit(typed) and is_unit(saved) and not same_unit(typed, saved)
        if differ and not split_unit(column)[1]:
            raise InputError(f"'{column}' is in {saved} in {self.source}, not in {typed}.")
        return column

    def unit_of(self, name: str) -> str:
        """The unit of a column of numbers: in its heading, or else after its numbers."""
        return self.units.get(name) or self.reading(name).unit

    def texts(self, name: str) -> list[str | None]:
        return meaning.labels(self.cells[name].tolist(), name)

    def reading(self, name: str) -> meaning.Numbers:
        """A column's numbers, with how they were read."""
        if name not in self._read:
            mark = self.spelling.decimal_mark(self.delimiter)
            cells, unit = self.cells[name].tolist(), self.units.get(name, "")
            try:
                self._read[name] = meaning.read_numbers(cells, unit, self.spelling, mark)
            except meaning.AmbiguousNumber as error:
                raise InputError(f"{self.place(name, error.position)}: {error}") from error
        return self._read[name]

    def place(self, name: str, position: int) -> str:
        return f"{self.source}, row {self.rows[position]}, column '{name}'"

    def rows_at(self, positions: Sequence[int] | pd.Index) -> str:
        return some_rows([self.rows[position] for position in positions])

    def remarks(self, name: str) -> list[str]:
        """What the user should hear about how a column's numbers were read."""
        read = self.reading(name).remarks
        return [f"In '{name}', {how} ({self.rows_at(where)})." for how, where in read.items()]


def read_sheet(
    source: TableSource,
    wanted: Sequence[str],
    sheet: str | None = None,
    encoding: str | None = None,
    also: Sequence[str] = (),
    every_row: bool = False,
    columns: Sequence[str] = (),
) -> Sheet:
    """The table that holds the `wanted` columns, or most of them.

    A column in `also` is read even from beyond an empty column. With `every_row`, all that stands
    under the header is kept: summaries, notes and other tables too. `columns` are the names
    for a file that has no header.
    """
    found = read_grids(source, sheet, encoding)
    grid, header = _choose([with_names(grid, columns) for grid in found], list(wanted), also)
    return _sheet(grid, header, [*wanted, *also], every_row)


def read_sheets(source: TableSource, sheet: str | None, encoding: str | None) -> list[Sheet]:
    """Every table in the file that has numbers."""
    tables = _with_headers(read_grids(source, sheet, encoding), [], ())
    tables = [table for table in tables if _has_numbers(*table, [])] or tables[:1]
    return [_sheet(grid, header, [], every_row=False) for grid, header in tables]


def _sheet(grid: Grid, header: Header, wanted: list[str], every_row: bool) -> Sheet:
    rows = [number for number in grid.rows if number > header.row and number not in header.rows]
    if grid.too_large:
        raise grids.too_large(grid.source)
    if not rows:
        raise InputError(f"{grid.source} has no rows of data under its header in row {header.row}.")
    cells = _rectangle([grid.rows[number] for number in rows], len(header.names))
    headings = _rectangle([grid.rows[number] for number in header.rows], len(header.names))
    filled = cells != ""

    apart, beside = blocks.side_by_side(header, filled, [] if every_row else wanted)
    cells[:, apart], headings[:, apart], filled[:, apart] = "", "", False
    columns = [i for i in _used_columns(header, cells) if i not in apart]
    if len(columns) > grids.MAX_COLUMNS:
        raise grids.too_large(grid.source)
    used = np.flatnonzero(filled.any(axis=1))
    cells, rows = cells[used], [rows[position] for position in used]

    is_sifted = rows and not every_row
    skipped = rows_that_are_not_data(cells, rows, headings.tolist()) if is_sifted else {}
    reasons = {n: "above the header" for n in grid.rows if n < header.row and n not in header.rows}
    reasons |= {rows[position]: reason for position, reason in skipped.items()}
    cells = np.delete(cells, list(skipped), axis=0)
    rows = [number for number in rows if number not in reasons]
    if len(rows) > grids.MAX_ROWS:
        raise grids.too_large(grid.source)
    notes = grid.notes + _check_alignment(grid, header, rows)
    merged = _fill_down(grid, cells, rows, notes)

    columns = [i for i in _used_columns(header, cells) if i not in apart]
    names, twice = unique_names(header, columns)
    named = list(zip(names, columns, strict=True))
    units = {name: header.units[column] or unit_in(name) for name, column in named}
    return Sheet(
        source=grid.source,
        names=names,
        units={name: unit for name, unit in units.items() if not meaning.is_missing(unit)},
        rows=rows,
        cells=pd.DataFrame(cells[:, columns], columns=names, dtype=object),
        spelling=_spelling(cells),
        sheet=grid.sheet,
        delimiter=grid.delimiter,
        unnamed={name for name, column in named if not header.names[column]},
        twice=twice,
        bands={name: header.bands[column] for name, column in named},
        merged={name: merged[column] for name, column in named if column in merged},
        beside={name for name, column in named if column in beside},
        elsewhere=[header.names[column] or unnamed(column) for column in apart],
        hidden=grid.hidden,
        omissions=omitted_rows(reasons),
        notes=notes,
    )


def sheet_of(frame: pd.DataFrame, source: str) -> Sheet:
    """A table that is already in memory, with its cells as a workbook would hold them."""
    cells = grids.cells_of(frame)
    headings = [meaning.as_text(name) for name in frame.columns]
    header = Header(0, [], headings, [""] * len(headings), [""] * len(headings))
    names, twice = unique_names(header, range(len(headings)))
    return Sheet(
        source=source,
        names=names,
        units={name: unit_in(name) for name in names if not meaning.is_missing(unit_in(name))},
        rows=list(range(1, len(frame) + 1)),
        cells=pd.DataFrame(cells, columns=names, dtype=object),
        spelling=_spelling(cells),
        twice=twice,
    )


def _rectangle(rows: list[list[Cell]], width: int) -> np.ndarray:
    cells = np.full((len(rows), width), "", dtype=object)
    for position, row in enumerate(rows):
        cells[position, : len(row)] = row
    return cells


def _spelling(cells: np.ndarray) -> meaning.Spelling:
    return meaning.spelling_of(cells[:: 1 + cells.size // _CELLS_SAMPLED_FOR_SPELLING].flat)


def _with_headers(
    found: list[Grid], wanted: list[str], also: Sequence[str]
) -> list[tuple[Grid, Header]]:
    tables = [(grid, header) for grid in found if (header := find_header(grid, wanted, also))]
    if not tables:
        raise InputError(
            f"{found[0].source} has no header. Put a row of names above the numbers, or give them "
            "with dataset.columns=[a,b,c]."
        )
    return tables


def _choose(found: list[Grid], wanted: list[str], also: Sequence[str]) -> tuple[Grid, Header]:
    tables = _with_headers(found, wanted, also)
    best = max(header.matches(wanted) for _, header in tables)
    if best:
        tables = [(grid, header) for grid, header in tables if header.matches(wanted) == best]
    # A cover page or a list of symbols may name a column too, but has no numbers under the name.
    tables = [table for table in tables if _has_numbers(*table, wanted if best else [])] or tables
    if len(tables) > 1 and best:
        held = [name for name in wanted if match(name, tables[0][1].names)] or wanted
        raise InputError(
            f"Several sheets hold {quoted(held)}: {quoted(str(g.sheet) for g, _ in tables)}. "
            "Choose one with dataset.sheet=NAME."
        )
    if len(tables) > 1:
        listed = " ".join(
            f"Sheet '{grid.sheet}' has {', '.join(filter(None, header.names))}."
            for grid, header in tables
        )
        if not wanted:
            raise InputError(f"Set dataset.target, or choose with dataset.sheet=NAME. {listed}")
        everywhere = dict.fromkeys(name for _, header in tables for name in header.names if name)
        sheets = quoted(str(grid.sheet) for grid, _ in tables)
        raise unknown("column", wanted[0], everywhere, f"They are from the sheets {sheets}.")
    if len(found) > 1:
        tables[0][0].notes.append(f"Of {len(found)} sheets, '{tables[0][0].sheet}' was read.")
    return tables[0]


def _has_numbers(grid: Grid, header: Header, wanted: list[str]) -> bool:
    asked_for = {column for name in wanted for column in candidates(name, header.names)}
    columns = [i for i, name in enumerate(header.names) if name in asked_for or not wanted]
    below = [row for number, row in grid.rows.items() if number > header.row][:_ROWS_SAMPLED]
    sample = [row[column] for row in below for column in columns if column < len(row)]
    return not np.isnan(meaning.rough_numbers(sample)).all()


def _used_columns(header: Header, cells: np.ndarray) -> list[int]:
    return [i for i, name in enumerate(header.names) if name or not all(map(is_blank, cells[:, i]))]


def _check_alignment(grid: Grid, header: Header, rows: list[int]) -> list[str]:
    """In a text file, one delimiter too many moves every later number to the wrong column."""
    if grid.delimiter is None or not rows:
        return []
    spaced = grid.delimiter == " "
    # Spaces at the end of a line are no cell.
    lengths = {n: len(grids.trimmed(row) if spaced else row) for n, row in grid.rows.items()}
    expected = max(lengths[number] for number in header.rows)
    usual = np.median([len(grid.rows[number]) for number in rows])
    uneven = []
    for number in rows:
        row, length = grid.rows[number], lengths[number]
        if not all(map(is_blank, row[expected:])) or (spaced and length != expected):
            raise InputError(
                f"{grid.source}, row {number} has {length} cells, but the header in row "
                f"{header.row} has {expected}. Look for a missing name, or put quotation marks "
                f"around a cell that holds {grid.delimiter!r}."
            )
        if length != usual and not spaced:
            uneven.append(number)
    problem = "more or fewer cells than the other rows"
    return [f"Check {some_rows(uneven)}: {problem}."] if uneven else []


def _fill_down(
    grid: Grid, cells: np.ndarray, rows: list[int], notes: list[str]
) -> dict[int, np.ndarray]:
    """A cell that holds for all of a mix's rows is stored in the first. Adds to `notes`."""
    sources = blocks.merged_sources(grid, rows, cells.shape[1])
    what = "Merged cells"
    if not sources and rows:
        sources, what = blocks.ditto_sources(cells, cells != ""), "Cells written once for a mix"
    for column, positions in sources.items():
        cells[:, column] = cells[positions, column]
    if letters := ", ".join(map(column_letter, sorted(sources))):
        notes.append(f"{what} were repeated for each of their rows (column {letters}).")
    return sources
