"""Where a library's private name is used, losing it costs time and changes no number."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor

from repro.models import Rows, gb
from repro.models.registry import restored
from repro.models.trees import Forest

pytestmark = pytest.mark.slow

SEARCH = """
from repro import minimize
print(minimize(lambda x: (x**2).sum(axis=1), [(-1, 1)] * 3, "random", iterations=3).x.tolist())
"""
KERNELS = """
import json
import numpy as np
from repro.models import Rows
from repro.compiled import _without_reference_counts
from repro.models.registry import FAMILIES

X = np.random.default_rng(0).random((40, 3))
rows, rng = Rows(X, np.sin(3 * X[:, 0]) + X[:, 1], np.arange(40)), np.random.default_rng(0)
fits = [FAMILIES[name](**FAMILIES[name].smoke).fit(rows, rng) for name in ("elm", "svr", "ann")]
print(json.dumps([not _without_reference_counts(), [form.predict(X).tolist() for form in fits]]))
"""
BROKEN_CACHES = {
    "moved": "import numba.core.ccallback; del numba.core.caching.FunctionCache",
    "without its files": "import numba.core.caching as c; c.Cache.__init__ = lambda *_: None",
    "with other methods": "import numba.core.caching as c; del c.IndexDataCacheFile.load",
}
WITHOUT_THE_OPTION = """
from numba.core.cpu import CPUTargetOptions
del CPUTargetOptions.__base__._nrt
"""


def printed(code, **variables):
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("change", BROKEN_CACHES)
def test_numbas_cache(change, tmp_path):
    broken = printed(BROKEN_CACHES[change] + SEARCH, NUMBA_CACHE_DIR=str(tmp_path))
    assert broken == printed(SEARCH)


def test_numbas_option_to_count_no_references(tmp_path):
    fell_back, found = printed(WITHOUT_THE_OPTION + KERNELS, NUMBA_CACHE_DIR=str(tmp_path))
    assert fell_back
    np.testing.assert_allclose(found, printed(KERNELS)[1], rtol=1e-9)


@pytest.fixture
def fresh_trial():
    gb._trees_can_be_read.cache_clear()
    yield
    gb._trees_can_be_read.cache_clear()


@pytest.mark.parametrize("change", ["renamed", "another meaning"])
def test_scikit_learns_boosted_trees(change, monkeypatch, fresh_trial):
    X, new = np.random.default_rng(0).random((2, 60, 3))
    rows, family = Rows(X, X[:, 0] * X[:, 1], np.arange(60)), gb.Boosting(trees=20)
    usual = family.fit(rows, np.random.default_rng(0))

    def only_for_scikit_learn(model, name):
        value = object.__getattribute__(model, name)
        if name != "_predictors" or sys._getframe(1).f_globals["__name__"].startswith("sklearn"):
            return value
        if change == "renamed":
            raise AttributeError(name)
        return value[:1]

    monkeypatch.setattr(HistGradientBoostingRegressor, "__getattribute__", only_for_scikit_learn)
    gb._trees_can_be_read.cache_clear()
    stored = json.dumps(family.fit(rows, np.random.default_rng(0)).to_data())
    opened = restored(json.loads(stored))
    assert isinstance(usual, Forest) and isinstance(opened, gb.Refit)
    assert opened.predict(new) == pytest.approx(usual.predict(new), rel=1e-12)
