"""Grey wolf optimizer: each wolf moves to the mean of three points, one near each leader."""

import numpy as np

from repro.compiled import compiled
from repro.optimizers import Array, Batches, Optimizer, Run
from repro.optimizers.operators import NOISE_UNIT, Noise, noise


class GreyWolf(Optimizer):
    name = "gwo"
    title = "grey wolf optimizer"
    reference = "Mirjalili et al. 2014"

    def search(self, run: Run, rng: np.random.Generator) -> Batches:
        wolves = run.uniform(self.population)
        leaders = np.zeros((3, run.dimensions))  # alpha, beta, delta
        leader_fitness = np.full(3, np.inf)
        for tau in run.schedule():
            fitness = yield wolves
            _promote(wolves, fitness, leaders, leader_fitness)
            encircle(wolves, leaders, 2 * (1 - tau), noise(rng, self.population, 6, run.dimensions))


@compiled()
def _promote(wolves: Array, fitness: Array, leaders: Array, leader_fitness: Array) -> None:
    """As in the authors' code, a displaced leader is dropped, not demoted."""
    for i in range(len(wolves)):
        for rank in range(len(leaders)):
            if fitness[i] < leader_fitness[rank]:
                leader_fitness[rank] = fitness[i]
                for j in range(wolves.shape[1]):
                    leaders[rank, j] = wolves[i, j]
            if fitness[i] == leader_fitness[rank]:  # just promoted, or tied with this leader
                break


@compiled()
def encircle(wolves: Array, leaders: Array, a: float, draws: Noise) -> None:
    """Eqs. 3.5 to 3.7: x = the mean over leaders p of p - A |C p - x|."""
    count, dimensions = wolves.shape
    total = np.zeros(dimensions)
    weight = 1 / len(leaders)
    for i in range(count):
        for k in range(len(leaders)):
            for j in range(dimensions):
                stride = a * NOISE_UNIT * draws[i, 2 * k, j]  # A, Eq. 3.3
                emphasis = 1 + NOISE_UNIT * draws[i, 2 * k + 1, j]  # C, Eq. 3.4
                total[j] += leaders[k, j] - stride * abs(emphasis * leaders[k, j] - wolves[i, j])
        for j in range(dimensions):
            wolves[i, j] = weight * total[j]
            total[j] = 0.0
