"""Fewer inputs from many: principal, kernel principal and independent components."""

import math
import warnings
from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy

Reduction = Literal["pca", "kpca", "ica"]
TITLES = {"pca": "principal", "kpca": "kernel principal", "ica": "independent"}
MOST_LANDMARKS = 1_000
_ROWS_AT_ONCE = 4096
_NOISE = 1e-12  # a component with a smaller share of the largest variance holds only rounding


@dataclass(frozen=True)
class Components:
    """Principal components of standardised columns, strongest first."""

    centre: np.ndarray
    spread: np.ndarray
    variances: np.ndarray
    loadings: np.ndarray  # one column a component

    @classmethod
    def of(cls, X: np.ndarray) -> "Components":
        centre, spread = X.mean(axis=0), np.where(np.ptp(X, axis=0) > 0, X.std(axis=0, ddof=1), 1)
        _, singular, axes = np.linalg.svd((X - centre) / spread, full_matrices=False)
        largest = axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)]
        return cls(centre, spread, singular**2 / (len(X) - 1), axes.T * np.sign(largest))

    def scores(self, X: np.ndarray) -> np.ndarray:
        return (X - self.centre) / self.spread @ self.loadings

    def kept(self, most: int) -> int:
        """`most`, less any that hold only rounding noise, which scaling would blow up."""
        return max(1, min(most, int(np.sum(self.variances > _NOISE * self.variances[0]))))


@dataclass(frozen=True)
class Projection:
    """Weighted sums of the columns or, with `landmarks`, of exp(-|stretch * x - landmark|^2)."""

    weights: list[list[float]]  # one row a component: its weights, then its constant
    landmarks: list[list[float]] | None = None
    stretch: list[float] | None = None

    @classmethod
    def of(cls, X: np.ndarray, count: int, how: Reduction, gamma: float | None) -> "Projection":
        found = Components.of(X)
        per_unit = np.where(np.ptp(X, axis=0) > 0, 1 / found.spread, 0)
        if how == "kpca":
            return cls._by_kernel(X, per_unit * np.sqrt(gamma or 1 / X.shape[1]), count)
        if how == "ica":
            weights = _unmixing((X - found.centre) * per_unit, found.kept(count)) * per_unit
        else:
            weights = (found.loadings / found.spread[:, None]).T[: found.kept(count)]
            weights[:, per_unit == 0] = 0
        return cls(np.column_stack([weights, -weights @ found.centre]).tolist())

    @classmethod
    def _by_kernel(cls, X: np.ndarray, stretch: np.ndarray, count: int) -> "Projection":
        from sklearn.decomposition import KernelPCA

        landmarks = X[:: math.ceil(len(X) / MOST_LANDMARKS)] * stretch
        kernel = _kernel(landmarks, landmarks)
        model = KernelPCA(count, kernel="precomputed", eigen_solver="dense", remove_zero_eig=True)
        # Its transform is affine in the kernel's row, so its corners give the weights.
        corners = model.fit(kernel).transform(np.eye(len(kernel) + 1, len(kernel)))
        real = model.eigenvalues_ > _NOISE * model.eigenvalues_.max()
        weights = np.vstack([corners[:-1] - corners[-1], corners[-1]]).T[real]
        return cls(weights.tolist(), landmarks.tolist(), stretch.tolist())

    def __call__(self, X: np.ndarray) -> np.ndarray:
        matrix = np.array(self.weights)
        if self.landmarks is None:
            return X @ matrix[:, :-1].T + matrix[:, -1]
        landmarks, blocks = np.array(self.landmarks), np.array_split(X, len(X) // _ROWS_AT_ONCE + 1)
        kernels = (_kernel(block * self.stretch, landmarks) for block in blocks)
        return np.vstack([kernel @ matrix[:, :-1].T for kernel in kernels]) + matrix[:, -1]


def _kernel(rows: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    return np.exp(-scipy.spatial.distance.cdist(rows, landmarks, "sqeuclidean"))


def _unmixing(standardised: np.ndarray, count: int) -> np.ndarray:
    from sklearn.decomposition import FastICA
    from sklearn.exceptions import ConvergenceWarning

    # Near-normal inputs have no best rotation, and then any one holds the same information.
    unconverged = warnings.catch_warnings(action="ignore", category=ConvergenceWarning)
    with unconverged, np.errstate(all="ignore"):
        return FastICA(count, max_iter=1000, random_state=0).fit(standardised).components_
