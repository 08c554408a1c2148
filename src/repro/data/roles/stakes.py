"""Whether a doubtful column would change a fit, and so is worth a question."""

import numpy as np
import pandas as pd

from repro.data.roles.regression import BEYOND_CHANCE, dummies, explained, residuals, standardised
from repro.data.roles.series import Keys

_MOST_ROWS = 500
_FOLDS = 5
_RIDGE = 0.1
_LEAST_GAIN = 0.1  # of the squared error, which is 5% of the RMSE
_LEAST_VARIANCE = 0.002  # of the target's: a smaller gain does not show in R² to two places
_MOST_LEVELS = 8  # a number with no more levels may act in any shape


class Stakes:
    """A cross-validated kernel ridge fit of the target to the inputs that are sure.

    A column is at stake if what the sure inputs do not predict of that column explains what they
    do not predict of the target (Robinson 1988). So one fit serves for every doubtful column.
    """

    def __init__(
        self, inputs: pd.DataFrame, target: pd.Series, sets: np.ndarray | None = None
    ) -> None:
        """Rows with one number in `sets`, or else with the same inputs, are held out together."""
        rng = np.random.default_rng(0)
        drawn = rng.permutation(len(target))[:_MOST_ROWS]
        self._rows = target.index[drawn]
        inputs, count = inputs.loc[self._rows], len(self._rows)
        kinds = inputs.select_dtypes(object).ffill().bfill()  # or they would show a dose's gaps
        axes = [dummies(kinds[n]) if n in kinds else standardised(inputs[n]) for n in inputs]
        points = np.column_stack([np.zeros(count), *axes])
        products = points @ points.T / max(inputs.shape[1], 1)
        lengths = products.diagonal()
        kernel = 1 + products + np.exp(products - (lengths + lengths[:, None]) / 2)
        mixes = Keys(inputs).groups() if sets is None else pd.factorize(sets[drawn])[0]
        folds = (mixes if mixes.max() >= _FOLDS else np.arange(count)) % _FOLDS
        self._to_errors = np.eye(count)  # times any column, gives that column's held-out errors
        for fold in range(_FOLDS):
            held, seen = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
            system = kernel[np.ix_(seen, seen)] + _RIDGE * np.eye(len(seen))
            weights = np.linalg.solve(system, kernel[np.ix_(seen, held)])
            self._to_errors[np.ix_(held, seen)] = -weights.T
        self._errors = self._to_errors @ standardised(target[self._rows])
        self.error = float(np.sqrt(np.mean(self._errors**2) + _LEAST_VARIANCE))

    def matter(self, columns: pd.DataFrame, besides: pd.DataFrame | None = None) -> bool:
        """Whether `columns` together lower the error, once the columns `besides` have done so."""
        terms, errors = self._terms(columns), self._errors
        if besides is not None:
            taken = self._terms(besides)
            terms, errors = residuals(taken, terms), residuals(taken, errors)
        gain = explained(terms, errors)
        is_large = gain >= _LEAST_GAIN and gain * errors.var() >= _LEAST_VARIANCE
        return is_large and gain * len(errors) >= BEYOND_CHANCE

    def _terms(self, columns: pd.DataFrame) -> np.ndarray:
        terms = []
        for _, column in columns.loc[self._rows].items():
            if column.dtype.kind == "f" and column.nunique() > _MOST_LEVELS:
                scores = standardised(column)
                terms += [scores, scores**2, column.isna().to_numpy()]
            else:
                terms.append(dummies(column))
        stacked = np.column_stack(terms)
        return self._to_errors @ (stacked - stacked.mean(axis=0))
