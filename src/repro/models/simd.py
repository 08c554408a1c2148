"""Scalar pieces that inline into compiled loops and let them vectorise, which `math.exp` cannot."""

import math
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic

# Sums may be reordered and fused. NaN and infinity keep their meaning.
FAST = {"reassoc", "contract", "nsz"}
LOG2_E = 1 / math.log(2)
LARGEST_EXPONENT = 500.0

kernel = njit(cache=True, fastmath=FAST, error_model="numpy", nogil=True)
# For loops that allocate nothing: without reference counts, taking a row of an array is free.
loop = njit(cache=True, fastmath=FAST, error_model="numpy", _nrt=False)
inlined = njit(inline="always", fastmath=FAST, error_model="numpy")

# The (5, 5) Padé approximant of 2**r, good to 1e-15 for |r| <= 1/2.
_C1, _C2, _C3, _C4, _C5 = (
    math.log(2) ** power / divisor for power, divisor in enumerate((2, 9, 72, 1008, 30240), 1)
)
_MANTISSA_SHIFT = 2.0**52 + 1023


@intrinsic
def _power_of_two(context: Any, exponent: Any) -> Any:
    """2**exponent for a whole-numbered float, written straight into the exponent bits."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = ir.IntType(64)
        biased = builder.fadd(arguments[0], ir.DoubleType()(_MANTISSA_SHIFT))
        return builder.bitcast(
            builder.shl(builder.bitcast(biased, word), word(52)), ir.DoubleType()
        )

    return types.float64(types.float64), generate


@intrinsic
def _nearest_whole(context: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rint = builder.module.declare_intrinsic("llvm.rint", [ir.DoubleType()])
        return builder.call(rint, arguments)

    return types.float64(types.float64), generate


@inlined
def clip(value: float, limit: float) -> float:
    value = limit if value > limit else value
    return -limit if value < -limit else value


@inlined
def logistic2(t: float) -> float:
    """1 / (1 + 2**t), for |t| <= LARGEST_EXPONENT. The sigmoid of z has t = -LOG2_E * z."""
    whole = _nearest_whole(t)
    r = t - whole
    square = r * r
    even = 1.0 + square * (_C2 + square * _C4)
    odd = r * (_C1 + square * (_C3 + square * _C5))
    below = even - odd
    return below / (below + _power_of_two(whole) * (even + odd))


@inlined
def tanh(z: float) -> float:
    return 1.0 - 2.0 * logistic2(clip(2.0 * LOG2_E * z, LARGEST_EXPONENT))
