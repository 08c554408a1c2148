"""A deep ReLU network, trained by Adam on the mean squared error."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from repro.models.adam import AdamTrained, glorot
from repro.models.base import Rows
from repro.models.forms import Network
from repro.models.network_kernel import mse_gradient, signal_rows
from repro.settings import Layers


@dataclass(eq=False, repr=False, kw_only=True)
class DNN(AdamTrained):
    layers: Layers = (10, 10, 10, 10)

    title = "deep neural network"

    def _fit(self, rows: Rows, rng: np.random.Generator) -> Network:
        sizes = np.array([rows.X.shape[1], *self.layers, 1])
        weights = np.concatenate(
            [np.pad(glorot(rng, a, b).T, ((0, 0), (0, 1))).ravel() for a, b in pairwise(sizes)]
        )
        signals, slopes = (signal_rows(rows.X[: self.batch], sizes) for _ in range(2))
        inputs, result = signals[: sizes[0]].T, np.empty_like(weights)

        def gradient(X: np.ndarray, y: np.ndarray) -> np.ndarray:
            inputs[: len(y)] = X
            mse_gradient(weights, sizes, signals, y, slopes, result)
            return result

        self._descend(weights, gradient, rows, rng)
        return Network.from_flat(weights, sizes, "relu")
