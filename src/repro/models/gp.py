"""A Gaussian process with an RBF kernel, a length scale for each input, and a noise term."""

import warnings
from functools import partial

import numpy as np
import scipy

from repro.errors import ConvergenceWarning
from repro.models import Family, Real, Rows, Space
from repro.models.forms import LEAST_EXPONENT, KernelSum, squared_distances
from repro.models.likelihood import (
    Posterior,
    factor_and_inverse,
    information,
    likeliest,
    misfit,
    pushes_by_length,
    slopes_by_length,
)
from repro.settings import Count, Folds, Positive, setting

_SIGNAL, _NOISE, _LENGTH = (1e-3, 1e3), (1e-6, 10.0), (1e-2, 1e3)  # the bounds of the search
_MOST_STEPS = 300
_STARTING_LENGTHS = (1.0, 0.3)  # one smooth start and one rough: the likelihood has local optima


class GP(Family):
    """The kernel is the likeliest one, unless `length` and `noise` are given or searched."""

    name = "gp"
    title = "Gaussian process"
    reference = "Rasmussen and Williams 2006"
    ranges = Space(length=Real(0.05, 20, log=True), noise=Real(1e-6, 1, log=True))
    smoke = {"tuning_rows": 60}
    most_rows = 4_000

    tuning_rows: Count = setting(600, "the kernel is learned on at most this many random rows")
    length: Positive | None = setting(None, "one length scale; null learns one for each input")
    noise: Positive | None = setting(None, "the noise's variance over the signal's; null learns it")
    folds: Folds = setting(3, "cross-validation folds within the training rows")

    def fit(self, rows: Rows, rng: np.random.Generator) -> KernelSum:
        mean, spread = rows.y.mean(), rows.y.std() or 1.0
        y, learned = (rows.y - mean) / spread, {}
        if self.length and self.noise:
            lengths, ratio = [self.length] * rows.X.shape[1], self.noise
        else:
            sample = np.sort(rng.permutation(len(y))[: self.tuning_rows])
            signal, noise, *lengths = self._likeliest(rows.X[sample], y[sample])
            ratio, learned = noise / signal, {"noise share": float(noise)}
        stretch = 1 / (np.sqrt(2) * np.array(lengths))
        covariance = _correlation(rows.X * stretch)
        covariance.flat[:: len(y) + 1] += ratio
        weights = scipy.linalg.cho_solve(scipy.linalg.cho_factor(covariance.T, overwrite_a=True), y)
        return KernelSum(rows.X, spread * weights, stretch, float(mean), learned=learned)

    def _likeliest(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return the likeliest signal variance, noise variance and length scales, in one array."""
        variances = [(1, 1), (self.noise,) * 2] if self.noise else [_SIGNAL, _NOISE]
        lengths = (self.length,) * 2 if self.length else _LENGTH
        bounds = np.log([*variances, *[lengths] * X.shape[1]])
        apart = max(1, np.sqrt(X.shape[1]) / 2)  # rows lie farther apart with more inputs
        starts = [self.length] if self.length else np.multiply(_STARTING_LENGTHS, apart)
        guesses = [np.log([1.0, self.noise or 0.1, *[start] * X.shape[1]]) for start in starts]
        posterior = partial(objective, X=X, y=y)
        tries = [likeliest(posterior, guess, bounds, _MOST_STEPS) for guess in guesses]
        best = min(tries, key=lambda found: found.value)
        if best.is_cut_off:
            warnings.warn("The kernel was still improving.", ConvergenceWarning, stacklevel=1)
        return np.exp(best.logs)


def _correlation(stretched: np.ndarray) -> np.ndarray:
    distances = squared_distances(stretched, stretched)
    np.minimum(distances, -LEAST_EXPONENT, out=distances)
    return np.exp(np.negative(distances, out=distances), out=distances)


def objective(logs: np.ndarray, X: np.ndarray, y: np.ndarray) -> Posterior:
    """Return the `misfit`, and its derivatives by `logs`: of signal, noise and each length."""
    signal, noise, stretched = np.exp(logs[0]), np.exp(logs[1]), X / np.exp(logs[2:])
    kernel = signal * _correlation(stretched / np.sqrt(2))
    factor, inverse = factor_and_inverse(kernel + noise * np.eye(len(y)))
    # More exact than inverse @ y, which matters because this kernel's noise can be almost 0.
    weights = scipy.linalg.cho_solve((factor, True), y, check_finite=False)
    value, pull = misfit(factor, inverse, y, weights)
    by_noise = noise * np.trace(pull) / 2
    pull *= kernel
    gradient = np.array([pull.sum() / 2, by_noise, *slopes_by_length(pull, stretched)])
    pushes = [kernel @ weights, noise * weights, *pushes_by_length(kernel, stretched, weights)]
    return value, gradient, information(inverse, np.array(pushes))
