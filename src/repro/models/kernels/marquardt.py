"""Levenberg-Marquardt training of a dense network, with early stopping and a Bayesian ridge."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice

import numpy as np

from repro.metrics import rmse
from repro.models.forms import Network
from repro.models.kernels import network as passes
from repro.models.rows import Rows

_FIRST_DAMPING, _LEAST_DAMPING, _MOST_DAMPING = 1e-3, 1e-12, 1e10
# A Bayesian ridge waits some steps: the evidence of an untrained network favours weights of 0.
_FIRST_RIDGE, _UNJUDGED_STEPS = 1e-4, 10


@dataclass(frozen=True, eq=False)
class Training:
    rows: Rows
    sizes: np.ndarray
    activation: str
    alpha: float | None  # None: found from the evidence
    steps: int
    validation: Rows | None = None
    patience: int = 0

    @cached_property
    def kind(self) -> int:
        return {"tanh": passes.TANH, "sigmoid": passes.SIGMOID}[self.activation]

    @cached_property
    def signals(self) -> np.ndarray:
        return passes.signal_rows(self.rows.X, self.sizes)

    @property
    def weight_count(self) -> int:
        return passes.weight_count(self.sizes)

    def errors(self, positions: np.ndarray) -> np.ndarray:
        """The training RMSE of each row of weights."""
        errors = np.empty(len(positions))
        passes.batch_rmse(positions, self.sizes, self.kind, self.signals, self.rows.y, errors)
        return errors

    def network(self, weights: np.ndarray) -> Network:
        return Network.from_flat(weights, self.sizes, self.activation)

    def refined(self, start: np.ndarray) -> np.ndarray:
        """Return the last step's weights or, with validation rows, those of the best step."""
        kept, lowest, waited = start, np.inf, 0
        for weights in islice(self._descent(start), self.steps + 1):
            held = self.validation
            error = rmse(self.network(weights).predict(held.X) - held.y) if held else 0.0
            waited += 1
            if error <= lowest:
                kept, lowest, waited = weights, error, 0
            elif waited >= self.patience:
                break
        return kept

    def jacobian(self, weights: np.ndarray) -> np.ndarray:
        """The derivative of each row's output by each weight, one row a weight."""
        signals = self.signals
        passes.forward(weights, self.sizes, self.kind, signals)
        slopes = np.ones_like(signals)
        passes.backward(weights, self.sizes, self.kind, signals, slopes)
        whole = np.empty((len(weights), signals.shape[1]))
        passes.by_weight(self.sizes, signals, slopes, whole)
        return whole[:, : len(self.rows.y)]

    def _descent(self, weights: np.ndarray) -> Iterator[np.ndarray]:
        """Marquardt's rule: a tenth of the damping after a gain, ten times as much after a loss."""
        y, alpha = self.rows.y, _FIRST_RIDGE if self.alpha is None else self.alpha
        output, identity = self.signals[-1, : len(y)], np.eye(len(weights))

        def cost(candidate: np.ndarray) -> float:
            passes.forward(candidate, self.sizes, self.kind, self.signals)
            return float(np.sum((output - y) ** 2) + alpha * candidate @ candidate)

        damping = _FIRST_DAMPING
        for step in count():
            yield weights
            slopes = self.jacobian(weights)
            curvature = slopes @ slopes.T
            if self.alpha is None and step >= _UNJUDGED_STEPS:
                alpha = evident_ridge(alpha, curvature, weights, output - y)
            gradient, lowest = slopes @ (output - y) + alpha * weights, cost(weights)
            least = _LEAST_DAMPING * float(curvature.diagonal().max())  # keeps the matrix regular
            while damping <= _MOST_DAMPING:
                damped = curvature + (alpha + max(damping, least)) * identity
                candidate = weights - np.linalg.solve(damped, gradient)
                if cost(candidate) < lowest:
                    weights, damping = candidate, max(damping / 10, _LEAST_DAMPING)
                    break
                damping *= 10
            else:
                return


def evident_ridge(
    alpha: float, curvature: np.ndarray, weights: np.ndarray, errors: np.ndarray
) -> float:
    """Return the next ridge term by MacKay's rule: the noise's variance over the weights'."""
    spectrum = np.linalg.eigvalsh(curvature).clip(min=0)
    determined = np.sum(spectrum / (spectrum + alpha))
    noise = errors @ errors / max(len(errors) - determined, 1e-3)
    return float(np.clip(noise * determined / (weights @ weights + 1e-300), 1e-10, 1e6))
