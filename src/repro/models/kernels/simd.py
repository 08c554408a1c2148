"""Explicit vectors for compiled loops.

The compiler's own vectoriser cannot take `exp`, and gives up on loops that write to one row of an
array while reading others. A `Lanes` value is LANES numbers that go through + - * / together, on
whatever vector registers the processor has. It exists only inside compiled functions.

All of this is written with Numba's documented extension interface and llvmlite's IR builder.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

LANES = 16  # several registers' worth, so that their long chains of operations overlap
_INDEX, _FLOAT = ir.IntType(32), ir.DoubleType()
FLOATS, WORDS = ir.VectorType(_FLOAT, LANES), ir.VectorType(ir.IntType(64), LANES)

intrinsic: Any = extending.intrinsic  # its annotations would ask callers for a typing context


class Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_LANES = Lanes()
register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, FLOATS))


def _address(context: Any, builder: Any, kind: Any, row: Any, start: Any) -> Any:
    data = cgutils.create_struct_proxy(kind)(context, builder, value=row).data
    return builder.bitcast(builder.gep(data, [start]), FLOATS.as_pointer())


def _spread(builder: Any, value: Any) -> Any:
    """Return a vector as it is, and a number repeated in every lane."""
    if value.type == FLOATS:
        return value
    first = builder.insert_element(FLOATS(None), value, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, LANES)(None))


@intrinsic
def load(typing: Any, row: Any, start: Any) -> Any:
    """Read LANES numbers of a contiguous row. The caller makes sure that the row is long enough."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, row, *values), align=8)

    return _LANES(row, types.intp), generate


@intrinsic
def store(typing: Any, row: Any, start: Any, lanes: Any) -> Any:
    """Write the lanes into a contiguous row, from `start` on."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, row, *values[:2]), align=8)

    return types.void(row, types.intp, lanes), generate


@intrinsic
def filled(typing: Any, number: Any) -> Any:
    """Put one number in every lane."""
    return _LANES(types.float64), lambda context, builder, _, values: _spread(builder, values[0])


@intrinsic
def summed(typing: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        shape = ir.FunctionType(_FLOAT, [_FLOAT, FLOATS])
        add_up = builder.module.declare_intrinsic(f"llvm.vector.reduce.fadd.v{LANES}f64", (), shape)
        return builder.call(add_up, [_FLOAT(-0.0), *values], fastmath=["reassoc"])

    return types.float64(lanes), generate


@intrinsic
def beyond(typing: Any, lanes: Any, place: Any) -> Any:
    """Set every lane up to and including `place` to 0."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        last = _spread(builder, builder.sitofp(values[1], _FLOAT))
        is_kept = builder.fcmp_ordered(">", FLOATS([*map(float, range(LANES))]), last)
        return builder.select(is_kept, values[0], FLOATS([0.0] * LANES))

    return _LANES(lanes, types.intp), generate


@intrinsic
def at_most(typing: Any, lanes: Any, limit: Any) -> Any:
    """Cut each lane to `limit`. A NaN stays as it is."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        top = _spread(builder, values[1])
        return builder.select(builder.fcmp_ordered(">", values[0], top), top, values[0])

    return _LANES(lanes, types.float64), generate


def lanewise(build: Callable[[Any, Any], Any]) -> Any:
    """Make a function from lanes to lanes, out of one that writes its instructions."""

    def typed(typing: Any, lanes: Any) -> Any:
        return _LANES(lanes), lambda context, builder, _, values: build(builder, values[0])

    typed.__name__ = build.__name__
    return intrinsic(typed)


@lanewise
def square_root(builder: Any, lanes: Any) -> Any:
    shape = ir.FunctionType(FLOATS, [FLOATS])
    root = builder.module.declare_intrinsic(f"llvm.sqrt.v{LANES}f64", (), shape)
    return builder.call(root, [lanes])


def _define(operation: Any, instruction: str) -> None:
    """Let an arithmetic operator take lanes, or lanes and a number."""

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
