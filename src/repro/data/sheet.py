"""The table in a file: its names, units and rows of data, before any column has a role."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from repro.data import cells as meaning
from repro.data import grids
from repro.data.body import rows_that_are_not_data
from repro.data.grids import Grid, column_letter, is_blank
from repro.data.header import Header, find_header, unique_names
from repro.data.names import candidates, match, split_unit, unit_in, units_differ
from repro.data.table import Omission
from repro.errors import InputError, unknown

_CELLS_SAMPLED_FOR_SPELLING = 50_000


@dataclass(eq=False)
class Sheet:
    source: str  # the file, and the sheet of a workbook, for messages
    names: list[str]
    units: dict[str, str]
    rows: list[int]  # the sheet's own row numbers
    cells: pd.DataFrame  # as saved; an empty cell is ""
    delimiter: str | None  # None for a workbook
    spelling: meaning.Spelling
    unnamed: set[str]  # columns with no heading, named after their letter
    twice: dict[str, list[int]]  # headings that appear more than once, and their columns
    omissions: list[Omission]  # rows that hold something other than data
    notes: list[str]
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
        if units_differ(typed, saved) and not split_unit(column)[1]:
            raise InputError(f"'{column}' is in {saved} in {self.source}, not in {typed}.")
        return column

    def numbers(self, name: str) -> tuple[np.ndarray, dict[int, str]]:
        """Floats with NaN for a gap, and by position why each other cell is not a number."""
        read = self.reading(name)
        return read.values.copy(), dict(read.problems)

    def texts(self, name: str) -> list[str | None]:
        return meaning.labels(self.cells[self._own(name)].tolist())

    def reading(self, name: str) -> meaning.Numbers:
        """A column's numbers, with how they were read."""
        name = self._own(name)
        if name not in self._read:
            mark = self.spelling.decimal_mark(self.delimiter)
            try:
                self._read[name] = meaning.read_numbers(
                    self.cells[name].tolist(), self.units.get(name, ""), self.spelling, mark
                )
            except meaning.AmbiguousNumber as error:
                raise InputError(f"{self.place(name, error.position)}: {error}") from error
        return self._read[name]

    def place(self, name: str, position: int) -> str:
        return f"{self.source}, row {self.rows[position]}, column '{name}'"

    def _own(self, name: str) -> str:
        return name if name in self.names else self.find(name)


def read_sheet(
    path: Path,
    wanted: Sequence[str],
    sheet: str | None = None,
    encoding: str | None = None,
    every_row: bool = False,
) -> Sheet:
    """The table that holds the `wanted` columns, or most of them.

    With `every_row`, summaries and notes under the header are kept too.
    """
    grid, header = _choose(grids.read_grids(Path(path), sheet, encoding), list(wanted))
    rows = [number for number in grid.rows if number > header.row and number not in header.rows]
    if grid.too_large:
        raise grids.too_large(grid.source)
    if not rows:
        raise InputError(f"{grid.source} has no rows of data under its header in row {header.row}.")
    width = len(header.names)
    cells = np.full((len(rows), width), "", dtype=object)
    for position, number in enumerate(rows):
        cells[position, : len(grid.rows[number])] = grid.rows[number]
    if len(_used_columns(header, cells)) > grids.MAX_COLUMNS:
        raise grids.too_large(grid.source)

    headings = [(grid.rows[number] + [""] * width)[:width] for number in header.rows]
    skipped = {} if every_row else rows_that_are_not_data(cells, rows, headings)
    reasons = {n: "above the header" for n in grid.rows if n < header.row and n not in header.rows}
    reasons |= {rows[position]: reason for position, reason in skipped.items()}
    cells = np.delete(cells, list(skipped), axis=0)
    rows = [number for number in rows if number not in reasons]
    if len(rows) > grids.MAX_ROWS:
        raise grids.too_large(grid.source)
    notes = grid.notes + _check_alignment(grid, header, rows) + _fill_merged(grid, cells, rows)

    columns = _used_columns(header, cells)
    names, twice = unique_names(header, columns)
    named = list(zip(names, columns, strict=True))
    units = {name: header.units[column] or unit_in(name) for name, column in named}
    step = 1 + cells.size // _CELLS_SAMPLED_FOR_SPELLING
    return Sheet(
        source=grid.source,
        names=names,
        units={name: unit for name, unit in units.items() if not meaning.is_missing(unit)},
        rows=rows,
        cells=pd.DataFrame(cells[:, columns], columns=names, dtype=object),
        delimiter=grid.delimiter,
        spelling=meaning.spelling_of(cells[::step].flat),
        unnamed={name for name, column in named if not header.names[column]},
        twice=twice,
        omissions=omitted_rows(reasons),
        notes=notes,
    )


