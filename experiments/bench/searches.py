"""Whole searches through Python, against IntelELM and mealpy."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import problems
from problems import Row
from scipy.special import expit

from repro import HybridANN, HybridELM, HybridSVR
from repro.models.kernels.elm import ELMFitness
from repro.models.rf import RandomForest
from repro.models.rows import Rows
from repro.models.tuning import Fitting
from repro.optimizers import make_optimizer

SEEDS = range(3)
elm = partial(
    HybridELM,
    hidden=problems.HIDDEN,
    alpha=0,
    population=problems.AGENTS,
    iterations=problems.ITERATIONS,
)


def _fit(model: Callable, table: tuple[np.ndarray, np.ndarray], seed: int) -> list[float]:
    X, y = table
    started = time.perf_counter()
    fitted = model(random_state=seed, scale=False).fit(X, y)
    seconds = time.perf_counter() - started
    return [seconds, problems.rmse(fitted.predict(X) - y), fitted.history_evaluations_[-1]]


def fits() -> Iterator[Row]:
    ann = partial(
        HybridANN,
        refinements=0,
        population=problems.ANN_AGENTS,
        iterations=problems.ANN_GENERATIONS,
    )
    svrs = {
        size: partial(HybridSVR, fitness="training", population=agents, iterations=iterations)
        for size, (agents, iterations) in problems.SVR_BUDGETS.items()
    }
    contests = {
        **{
            f"ELM-{name.upper()} against IntelELM": (
                partial(elm, optimizer=name),
                problems.elm_table(),
                ["elm", name],
            )
            for name in ("gwo", "pso", "hho")
        },
        "ANN-GA against mealpy": (ann, problems.ann_table(), ["ann"]),
        **{
            f"SVR-PSO on {rows} rows, space={space}, against mealpy": (
                partial(svr, space=space),
                problems.real_table(table, rows),
                ["svr", space, table, rows],
            )
            for (table, rows), svr in svrs.items()
            for space in ("unit", "log")
        },
    }
    yield from _against_peers(
        {name: (partial(_fit, model, table), job) for name, (model, table, job) in contests.items()}
    )


def _tuned_forest(table: tuple[np.ndarray, np.ndarray], seed: int) -> list[float]:
    """Its RMSE is that of the validation folds."""
    family, budget = (
        RandomForest(folds=problems.FOREST_FOLDS),
        (problems.FOREST_AGENTS, problems.FOREST_ITERATIONS),
    )
    search = make_optimizer("gwo", population=budget[0], iterations=budget[1])
    fitting, started = (
        Fitting(np.random.default_rng(seed), search, family.ranges),
        time.perf_counter(),
    )
    fitting.fit(family, Rows(*table, np.arange(len(table[1]))))
    return [time.perf_counter() - started, fitting.history[-1], fitting.evaluations[-1]]


def forest() -> Iterator[Row]:
    yield from _against_peers(
        {
            f"RF-GWO on {name} against mealpy": (partial(_tuned_forest, table), ["forest", name])
            for name, table in problems.forest_tables().items()
        }
    )


def _against_peers(contests: dict[str, tuple[Callable, list]]) -> Iterator[Row]:
    command = [sys.argv[1], "-W", "ignore", str(Path(__file__).with_name("peers.py"))]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as peer:
        for name, (ours, job) in contests.items():
            ours(0)
            runs = []
            for seed in SEEDS:
                print(json.dumps([*job, seed]), file=peer.stdin, flush=True)
                theirs = json.loads(peer.stdout.readline())
                runs.append([ours(seed), theirs])
            sides = np.median(runs, axis=0)
            shown = [
                f"{s:.3g} s, RMSE {error:.3g}, {count:,.0f} evaluations"
                for s, error, count in sides
            ]
            yield name, *shown, f"{sides[1, 0] / sides[0, 0]:.1f}x"


def _quickest(work: Callable, batches: np.ndarray) -> tuple[float, np.ndarray]:
    times = []
    for batch in batches:
        started = time.perf_counter()
        result = work(batch)
        times.append(time.perf_counter() - started)
    return min(times) / len(result), result


def kernel() -> Iterator[Row]:
    X, y = problems.elm_table()
    # New positions every time, since the kernel remembers recent ones.
    batches = np.random.default_rng(1).uniform(-1, 1, (20, problems.AGENTS, problems.HIDDEN * 6))

    def by_pinv(positions: np.ndarray) -> np.ndarray:
        layers = positions.reshape(len(positions), problems.HIDDEN, -1)
        hidden = (expit(X @ layer[:, :-1].T + layer[:, -1]) for layer in layers)
        return np.array([problems.rmse(H @ (np.linalg.pinv(H) @ y) - y) for H in hidden])

    sides = [_quickest(work, batches) for work in (ELMFitness(X, y, problems.HIDDEN, 0), by_pinv)]
    shown = [f"{1e6 * s:.1f} µs, RMSE {errors.mean():.10f}" for s, errors in sides]
    yield "ELM fitness against a loop over pinv", *shown, f"{sides[1][0] / sides[0][0]:.1f}x"
