"""Rules of single algorithms that the reference runs do not cover."""

from itertools import combinations

import numpy as np
import pytest
from scipy.stats import chisquare, ks_2samp

from repro.optimizers import make_optimizer, minimize
from repro.optimizers.bbo import _migrate
from repro.optimizers.operators import distinct, levy
from repro.optimizers.pso_adaptive import _best_neighbours

BOX = [(-1, 1)] * 6


def bowl(points):
    return ((points - 0.3) ** 2).sum(axis=1)


def batches(name, **settings):
    seen = []
    minimize(lambda x: seen.append(x) or bowl(x), BOX, name, **settings)
    return seen


@pytest.mark.parametrize(
    ("name", "expected"), [("egwo", 200), ("random", 200), ("de", 210), ("pso_adaptive", 210)]
)
def test_fixed_evaluation_counts(name, expected):
    assert minimize(bowl, BOX, name, population=10, iterations=20).nfev == expected


@pytest.mark.parametrize("name", ["gwo", "egwo", "ssa", "mpa"])
def test_the_same_budget_in_iterations_or_evaluations_gives_the_same_search(name):
    by_iterations = minimize(bowl, BOX, name, iterations=30)
    by_evaluations = minimize(bowl, BOX, name, evaluations=by_iterations.nfev)
    assert (by_iterations.history == by_evaluations.history).all()


@pytest.mark.parametrize(("synchronous", "sizes"), [(True, [4, 4]), (False, [4, 1, 1, 1, 1])])
def test_pso_moves_together_or_in_order(synchronous, sizes):
    seen = batches("pso", population=4, iterations=1, synchronous=synchronous)
    assert [len(batch) for batch in seen] == sizes


def test_ihho_without_mutants_is_hho():
    assert (
        minimize(bowl, BOX, "ihho", mutants=0).history == minimize(bowl, BOX, "hho").history
    ).all()


def test_an_ihho_mutant_is_the_rabbit_with_few_coordinates_changed():
    hawks, mutants, *_ = batches("ihho", iterations=1, mutants=20, mutation_rate=0.3)
    changed = (mutants != hawks[bowl(hawks).argmin()]).sum(axis=1)
    assert len(changed) == 20 and changed.max() == 2


@pytest.mark.parametrize(
    ("settings", "iterations"),
    [({}, 50), ({"stall_iterations": 20}, 21), ({"stall_iterations": 20, "evaluations": 930}, 30)],
)
def test_pso_adaptive_stops_on_a_stall_only_when_asked(settings, iterations):
    result = minimize(lambda x: np.ones(len(x)), BOX, "pso_adaptive", iterations=50, **settings)
    assert result.nit == iterations


def test_pso_adaptive_neighbourhoods_are_drawn_without_replacement():
    rng, fitness = np.random.default_rng(0), np.array([3, 0, 5, 1, 4, 2])
    drawn = [fitness[_best_neighbours(fitness, 3, rng)[0]] for _ in range(2000)]
    exact = [min(fitness[0], *pair) for pair in combinations(fitness[1:], 2)]
    assert chisquare(np.bincount(drawn), np.bincount(exact) * 200).pvalue > 1e-4


@pytest.mark.parametrize(
    ("population", "settings", "counts"),
    [
        (30, {}, (30, 22, 9)),
        (25, {}, (25, 18, 8)),
        (50, {"survivors": "elite", "crossover_share": 0.76}, (3, 38, 9)),
        (150, {"survivors": "elite", "elite_share": 0.15, "crossover_share": 0.5}, (23, 74, 53)),
        (5, {"survivors": "elite", "crossover_share": 1}, (1, 4, 0)),
    ],
)
def test_ga_head_counts(population, settings, counts):
    assert make_optimizer("ga", population=population, **settings).head_counts() == counts


def test_ga_single_point_crossover_swaps_tails():
    settings = {"selection": "random", "crossover": "single_point", "mutant_share": 0}
    parents, children = batches("ga", iterations=1, **settings)
    source = np.abs(children[:, None] - parents).argmin(axis=1)
    assert np.allclose(children, np.take_along_axis(parents, source, axis=0))
    assert ((np.diff(source) != 0).sum(axis=1) == 1).all()


def test_bbo_donors_follow_the_emigration_rates():
    habitats = np.arange(5.0)[:, None].repeat(10_000, axis=1)
    new = habitats.copy()
    _migrate(new, habitats, np.random.default_rng(0).random(new.shape))
    donors = np.rint(habitats + (new - habitats) / 0.9).astype(int)  # its own rank if none
    for rank in range(5):
        weights = np.array([4.0, 3, 2, 1, 0]) * (np.arange(5) != rank)
        expected = weights / weights.sum() * rank / 4
        expected[rank] = 1 - rank / 4
        assert np.bincount(donors[rank], minlength=5) / 10_000 == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("population", [6, 8, 21])
def test_sfla_batches_one_try_from_each_memeplex(population):
    sizes = [len(batch) for batch in batches("sfla", population=population, iterations=1)]
    assert sizes[0] == population and max(sizes[1:]) == 3
    assert 15 <= len(sizes[1:]) <= 45


def test_distinct_draws_every_ordered_choice_equally():
    rows, counts = np.unique(
        distinct(np.random.default_rng(0), 6000, 2, 4), axis=0, return_counts=True
    )
    assert len(rows) == 12 and (rows[:, 0] != rows[:, 1]).all()
    assert chisquare(counts).pvalue > 1e-4


def test_levy_steps_follow_mantegna():
    rng = np.random.default_rng(0)
    plain = 0.6965745 * rng.normal(size=20_000) / np.abs(rng.normal(size=20_000)) ** (2 / 3)
    assert ks_2samp(levy(rng, 20_000), plain).pvalue > 1e-4
