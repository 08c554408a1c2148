"""Powers of 2 and the logistic function on `Lanes`, to full precision and with one division."""

import math
from typing import Any

from repro.models.kernels.loops import inlined
from repro.models.kernels.simd import FLOATS, LANES, WORDS, lanewise

LOG2_E, LARGEST_EXPONENT = 1 / math.log(2), 500.0
# Adding this rounds a number, and leaves it in the low bits with the exponent's bias.
_TO_LOW_BITS = FLOATS([1.5 * 2.0**52 + 1023] * LANES)
_UNFUSED = ["nsz"]  # an instruction that has a flag already does not get those of fastmath
# The (5, 5) Padé approximant of 2**r, good to 1e-15 for |r| <= 1/2. The sixth coefficient is 1.
_C0, _C1, _C2, _C3, _C4 = (
    whole * LOG2_E ** (5 - power) for power, whole in enumerate((30240, 15120, 3360, 420, 30))
)


@lanewise
def limited(builder: Any, t: Any) -> Any:
    """Cut t to the range in which 2**t is still finite."""
    for past, end in ((">", LARGEST_EXPONENT), ("<", -LARGEST_EXPONENT)):
        limit = FLOATS([end] * LANES)
        t = builder.select(builder.fcmp_ordered(past, t, limit), limit, t)
    return t


@lanewise
def _whole_power(builder: Any, t: Any) -> Any:
    """Return 2**k, where k is the whole number nearest to t."""
    bits = builder.bitcast(builder.fadd(t, _TO_LOW_BITS, flags=_UNFUSED), WORDS)
    return builder.bitcast(builder.shl(bits, WORDS([52] * LANES)), FLOATS)


@lanewise
def _remainder(builder: Any, t: Any) -> Any:
    """Return t less the whole number nearest to it."""
    biased = builder.fadd(t, _TO_LOW_BITS, flags=_UNFUSED)
    return builder.fsub(t, builder.fsub(biased, _TO_LOW_BITS, flags=_UNFUSED), flags=_UNFUSED)


@inlined
def _as_fraction(t: Any) -> Any:
    """Return a numerator and a denominator of 2**t."""
    power, r = _whole_power(t), _remainder(t)
    square = r * r
    even = _C0 + square * (_C2 + square * _C4)
    odd = r * (_C1 + square * (_C3 + square))
    return power * (even + odd), even - odd


@inlined
def power2(t: Any) -> Any:
    """Return 2**t in each lane. t must be `limited`."""
    above, below = _as_fraction(t)
    return above / below


@inlined
def logistic2(t: Any) -> Any:
    """Return 1 / (1 + 2**t) in each lane. The sigmoid of z has t = -LOG2_E * z.

    t must be `limited`.
    """
    above, below = _as_fraction(t)
    return below / (below + above)
