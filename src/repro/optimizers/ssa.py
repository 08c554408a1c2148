"""Salp swarm algorithm: leaders scatter around the best point, and a chain follows them."""

import math

import numpy as np

from repro.compiled import compiled
from repro.optimizers import Array, Batches, Optimizer, Run
from repro.optimizers.operators import NOISE_UNIT, Noise, noise


class SalpSwarm(Optimizer):
    name = "ssa"
    title = "salp swarm algorithm"
    reference = "Mirjalili et al. 2017"
    minimum_population = 2

    def search(self, run: Run, rng: np.random.Generator) -> Batches:
        salps = run.uniform(self.population)
        for _ in run.schedule():
            yield salps
            # Eq. 3.2. It counts from 1, so its l / T is the share spent after the coming batch.
            reach = 2 * math.exp(-((4 * (run.spent + self.population) / self.budget) ** 2))
            draws = noise(rng, self.population // 2, run.dimensions)
            _swim(salps, run.best, reach, draws, run.low, run.width)


@compiled()
def _swim(salps: Array, food: Array, reach: float, draws: Noise, low: Array, width: Array) -> None:
    leaders, dimensions = draws.shape
    for i in range(leaders):  # x = g ± c (lb + U W): one draw gives both the sign and U
        for j in range(dimensions):
            draw = NOISE_UNIT * draws[i, j]
            salps[i, j] = food[j] + math.copysign(reach, draw) * (low[j] + abs(draw) * width[j])
    for i in range(leaders, len(salps)):  # Eq. 3.4: halfway to the salp ahead, already moved
        for j in range(dimensions):
            salps[i, j] = (salps[i, j] + salps[i - 1, j]) / 2
