"""Particle swarm whose neighbourhood and inertia adapt, after MATLAB's `particleswarm`."""

from dataclasses import dataclass

import numpy as np

from repro.optimizers import Array, Batches, Indices, Optimizer, Run
from repro.settings import Count, NonNegative, setting

_LEAST_INERTIA, _MOST_INERTIA = 0.1, 1.1
_FEW_SETBACKS, _MANY_SETBACKS = 2, 5  # inertia doubles below the first, and halves above the second


@dataclass(frozen=True)
class AdaptiveSwarm(Optimizer):
    name = "pso_adaptive"
    title = "adaptive particle swarm optimization"
    reference = "MathWorks particleswarm"
    minimum_population = 2

    c1: NonNegative = setting(1.49, "pull towards the particle's own best point")
    c2: NonNegative = setting(1.49, "pull towards its neighbourhood's best point")
    stall_iterations: Count | None = setting(
        None, "stop after this many iterations without progress; MATLAB uses 20"
    )
    stall_tolerance: NonNegative = setting(1e-6, "a relative gain up to this counts as no progress")

    def search(self, run: Run, rng: np.random.Generator) -> Batches:
        particles = run.uniform(self.population)
        velocities = rng.uniform(-1, 1, particles.shape) * run.width
        personal_fitness = yield particles
        personal_best = particles.copy()
        neighbours = fewest_neighbours = max(2, self.population // 4)
        inertia, setbacks = _MOST_INERTIA, 0
        for _ in run.schedule():
            # 1. Fly towards the particle's own best and its neighbourhood's. Stop at a wall.
            local_best = personal_best[_best_neighbours(personal_fitness, neighbours, rng)]
            velocities *= inertia
            velocities += self.c1 * rng.random(particles.shape) * (personal_best - particles)
            velocities += self.c2 * rng.random(particles.shape) * (local_best - particles)
            particles += velocities
            velocities[(particles < run.low) | (particles > run.high)] = 0

            previous_best = run.best_fitness
            fitness = yield particles
            improved = fitness < personal_fitness
            personal_best[improved] = particles[improved]
            personal_fitness[improved] = fitness[improved]

            # 2. Without progress, widen the neighbourhood and in time lower the inertia.
            if run.best_fitness < previous_best:
                setbacks, neighbours = max(0, setbacks - 1), fewest_neighbours
            else:
                setbacks += 1
                neighbours = min(self.population, neighbours + fewest_neighbours)
            if setbacks < _FEW_SETBACKS:
                inertia = min(_MOST_INERTIA, inertia * 2)
            elif setbacks > _MANY_SETBACKS:
                inertia = max(_LEAST_INERTIA, inertia / 2)
            if self._stalled(run):
                return

    def _stalled(self, run: Run) -> bool:
        window = self.stall_iterations
        if window is None or self.evaluations or run.iteration < window:
            return False
        oldest = run.history[-max(1, window - 1)]  # the current iteration is not in it yet
        return oldest - run.best_fitness <= self.stall_tolerance * max(1, abs(run.best_fitness))


def _best_neighbours(fitness: Array, neighbours: int, rng: np.random.Generator) -> Indices:
    """For each particle, the fittest of itself and `neighbours` - 1 others drawn at random."""
    order = fitness.argsort(kind="stable")
    # Only the best rank drawn matters, so sample that: P(no rank up to r is among those drawn).
    others_left = np.arange(len(order) - 1, 0, -1)
    all_missed = np.cumprod(np.maximum(0, 1 - (neighbours - 1) / others_left))
    best_drawn = (1 - all_missed).searchsorted(rng.random(len(order)), side="right")
    best = np.empty_like(order)
    best[order] = order[np.minimum(best_drawn, np.arange(len(order)))]
    return best
