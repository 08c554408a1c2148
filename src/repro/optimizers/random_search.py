"""Random search: the control that any other optimizer should beat."""

import numpy as np

from repro.optimizers import Batches, Optimizer, Run


class RandomSearch(Optimizer):
    name = "random"
    title = "random search"

    def search(self, run: Run, rng: np.random.Generator) -> Batches:
        for _ in run.schedule():
            yield run.uniform(self.population)
