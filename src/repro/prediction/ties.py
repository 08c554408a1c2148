"""Amounts that go with a category, or with another ingredient's being there at all."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

_BY_CHANCE = 1e-4  # a range that is less likely than this is no accident
_MOST_DOSES = 60  # with more, trying every pair would take too long


@dataclass(frozen=True)
class Tie:
    """Where `given` is `level`, `name` runs from `low` to `high`. A dose is True above 0."""

    given: str
    level: str | bool
    name: str
    low: float
    high: float
    span: float  # of `name` in all rows

    def applies(self, rows: pd.DataFrame) -> np.ndarray:
        column = rows[self.given].to_numpy()
        return (column > 0 if isinstance(self.level, bool) else column) == self.level

    def excess(self, rows: pd.DataFrame) -> np.ndarray:
        """As a share of the span."""
        values = rows[self.name].to_numpy(float)
        beyond = np.fmax(np.fmax(self.low - values, values - self.high), 0)
        return np.where(self.applies(rows), beyond / self.span, 0)

    def __str__(self) -> str:
        level = "above 0" if self.level is True else self.level or "0"
        span = " to ".join(dict.fromkeys(f"{end:g}" for end in (self.low, self.high)))
        return f"where {self.given} is {level}, the training rows have {self.name} of {span}"


def ties(training: pd.DataFrame, groups: np.ndarray) -> Iterator[Tie]:
    """The ties whose range is so narrow that chance would hardly keep so many mixes in it."""
    numbers = training.select_dtypes(float)
    values, doses = numbers.to_numpy(), numbers.loc[:, numbers.min() == 0]
    spans = (numbers.max() - numbers.min()).to_numpy()
    kinds = training.drop(columns=numbers.columns)
    kinds = kinds.join(doses > 0) if doses.shape[1] <= _MOST_DOSES else kinds
    for given, column in kinds.items():
        for level in column.dropna().unique().tolist():
            applies = (column == level).to_numpy()
            low, high = np.fmin.reduce(values[applies]), np.fmax.reduce(values[applies])
            share_within = 1 - np.mean((values < low) | (values > high), axis=0)
            mixes = len(set(groups[applies]))
            for k in np.flatnonzero(share_within ** (mixes - 1) * mixes < _BY_CHANCE):
                if numbers.columns[k] != given:
                    yield Tie(given, level, numbers.columns[k], low[k], high[k], spans[k])
