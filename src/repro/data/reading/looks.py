"""What a workbook shows that its values do not say: percent signs, hidden rows and stray cells.

No quick reader gives these, so they are picked out of the file's own parts.
"""

import io
import re
from dataclasses import dataclass, field
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np

from repro.data.reading import grids
from repro.data.reading.formulas import unsaved_formulas
from repro.data.reading.grids import Place, Span, place_of
from repro.errors import InputError

_BUILT_IN_PERCENT = {"9": "0%", "10": "0.00%"}
_MOST_CELLS_SPANNED = 2_000_000  # calamine keeps 32 bytes for each, empty or not
_DENSE, _SCATTERED = 5, 10  # cells spanned for each that is filled
_MOST_CELLS_READ = 40_000_000
_FAR = (grids.ROOM_FOR_HEADINGS, 100)  # empty rows, and empty columns, before a stray cell
_FILLED_CELL = re.compile(
    rb'<(?:\w+:)?c\s(?=[^>]*\br="([A-Z]+)(\d+)")[^>]*(?<!/)>.*?</(?:\w+:)?c>', re.DOTALL
)
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row\s(?=[^>]*\bhidden="(?:1|true)")[^>]*?\br="(\d+)"')
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


@dataclass
class Looks:
    percent: list[Place] = field(default_factory=list)
    hidden: set[int] = field(default_factory=set)  # by the sheet's own row number
    strays: list[str] = field(default_factory=list)  # such as XFD3000
    merged: list[Span] | None = None  # None where calamine reads them itself
    unsaved: list[Place] = field(default_factory=list)  # formulas with no value


def with_looks(file: str, content: bytes, titles: list[str]) -> tuple[bytes, dict[str, Looks]]:
    """The workbook without its stray cells, and the looks of each sheet in `titles`."""
    if not content.startswith(b"PK"):
        return content, _xls(content, titles)
    archive = ZipFile(io.BytesIO(content))
    if "content.xml" in archive.namelist():
        return content, _ods(archive)
    if "xl/workbook.xml" not in archive.namelist():
        return content, {title: Looks() for title in titles}

    styles, parts, looks, cleared = _percent_styles(archive), _sheet_parts(archive), {}, {}
    for title in titles:
        xml = archive.read(parts[title])
        strays = _strays(f"{file}, sheet '{title}'", xml)
        if strays:
            xml = cleared[parts[title]] = _without(xml, strays)
        looks[title] = Looks(
            _styled(xml, styles),
            set(map(int, _HIDDEN_ROW.findall(xml))) if b"hidden=" in xml else set(),
            [(cell[1] + cell[2]).decode() for cell in strays],
            unsaved=unsaved_formulas(xml, archive.read("xl/workbook.xml")),
        )
    return _replaced(archive, cleared) if cleared else content, looks


