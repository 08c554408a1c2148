"""Each family through Python, on a small and a large table, against the usual library."""

import time
import warnings
from collections.abc import Callable, Iterator

import numpy as np
import problems
from lightgbm import LGBMRegressor
from problems import Row
from sklearn import ensemble, linear_model, neighbors, neural_network, svm, tree
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from xgboost import XGBRegressor

from repro.models.registry import FAMILIES
from repro.models.rows import Rows

SIZES = (100, 1000)
# With each family's default settings. The others have no like in these libraries.
PEERS = {
    "ada": ensemble.AdaBoostRegressor(tree.DecisionTreeRegressor(max_depth=3)),
    "dnn": neural_network.MLPRegressor(
        hidden_layer_sizes=(10,) * 4, batch_size=32, max_iter=500, n_iter_no_change=500, alpha=0
    ),
    "dt": tree.DecisionTreeRegressor(),
    "et": ensemble.ExtraTreesRegressor(),
    "gb": ensemble.HistGradientBoostingRegressor(
        learning_rate=0.05, max_iter=300, max_depth=4, min_samples_leaf=5, early_stopping=False
    ),
    "gbrt": ensemble.GradientBoostingRegressor(),
    "gp": GaussianProcessRegressor(
        ConstantKernel() * RBF(np.ones(5)) + WhiteKernel(0.1),
        normalize_y=True,
        n_restarts_optimizer=1,
        random_state=0,
    ),
    "knn": neighbors.KNeighborsRegressor(),
    "lgbm": LGBMRegressor(min_child_samples=5, n_jobs=1, verbose=-1),
    "mlr": linear_model.LinearRegression(),
    "rf": ensemble.RandomForestRegressor(),
    "robust": linear_model.HuberRegressor(alpha=0),
    "svr": svm.SVR(),
    "xgb": XGBRegressor(n_jobs=1),
}


def _seconds(work: Callable[[], object]) -> float:
    """The quickest of a few, or of one where that takes long."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 2:
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def _both_sides(name: str, count: int) -> list[float]:
    (X, y), family = problems.elm_table(count), FAMILIES[name]()
    rows, rng = Rows(X, y, np.arange(count)), np.random.default_rng(0)
    family.fit(rows.take(np.arange(20)), rng).predict(X)
    sides = [lambda: family.fit(rows, rng).predict(X)]
    sides += [lambda: PEERS[name].fit(X, y).predict(X)] * (name in PEERS)
    with warnings.catch_warnings(action="ignore"):
        return [*map(_seconds, sides)]


def families() -> Iterator[Row]:
    def shown(seconds: np.ndarray) -> str:
        rounded = (float(f"{1000 * spent:.2g}") for spent in seconds)
        return ", ".join(f"{spent:,g}" for spent in rounded) + " ms"

    for name, family in sorted(FAMILIES.items()):
        if family.names_columns or family.role == "baseline":
            continue
        ours, *theirs = np.transpose([_both_sides(name, count) for count in SIZES])
        work = f"{name.upper()}, one fit on 100 and on 1,000 rows"
        if theirs:
            ratios = ", ".join(f"{ratio:.1f}x" for ratio in theirs[0] / ours)
            yield work, shown(ours), f"{shown(theirs[0])}, {type(PEERS[name]).__name__}", ratios
        else:
            yield work, shown(ours), "itself", f"{ours[1] / ours[0]:.1f}x the time"
