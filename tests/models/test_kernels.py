"""The compiled loops that predictions rest on, against scikit-learn."""

import numpy as np
import pytest
from sklearn.gaussian_process.kernels import Matern
from sklearn.tree import DecisionTreeRegressor

from repro.models.kernels.matern import between, weighted_sums
from repro.models.leaves import leaves_of
from repro.models.trees import nodes_of


@pytest.mark.parametrize("smooth", [False, True])
@pytest.mark.parametrize("count", [1, 7, 8, 9, 50])  # around the length of a vector
def test_the_matern_kernel_and_its_slope(count, smooth):
    rng, theirs = np.random.default_rng(count), Matern(nu=1.5 + smooth)
    first, second = rng.normal(0, 2, (13, 3)), rng.normal(0, 2, (count, 3))
    first[0], weights = second[0], rng.normal(size=count)
    values, slopes = between(first, second, smooth)
    expected = theirs(first, second)
    assert values == pytest.approx(expected, rel=1e-12)
    assert weighted_sums(first, second, smooth, weights) == pytest.approx(expected @ weights)
    step = np.array([1e-6, 0, 0])
    by_first_input = (theirs(first + step, second) - theirs(first - step, second)) / 2e-6
    assert -slopes * (first[:, :1] - second[:, 0]) == pytest.approx(by_first_input, abs=1e-8)


@pytest.mark.parametrize("smooth", [False, True])
def test_a_far_row_is_unrelated_and_a_gap_stays_a_gap(smooth):
    rows = np.array([[1e200], [np.inf], [np.nan]])
    *far, gap = weighted_sums(rows, np.zeros((3, 1)), smooth, np.ones(3))
    assert far == pytest.approx([0, 0], abs=1e-30) and np.isnan(gap)


@pytest.mark.parametrize("count", [1, 3, 200])
def test_small_and_large_trees_in_one_forest(count):
    rng = np.random.default_rng(count)
    X, y = rng.integers(0, 20, (300, 4)), rng.normal(size=300)
    trees = [DecisionTreeRegressor(max_leaf_nodes=n).fit(X, y) for n in (2, 32, 33, 250, 5)]
    trees.append(DecisionTreeRegressor().fit(X, 0 * y))  # a single leaf
    nodes = [nodes_of(tree.tree_) for tree in trees]
    roots = np.cumsum([0, *(tree.tree_.node_count for tree in trees[:-1])])
    new = rng.integers(-2, 42, (count, 4)) / 2  # some lie on a threshold
    leaves = leaves_of(new.T.copy(), *map(np.concatenate, zip(*nodes, strict=True)), roots)
    assert leaves.tolist() == [tree.predict(new).tolist() for tree in trees]
