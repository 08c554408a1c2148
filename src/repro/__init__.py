"""Reproduce, audit and reuse hybrid machine-learning studies."""

from importlib import import_module
from typing import Any

# Imported on first use, so that `repro --help` never loads the numerical stack.
_HOMES = {
    **dict.fromkeys(["HybridANN", "HybridELM", "HybridSVR", "Tuned"], "repro.models.estimators"),
    "AutoRegressor": "repro.models.estimators",
    **dict.fromkeys(["Choice", "Integer", "Real", "Space"], "repro.models.space"),
    "load_model": "repro.prediction.saved_model",
    "minimize": "repro.optimizers",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'repro' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
