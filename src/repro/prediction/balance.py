"""What the tested mixes keep nearly fixed: a total such as 100%, or a blend such as volume."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

_TIGHT = 0.2  # a blend of standardised inputs with less variance than this is nearly fixed
_ROUNDING_VARIANCE = 0.02**2  # what rounding may add to a blend that is exactly fixed
_STEADY = 0.6  # a total with this share of the SD of independent amounts is kept on purpose
_SLACK_IN_SDS, _SLACK_OF_MEAN = 0.25, 0.002  # of a total: for unseen mixes, and for rounding


def tight_blends(covariance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The variances of the nearly fixed blends of standardised inputs, and their columns."""
    variances, axes = np.linalg.eigh(covariance)
    return variances[variances < _TIGHT], axes[:, variances < _TIGHT]


@dataclass(frozen=True)
class Balance:
    """The blends of inputs that hardly change from row to row."""

    centre: np.ndarray
    blends: np.ndarray  # one column each, in units of its own SD

    @classmethod
    def of(cls, points: np.ndarray) -> "Balance":
        centred = points - points.mean(axis=0)
        variances, axes = tight_blends(centred.T @ centred / len(points))
        return cls(points.mean(axis=0), axes / np.sqrt(variances + _ROUNDING_VARIANCE))

    def distance(self, points: np.ndarray) -> np.ndarray:
        """Mahalanobis's distance in the blends alone, so that a long age excuses no light mix."""
        return np.linalg.norm((points - self.centre) @ self.blends, axis=1)

    def shares(self, point: np.ndarray) -> np.ndarray:
        """How much each input has to do with the blend that this point upsets."""
        return np.abs(self.blends @ ((point - self.centre) @ self.blends))


@dataclass(frozen=True)
class Total:
    """Amounts that make room for each other, and the range of their sum."""

    names: list[str]
    low: float
    high: float
    slack: float

    @classmethod
    def kept_by(cls, training: pd.DataFrame) -> "Total | None":
        """Amounts are dropped one by one, for as long as that steadies the sum of the rest."""
        amounts = training.loc[:, (training.min() >= 0) & (training.nunique() > 1)].dropna()
        if amounts.shape[1] < 2 or len(amounts) < 2 * amounts.shape[1]:
            return None
        everything, kept = amounts.cov().to_numpy(), np.ones(amounts.shape[1], bool)
        while True:
            covariance = everything[np.ix_(kept, kept)]
            of_sum, of_each = covariance.sum(), covariance.diagonal()
            unsteadiness = of_sum / of_each.sum()
            without = (of_sum - 2 * covariance.sum(axis=0) + of_each) / (of_each.sum() - of_each)
            if kept.sum() == 2 or not without.min() < unsteadiness:
                break
            kept[np.flatnonzero(kept)[without.argmin()]] = False
        if not unsteadiness < _STEADY**2:
            return None
        totals = amounts.loc[:, kept].sum(axis=1)
        slack = _SLACK_IN_SDS * totals.std() + _SLACK_OF_MEAN * totals.mean()
        return cls(list(amounts.columns[kept]), totals.min(), totals.max(), slack)

    def of(self, rows: pd.DataFrame) -> np.ndarray:
        return rows[self.names].to_numpy(float).sum(axis=1)

    def excess(self, totals: np.ndarray) -> np.ndarray:
        return np.maximum(self.low - totals, totals - self.high)
