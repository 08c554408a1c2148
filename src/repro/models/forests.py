"""The tree ensembles of AUTO, and what they predict for groups that they have not seen."""

from dataclasses import replace
from typing import Any

import numpy as np

from repro.models import Family, Form, Rows
from repro.models.et import ExtraTrees
from repro.models.lgbm import LightGBM
from repro.models.library import load_failure
from repro.models.rows import folds
from repro.models.spare_boosting import BinnedBoosting, RandomBoosting
from repro.models.warp import Warped

FOLDS = 5
MOST_LEAVES = 2000  # of an extra tree, roughly
WITHOUT_LIGHTGBM = " from scikit-learn"  # ends the name of a part that takes its place
# On each fold an ensemble is only sketched: few extra trees, or few boosted ones that learn fast.
_EXTRA_TREES_OF_A_SKETCH, _SHRINKAGE_OF_A_SKETCH = 12, 0.4
_MANY_ROWS = 10_000  # above this, boosted trees get more leaves and there are only two folds


class _Boosted(LightGBM):
    random_splits: bool = False

    def estimator(self, rows: Rows, seed: int) -> Any:
        settings = {"extra_trees": self.random_splits, "min_data_in_bin": 1}
        return super().estimator(rows, seed).set_params(**settings)


def forests(rows: int, quick: bool = False) -> dict[str, Family]:
    """Return the ensembles for so many rows. `quick` leaves out one, and half of the trees."""
    wider, fewer = 4 if rows > _MANY_ROWS else 1, 2 if quick else 1
    usual: dict[str, Any] = {"trees": 500, "shrinkage": 0.05, "leaves": 10 * wider, "leaf": 4}
    random: dict[str, Any] = {"trees": 600 // fewer, "shrinkage": 0.06 * fewer}
    random |= {"leaves": 16 * wider, "leaf": 3, "subsample": 0.8}
    boosted: Family = _Boosted(**usual, subsample=0.6, features=0.7)
    boosted_random: Family = _Boosted(**random, random_splits=True)
    ending = ""
    if load_failure(LightGBM.library):
        boosted, boosted_random = BinnedBoosting(**usual, features=0.7), RandomBoosting(**random)
        ending = WITHOUT_LIGHTGBM
    families = {
        "extra trees": ExtraTrees(trees=100 // fewer, leaf=1 + rows // MOST_LEAVES),
        f"boosted trees{ending}": boosted,
        f"boosted random trees{ending}": boosted_random,
    }
    if quick:
        del families[f"boosted trees{ending}"]
    return families


def grown(
    families: dict[str, Family], rows: Rows, judged: np.ndarray, rng: np.random.Generator
) -> dict[str, tuple[Form, np.ndarray]]:
    """Return each family's form, and its predictions of the `judged` rows when held out."""
    # The libraries' trees work in single precision, which standard scores suit.
    plain = Warped.of(rows, log_inputs=False, power=1)
    standard, parts = plain.standard(rows), dict[str, tuple[Form, np.ndarray]]()
    splits = folds(rows.groups, 2 if len(rows.y) > _MANY_ROWS else FOLDS, rng)
    for name, family in families.items():
        predicted, sketch = np.zeros(len(rows.y)), _sketch_of(family)
        for train, held in splits:
            if len(held := np.intersect1d(held, judged)) and len(train) > 1:
                predicted[held] = sketch.predicted(standard.take(train), standard.X[held], rng)
        form = replace(plain, inner=family.fit(standard, rng))
        parts[name] = form, plain.undone(predicted[judged])
    return parts


def _sketch_of(family: Any) -> Family:
    """Return the ensemble with a few of its trees, which is enough to tell its share of a blend."""
    if isinstance(family, ExtraTrees):
        return replace(family, trees=_EXTRA_TREES_OF_A_SKETCH)
    trees = round(family.trees * family.shrinkage / _SHRINKAGE_OF_A_SKETCH)
    return replace(family, trees=trees, shrinkage=_SHRINKAGE_OF_A_SKETCH)
