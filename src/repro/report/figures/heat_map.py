"""A table as coloured cells, each with its number where that can be read."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from repro.report.figures.names import shortened
from repro.report.figures.styles import INK

_MOST_NUMBERED_CELLS = 400
_LONGEST_NAME = 28
_FONT_SIZE, _SMALLEST_FONT = 7, 4  # points
_LETTER = 0.62  # a letter's width, as a share of the font size
_MARGINS = 62  # points for the colour bar and the padding


def heat_map(
    ax: Any,
    table: pd.DataFrame,
    label: str,
    written: Callable[[float], str] = "{:.2f}".format,
    colours: str = "cividis",
    ends: tuple[float | None, float | None] = (None, None),
) -> None:
    values = table.to_numpy(float)
    mesh = ax.pcolormesh(values, cmap=colours, vmin=ends[0], vmax=ends[1], ec="white", lw=0.4)
    ax.figure.colorbar(mesh, ax=ax, label=label, aspect=30, pad=0.02).outline.set_visible(False)
    across, down = (shortened(names, _LONGEST_NAME) for names in (table.columns, table.index))
    room = 72 * ax.figure.get_figwidth() / ax.get_gridspec().ncols - _MARGINS
    cell = max(room - _FONT_SIZE * _LETTER * max(map(len, down)), room / 2) / len(across)

    texts = [["–" if np.isnan(value) else written(value) for value in row] for row in values]
    size = min(_FONT_SIZE, 0.9 * cell / _LETTER / max(len(text) for row in texts for text in row))
    if values.size <= _MOST_NUMBERED_CELLS and size >= _SMALLEST_FONT:
        light = (mesh.to_rgba(values)[..., :3] @ [0.3, 0.59, 0.11] > 0.5) | np.isnan(values)
        centred = {"ha": "center", "va": "center", "size": size, "in_layout": False}
        for (row, column), is_light in np.ndenumerate(light):
            colour = INK if is_light else "white"
            ax.text(column + 0.5, row + 0.5, texts[row][column], color=colour, **centred)
    crowded = _FONT_SIZE * _LETTER * max(map(len, across)) > cell
    slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    ax.set_xticks(np.arange(len(across)) + 0.5, across, **slant)
    ax.set_yticks(np.arange(len(down)) + 0.5, down)
    ax.invert_yaxis()
    ax.tick_params(length=0, labelsize=min(_FONT_SIZE, max(_SMALLEST_FONT, 0.7 * cell)))
    ax.spines[:].set_visible(False)
