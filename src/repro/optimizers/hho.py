"""Harris hawks optimization: hawks explore, then close in on the rabbit, the best point so far."""

from collections.abc import Generator

import numpy as np

from repro.compiled import compiled
from repro.optimizers import Array, Batches, Mask, Optimizer, Run
from repro.optimizers.operators import levy


class HarrisHawks(Optimizer):
    name = "hho"
    title = "Harris hawks optimization"
    reference = "Heidari et al. 2019"

    def search(self, run: Run, rng: np.random.Generator) -> Batches:
        hawks = run.uniform(self.population)
        for tau in run.schedule():
            fitness = yield hawks
            hawks = yield from hunt(hawks, fitness, tau, run, rng)


def hunt(
    hawks: Array, fitness: Array, tau: float, run: Run, rng: np.random.Generator
) -> Generator[Array, Array, Array]:
    """Return the hawks' next places. All move from one snapshot, so dives take two batches."""
    centre, draws = hawks.sum(axis=0) / len(hawks), rng.random((len(hawks), 6))
    moved, diving = _move(hawks, centre, run.best, tau, draws, run.low, run.width)

    # A dive must improve on the hawk's place; failing that, the same dive plus a Lévy flight.
    divers = diving.nonzero()[0]
    dives = moved[divers]
    missed = (yield dives) >= fitness[divers]
    moved[divers] = dives
    divers, dives = divers[missed], dives[missed]
    dives += rng.random(dives.shape) * levy(rng, *dives.shape)
    missed = (yield dives) >= fitness[divers]
    moved[divers] = np.where(missed[:, None], hawks[divers], dives)
    return moved


@compiled()
def _move(
    hawks: Array, centre: Array, rabbit: Array, tau: float, draws: Array, low: Array, width: Array
) -> tuple[Array, Mask]:
    """Return where each hawk would go, and whether that move is a dive."""
    count, dimensions = hawks.shape
    moved, diving = np.empty_like(hawks), np.zeros(count, np.bool_)
    for i in range(count):
        energy = 2 * (1 - tau) * (2 * draws[i, 0] - 1)  # E, the rabbit's energy to escape
        jump = 2 * draws[i, 1]  # J
        heads, r1, r2 = draws[i, 2] < 0.5, draws[i, 3], draws[i, 4]
        hawk, other = hawks[i], hawks[int(draws[i, 5] * count)]
        exploring, soft = abs(energy) >= 1, abs(energy) >= 0.5
        diving[i] = not exploring and not heads
        for j in range(dimensions):
            if exploring and heads:  # Eq. 1: perch by another hawk
                place = other[j] - r1 * abs(other[j] - 2 * r2 * hawk[j])
            elif exploring:  # Eq. 1: perch anywhere in the group's range
                place = rabbit[j] - centre[j] - r1 * (low[j] + r2 * width[j])
            elif soft and heads:  # Eq. 4: soft besiege
                place = rabbit[j] - hawk[j] - energy * abs(jump * rabbit[j] - hawk[j])
            elif soft:  # Eq. 10: soft besiege with a dive
                place = rabbit[j] - energy * abs(jump * rabbit[j] - hawk[j])
            elif heads:  # Eq. 6: hard besiege
                place = rabbit[j] - energy * abs(rabbit[j] - hawk[j])
            else:  # Eq. 11: hard besiege with a dive
                place = rabbit[j] - energy * abs(jump * rabbit[j] - centre[j])
            moved[i, j] = place
    return moved, diving
