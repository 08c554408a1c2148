"""A small tanh network, trained by Levenberg-Marquardt from random or searched weights."""

from dataclasses import dataclass

import numpy as np

from repro.models.base import BATCHED, Hybrid, Regressor, Rows, rmse
from repro.models.forms import Network
from repro.models.network_kernel import backward, batch_rmse, forward, signal_rows, weight_count
from repro.settings import Layers, NonNegative, Positive, Whole, Width

_FIRST_DAMPING, _LEAST_DAMPING, _MOST_DAMPING = 1e-3, 1e-12, 1e10


@dataclass(eq=False, repr=False, kw_only=True)
class ANN(Regressor):
    """`hidden` gives each layer's neurons; `alpha` is a ridge term on all weights."""

    hidden: Width | Layers = (4, 3)
    alpha: NonNegative = 1e-2
    bound: Positive = 1.0
    refinements: Whole = 100  # Levenberg-Marquardt steps

    title = "tanh neural network"

    def _fit(self, rows: Rows, rng: np.random.Generator) -> Network:
        sizes = np.array([rows.X.shape[1], *np.atleast_1d(self.hidden), 1], dtype=np.int64)
        return Network.from_flat(self._train(rows, sizes, rng), sizes, "tanh")

    def _train(self, rows: Rows, sizes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        start = rng.uniform(-self.bound, self.bound, weight_count(sizes))
        return levenberg_marquardt(start, sizes, rows, self.alpha, self.refinements)


@dataclass(eq=False, repr=False, kw_only=True)
class HybridANN(Hybrid, ANN):
    """An ANN whose weights are searched on training RMSE, then refined by Levenberg-Marquardt."""

    optimizer: str = "ga"

    usual_options = BATCHED

    def _train(self, rows: Rows, sizes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        signals = signal_rows(rows.X, sizes)

        def fitness(positions: np.ndarray) -> np.ndarray:
            errors = np.empty(len(positions))
            batch_rmse(positions, sizes, signals, rows.y, errors)
            return errors

        found = self._search(fitness, [(-self.bound, self.bound)] * weight_count(sizes), rng)
        refined = levenberg_marquardt(found, sizes, rows, self.alpha, self.refinements)
        error = rmse(Network.from_flat(refined, sizes, "tanh").predict(rows.X) - rows.y)
        if not self.refinements or error > self.history_[-1]:
            return found
        self.history_ = np.append(self.history_, error)
        self.history_evaluations_ = np.pad(self.history_evaluations_, (0, 1), "edge")
        return refined


def jacobian(weights: np.ndarray, sizes: np.ndarray, signals: np.ndarray) -> np.ndarray:
    """The derivative of each row's output by each weight, one row a weight."""
    forward(weights, sizes, False, signals)
    slopes = np.ones_like(signals)
    backward(weights, sizes, False, signals, slopes)
    ends = np.cumsum(sizes)[:-1]
    ones = np.ones((1, signals.shape[1]))
    blocks = [
        slope[:, None] * np.vstack([source, ones])
        for source, slope in zip(np.split(signals, ends), np.split(slopes, ends)[1:], strict=False)
    ]
    return np.vstack([block.reshape(-1, signals.shape[1]) for block in blocks])


def levenberg_marquardt(
    weights: np.ndarray, sizes: np.ndarray, rows: Rows, alpha: float, steps: int
) -> np.ndarray:
    """Marquardt's rule: a tenth of the damping after a gain, ten times as much after a loss."""
    signals = signal_rows(rows.X, sizes)
    output = signals[-1, : len(rows.y)]

    def cost(candidate: np.ndarray) -> float:
        forward(candidate, sizes, False, signals)
        return float(np.sum((output - rows.y) ** 2) + alpha * candidate @ candidate)

    damping, lowest, identity = _FIRST_DAMPING, cost(weights), np.eye(len(weights))
    for _ in range(steps):
        slopes = jacobian(weights, sizes, signals)[:, : len(output)]
        gradient = slopes @ (output - rows.y) + alpha * weights
        curvature = slopes @ slopes.T
        least = _LEAST_DAMPING * float(curvature.diagonal().max())  # keeps the matrix regular
        while damping <= _MOST_DAMPING:
            damped = curvature + (alpha + max(damping, least)) * identity
            candidate = weights - np.linalg.solve(damped, gradient)
            if (value := cost(candidate)) < lowest:
                weights, lowest, damping = candidate, value, max(damping / 10, _LEAST_DAMPING)
                break
            damping *= 10
        else:
            break
    return weights
