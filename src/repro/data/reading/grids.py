"""A grid of cells as a file shows them. Nothing here knows where a header or the data are."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from repro.errors import InputError

MAX_ROWS = 100_000
MAX_COLUMNS = 500
MAX_MEGABYTES = 100
ROOM_FOR_HEADINGS = 1_000  # rows above and below the data, which the limit does not count
UNSAVED = "#UNSAVED!"  # stands for a formula with no saved value, and is read as #REF! would be

Cell = Any  # text, a number, a percentage, a truth value or a date; an empty cell is ""
TableSource = Path | pd.DataFrame
FRAME = "the DataFrame"  # what messages call one
Place = tuple[int, int]  # row and column, from 0
Span = tuple[Place, Place]  # first and last


class Percent(float):
    """The number that a workbook shows before a percent sign: 40 where it stores 0.4."""

    def __str__(self) -> str:
        return f"{self:.12g}%"


@dataclass
class Grid:
    source: str  # the file, and the sheet of a workbook, for messages
    rows: dict[int, list[Cell]]  # the rows that hold anything, by the sheet's own number
    sheet: str | None = None
    delimiter: str | None = None
    merged: list[Span] = field(default_factory=list)
    hidden: set[int] = field(default_factory=set)  # by the sheet's own row number
    notes: list[str] = field(default_factory=list)
    too_large: bool = False  # then `rows` is only the top, enough to tell whether it is wanted


def cells_of(frame: pd.DataFrame) -> np.ndarray:
    """A DataFrame's cells as a workbook would hold them."""
    cells = frame.astype(object).where(frame.notna(), "").to_numpy(object, copy=True)
    for column in np.flatnonzero([kind.kind == "O" for kind in frame.dtypes]):
        cells[:, column] = [c.item() if isinstance(c, np.generic) else c for c in cells[:, column]]
    return cells


def too_large(source: str) -> InputError:
    limit = f"{MAX_ROWS:,} rows and {MAX_COLUMNS} columns"
    return InputError(f"{source} is beyond the limit of {limit}.")


def is_blank(cell: Cell) -> bool:
    return isinstance(cell, str) and not cell.strip()


def column_letter(index: int) -> str:
    before, last = divmod(index, 26)
    return (column_letter(before - 1) if before else "") + chr(ord("A") + last)


def place_of(letters: bytes, digits: bytes) -> Place:
    """The row and column of an address such as B12, in its two parts."""
    column = sum((letter - ord("A") + 1) * 26**k for k, letter in enumerate(reversed(letters)))
    return int(digits) - 1, column - 1


def trimmed(row: list[Cell]) -> list[Cell]:
    """The row without the empty cells at its end."""
    # Counting is quick, and a row may run on for thousands of empty cells.
    left, end = len(row) - row.count(""), 0
    while left:
        if row[end] != "":
            left -= 1
        end += 1
    return row[:end]
