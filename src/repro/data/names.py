"""Column names as people type them, and the units written in or under them."""

import re
import unicodedata
from collections.abc import Callable, Iterable

from repro.data.units import is_unit

_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
# What XML forbids, a terminal obeys, or turns the direction of writing. Tabs and new lines stay.
_CONTROL = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_CONTROL_IN_A_NUMBER = re.compile(rf"(?<=[\d.]){_CONTROL.pattern}+(?=[\d.])")
_CONTROL_SPACE = re.compile("[\x0b\x0c\x1c-\x1f\x85]")
_TRAILING_BRACKET = re.compile(r"(.*?\S)\s*[(\[（]([^()\[\]（）]+)[)\]）]")
_NESTED_BRACKET = re.compile(r"(.*?\S)\s*[(\[]([^()\[\]]+\([^()]+\))[)\]]")  # [kg/(m2 h)]
_DESCRIBES = re.compile(r"^\d|(?:^| )[^\W\d]{4,}(?: |$)|^(?:std|sd|avg|max|exp|s)$")
# The brackets that cannot be a unit. Any other word may be one, as `bags` is.
_SURELY_NO_UNIT = re.compile(
    r"[-–—/1]?|mean|average|avg|median|std|sd|max|exp|experimental|measured|observed|actual|tested"
    r"|test|total|input|output|optional|dimensionless|unitless|by (?:mass|weight)"
    r"|\d+[ -]?(?:d|days?)"
)


def without_controls(text: str) -> str:
    """The text as any file or terminal can hold it. A control that parts words becomes a space."""
    if text.isprintable():
        return text
    if _CONTROL.search(text):
        # It may stand for a lost digit, so what is left must not read as a number.
        text = _CONTROL.sub("", _CONTROL_IN_A_NUMBER.sub("\ufffd", text))
    return _CONTROL_SPACE.sub(" ", text)


def tidy(text: str) -> str:
    """The text without line breaks, stray spaces and invisible characters."""
    # _x000D_ is how a workbook stores a carriage return.
    visible = _INVISIBLE.sub("", without_controls(text)).replace("_x000D_", " ")
    return " ".join(unicodedata.normalize("NFC", visible).split())


def plain(text: str) -> str:
    """The text in lower case and one Unicode form, for comparing with known words."""
    return unicodedata.normalize("NFKC", tidy(text)).casefold().replace("−", "-")


def split_unit(name: str) -> tuple[str, str]:
    """`fc (MPa)` as `fc` and `MPa`. Without a trailing bracket, the unit is empty."""
    nested = _NESTED_BRACKET.fullmatch(name)
    parts = nested if nested and is_unit(nested[2]) else _TRAILING_BRACKET.fullmatch(name)
    return (parts[1], parts[2].strip()) if parts else (name, "")


def without_unit(name: str) -> str:
    bare, bracket = split_unit(name)
    return bare if is_unit(bracket) else name


def label(name: str, unit: str) -> str:
    """A column's name with its unit, unless the name already shows it."""
    shown = any(f"{bracket}{unit}".casefold() in name.casefold() for bracket in "([（")
    return without_controls(f"{name} ({unit})" if unit and not shown else name)


def unit_in(name: str) -> str:
    """The unit in a name's trailing bracket. `(Mean)` or `(28-day)` is part of the name."""
    bracket = split_unit(name)[1]
    if is_unit(first := bracket.split(",")[0]):
        return first
    return "" if _DESCRIBES.search(plain(bracket)) else bracket


def possible_unit_in(name: str) -> str:
    """The unit in a name, or any bracket that may be one: for where a miss would cost more."""
    bracket = split_unit(name)[1]
    return "" if _SURELY_NO_UNIT.fullmatch(plain(bracket)) else unit_in(name) or bracket


def words(name: str) -> str:
    """A name as lower-case words and numbers: `CuringTime_2` gives `curing time 2`."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-zD])", " ", name)
    return " ".join(re.findall(r"[^\W\d_]+|\d+|#", plain(spaced)))


def match(name: str, names: Iterable[str]) -> str | None:
    """The column that a typed name means, or None if there is none or more than one."""
    found = candidates(name, names)
    return found[0] if len(found) == 1 else None


def candidates(name: str, names: Iterable[str]) -> list[str]:
    """The columns that agree with a typed name under the strictest rule that any satisfies."""
    columns = list(dict.fromkeys(names))
    if name in columns:
        return [name]
    typed = _unspaced(name)
    spellings = {column: _unspaced(column) for column in columns}
    rules: list[Callable[[str], bool]] = [
        lambda column: column == typed,
        lambda column: column.casefold() == typed.casefold(),
        lambda column: _one_has_unit(column, typed),
        lambda column: _one_has_unit(column.casefold(), typed.casefold()),
    ]
    for agrees in rules:
        if found := [column for column in columns if agrees(spellings[column])]:
            return found
    return []


def _unspaced(name: str) -> str:
    return unicodedata.normalize("NFKC", tidy(name)).replace("’", "'").replace(" ", "")


def _one_has_unit(first: str, second: str) -> bool:
    return split_unit(first)[0] == second or split_unit(second)[0] == first


def quoted(names: Iterable[str], separator: str = ", ") -> str:
    return separator.join(f"'{name}'" for name in names)
