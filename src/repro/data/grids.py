"""Files to grids of cells. Nothing here knows where a table's header or data are."""

import csv
import io
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import chardet
import clevercsv
from python_calamine import CalamineError, CalamineWorkbook, CellError, PasswordError, SheetTypeEnum

from repro.data.names import match
from repro.errors import InputError, unknown

MAX_ROWS = 100_000
MAX_COLUMNS = 500
MAX_MEGABYTES = 100
_ROOM_FOR_HEADINGS = 1_000  # rows above and below the data, which the limit does not count
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

Cell = Any  # text, a number, a truth value or a date; an empty cell is ""
Span = tuple[tuple[int, int], tuple[int, int]]  # first and last (row, column), from 0


@dataclass
class Grid:
    source: str  # the file, and the sheet of a workbook, for messages
    rows: dict[int, list[Cell]]  # the rows that hold anything, by the sheet's own number
    sheet: str | None = None
    delimiter: str | None = None
    merged: list[Span] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    too_large: bool = False  # then `rows` is only the top, enough to tell whether it is wanted


def read_grids(path: Path, sheet: str | None, encoding: str | None) -> list[Grid]:
    """The file's non-empty sheets, or only the one named."""
    try:
        if path.stat().st_size > MAX_MEGABYTES * 2**20:
            raise InputError(f"{path.name} is larger than the limit of {MAX_MEGABYTES} MB.")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if not content:
        grids = []
    elif content.startswith(_WORKBOOK_SIGNATURES) or path.suffix.lower() in (".xlsx", ".ods"):
        grids = _workbook_grids(path, content, sheet)
    else:
        grids = [_text_grid(path.name, content, encoding)]
        if sheet is not None:
            grids[0].notes.append(f"{path.name} is text and has no sheets: '{sheet}' was ignored.")
    if filled := [grid for grid in grids if grid.rows]:
        return filled
    raise InputError(f"{grids[0].source if len(grids) == 1 else path.name} is empty.")


def too_large(source: str) -> InputError:
    return InputError(
        f"{source} is beyond the limit of {MAX_ROWS:,} rows and {MAX_COLUMNS} columns."
    )


def is_blank(cell: Cell) -> bool:
    return isinstance(cell, str) and not cell.strip()


def column_letter(index: int) -> str:
    before, last = divmod(index, 26)
    return (column_letter(before - 1) if before else "") + chr(ord("A") + last)


def _workbook_grids(path: Path, content: bytes, sheet: str | None) -> list[Grid]:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        titles = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        if sheet is not None:
            if (title := match(str(sheet), titles)) is None:
                raise unknown("sheet", sheet, titles)
            titles = [title]
        has_merges = path.suffix.lower() != ".ods"  # calamine does not read those of an ods
        return [_sheet_grid(path.name, book, title, has_merges) for title in titles]
    except PasswordError as error:
        raise InputError(f"{path.name} has a password. Save a copy without one.") from error
    except (CalamineError, OSError) as error:
        raise InputError(
            f"{path.name} is corrupt or is not a workbook ({error}). Save it again as xlsx or CSV."
        ) from error


def _sheet_grid(file: str, book: CalamineWorkbook, title: str, has_merges: bool) -> Grid:
    sheet = book.get_sheet_by_name(title, load_merged_cells=has_merges)
    grid = Grid(f"{file}, sheet '{title}'", {}, sheet=title)
    grid.merged = sheet.merged_cell_ranges if has_merges else []
    grid.too_large = sheet.height > MAX_ROWS + _ROOM_FOR_HEADINGS or sheet.width > 2 * MAX_COLUMNS
    top = 200 if grid.too_large else None
    rows: list[list[Cell]] = sheet.to_python(skip_empty_area=False, nrows=top, preserve_errors=True)
    for number, row in enumerate(rows, 1):
        if not all(map(is_blank, row)):
            grid.rows[number] = [c.value if type(c) is CellError else c for c in row]
    return grid


def _text_grid(file: str, content: bytes, encoding: str | None) -> Grid:
    grid = Grid(file, {})
    text = re.sub(r"\r+\n?", _line_ends, _decode(grid, content, encoding)).rstrip("\x1a")
    if "\0" in text:
        raise InputError(f"{file} is corrupt or is not text. If it is text, set dataset.encoding.")
    if declared := re.match(r'"?sep=(.)"?[,;\t]*\n', text, re.IGNORECASE):
        grid.delimiter, text = declared[1], text[declared.end() :]
    else:
        sample = "\n".join(re.findall(r".*\S.*", text[:100_000])[:200])
        dialect = clevercsv.Sniffer().sniff(sample, delimiters=list(",;\t| ")) if sample else None
        grid.delimiter = (dialect and dialect.delimiter) or ","
    reader = csv.reader(io.StringIO(text), delimiter=grid.delimiter, skipinitialspace=True)
    number = lines_read = 0
    try:
        for number, row in enumerate(reader, 1):
            if reader.line_num > lines_read + 1 and _swallows_rows(row, grid.delimiter):
                raise InputError(f"{file}, row {number}: a quotation mark is never closed.")
            lines_read = reader.line_num
            if any(map(str.strip, row)):
                grid.rows[number] = row
                too_wide = len(row) > MAX_COLUMNS and len(row) - row.count("") > MAX_COLUMNS
                if too_wide or len(grid.rows) > MAX_ROWS + _ROOM_FOR_HEADINGS:
                    raise too_large(file)
    except csv.Error as error:
        raise InputError(f"{file} is corrupt at row {number + 1}: {error}.") from error
    return grid


def _line_ends(found: re.Match[str]) -> str:
    return "\n" if found[0].endswith("\n") else "\n" * len(found[0])


def _decode(grid: Grid, content: bytes, encoding: str | None) -> str:
    if encoding is None:
        # Numbers say nothing about a code page, and drown the few words that do.
        wording = re.sub(rb"[0-9.,;\t\r\n -]{4,}", b" ", content)
        guess = chardet.detect(
            wording, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(content)
        )
        encoding = guess["encoding"] or "utf-8"
        if not encoding.lower().startswith(("utf", "ascii")):
            grid.notes.append(
                f"The encoding was guessed as {encoding}. Set dataset.encoding if it is not."
            )
    try:
        return content.decode(encoding).lstrip("\ufeff")
    except LookupError as error:
        raise InputError(f"Unknown dataset.encoding '{encoding}'. Try utf-8 or cp1252.") from error
    except UnicodeError as error:
        raise InputError(
            f"{grid.source} is corrupt or is not {encoding} text ({error}). Set dataset.encoding."
        ) from error


def _swallows_rows(row: list[str], delimiter: str) -> bool:
    """Whether a cell with line breaks holds what should have been rows of numbers."""
    numbers = rf"\n.*\d\s?{re.escape(delimiter)}\s?-?\d"
    return any(re.search(numbers, cell) for cell in row)
