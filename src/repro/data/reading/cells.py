"""What cells mean: numbers in any national spelling, marks for a missing value, and labels."""

import datetime
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from repro.data.names import plain, tidy
from repro.data.reading.grids import UNSAVED, Cell, Percent
from repro.data.units import NotConvertible, in_unit, is_unit, same_unit

WHY_UNSAVED = "a formula has no saved value (open the workbook in Excel and save it)"
_MISSING = re.compile(r"[-‐‑–—―_.?/]*|#?n[./]?a\.?|n[./][dr]\.?|nan|null|missing|<na>")
_DATE = re.compile(r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])(\d\d?|[a-z]{3})\3(\d\d){1,2})([ t].*)?")
_SPREADSHEET_ERROR = re.compile(r"#[^\W\d][\w/]+[!?]|#{3,}")
_NUMBER = re.compile(r"([+-]?[.,]?\d(?:[\d.,]|[ '’](?=\d{3}(?!\d)))*(?:[eE][+-]?\d+)?)( ?)(.*)")
# The scatter after a mean, with the letters that mark a significant difference: 35.2 ± 1.1ab.
_SCATTER = re.compile(r" ?(?:±|\+/?-) ?[\d.,]*\d(?:[a-f]{1,3}$)?| ?\((?:±|\+/?-)? ?[\d.,]*\d ?%?\)")
_NOTHING = re.compile(r"[-‐‑–—―_/]+|nil|none")
_AGGREGATE = re.compile(r"R[A-Z]{0,2}[AP]\d*|[A-Z]{1,2}[CFW]A\d*|(?i:.*(?:recycl|aggregate).*)")
_AGGREGATE_NAME = re.compile(r"agg|coarse|sand|gravel|\b[cf]a\b")
_TO_ASCII = str.maketrans("−–‐‑－．，％０１２３４５６７８９", "-----.,%0123456789")
_OVERLOAD = 1e30  # instruments log a reading out of range as 9.9E37
_FAR_BELOW = 50  # 1.135 is 1135 among numbers that are this many times as large
_LETTERS_SHOWN = 30
_MARKS = ".,"
_OTHER = {".": ",", ",": "."}
# With mark `.`: 1.250 could be either; 1.250.000 and 1.250,5 have thousands.
_DOUBTFUL = {m: re.compile(rf"[+-]?[1-9]\d{{0,2}}[{m}]\d{{3}}") for m in _MARKS}
_THOUSANDS = {
    m: re.compile(rf"[+-]?[1-9]\d{{0,2}}(?:[{m}]\d{{2,3}})*[{m}]\d{{3}}(?:[{_OTHER[m]}]\d*)?")
    for m in _MARKS
}


class AmbiguousNumber(ValueError):
    def __init__(self, position: int, message: str) -> None:
        super().__init__(message)
        self.position = position


@dataclass
class Spelling:
    """How often each mark is certainly a decimal mark, or certainly separates thousands."""

    decimal: Counter[str] = field(default_factory=Counter)
    thousands: Counter[str] = field(default_factory=Counter)

    def decimal_mark(self, delimiter: str | None) -> str | None:
        if self.decimal[","] > max(self.decimal["."], 0 if delimiter == ";" else 2):
            return ","
        # Semicolons come from countries where 1.250 is more than a thousand.
        return "." if self.decimal["."] or delimiter != ";" else None


@dataclass
class Numbers:
    values: np.ndarray
    problems: dict[int, str] = field(default_factory=dict)  # why a cell is not a number
    unit: str = ""  # written after the numbers, as in 15% or 28 d
    signed: list[int] = field(default_factory=list)  # the cells that show a percent sign
    # Readings that the user should hear of: how, and the positions of the cells.
    remarks: dict[str, list[int]] = field(default_factory=dict)


@dataclass
class _Scan:
    """A column's numbers, with 1,250 and 1.250 both taken as 1.25 for now."""

    values: np.ndarray
    spelling: Spelling = field(default_factory=Spelling)
    doubtful: dict[str, list[int]] = field(default_factory=lambda: {m: [] for m in _MARKS})
    decimals: dict[str, list[int]] = field(default_factory=lambda: {m: [] for m in _MARKS})
    suffixes: dict[int, str] = field(default_factory=dict)
    with_scatter: list[int] = field(default_factory=list)


def is_missing(cell: Cell) -> bool:
    return isinstance(cell, str) and bool(_MISSING.fullmatch(plain(cell)))


def says_none(cell: Cell) -> bool:
    """A dash or a word for nothing, where `NA` and `?` only say that nobody knows."""
    return isinstance(cell, str) and bool(_NOTHING.fullmatch(plain(cell)))


def is_date(cell: Cell) -> bool:
    if isinstance(cell, str):
        return bool(_DATE.fullmatch(plain(cell)))
    return isinstance(cell, datetime.date | datetime.time | datetime.timedelta)


def as_text(cell: Cell) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()  # as a spreadsheet shows and exports it
    return f"{cell:.15g}" if type(cell) is float else tidy(str(cell))


