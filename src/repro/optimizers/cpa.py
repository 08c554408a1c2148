"""Colony predation algorithm: agents share coordinates, then disperse, encircle or probe."""

import math

import numpy as np

from repro.compiled import compiled
from repro.optimizers import Array, Batches, Mask, Optimizer, Run


class ColonyPredation(Optimizer):
    name = "cpa"
    title = "colony predation algorithm"
    reference = "Tu et al. 2021"
    minimum_population = 2

    def search(self, run: Run, rng: np.random.Generator) -> Batches:
        agents = run.uniform(self.population)
        probing = np.zeros(self.population, np.bool_)
        for tau in run.schedule():
            yield agents
            _communicate(agents, run.best, tau, rng.random((run.dimensions, 3)))
            spots, draws = run.uniform(self.population), rng.random((self.population, 4))
            _hunt(agents, probing, run.best, tau, spots, draws)

            # A prober tries one point for each coordinate j, x_j U, and must take the best.
            for i in probing.nonzero()[0]:
                probes = rng.random((run.dimensions, run.dimensions))
                probes *= agents[i, :, None]
                fitness = yield probes
                agents[i] = probes[fitness.argmin()]


@compiled()
def _communicate(agents: Array, best: Array, tau: float, draws: Array) -> None:
    """In each column, move a random agent towards the mean of the two smallest values there."""
    count, dimensions = agents.shape
    for j in range(dimensions):
        smallest = second = np.inf
        for i in range(count):
            second = min(second, max(smallest, agents[i, j]))
            smallest = min(smallest, agents[i, j])
        agent, kept = agents[int(draws[j, 0] * count)], draws[j, 1]
        if draws[j, 2] < tau:
            for k in range(dimensions):
                agent[k] = best[k]
        agent[j] = kept * agent[j] + (1 - kept) * (smallest + second) / 2


@compiled()
def _hunt(
    agents: Array, probing: Mask, best: Array, tau: float, spots: Array, draws: Array
) -> None:
    a = math.exp(9 - 18 * tau)
    for i in range(len(agents)):
        strength = a * (1 - tau) * (2 * draws[i, 0] - 1)  # S
        heads, h, r = draws[i, 1] < 0.5, draws[i, 2], draws[i, 3]
        spiral = math.exp(h) * math.tan(math.pi * h / 4)
        near = abs(strength) < 2 * a / 3
        probing[i] = not near and not heads
        for j in range(agents.shape[1]):
            if near and heads:  # disperse the prey
                agents[i, j] = best[j] - strength * spots[i, j]
            elif near:  # encircle it
                agents[i, j] = best[j] - 2 * strength * abs(best[j] - agents[i, j]) * spiral
            elif heads:  # look for other prey
                agents[i, j] = spots[i, j] - strength * abs(2 * r * spots[i, j] - agents[i, j])
