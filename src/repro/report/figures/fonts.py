"""Which fonts a figure needs, and how a PDF can hold them."""

from contextlib import suppress
from functools import cache
from typing import Any

from repro.errors import unknown

USUAL = "DejaVu Sans"
# For scripts that DejaVu lacks; each is used only if it is installed.
_NOTO_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP")
_WIDER_FONTS = (*_NOTO_FONTS, "Microsoft YaHei", "PingFang SC", "Arial Unicode MS")


@cache
def fonts(preferred: str | None) -> list[str]:
    """The installed fonts to try, in order. A `preferred` font that is not installed is refused."""
    from matplotlib import font_manager

    # Matplotlib lists the fonts once, and would never see one that was installed later.
    listed = {font.fname for font in font_manager.fontManager.ttflist}
    for path in sorted(set(font_manager.findSystemFonts()) - listed):
        with suppress(OSError, RuntimeError, ValueError):
            font_manager.fontManager.addfont(path)
    installed = set(font_manager.get_font_names())
    if preferred and preferred not in installed:
        raise unknown("font", preferred, sorted(installed)[:60])
    return [name for name in (preferred, USUAL, *_WIDER_FONTS) if name and name in installed]


def needed(figure: Any, preferred: str | None) -> tuple[list[str], int]:
    """The fewest fonts that cover a figure's letters, and the font type for its PDF.

    Each further font slows every label. Journals prefer Type 42, but that type can hold only
    TrueType outlines, which Noto CJK lacks.
    """
    from matplotlib import font_manager, text

    letters = {ord(c) for label in figure.findobj(text.Text) for c in label.get_text() if c > "~"}
    letters |= set(range(ord(" "), ord("~")))  # the numbers on the axes are not written yet

    def path_of(name: str) -> Any:
        return font_manager.findfont(font_manager.FontProperties([name]))

    def covered_by(name: str) -> set[int]:
        return letters & font_manager.get_font(path_of(name)).get_charmap().keys()

    if not preferred and covered_by(USUAL) == letters:
        return [USUAL], 42
    names = []
    for name in fonts(preferred):
        if known := covered_by(name):
            names.append(name)
            letters -= known
    is_true_type = all(str(path_of(name)).lower().endswith(".ttf") for name in names)
    return list(dict.fromkeys([*names, USUAL])), 42 if is_true_type else 3
