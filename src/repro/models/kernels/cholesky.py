"""Cholesky's method for compiled loops, where LAPACK's call would cost more than its work."""

import numpy as np

from repro.models.kernels.loops import Array, aligned_zeros, loop
from repro.models.kernels.simd import LANES, beyond, load, store

BLOCK = 3  # rows that are worked on together, so that their sums stay in registers


def room_for(size: int) -> Array:
    """A matrix that whole blocks of rows and whole vectors fit in."""
    return aligned_zeros(size + BLOCK + 1, size + BLOCK)


@loop
def factor(U: Array, n: int, least_pivot: float) -> bool:
    """Replace the upper triangle by its factor's, and say whether every pivot was large enough.

    The diagonal becomes 0, and its reciprocal goes in the last row: 0 for a pivot that is under
    `least_pivot` of its own entry, so that its unknown stays at 0. Column n goes along at no
    cost: a right-hand side put there comes out ready for `substitute_back`.
    """
    scales, is_whole = U[len(U) - 1], True
    for j in range(n):
        scales[j] = least_pivot * U[j, j]
    for j in range(0, n, BLOCK):
        first = j - j % LANES
        for i in range(first, n + 1, LANES):
            a, b, c = load(U[j], i), load(U[j + 1], i), load(U[j + 2], i)
            for k in range(j):
                above = load(U[k], i)
                a, b, c = a - U[k, j] * above, b - U[k, j + 1] * above, c - U[k, j + 2] * above
            store(U[j], i, a)
            store(U[j + 1], i, b)
            store(U[j + 2], i, c)
        for k in range(j, min(j + BLOCK, n)):
            inverse = 1 / U[k, k] if U[k, k] > scales[k] else 0.0
            scale = scales[k] = np.sqrt(inverse)
            is_whole &= scale > 0
            for later in range(k + 1, j + BLOCK):
                share = U[k, later] * inverse
                for i in range(first, n + 1, LANES):
                    store(U[later], i, load(U[later], i) - share * load(U[k], i))
            for i in range(first, n + 1, LANES):
                store(U[k], i, beyond(scale * load(U[k], i), k - i))
    return is_whole


@loop
def substitute(U: Array, n: int, x: Array) -> None:
    """Solve U'U x = x in place. `x` is as long as a row of U."""
    scales = U[len(U) - 1]
    for j in range(n):
        share = x[j] * scales[j]
        for i in range(j - j % LANES, n, LANES):
            store(x, i, load(x, i) - share * load(U[j], i))
    for j in range(n):
        x[j] *= scales[j]
    substitute_back(U, n, x)


@loop
def substitute_back(U: Array, n: int, x: Array) -> None:
    """Solve U x = x in place."""
    scales = U[len(U) - 1]
    for j in range(n - 1, -1, -1):
        left = x[j]
        for i in range(np.uintp(j + 1), np.uintp(n)):
            left -= U[j, i] * x[i]
        x[j] = left * scales[j]
