"""Formatted xlsx workbooks, in which numbers are numbers and text is never a formula."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import Any

import pandas as pd
from xlsxwriter import Workbook

from repro.data.names import without_controls
from repro.data.reading.grids import Percent

_SHEET_NAME_LENGTH = 31
OPTIONS = {"in_memory": True, "nan_inf_to_errors": True, "remove_timezone": True}
HEADING = {"bold": True, "bottom": 1, "bg_color": "#E8EDF2", "text_wrap": True}
_DAY = "yyyy-mm-dd"
_TIMES = {datetime: f"{_DAY} hh:mm", date: _DAY, time: "hh:mm:ss", timedelta: "[h]:mm:ss"}
_LONGEST_HEADING, _NUMBER_WIDTH, _WIDEST_COLUMN = 24, 11, 70  # letters


@dataclass(frozen=True, eq=False)
class Worksheet:
    frame: pd.DataFrame
    caption: str = ""
    blank: str = ""  # what a missing number is shown as


def workbook(sheets: Mapping[str, Worksheet]) -> bytes:
    """An xlsx file. Headers are in row 1 and captions beside, so a sheet reads back as a table."""
    file = io.BytesIO()
    with Workbook(file, OPTIONS) as book:
        heading = book.add_format(HEADING)
        style_of = cache(lambda pattern: pattern and book.add_format({"num_format": pattern}))
        for name, content in sheets.items():
            title = name[:_SHEET_NAME_LENGTH]
            sheet = new_sheet(book, None if book.get_worksheet_by_name(title) else title)
            for k, (label, column) in enumerate(content.frame.items()):
                sheet.set_column(k, k, _column_width(str(label), column))
                sheet.write(0, k, str(label), heading)
                floats = column.dtype.kind == "f"
                for row, cell in enumerate(column.tolist(), 1):
                    value, pattern = _written(cell, floats, content.blank)
                    sheet.write(row, k, value, style_of(pattern))
            sheet.freeze_panes(1, 0)
            if content.caption:
                caption, size = without_controls(content.caption), {"width": 420, "height": 150}
                sheet.insert_textbox(0, content.frame.shape[1] + 1, f" {caption}", size)
    return file.getvalue()


def _column_width(label: str, column: pd.Series) -> int:
    label = label[:_LONGEST_HEADING]
    if column.dtype.kind == "f":
        return max(_NUMBER_WIDTH, len(label) + 2)
    return min(max(map(len, [label, *column.head(200).map(str)])) + 2, _WIDEST_COLUMN)


def new_sheet(book: Workbook, title: str | None) -> Any:
    """A sheet whose `write` keeps any text as text."""
    sheet = book.add_worksheet(title)
    sheet.add_write_handler(str, _write_text)
    return sheet


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> Any:
    text = without_controls(text)
    if not text:
        return sheet.write_blank(row, column, None, style)
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy this into the file as XML. In pieces, it is escaped.
        return sheet.write_rich_string(row, column, "<", "r", text[2:], *filter(None, [style]))
    return sheet.write_string(row, column, text, style)


def _written(value: Any, in_floats: bool, blank: str) -> tuple[Any, str | None]:
    """What a cell holds and its number format, in a column of floats or any other."""
    if pd.isna(value):
        return blank if in_floats else "", None
    if isinstance(value, str):
        return str(value), None
    if isinstance(value, Percent):
        return value / 100, "0.0##%" if value % 1 else "0%"
    if not in_floats:
        return value, _TIMES.get(type(value))
    if value and not 1e-3 <= abs(value) < 1e7:
        return value, "0.000E+00"
    decimals = "0.00" if abs(value) >= 100 else "0.0000"
    return value, decimals if value % 1 else None
