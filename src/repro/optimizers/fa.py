"""Firefly algorithm: each firefly moves towards every brighter one, the more so the nearer."""

import math
from dataclasses import dataclass

import numpy as np

from repro.compiled import compiled
from repro.optimizers import Array, Batches, Optimizer, Run
from repro.optimizers.operators import NOISE_UNIT, Noise, noise, ranked
from repro.settings import NonNegative, Share, setting

_COOLING = 1e-4 / 0.9  # what is left of the random step at the end of the budget


@dataclass(frozen=True)
class Fireflies(Optimizer):
    name = "fa"
    title = "firefly algorithm"
    reference = "Yang 2009"
    minimum_population = 2

    alpha: NonNegative = setting(0.5, "the first random step, as a share of the box's width")
    beta0: NonNegative = setting(1.0, "the attraction at no distance")
    beta_min: Share = setting(0.2, "the attraction from afar")
    gamma: NonNegative = setting(1.0, "how fast attraction fades with the squared distance")

    def search(self, run: Run, rng: np.random.Generator) -> Batches:
        flies = run.uniform(self.population)
        for _ in run.schedule():
            flies, fitness = ranked(flies, (yield flies))
            steps = self.alpha * _COOLING ** (run.spent / self.budget) * run.width / 2
            # The brightest stays. Each other follows those that are brighter, and have moved.
            for i, brighter in enumerate(fitness.searchsorted(fitness).tolist()):
                draws = noise(rng, brighter, run.dimensions)
                _follow(flies[i], flies, self.beta0, self.beta_min, self.gamma, steps, draws)


@compiled()
def _follow(
    fly: Array, flies: Array, beta0: float, least: float, gamma: float, steps: Array, draws: Noise
) -> None:
    for k in range(len(draws)):
        squared = 0.0
        for j in range(len(fly)):
            squared += (flies[k, j] - fly[j]) ** 2
        attraction = least + (beta0 - least) * math.exp(-gamma * squared)
        for j in range(len(fly)):
            fly[j] += attraction * (flies[k, j] - fly[j]) + steps[j] * NOISE_UNIT * draws[k, j]
