"""A Gaussian process with an RBF kernel, a length scale for each input, and a noise term."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, optimize
from scipy.spatial.distance import cdist

from repro.models.base import Regressor, Rows
from repro.models.forms import KernelSum
from repro.settings import Count

_SIGNAL, _NOISE, _LENGTH = (1e-3, 1e3), (1e-6, 10.0), (1e-2, 1e3)
_STARTING_LENGTHS = (1.0, 0.3)  # one smooth start and one rough: the likelihood has local optima


@dataclass(eq=False, repr=False, kw_only=True)
class GP(Regressor):
    """The kernel is learned on at most `tuning_rows` random rows; all rows then condition it."""

    tuning_rows: Count = 600

    title = "Gaussian process"
    most_rows = 4_000

    def _fit(self, rows: Rows, rng: np.random.Generator) -> KernelSum:
        mean, spread = rows.y.mean(), rows.y.std() or 1.0
        y, inputs = (rows.y - mean) / spread, rows.X.shape[1]
        some = np.sort(rng.permutation(len(y))[: self.tuning_rows])
        tries = [
            optimize.minimize(
                negative_log_likelihood,
                np.log([1.0, 0.1, *[length] * inputs]),
                args=(rows.X[some], y[some]),
                jac=True,
                method="L-BFGS-B",
                bounds=np.log([_SIGNAL, _NOISE, *[_LENGTH] * inputs]),
                options={"maxiter": 100, "ftol": 1e-6},
            )
            for length in _STARTING_LENGTHS
        ]
        signal, noise, *lengths = np.exp(min(tries, key=lambda found: found.fun).x)
        stretch = 1 / (np.sqrt(2) * np.array(lengths))
        covariance = _correlation(rows.X * stretch)
        covariance.flat[:: len(y) + 1] += noise / signal
        weights = linalg.cho_solve(linalg.cho_factor(covariance.T, overwrite_a=True), y)
        self.tuned_["noise share"] = float(noise)
        return KernelSum(rows.X, spread * weights, stretch, float(mean))


def _correlation(stretched: np.ndarray) -> np.ndarray:
    distances = cdist(stretched, stretched, "sqeuclidean")
    np.minimum(distances, 100, out=distances)  # subnormal numbers slow the solver many times over
    return np.exp(np.negative(distances, out=distances), out=distances)


def negative_log_likelihood(
    logs: np.ndarray, X: np.ndarray, y: np.ndarray
) -> tuple[float, np.ndarray]:
    """Up to a constant, with its gradient by the logs of signal, noise and length scales.

    scikit-learn's version builds an n x n x inputs array; this one needs n x n, at any width.
    """
    signal, noise, scaled = np.exp(logs[0]), np.exp(logs[1]), X / np.exp(logs[2:])
    kernel = signal * _correlation(scaled / np.sqrt(2))
    factor = linalg.cholesky(kernel + noise * np.eye(len(y)), lower=True, check_finite=False)
    weights = linalg.cho_solve((factor, True), y, check_finite=False)
    lower = linalg.lapack.dpotri(factor, lower=True)[0]
    pull = lower + np.tril(lower, -1).T - np.outer(weights, weights)
    by_noise = noise * np.trace(pull) / 2
    pull *= kernel
    by_length = pull.sum(axis=1) @ scaled**2 - np.sum(scaled * (pull @ scaled), axis=0)
    value = y @ weights / 2 + np.log(factor.diagonal()).sum()
    return float(value), np.array([pull.sum() / 2, by_noise, *by_length])
