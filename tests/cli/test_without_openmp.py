"""As on a Mac without libomp, where LightGBM and XGBoost are installed but do not load."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from helpers import NO_FIGURES, keys_for, manifest, mixes, shell

from repro import AutoRegressor, load_model
from repro.metrics import rmse
from repro.models.rows import Rows
from repro.models.spare_boosting import RandomBoosting

pytestmark = pytest.mark.slow

CAUSE = "Library not loaded: @rpath/libomp.dylib"


@pytest.fixture
def no_openmp(tmp_path):
    """The environment of such a process, which its workers inherit."""
    (tmp_path / "lightgbm.py").write_text(f"raise OSError({CAUSE!r})")
    (tmp_path / "xgboost.py").write_text(f"raise ValueError({CAUSE!r})")
    paths = filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")])
    return os.environ | {"PYTHONPATH": os.pathsep.join(paths)}


def test_the_default_run_keeps_auto_and_says_what_it_lacked(tmp_path, no_openmp):
    keys = [*keys_for(mixes(12), tmp_path / "t.csv"), "budget=smoke", *NO_FIGURES, "jobs=2"]
    run = shell("run", *keys, f"out={tmp_path / 'run'}", env=no_openmp)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "fitted without LightGBM" in run.stdout
    assert "fitted without LightGBM" in (tmp_path / "run/report.html").read_text("utf-8")
    fits = [trial for trial in manifest(tmp_path / "run")["trials"] if trial["model"] == "AUTO"]
    assert fits and all("share of boosted trees from scikit-learn" in f["tuned"] for f in fits)


def test_a_model_that_was_fitted_with_lightgbm_predicts_without_it(tmp_path, no_openmp, repro):
    keys = [*keys_for(mixes(12), tmp_path / "t.csv"), "model=auto", "seeds=3", *NO_FIGURES]
    status, printed = repro("run", *keys, f"out={tmp_path / 'run'}")
    assert status == 0 and "blends" in printed and "without LightGBM" not in printed
    out = tmp_path / "predicted.csv"
    shell("predict", tmp_path / "run", tmp_path / "t.csv", f"out={out}", env=no_openmp, check=True)
    expected = load_model(tmp_path / "run").predict(mixes(12))["predicted"]
    assert pd.read_csv(out)["predicted"].tolist() == pytest.approx(expected.tolist())


@pytest.mark.parametrize(("model", "library"), [("LGBM", "lightgbm"), ("XGB", "xgboost")])
def test_a_model_that_needs_openmp_is_refused(model, library, tmp_path, no_openmp):
    run = shell("run", "dataset=slump", f"models=[{model}]", cwd=tmp_path, env=no_openmp)
    assert run.returncode == 2
    assert f"{model} needs {library}" in run.stderr and CAUSE in run.stderr
    assert "brew install libomp" in run.stderr


def test_the_estimator_is_about_as_accurate(tmp_path, no_openmp):
    """Strength comes in steps here, so that the trees matter."""
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(600, 3))
    y = 10 * (X[:, 0] > 0.5) + 6 * (X[:, 1] > 0.3) + 3 * X[:, 2] + rng.normal(0, 1, 600)
    np.savez(tmp_path / "rows.npz", X=X, y=y)
    code = (
        "import numpy as np, repro; X, y = np.load('rows.npz').values(); "
        "np.save('predicted', repro.AutoRegressor(0).fit(X[:150], y[:150]).predict(X[150:]))"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=no_openmp, check=True)
    usual = AutoRegressor(0).fit(X[:150], y[:150]).predict(X[150:])
    without = np.load(tmp_path / "predicted.npy")
    assert not np.array_equal(without, usual)
    assert rmse(without - y[150:]) < 1.1 * rmse(usual - y[150:])


def test_each_random_tree_takes_its_share_of_what_is_left():
    X, y = np.repeat([[0.0], [1.0]], 5, axis=0), np.repeat([2.0, 10.0], 5)
    family = RandomBoosting(trees=3, shrinkage=0.5, leaves=2, leaf=1, subsample=0.8)
    form = family.fit(Rows(X, y, np.arange(10)), np.random.default_rng(0))
    # Each side starts 4 from the mean of 6, and three halvings leave 0.5 of that.
    assert form.predict(X[[0, -1]]) == pytest.approx([2.5, 9.5])
