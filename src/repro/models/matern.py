"""A Gaussian process for lab tables: a trend, a curve for each input, and their interactions.

The kernel is a sum of a line, one-input Matérn kernels, a Matérn kernel on all inputs, noise that
a group's rows share, and each row's own noise. Inputs and target come standardised.
"""

from collections.abc import Iterable
from functools import partial

import numpy as np

from repro.models import Form
from repro.models.likelihood import (
    Posterior,
    factor_and_inverse,
    held_out,
    information,
    likeliest,
    misfit,
    pushes_by_length,
    slopes_by_length,
)
from repro.steps import Steps, Term, term, vector

MOST_ROWS = 2000  # a process should see no more: its cost grows with their cube
_TUNING_ROWS = 450  # the kernel is learned on at most this many random rows
_CURVE_LENGTH = 2.0  # the length scale of each input's curve, in standard deviations
_KNOTS, _REACH = 257, 4.0  # a curve is tabulated at this many places, to this far past the rows
PRIOR_SD = 1.5  # of a length's logarithm: weak, but it keeps few rows from a wild one
# The logs of five variances: interactions, own noise, shared noise, the line and the curves.
_START = (0.0, -3.0, -3.5, -1.0, -1.0)
_BOUNDS = ((-5, 5), (-12, 1), (-12, 1), (-8, 3), (-8, 4))
LENGTH_BOUNDS = (-3, 7)  # of a length's logarithm
_ALL, _ROWS_AT_ONCE = slice(None), 64


class MaternSum(Form):
    """A Matérn kernel sum on all inputs, plus a line, plus a tabulated curve for each input."""

    centres: np.ndarray
    weights: np.ndarray
    lengths: np.ndarray
    smooth: bool
    slopes: np.ndarray
    knots: np.ndarray  # a row for each input, where its `curves` are tabulated
    curves: np.ndarray

    @classmethod
    def of(
        cls,
        X: np.ndarray,
        weights: np.ndarray,
        variances: Iterable[float],
        lengths: np.ndarray,
        smooth: bool,
    ) -> "MaternSum":
        """`weights` has one for each row. `variances` are of interactions, line and curves."""
        joint, line, curve = variances
        knots = np.linspace(X.min(axis=0) - _REACH, X.max(axis=0) + _REACH, _KNOTS).T
        curves = [_along(*pair, smooth) @ weights for pair in zip(knots, X.T, strict=True)]
        additive = (line * weights @ X / X.shape[1], knots, curve * np.array(curves) / X.shape[1])
        return cls(X, joint * weights, lengths, smooth, *additive)

    def predict(self, X: np.ndarray) -> np.ndarray:
        from repro.models.kernels.matern import weighted_sums  # it loads Numba

        centres = self.centres / self.lengths
        joint = weighted_sums(X / self.lengths, centres, self.smooth, self.weights)
        return joint + X @ self.slopes + sum(map(np.interp, X.T, self.knots, self.curves))

    def add_steps(self, steps: Steps, inputs: list[Term]) -> Term:
        kernel = matern_term(steps, inputs, self.centres, self.lengths, self.smooth)
        joint = term("sum", kernel * steps.column("Their weights", self.weights))
        (line,) = steps.products("Slopes", self.slopes[None], inputs)
        knots, curves = steps.columns("Knots", self.knots.T), steps.columns("Curves", self.curves.T)
        along = [term("interpolate", *each) for each in zip(inputs, knots, curves, strict=True)]
        return steps.add("sum", term("+", joint, line, *along))


def matern_term(
    steps: Steps, inputs: list[Term], centres: np.ndarray, lengths: np.ndarray | float, smooth: bool
) -> Term:
    """Return the Matérn kernel between the inputs and each of `centres`, as a vector."""
    squares = steps.distances(centres, vector(inputs), units=lengths)
    far = steps.add("far", (squares * (5 if smooth else 3)) ** 0.5)
    return (1 + far + far * far / 3 if smooth else 1 + far) * term("exp", 0 - far)


