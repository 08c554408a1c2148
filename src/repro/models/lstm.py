"""A long short-term memory layer and a linear output in NumPy, trained through time by Adam."""

from functools import partial
from typing import Literal

import numpy as np

from repro.models import Form, Integer, Real, Rows, Space
from repro.models.adam import AdamTrained, glorot
from repro.models.forms import ACTIVATIONS
from repro.settings import Width, setting
from repro.steps import Steps, Term, term

_MOST_EXPONENT = 700  # exp overflows a little above this


class Recurrent(Form):
    """Gate rows come in four blocks: input, forget, output, candidate.

    The width of `entering` is what one time step reads, so a row of X is one step or several.
    """

    entering: np.ndarray  # (4 units, values a step)
    recurrent: np.ndarray  # (4 units, units)
    bias: np.ndarray  # (4 units, 1)
    output: np.ndarray  # each unit's weight, then the bias
    activation: str  # of the candidate and of the cell: sigmoid or tanh

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.output[:-1] @ self._unroll(X)[-1][-1] + self.output[-1]

    def add_steps(self, steps: Steps, inputs: list[Term]) -> Term:
        width, entering = self.entering.shape[1], np.hstack([self.entering, self.bias])
        gate, squashed = np.vectorize(partial(term, "sigmoid")), partial(term, self.activation)
        state, cell = list[Term](), list[Term]()
        for start in range(0, len(inputs), width):
            sums = steps.layer("Gates", entering, inputs[start : start + width])
            if state:
                sums += np.array(steps.products("Recurrent", self.recurrent, state))
            blocks = np.array(steps.add_each("gate", sums)).reshape(4, -1)
            enter, keep, leave = gate(blocks[:3])
            entered = enter * [*map(squashed, blocks[3])]
            cell = steps.add_each("cell", entered + keep * cell if cell else entered)
            state = steps.add_each("state", leave * [*map(squashed, cell)])
        return steps.add("output", steps.layer("Output", self.output[None], state)[0])

    def _slope(self, squashed: np.ndarray) -> np.ndarray:
        """Return the activation's derivative, given its value."""
        return squashed * (1 - squashed) if self.activation == "sigmoid" else 1 - squashed**2

    def _unroll(self, X: np.ndarray) -> list[tuple[np.ndarray, ...]]:
        """Return each time step's values, gates, candidate, cell, squashed cell and state."""
        steps, squash = list[tuple[np.ndarray, ...]](), ACTIVATIONS[self.activation]
        for values in X.T.reshape(-1, self.entering.shape[1], len(X)):
            sums = self.entering @ values + self.bias
            if steps:
                sums += self.recurrent @ steps[-1][-1]
            sums = sums.reshape(4, -1, len(X))
            gates = 1 / (1 + np.exp(np.minimum(-sums[:3], _MOST_EXPONENT)))
            candidate = squash(sums[3])
            cell = gates[0] * candidate
            if steps:
                cell += gates[1] * steps[-1][3]
            squashed = squash(cell)
            steps.append((values, gates, candidate, cell, squashed, gates[2] * squashed))
        return steps

    def add_gradient(self, X: np.ndarray, y: np.ndarray, into: "Recurrent") -> None:
        """Add the gradient of the mean squared error to the arrays of `into`."""
        steps = self._unroll(X)
        state = steps[-1][-1]
        by_output = (self.output[:-1] @ state + self.output[-1] - y) * (2 / len(y))
        into.output[:-1] += state @ by_output
        into.output[-1] += by_output.sum()
        by_state, by_cell = self.output[:-1, None] * by_output, np.zeros_like(state)
        for t in reversed(range(len(steps))):
            values, gates, candidate, _, squashed, _ = steps[t]
            by_cell += by_state * gates[2] * self._slope(squashed)
            by_sums = np.empty((4, *state.shape))
            by_sums[0] = by_cell * candidate
            by_sums[1] = by_cell * steps[t - 1][3] if t else 0
            by_sums[2] = by_state * squashed
            by_sums[:3] *= gates * (1 - gates)
            by_sums[3] = by_cell * gates[0] * self._slope(candidate)
            flat = by_sums.reshape(-1, len(y))
            into.entering[...] += flat @ values.T
            into.bias[...] += flat.sum(axis=1, keepdims=True)
            if t:
                into.recurrent[...] += flat @ steps[t - 1][-1].T
                by_state, by_cell = self.recurrent.T @ flat, by_cell * gates[1]

    @classmethod
    def over(cls, weights: np.ndarray, units: int, activation: str) -> "Recurrent":
        """A network whose arrays are views of the flat `weights`."""
        output, *parts = np.split(weights, np.cumsum([units + 1, 4 * units, 4 * units**2]))
        bias, recurrent, entering = (part.reshape(4 * units, -1) for part in parts)
        return cls(entering, recurrent, bias, output, activation)


class LSTM(AdamTrained):
    name = "lstm"
    title = "long short-term memory network"
    reference = "Hochreiter and Schmidhuber 1997"
    ranges = Space(
        units=Integer(4, 24, log=True),
        epochs=Integer(50, 300, log=True),
        learning_rate=Real(3e-3, 0.1, log=True),
    )
    budget = (6, 3)

    units: Width = setting(10, "memory cells")
    steps: Literal["one", "inputs"] = setting(
        "one", "one: a row is one time step; inputs: each input is one"
    )
    activation: Literal["sigmoid", "tanh"] = setting("sigmoid", "of the candidate and the cell")

    def fit(self, rows: Rows, rng: np.random.Generator) -> Recurrent:
        units, width = self.units, rows.X.shape[1] if self.steps == "one" else 1
        weights, result = np.zeros((2, units + 1 + 4 * units * (1 + units + width)))
        network = Recurrent.over(weights, units, self.activation)
        slopes = Recurrent.over(result, units, self.activation)
        network.entering[...] = glorot(rng, width, 4 * units).T
        network.recurrent[...] = glorot(rng, units, 4 * units).T
        network.bias[units : 2 * units] = 1  # start by remembering
        network.output[:-1] = glorot(rng, units, 1)[:, 0]

        def gradient(X: np.ndarray, y: np.ndarray) -> np.ndarray:
            result.fill(0)
            network.add_gradient(X, y, slopes)
            return result

        self._descend(weights, gradient, rows, rng)
        return network
