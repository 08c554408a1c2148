"""Fitting any family under any optimizer, with a count of every evaluation."""

import math
import time
import warnings
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from repro.errors import InputError
from repro.metrics import rmse
from repro.models import Family, Form, Problem, Rows, Space
from repro.models.racing import FITTED_SHARE
from repro.models.switches import with_switches
from repro.optimizers import Optimizer
from repro.optimizers.base import check_dimensions, finished_run
from repro.optimizers.driver import Fitness

# A compiled fitness is quick only in batches, and PSO by default moves one particle at a time.
_FOR_WEIGHTS = {"pso": {"synchronous": True}}
# A search's time is foreseen from this share of it, but from no more evaluations than this.
_BRIEF_SHARE, _BRIEF_EVALUATIONS = 0.04, 5000


def usual_search(family: Family, space: Space, optimizer: str) -> dict[str, Any]:
    """Return the budget and options that suit this family better than the optimizer's defaults."""
    if not space:
        return _FOR_WEIGHTS.get(optimizer, {})
    return dict(zip(("population", "iterations"), family.budget, strict=True))


def check_search(
    family: Family, space: Space, optimizer: Optimizer, inputs: list[str], is_trial_run: bool
) -> None:
    """Refuse a search that the optimizer is not made for. A trial run may have any budget."""
    if not space and optimizer.most_dimensions:
        raise InputError(
            f"{optimizer.name} is for a few settings, and not for a model's many weights. "
            f'Search its settings with "tune=[{",".join(family.ranges)}]", or use a swarm.'
        )
    bounds = with_switches(space, inputs).bounds
    check_dimensions(optimizer, len(bounds))
    if not is_trial_run and (shortfall := optimizer.shortfall(bounds)):
        raise InputError(shortfall)


@dataclass(eq=False)
class Fitting:
    """One fit. With an optimizer it searches `space` or, if that is empty, the family's weights."""

    rng: np.random.Generator
    optimizer: Optimizer | None = None
    space: Space = field(default_factory=Space)
    # Of the last search: the best fitness at each iteration, and all evaluations spent by then.
    history: np.ndarray = field(default_factory=lambda: np.empty(0))
    evaluations: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))

    def fit(self, family: Family, rows: Rows) -> Form:
        return rows.fitted(lambda varying: self._choose(family, varying))

    def search(self, fitness: Fitness, bounds: Any) -> np.ndarray:
        assert self.optimizer is not None
        run = finished_run(self.optimizer, fitness, bounds, self.rng)
        spent = self.evaluations[-1] if len(self.evaluations) else 0
        self.history = np.array(run.history)
        self.evaluations = spent + np.array(run.history_evaluations)
        return run.best

    def _choose(self, family: Family, rows: Rows) -> Form:
        """Fit the family's candidate with the lowest validation error, if it has candidates."""
        searched = self.space.keys()
        candidates = [values for values in family.candidates() if searched.isdisjoint(values)]
        if not candidates:
            return self._fit(family, rows)
        splits = rows.splits(family.folds, self.rng)

        def error(values: dict[str, Any]) -> float:
            tried = family.with_values(values)
            errors = [self._fit(tried, train).predict(held.X) - held.y for train, held in splits]
            return rmse(np.concatenate(errors))

        best = min(candidates, key=error)
        form = self._fit(family.with_values(best), rows)
        return replace(form, learned=best | form.learned)

    def _fit(self, family: Family, rows: Rows) -> Form:
        if self.optimizer is None:
            return family.fit(rows, self.rng)
        problem = self._problem(family, rows)
        position = self.search(problem.fitness, problem.bounds)
        if problem.polish and (polished := problem.polish(position, self.history[-1])):
            position, self.history = polished[0], np.append(self.history, polished[1])
            self.evaluations = np.pad(self.evaluations, (0, 1), "edge")
        return problem.decode(position)

    def _problem(self, family: Family, rows: Rows) -> Problem:
        if self.space:
            return family.settings_problem(rows, self.space, self.rng)
        return family.weights_problem(rows, self.rng)

    def likely_seconds(self, family: Family, rows: Rows) -> float:
        """Guess the search's time from a brief one, or for settings from one evaluation."""
        assert self.optimizer is not None
        search, problem = self.optimizer, self._problem(family, rows)
        started = time.perf_counter()
        if self.space:
            problem.fitness(np.mean(problem.bounds, axis=1)[None])
            is_raced = family.is_raced and family.fitness == "validation"
            fitted = FITTED_SHARE if is_raced else 1
            return (time.perf_counter() - started) * search.budget * fitted
        # Its own steps count too, and some optimizers move an agent twice in an iteration.
        share = min(_BRIEF_SHARE, _BRIEF_EVALUATIONS / search.budget)
        evaluations = search.evaluations and math.ceil(share * search.evaluations)
        brief = replace(
            search, iterations=math.ceil(share * search.iterations), evaluations=evaluations
        )
        finished_run(brief, problem.fitness, problem.bounds, self.rng)
        return (time.perf_counter() - started) * search.budget / brief.budget

    def warm_up(self, family: Family, rows: Rows) -> None:
        """Make a tiny fit, so that imports and compiling are not counted as fitting time."""
        brief = self.optimizer and replace(self.optimizer, iterations=3, evaluations=None)
        rng = np.random.default_rng(0)
        few = rows.take(np.arange(len(rows.y))[: family.warm_up_rows])
        # The fit itself will say what is wrong.
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            if brief and self.space:
                Fitting(rng, brief).search(lambda x: x.sum(axis=1), self.space.bounds)
            fitting = Fitting(rng, None if self.space else brief)
            fitting.fit(family.with_values(family.smoke), few).predict(few.X)
