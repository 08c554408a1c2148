"""Training by Adam on shuffled mini-batches (Kingma and Ba 2015, with their constants)."""

from collections.abc import Callable

import numpy as np

from repro.compiled import compiled
from repro.models import Family, Rows
from repro.optimizers import Array
from repro.settings import Count, Folds, Positive, setting

_DEAD = 1e-200  # a smaller mean would decay into subnormal numbers, which are very slow


class AdamTrained(Family):
    smoke = {"epochs": 5}

    epochs: Count = setting(500, "passes over the training rows")
    batch: Count = setting(32, "rows a step")
    learning_rate: Positive = setting(0.001, "Adam's step")
    folds: Folds = setting(3, "cross-validation folds within the training rows")

    def _descend(
        self, weights: Array, gradient: Callable[..., Array], rows: Rows, rng: np.random.Generator
    ) -> None:
        """Update `weights` in place; `gradient(X, y)` is taken at their present values."""
        mean, square = np.zeros((2, len(weights)))
        step = 0
        for _ in range(self.epochs):
            shuffled = rows.take(rng.permutation(len(rows.y)))
            for start in range(0, len(rows.y), self.batch):
                end = start + self.batch
                step += 1
                slope = gradient(shuffled.X[start:end], shuffled.y[start:end])
                adam_step(weights, slope, mean, square, step, float(self.learning_rate))


@compiled(fastmath={"reassoc", "contract", "nsz"}, error_model="numpy")
def adam_step(
    weights: Array, gradient: Array, mean: Array, square: Array, step: int, rate: float
) -> None:
    mean_bias, square_bias = 1.0 - 0.9**step, 1.0 - 0.999**step
    for i in range(len(weights)):
        mean[i] = 0.9 * mean[i] + 0.1 * gradient[i] if abs(mean[i]) > _DEAD else 0.1 * gradient[i]
        square[i] = 0.999 * square[i] + 0.001 * gradient[i] * gradient[i]
        weights[i] -= rate * (mean[i] / mean_bias) / (np.sqrt(square[i] / square_bias) + 1e-8)


def glorot(rng: np.random.Generator, fan_in: int, fan_out: int) -> Array:
    """Glorot-uniform weights, one row an input."""
    limit = np.sqrt(6 / (fan_in + fan_out))
    return rng.uniform(-limit, limit, (fan_in, fan_out))
