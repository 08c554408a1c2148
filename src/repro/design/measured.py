"""Inputs that nobody can weigh out, such as a measured density. They follow from the mix.

Left free, the search would pair the cheapest ingredients with the density of a rich mix.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from repro.data.preprocess import Preprocess, Preprocessor
from repro.design.recipes import Amount
from repro.models import matern
from repro.models.forms import Form

_MOST_ROWS = 400  # that a follower is fitted to


@dataclass(frozen=True, eq=False)
class Follower:
    """Predicts one measured input from those that are chosen."""

    amount: Amount
    scaler: Preprocessor
    form: Form
    errors: np.ndarray  # absolute, on mixes that it had not seen

    @classmethod
    def of(cls, chosen: pd.DataFrame, measured: pd.Series, amount: Amount) -> "Follower":
        rng = np.random.default_rng(0)
        rows = rng.permutation(np.flatnonzero(measured.notna()))[:_MOST_ROWS]
        chosen, values = chosen.iloc[rows], measured.to_numpy()[rows]
        scaler = Preprocessor.fit(chosen, values, Preprocess(scaling="zscore"))
        X = scaler.transform(chosen)
        mixes = np.unique(X, axis=0, return_inverse=True)[1]
        form, held_out = matern.fit(X, scaler.scale_target(values), mixes, True, rng)
        return cls(amount, scaler, form, np.abs(scaler.restore_target(held_out) - values))

    def expected(self, mixes: pd.DataFrame) -> np.ndarray:
        scaled = self.form.predict(self.scaler.transform(mixes))
        return self.amount.weighed(self.scaler.restore_target(scaled))

    def ends(self, values: np.ndarray, level: float) -> list[np.ndarray]:
        """The least and the most that the laboratory may measure, where `values` are expected."""
        reach = np.quantile(self.errors, level)
        return [
            np.clip(values + step, self.amount.low, self.amount.high) for step in (-reach, reach)
        ]
