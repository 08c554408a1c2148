"""Biogeography-based optimization: poor habitats take features from good ones."""

import math
from dataclasses import dataclass

import numpy as np

from repro.compiled import compiled
from repro.optimizers import Array, Batches, Optimizer, Run
from repro.optimizers.operators import nearest, ranked
from repro.settings import Share, impossible, setting

_MIGRATION_STEP = 0.9  # of the way to the donor's value
_MUTATION_SIGMA = 0.02  # of the box's width


@dataclass(frozen=True)
class Biogeography(Optimizer):
    name = "bbo"
    title = "biogeography-based optimization"
    reference = "Simon 2008"
    minimum_population = 3

    elite_share: Share = setting(0.2, "share of the old habitats kept in each iteration")
    mutation_rate: Share = setting(0.1, "chance that a coordinate mutates")

    def __post_init__(self) -> None:
        super().__post_init__()
        if nearest(self.elite_share * self.population) == self.population:
            reason = f"bbo would never replace any of its {self.population} habitats"
            raise impossible("optimizer.elite_share", self.elite_share, reason)

    def search(self, run: Run, rng: np.random.Generator) -> Batches:
        kept = nearest(self.elite_share * self.population)
        habitats = run.uniform(self.population)
        habitats, fitness = ranked(habitats, (yield habitats))
        for _ in run.schedule():
            # 1. Migration, then mutation, each coordinate on its own.
            new = habitats.copy()
            _migrate(new, habitats, rng.random(new.shape))
            mutated = (rng.random(new.size) < self.mutation_rate).nonzero()[0]
            sigma = _MUTATION_SIGMA * run.width[mutated % run.dimensions]
            new.ravel()[mutated] += sigma * rng.standard_normal(len(mutated))

            # 2. The best old habitats stay, and the best new ones fill the other places.
            habitats[kept:], fitness[kept:] = ranked(new, (yield new), self.population - kept)
            habitats, fitness = ranked(habitats, fitness)


@compiled(error_model="numpy")
def _migrate(new: Array, habitats: Array, draws: Array) -> None:
    """Rank i, from 0, immigrates with chance i / (N - 1) and emigrates with weight N - 1 - i."""
    last = len(habitats) - 1
    for i in range(1, last + 1):
        immigration, weight = i / last, last - i
        # A lottery in which weight w holds the w tickets from w (w - 1) / 2, less habitat i's.
        first_held, tickets = weight * (weight - 1) // 2, last * (last + 1) // 2 - weight
        for j in range(habitats.shape[1]):
            # A draw below the immigration rate is still uniform, so it also picks the ticket.
            ticket = min(int(draws[i, j] * (tickets / immigration)), tickets - 1)
            ticket += weight if ticket >= first_held else 0
            donor = last - int((1 + math.sqrt(1 + 8 * ticket)) / 2)
            step = _MIGRATION_STEP if draws[i, j] < immigration else 0.0
            new[i, j] += step * (habitats[donor, j] - habitats[i, j])
