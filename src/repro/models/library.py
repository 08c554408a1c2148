"""Families that another library fits. Its model is then copied out as plain numbers."""

import warnings
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from repro.models import Family, Form, Rows


class Borrowed(Family):
    library = "sklearn"

    def estimator(self, rows: Rows, seed: int) -> Any:
        """Return the library's estimator with these settings, not yet fitted."""
        raise NotImplementedError

    def form_of(self, model: Any) -> Form:
        """Copy the library's fitted model out as plain numbers."""
        raise NotImplementedError

    def fit(self, rows: Rows, rng: np.random.Generator) -> Form:
        return self.form_of(self.trained(rows, rng))

    def predicted(self, rows: Rows, X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        model = self.trained(rows, rng)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of column names
            return model.predict(X)

    def trained(self, rows: Rows, rng: np.random.Generator) -> Any:
        from sklearn import config_context

        with config_context(assume_finite=True, skip_parameter_validation=True):
            return self.estimator(rows, seed_from(rng)).fit(rows.X, rows.y)


@cache
def load_failure(library: str) -> str | None:
    """Say why a library cannot be imported, if it cannot. LightGBM and XGBoost need OpenMP."""
    try:
        import_module(library)
    except (ImportError, OSError, ValueError) as error:  # XGBoost's own error is a ValueError
        return str(error)
    return None


def seed_from(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31))
