"""How a table is laid out in blocks: tables side by side, and cells that hold for several rows."""

from collections.abc import Sequence

import numpy as np

from repro.data.names import candidates, plain
from repro.data.reading.cells import rough_numbers
from repro.data.reading.grids import Grid
from repro.data.reading.header import Header

_SAME_ROWS = 0.9  # the share of rows that two parts of one table both fill
_FEWEST_MIXES = 3
_CONTINUED = 0.8  # the share of mixes that have a row after their first


def side_by_side(
    header: Header, filled: np.ndarray, wanted: Sequence[str]
) -> tuple[list[int], list[int]]:
    """The columns that an empty one parts from the first of `wanted`: two lists.

    The first are plainly another table: they fill other rows, or use the same names again. The
    second may be, or the empty column may be there only for the eye.
    """
    used = np.flatnonzero(filled.any(axis=0) | np.array([bool(name) for name in header.names]))
    blocks = [b.tolist() for b in np.split(used, np.flatnonzero(np.diff(used) > 1) + 1)]
    asked_for = [set(candidates(name, filter(None, header.names))) for name in wanted]
    names = [{header.names[column] for column in block} - {""} for block in blocks]
    home = next((k for k, held in enumerate(names) if asked_for and held & asked_for[0]), None)
    if home is None:
        return [], []
    rows = filled[:, blocks[home]].any(axis=1)
    apart: list[int] = []
    beside: list[int] = []
    for k, block in enumerate(blocks):
        if k == home or not names[k]:
            continue
        block_rows = filled[:, block].any(axis=1)
        same_rows = (block_rows & rows).sum() >= _SAME_ROWS * (block_rows | rows).sum()
        repeats = set(map(plain, names[k])) & set(map(plain, names[home]))
        lacking = [found for found in asked_for if not found & names[home]]
        is_needed = any(names[k] & found for found in [asked_for[0], *lacking])
        (beside if is_needed or (same_rows and not repeats) else apart).extend(block)
    unnamed = [c for k, block in enumerate(blocks) if not names[k] for c in block]
    return sorted(apart + unnamed), beside


def merged_sources(grid: Grid, rows: list[int], width: int) -> dict[int, np.ndarray]:
    """For each column with cells merged downwards, the position of the cell that each row shows."""
    numbers = np.array(rows) - 1
    sources: dict[int, np.ndarray] = {}
    for (top, column), (bottom, _) in grid.merged:
        first, end = np.searchsorted(numbers, [top, bottom + 1])
        if end > first + 1 and numbers[first] == top and column < width:
            sources.setdefault(column, np.arange(len(rows)))[first:end] = first
    return sources


def ditto_sources(cells: np.ndarray, filled: np.ndarray) -> dict[int, np.ndarray]:
    """The position of each row's cell, for a mix that is written only in its first row."""
    used = np.flatnonzero(filled.any(axis=0))
    starts = filled[:, used[0]] if len(used) else np.ones(1, bool)
    mixes, continued = starts.sum(), (starts[:-1] & ~starts[1:]).sum()
    if not starts[0] or mixes < _FEWEST_MIXES or continued < _CONTINUED * mixes:
        return {}
    once = [column for column in used.tolist() if not filled[~starts, column].any()]
    always = [column for column in once if filled[starts, column].all()]
    first = cells[starts, used[0]]
    is_named = np.isnan(rough_numbers(first)).all() and 2 * len(set(first)) > len(first)
    # A fibre's type, length and dose are blank together too, but are not all that a row says.
    if not is_named and (len(always) < 2 or 2 * len(once) < len(used) - 1):
        return {}
    # Within a mix, an age may be written once for its three cubes.
    in_each_mix = used[filled[starts][:, used].all(axis=0)].tolist()
    nested = [c for c in in_each_mix if not (filled[1:, c] & filled[:-1, c]).any()]
    heads = {column: filled[:, column] for column in nested} | dict.fromkeys(once, starts)
    rows = np.arange(len(starts))
    return {c: np.maximum.accumulate(np.where(is_head, rows, 0)) for c, is_head in heads.items()}
