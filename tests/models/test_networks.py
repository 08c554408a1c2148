import numpy as np
import pytest
from scipy.optimize import least_squares
from sklearn.linear_model import BayesianRidge

from repro.metrics import rmse
from repro.models.adam import adam_step
from repro.models.ann import ANN
from repro.models.forms import Network
from repro.models.kernels.marquardt import Training, evident_ridge
from repro.models.kernels.network import batch_rmse, mse_gradient, signal_rows, weight_count
from repro.models.lstm import Recurrent
from repro.models.rows import Rows

RNG = np.random.default_rng(0)
X, Y = RNG.uniform(-1, 1, (21, 4)), RNG.uniform(-1, 1, 21)
SIZES = np.array([4, 4, 3, 1])
WEIGHTS = RNG.uniform(-1, 1, weight_count(SIZES))


def finite_differences(function, point, step=1e-6):
    steps = step * np.eye(len(point))
    return np.array([(function(point + h) - function(point - h)) / (2 * step) for h in steps])


def output(weights, activation="tanh", sizes=SIZES):
    return Network.from_flat(weights, sizes, activation).predict(X)


def test_the_paper_topology_has_39_weights():
    assert weight_count(SIZES) == 39


def training(activation="tanh", sizes=SIZES, y=Y, steps=200):
    return Training(Rows(X, y, y), sizes, activation, 0.01, steps)


@pytest.mark.parametrize("activation", ["tanh", "sigmoid"])
@pytest.mark.parametrize("reach", [1, 1e4])
def test_batch_kernel_agrees_with_numpy(reach, activation):
    positions, errors = reach * np.random.default_rng(1).uniform(-1, 1, (7, 39)), np.empty(7)
    batch_rmse(positions, SIZES, training(activation).kind, signal_rows(X, SIZES), Y, errors)
    assert errors == pytest.approx([rmse(output(p, activation) - Y) for p in positions], rel=1e-11)


@pytest.mark.parametrize("activation", ["tanh", "sigmoid"])
def test_jacobian_matches_finite_differences(activation):
    expected = finite_differences(lambda w: output(w, activation), WEIGHTS)
    assert training(activation).jacobian(WEIGHTS) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("rows", [21, 5])
def test_relu_gradient_matches_finite_differences(rows):
    found = np.empty(39)
    mse_gradient(WEIGHTS, SIZES, signal_rows(X, SIZES), Y[:rows], signal_rows(X, SIZES), found)
    expected = finite_differences(lambda w: np.mean((output(w, "relu") - Y)[:rows] ** 2), WEIGHTS)
    assert np.abs(expected).max() > 0.01
    assert found == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("activation", ["sigmoid", "tanh"])
@pytest.mark.parametrize("width", [4, 2, 1], ids=["one step", "two steps", "four steps"])
def test_lstm_gradient_matches_finite_differences(width, activation):
    weights = np.random.default_rng(2).uniform(-1, 1, 4 + 12 * (4 + width))
    found = np.zeros_like(weights)
    Recurrent.over(weights, 3, activation).add_gradient(X, Y, Recurrent.over(found, 3, activation))
    expected = finite_differences(
        lambda w: np.mean((Recurrent.over(w, 3, activation).predict(X) - Y) ** 2), weights
    )
    assert found == pytest.approx(expected, abs=1e-8)
    assert Recurrent.over(found, 3, activation).recurrent.any() == (width < 4)


def test_lstm_worked_example():
    # Every gate is sigmoid(0) = 1/2, and the candidate is tanh(x).
    zeros = np.zeros((4, 1))
    network = Recurrent(np.array([[0.0], [0], [0], [1]]), zeros, zeros, np.array([2.0, 1]), "tanh")
    cell = np.tanh(0.3) / 4 + np.tanh(0.8) / 2
    assert network.predict(np.array([[0.3, 0.8]])) == pytest.approx(np.tanh(cell) + 1)


def test_levenberg_marquardt_reaches_scipys_minimum():
    sizes, target = np.array([4, 1, 1]), np.tanh(X @ [0.5, -0.3, 0.2, 0.8]) + 0.05 * Y
    start = np.full(7, 0.3)
    ours = training(sizes=sizes, y=target).refined(start)
    theirs = least_squares(
        lambda w: np.r_[output(w, sizes=sizes) - target, 0.1 * w], start, method="lm"
    )
    assert ours == pytest.approx(theirs.x, abs=1e-3)


def test_adam_worked_example():
    weights, mean, square = np.array([1.0]), np.zeros(1), np.zeros(1)
    adam_step(weights, np.array([2.0]), mean, square, 1, 0.1)
    assert weights == pytest.approx(0.9)
    adam_step(weights, np.array([-1.0]), mean, square, 2, 0.1)
    assert weights == pytest.approx(0.9 - 0.1 * (0.08 / 0.19) / np.sqrt(0.004996 / 0.001999))


def test_the_evident_ridge_of_a_line_is_scikit_learns():
    y, alpha = X @ [0.5, -0.3, 0.2, 0.8] + 0.5 * Y, 1.0
    for _ in range(200):
        weights = np.linalg.solve(X.T @ X + alpha * np.eye(4), X.T @ y)
        alpha = evident_ridge(alpha, X.T @ X, weights, X @ weights - y)
    theirs = BayesianRidge(fit_intercept=False, tol=1e-12).fit(X, y)
    assert alpha == pytest.approx(theirs.lambda_ / theirs.alpha_, rel=1e-4)


@pytest.mark.parametrize("guard", [{"early_stopping": True}, {"regularisation": "bayesian"}])
def test_each_guard_keeps_a_large_network_from_learning_noise(guard):
    def error(seed, **settings):
        rng = np.random.default_rng(seed)
        X = rng.random((560, 2))
        y = np.sin(4 * X[:, 0]) * X[:, 1]
        rows = Rows(X[:60], y[:60] + rng.normal(0, 0.1, 60), np.arange(60))
        return rmse(ANN(hidden=15, alpha=0, **settings).fit(rows, rng).predict(X[60:]) - y[60:])

    free, guarded = (np.median([error(s, **keys) for s in range(5)]) for keys in ({}, guard))
    assert guarded < min(0.1, free / 2)


def test_early_stopping_keeps_the_step_with_the_lowest_validation_error():
    rows = Rows(X, X[:, 0] + Y / 2, Y)
    held = Rows(-X, -X[:, 0], Y)

    def error(**settings):
        trainer = Training(rows, SIZES, "tanh", 0, **settings)
        return rmse(trainer.network(trainer.refined(WEIGHTS)).predict(held.X) - held.y)

    by_step = [error(steps=steps) for steps in range(20)]
    assert error(steps=19, validation=held, patience=19) == min(by_step) < by_step[-1]
