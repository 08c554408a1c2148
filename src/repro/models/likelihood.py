"""The likelihood of a Gaussian process, for any kernel (Rasmussen and Williams 2006, 5.4.1)."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import scipy

# A negative log posterior, its gradient, and an estimate of its second derivatives.
Posterior = tuple[float, np.ndarray, np.ndarray]
_MOST_STEPS = 30
_LONGEST_STEP = 2.0  # in any one logarithm
_LEAST_GAIN = 0.25  # in the log posterior: kernels this close predict alike
_FIRST_DAMPING = 0.3


def factor_and_inverse(covariance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the lower Cholesky factor and the inverse. `covariance` is overwritten."""
    factor = scipy.linalg.cholesky(covariance.T, lower=True, overwrite_a=True, check_finite=False)
    lower = scipy.linalg.lapack.dpotri(factor, lower=True)[0]
    inverse = lower + lower.T
    inverse.flat[:: len(inverse) + 1] /= 2
    return factor, inverse


def misfit(
    factor: np.ndarray, inverse: np.ndarray, y: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray]:
    """Return the negative log likelihood, up to a constant, and its pull on the covariance.

    `weights` is the inverse times `y`. The pull is twice the derivative by each entry of the
    covariance, so the derivative by a kernel's variance is half the sum of pull * kernel.
    """
    pull = np.ascontiguousarray(inverse) - np.outer(weights, weights)
    return float(y @ weights / 2 + np.log(factor.diagonal()).sum()), pull


def slopes_by_length(pull: np.ndarray, stretched: np.ndarray) -> np.ndarray:
    """Return the misfit's derivative by the logarithm of each input's length scale.

    `stretched` holds the rows divided by the lengths. `pull` is that of `misfit`, times minus the
    kernel's slope over the distance. scikit-learn builds an n x n x inputs array for this.
    """
    return pull.sum(axis=1) @ stretched**2 - np.sum(stretched * (pull @ stretched), axis=0)


def pushes_by_length(slope: np.ndarray, stretched: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return, for each length's logarithm, the covariance's derivative by it times `weights`.

    `slope` is minus the kernel's slope over the distance, as for `slopes_by_length`.
    """
    weighted = weights[:, None] * stretched
    plain, first, second = slope @ weights, slope @ weighted, slope @ (weighted * stretched)
    return (stretched**2 * plain[:, None] - 2 * stretched * first + second).T


def information(inverse: np.ndarray, pushes: np.ndarray) -> np.ndarray:
    """Return the misfit's average information, which stands in for its second derivatives.

    `pushes` has a row for each parameter: the covariance's derivative by it, times the weights.
    """
    return pushes @ inverse @ pushes.T / 2


class Likeliest(NamedTuple):
    logs: np.ndarray
    value: float  # at the last kernel that was tried and kept
    is_cut_off: bool


def likeliest(
    posterior: Callable[[np.ndarray], Posterior],
    guess: np.ndarray,
    bounds: Any,
    most_steps: int = _MOST_STEPS,
) -> Likeliest:
    """Minimise by damped Newton steps, which take under half as many evaluations as L-BFGS."""
    low, high = np.transpose(bounds)
    logs, damping = guess, _FIRST_DAMPING
    value, gradient, curvature = posterior(logs)
    for _ in range(most_steps):
        is_free = np.where(gradient > 0, logs > low, logs < high)
        damped = curvature[np.ix_(is_free, is_free)] + damping * np.eye(is_free.sum())
        step = np.zeros(len(logs))
        step[is_free] = -np.linalg.solve(damped, gradient[is_free])
        moved = (logs + step.clip(-_LONGEST_STEP, _LONGEST_STEP)).clip(low, high)
        if -gradient @ step / 2 < _LEAST_GAIN:
            return Likeliest(moved, value, is_cut_off=False)
        if (tried := posterior(moved))[0] < value:
            logs, (value, gradient, curvature), damping = moved, tried, damping / 3
        else:
            damping = 5 * max(damping, _FIRST_DAMPING)
    return Likeliest(logs, value, is_cut_off=True)


def held_out(inverse: np.ndarray, y: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Return what the process would predict for each group without that group's rows."""
    weights, predicted = inverse @ y, y.copy()
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    by_group = np.argsort(group, kind="stable")
    for size in np.unique(sizes):  # groups of one size are solved together, a row for each
        members = by_group[sizes[group[by_group]] == size].reshape(-1, size)
        blocks = inverse[members[:, :, None], members[:, None]]
        predicted[members] -= np.linalg.solve(blocks, weights[members, None])[..., 0]
    return predicted


def descend(objective: Any, guess: Any, data: tuple, bounds: Any, limits: dict[str, Any]) -> Any:
    """Minimise `objective(logs, *data)`, which also returns its gradient. The result is SciPy's."""
    return scipy.optimize.minimize(
        objective, guess, data, method="L-BFGS-B", jac=True, bounds=bounds, options=limits
    )