def omitted_rows(reasons: dict[int, str]) -> list[Omission]:
    """One omission for each reason, from the reason for each row number."""
    rows: dict[str, list[int]] = {}
    for number, reason in sorted(reasons.items()):
        rows.setdefault(reason, []).append(number)
    return [Omission("rows", row_ranges(same), reason, len(same)) for reason, same in rows.items()]


def row_ranges(numbers: Iterable[int]) -> str:
    """Rising row numbers as `5, 9-12`."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in runs)


def some_rows(numbers: Sequence[int]) -> str:
    """Row numbers for a sentence, where a long list would not be read."""
    more = f" and {len(numbers) - 8} more" if len(numbers) > 8 else ""
    return f"row{'s' * (len(numbers) > 1)} {row_ranges(numbers[:8])}{more}"


def quoted(names: Iterable[str], separator: str = ", ") -> str:
    return separator.join(f"'{name}'" for name in names)


def _choose(found: list[Grid], wanted: list[str]) -> tuple[Grid, Header]:
    tables = [(grid, header) for grid in found if (header := find_header(grid, wanted))]
    if not tables:
        raise InputError(f"{found[0].source} has no header. Put a row of names above the numbers.")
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
    below = [row for number, row in grid.rows.items() if number > header.row][:1000]
    sample = [row[column] for row in below for column in columns if column < len(row)]
    return not np.isnan(meaning.rough_numbers(sample)).all()


def _used_columns(header: Header, cells: np.ndarray) -> list[int]:
    return [i for i, name in enumerate(header.names) if name or not all(map(is_blank, cells[:, i]))]


def _check_alignment(grid: Grid, header: Header, rows: list[int]) -> list[str]:
    """In a text file, one delimiter too many moves every later number to the wrong column."""
    if grid.delimiter is None or not rows:
        return []
    spaced = grid.delimiter == " "
    expected = max(
        len(row) - (spaced and not row[-1]) for row in (grid.rows[n] for n in header.rows)
    )
    usual = np.median([len(grid.rows[number]) for number in rows])
    uneven = []
    for number in rows:
        row = grid.rows[number]
        length = len(row) - (spaced and not row[-1])
        if not all(map(is_blank, row[expected:])) or (spaced and length != expected):
            raise InputError(
                f"{grid.source}, row {number} has {length} cells, but the header in row "
                f"{header.row} has {expected}. Look for a missing name, or put quotation marks "
                f"around a cell that holds {grid.delimiter!r}."
            )
        if length != usual and not spaced:
            uneven.append(number)
    if uneven:
        return [f"Check {some_rows(uneven)}: more or fewer cells than the other rows."]
    return []


def _fill_merged(grid: Grid, cells: np.ndarray, rows: list[int]) -> list[str]:
    """A cell merged down over a mix's rows holds for all of them, but is stored in the first."""
    positions = {number - 1: position for position, number in enumerate(rows)}
    filled = set()
    for (top, column), (bottom, _) in grid.merged:
        if top in positions and column < cells.shape[1]:
            for row in range(top + 1, min(bottom + 1, rows[-1])):
                if row in positions:
                    cells[positions[row], column] = cells[positions[top], column]
                    filled.add(column)
    letters = ", ".join(map(column_letter, sorted(filled)))
    return [f"Merged cells were repeated for each of their rows (column {letters})."] * bool(filled)
