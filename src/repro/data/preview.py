"""What a file holds, for a user who has yet to name the target."""

from dataclasses import dataclass

from repro.data.reading.grids import TableSource
from repro.data.reading.sheet import Sheet, read_sheets
from repro.data.reading.values import values_of
from repro.errors import InputError


@dataclass(frozen=True)
class Contents:
    name: str
    holds: str
    unit: str = ""
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Preview:
    sheet: str | None
    rows: int
    columns: list[Contents]
    notes: list[str]


def preview(path: TableSource, sheet: str | None, encoding: str | None) -> list[Preview]:
    return [_preview(found) for found in read_sheets(path, sheet, encoding)]


def _preview(sheet: Sheet) -> Preview:
    columns = [_contents(sheet, name) for name in sheet.names]
    return Preview(sheet.sheet, len(sheet.rows), columns, sheet.notes)


def _contents(sheet: Sheet, name: str) -> Contents:
    try:
        known = values_of(sheet, name).dropna()
    except InputError as error:
        return Contents(name, str(error))
    unit, gaps = sheet.units.get(name, ""), len(sheet.rows) - len(known)
    lacking = f", none in {gaps:,} {'rows' if gaps > 1 else 'row'}" if gaps else ""
    if not len(known):
        return Contents(name, "nothing", unit)
    if known.dtype.kind != "f":
        return Contents(name, f"text, {known.nunique():,} different{lacking}", unit)
    return Contents(name, f"numbers{lacking}", sheet.unit_of(name), *known.agg(["min", "max"]))
