"""The peers' side of the benchmarks. It runs in their own environment, and answers on stdout.

Each line of input names a job and a seed; each answer is its seconds, RMSE and evaluations.
"""

import json
import sys
import time

import numpy as np
import problems
from intelelm import MhaElmRegressor
from mealpy import GA, GWO, PSO, FloatVar
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.svm import SVR

OPTIMIZERS = {"gwo": "OriginalGWO", "pso": "OriginalPSO", "hho": "OriginalHHO"}


def elm(optimizer: str, seed: int, iterations: int = problems.ITERATIONS) -> tuple[float, int]:
    X, y = problems.elm_table()
    model = MhaElmRegressor(
        layer_sizes=(problems.HIDDEN,),
        act_name="sigmoid",
        obj_name="RMSE",
        optim=OPTIMIZERS[optimizer],
        optim_params={"epoch": iterations, "pop_size": problems.AGENTS},
        lb=-1,
        ub=1,
        seed=seed,
        verbose=False,
    ).fit(X, y)
    return problems.rmse(model.predict(X).ravel() - y), model.optimizer.nfe_counter


def _solve(
    optimizer: GA.BaseGA, error: object, low: list, high: list, seed: int
) -> tuple[float, int]:
    problem = {"obj_func": error, "bounds": FloatVar(low, high), "minmax": "min", "log_to": None}
    return optimizer.solve(problem, seed=seed).target.fitness, optimizer.nfe_counter


def ann(seed: int) -> tuple[float, int]:
    X, y = problems.ann_table()

    def error(w: np.ndarray) -> float:
        first = np.tanh(X @ w[:16].reshape(4, 4) + w[16:20])
        second = np.tanh(first @ w[20:32].reshape(4, 3) + w[32:35])
        return problems.rmse(second @ w[35:38] + w[38] - y)

    search = GA.BaseGA(problems.ANN_GENERATIONS, problems.ANN_AGENTS)
    return _solve(search, error, [-1] * 39, [1] * 39, seed)


def svr(space: str, table: str, rows: int, seed: int) -> tuple[float, int]:
    X, y = problems.real_table(table, rows)
    agents, iterations = problems.SVR_BUDGETS[table, rows]

    def error(point: np.ndarray) -> float:
        C, epsilon, gamma = (
            np.exp(point) if space == "log" else (1 / max(point[0], 1e-4), *point[1:])
        )
        model = SVR(C=C, epsilon=epsilon, gamma=gamma, max_iter=100_000).fit(X, y)
        return problems.rmse(model.predict(X) - y)

    low, high = (
        np.log([[0.1, 0.001, 0.01], [100, 0.3, 10]]) if space == "log" else ([0] * 3, [1] * 3)
    )
    search = PSO.OriginalPSO(iterations, agents)
    return _solve(search, error, list(low), list(high), seed)


def forest(table: str, seed: int) -> tuple[float, int]:
    """The same ranges as ours, on the same scales, so that both try forests of like sizes."""
    X, y = problems.forest_tables()[table]
    folds = KFold(problems.FOREST_FOLDS, shuffle=True, random_state=seed)

    def model(point: np.ndarray) -> RandomForestRegressor:
        return RandomForestRegressor(
            int(np.clip(round(np.exp(point[0])), 10, 200)),
            max_depth=int(np.clip(round(point[1]), 3, 20)),
            min_samples_leaf=int(np.clip(round(np.exp(point[2])), 1, 10)),
            max_features=point[3],
            random_state=seed,
        )

    def error(point: np.ndarray) -> float:
        return problems.rmse(cross_val_predict(model(point), X, y, cv=folds) - y)

    # mealpy evaluates its first pack before its first iteration.
    search = GWO.OriginalGWO(problems.FOREST_ITERATIONS - 1, problems.FOREST_AGENTS)
    low, high = [np.log(9.5), 2.5, np.log(0.5), 0.3], [np.log(200.5), 20.5, np.log(10.5), 1]
    found = _solve(search, error, low, high, seed)
    model(search.g_best.solution).fit(X, y)
    return found


if __name__ == "__main__":
    elm("gwo", 0, iterations=2)
    for line in sys.stdin:
        job, *arguments = json.loads(line)
        started = time.perf_counter()
        error, evaluations = {"elm": elm, "ann": ann, "svr": svr, "forest": forest}[job](*arguments)
        print(json.dumps([time.perf_counter() - started, float(error), evaluations]), flush=True)