def matern(
    first: np.ndarray, second: np.ndarray, lengths: np.ndarray | float, smooth: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return the Matérn kernel between two sets of rows, and minus its slope over the distance."""
    from repro.models.kernels.matern import between  # it loads Numba

    return between(first / lengths, second / lengths, smooth)


def _along(first: np.ndarray, second: np.ndarray, smooth: bool) -> np.ndarray:
    """Return the kernel of one input's curve, between two lists of that input's values."""
    return matern(first[:, None], second[:, None], _CURVE_LENGTH, smooth)[0]


def additive_kernels(X: np.ndarray, smooth: bool, rows: slice = _ALL) -> list[np.ndarray]:
    """Return the kernels of the line and of the curves, between the `rows` of X and all of X."""
    curves = np.zeros((len(X[rows]), len(X)))
    for column in X.T:
        # An input often has few different values, so the kernel is worked out for those alone.
        row_values, down = np.unique(column[rows], return_inverse=True)
        all_values, across = np.unique(column, return_inverse=True)
        curves += _along(row_values, all_values, smooth)[down][:, across]
    return [X[rows] @ X.T / X.shape[1], curves / X.shape[1]]


def _fixed_kernels(
    X: np.ndarray, groups: np.ndarray, smooth: bool, rows: slice = _ALL
) -> list[np.ndarray]:
    """Return the kernels with no length to learn: shared noise, the line and the curves.

    Each kernel is between the chosen `rows` of X and all of X.
    """
    same_group = (groups[rows, None] == groups).astype(float)
    return [same_group, *additive_kernels(X, smooth, rows)]


def _covariance(
    logs: np.ndarray, X: np.ndarray, fixed: list[np.ndarray], smooth: bool, rows: slice = _ALL
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the covariance, the kernel on all inputs, and that kernel's slope.

    Each is between the chosen `rows` of X and all of X. `logs` holds the logarithms of the
    five variances and then of the lengths, and `fixed` comes from `_fixed_kernels`.
    """
    variances, lengths = np.split(np.exp(logs), [len(_START)])
    joint, slope = matern(X[rows], X, lengths, smooth)
    covariance = variances[0] * joint
    for variance, kernel in zip(variances[2:], fixed, strict=True):
        covariance += variance * kernel
    covariance[:, rows].flat[:: len(covariance) + 1] += variances[1]
    return covariance, joint, slope


def negative_log_posterior(
    logs: np.ndarray, X: np.ndarray, y: np.ndarray, fixed: list[np.ndarray], smooth: bool
) -> Posterior:
    """Return the `misfit` plus the lengths' prior, with its derivatives by `logs`."""
    covariance, joint, slope = _covariance(logs, X, fixed, smooth)
    factor, inverse = factor_and_inverse(covariance)
    variances, lengths = np.exp(logs[: len(_START)]), logs[len(_START) :]
    weights, stretched = inverse @ y, X / np.exp(lengths)
    value, pull = misfit(factor, inverse, y, weights)
    by_variance = [np.vdot(pull, joint), np.trace(pull), *(np.vdot(pull, part) for part in fixed)]
    pull *= slope
    by_length = slopes_by_length(pull, stretched)
    strain = (lengths - usual_length(X)) / PRIOR_SD
    gradient = [*(variances * by_variance / 2), *(variances[0] * by_length + strain / PRIOR_SD)]

    pushes = variances[:, None] * [joint @ weights, weights, *(part @ weights for part in fixed)]
    pushes = np.vstack([pushes, variances[0] * pushes_by_length(slope, stretched, weights)])
    prior = np.repeat([0, PRIOR_SD**-2], [len(variances), len(lengths)])
    curvature = information(inverse, pushes) + np.diag(prior)
    return float(value + strain @ strain / 2), np.array(gradient), curvature


def usual_length(X: np.ndarray) -> float:
    """Return the logarithm of a typical length. Rows lie farther apart with more inputs."""
    return np.log(X.shape[1]) / 2 + 0.5


def fit(
    X: np.ndarray, y: np.ndarray, groups: np.ndarray, smooth: bool, rng: np.random.Generator
) -> tuple[MaternSum, np.ndarray]:
    """Return the model, and what it would predict for each group without that group's rows."""
    few = rng.permutation(len(y))[:_TUNING_ROWS]
    form, inverse = solved(X, y, groups, smooth, learned(X[few], y[few], groups[few], smooth))
    return form, held_out(inverse, y, groups)


def learned(X: np.ndarray, y: np.ndarray, groups: np.ndarray, smooth: bool) -> np.ndarray:
    """Return the likeliest kernel's logarithms.

    A start from another process's kernel would save little time, and makes a blend's parts alike.
    """
    fixed = _fixed_kernels(X, groups, smooth)
    posterior = partial(negative_log_posterior, X=X, y=y, fixed=fixed, smooth=smooth)
    usual = np.array([*_START, *[usual_length(X)] * X.shape[1]])
    bounds = [*_BOUNDS, *[LENGTH_BOUNDS] * X.shape[1]]
    return likeliest(posterior, usual, bounds).logs


def solved(
    X: np.ndarray, y: np.ndarray, groups: np.ndarray, smooth: bool, logs: np.ndarray
) -> tuple[MaternSum, np.ndarray]:
    """Return the model with the kernel that was `learned`, and the inverse covariance."""
    covariance = np.empty((len(y), len(y)))
    for start in range(0, len(y), _ROWS_AT_ONCE):  # its parts would take ten times the memory
        rows = slice(start, start + _ROWS_AT_ONCE)
        fixed = _fixed_kernels(X, groups, smooth, rows)
        covariance[rows] = _covariance(logs, X, fixed, smooth, rows)[0]
    inverse = factor_and_inverse(covariance)[1]
    joint, _, _, line, curve = np.exp(logs[: len(_START)])
    form = MaternSum.of(X, inverse @ y, (joint, line, curve), np.exp(logs[len(_START) :]), smooth)
    return form, inverse
