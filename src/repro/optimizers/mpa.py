"""Marine predators algorithm: Brownian moves early, Lévy moves late, and a memory of places."""

import numpy as np

from repro.compiled import compiled
from repro.optimizers import Array, Batches, Optimizer, Run
from repro.optimizers.operators import levy, settle

_FADS = 0.2  # the chance that fish aggregating devices act, on the population and on a coordinate


class MarinePredators(Optimizer):
    name = "mpa"
    title = "marine predators algorithm"
    reference = "Faramarzi et al. 2020"

    def search(self, run: Run, rng: np.random.Generator) -> Batches:
        prey = run.uniform(self.population)
        memory, memory_fitness = prey.copy(), np.full(self.population, np.inf)
        half = self.population // 2
        for tau in run.schedule():
            settle(prey, (yield prey), memory, memory_fitness)

            # 1. Three phases. As in the authors' code, tau = 1/3 exactly belongs to the last.
            factor = (1 - tau) ** (2 * tau)  # CF
            if tau < 1 / 3:  # Eq. 12
                _forage(prey, run.best, rng.standard_normal(prey.shape), rng.random(prey.shape))
            elif 1 / 3 < tau < 2 / 3:  # Eqs. 13 and 14
                first, rest = prey[:half], prey[half:]
                _forage(first, run.best, 0.05 * levy(rng, *first.shape), rng.random(first.shape))
                _pursue(rest, run.best, rng.standard_normal(rest.shape), factor)
            else:  # Eq. 15
                _pursue(prey, run.best, 0.05 * levy(rng, *prey.shape), factor)
            settle(prey, (yield prey), memory, memory_fitness)

            # 2. Eq. 16: long jumps on some coordinates, or a drift along the gap between two.
            if rng.random() < _FADS:
                prey += factor * run.uniform(self.population) * (rng.random(prey.shape) < _FADS)
            else:
                drift = prey.take(rng.permutation(self.population), axis=0)
                drift -= prey.take(rng.permutation(self.population), axis=0)
                drift *= _FADS + (1 - _FADS) * rng.random()
                prey += drift


@compiled()
def _forage(prey: Array, elite: Array, steps: Array, draws: Array) -> None:
    for i in range(prey.shape[0]):
        for j in range(prey.shape[1]):
            prey[i, j] += 0.5 * draws[i, j] * steps[i, j] * (elite[j] - steps[i, j] * prey[i, j])


@compiled()
def _pursue(prey: Array, elite: Array, steps: Array, factor: float) -> None:
    for i in range(prey.shape[0]):
        for j in range(prey.shape[1]):
            gap = steps[i, j] * elite[j] - prey[i, j]
            prey[i, j] = elite[j] + 0.5 * factor * steps[i, j] * gap
