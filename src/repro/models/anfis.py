"""A first-order Sugeno fuzzy system: a rule for each cluster of rows, and a line for each rule."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import scipy
from pydantic import Field

from repro.metrics import rmse
from repro.models.family import Family, Problem
from repro.models.forms import Form
from repro.models.rows import Rows
from repro.models.space import Integer, Real, Space
from repro.models.workings import Workings, as_range
from repro.settings import Count, Positive, setting

_CLUSTER_STEPS = 100
_WIDEST = 3.0  # a search may widen or narrow a membership by this factor
_MOST_TERMS = 3_000


@dataclass(frozen=True, eq=False)
class Fuzzy(Form):
    """One row a rule: its Gaussian memberships, and its line's slopes and then intercept."""

    centres: np.ndarray
    widths: np.ndarray
    lines: np.ndarray

    def predict(self, X: np.ndarray) -> np.ndarray:
        outputs = X @ self.lines[:, :-1].T + self.lines[:, -1]
        return np.sum(_firing(X, self.centres, self.widths) * outputs, axis=1)

    def worked(self, work: Workings, X: list[str]) -> str:
        row = as_range(X)
        rules = zip(
            work.block("Centres", self.centres)[0],
            work.block("Widths", self.widths)[0],
            strict=True,
        )
        logs = work.cells("log firing", [f"-SUMPRODUCT((({row}-{c})/{w})^2)/2" for c, w in rules])
        (most,) = work.cells("strongest", [f"MAX({','.join(logs)})"])
        firing = work.cells("firing", [f"EXP(MAX({own}-{most},-100))" for own in logs])
        lines = work.cells("rule", work.layer("Rules", self.lines, X))
        total = "+".join(map("{}*{}".format, firing, lines))
        return work.cells("sum", [f"({total})/({'+'.join(firing)})"])[0]


def _firing(X: np.ndarray, centres: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """Each rule's product of memberships, as a share of all rules'."""
    sharpness = 0.5 / widths**2
    logs = 2 * X @ (centres * sharpness).T - X**2 @ sharpness.T - np.sum(centres**2 * sharpness, 1)
    # Relative to the strongest rule, since far from all of them each product is 0.
    strengths = np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -100))
    return strengths / strengths.sum(axis=1, keepdims=True)


class ANFIS(Family):
    """Its premises come from fuzzy c-means, and a search moves and widens them from there."""

    name = "anfis"
    title = "adaptive neuro-fuzzy inference system"
    reference = "Jang 1993"
    citation = (
        "Jang (1993). ANFIS: adaptive-network-based fuzzy inference system. IEEE Transactions "
        "on Systems, Man, and Cybernetics 23(3), 665–685."
    )
    searches_weights = True
    ranges = Space(rules=Integer(2, 15), alpha=Real(1e-5, 1, log=True))
    most_rows = 20_000

    rules: Annotated[Count, Field(le=200)] = setting(5, "clusters, each of which is one rule")
    alpha: Positive = setting(
        1e-2, "the ridge term on how far the rules' lines differ from one line"
    )

    def fit(self, rows: Rows, rng: np.random.Generator) -> Form:
        problem = self.weights_problem(rows, rng)
        return problem.decode(np.zeros(len(problem.bounds)))

    def weights_problem(self, rows: Rows, rng: np.random.Generator) -> Problem:
        terms = np.column_stack([rows.X, np.ones(len(rows.y))])
        if self.rules * terms.shape[1] > _MOST_TERMS:
            raise ValueError(f"rules × (inputs + 1) is more than {_MOST_TERMS:,}")
        centres, widths = _clusters(rows, self.rules, rng)
        # Where a rule has few rows, it falls back on the line through all of them.
        line = np.linalg.lstsq(terms, rows.y, rcond=1e-10)[0]
        left = rows.y - terms @ line

        def solved(position: np.ndarray) -> tuple[Fuzzy, float]:
            shifts, stretches = position.reshape(2, *centres.shape)
            premises = centres + shifts * widths, widths * _WIDEST**stretches
            design = np.einsum("ij,ik->ijk", _firing(rows.X, *premises), terms)
            design = design.reshape(len(left), -1)
            gram = design.T @ design
            gram.flat[:: len(gram) + 1] += self.alpha
            factor = scipy.linalg.cho_factor(gram, check_finite=False)
            weights = scipy.linalg.cho_solve(factor, left @ design, check_finite=False)
            lines = line + weights.reshape(len(centres), -1)
            return Fuzzy(*premises, lines), rmse(design @ weights - left)

        return Problem(
            [(-1, 1)] * (2 * centres.size),
            lambda positions: np.array([solved(position)[1] for position in positions]),
            lambda position: solved(position)[0],
        )


def _clusters(rows: Rows, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Fuzzy c-means on inputs and target, with exponent 2: each cluster's means and SDs."""
    points = np.column_stack([rows.X, rows.y])
    points = points / np.where(np.ptp(points, axis=0) > 0, np.ptp(points, axis=0), 1)
    distinct = np.unique(points, axis=0)
    centres = rng.permutation(distinct)[:count]
    for _ in range(_CLUSTER_STEPS):
        nearness = 1 / (scipy.spatial.distance.cdist(centres, points, "sqeuclidean") + 1e-3)
        weights = (nearness / nearness.sum(axis=0)) ** 2
        weights /= weights.sum(axis=1, keepdims=True)
        centres, before = weights @ points, centres
        if np.abs(centres - before).max() < 1e-5:
            break
    means = weights @ rows.X
    spreads = np.sqrt(np.maximum(weights @ rows.X**2 - means**2, 0))
    return means, np.maximum(spreads, 0.5 * rows.X.std(axis=0) + 1e-9)
