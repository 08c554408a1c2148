"""Slime mould algorithm: poor agents oscillate about the best point, and good ones contract."""

from dataclasses import dataclass

import numpy as np

from repro.compiled import compiled
from repro.optimizers import Array, Batches, Optimizer, Run
from repro.optimizers.operators import ranked
from repro.settings import Share, setting


@dataclass(frozen=True)
class SlimeMould(Optimizer):
    name = "sma"
    title = "slime mould algorithm"
    reference = "Li et al. 2020"

    restart_rate: Share = setting(0.03, "z, the chance that an agent starts afresh")

    def search(self, run: Run, rng: np.random.Generator) -> Batches:
        mould = run.uniform(self.population)
        sides = np.where(np.arange(self.population) < self.population // 2, 1, -1)
        for _ in run.schedule():
            mould, fitness = ranked(mould, (yield mould))  # Eq. 2.6
            fitness = fitness.clip(-1e300, 1e300)
            lag = (fitness - fitness[0]) / (fitness[-1] - fitness[0] or 1)
            pulls = sides * np.log10(1 + lag)  # Eq. 2.5
            chances = np.tanh(np.abs(fitness - run.best_fitness))  # p, Eq. 2.2
            left = max(1 - run.spent / self.budget, 0)
            _ooze(mould, run.best, pulls, chances, left, rng.random((*mould.shape, 5)))
            afresh = rng.random(self.population) < self.restart_rate  # Eq. 2.7
            mould[afresh] = run.uniform(afresh.sum())


@compiled()
def _ooze(
    mould: Array, best: Array, pulls: Array, chances: Array, left: float, draws: Array
) -> None:
    """Eq. 2.1. Agents move in order, so a later one may follow where an earlier has gone."""
    count, reach = len(mould), np.arctanh(left)  # a, Eq. 2.4
    for i in range(count):
        for j in range(mould.shape[1]):
            draw = draws[i, j]
            swing = 2 * draw[0] - 1
            if draw[1] < chances[i]:
                first, second = mould[int(draw[2] * count), j], mould[int(draw[3] * count), j]
                weight = 1 + draw[4] * pulls[i]
                mould[i, j] = best[j] + reach * swing * (weight * first - second)  # vb, Eq. 2.3
            else:
                mould[i, j] *= left * swing
