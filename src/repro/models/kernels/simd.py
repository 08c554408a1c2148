"""Explicit vectors for compiled loops, and a logistic function that works on them.

The compiler's own vectoriser cannot take `exp`, and gives up on loops that write to one row of an
array while reading others. A `Lanes` value is LANES numbers that go through + - * / together, on
whatever vector registers the processor has. It exists only inside compiled functions.
"""

import math
import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from repro.compiled import compiled

LANES = 16  # several registers' worth, so that their long chains of operations overlap
LOG2_E = 1 / math.log(2)

# Sums may be reordered and fused. NaN and infinity keep their meaning.
_FAST = {"reassoc", "contract", "nsz"}
kernel = compiled(fastmath=_FAST, error_model="numpy", nogil=True)
# For loops that allocate nothing: without reference counts, taking a row of an array is free.
_UNCOUNTED: dict[str, Any] = {"_nrt": False}
loop = compiled(fastmath=_FAST, error_model="numpy", **_UNCOUNTED)
inlined = compiled(inline="always", fastmath=_FAST, error_model="numpy")

intrinsic: Any = extending.intrinsic  # its own annotations would ask callers for a typing context

_FLOATS, _WORDS = ir.VectorType(ir.DoubleType(), LANES), ir.VectorType(ir.IntType(64), LANES)
LARGEST_EXPONENT = 500.0
# Adding this rounds a number, and leaves it in the low bits with the exponent's bias.
_TO_LOW_BITS = 1.5 * 2.0**52 + 1023
# The (5, 5) Padé approximant of 2**r, good to 1e-15 for |r| <= 1/2. The sixth coefficient is 1.
_C0, _C1, _C2, _C3, _C4 = (
    whole * LOG2_E ** (5 - power) for power, whole in enumerate((30240, 15120, 3360, 420, 30))
)


def aligned_zeros(rows: int, columns: int) -> np.ndarray:
    """Rows padded to whole vectors, each starting on a cache line."""
    columns = -(-columns // LANES) * LANES
    spare = np.zeros(rows * columns + 8)
    start = -spare.ctypes.data % 64 // 8
    return spare[start : start + rows * columns].reshape(rows, columns)


class Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_LANES = Lanes()
register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _address(context: Any, builder: Any, kind: Any, row: Any, start: Any) -> Any:
    data = context.make_array(kind)(context, builder, row).data
    return builder.bitcast(builder.gep(data, [start]), _FLOATS.as_pointer())


def _spread(builder: Any, value: Any) -> Any:
    """A vector as it is, and a number in every lane."""
    if value.type == _FLOATS:
        return value
    first = builder.insert_element(_FLOATS(None), value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANES)(None))


@intrinsic
def load(typing: Any, row: Any, start: Any) -> Any:
    """LANES numbers of a contiguous row. The caller sees to it that the row is long enough."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, row, *values), align=8)

    return _LANES(row, types.intp), generate


@intrinsic
def store(typing: Any, row: Any, start: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, row, *values[:2]), align=8)

    return types.void(row, types.intp, lanes), generate


@intrinsic
def filled(typing: Any, number: Any) -> Any:
    return _LANES(types.float64), lambda context, builder, _, values: _spread(builder, values[0])


@intrinsic
def summed(typing: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        shape = ir.FunctionType(ir.DoubleType(), [ir.DoubleType(), _FLOATS])
        name = f"llvm.vector.reduce.fadd.v{LANES}f64"
        add_up = cgutils.get_or_insert_function(builder.module, shape, name)
        return builder.call(add_up, [ir.DoubleType()(-0.0), *values], fastmath=["reassoc"])

    return types.float64(lanes), generate


@intrinsic
def beyond(typing: Any, lanes: Any, place: Any) -> Any:
    """With 0 in every lane up to and including `place`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        last = _spread(builder, builder.sitofp(values[1], ir.DoubleType()))
        is_kept = builder.fcmp_ordered(">", _FLOATS([*map(float, range(LANES))]), last)
        return builder.select(is_kept, values[0], _FLOATS([0.0] * LANES))

    return _LANES(lanes, types.intp), generate


@intrinsic
def limited(typing: Any, t: Any) -> Any:
    """Cut to where 2**t is still finite."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (value,) = values
        for past, end in ((">", LARGEST_EXPONENT), ("<", -LARGEST_EXPONENT)):
            limit = _FLOATS([end] * LANES)
            value = builder.select(builder.fcmp_ordered(past, value, limit), limit, value)
        return value

    return _LANES(t), generate


def _define(operation: Any, instruction: str) -> None:
    @intrinsic
    def apply(typing: Any, first: Any, second: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            operands = [_spread(builder, value) for value in values]
            return getattr(builder, instruction)(*operands, flags=["contract"])

        kinds = [kind if kind == _LANES else types.float64 for kind in (first, second)]
        return _LANES(*kinds), generate

    def implementation(first, second):  # type: ignore[no-untyped-def]
        if _LANES in (first, second):
            return lambda first, second: apply(first, second)

    overload(operation, inline="always")(implementation)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


@intrinsic
def _split_exponent(typing: Any, t: Any) -> Any:
    """2**k and r, where t = k + r for a whole k."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (value,), shift = values, _FLOATS([_TO_LOW_BITS] * LANES)
        biased = builder.fadd(value, shift, flags=["nsz"])
        whole = builder.fsub(biased, shift, flags=["nsz"])  # a flag of its own keeps fastmath off
        power = builder.shl(builder.bitcast(biased, _WORDS), _WORDS([52] * LANES))
        rest = builder.fsub(value, whole, flags=["nsz"])
        return context.make_tuple(
            builder, signature.return_type, [builder.bitcast(power, _FLOATS), rest]
        )

    return types.UniTuple(_LANES, 2)(t), generate


@loop
def dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@inlined
def logistic2(t: Any) -> Any:
    """1 / (1 + 2**t) in each lane, with one division. The sigmoid of z has t = -LOG2_E * z.

    t must be `limited`.
    """
    power, r = _split_exponent(t)
    square = r * r
    even = _C0 + square * (_C2 + square * _C4)
    odd = r * (_C1 + square * (_C3 + square))
    below = even - odd
    return below / (below + power * (even + odd))
