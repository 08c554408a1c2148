"""A blend of a few strong, unlike models, weighted by how they predict groups that they missed."""

from dataclasses import replace
from typing import Any

import numpy as np

from repro.models import Family, Form, Network, Rows, Space, by_study, matern, one_way
from repro.models.ann import ANN
from repro.models.blend import Blend, blend_weights
from repro.models.forests import FOLDS, WITHOUT_LIGHTGBM, forests, grown
from repro.models.rows import folds
from repro.models.warp import ROOT, Warped, with_doses_lifted
from repro.settings import Count, setting

# For each: whether it takes the inputs' logarithms, its power of the target, and whether it is
# very smooth. The power 0 stands for the logarithm.
_PROCESSES = {
    "a Gaussian process": (False, 1, True),
    "a Gaussian process on roots": (True, ROOT, False),
    "a Gaussian process on logarithms": (True, 0, False),
}
_ONE_WAY = {
    "a monotone smooth model": (True, 1),
    "a monotone smooth model on logarithms": (True, 0),
}
_NETWORK = ANN(hidden=6, regularisation="bayesian", refinements=40, bound=0.5)
_NETWORK_INPUTS = 40  # no network for more inputs than this: the cost grows with their cube
_LEAST_NAMED = 0.005  # a smaller share would be printed as 0%
_SHARE_OF = "share of "
_FEWEST_STUDIES = 3  # to learn about a new one. Of two, each would be predicted from a single study


def _networks(rows: Rows, rng: np.random.Generator) -> tuple[Form, np.ndarray]:
    """Return the mean of one network a fold, and their predictions of the held-out rows."""
    warp = Warped.of(rows, log_inputs=True, power=ROOT)
    standard = warp.standard(rows)
    networks, predicted = list[Form](), np.zeros(len(rows.y))
    for train, held in folds(rows.groups, FOLDS, rng):
        networks.append(_NETWORK.fit(standard.take(train), rng))
        predicted[held] = networks[-1].predict(standard.X[held])
    return replace(warp, inner=Blend.mean_of(networks)), warp.undone(predicted)


def _judged(rows: Rows, rng: np.random.Generator) -> tuple[Rows, np.ndarray]:
    """Return the rows in two groups or more, and the numbers of those that weigh the parts."""
    groups = np.unique(rows.groups, return_inverse=True)[1]
    rows = replace(rows, groups=groups if groups.any() else np.arange(len(groups)))
    return rows, np.sort(rng.permutation(len(groups))[: matern.MOST_ROWS])


def _blended(parts: by_study.Parts, judged: Rows, rows: Rows) -> Blend:
    forms, predicted = zip(*parts.values(), strict=True)
    weights = blend_weights((np.array(predicted) - judged.y) / np.ptp(rows.y))
    learned = {_SHARE_OF + name: float(w) for name, w in zip(parts, weights, strict=True)}
    return Blend(list(forms), weights, learned=learned)


def _one_way(rows: Rows, rng: np.random.Generator) -> Form:
    """Blend only parts that keep the directions. No weight is negative, so the blend does too."""
    if rows.mixes is not None and not np.ptp(rows.groups):
        rows = replace(rows, groups=rows.mixes)
    rows, judged = _judged(rows, rng)
    sample, parts = rows.take(judged), by_study.Parts()
    for name, (log_inputs, power) in _ONE_WAY.items():
        warp = Warped.of(with_doses_lifted(sample) if power == 0 else sample, log_inputs, power)
        inner, predicted = one_way.fit(warp.standard(sample), rng)
        parts[name] = replace(warp, inner=inner), warp.undone(predicted)
    # Extra trees that are held to a direction predict poorly.
    boosted = {name: kind for name, kind in forests(len(rows.y)).items() if "boosted" in name}
    parts |= grown(boosted, rows, judged, rng)
    blend = _blended(parts, sample, rows)
    return blend if rows.sources is None else one_way.StudyOffsets.of(blend, rows)


def _processes(rows: Rows, rng: np.random.Generator) -> by_study.Parts:
    parts = by_study.Parts()
    for name, (log_inputs, power, smooth) in _PROCESSES.items():
        warp = Warped.of(rows, log_inputs, power)
        if power == ROOT and warp.power != ROOT:
            continue  # a negative target has neither root nor logarithm: keep one of the two
        X, y = warp.inputs(rows.X), warp.target(rows.y)
        inner, predicted = matern.fit(X, y, rows.groups, smooth, rng)
        name = name if warp.power == power else "a Gaussian process on the inputs' logarithms"
        parts[name] = replace(warp, inner=inner), warp.undone(predicted)
    return parts


def _without_studies(rows: Rows, rng: np.random.Generator) -> Blend:
    rows, judged = _judged(rows, rng)
    sample = rows.take(judged)
    parts = _processes(sample, rng)
    parts |= grown(forests(len(rows.y)), rows, judged, rng)
    if rows.X.shape[1] <= _NETWORK_INPUTS and np.ptp(sample.groups):
        parts["small neural networks"] = _networks(sample, rng)
    return _blended(parts, sample, rows)


class Auto(Family):
    name = "auto"
    title = "a blend of Gaussian processes, tree ensembles and networks"
    reference = "Breiman 1996"
    library = "sklearn.ensemble"  # it can do without LightGBM
    smoke = {"sample": 100}

    sample: Count | None = setting(None, "fit only this many random rows; null fits all")

    def keeps_directions(self, space: Space | None) -> bool:
        return True

    def fit(self, rows: Rows, rng: np.random.Generator) -> Form:
        if self.sample and self.sample < len(rows.y):
            rows = rows.take(np.sort(rng.permutation(len(rows.y))[: self.sample]))
        if not np.ptp(rows.y):
            return Network.constant(rows.y[0], rows.X.shape[1])
        if rows.constraints:
            return _one_way(rows, rng)
        if rows.mixes is None or rows.sources is None:
            return _without_studies(rows, rng)
        studies, by_mix = len(np.unique(rows.groups)), replace(rows, groups=rows.mixes)
        if studies == 1:
            return _without_studies(by_mix, rng)
        form = by_study.fit(rows, rng)
        if studies >= _FEWEST_STUDIES:
            return form
        pooled = _without_studies(by_mix, rng)
        of_seen = {key: w for key, w in form.learned.items() if not key.startswith(_SHARE_OF)}
        return replace(form, new=pooled, learned=pooled.learned | of_seen)

    @classmethod
    def shares(cls, learned: dict[str, Any]) -> dict[str, float]:
        """Return each part's share of what `predict` gives."""
        keys = [key for key in learned if key.startswith(_SHARE_OF)]
        return {key.removeprefix(_SHARE_OF): learned[key] for key in keys}

    @classmethod
    def account(cls, learned: dict[str, Any]) -> str:
        shares = sorted(cls.shares(learned).items(), key=lambda item: -item[1])
        named = [f"{name} ({share:.0%})" for name, share in shares if share >= _LEAST_NAMED]
        account = f"blends {', '.join(named)}" if named else ""
        if any(name.endswith(WITHOUT_LIGHTGBM) for name in learned):
            account += (
                ". It was fitted without LightGBM, which did not load (a Mac needs libomp for it), "
                "so its numbers differ a little from those of a computer that has it"
            )
        return account
