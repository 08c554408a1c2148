"""A blend of a few strong, unlike models, weighted by how they predict groups that they missed."""

from dataclasses import replace
from typing import Any

import numpy as np
import scipy

from repro.models import Family, Form, Network, Rows, matern
from repro.models.ann import ANN
from repro.models.et import ExtraTrees
from repro.models.lgbm import LightGBM
from repro.models.library import load_failure
from repro.models.rows import folds
from repro.models.spare_boosting import BinnedBoosting, RandomBoosting
from repro.models.warp import Warped

_ROOT = 0.5
# For each: whether it takes the inputs' logarithms, its power of the target, and whether it is
# very smooth. The power 0 stands for the logarithm.
_PROCESSES = {
    "a Gaussian process": (False, 1, True),
    "a Gaussian process on roots": (True, _ROOT, False),
    "a Gaussian process on logarithms": (True, 0, False),
}
_EXACT_ROWS = 2000  # a process sees no more, and a forest gets no more leaves than about this
_FOLDS, _MANY_ROWS = 5, 10_000  # above that many rows, trees get more leaves and only two folds
_NETWORK = ANN(hidden=6, regularisation="bayesian", refinements=40, bound=0.5)
_NETWORK_INPUTS = 40  # no network for more inputs than this: the cost grows with their cube
_LEAST_NAMED = 0.005  # a smaller share would be printed as 0%
_WITHOUT_LIGHTGBM = " from scikit-learn"  # ends the name of a part that takes its place
_TRUST = 0.4  # the share of the blend that is fitted; the rest goes by each part's error alone


class Blend(Form):
    parts: list[Form]
    weights: np.ndarray

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.weights @ [part.predict(X) for part in self.parts]


class _Boosted(LightGBM):
    random_splits: bool = False

    def estimator(self, rows: Rows, seed: int) -> Any:
        settings = {"extra_trees": self.random_splits, "min_data_in_bin": 1}
        return super().estimator(rows, seed).set_params(**settings)


def _forests(rows: int) -> dict[str, Family]:
    wider = 4 if rows > _MANY_ROWS else 1
    forests: dict[str, Family] = {"extra trees": ExtraTrees(leaf=1 + rows // _EXACT_ROWS)}
    usual: dict[str, Any] = {"trees": 500, "shrinkage": 0.05, "leaves": 10 * wider, "leaf": 4}
    random: dict[str, Any] = {"trees": 600, "shrinkage": 0.06, "leaves": 16 * wider, "leaf": 3}
    if load_failure(LightGBM.library):
        return forests | {
            f"boosted trees{_WITHOUT_LIGHTGBM}": BinnedBoosting(**usual, features=0.7),
            f"boosted random trees{_WITHOUT_LIGHTGBM}": RandomBoosting(**random, subsample=0.8),
        }
    return forests | {
        "boosted trees": _Boosted(**usual, subsample=0.6, features=0.7),
        "boosted random trees": _Boosted(**random, subsample=0.8, random_splits=True),
    }


def _networks(rows: Rows, rng: np.random.Generator) -> tuple[Form, np.ndarray]:
    """Return the mean of one network a fold, and their predictions of the held-out rows."""
    warp = Warped.of(rows, log_inputs=True, power=_ROOT)
    standard = Rows(warp.inputs(rows.X), warp.target(rows.y), rows.groups)
    networks, predicted = list[Form](), np.zeros(len(rows.y))
    for train, held in folds(rows.groups, _FOLDS, rng):
        networks.append(_NETWORK.fit(standard.take(train), rng))
        predicted[held] = networks[-1].predict(standard.X[held])
    mean = Blend(networks, np.full(len(networks), 1 / len(networks)))
    return replace(warp, inner=mean), warp.undone(predicted)


class Auto(Family):
    name = "auto"
    title = "a blend of Gaussian processes, tree ensembles and networks"
    reference = "Breiman 1996"
    library = "sklearn.ensemble"  # it can do without LightGBM

    def fit(self, rows: Rows, rng: np.random.Generator) -> Form:
        if not np.ptp(rows.y):
            return Network.constant(rows.y[0], rows.X.shape[1])
        groups = np.unique(rows.groups, return_inverse=True)[1]
        rows = replace(rows, groups=groups if groups.any() else np.arange(len(groups)))
        judged = np.sort(rng.permutation(len(groups))[:_EXACT_ROWS])
        sample, parts, held_out = rows.take(judged), dict[str, Form](), []
        for name, (log_inputs, power, smooth) in _PROCESSES.items():
            warp = Warped.of(sample, log_inputs, power)
            if power == _ROOT and warp.power != _ROOT:
                continue  # a negative target has neither root nor logarithm: keep one of the two
            X, y = warp.inputs(sample.X), warp.target(sample.y)
            inner, predicted = matern.fit(X, y, sample.groups, smooth, rng)
            name = name if warp.power == power else "a Gaussian process on the inputs' logarithms"
            parts[name] = replace(warp, inner=inner)
            held_out.append(warp.undone(predicted))

        # The libraries' trees work in single precision, which standard scores suit.
        plain = Warped.of(rows, log_inputs=False, power=1)
        standard = Rows(plain.inputs(rows.X), plain.target(rows.y), rows.groups)
        splits = folds(rows.groups, 2 if len(groups) > _MANY_ROWS else _FOLDS, rng)
        for name, family in _forests(len(groups)).items():
            predicted = np.zeros(len(groups))
            for train, held in splits:
                if len(held := np.intersect1d(held, judged)) and len(train) > 1:
                    predicted[held] = family.predicted(standard.take(train), standard.X[held], rng)
            parts[name] = replace(plain, inner=family.fit(standard, rng))
            held_out.append(plain.undone(predicted[judged]))
        if rows.X.shape[1] <= _NETWORK_INPUTS and np.ptp(sample.groups):
            parts["small neural networks"], predicted = _networks(sample, rng)
            held_out.append(predicted)
        weights = blend_weights((np.array(held_out) - sample.y) / np.ptp(rows.y))
        learned = {f"share of {name}": float(w) for name, w in zip(parts, weights, strict=True)}
        return Blend(list(parts.values()), weights, learned=learned)

    @classmethod
    def account(cls, learned: dict[str, Any]) -> str:
        shares = sorted(learned.items(), key=lambda item: -item[1])
        named = [f"{name} ({share:.0%})" for name, share in shares if share >= _LEAST_NAMED]
        account = f"blends {', '.join(named)}".replace("share of ", "") if named else ""
        if any(name.endswith(_WITHOUT_LIGHTGBM) for name in learned):
            account += (
                ". It was fitted without LightGBM, which did not load (a Mac needs libomp for it), "
                "so its numbers differ a little from those of a computer that has it"
            )
        return account


def blend_weights(errors: np.ndarray) -> np.ndarray:
    """Return each part's weight. `errors` has a row of held-out errors for each part.

    The least-squares weights alone would follow the luck of these rows, so they are mixed
    with weights that fall with each part's mean squared error.
    """
    alone = (np.mean(errors**2, axis=1) + 1e-30) ** -1.25
    # A last row asks for a sum of 1. Whatever its pull, the weights keep their proportions.
    size = np.sqrt(np.sum(errors**2)) or 1.0
    design = np.vstack([errors.T / size, np.ones(len(errors))])
    best = scipy.optimize.nnls(design, [0] * errors.shape[1] + [1])[0]
    return _TRUST * best / best.sum() + (1 - _TRUST) * alone / alone.sum()
