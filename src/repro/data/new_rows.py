"""Rows to predict, from a file or from typed pairs, matched by name to a fitted table's columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from repro.data.cells import as_text
from repro.data.names import label, match, unit_in, units_differ
from repro.data.sheet import Sheet, quoted, read_sheet, some_rows
from repro.data.table import Table
from repro.errors import InputError, unknown

_PLAIN_NUMBER = r"(-?(0|[1-9]\d{0,11})([.,]\d+)?)?"


@dataclass(frozen=True, eq=False)
class NewRows:
    cells: pd.DataFrame  # the user's table as saved
    values: pd.DataFrame  # the same, with numbers that a text file spells out as numbers
    inputs: pd.DataFrame  # under the model's names, with NaN where there is no usable value
    problems: dict[int, str] = field(default_factory=dict)  # by position
    notes: list[str] = field(default_factory=list)
    delimiter: str | None = None
    decimal_comma: bool = False

    @property
    def dialect(self) -> dict[str, str]:
        """A table saved with decimal commas comes back with them, so that Excel reads it alike."""
        return {"sep": ";", "decimal": ","} if self.decimal_comma else {}


def rows_from_file(
    path: Path, fitted: Table, inputs: list[str], sheet: str | None, encoding: str | None
) -> NewRows:
    source = read_sheet(path, inputs, sheet, encoding, every_row=True)
    found = {name: _find(source, name) for name in inputs}
    columns, problems = {}, dict[int, str]()
    notes = source.notes + [
        f"Not copied: row {left.what}, {left.reason}." for left in source.omissions
    ]
    for name, own in found.items():
        if list(found.values()).count(own) > 1 and name != own:
            raise InputError(
                f"{source.source} has no column '{name}', which the model needs besides '{own}'."
            )
        if name not in fitted.numeric_inputs:
            # A known level such as NA, for natural aggregate, is no gap.
            levels, saved = set(fitted.frame[name]), map(as_text, source.cells[own])
            labels = [
                a if a in levels else b for a, b in zip(saved, source.texts(own), strict=True)
            ]
            columns[name] = _levels(labels, fitted.frame[name])
            continue
        reading = source.reading(own)
        for unit in (source.units.get(own, ""), reading.unit):
            _check_unit(f"'{own}' in {source.source}", unit, fitted.units.get(name, ""))
        columns[name] = reading.values
        problems |= {position: f"{own}: {fault}" for position, fault in reading.problems.items()}
        for remark, positions in reading.remarks.items():
            rows = some_rows([source.rows[position] for position in positions])
            notes.append(f"In '{own}', {remark} ({rows}).")

    is_text = source.delimiter is not None
    values = _with_numbers(source, list(found.values())) if is_text else source.cells
    # The units row is not copied, so its units go into the headings.
    headings = {name: label(name, unit) for name, unit in source.units.items()}
    return NewRows(
        source.cells.rename(columns=headings),
        values.rename(columns=headings),
        pd.DataFrame(columns),
        problems,
        notes,
        source.delimiter,
        is_text and source.decimal_comma,
    )


def _find(source: Sheet, name: str) -> str:
    try:
        return source.find(name)
    except InputError as error:
        raise InputError(f"The model needs the column '{name}'. {error}") from None


def _check_unit(what: str, given: str, wanted: str) -> None:
    if units_differ(given, wanted):
        raise InputError(f"{what} is in {given}, but the model needs {wanted}.")


def _with_numbers(source: Sheet, inputs: list[str]) -> pd.DataFrame:
    """Plainly written numbers become numbers. A column of labels such as 007 or 1E5 stays text."""
    values = source.cells.copy()
    for name in source.names:
        texts = values[name].map(as_text)
        if name in inputs or texts.str.fullmatch(_PLAIN_NUMBER).all():
            try:
                numbers = pd.Series(source.numbers(name)[0])
            except InputError:
                continue
            if name in inputs or numbers.nunique() == texts[texts != ""].nunique():  # 1.1 and 1.10
                values[name] = values[name].where(numbers.isna(), numbers.astype(object))
    return values


def _levels(labels: Sequence[str | None], known: pd.Series) -> pd.Series:
    """Each label as the fitted table spells it, whatever its letter case."""
    levels = list(known.dropna().unique())
    spellings = {level.casefold(): level for level in levels} | {level: level for level in levels}
    spelled = [
        text and spellings.get(text, spellings.get(text.casefold(), text)) for text in labels
    ]
    return pd.Series(spelled, dtype=object)


def rows_from_pairs(pairs: Sequence[str], fitted: Table, inputs: list[str]) -> NewRows:
    typed: dict[str, str] = {}
    for pair in pairs:
        key, _, text = pair.rpartition("=")
        if (name := match(key, fitted.inputs)) is None:
            raise unknown("input", key, inputs)
        _check_unit(f"'{key}'", unit_in(key), fitted.units.get(name, ""))
        if name in typed:
            raise InputError(f"'{name}' is given twice.")
        typed[name] = text.strip()
    if missing := [name for name in inputs if not typed.get(name)]:
        raise InputError(
            f"Give a file of rows, or name=value for each input. Missing: {quoted(missing)}."
        )
    row = pd.DataFrame(
        {
            name: [_number(name, typed[name])]
            if name in fitted.numeric_inputs
            else _levels([typed[name]], fitted.frame[name])
            for name in inputs
        }
    )
    return NewRows(row, row, row)


def _number(name: str, text: str) -> float:
    value = pd.to_numeric(text, errors="coerce")
    if not np.isfinite(value):
        raise InputError(f"{name}={text} is not a plain number. Write it with a point, as in 0.45.")
    return float(value)
