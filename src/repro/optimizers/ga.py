"""Real-coded genetic algorithm, with a choice of survivors, selection, crossover and mutation."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from repro.optimizers import Array, Batches, Indices, Optimizer, Run
from repro.optimizers.operators import at_least_one, distinct, indices, nearest, ranked
from repro.settings import NonNegative, Share, impossible, setting

_SELECTION_PRESSURE = 8  # how strongly Boltzmann selection favours the fittest


@dataclass(frozen=True)
class Genetic(Optimizer):
    name = "ga"
    title = "genetic algorithm"
    reference = "Holland 1992"
    minimum_population = 2

    survivors: Literal["merge", "elite"] = setting(
        "merge", "merge: the best of parents and offspring; elite: the elite and all offspring"
    )
    elite_share: Share = setting(0.05, "with elite: share of the population kept unchanged")
    crossover_share: Share = setting(0.7, "children a generation, as a share of the population")
    mutant_share: Share = setting(
        0.3, "with merge: mutants a generation; with elite they fill the places left"
    )
    selection: Literal["boltzmann", "rank", "random"] = setting(
        "boltzmann", "boltzmann, rank or random"
    )
    crossover: Literal["blend", "uniform", "single_point"] = setting(
        "blend", "blend, uniform or single_point"
    )
    gamma: NonNegative = setting(0.4, "with blend: how far a child may lie beyond its parents")
    mutation: Literal["gauss", "fresh"] = setting(
        "gauss", "gauss: perturb a parent; fresh: a new random point"
    )
    mutation_rate: Share = setting(
        0.1, "with gauss: share of the coordinates changed, at least one"
    )
    sigma: NonNegative = setting(0.1, "with gauss: standard deviation of the change")
    sigma_scale: Literal["width", "shrinking", "absolute"] = setting(
        "width", "sigma is times the box's width, that shrinking to 0, or absolute"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        _, children, mutants = self.head_counts()
        if children + mutants == 0:
            key = "elite_share" if self.survivors == "elite" else "mutant_share"
            reason = f"ga would make no child and no mutant in a population of {self.population}"
            raise impossible(f"optimizer.{key}", getattr(self, key), reason)

    def head_counts(self) -> tuple[int, int, int]:
        """In each generation: the parents that may survive, the children and the mutants."""
        size = self.population
        if self.survivors == "merge":
            pairs = min(nearest(self.crossover_share * size / 2), size // 2)
            return size, 2 * pairs, nearest(self.mutant_share * size)
        elite = max(1, nearest(self.elite_share * size)) if self.elite_share else 0
        pairs = min(nearest(self.crossover_share * size), size - elite) // 2
        return elite, 2 * pairs, size - elite - 2 * pairs

    def search(self, run: Run, rng: np.random.Generator) -> Batches:
        kept, children, mutants = self.head_counts()
        members = run.uniform(self.population)
        fitness = yield members
        worst_seen = _largest_finite(fitness)
        members, fitness = ranked(members, fitness)
        for tau in run.schedule():
            parents = members.take(self._select(fitness, worst_seen, children, rng), axis=0)
            self._cross(parents[: children // 2], parents[children // 2 :], rng)
            mutated = self._mutants(members, mutants, tau, run, rng)
            pool = np.concatenate([members[:kept], parents, mutated])
            new_fitness = yield pool[kept:]
            worst_seen = max(worst_seen, _largest_finite(new_fitness))
            pool_fitness = np.concatenate([fitness[:kept], new_fitness])
            members, fitness = ranked(pool, pool_fitness, self.population)

    def _select(
        self, fitness: Array, worst_seen: float, count: int, rng: np.random.Generator
    ) -> Indices:
        """The ranks of `count` parents."""
        if self.selection == "random":
            return rng.permutation(self.population)[:count]
        if self.selection == "rank":
            weights = 1 / np.sqrt(np.arange(1, self.population + 1))
        elif worst_seen > 0 and np.isfinite(fitness[0]):
            weights = np.exp(-_SELECTION_PRESSURE * ((fitness - fitness[0]) / worst_seen))
        else:  # Boltzmann weights need a positive scale
            weights = np.ones(self.population)
        wheel = weights.cumsum()
        return wheel.searchsorted(rng.random(count) * wheel[-1])

    def _cross(self, mothers: Array, fathers: Array, rng: np.random.Generator) -> None:
        """Turn each pair into its two children, who exchange a share of each coordinate."""
        pairs, dimensions = mothers.shape
        exchange = fathers - mothers
        if self.crossover == "blend":
            exchange *= (1 + 2 * self.gamma) * rng.random(mothers.shape) - self.gamma
        elif self.crossover == "uniform":
            exchange *= rng.random(mothers.shape) < 0.5
        else:
            exchange *= np.arange(dimensions) > indices(rng, pairs, dimensions - 1)[:, None]
        mothers += exchange
        fathers -= exchange

    def _mutants(
        self, members: Array, count: int, tau: float, run: Run, rng: np.random.Generator
    ) -> Array:
        if self.mutation == "fresh":
            return run.uniform(count)
        mutants = members.take(indices(rng, count, self.population), axis=0)
        changes = at_least_one(self.mutation_rate * run.dimensions)
        columns = distinct(rng, count, changes, run.dimensions)
        steps = self.sigma * rng.standard_normal(columns.shape)
        if self.sigma_scale != "absolute":
            steps *= run.width[columns]
        if self.sigma_scale == "shrinking":
            steps *= 1 - tau
        mutants[np.arange(count)[:, None], columns] += steps
        return mutants


def _largest_finite(fitness: Array) -> float:
    return fitness.max(where=fitness < np.inf, initial=-np.inf)
