"""Improved Harris hawks: hho plus a mutation of the rabbit, reconstructed from a description."""

from dataclasses import dataclass

import numpy as np

from repro.optimizers import Batches, Optimizer, Run
from repro.optimizers.hho import hunt
from repro.optimizers.operators import at_least_one, distinct, indices, nearest
from repro.settings import Share, Whole, setting


@dataclass(frozen=True)
class ImprovedHarrisHawks(Optimizer):
    name = "ihho"
    title = "improved Harris hawks optimization (reconstructed)"
    reference = "Bardhan et al. 2022"

    mutants: Whole | None = setting(
        None, "mutants of the best point an iteration; null: 5% of the population, at least 1"
    )
    mutation_rate: Share = setting(
        0.001, "share of the coordinates that a mutant changes, at least one"
    )

    def search(self, run: Run, rng: np.random.Generator) -> Batches:
        count = max(1, nearest(0.05 * self.population)) if self.mutants is None else self.mutants
        changes = at_least_one(self.mutation_rate * run.dimensions)
        velocities = np.zeros((count, run.dimensions))
        rows = np.arange(count)[:, None]
        hawks = run.uniform(self.population)
        for tau in run.schedule():
            fitness = yield hawks

            # 1. For Eq. 29: as in a particle swarm, each velocity is drawn towards a random hawk.
            guides = hawks[indices(rng, count, self.population)]
            velocities *= 0.9 - 0.5 * tau
            velocities += 2 * rng.random(velocities.shape) * (guides - run.best)

            # 2. It moves a few coordinates of the rabbit. A better mutant becomes the rabbit.
            mutants = run.best[None].repeat(count, axis=0)
            columns = distinct(rng, count, changes, run.dimensions)
            mutants[rows, columns] += velocities[rows, columns]
            yield mutants

            hawks = yield from hunt(hawks, fitness, tau, run, rng)
