"""The decorators and arrays that the compiled loops share."""

from contextlib import suppress
from typing import Any

import numpy as np
from numba import njit

from repro.compiled import compiled
from repro.models.kernels.simd import LANES

Array = np.ndarray
# Sums may be reordered and fused. NaN and infinity keep their meaning.
_FAST: dict[str, Any] = {"fastmath": {"reassoc", "contract", "nsz"}, "error_model": "numpy"}
kernel = loop = compiled(nogil=True, **_FAST)
inlined: Any = njit(inline="always", **_FAST)
# A `loop` allocates nothing, and is quicker without reference counts. The option is private to
# Numba, so it is used only where it exists.
with suppress(ImportError):
    from numba.core.cpu import CPUTargetOptions

    if hasattr(CPUTargetOptions, "_nrt"):
        loop = compiled(_nrt=False, **_FAST)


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
