"""Lists and counts as they stand in a sentence."""

from collections.abc import Iterable


def listing(names: Iterable[str], last: str = "and") -> str:
    *most, final = list(names) or [""]
    return f"{', '.join(most)} {last} {final}" if most else final


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
