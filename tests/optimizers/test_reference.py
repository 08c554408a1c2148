"""Agreement in distribution with runs of the reference MATLAB code; see docs/optimizers.md."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import mannwhitneyu

from repro.optimizers import minimize

DIMENSIONS, POPULATION, ITERATIONS = 10, 30, 200
CELLS = dict(
    iter(
        pd.read_csv(Path(__file__).with_name("reference_runs.csv")).groupby(
            ["optimizer", "function", "shifted"]
        )
    )
)
COUNT_TOLERANCE = {"cpa": 0.03, "hho": 0.03, "sfla": 0.1}  # the others' counts are fixed


def sphere(z):
    return np.vecdot(z, z)


def rosenbrock(z):
    head = z[:, :-1]
    return 100 * sphere(z[:, 1:] - head * head) + sphere(head - 1)


def rastrigin(z):
    return 10 * DIMENSIONS + (z * z - 10 * np.cos(2 * np.pi * z)).sum(axis=1)


FUNCTIONS = {
    "sphere": (sphere, 100),
    "rosenbrock": (rosenbrock, 30),
    "rastrigin": (rastrigin, 5.12),
}


@pytest.mark.parametrize(("name", "function", "shifted"), CELLS)
def test_results_and_counts_match_the_reference(name, function, shifted):
    reference = CELLS[name, function, shifted]
    fun, limit = FUNCTIONS[function]
    offset = shifted * 0.4 * limit * np.sin(np.arange(1, DIMENSIONS + 1))
    box, population = [(-limit, limit)] * DIMENSIONS, 33 if name == "sfla" else POPULATION
    results = [
        minimize(lambda x: fun(x - offset), box, name, population, ITERATIONS, seed=seed)
        for seed in range(len(reference))
    ]

    counts = np.array([result.nfev for result in results])
    if name == "hho":  # the reference evaluates the hawk again for each dive; we reuse its value
        counts += counts - POPULATION * ITERATIONS
    tolerance = COUNT_TOLERANCE.get(name, 0)
    assert counts.mean() == pytest.approx(reference["evaluations"].mean(), rel=tolerance)

    # Below the floor, results differ by rounding alone. A rank test needs no logarithm.
    floor = {"rastrigin": 1e-12, "sphere": 1e-20 if shifted else 1e-100}.get(function, 1e-20)
    ours = np.maximum([result.fun for result in results], floor)
    theirs = np.maximum(reference["best"], floor)
    if max(*ours, *theirs) > floor:
        assert mannwhitneyu(ours, theirs).pvalue >= 1e-4


PEERS = pd.read_csv(Path(__file__).with_name("peer_runs.csv")).groupby(["optimizer", "function"])


@pytest.mark.parametrize(("name", "function"), list(PEERS.groups))
def test_results_match_another_library_on_shifted_functions(name, function):
    fun, limit = FUNCTIONS[function]
    offset, box = 0.4 * limit * np.sin(np.arange(1, DIMENSIONS + 1)), [(-limit, limit)] * DIMENSIONS
    ours = [
        minimize(lambda x: fun(x - offset), box, name, POPULATION, ITERATIONS, seed=seed).fun
        for seed in range(8 if name == "cmaes" else 20)
    ]
    ours, theirs = (
        np.maximum(best, 1e-9) for best in (ours, PEERS.get_group((name, function))["best"])
    )
    assert max(*ours, *theirs) == 1e-9 or mannwhitneyu(ours, theirs).pvalue >= 1e-3
