"""One colour, marker and line for each model, the same in every figure of a run."""

from collections.abc import Iterable

from repro.report.exhibits import Style

# Paul Tol's "muted" scheme and black, which stay apart under every kind of colour blindness.
_COLOURS = (
    *("#332288", "#CC6677", "#117733", "#88CCEE", "#882255"),
    *("#DDCC77", "#44AA99", "#AA4499", "#999933", "#000000"),
)
_MARKERS = "os^DvPX<>*hpd"
_LINES = ("-", "--", "-.", ":")
PLAIN = Style("#4477AA", "o")
INK, FAINT = "#222222", "#B0B0B0"


def styles(names: Iterable[str]) -> dict[str, Style]:
    return {
        name: Style(
            _COLOURS[k % len(_COLOURS)], _MARKERS[k % len(_MARKERS)], _LINES[k // len(_COLOURS) % 4]
        )
        for k, name in enumerate(names)
    }
