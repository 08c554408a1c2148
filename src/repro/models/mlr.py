"""Least squares. Collinear inputs share their effect: the shortest solution is taken."""

import numpy as np

from repro.models import Family, Network, Rows

_COLLINEAR = 1e-10  # a direction weaker than this share of the strongest is left out


class MLR(Family):
    name = "mlr"
    title = "multiple linear regression"
    is_printed = True

    def fit(self, rows: Rows, rng: np.random.Generator) -> Network:
        centre, mean = rows.X.mean(axis=0), rows.y.mean()
        slopes = np.linalg.lstsq(rows.X - centre, rows.y - mean, rcond=_COLLINEAR)[0]
        return Network.line(slopes, mean - centre @ slopes)
