import json

import numpy as np
import pandas as pd
import pytest
from sklearn import svm
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from repro import HybridANN, HybridELM, HybridSVR
from repro.errors import InputError
from repro.models.base import Rows, rmse
from repro.models.gp import GP, negative_log_likelihood
from repro.models.linear import MLR
from repro.models.registry import FORMS, HYBRIDS, MODELS
from repro.optimizers import OPTIMIZERS

RNG = np.random.default_rng(0)
X = RNG.random((120, 3))
Y = np.sin(3 * X[:, 0]) + X[:, 1] + RNG.normal(0, 0.03, 120)
TINY = {"population": 8, "iterations": 3}
PUBLIC = [HybridELM, HybridSVR, HybridANN]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("hybrid", PUBLIC)
def test_passes_scikit_learns_checks(hybrid):
    outcomes = [check["status"] for check in check_estimator(hybrid(**TINY), on_fail=None)]
    assert set(outcomes) <= {"passed", "skipped"} and outcomes.count("passed") > 40


@pytest.mark.parametrize("hybrid", PUBLIC)
def test_takes_frames_in_raw_units_in_scikit_learns_tools(hybrid):
    frame = pd.DataFrame(X * [500, 0.01, 1e4] + 100, columns=["w/c", "σ", "Age"])
    model = hybrid(**TINY, random_state=0)
    assert cross_val_score(model, frame, 40 * Y, cv=3).min() > 0.9
    pipeline = make_pipeline(StandardScaler(), model)
    grid = {f"{hybrid.__name__.lower()}__optimizer": ["gwo", "de"]}
    assert GridSearchCV(pipeline, grid, cv=2).fit(frame, 40 * Y).best_score_ > 0.9


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("family", HYBRIDS)
def test_every_pair_runs_and_ends_on_its_training_error(family, optimizer):
    settings = {"fitness": "training"} if family == "svr" else {}
    model = HYBRIDS[family](
        optimizer=optimizer, population=8, evaluations=30, random_state=0, **settings
    )
    error = rmse(model.fit(X[:40], Y[:40]).predict(X[:40]) - Y[:40]) / np.ptp(Y[:40])
    assert model.history_[-1] == pytest.approx(error, abs=1e-8)
    assert model.history_evaluations_[-1] == 30
    assert (np.diff(model.history_) <= 0).all()


@pytest.mark.parametrize("name", MODELS)
def test_every_model_learns_and_survives_being_stored_as_json(name):
    settings = {"learning_rate": 0.02} if name == "lstm" else {}
    model = MODELS[name](scale=False, random_state=0, **settings).fit(X[:90], Y[:90])
    assert model.score(X[90:], Y[90:]) > {"mean": -0.2, "mlr": 0.2}.get(name, 0.7)
    data = json.loads(json.dumps(model.form_.to_data()))
    assert FORMS[data["form"]].from_data(data).predict(X) == pytest.approx(
        model.predict(X), abs=1e-10
    )


def test_tuned_svr_is_scikit_learns_with_those_settings():
    model = HybridSVR(**TINY, scale=False, random_state=0).fit(X, Y)
    assert model.predict(X) == pytest.approx(svm.SVR(**model.tuned_).fit(X, Y).predict(X), abs=5e-3)
    assert 0.1 <= model.tuned_["C"] <= 100 * (1 + 1e-12)


def test_regression_is_scikit_learns_even_with_collinear_inputs():
    collinear = np.column_stack([X, 450 - X[:, 0]])
    expected = LinearRegression().fit(X, Y).predict(X)
    assert MLR().fit(collinear, Y).predict(collinear) == pytest.approx(expected)


def test_gaussian_process_likelihood_is_scikit_learns():
    kernel = 1.3 * kernels.RBF([0.4, 1.0, 2.5]) + kernels.WhiteKernel(0.02)
    process = GaussianProcessRegressor(kernel, alpha=0, optimizer=None).fit(X, Y)
    value, gradient = process.log_marginal_likelihood(kernel.theta, eval_gradient=True)
    ours = negative_log_likelihood(np.log([1.3, 0.02, 0.4, 1.0, 2.5]), X, Y)
    assert ours[0] + len(Y) / 2 * np.log(2 * np.pi) == pytest.approx(-value)
    assert ours[1] == pytest.approx(-gradient[[0, 4, 1, 2, 3]])


def test_gaussian_process_gives_an_idle_input_a_long_scale():
    stretch = GP(random_state=0).fit(X, Y).form_.stretch
    assert stretch[2] < stretch[0] / 20


def test_validation_folds_keep_groups_whole():
    groups = np.arange(120) // 4
    folds = Rows(X, Y, groups).folds(5, np.random.default_rng(0))
    assert sorted(np.concatenate([held for _, held in folds])) == list(range(120))
    assert all(set(groups[train]).isdisjoint(groups[held]) for train, held in folds)


@pytest.mark.parametrize(
    ("settings", "message"), [({"hidden": 0}, "hidden=0"), ({"optimizer": "gow"}, "gwo")]
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        HybridELM(**settings).fit(X, Y)
