"""Calling, configuring and adding an optimizer."""

import pickle
from dataclasses import dataclass

import numpy as np
import pytest
from scipy.optimize import Bounds

import repro
from repro.errors import InputError
from repro.optimizers import OPTIMIZERS, Optimizer, make_optimizer, minimize
from repro.settings import Positive

BOX = [(-1, 1)] * 3


def sphere(points):
    return (points**2).sum(axis=1)


@pytest.fixture
def registry():
    before = dict(OPTIMIZERS)
    yield
    OPTIMIZERS.clear()
    OPTIMIZERS.update(before)


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("gwoo", {}, "Did you mean 'gwo'"),
        ("pso", {"inertai": "linear"}, "Did you mean 'optimizer.inertia'"),
        ("pso", {"inertia": "lin"}, "optimizer.inertia=lin .*'damped' or 'linear'"),
        ("gwo", {"name": "pso"}, "Unknown setting 'optimizer.name'"),
        ("gwo", {"population": 2.5}, "optimizer.population=2.5"),
        ("gwo", {"iterations": True}, "optimizer.iterations=True"),
        ("gwo", {"evaluations": 0}, "optimizer.evaluations=0"),
        ("sfla", {"parents": 1}, "optimizer.parents=1"),
        ("sfla", {"population": 11, "parents": 4}, "sfla needs a population of at least 12"),
        ("ga", {"crossover_share": 0, "mutant_share": 0}, "no child and no mutant"),
        ("ga", {"survivors": "elite", "elite_share": 1}, "optimizer.elite_share=1"),
        ("bbo", {"elite_share": 1}, "optimizer.elite_share=1"),
    ],
)
def test_a_bad_setting_is_refused_by_name(name, settings, message):
    with pytest.raises(InputError, match=message):
        make_optimizer(name, **settings)


@pytest.mark.parametrize(
    "bounds",
    [[], (0, 1), [(0, 1, 2)], [(0, 1), (0,)], [(1, 0)], [(0, np.inf)], [(0, None)], "ab", None],
)
def test_bad_bounds_are_refused(bounds):
    with pytest.raises(InputError, match="bounds"):
        minimize(sphere, bounds)


@pytest.mark.parametrize(
    "fun", [np.sum, np.abs, lambda x: x[:, :1], lambda x: x[0], lambda x: None]
)
def test_a_result_of_the_wrong_shape_is_refused(fun):
    with pytest.raises(InputError, match=r"one value for each row.*instead of \(30,\)"):
        minimize(fun, BOX)


@pytest.mark.parametrize("seed", [-1, 0.5, "one"])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(InputError, match="seed="):
        minimize(sphere, BOX, seed=seed)


@pytest.mark.parametrize("bits", [np.random.PCG64, np.random.MT19937])
def test_any_generator_serves_as_the_seed(bits):
    first, again = (minimize(sphere, BOX, seed=np.random.Generator(bits(0))) for _ in range(2))
    assert first.fun == again.fun < 1e-12


def test_no_seed_gives_a_new_search_each_time():
    first, second = (minimize(sphere, BOX, iterations=1, seed=None) for _ in range(2))
    assert first.fun != second.fun


def test_scipy_bounds_numpy_integers_and_list_results_are_accepted():
    result = repro.minimize(
        lambda x: list(sphere(x)), Bounds([-1] * 3, [1] * 3), population=np.int64(30)
    )
    assert result.fun == minimize(sphere, BOX).fun


def test_an_error_in_fun_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        minimize(lambda x: 1 / 0, BOX)


def test_an_optimizer_survives_pickling_and_reuse():
    optimizer = make_optimizer("pso", iterations=5, c1=1)
    copy = pickle.loads(pickle.dumps(optimizer))
    assert optimizer.minimize(sphere, BOX).fun == optimizer.minimize(sphere, BOX).fun
    assert copy == optimizer


def test_a_subclass_is_a_new_optimizer(registry):
    @dataclass(frozen=True)
    class Shrink(Optimizer):
        name = "shrink"
        radius: Positive = 0.5

        def search(self, run, rng):
            for tau in run.schedule():
                steps = rng.standard_normal((self.population, run.dimensions))
                yield run.best + self.radius * (1 - tau) * run.width * steps

    assert minimize(sphere, [(1, 2)] * 3, "shrink", radius=0.2).fun == 3
    with pytest.raises(InputError, match=r"optimizer\.radius=-1"):
        Shrink(radius=-1)


def test_a_name_cannot_be_taken_twice(registry):
    with pytest.raises(InputError, match="'gwo' is taken"):
        type("Wolf", (Optimizer,), {"name": "gwo"})


def test_the_schedule_follows_the_evaluations_spent():
    taus = []

    class Clock(Optimizer):
        def search(self, run, rng):
            for tau in run.schedule():
                taus.append(tau)
                yield run.uniform(self.population)

    Clock(population=4, iterations=2, evaluations=10).minimize(sphere, BOX)
    assert taus == [0, 0.4, 0.8]


def test_a_search_that_evaluates_nothing_cannot_hang():
    class Idle(Optimizer):
        def search(self, run, rng):
            for _ in run.schedule():
                yield run.uniform(0)

    with pytest.raises(RuntimeError, match="evaluated nothing"):
        Idle(evaluations=10).minimize(sphere, BOX)
