"""Equilibrium optimizer: each particle relaxes towards one of the best points, or their mean."""

from dataclasses import dataclass

import numpy as np

from repro.optimizers import Batches, Optimizer, Run
from repro.optimizers.operators import indices, ranked, settle
from repro.settings import NonNegative, Share, setting

_CANDIDATES = 4  # the best points in the pool, beside their mean


@dataclass(frozen=True)
class Equilibrium(Optimizer):
    name = "eo"
    title = "equilibrium optimizer"
    reference = "Faramarzi et al. 2020b"

    a1: NonNegative = setting(2.0, "how far particles explore")
    a2: NonNegative = setting(1.0, "how soon they settle")
    generation_probability: Share = setting(0.5, "GP, the chance of a move without generation")

    def search(self, run: Run, rng: np.random.Generator) -> Batches:
        size = self.population
        particles = run.uniform(size)
        memory, memory_fitness = particles.copy(), np.full(size, np.inf)
        for tau in run.schedule():
            settle(particles, (yield particles), memory, memory_fitness)
            best, _ = ranked(memory, memory_fitness, _CANDIDATES)
            pool = np.vstack([best, best.mean(axis=0)])

            time = (1 - tau) ** (self.a2 * tau)  # Eq. 9
            goals, turnover = pool[indices(rng, size, len(pool))], 1 - rng.random(particles.shape)
            signs = np.sign(rng.random(particles.shape) - 0.5)
            decay = self.a1 * signs * np.expm1(-turnover * time)  # F, Eq. 11
            r1, r2 = rng.random((2, size, 1))
            control = np.where(r2 >= self.generation_probability, 0.5 * r1, 0)  # GCP, Eq. 15
            generation = control * (goals - turnover * particles) * decay  # G, Eqs. 13 and 14
            # Eq. 16
            particles = goals + (particles - goals) * decay + generation / turnover * (1 - decay)
