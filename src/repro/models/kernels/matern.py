"""The Matérn kernel between two sets of rows: of order 5/2 if `smooth`, and otherwise 3/2."""

import numpy as np

from repro.models.kernels.loops import Array, aligned_zeros, dot, kernel, loop
from repro.models.kernels.powers import LOG2_E, power2
from repro.models.kernels.simd import LANES, at_most, filled, load, square_root, store

_FARTHEST = 100.0  # greater distances lead to subnormal numbers, which slow a solver many times


def between(first: Array, second: Array, smooth: bool) -> tuple[Array, Array]:
    """Return the kernel of each pair of rows, and minus its slope over their distance."""
    values, slopes = np.empty((2, len(first), len(second)))
    _fill(*_arranged(first, second), smooth, values, slopes)
    return values, slopes


def weighted_sums(first: Array, second: Array, smooth: bool, weights: Array) -> Array:
    """Return the kernel times `weights`, without holding more than one of its rows."""
    return _sums(*_arranged(first, second), smooth, np.array(weights, float))


def _arranged(first: Array, second: Array) -> tuple[Array, Array, Array]:
    """Return `first` by row, `second` by column, and room for a row of values and of slopes."""
    by_column = aligned_zeros(second.shape[1], len(second))
    by_column[:, : len(second)] = second.T
    return np.array(first, float, order="C"), by_column, aligned_zeros(2, len(second))


@loop
def _from_point(point: Array, by_column: Array, room: Array, smooth: bool) -> None:
    values, slopes = room[0], room[1]
    for i in range(0, len(values), LANES):
        squares = filled(0.0)
        for k in range(len(point)):
            gap = load(by_column[k], i) - point[k]
            squares = squares + gap * gap
        store(values, i, at_most(square_root(squares * (5.0 if smooth else 3.0)), _FARTHEST))
    for i in range(0, len(values), LANES):
        far = load(values, i)
        decay = power2(-LOG2_E * far)
        rough = (1.0 + far) * decay
        store(values, i, rough + far * far * decay * (1 / 3 if smooth else 0.0))
        store(slopes, i, 5 / 3 * rough if smooth else 3.0 * decay)


@loop
def _fill(
    points: Array, by_column: Array, room: Array, smooth: bool, values: Array, slopes: Array
) -> None:
    for row in range(len(points)):
        _from_point(points[row], by_column, room, smooth)
        for i in range(values.shape[1]):
            values[row, i] = room[0, i]
        for i in range(values.shape[1]):
            slopes[row, i] = room[1, i]


@kernel
def _sums(points: Array, by_column: Array, room: Array, smooth: bool, weights: Array) -> Array:
    sums = np.empty(len(points))
    for row in range(len(points)):
        _from_point(points[row], by_column, room, smooth)
        sums[row] = dot(weights, room[0])
    return sums
