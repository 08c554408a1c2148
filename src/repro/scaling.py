"""The one way in which inputs and targets are put on a model's scale, and taken off it."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

Scaling = Literal["minmax", "zscore", "none"]
_WIDE_SPAN = 50  # from the 5th to the 95th percentile. Strengths and loads reach about 20
_PILED, _REPLICATES = 0.1, 3  # more rows at the least value mark a limit of what was measurable


def spans_orders_of_magnitude(values: np.ndarray) -> bool:
    """Say whether values spread as permeabilities do, so that their errors are factors."""
    low, high = np.quantile(values, [0.05, 0.95])
    stands_for_zero = (values == values.min()).sum() > max(_PILED * len(values), _REPLICATES)
    return bool(values.min() > 0 and high >= _WIDE_SPAN * low and not stands_for_zero)


@dataclass(frozen=True)
class Scale:
    """(value - offset) / width, stretched from [0, 1] over `interval`. Lists have one a column."""

    offset: Any = 0.0
    width: Any = 1.0
    interval: tuple[float, float] = (0, 1)

    @classmethod
    def of(
        cls, values: np.ndarray, how: Scaling = "minmax", interval: tuple[float, float] = (0, 1)
    ) -> "Scale":
        low, high = values.min(axis=0), values.max(axis=0)
        if how == "none":
            return cls(np.zeros_like(low).tolist(), np.ones_like(low).tolist())
        # A constant gets a width of its own size.
        span = np.where(high > low, high, low + np.maximum(np.abs(low), 1)) - low
        if how == "minmax":
            return cls(low.tolist(), span.tolist(), interval)
        spread = np.where(high > low, values.std(axis=0), span)
        return cls(values.mean(axis=0).tolist(), spread.tolist())

    def applied(self, values: np.ndarray) -> np.ndarray:
        start, end = self.interval
        return start + (values - self.offset) / self.width * (end - start)

    def undone(self, scaled: np.ndarray) -> np.ndarray:
        start, end = self.interval
        return self.offset + (scaled - start) / (end - start) * self.width
