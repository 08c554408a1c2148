"""Workbooks to grids. Calamine reads the values, and `looks` what it leaves out."""

import io
from collections.abc import Iterable
from itertools import islice
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

import python_calamine as calamine

from repro.data.names import match, without_controls
from repro.data.reading import grids
from repro.data.reading.cells import WHY_UNSAVED
from repro.data.reading.grids import UNSAVED, Cell, Grid, Percent, Place, column_letter, is_blank
from repro.data.reading.looks import Looks, with_looks
from repro.errors import InputError, unknown

_ROWS_OF_A_SHEET_TOO_LARGE = 200
_CELLS_NAMED = 5


def workbook_grids(file: str, content: bytes, sheet: str | None) -> list[Grid]:
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        worksheet = calamine.SheetTypeEnum.WorkSheet
        titles = [entry.name for entry in book.sheets_metadata if entry.typ == worksheet]
        if sheet is not None:
            if (title := match(str(sheet), titles)) is None:
                raise unknown("sheet", sheet, map(without_controls, titles))
            titles = [title]
        readable, looks = with_looks(file, content, titles)
        if readable is not content:
            book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(readable))
        return [_grid(file, book, title, looks[title]) for title in titles]
    except calamine.PasswordError as error:
        raise InputError(f"{file} has a password. Save a copy without one.") from error
    except (calamine.CalamineError, OSError, BadZipFile, ParseError, KeyError) as error:
        raise InputError(
            f"{file} is corrupt or is not a workbook ({error}). Save it again as xlsx or CSV."
        ) from error


def _grid(file: str, book: calamine.CalamineWorkbook, title: str, looks: Looks) -> Grid:
    sheet = book.get_sheet_by_name(title, load_merged_cells=looks.merged is None)
    shown = without_controls(title)
    grid = Grid(f"{file}, sheet '{shown}'", {}, sheet=shown, hidden=looks.hidden)
    grid.merged = sheet.merged_cell_ranges if looks.merged is None else looks.merged
    if looks.strays:
        grid.notes.append(f"Far from the table, and not read: {_some(looks.strays)}.")
    is_too_long = sheet.height > grids.MAX_ROWS + grids.ROOM_FOR_HEADINGS
    grid.too_large = is_too_long or sheet.width > 2 * grids.MAX_COLUMNS
    if sheet.start is None:
        return grid
    # Rows come from the sheet's first, but cells only from the first column in use.
    margin = [""] * sheet.start[1]
    every: Iterable[Any] = sheet.iter_rows(preserve_errors=True)
    rows = ((n, row) for n, row in enumerate(every, 1) if row.count("") < len(row))
    for number, row in islice(rows, _ROWS_OF_A_SHEET_TOO_LARGE if grid.too_large else None):
        if not all(map(is_blank, row)):
            grid.rows[number] = margin + list(map(_cell, grids.trimmed(row)))
    if looks.unsaved and not grid.too_large:
        _mark_unsaved(grid, looks.unsaved)
    for index, column in looks.percent:
        cells = grid.rows.get(index + 1, [])
        if column < len(cells) and type(cells[column]) in (int, float):
            cells[column] = Percent(f"{100 * cells[column]:.13g}")
    return grid


def _cell(saved: Any) -> Cell:
    if type(saved) is calamine.CellError:
        return saved.value
    return without_controls(saved) if isinstance(saved, str) else saved


def _mark_unsaved(grid: Grid, places: list[Place]) -> None:
    for index, column in places:
        cells = grid.rows.setdefault(index + 1, [])
        cells += [""] * (column + 1 - len(cells))
        cells[column] = UNSAVED
    grid.rows = dict(sorted(grid.rows.items()))
    addresses = [f"{column_letter(column)}{index + 1}" for index, column in sorted(places)]
    grid.notes.append(
        f"Unknown: {_some(addresses)}. In each, {WHY_UNSAVED}. In LibreOffice, press "
        "Ctrl+Shift+F9 before you save."
    )


def _some(addresses: list[str]) -> str:
    named, others = ", ".join(addresses[:_CELLS_NAMED]), len(addresses) - _CELLS_NAMED
    return f"{named} and {others:,} more" if others > 0 else named
