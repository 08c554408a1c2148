"""The text after `key=`: a number, a name, a list, or the several values of a sweep."""

import math
import re
from dataclasses import dataclass
from typing import Any

from repro.errors import InputError

MOST_POINTS = 1000
TOO_MANY_POINTS = f"A sweep can have at most {MOST_POINTS:,} points."
_LIST_ITEM = re.compile(r"""\s*(?:"(.*?)"|'(.*?)'|([^,]*?))\s*(?:,|$)""", re.DOTALL)
_ONE_WORD = re.compile(r"(?!(?:true|false|null|nan|inf)$)[a-z][\w-]*", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class Swept:
    values: list[Any]


def names_in(text: str) -> list[str]:
    """Names between commas, each of which may be in quotes."""
    return [name for parts in _LIST_ITEM.findall(text) if (name := "".join(parts))]


def unquoted(text: str) -> str:
    """Without the quotes around it, unless they belong to two items, as in `'a','b'`."""
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
    has_two_items = is_quoted and re.search(rf"{text[0]}\s*(?:,|==)", text[1:])
    return text[1:-1] if is_quoted and not has_two_items else text


def in_hydras_grammar(key: str, text: str) -> Any:
    if _ONE_WORD.fullmatch(text):
        return text  # so that a command with only names and paths starts without Hydra
    from hydra.core.override_parser.overrides_parser import OverridesParser
    from hydra.core.override_parser.types import QuotedString, RangeSweep
    from hydra.errors import HydraException

    def plain(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: plain(part) for name, part in value.items()}
        if isinstance(value, list):
            return [*map(plain, value)]
        return value.text if isinstance(value, QuotedString) else value

    try:
        override = OverridesParser.create().parse_override(f"key={text}")
        if not override.is_sweep_override():
            return override.value()
        if isinstance(span := override.value(), RangeSweep):
            _check_range(f"{key}={text}", span.start, span.stop, span.step)
        elif not override.is_choice_sweep():
            raise InputError(f"{key}={text} is not possible: sweep over a,b,c or range(a,b).")
        return Swept([*map(plain, override.sweep_iterator())])
    except HydraException:
        raise InputError(
            f"Cannot read the value in {key}={text}. Give a number, a name or a list such as [a,b]."
        ) from None


def _check_range(word: str, start: Any, stop: Any, step: Any) -> None:
    if not step:
        raise InputError(f"{word} has a step of 0, so it would never end.")
    if not abs(stop - start) <= MOST_POINTS * abs(step) < math.inf:
        raise InputError(f"{word} has too many values. {TOO_MANY_POINTS}")
