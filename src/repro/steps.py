"""A calculation as plain data, which a writer can say in the syntax of any language."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partialmethod
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Term:
    """An operation on operands, each of which is a number, a text or another term.

    Arithmetic on terms makes new terms, so `2 * term + 1` can be written as it reads.

    The operations are the operators and functions of `repro.expressions`, and those in the table
    below. A condition gives 1 or 0. `+`, `-`, `*` and `/` take any number of operands, from left
    to right, and one operand makes `+` or `-` a sign. Arithmetic and `exp` act on each element of
    a vector, and every vector ends in a `sum`.

    ============================  ==============================================================
    input(name)                   the value or category that the user gave
    step(number)                  the value of an earlier step
    steps(first, last)            the values of consecutive steps, as a vector
    numbers(table, row, column)   one number, or a vector if the row or column is None
    sum(vector)                   the sum of the vector's elements
    sigmoid(z)                    1 / (1 + exp(-z))
    ============================  ==============================================================
    """

    operation: str
    operands: tuple[Any, ...]

    def _before(self, sign: str, other: Any) -> "Term":
        return term(sign, self, other)

    def _after(self, sign: str, other: Any) -> "Term":
        return term(sign, other, self)

    __add__, __radd__ = partialmethod(_before, "+"), partialmethod(_after, "+")
    __sub__, __rsub__ = partialmethod(_before, "-"), partialmethod(_after, "-")
    __mul__, __rmul__ = partialmethod(_before, "*"), partialmethod(_after, "*")
    __truediv__, __pow__ = partialmethod(_before, "/"), partialmethod(_before, "^")


def term(operation: str, *operands: Any) -> Term:
    """Make a term. A chain such as a + b + c becomes one term, so that long sums do not nest."""
    first, *rest = operands
    is_chain = isinstance(first, Term) and first.operation == operation and len(first.operands) > 1
    if is_chain and rest and operation in ("+", "-", "*", "/"):
        return Term(operation, (*first.operands, *rest))
    return Term(operation, operands)


@dataclass
class Steps:
    """Named terms in the order in which they are worked out, and the tables that they read."""

    terms: list[tuple[str, Any]] = field(default_factory=list)
    tables: list[tuple[str, np.ndarray]] = field(default_factory=list)

    def add(self, name: str, value: Any) -> Term:
        """Add one step, and return the term by which later steps refer to its value."""
        self.terms.append((name, value))
        return term("step", len(self.terms) - 1)

    def add_each(self, name: str, values: Iterable[Any]) -> list[Term]:
        """Add consecutive steps with numbered names. `vector` can join the results."""
        return [self.add(f"{name} {count}", value) for count, value in enumerate(values, 1)]

    def rows(self, name: str, table: np.ndarray) -> list[Term]:
        """Keep a table of constants, and return each of its rows as a vector."""
        self.tables.append((name, table))
        return [term("numbers", len(self.tables) - 1, k, None) for k in range(len(table))]

    def columns(self, name: str, table: np.ndarray, row: int | None = None) -> list[Term]:
        """Keep a table of constants, and return each column as a vector, or its number in `row`."""
        self.tables.append((name, table))
        return [term("numbers", len(self.tables) - 1, row, k) for k in range(table.shape[1])]

    def products(self, name: str, weights: np.ndarray, inputs: Sequence[Term]) -> list[Term]:
        """Return the weighted sum of `inputs` for each row of `weights`."""
        return [term("sum", row * vector(inputs)) for row in self.rows(name, weights)]

    def layer(self, name: str, layer: np.ndarray, inputs: Sequence[Term]) -> np.ndarray:
        """Return each neuron's sum. A row of `layer` holds its weights and then its bias."""
        sums = self.products(f"{name}: weights", layer[:, :-1], inputs)
        return np.array(sums) + np.array(self.columns(f"{name}: biases", layer[None, :, -1], 0))

    def bells(self, centres: np.ndarray, weights: np.ndarray, inputs: Iterable[Term]) -> np.ndarray:
        """Return the sum of weight * exp(-|inputs - centre|^2) for each column of `weights`."""
        point = np.array(self.add_each("stretched", inputs))
        distance = term("+", *(np.array(self.columns("Centres", centres)) - point) ** 2)
        bell = term("exp", term("-", distance))
        return np.array([term("sum", w * bell) for w in self.columns("Their weights", weights)])


def vector(steps: Sequence[Term]) -> Term:
    """Join the results of one call of `Steps.add_each`."""
    return term("steps", *steps[0].operands, *steps[-1].operands)
