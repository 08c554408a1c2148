"""Shuffled frog-leaping algorithm: in each memeplex, the worst of a few frogs leaps."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from repro.compiled import compiled
from repro.optimizers import Array, Batches, Indices, Optimizer, Run
from repro.optimizers.operators import nearest, ranked
from repro.settings import Count, setting

# A leap is up to three tries: towards the best parent, towards the best frog, and anywhere.
_TO_PARENT, _TO_LEADER, _ANYWHERE = range(3)
_TRIES = 3


@dataclass(frozen=True)
class FrogLeaping(Optimizer):
    name = "sfla"
    title = "shuffled frog-leaping algorithm"
    reference = "Yarpiz YPEA109"

    memeplexes: Count = setting(3, "groups that the population is dealt into")
    parents: Annotated[Count, Field(ge=2)] | None = setting(
        None, "frogs drawn for each step; null: 30% of a memeplex, at least 2"
    )
    offspring: Count = setting(3, "leaps among each set of parents")
    steps: Count = setting(5, "sets of parents a memeplex draws between shuffles")

    @property
    def minimum_population(self) -> int:
        return self.memeplexes * (self.parents or 2)

    def search(self, run: Run, rng: np.random.Generator) -> Batches:
        memeplexes = self.memeplexes
        parents = self.parents or max(2, nearest(0.3 * (self.population // memeplexes)))
        # Frogs are dealt out by rank, so memeplex k holds rows k, k + m, k + 2m and so on.
        sizes = [len(range(k, self.population, memeplexes)) for k in range(memeplexes)]
        weights = np.subtract.outer(sizes, np.arange(sizes[0]))[:, None, :]  # n, n - 1, ..., 1
        tries = np.empty((memeplexes, run.dimensions))
        batches = [tries[:count] for count in range(memeplexes + 1)]
        box = np.array([run.low, run.high])

        frogs = run.uniform(self.population)
        fitness = yield frogs
        for _ in run.schedule():
            frogs, fitness = ranked(frogs, fitness)
            # 1. Each step's parents. The largest of weight / Exp(1) are a weighted draw
            # without replacement.
            keys = weights / rng.standard_exponential((memeplexes, self.steps, sizes[0]))
            families = _families(keys, parents, self.offspring)

            # 2. The leaps. A memeplex's tries depend on each other, but memeplexes do not,
            # so a batch holds the next try of each.
            marks = _landmarks(frogs, memeplexes, box)
            draws = rng.random((memeplexes, _TRIES * families.shape[1], run.dimensions))
            tally, found = np.zeros((2, memeplexes), np.intp), fitness[:0]
            while count := _leap(tries, found, tally, frogs, fitness, families, marks, draws):
                found = yield batches[count]


@compiled()
def _families(keys: Array, parents: int, offspring: int) -> Indices:
    """For each memeplex and leap, the frogs with the largest keys. It overwrites those."""
    memeplexes, steps = keys.shape[:2]
    families = np.empty((memeplexes, steps * offspring, parents), np.intp)
    for k in range(memeplexes):
        for step in range(steps):
            for parent in range(parents):
                slot = keys[k, step].argmax()
                keys[k, step, slot] = -1.0
                for leap in range(step * offspring, (step + 1) * offspring):
                    families[k, leap, parent] = k + memeplexes * slot
    return families


@compiled()
def _landmarks(frogs: Array, memeplexes: int, box: Array) -> Array:
    """The low and high corner of each memeplex's hull, then of the best frog, then of the box."""
    marks = np.empty((memeplexes + 2, 2, frogs.shape[1]))
    for j in range(frogs.shape[1]):
        for k in range(memeplexes):
            marks[k, 0, j] = marks[k, 1, j] = frogs[k, j]
            for frog in range(k, len(frogs), memeplexes):
                marks[k, 0, j] = min(marks[k, 0, j], frogs[frog, j])
                marks[k, 1, j] = max(marks[k, 1, j], frogs[frog, j])
        for side in range(2):
            marks[-2, side, j], marks[-1, side, j] = frogs[0, j], box[side, j]
    return marks


@compiled(allocates=False)
def _leap(
    tries: Array,
    try_fitness: Array,
    tally: Indices,
    frogs: Array,
    fitness: Array,
    families: Indices,
    marks: Array,
    draws: Array,
) -> int:
    """Settle the last tries and make the next. Calls and their arrays cost more than the work."""
    turns, leapers = tally[0], tally[1]
    _accept(tries, try_fitness, leapers, turns, frogs, fitness)
    plan = (families, marks[-2, 0], marks[:-2], marks[-1], draws)
    return _propose(tries, leapers, turns, frogs, fitness, plan)


@compiled(allocates=False)
def _propose(
    tries: Array, leapers: Indices, turns: Indices, frogs: Array, fitness: Array, plan: tuple
) -> int:
    """Fill in the next try of each memeplex that has one left, and return their number.

    `turns` counts each memeplex's tries, three to a leap, skipped ones included. `plan` holds
    what stays the same between two shuffles.
    """
    families, leader, hulls, box, draws = plan
    count = 0
    for k in range(len(turns)):
        while turns[k] < draws.shape[1]:
            leap, attempt = turns[k] // _TRIES, turns[k] % _TRIES
            best = worst = families[k, leap, 0]
            for frog in families[k, leap]:
                if fitness[frog] < fitness[best]:
                    best = frog
                if fitness[frog] >= fitness[worst]:
                    worst = frog

            draw, inside = draws[k, turns[k]], True
            if attempt == _ANYWHERE:
                for j in range(len(draw)):
                    tries[count, j] = hulls[k, 0, j] + draw[j] * (hulls[k, 1, j] - hulls[k, 0, j])
            else:
                target = frogs[best] if attempt == _TO_PARENT else leader
                for j in range(len(draw)):
                    place = frogs[worst, j] + 2 * draw[j] * (target[j] - frogs[worst, j])
                    inside &= (box[0, j] <= place) & (place <= box[1, j])
                    tries[count, j] = place
            if inside:
                leapers[count] = worst
                count += 1
                break
            turns[k] += 1  # a try outside the box fails without being evaluated
    return count


@compiled(allocates=False)
def _accept(
    tries: Array, try_fitness: Array, leapers: Indices, turns: Indices, frogs: Array, fitness: Array
) -> None:
    """A try that is better, or is the last, moves its frog and ends the leap."""
    for i in range(len(try_fitness)):
        frog = leapers[i]
        k = frog % len(turns)
        attempt = turns[k] % _TRIES
        if try_fitness[i] < fitness[frog] or attempt == _ANYWHERE:
            fitness[frog] = try_fitness[i]
            for j in range(frogs.shape[1]):
                frogs[frog, j] = tries[i, j]
            turns[k] += _TRIES - attempt
        else:
            turns[k] += 1
