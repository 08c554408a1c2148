"""The decorators and arrays that the compiled loops share."""

from typing import Any

import numpy as np
from numba import njit

from repro.compiled import compiled
from repro.models.kernels.simd import LANES

Array = np.ndarray
# Sums may be reordered and fused. NaN and infinity keep their meaning.
_FAST: dict[str, Any] = {"fastmath": {"reassoc", "contract", "nsz"}, "error_model": "numpy"}
kernel = compiled(nogil=True, **_FAST)
loop = compiled(allocates=False, **_FAST)
inlined: Any = njit(inline="always", **_FAST)


def aligned_zeros(rows: int, columns: int) -> Array:
    """Return rows that are padded to whole vectors, each starting on a cache line."""
    columns = -(-columns // LANES) * LANES
    spare = np.zeros(rows * columns + 8)
    start = -spare.ctypes.data % 64 // 8
    return spare[start : start + rows * columns].reshape(rows, columns)


@loop
def dot(a: Array, b: Array) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total
