"""Printed numbers as the intervals that round to them, and arithmetic on those."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal
from itertools import product

_SLACK = 1e-9  # of a value, for the rounding in our own arithmetic


@dataclass(frozen=True)
class Span:
    low: float
    high: float
    text: str = ""  # as it was printed

    @classmethod
    def of(cls, printed: str, factor: float = 1) -> "Span":
        """The values that round to a printed number, times `factor`.

        A doubtful digit is taken as not significant: 1200 may be 1,250, and 193.0 a rounded 193.
        """
        _, digits, exponent = Decimal(re.sub(r"(?<=\d\d)\.0$", "", printed)).as_tuple()
        zeros = len(digits) - len("".join(map(str, digits)).rstrip("0")) if exponent == 0 else 0
        unit = 10.0 ** (int(exponent) + max(min(zeros, len(digits) - 2), 0))
        value = float(printed)
        return cls((value - unit / 2) * factor, (value + unit / 2) * factor, printed)

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2

    def widened(self, margin: float) -> "Span":
        return Span(self.low - margin, self.high + margin, self.text)

    def or_cut_off(self) -> "Span":
        """The span with the values whose further digits were dropped, not rounded."""
        half = (self.high - self.low) / 2
        low = self.low - half if self.low < 0 else self.low
        high = self.high + half if self.high > 0 else self.high
        return Span(low, high, self.text)

    def __add__(self, other: "Span | float") -> "Span":
        return Span(self.low + _span(other).low, self.high + _span(other).high)

    def __neg__(self) -> "Span":
        return Span(-self.high, -self.low)

    def __sub__(self, other: "Span | float") -> "Span":
        return self + -_span(other)

    def __rsub__(self, other: float) -> "Span":
        return -self + other

    def __mul__(self, other: "Span | float") -> "Span":
        other = _span(other)
        pairs = product((self.low, self.high), (other.low, other.high))
        ends = [a * b if a and b else 0 for a, b in pairs]  # 0 times infinity is 0 here
        return Span(min(ends), max(ends))

    def __truediv__(self, other: "Span | float") -> "Span":
        """The quotient, for a divisor that cannot be negative."""
        low, high = _span(other).low, _span(other).high
        return self * Span(1 / high if high > 0 else 0, 1 / low if low > 0 else math.inf)

    def __abs__(self) -> "Span":
        return Span(max(self.low, -self.high, 0), max(-self.low, self.high), self.text.lstrip("-"))

    def squared(self) -> "Span":
        return abs(self) * abs(self)

    def root(self) -> "Span":
        return Span(math.sqrt(max(self.low, 0)), math.sqrt(max(self.high, 0)))

    def exceeds(self, other: "Span | float") -> bool:
        """Whether this number is above the other, however both were rounded."""
        return self.low > _span(other).high + _SLACK * abs(self.low)

    def misses(self, other: "Span | float") -> bool:
        """Whether the two numbers cannot be the same."""
        return self.exceeds(other) or _span(other).exceeds(self)

    def __str__(self) -> str:
        if self.text:
            return self.text
        if self.high == math.inf:
            return f"{self.low:.4g} or more"
        for digits in range(4, 10):
            if (low := f"{self.low:.{digits}g}") != (high := f"{self.high:.{digits}g}"):
                return f"{low} to {high}"
        return low


def _span(value: Span | float) -> Span:
    return value if isinstance(value, Span) else Span(value, value)


def around(*spans: Span) -> Span:
    """The smallest span that holds all the others."""
    return Span(min(span.low for span in spans), max(span.high for span in spans))
