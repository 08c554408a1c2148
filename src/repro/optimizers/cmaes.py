"""CMA-ES, from the `cmaes` library: the baseline that a new optimizer has to beat."""

from dataclasses import dataclass

import numpy as np

from repro.optimizers import Batches, Optimizer, Run
from repro.settings import Portion, setting

_MOST_FOR_FULL_COVARIANCE = 100  # each of the library's samples costs the cube of this


@dataclass(frozen=True)
class CovarianceAdaptation(Optimizer):
    name = "cmaes"
    title = "covariance matrix adaptation evolution strategy"
    reference = "Nomura et al. 2026"
    minimum_population = 4

    sigma: Portion = setting(0.25, "the first step, as a share of the box's width")

    def search(self, run: Run, rng: np.random.Generator) -> Batches:
        from cmaes import CMA, SepCMA

        kind = CMA if run.dimensions <= _MOST_FOR_FULL_COVARIANCE else SepCMA
        strategy: CMA | SepCMA | None = None
        for _ in run.schedule():
            if strategy is None or strategy.should_stop():
                start, seed = rng.uniform(0.25, 0.75, run.dimensions), int(rng.integers(2**31))
                strategy = kind(start, self.sigma, seed=seed, population_size=self.population)
            samples = np.array([strategy.ask() for _ in range(self.population)])
            # Mirrored into the box, since clipped samples would bias the covariance.
            fitness = yield run.low + run.width * np.abs((samples + 1) % 2 - 1)
            strategy.tell([*zip(samples, fitness.clip(-1e300, 1e300).tolist(), strict=True)])
