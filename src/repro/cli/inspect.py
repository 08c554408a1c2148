"""`repro inspect`: how a table is read, before anything is fitted to it."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from repro.cli import console
from repro.config.typed import dataset_keys, parse
from repro.data.dataset import Dataset
from repro.data.preview import Preview, preview
from repro.data.table import Column, Table
from repro.errors import InputError, unknown

_NOT_OF_READING = ("about", "units", "original", "download")
_KEYS = [f"dataset.{key}" for key in Dataset.model_fields if key not in _NOT_OF_READING]
_KEYS += ["split.column", "format"]
_CATEGORIES_SHOWN = 4


def inspect_command(words: Sequence[str]) -> int:
    keys = _keys(words)
    style, split_column = keys.pop("format", "text"), keys.pop("split.column", None)
    if style not in ("text", "json"):
        raise unknown("format", style, ["text", "json"])
    if "dataset.path" not in keys:
        raise InputError('Name a table: repro inspect FILE "dataset.target=fc (MPa)"')
    dataset = Dataset.parse(dataset_keys(keys), "dataset.")
    path = Path(dataset.path).expanduser()
    if dataset.target is None:
        sheets = preview(path, dataset.sheet, dataset.encoding)
        facts = _sheets_as_data(sheets)
    else:
        table = dataset.table(path, Path(dataset.test_path or path), split_column)
        facts = _table_as_data(table)
    if style == "json":
        print(json.dumps({"file": path.name} | facts, indent=2))
    elif dataset.target is None:
        _show_sheets(path, sheets)
    else:
        _show_table(path, table)
    return 0


def _keys(words: Sequence[str]) -> dict[str, Any]:
    has_file = bool(words) and ("=" not in words[0] or Path(words[0]).is_file())
    keys = parse(words[has_file:]) | ({"dataset.path": words[0]} if has_file else {})
    for key in keys:
        if key not in _KEYS and not key.startswith("dataset.derived."):
            raise unknown("key of repro inspect", key, _KEYS)
    return keys


def _table_as_data(table: Table) -> dict[str, Any]:
    columns = {column.name: _entry(column, table) for column in table.columns}
    return {
        "sheet": table.sheet,
        "rows": len(table),
        "groups": len(set(table.groups)),
        "grouping": table.grouping,
        "target": {"name": table.target} | columns[table.target],
        "inputs": {name: columns[name] for name in table.inputs},
        "columns": columns,
        "rows_left_out": [
            {"rows": left.what, "count": left.count, "reason": left.reason}
            for left in table.omitted_rows
        ],
        "notes": table.notes,
    }


def _entry(column: Column, table: Table) -> dict[str, Any]:
    entry = {"role": column.role, "reason": column.reason, "unit": column.unit}
    categories = {"categories": levels} if (levels := _categories(column, table)) else {}
    return entry | {"min": column.low, "max": column.high} | categories


def _categories(column: Column, table: Table) -> list[str]:
    is_category = column.role == "input" and column.name not in table.numeric_inputs
    return sorted(table.frame[column.name].dropna().unique()) if is_category else []


def _sheets_as_data(sheets: list[Preview]) -> dict[str, Any]:
    """The largest sheet comes first, and stands at the top level too."""
    entries = [
        asdict(sheet)
        | {
            "columns": {
                c.name: {"holds": c.holds, "unit": c.unit, "min": c.low, "max": c.high}
                for c in sheet.columns
            }
        }
        for sheet in sorted(sheets, key=lambda sheet: -sheet.rows)
    ]
    return entries[0] | {"sheets": entries}


def _show_table(path: Path, table: Table) -> None:
    console.fact("Table", _source(path, table.sheet))
    left_out = sum(left.count for left in table.omitted_rows)
    console.fact("Rows", f"{len(table):,} used" + f", {left_out:,} left out" * bool(left_out))
    sizes = Counter(table.groups).values()
    each = f"{_span(min(sizes), max(sizes))} row{'s' * (max(sizes) > 1)} each"
    console.fact("Groups", f"{len(sizes):,}, of {each}: {table.grouping}")
    console.say()
    rows = [
        [c.name, c.role, c.unit, _span(c.low, c.high) or _some(_categories(c, table)), c.reason]
        for c in table.columns
    ]
    styles = [{"target": "bold", "input": "none"}.get(c.role, "dim") for c in table.columns]
    console.show_texts(["Column", "Role", "Unit", "Range", "Reason"], rows, styles)
    for left in table.omitted_rows:
        console.fact("Left out", f"row{'s' * (left.count > 1)} {left.what}: {left.reason}")
    for note in table.notes:
        console.fact("Note", note)
    console.say(
        "To choose otherwise: dataset.inputs=[a,b], dataset.exclude=[a,b], dataset.group=NAME",
        "dim",
    )


def _show_sheets(path: Path, sheets: list[Preview]) -> None:
    for sheet in sheets:
        console.fact("Table", f"{_source(path, sheet.sheet)}, {sheet.rows:,} rows")
        console.say()
        rows = [[c.name, c.unit, _span(c.low, c.high), c.holds] for c in sheet.columns]
        console.show_texts(["Column", "Unit", "Range", "Holds"], rows)
        for note in sheet.notes:
            console.fact("Note", note)
    console.say('Add "dataset.target=NAME" to see what a run would make of each column.', "dim")


def _source(path: Path, sheet: str | None) -> str:
    return path.name + f", sheet '{sheet}'" * (sheet is not None)


def _span(low: float | None, high: float | None) -> str:
    if low is None:
        return ""
    return f"{low:g}" if low == high else f"{low:g} to {high:g}"


def _some(categories: list[str]) -> str:
    return ", ".join(categories[:_CATEGORIES_SHOWN]) + ", …" * (len(categories) > _CATEGORIES_SHOWN)
