"""Particle swarm: each particle is drawn to its own best point and to the swarm's."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from repro.compiled import compiled
from repro.optimizers import Array, Batches, Optimizer, Run
from repro.optimizers.operators import NOISE_UNIT, Noise, noise
from repro.settings import NonNegative, setting

_SPEED_LIMIT = 0.1  # of the box's width


@dataclass(frozen=True)
class ParticleSwarm(Optimizer):
    name = "pso"
    title = "particle swarm optimization"
    reference = "Kennedy and Eberhart 1995"

    c1: NonNegative = setting(1.5, "pull towards the particle's own best point")
    c2: NonNegative = setting(2.0, "pull towards the swarm's best point")
    inertia: Literal["damped", "linear"] = setting(
        "damped", "damped: 0.99^t; linear: from 0.9 to 0.4 over the budget"
    )
    synchronous: bool = setting(False, "true moves the whole swarm in one batch, which is faster")

    def search(self, run: Run, rng: np.random.Generator) -> Batches:
        particles = run.uniform(self.population)
        velocities = np.zeros_like(particles)
        personal_fitness = yield particles
        personal_best = particles.copy()
        fitness = np.empty(self.population)
        # In order, a particle already follows a best point found earlier in the same iteration.
        size = self.population if self.synchronous else 1
        groups = [slice(start, start + size) for start in range(0, self.population, size)]
        rules = (self.c1, self.c2, run.low, run.high)
        for tau in run.schedule():
            velocities *= 0.99**run.iteration if self.inertia == "damped" else 0.9 - 0.5 * tau
            draws = noise(rng, self.population, 2, run.dimensions)
            for group in groups:
                moving = particles[group]
                _fly(moving, velocities[group], personal_best[group], run.best, draws[group], rules)
                fitness[group] = yield moving
            improved = fitness < personal_fitness
            personal_best[improved] = particles[improved]
            personal_fitness[improved] = fitness[improved]


@compiled()
def _fly(
    particles: Array, speeds: Array, personal_best: Array, best: Array, draws: Noise, rules: tuple
) -> None:
    """Move each particle. `rules` holds the two pulls and the box's corners."""
    c1, c2, low, high = rules
    for i in range(particles.shape[0]):
        for j in range(particles.shape[1]):
            x = particles[i, j]
            # v += c1 U (p - x) + c2 U (g - x), within the speed limit
            v = speeds[i, j]
            v += c1 * (1 + NOISE_UNIT * draws[i, 0, j]) / 2 * (personal_best[i, j] - x)
            v += c2 * (1 + NOISE_UNIT * draws[i, 1, j]) / 2 * (best[j] - x)
            limit = _SPEED_LIMIT * (high[j] - low[j])
            v = min(max(v, -limit), limit)
            x += v
            particles[i, j] = x
            speeds[i, j] = -v if (x < low[j]) | (x > high[j]) else v  # bounce off a wall
