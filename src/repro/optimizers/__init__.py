"""Population optimizers: one file an algorithm, and one driver that runs them all."""

from importlib import import_module
from pkgutil import iter_modules

from repro.optimizers.base import OPTIMIZERS, Optimizer, make_optimizer, minimize
from repro.optimizers.driver import Array, Batches, Indices, Mask, Run

__all__ = ["OPTIMIZERS", "Optimizer", "make_optimizer", "minimize"]
__all__ += ["Array", "Batches", "Indices", "Mask", "Run"]  # for writing an optimizer

# Defining a subclass registers it, so a new file here needs no entry anywhere else.
for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
