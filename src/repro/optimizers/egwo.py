"""Enhanced grey wolf optimizer: only the alpha leads, and the stride is random."""

import numpy as np

from repro.optimizers import Batches, Optimizer, Run
from repro.optimizers.gwo import encircle
from repro.optimizers.operators import noise


class EnhancedGreyWolf(Optimizer):
    name = "egwo"
    title = "enhanced grey wolf optimizer"
    reference = "Joshi and Arora 2017"

    def search(self, run: Run, rng: np.random.Generator) -> Batches:
        wolves = run.uniform(self.population)
        for _ in run.schedule():
            yield wolves
            a = rng.random()  # one draw for the whole pack, where gwo lowers it from 2 to 0
            # Eq. 8 of Bardhan et al. 2024, with two independent random vectors.
            encircle(wolves, run.best[None], a, noise(rng, self.population, 2, run.dimensions))
