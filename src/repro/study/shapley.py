"""SHAP values of any predictor: exact for a sum of trees, else sampled by the shap library."""

from typing import Any

import numpy as np
import pandas as pd
import scipy

from repro.compiled import compiled
from repro.models.forms import Narrowed
from repro.models.trees import Forest
from repro.study.fit import Predictor

_PREDICTIONS = 400_000  # for sampled values, unless one order of the inputs each way takes more
_UNDECIDED, _ROW, _BACKGROUND = range(3)  # where a mixture of two rows takes an input from


def shap_values(
    predictor: Predictor,
    rows: pd.DataFrame,
    explained: np.ndarray,
    background: np.ndarray,
    rng: np.random.Generator,
) -> tuple[float, pd.DataFrame, bool]:
    """The base, the values of the `explained` rows in the target's units, and if they are exact."""
    steps, form = predictor.preprocessor, predictor.form
    used, form = (form.columns, form.inner) if isinstance(form, Narrowed) else (slice(None), form)
    is_plain = not (steps.log or steps.projection or steps.derived)
    if not (is_plain and isinstance(form, Forest) and not form.median):
        base, values = _sampled(predictor, rows, explained, background, rng)
        return base, pd.DataFrame(values, explained, rows.columns), False
    X, names = steps.transform(rows)[:, used], np.array([n for n, _ in steps.features])[used]
    width = np.ptp(steps.restore_target(np.array([0.0, 1.0])))
    values = pd.DataFrame(width * _exact(form, X[explained], X[background]), explained, names)
    # A category's value is the sum of its levels'.
    values = values.T.groupby(level=0).sum().T.reindex(columns=rows.columns, fill_value=0.0)
    return float(predictor.predict(rows.iloc[background]).mean()), values, True


def _exact(forest: Forest, X: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Interventional Tree SHAP (Lundberg et al. 2020). The library's crashes on large trees."""
    precision = np.float32 if forest.single_precision else float
    X, background = (np.array(rows.astype(precision), float, order="C") for rows in (X, background))
    # shares[a, b] = a! b! / (a + b + 1)! is the share of all orders of the inputs in which one
    # input comes after `a` given others and before `b` given others.
    counts = np.arange(X.shape[1] + 1)
    shares = scipy.special.beta(counts[:, None] + 1, counts + 1)
    values = np.zeros(X.shape)
    ends = [*forest.roots[1:], len(forest.left)]
    for nodes, weight in zip(map(slice, forest.roots, ends), forest.weights, strict=True):
        tree = (part[nodes] for part in (forest.columns, forest.numbers, forest.left, forest.right))
        values += weight * _summed_over_background(X, background, shares, *tree)
    return values / len(background)


@compiled(boundscheck=True)
def _summed_over_background(
    X: np.ndarray,
    background: np.ndarray,
    shares: np.ndarray,
    columns: np.ndarray,
    numbers: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
) -> np.ndarray:
    """One tree's values, from every leaf that a mixture of a row and a background row reaches.

    Where the two part ways, the walk forks: that input is taken from the one, then from the other.
    A leaf's value is credited to the inputs taken from the row, and charged to the other forks.
    """
    values, inputs = np.zeros(X.shape), X.shape[1]
    # For each fork on the way to the present node: its input, and the branch still to walk.
    forked, waiting = np.zeros(inputs, np.int64), np.zeros(inputs, np.int64)
    source = np.full(inputs, _UNDECIDED)
    for row in range(len(X)):
        for other in range(len(background)):
            node = forks = from_row = 0
            while True:
                while left[node] >= 0:
                    column, cut = columns[node], numbers[node]
                    of_row = left[node] if X[row, column] <= cut else right[node]
                    of_other = left[node] if background[other, column] <= cut else right[node]
                    if of_row != of_other and source[column] == _UNDECIDED:
                        source[column], forked[forks], waiting[forks] = _ROW, column, of_other
                        forks, from_row = forks + 1, from_row + 1
                    node = of_other if source[column] == _BACKGROUND else of_row
                from_other = forks - from_row
                for column in forked[:forks]:
                    if source[column] == _ROW:
                        values[row, column] += numbers[node] * shares[from_row - 1, from_other]
                    else:
                        values[row, column] -= numbers[node] * shares[from_row, from_other - 1]
                # Go back to the last fork whose second branch has not been walked.
                while forks and source[forked[forks - 1]] == _BACKGROUND:
                    forks -= 1
                    source[forked[forks]] = _UNDECIDED
                if not forks:
                    break
                source[forked[forks - 1]] = _BACKGROUND
                node, from_row = waiting[forks - 1], from_row - 1
    return values


def _sampled(
    predictor: Predictor,
    rows: pd.DataFrame,
    explained: np.ndarray,
    background: np.ndarray,
    rng: np.random.Generator,
) -> tuple[float, Any]:
    import shap  # an optional extra, and slow to import

    # SHAP mixes rows cell by cell, so a cell's row number can stand for its value, even for text.
    def predict(numbers: np.ndarray) -> np.ndarray:
        picked = zip(rows.items(), numbers.astype(int).T, strict=True)
        return predictor.predict(pd.DataFrame({n: c.to_numpy()[k] for (n, c), k in picked}))

    ones = np.ones(rows.shape[1])
    an_order = 2 * len(ones) + 1
    orders = np.clip(_PREDICTIONS // (an_order * len(explained) * len(background)), 1, 4)
    explainer = shap.PermutationExplainer(
        predict, np.outer(background, ones), seed=int(rng.integers(2**31))
    )
    found = explainer(np.outer(explained, ones), max_evals=int(orders * an_order), silent=True)
    return float(found.base_values[0]), found.values
