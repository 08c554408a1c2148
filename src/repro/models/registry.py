"""Every family, by name. Defining a subclass registers it, so a new file needs no entry here."""

from importlib import import_module
from pkgutil import iter_modules

from repro import models
from repro.models.family import FAMILIES
from repro.models.forms import restored

__all__ = ["FAMILIES", "restored"]
_PYTHON_INTERFACE = ("estimators", "inputs")  # they would load scikit-learn and pandas every time

for _module in iter_modules(models.__path__):
    if _module.name not in _PYTHON_INTERFACE:
        import_module(f"repro.models.{_module.name}")
