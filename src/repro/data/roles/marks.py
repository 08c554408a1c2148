"""The user's own column of training and test rows."""

import pandas as pd

from repro.data.names import quoted
from repro.data.reading.sheet import Sheet
from repro.errors import InputError

MARKS_THE_SPLIT = "marks training and test rows"
_TEST = {"test", "testing", "yes", "true", "1", "x"}
_VALIDATION = {"val", "valid", "validation"}
_TRAIN = {"train", "training", "no", "false", "0"}
_MOSTLY = 0.8


def holds_split_labels(labels: pd.Series) -> bool:
    spoken = labels.dropna().astype(str).str.casefold().str.removesuffix(" set")
    is_mark = spoken.isin(["train", "training", "test", "testing"])
    return bool(is_mark.any() and (is_mark | spoken.str.startswith("val")).mean() > _MOSTLY)


def find_split_column(sheet: Sheet, name: str) -> str:
    """The column named, or for an empty name the only one with train and test labels."""
    if name:
        return sheet.find(name)
    labelled = [n for n in sheet.names if holds_split_labels(pd.Series(sheet.texts(n)))]
    if len(labelled) == 1:
        return labelled[0]
    problem = f"{quoted(labelled)} all hold" if labelled else "No column holds"
    raise InputError(
        f"{problem} train and test labels in {sheet.source}. Name the column that marks the test "
        f"rows with split.column=NAME. Columns: {', '.join(sheet.names)}."
    )


def marked_rows(sheet: Sheet, name: str, positions: list[int]) -> tuple[list[int], list[int]]:
    """Which of the sheet's rows at `positions` are test and validation rows, numbered from 0."""
    texts = sheet.texts(name)
    marks = [(texts[position] or "").casefold().removesuffix(" set") for position in positions]
    # Beside written training marks, a blank is an oversight and not a training row.
    allowed = _TEST | _VALIDATION | (_TRAIN if _TRAIN & set(marks) else {""})
    for position, mark in zip(positions, marks, strict=True):
        if mark not in allowed:
            shown = f"'{texts[position]}'" if mark else "an empty cell"
            raise InputError(
                f"{sheet.place(name, position)}: {shown} marks neither a test nor a training row. "
                "Use test/train/validation, yes/no, true/false, 1/0 or x/blank."
            )
    rows = [row for row, mark in enumerate(marks) if mark in _TEST]
    if len(rows) in (0, len(marks)):
        side = "training" if rows else "test"
        raise InputError(f"Column '{name}' of {sheet.source} marks no usable {side} rows.")
    return rows, [row for row, mark in enumerate(marks) if mark in _VALIDATION]
