"""Whale optimization: each whale closes in on the best point, spirals to it, or follows another."""

import math

import numpy as np

from repro.compiled import compiled
from repro.optimizers import Array, Batches, Optimizer, Run


class Whales(Optimizer):
    name = "woa"
    title = "whale optimization algorithm"
    reference = "Mirjalili and Lewis 2016"

    def search(self, run: Run, rng: np.random.Generator) -> Batches:
        whales = run.uniform(self.population)
        for tau in run.schedule():
            yield whales
            _swim(whales, run.best, tau, rng.random((len(whales), 4)), rng.random(whales.shape))


@compiled()
def _swim(whales: Array, best: Array, tau: float, draws: Array, picks: Array) -> None:
    """As in the authors' code, A, C and l are one number a whale, and l reaches down to -2."""
    for i in range(len(whales)):
        stride = 2 * (1 - tau) * (2 * draws[i, 0] - 1)  # A, Eq. 2.3
        emphasis = 2 * draws[i, 1]  # C, Eq. 2.4
        turn = 1 - (2 + tau) * draws[i, 2]  # l
        spiral = math.exp(turn) * math.cos(2 * math.pi * turn)
        for j in range(whales.shape[1]):
            if draws[i, 3] >= 0.5:  # Eqs. 2.5 and 2.6
                whales[i, j] = best[j] + spiral * abs(best[j] - whales[i, j])
            else:  # Eqs. 2.1 and 2.2 around the best point; 2.7 and 2.8 around any whale
                guide = best[j] if abs(stride) < 1 else whales[int(picks[i, j] * len(whales)), j]
                whales[i, j] = guide - stride * abs(emphasis * guide - whales[i, j])
