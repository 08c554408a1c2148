"""Numbers as they come out of a PDF, spelt as a spreadsheet would spell them."""

import re

from repro.data.names import tidy
from repro.data.reading.grids import Cell

_TO_ASCII = str.maketrans("−‐‑‒–—﹣－⁻⁺⁰¹²³⁴⁵⁶⁷⁸⁹", "---------+0123456789")
_RESPELLINGS = (
    (r"(?<=[-+]) (?=[\d.,])", ""),  # − 2.40
    (r"(?<=\d) ?\. ?(?=\d)", "."),  # 2 . 40
    (r"(?<=\d) (?=\d{3}(?!\d))", ""),  # 12 345
    (r"(?<=\d) ?[eE] ?(?=[-+]?\d)", "e"),  # 2.4E − 03
    (r"(?<=\d) ?[×x*·] ?10 ?\^? ?(?=[-+]?\d)", "e"),  # 2.4 × 10⁻³
)
# A raised digit straight after a number marks a footnote, unless it is a power of ten.
_FOOTNOTE = re.compile(r"(?<=\d)(?<![×x*· ]10)[⁰¹²³⁴⁵⁶⁷⁸⁹*†‡]+$")


def retyped(cell: Cell) -> Cell:
    """A cell without its footnote mark, and with any typeset number in plain characters."""
    if not isinstance(cell, str):
        return cell
    text = _FOOTNOTE.sub("", tidy(cell)).translate(_TO_ASCII)
    for pattern, replacement in _RESPELLINGS:
        text = re.sub(pattern, replacement, text)
    return text
