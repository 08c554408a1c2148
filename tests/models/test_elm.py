import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import Ridge

from repro import HybridELM
from repro.metrics import rmse
from repro.models.elm import ELM
from repro.models.kernels.elm import ELMFitness
from repro.models.rows import Rows
from repro.models.tuning import Fitting


def problem(rows, inputs, hidden, levels=None, seed=0, reach=1):
    rng = np.random.default_rng(seed)
    X = (
        rng.integers(0, levels, (rows, inputs)) / (levels - 1)
        if levels
        else rng.random((rows, inputs))
    )
    y = 0.5 + 0.3 * np.sin(3 * X.sum(axis=1)) + rng.normal(0, 0.1, rows)
    return X, y, rng.uniform(-reach, reach, (10, hidden * (inputs + 1)))


def activity(X, position):
    layer = position.reshape(-1, X.shape[1] + 1)
    return expit(X @ layer[:, :-1].T + layer[:, -1])


def by_pinv(X, y, positions):
    layers = (activity(X, position) for position in positions)
    return [rmse(H @ np.linalg.pinv(H, rtol=1e-14) @ y - y) for H in layers]


@pytest.mark.parametrize(
    "shape",
    [
        (289, 5, 18),
        (516, 9, 15),
        (33, 1, 1),
        (50, 17, 7),
        *((200, 12, hidden) for hidden in (15, 16, 17, 32)),  # where a vector ends
        (289, 2, 16),
        (289, 2, 16, 3),
        (289, 2, 16, 4),
        (200, 4, 13, 2),
    ],
    ids=str,
)
def test_kernel_agrees_with_pinv(shape):
    X, y, positions = problem(*shape)
    assert ELMFitness(X, y, shape[2], 0)(positions) == pytest.approx(
        by_pinv(X, y, positions), abs=1e-8
    )


@pytest.mark.parametrize("seed", range(10))
def test_kernel_agrees_with_pinv_on_any_shape(seed):
    rows, inputs, hidden = np.random.default_rng(seed).integers([20, 3, 1], [200, 12, 20])
    X, y, positions = problem(rows, inputs, hidden, seed=seed)
    assert ELMFitness(X, y, hidden, 0)(positions) == pytest.approx(
        by_pinv(X, y, positions), abs=1e-9
    )


def test_repeated_and_idle_neurons_are_dropped():
    X, y, positions = problem(100, 3, 8)
    positions[:, 4:8] = positions[:, :4]
    positions[:, 16:24] = 0
    positions[0] = 0
    errors = ELMFitness(X, y, 8, 0)(positions)
    assert errors == pytest.approx(by_pinv(X, y, positions), abs=1e-9)
    assert errors[0] == pytest.approx(y.std())


def test_remembered_positions_score_as_fresh_ones_do():
    X, y, _ = problem(40, 2, 3)
    positions = np.random.default_rng(0).integers(-1, 2, (600, 9)).astype(float)  # many collide
    fitness = ELMFitness(X, y, 3, 0)
    fresh = [ELMFitness(X, y, 3, 0)(position[None])[0] for position in positions]
    assert list(fitness(positions)) == list(fitness(positions[::-1])[::-1]) == fresh


def test_more_neurons_than_rows_interpolate():
    X, y, positions = problem(10, 5, 18)
    assert ELMFitness(X, y, 18, 0)(positions).max() < 1e-9


def test_saturated_neurons_do_not_overflow():
    X, y, positions = problem(60, 3, 6)
    positions[:, :8] *= 1e4
    positions[:, [3, 7]] = -positions[:, [0, 4]] / 2
    assert ELMFitness(X, y, 6, 1e-6)(positions) == pytest.approx(by_ridge(X, y, positions, 1e-6))


def by_ridge(X, y, positions, alpha):
    ridge = Ridge(alpha, fit_intercept=False, solver="svd")
    layers = (activity(X, position) for position in positions)
    return [rmse(ridge.fit(H, y).predict(H) - y) for H in layers]


@pytest.mark.parametrize("alpha", [1e-13, 1e-4, 1.0])
@pytest.mark.parametrize("levels", [None, 3])
def test_ridge_agrees_with_scikit_learn(alpha, levels):
    X, y, positions = problem(150, 2, 16, levels)
    assert ELMFitness(X, y, 16, alpha)(positions) == pytest.approx(
        by_ridge(X, y, positions, alpha), abs=1e-8
    )


@pytest.mark.parametrize("alpha", [0, 1e-4])
@pytest.mark.parametrize("shape", [(120, 5), (120, 2), (120, 1), (120, 2, 3)], ids=str)
def test_last_fitness_is_the_training_error(shape, alpha):
    X, y, _ = problem(*shape[:2], 1, *shape[2:])
    model = HybridELM(hidden=16, alpha=alpha, population=20, iterations=60, random_state=0).fit(
        X, y
    )
    assert model.history_[-1] == pytest.approx(rmse(model.predict(X) - y) / np.ptp(y), abs=2e-6)


def test_dependent_neurons_get_the_pseudo_inverse_weights():
    X, y, _ = problem(80, 2, 1, levels=3)
    layer, output = ELM(hidden=16, alpha=0).fit(Rows(X, y, y), np.random.default_rng(0)).layers
    assert output[0, :-1] == pytest.approx(
        np.linalg.pinv(activity(X, layer), rtol=1e-13) @ y, rel=1e-6
    )


def test_neurons_are_chosen_on_validation_rows_not_training_error():
    X, y, _ = problem(40, 3, 1)
    form = Fitting(np.random.default_rng(0)).fit(ELM(hidden=[1, 10, 35], alpha=0), Rows(X, y, y))
    assert form.learned == {"hidden": 10}
