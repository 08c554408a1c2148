"""Exact SHAP values of trees, against their definition."""

from itertools import permutations

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesRegressor

from repro.models.trees import Forest, nodes_of
from repro.study.shapley import _exact


def by_every_order(model, row, background):
    values, orders = np.zeros(len(row)), list(permutations(range(len(row))))
    for order in orders:
        mixed = background.copy()
        for column in order:
            before = model.predict(mixed).mean()
            mixed[:, column] = row[column]
            values[column] += model.predict(mixed).mean() - before
    return values / len(orders)


@pytest.mark.parametrize(("rows", "inputs"), [(1, 2), (30, 1), (200, 4), (40_000, 4)])
def test_trees_of_any_size(rows, inputs):
    rng = np.random.default_rng(rows)
    X = rng.random((rows, inputs))
    y = np.sin(5 * X[:, 0]) * X[:, -1] + rng.normal(0, 0.1, rows)
    model = ExtraTreesRegressor(2, random_state=0).fit(X, y)
    assert model.estimators_[0].tree_.node_count > 1.9 * (rows - 1)
    forest = Forest.of([nodes_of(tree.tree_) for tree in model.estimators_], 1 / 2)
    explained, background = rng.random((50, inputs)), rng.random((20, inputs))
    values = _exact(forest, explained, background)
    assert values[0] == pytest.approx(by_every_order(model, explained[0], background), abs=1e-12)
    base = model.predict(background).mean()
    assert base + values.sum(axis=1) == pytest.approx(model.predict(explained), abs=1e-12)
