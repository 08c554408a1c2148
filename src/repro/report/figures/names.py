"""Long names, shortened so that those which differ still do."""

import textwrap
from collections.abc import Iterable

from repro.data.names import without_controls


def shortened(names: Iterable[object], most: int) -> list[str]:
    """Each keeps its start and its end, where a unit stands, or else the place where it differs."""
    texts = [without_controls(str(name)) for name in names]
    short = {}
    for text in texts:
        others = (own for own in texts if own != text) if len(text) > most else ()
        shared = max((_shared_start(text, other) for other in others), default=0)
        word = max(text.rfind(" ", 0, shared) + 1, shared - most // 4)
        short[text] = _cut(text, most, word if shared >= most // 2 - 4 else len(text))
    numbered = {text: f"{short[text][: most - 4]} [{k}]" for k, text in enumerate(short, 1)}
    is_clear = len(set(short.values())) == len(short)
    return [short[t] if is_clear or len(t) <= most else numbered[t] for t in texts]


def _shared_start(first: str, second: str) -> int:
    differs = (k for k, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differs, min(len(first), len(second)))


def _cut(text: str, most: int, keep_from: int) -> str:
    if len(text) <= most:
        return text
    head = most // 2 - 1
    start = max(head, min(keep_from, len(text) - (most - head - 1)))
    rest = text[start : start + most - head - 1]
    rest = rest if start + len(rest) == len(text) else f"{rest[:-1]}…"
    return f"{text[:head]}{'…' * (start > head)}{rest}"


def wrapped(names: Iterable[object], width: int) -> list[str]:
    """On about three lines."""
    most = int(2.5 * width)
    return ["\n".join(textwrap.wrap(name, width)) for name in shortened(names, most)]
