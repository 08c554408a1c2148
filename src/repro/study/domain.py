"""Whether a new row is like the rows that a model was fitted on."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from repro.data.preprocess import Preprocessor

_NEAR_SHARE = 0.99
_MOST_PROBES = 2000
_ROUNDING = 1e-9


def doubts(training: pd.DataFrame, groups: np.ndarray, rows: pd.DataFrame) -> list[str]:
    """For each of `rows`, why it is outside the domain; an empty text where it is inside."""
    found: list[list[str]] = [[] for _ in range(len(rows))]
    for name, known in training.items():
        values = rows[name].to_numpy()
        if known.dtype.kind == "f":
            low, high = known.min(), known.max()
            slack = _ROUNDING * max(abs(low), abs(high))
            for k in np.flatnonzero((values < low - slack) | (values > high + slack)):
                found[k].append(
                    f"{name} = {values[k]:g} is outside the training range {low:g} to {high:g}"
                )
        else:
            for k in np.flatnonzero(rows[name].notna() & ~rows[name].isin(known)):
                found[k].append(f"{name} = {values[k]} is not among the training rows")

    scaler = Preprocessor.fit(training, np.zeros(1))
    known_points, points = scaler.transform(training), scaler.transform(rows)
    tree = KDTree(known_points)
    distance, nearest = tree.query(points)
    for k in np.flatnonzero(distance > _usual_gap(tree, groups) + _ROUNDING):
        name, _ = scaler.features[np.abs(points[k] - known_points[nearest[k]]).argmax()]
        found[k] = found[k] or [f"far from every training row, most of all in {name}"]
    return ["; ".join(reasons) for reasons in found]


def _usual_gap(tree: KDTree, groups: np.ndarray) -> float:
    """The distance within which 99% of training rows have a row of another mix."""
    probes = np.arange(0, tree.n, tree.n // _MOST_PROBES + 1)
    enough = min(np.bincount(groups).max() + 1, tree.n)
    distances, neighbours = tree.query(tree.data[probes], k=np.arange(1, enough + 1))
    gaps = np.where(groups[neighbours] != groups[probes, None], distances, np.inf).min(axis=1)
    return float(np.quantile(gaps, _NEAR_SHARE, method="higher"))
