"""The formulas of an xlsx sheet that were never worked out, as when a script wrote the file."""

import re
from itertools import islice, product

from repro.data.reading.grids import MAX_ROWS, Place, place_of

_FORMULA_CELL = re.compile(
    rb"<(?:\w+:)?c(?P<cell>\s[^>]*)(?<!/)>\s*"
    rb"<(?:\w+:)?f(?P<formula>\s[^>]*?)?(?:/>|>[^<]*</(?:\w+:)?f>)\s*"
    rb"(?P<saved><(?:\w+:)?(?:is>|v(?:\s[^>]*?)?(?:/>|>(?P<value>[^<]*))))?"
)
_ADDRESS = re.compile(rb'\br="([A-Z]+)(\d+)"')
_FILLED_RANGE = re.compile(rb'(?=.*\bt="array").*\bref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_ASKS_TO_RECALCULATE = re.compile(rb'\bfullCalcOnLoad="(?:1|true)"')


def unsaved_formulas(sheet: bytes, workbook: bytes) -> list[Place]:
    """The cells whose formula has no value, from the XML of a sheet and of its workbook.

    XlsxWriter stores 0 for each formula, and asks for all to be worked out on opening. Such a 0
    is believed only in a column where the writer gave some formula another value.
    """
    if b"f>" not in sheet:
        return []
    may_hold_placeholders = _ASKS_TO_RECALCULATE.search(workbook)
    empty, zeros, columns_with_values = [], [], set()
    for found in _FORMULA_CELL.finditer(sheet):
        if (address := _ADDRESS.search(found["cell"])) is None:
            continue
        place = place_of(*address.groups())
        # A formula that gave "" is saved as text with nothing in it.
        is_text = found["saved"] and re.search(rb'\bt="(?:str|inlineStr)"', found["cell"])
        if not found["value"] and not is_text:
            empty += _filled_by(found["formula"], place)
        elif may_hold_placeholders and found["value"] == b"0":
            zeros += _filled_by(found["formula"], place)
        else:
            columns_with_values.add(place[1])
    return empty + [(row, column) for row, column in zeros if column not in columns_with_values]


def _filled_by(attributes: bytes | None, first: Place) -> list[Place]:
    """The cells that a formula fills. An array formula is stored only in its first cell."""
    end = _FILLED_RANGE.match(attributes or b"")
    last = place_of(*end.groups()) if end else first
    cells = product(range(first[0], last[0] + 1), range(first[1], last[1] + 1))
    return list(islice(cells, MAX_ROWS))