def labels(cells: Sequence[Cell], name: str = "") -> list[str | None]:
    """Cells as category labels, with None for a missing one."""
    texts = {cell: _label(cell) for cell in set(cells) if isinstance(cell, str)}
    # Among kinds of aggregate, NA is the natural one.
    if _AGGREGATE_NAME.search(plain(name)) or any(
        _AGGREGATE.fullmatch(text or "") for text in texts.values()
    ):
        texts |= {cell: "NA" for cell in texts if cell.strip() == "NA"}
    return [texts[cell] if isinstance(cell, str) else as_text(cell) for cell in cells]


def _label(cell: str) -> str | None:
    text = tidy(cell)
    if is_missing(text) or _SPREADSHEET_ERROR.fullmatch(text):
        return None
    if re.fullmatch(r"-?\d+[.,]\d+", text) and not _DOUBTFUL[","].fullmatch(text):
        return as_text(float(text.replace(",", ".")))
    return text


def rough_numbers(cells: Sequence[Cell] | np.ndarray) -> np.ndarray:
    """The cells as numbers, well enough to tell rows of data from notes, but not for fitting."""
    values = _floats([str(cell) for cell in cells])
    others = np.flatnonzero(np.isnan(values))
    values[others] = _scan([cells[position] for position in others.tolist()]).values
    return values


def spelling_of(cells: Iterable[Cell]) -> Spelling:
    return _scan(list(cells)).spelling


def read_numbers(cells: Sequence[Cell], unit: str, table: Spelling, mark: str | None) -> Numbers:
    """One column's numbers. `table` and `mark` say how the rest of the table spells them."""
    scan = _scan(cells)
    numbers = Numbers(np.where(np.abs(scan.values) < _OVERLOAD, scan.values, np.nan))
    for doubted, positions in scan.doubtful.items():
        if positions and _means_thousands(doubted, scan, table, mark, cells):
            numbers.values[positions] = np.round(numbers.values[positions] * 1000)
            numbers.remarks[f"'{doubted}' was read as a thousands separator"] = positions
    if mark and (unusual := scan.decimals[_OTHER[mark]]):
        kind = "comma" if mark == "." else "point"
        remark = f"a decimal {kind} was read as such, unlike the table's usual mark"
        numbers.remarks[remark] = unusual
    if scan.with_scatter:
        numbers.remarks["the scatter after a number was left aside"] = scan.with_scatter
    _read_suffixes(numbers, scan.suffixes, unit, cells)
    gaps = np.flatnonzero(np.isnan(numbers.values)).tolist()
    reasons = {cell: _why_not_a_number(cell) for cell in {cells[position] for position in gaps}}
    unread = {position: why for position in gaps if (why := reasons[cells[position]])}
    numbers.problems = unread | numbers.problems
    return numbers


def _scan(cells: Sequence[Cell]) -> _Scan:
    if set(map(type, cells)) <= {float, int}:
        values = np.array(cells, dtype=float)
        scan = _Scan(np.where(np.isfinite(values), values, np.nan))
        scan.spelling.decimal["."] = int((scan.values % 1 > 0).sum())
        return scan
    texts = [cell.strip() if isinstance(cell, str) else "" for cell in cells]
    scan = _Scan(_floats(texts))
    for position in np.flatnonzero(np.isnan(scan.values)).tolist():
        cell, text, texts[position] = cells[position], texts[position], ""
        if type(cell) in (int, float, Percent) and math.isfinite(cell):
            scan.values[position] = cell
            scan.suffixes |= {position: "%"} if type(cell) is Percent else {}
            scan.spelling.decimal["."] += 1 if cell % 1 else 0
        elif text and (parts := _digits_and_suffix(text)):
            digits, suffix, has_scatter = parts
            grouped = [m for m in _MARKS if _THOUSANDS[m].fullmatch(digits)]
            if grouped and not _DOUBTFUL[grouped[0]].fullmatch(digits):
                scan.spelling.thousands[grouped[0]] += 1
                digits = digits.replace(grouped[0], "")
            if not math.isnan(value := _float(digits)):
                scan.values[position], texts[position] = value, digits
                scan.suffixes |= {position: suffix} if suffix else {}
                scan.with_scatter += [position] if has_scatter else []
    for mark in _MARKS:
        could_be_thousands = _DOUBTFUL[mark].fullmatch
        for position in [position for position, text in enumerate(texts) if mark in text]:
            kind = scan.doubtful if could_be_thousands(texts[position]) else scan.decimals
            kind[mark].append(position)
        scan.spelling.decimal[mark] += len(scan.decimals[mark])
    return scan


def _floats(texts: list[str]) -> np.ndarray:
    """The texts that are simple numbers, with either decimal mark. Any other gives NaN."""
    try:
        # Python would take the specimen 1_2 for twelve.
        spelt = [text.replace(",", ".").replace("_", "?") or "nan" for text in texts]
        values = np.array(spelt, dtype=float)
    except ValueError:
        values = np.array([_float(text) for text in texts])
    return np.where(np.isfinite(values), values, np.nan)


