"""Rows to predict, from a file or from typed pairs, matched by name to a fitted table's columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from repro.data.names import match, units_differ
from repro.data.sheet import Sheet, quoted, read_sheet
from repro.data.table import Table
from repro.errors import InputError, unknown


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
    source = read_sheet(path, inputs, sheet, encoding)
    columns, problems = {}, dict[int, str]()
    for name in inputs:
        own = _find(source, name, fitted)
        if name in fitted.numeric_inputs:
            columns[name], faults = source.numbers(own)
            problems |= {position: f"{own}: {fault}" for position, fault in faults.items()}
        else:
            columns[name] = _levels(source.texts(own), fitted.frame[name])
    found = [_find(source, name, fitted) for name in inputs]
    for name, own in zip(inputs, found, strict=True):
        if found.count(own) > 1 and name != own:
            raise InputError(
                f"{source.source} has no column '{name}', which the model needs besides '{own}'."
            )
    notes = [f"Not copied: row {left.what}, {left.reason}." for left in source.omissions]
    is_text = source.delimiter is not None
    return NewRows(
        source.cells,
        _with_numbers(source) if is_text else source.cells,
        pd.DataFrame(columns),
        problems,
        source.notes + notes,
        source.delimiter,
        is_text and source.decimal_comma,
    )


def _find(source: Sheet, name: str, fitted: Table) -> str:
    try:
        own = source.find(name)
    except InputError as error:
        raise InputError(f"The model needs the column '{name}'. {error}") from None
    wanted, given = fitted.units.get(name, ""), source.units.get(own, "")
    if units_differ(wanted, given):
        raise InputError(f"'{own}' is in {given} in {source.source}, but the model needs {wanted}.")
    return own


def _with_numbers(source: Sheet) -> pd.DataFrame:
    """Columns that are wholly numbers become numbers; any other stays as it was typed."""
    values = source.cells.copy()
    for name in source.names:
        try:
            numbers, faults = source.numbers(name)
        except InputError:
            continue
        padded = values[name].astype(str).str.match(r"\s*0\d").any()  # a label such as 007
        if not faults and not padded:
            values[name] = values[name].where(np.isnan(numbers), pd.Series(numbers, dtype=object))
    return values


def _levels(labels: Sequence[str | None], known: pd.Series) -> pd.Series:
    """Each label as the fitted table spells it, whatever its letter case."""
    levels = list(known.dropna().unique())
    spellings = {level.casefold(): level for level in levels} | {level: level for level in levels}
    spelled = [
        label and spellings.get(label, spellings.get(label.casefold(), label)) for label in labels
    ]
    return pd.Series(spelled, dtype=object)


def rows_from_pairs(pairs: Sequence[str], fitted: Table, inputs: list[str]) -> NewRows:
    typed: dict[str, str] = {}
    for pair in pairs:
        key, _, text = pair.rpartition("=")
        if (name := match(key, fitted.inputs)) is None:
            raise unknown("input", key, inputs)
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