def _multiplies_by_100(number_format: str) -> bool:
    """A quoted or escaped percent sign is only a letter."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].|\[[^]]*\]', "", number_format)


def _sheet_parts(archive: ZipFile) -> dict[str, str]:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
    return {
        sheet.attrib["name"]: "xl/" + targets[link].removeprefix("/").removeprefix("xl/")
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id") and link in targets
    }


def _percent_styles(archive: ZipFile) -> list[int]:
    if "xl/styles.xml" not in archive.namelist():
        return []
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    formats = _BUILT_IN_PERCENT | {
        entry.get("numFmtId", ""): entry.get("formatCode", "")
        for entry in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    used = [formats.get(xf.get("numFmtId", ""), "") for xf in styles.iterfind("{*}cellXfs/{*}xf")]
    return [index for index, code in enumerate(used) if _multiplies_by_100(code)]


def _styled(xml: bytes, styles: list[int]) -> list[Place]:
    if not styles:
        return []
    numbers = "|".join(map(str, styles)).encode()
    cells = re.findall(rb'c\s(?=[^>]*\bs="(?:%b)")[^>]*?\br="([A-Z]+)(\d+)"' % numbers, xml)
    return [place_of(*cell) for cell in cells]


def _strays(source: str, xml: bytes) -> list[re.Match[bytes]]:
    """The cells beyond a wide gap from the bulk, where they would make the sheet vast or wide."""
    letters = set(re.findall(rb' r="([A-Z]{2,3})\d', xml)) | {b"Z"}
    width = max(place_of(column, b"1")[1] for column in letters) + 1
    last_row = re.match(rb' r="[A-Z]*(\d+)', xml[xml.rfind(b' r="') :])
    height = int(last_row[1]) if last_row else 0
    is_dense = width * height <= max(_MOST_CELLS_SPANNED, _DENSE * xml.count(b"v>"))
    if is_dense and height <= grids.MAX_ROWS and width <= _FAR[1]:
        return []
    cells = list(_FILLED_CELL.finditer(xml))
    if not cells:
        return []
    places = np.array([place_of(cell[1], cell[2]) for cell in cells])
    near = _with_the_bulk(places[:, 0], _FAR[0]) & _with_the_bulk(places[:, 1], _FAR[1])
    if np.prod(np.ptp(places[near], axis=0) + 1) > max(_MOST_CELLS_READ, _SCATTERED * len(cells)):
        raise InputError(f"{source} has cells scattered too widely to hold one table.")
    return [cells[index] for index in np.flatnonzero(~near)]


def _with_the_bulk(positions: np.ndarray, gap: int) -> np.ndarray:
    used, index = np.unique(positions, return_inverse=True)
    cluster = np.append(0, np.cumsum(np.diff(used) > gap))[index]
    return cluster == np.bincount(cluster).argmax()


def _without(xml: bytes, cells: list[re.Match[bytes]]) -> bytes:
    starts, ends = [0, *(cell.end() for cell in cells)], [*(cell.start() for cell in cells), None]
    return b"".join(xml[start:end] for start, end in zip(starts, ends, strict=True))


def _replaced(archive: ZipFile, parts: dict[str, bytes]) -> bytes:
    file = io.BytesIO()
    with ZipFile(file, "w") as copy:
        for name in archive.namelist():
            copy.writestr(name, parts.get(name) or archive.read(name))
    return file.getvalue()


def _xls(content: bytes, titles: list[str]) -> dict[str, Looks]:
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError) as error:
        raise OSError(error) from error
    formats = {key: entry.format_str or "" for key, entry in book.format_map.items()}
    percent = [_multiplies_by_100(formats.get(style.format_key, "")) for style in book.xf_list]
    looks = {}
    for sheet in map(book.sheet_by_name, titles):
        places = ((row, k) for row in range(sheet.nrows) for k in range(sheet.row_len(row)))
        hidden = {row + 1 for row, info in sheet.rowinfo_map.items() if info.hidden}
        looks[sheet.name] = Looks([p for p in places if percent[sheet.cell_xf_index(*p)]], hidden)
    return looks


def _ods(archive: ZipFile) -> dict[str, Looks]:
    def count(element: ElementTree.Element, what: str) -> int:
        return int(element.get(f"{_ODS_TABLE}number-{what}", 1))

    looks = {}
    for table in ElementTree.fromstring(archive.read("content.xml")).iter(f"{_ODS_TABLE}table"):
        found, merged, top = Looks(), [], 0
        for row in table.iter(f"{_ODS_TABLE}table-row"):
            rows, left = range(top, top + count(row, "rows-repeated")), 0
            for cell in row:
                columns = range(left, left + count(cell, "columns-repeated"))
                if cell.get(_ODS_TYPE) == "percentage":
                    found.percent += [(r, column) for r in rows for column in columns]
                if cell.get(f"{_ODS_TABLE}formula") and not cell.get(_ODS_TYPE) and not len(cell):
                    found.unsaved += [(r, column) for r in rows for column in columns]
                if (height := count(cell, "rows-spanned")) > 1:
                    merged += [((top, column), (top + height - 1, column)) for column in columns]
                left = columns.stop
            if row.get(f"{_ODS_TABLE}visibility", "visible") != "visible":
                found.hidden |= {r + 1 for r in rows[: grids.MAX_ROWS]}
            top = rows.stop
        found.merged = merged
        looks[table.attrib[f"{_ODS_TABLE}name"]] = found
    return looks
