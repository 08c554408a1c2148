"""Formatted xlsx workbooks, in which numbers are numbers and text is never a formula."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

import pandas as pd
from xlsxwriter import Workbook

from repro.data.names import without_controls
from repro.data.reading.grids import Percent

_SHEET_NAME_LENGTH = 31
OPTIONS = {
    "in_memory": True,
    "nan_inf_to_errors": True,
    "remove_timezone": True,
}
HEADING = {"bold": True, "bottom": 1, "bg_color": "#E8EDF2", "text_wrap": True}
_TIMES = {
    datetime: "yyyy-mm-dd hh:mm",
    date: "yyyy-mm-dd",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}


@dataclass(frozen=True, eq=False)
class Worksheet:
    frame: pd.DataFrame
    caption: str = ""
    blank: str = ""  # what a missing number is shown as


def workbook(sheets: Mapping[str, Worksheet]) -> bytes:
    """Headers are in row 1, so that each sheet reads back as a table; captions go beside it."""
    file = io.BytesIO()
    with Workbook(file, OPTIONS) as book:
        heading = book.add_format(HEADING)
        formats = [
            book.add_format({"num_format": pattern}) for pattern in ("0.0000", "0.00", "0.000E+00")
        ]
        percent = [book.add_format({"num_format": pattern}) for pattern in ("0%", "0.0##%")]
        times = {kind: book.add_format({"num_format": shown}) for kind, shown in _TIMES.items()}
        for name, content in sheets.items():
            title = name[:_SHEET_NAME_LENGTH]
            sheet = new_sheet(book, None if book.get_worksheet_by_name(title) else title)
            for k, (label, column) in enumerate(content.frame.items()):
                longest = max(map(len, [str(label)[:24], *column.head(200).map(str)]))
                floats = column.dtype.kind == "f"
                sheet.set_column(
                    k, k, max(11, min(len(str(label)), 24) + 2) if floats else min(longest + 2, 70)
                )
                sheet.write(0, k, str(label), heading)
                for row, value in enumerate(column.tolist(), 1):
                    if pd.isna(value):
                        value = content.blank if floats else ""
                    if isinstance(value, str):
                        sheet.write(row, k, str(value))
                    elif isinstance(value, Percent):
                        sheet.write_number(row, k, value / 100, percent[value % 1 != 0])
                    else:
                        sheet.write(
                            row,
                            k,
                            value,
                            _format(value, formats) if floats else times.get(type(value)),
                        )
            sheet.freeze_panes(1, 0)
            if content.caption:
                sheet.insert_textbox(
                    0,
                    content.frame.shape[1] + 1,
                    f" {without_controls(content.caption)}",
                    {"width": 420, "height": 150},
                )
    return file.getvalue()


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


def _format(value: float, formats: list[Any]) -> Any:
    usual, large, scientific = formats
    if not 1e-3 <= abs(value) < 1e7 and value:
        return scientific
    return None if value % 1 == 0 else large if abs(value) >= 100 else usual
