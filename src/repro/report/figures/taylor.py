"""Taylor diagrams (Taylor 2001), with spreads in units of the observed standard deviation."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from repro.report.exhibits import Style
from repro.report.figures.styles import FAINT, INK

_CORRELATIONS = (0, 0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 0.99)
DISTANCE = Style("#8A6D3B", "", "--")
_CENTRED = {"ha": "center", "va": "center"}
_FARTHEST = 2.5  # a model with a larger spread is off the diagram
_APART = 0.055  # a marker's width, as a share of the zoomed panel's


@dataclass(frozen=True)
class Point:
    spread: float
    correlation: float
    style: Style


def _position(spread: Any, correlation: Any) -> tuple[Any, Any]:
    return spread * correlation, spread * np.sqrt(1 - np.square(correlation))


def _distance(spread: Any, correlation: Any) -> Any:
    """The centred RMS difference, by the law of cosines."""
    return np.sqrt(np.maximum(spread**2 + 1 - 2 * spread * correlation, 0))


def window(points: list[Point]) -> tuple[np.ndarray, np.ndarray]:
    """The ranges of spread and correlation around the bunch; stragglers stay outside."""
    values = np.array([(point.spread, point.correlation) for point in points])
    places = np.column_stack(_position(*values.T))
    apart = np.hypot(*(places - np.median(places, axis=0)).T)
    bunch = values[apart <= max(4 * np.median(apart), 0.02)]
    least_margin = [0.004, 0.05 * (1 - bunch[:, 1].max()) + 1e-5]
    margin = np.maximum(0.18 * np.ptp(bunch, axis=0), least_margin)
    low, high = bunch.min(axis=0) - margin, bunch.max(axis=0) + margin
    return np.maximum([low[0], high[0]], 0), np.clip([low[1], high[1]], -1, 1)


def _mark(ax: Any, x: float, y: float, style: Style, size: float) -> None:
    ax.plot(x, y, style.marker, color=style.colour, ms=size, mec="white", mew=0.4, zorder=5)


def _draw_grid(ax: Any, radius: float, both_sides: bool) -> None:
    """Arcs of equal spread, rays of equal correlation, and arcs of equal distance."""
    write = partial(ax.annotate, textcoords="offset points")
    angles = np.linspace(0, np.pi if both_sides else np.pi / 2, 120)
    for spread, colour in ((1, FAINT), (radius, INK)):
        ax.plot(spread * np.cos(angles), spread * np.sin(angles), c=colour, lw=0.7, clip_on=False)
    rays = (-0.99, -0.9, -0.6, -0.3, 0, 0.3, 0.6, 0.9, 0.99) if both_sides else _CORRELATIONS
    for correlation in rays:
        x, y = _position(radius, correlation)
        ax.plot([0, x], [0, y], color=FAINT, lw=0.5, ls=":")
        write(f"{correlation:g}", (x, y), _position(10, correlation), size="small", **_CENTRED)
    title_at = 0.0 if both_sides else 0.71
    place, offset = _position(radius, title_at), _position(23, title_at)
    write("Correlation", place, offset, rotation=-np.degrees(np.arcsin(title_at)), **_CENTRED)
    half_turn = np.linspace(0, np.pi, 120)
    for distance in (0.25, 0.5, 0.75) if radius < 1.6 and not both_sides else (0.5, 1.0):
        x, y = 1 + distance * np.cos(half_turn), distance * np.sin(half_turn)
        x[np.hypot(x, y) > radius] = np.nan
        ax.plot(x, y, color=DISTANCE.colour, lw=0.5, ls="--")
        write(f"{distance:g}", (1 - distance, 0), (1, 2), color=DISTANCE.colour, size="x-small")


def whole(ax: Any, points: list[Point]) -> None:
    """The whole diagram, with the sector that `zoomed` shows shaded."""
    radius = min(max(1.25, 1.08 * max(point.spread for point in points)), _FARTHEST)
    both_sides = min(point.correlation for point in points) < 0
    _draw_grid(ax, radius, both_sides)
    spreads, correlations = window(points)
    arc = np.linspace(correlations[0], correlations[1], 30)
    outline = np.hstack([_position(spreads[0], arc), _position(spreads[1], arc[::-1])])
    ax.fill(*outline, facecolor="#EEEEEE", edgecolor=INK, lw=0.5, zorder=0)
    ax.plot(1, 0, "o", mfc="white", mec=INK, mew=1, ms=5, clip_on=False, zorder=6)
    for point in points:
        if point.spread <= radius:
            _mark(ax, *_position(point.spread, point.correlation), point.style, 5)
    ax.set(xlim=(-radius if both_sides else 0, radius), ylim=(0, radius), aspect="equal")
    ax.spines["left"].set_visible(not both_sides)
    ax.yaxis.label.set_visible(not both_sides)
    ticks = np.arange(0, radius - 0.1, 0.5)
    ax.set(xticks=ticks, yticks=[] if both_sides else ticks)


def zoomed(ax: Any, points: list[Point]) -> None:
    """The shaded sector unrolled onto straight axes, where each position can be read off."""
    spreads, correlations = window(points)
    x, y = np.meshgrid(*(np.linspace(low, high, 60) for low, high in (spreads, correlations)))
    dashed = {"colors": DISTANCE.colour, "linewidths": 0.5, "linestyles": "--"}
    lines = ax.contour(x, y, _distance(x, y), levels=4, **dashed)
    corner, size = np.array([spreads[0], correlations[0]]), np.ptp([spreads, correlations], axis=1)
    places = (np.array([(point.spread, point.correlation) for point in points]) - corner) / size
    taken, paper = list(places), {"facecolor": "white", "linewidth": 0, "pad": 0.8}
    write = partial(ax.text, color=DISTANCE.colour, size="x-small", bbox=paper, **_CENTRED)
    for level, path in zip(lines.levels, lines.get_paths(), strict=True):
        # Each line's label goes where it is farthest from the models and the other labels.
        along = (path.vertices - corner) / size
        along = along[(np.abs(along - 0.5) < (0.4, 0.45)).all(axis=1)]
        if len(along):
            room = np.linalg.norm(along[:, None] - np.array(taken), axis=2).min(axis=1)
            taken.append(along[room.argmax()])
            write(*(corner + taken[-1] * size), f"{level:g}")
    ax.axvline(1, color=FAINT, lw=0.7)
    for point, place, shown in zip(points, places, parted(places), strict=True):
        true, moved = corner + place * size, corner + shown * size
        if (place != shown).any():  # a line leads back to where the model belongs
            ax.plot(*np.transpose([true, moved]), c=INK, lw=0.4, marker=".", markevery=[0], ms=2)
        _mark(ax, moved[0], moved[1], point.style, 7)
    ax.set(xlim=spreads, ylim=correlations, box_aspect=1)


def parted(places: np.ndarray) -> np.ndarray:
    """In the unit square: each place, or the nearest one at which its marker touches no other."""
    turns = np.arange(400)
    angles = 2.4 * turns  # the golden angle, which spreads the options evenly
    spiral = _APART * np.sqrt(turns)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    shown = np.empty((0, 2))
    for k, place in enumerate(places):
        options = place + spiral
        others = np.vstack([shown, np.full((1, 2), np.inf)])
        is_free = np.linalg.norm(options[:, None] - others, axis=2).min(axis=1) >= _APART
        later = np.vstack([places[k + 1 :], np.full((1, 2), np.inf)])
        is_free[1:] &= np.linalg.norm(options[1:, None] - later, axis=2).min(axis=1) >= _APART
        is_free[1:] &= (np.abs(options[1:] - 0.5) < 0.47).all(axis=1)
        shown = np.vstack([shown, options[is_free.argmax()]])
    return shown
