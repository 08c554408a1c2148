"""A first-order Sugeno fuzzy system: a rule for each cluster of rows, and a line for each rule."""

from typing import Annotated

import numpy as np
import scipy
from pydantic import Field

from repro.metrics import rmse
from repro.models import Family, Form, Integer, Problem, Real, Rows, Space
from repro.models.forms import LEAST_EXPONENT, squared_distances
from repro.settings import Count, Positive, setting
from repro.steps import Steps, Term, term, vector

_CLUSTER_STEPS, _SETTLED = 100, 1e-5  # clustering stops when no centre moves farther than this
_NEAREST = 1e-3  # added to a squared distance, so that a row on a centre does not take it over
_WIDEST = 3.0  # a search may widen or narrow a membership by this factor
_MOST_TERMS = 3_000  # the least squares of more would take too long


class Fuzzy(Form):
    """One row a rule: its Gaussian memberships, and its line's slopes and then intercept."""

    centres: np.ndarray
    widths: np.ndarray
    lines: np.ndarray

    def predict(self, X: np.ndarray) -> np.ndarray:
        outputs = X @ self.lines[:, :-1].T + self.lines[:, -1]
        return np.sum(_firing(X, self.centres, self.widths) * outputs, axis=1)

    def add_steps(self, steps: Steps, inputs: list[Term]) -> Term:
        centres, widths = steps.rows("Centres", self.centres), steps.rows("Widths", self.widths)
        squares = [((vector(inputs) - c) / w) ** 2 for c, w in zip(centres, widths, strict=True)]
        logs = steps.add_each("log firing", [term("sum", square) / -2 for square in squares])
        strongest = steps.add("strongest", term("max", *logs))
        exponents = [term("max", log - strongest, LEAST_EXPONENT) for log in logs]
        firing = vector(steps.add_each("firing", [term("exp", z) for z in exponents]))
        outputs = vector(steps.add_each("rule", steps.layer("Rules", self.lines, inputs)))
        return steps.add("sum", term("sum", firing * outputs) / term("sum", firing))


def _firing(X: np.ndarray, centres: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """Return each rule's product of memberships, as a share of the total over all rules."""
    sharpness = 0.5 / widths**2
    logs = 2 * X @ (centres * sharpness).T - X**2 @ sharpness.T - np.sum(centres**2 * sharpness, 1)
    # Relative to the strongest rule, since far from all of them each product is 0.
    strengths = np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), LEAST_EXPONENT))
    return strengths / strengths.sum(axis=1, keepdims=True)


class ANFIS(Family):
    """The rules' memberships come from fuzzy c-means, and a search moves and widens them."""

    name = "anfis"
    title = "adaptive neuro-fuzzy inference system"
    reference = "Jang 1993"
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
        residuals = rows.y - terms @ line

        def solved(position: np.ndarray) -> tuple[Fuzzy, float]:
            shifts, stretches = position.reshape(2, *centres.shape)
            premises = centres + shifts * widths, widths * _WIDEST**stretches
            design = np.einsum("ij,ik->ijk", _firing(rows.X, *premises), terms)
            design = design.reshape(len(residuals), -1)
            gram = design.T @ design
            gram.flat[:: len(gram) + 1] += self.alpha
            factor = scipy.linalg.cho_factor(gram, check_finite=False)
            weights = scipy.linalg.cho_solve(factor, residuals @ design, check_finite=False)
            lines = line + weights.reshape(len(centres), -1)
            return Fuzzy(*premises, lines), rmse(design @ weights - residuals)

        return Problem(
            [(-1, 1)] * (2 * centres.size),
            lambda positions: np.array([solved(position)[1] for position in positions]),
            lambda position: solved(position)[0],
        )


def _clusters(rows: Rows, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return each cluster's means and SDs, by fuzzy c-means on the inputs and target.

    The exponent is 2. No SD is under half of its column's, so that the rules overlap.
    """
    points = np.column_stack([rows.X, rows.y])
    points = points / np.where(np.ptp(points, axis=0) > 0, np.ptp(points, axis=0), 1)
    distinct = np.unique(points, axis=0)
    centres = rng.permutation(distinct)[:count]
    for _ in range(_CLUSTER_STEPS):
        nearness = 1 / (squared_distances(centres, points) + _NEAREST)
        weights = (nearness / nearness.sum(axis=0)) ** 2
        weights /= weights.sum(axis=1, keepdims=True)
        centres, before = weights @ points, centres
        if np.abs(centres - before).max() < _SETTLED:
            break
    means = weights @ rows.X
    spreads = np.sqrt(np.maximum(weights @ rows.X**2 - means**2, 0))
    return means, np.maximum(spreads, 0.5 * rows.X.std(axis=0) + 1e-9)
