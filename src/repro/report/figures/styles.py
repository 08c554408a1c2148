"""One colour, marker and line for each model, the same in every figure of a run."""

from collections.abc import Iterable

from repro.report.exhibits import Style

# Paul Tol's "muted" scheme and black, which stay apart under every kind of colour blindness.
_COLOURS = (
    *("#332288", "#CC6677", "#117733", "#88CCEE", "#882255"),
    *("#DDCC77", "#44AA99", "#AA4499", "#999933", "#000000"),
)
_MARKERS = "os^DvPX<>*"
_LINES = ("-", "--", "-.", ":")
DASHES = ("-", (0, (4, 1.2)), (0, (1, 1)), (0, (5, 1, 1, 1)))
PLAIN = Style("#4477AA", "o")
INK, FAINT = "#222222", "#B0B0B0"
PAGE_HEIGHT = 9.6  # inches


def styles(names: Iterable[str]) -> dict[str, Style]:
    """A style for each name. When the colours run out they repeat, with other markers and lines."""
    found = {}
    for number, name in enumerate(names):
        turn, colour = divmod(number, len(_COLOURS))
        marker = _MARKERS[(colour + 3 * turn) % len(_MARKERS)]
        found[name] = Style(_COLOURS[colour], marker, _LINES[turn % len(_LINES)])
    return found
