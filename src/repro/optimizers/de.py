"""Differential evolution, in its rand/1/bin form."""

from dataclasses import dataclass

import numpy as np

from repro.optimizers import Batches, Optimizer, Run
from repro.optimizers.operators import distinct, indices
from repro.settings import Positive, Share, setting


@dataclass(frozen=True)
class DifferentialEvolution(Optimizer):
    name = "de"
    title = "differential evolution"
    reference = "Storn and Price 1997"
    minimum_population = 4

    weight: Positive = setting(0.5, "F, the scale of the difference between two agents")
    crossover_rate: Share = setting(0.9, "CR, the chance that a coordinate comes from the mutant")

    def search(self, run: Run, rng: np.random.Generator) -> Batches:
        size = self.population
        agents = run.uniform(size)
        fitness = yield agents
        rows = np.arange(size)
        for _ in run.schedule():
            # 1. v = x_a + F (x_b - x_c), from three different agents other than this one.
            others = (rows + 1 + distinct(rng, size, 3, size - 1).T) % size
            base, plus, minus = agents.take(others, axis=0)
            trials = base + self.weight * (plus - minus)

            # 2. A coordinate beyond a bound goes halfway from the agent to that bound.
            np.copyto(trials, (agents + run.low) / 2, where=trials < run.low)
            np.copyto(trials, (agents + run.high) / 2, where=trials > run.high)

            # 3. Binomial crossover, which takes at least one coordinate of v.
            inherited = rng.random(agents.shape) >= self.crossover_rate
            inherited[rows, indices(rng, size, run.dimensions)] = False
            np.copyto(trials, agents, where=inherited)

            trial_fitness = yield trials
            accepted = trial_fitness <= fitness
            agents[accepted], fitness[accepted] = trials[accepted], trial_fitness[accepted]
