"""How a form says its prediction in a spreadsheet's formulas, one row of cells for each mix."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

# A sigmoid by TANH, since EXP overflows where the sigmoid is merely 0.
SQUASHED = {
    "linear": "{}",
    "relu": "MAX({},0)",
    "sigmoid": "(1+TANH(({})/2))/2",
    "tanh": "TANH({})",
}


class Workings(ABC):
    """Cells and blocks are named by their references, as text for a formula."""

    @abstractmethod
    def cells(self, name: str, formulas: Sequence[str]) -> list[str]:
        """New cells in the mix's row, side by side."""

    @abstractmethod
    def block(self, name: str, numbers: np.ndarray) -> tuple[list[str], list[str]]:
        """A matrix of constants: its rows, and its columns."""

    def dots(self, name: str, weights: np.ndarray, cells: list[str]) -> list[str]:
        """For each row of `weights`, its sum over these cells, which lie side by side."""
        rows, _ = self.block(name, weights)
        return [f"SUMPRODUCT({row},{as_range(cells)})" for row in rows]

    def layer(self, name: str, layer: np.ndarray, cells: list[str]) -> list[str]:
        """The same where each row ends in a bias."""
        biases, _ = self.block(f"{name}: biases", layer[:, -1:])
        return [
            *map(
                "+".join,
                zip(self.dots(f"{name}: weights", layer[:, :-1], cells), biases, strict=True),
            )
        ]

    def bells(self, centres: np.ndarray, weights: np.ndarray, cells: list[str]) -> list[str]:
        """For each column of `weights`: the sum of weight * exp(-|cells - centre|^2)."""
        _, columns = self.block("Centres", centres)
        far = "+".join(f"({column}-{cell})^2" for column, cell in zip(columns, cells, strict=True))
        return [
            f"SUMPRODUCT({own},EXP(-({far})))" for own in self.block("Their weights", weights)[1]
        ]


def as_range(cells: Sequence[str]) -> str:
    """One reference for cells that lie side by side."""
    return f"{cells[0]}:{cells[-1].rpartition('!')[2]}"


def number(value: float) -> str:
    return f"({float(value)!r})".upper()