def _float(text: str) -> float:
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        return math.nan
    return value if math.isfinite(value) and "_" not in text else math.nan


def _digits_and_suffix(text: str) -> tuple[str, str, bool] | None:
    if text[0].isalpha():
        return None
    mean, scatters = _SCATTER.subn("", tidy(text).translate(_TO_ASCII).removeprefix("'"), count=1)
    parts = _NUMBER.fullmatch(re.sub(r"% ?%", "%", mean))
    if parts is None:
        return None
    digits, space, suffix = parts.groups()
    # 42.5N is a class of cement, not a force.
    is_label = len(suffix) == 1 and suffix.isalpha() and suffix not in "d天" and not space
    if suffix and (is_label or not is_unit(suffix)):
        return None
    return re.sub("[ '’]", "", digits), suffix, bool(scatters)


def _means_thousands(
    doubted: str, column: _Scan, table: Spelling, table_mark: str | None, cells: Sequence[Cell]
) -> bool:
    """Settle 1,250 by its column, else by its table, and refuse to guess where they don't tell."""
    positions = column.doubtful[doubted]
    same, other = column.spelling.decimal[doubted], column.spelling.decimal[_OTHER[doubted]]
    rest = np.abs(np.delete(column.values, positions))
    rest, doubts = rest[rest > 0], np.abs(column.values[positions])
    is_far_below = len(rest) and doubts.max() < min(rest.min(), np.median(rest) / _FAR_BELOW)
    if not same and is_far_below:
        return True  # 1,135 or 1.135 among 820 and 998
    if column.spelling.thousands[doubted]:
        if not same:
            return True
    elif same > max(other, 1) or (doubted == table_mark and same + len(positions) > other):
        return False
    elif (table.thousands[doubted] and not same and not table.decimal[doubted]) or (
        table.decimal[_OTHER[doubted]] and not table.decimal[doubted] and not len(rest)
    ):
        return True
    text = tidy(cells[positions[0]])
    decimal = column.values[positions[0]]
    raise AmbiguousNumber(
        positions[0],
        f"'{text}' is ambiguous: it could be {decimal:g} or {decimal * 1000:g}. "
        "Save the column without thousands separators, and with one kind of decimal mark.",
    )


def _read_suffixes(
    numbers: Numbers, suffixes: dict[int, str], unit: str, cells: Sequence[Cell]
) -> None:
    """Take `28 d` or `15%` in the column's unit, and convert `24 h` to it."""
    if not suffixes:
        return
    commonest = Counter(suffixes.values()).most_common(1)[0][0]
    bare = np.delete(numbers.values, list(suffixes))
    bare = np.abs(bare[np.nan_to_num(bare) != 0])
    largest = np.abs(numbers.values[list(suffixes)]).max()
    if commonest == "%" and len(bare) and bare.max() <= 1 and (largest > 1 or unit != "%"):
        position = next(p for p, suffix in suffixes.items() if suffix == "%")
        raise AmbiguousNumber(
            position,
            f"'{as_text(cells[position])}' is ambiguous: other cells, such as {bare[0]:g}, may be "
            "fractions. Write the whole column one way.",
        )
    numbers.signed = [position for position, suffix in suffixes.items() if suffix == "%"]
    is_usual = commonest == "%" or len(suffixes) > len(bare)
    numbers.unit = unit if is_unit(unit) else commonest if is_usual else ""
    for suffix in dict.fromkeys(suffixes.values()):
        positions = [position for position, written in suffixes.items() if written == suffix]
        try:
            numbers.values[positions] = in_unit(numbers.values[positions], suffix, numbers.unit)
        except NotConvertible as cause:
            numbers.values[positions] = np.nan
            if numbers.unit:
                why = f"cannot be converted to {numbers.unit} ({cause.as_clause()})"
                numbers.problems |= {p: f"'{as_text(cells[p])}' {why}" for p in positions}
            continue
        if same_unit(suffix, numbers.unit):
            remark = f"'{numbers.unit}' after a number was read as its unit"
            numbers.remarks[remark] = sorted(numbers.remarks.get(remark, []) + positions)
        else:
            numbers.remarks[f"{suffix} was converted to {numbers.unit}"] = positions


def _why_not_a_number(cell: Cell) -> str | None:
    if is_missing(cell):
        return None
    if cell == UNSAVED:
        return WHY_UNSAVED
    text = as_text(cell)
    shown = text if len(text) <= _LETTERS_SHOWN else text[: _LETTERS_SHOWN - 1] + "…"
    if abs(_float(text)) >= _OVERLOAD:
        return f"'{shown}' is beyond the limit of {_OVERLOAD:g}"
    if _SPREADSHEET_ERROR.fullmatch(text):
        return f"'{shown}' is a spreadsheet error"
    return f"'{shown}' is a date or time" if is_date(cell) else f"'{shown}' is not a number"
