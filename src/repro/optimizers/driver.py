"""The one loop that evaluates an optimizer's batches, keeps the best and enforces the budget."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from repro.compiled import compiled
from repro.errors import InputError

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Objective = Callable[[Array], ArrayLike]
Fitness = Callable[[Array], Array]  # leaves its argument alone, and returns a new array
Bounds = Any  # a (low, high) pair for each dimension, or SciPy's `Bounds`
Batches = Generator[Array, Array, None]  # yields positions, and is sent their fitness

_IDLE_LIMIT = 1000  # iterations in a row without an evaluation, before a search counts as stuck


class Side(NamedTuple):
    """One side of the box. A subclass may know that only some of its places differ in meaning."""

    low: float
    high: float

    def spaced(self, count: int) -> Array:
        """Return about `count` places for a grid: here, the middles of so many equal parts."""
        shares = (np.arange(count) + 0.5) / count
        return np.unique(self.low + (self.high - self.low) * shares)


def sides_of(bounds: Bounds) -> list[Side]:
    plain = [Side(*ends) for ends in zip(*_box(bounds), strict=True)]
    if not isinstance(bounds, list):
        return plain
    return [given if isinstance(given, Side) else plain[k] for k, given in enumerate(bounds)]


class Run:
    """One search as its algorithm sees it: the box, the clock and the best point so far."""

    def __init__(
        self, bounds: Bounds, rng: np.random.Generator, iterations: int, evaluations: int | None
    ) -> None:
        self.low, self.high = _box(bounds)
        self.width = self.high - self.low
        self.dimensions = len(self.low)
        self.best = self.low + self.width / 2
        self.best_fitness = np.inf
        self.iteration = self.spent = 0
        self.budget = evaluations
        self.history: list[float] = []
        self.history_evaluations: list[int] = []
        self._bounds = bounds
        self._iterations = iterations
        self._rng = rng

    @property
    def sides(self) -> list[Side]:
        return sides_of(self._bounds)

    def schedule(self) -> Iterator[float]:
        """Yield tau for each iteration: the share of the budget spent so far, from 0 to under 1."""
        idle = 0
        while self.budget or self.iteration < self._iterations:
            before = self.spent
            yield before / self.budget if self.budget else self.iteration / self._iterations
            self.record()
            self.iteration += 1
            idle = idle + 1 if self.spent == before else 0
            if self.budget and idle == _IDLE_LIMIT:
                raise RuntimeError(f"The optimizer evaluated nothing in {idle} iterations.")

    def uniform(self, count: int) -> Array:
        """Draw `count` points uniformly from the box."""
        points = self._rng.random((count, self.dimensions))
        points *= self.width
        points += self.low
        return points

    def record(self) -> None:
        self.history.append(self.best_fitness)
        self.history_evaluations.append(self.spent)

    def result(self) -> "scipy.optimize.OptimizeResult":
        found = self.best_fitness < np.inf
        message = f"Spent {self.spent} evaluations in {len(self.history)} iterations."
        return scipy.optimize.OptimizeResult(
            x=self.best,
            fun=self.best_fitness,
            nfev=self.spent,
            nit=len(self.history),
            success=found,
            message=message if found else f"{message} Every value was NaN or infinite.",
            history=np.array(self.history),
            history_evaluations=np.array(self.history_evaluations),
        )


def guarded(fun: Objective) -> Fitness:
    """Wrap a user's function, which may overwrite its argument or reuse its output array."""

    def fitness(positions: Array) -> Array:
        values = np.array(fun(positions.copy()), np.float64)
        if values.shape != (len(positions),):
            raise InputError(
                f"fun must return one value for each row: given shape {positions.shape}, "
                f"it returned shape {values.shape} instead of ({len(positions)},)."
            )
        return values

    return fitness


def drive(search: Batches, run: Run, fun: Fitness) -> None:
    """Answer each batch of `search` with its fitness, until it ends or the budget does."""
    with closing(search):
        positions = next(search, None)
        while positions is not None:
            fitness = _evaluate(positions, run, fun)
            if run.spent == run.budget:
                break
            try:
                positions = search.send(fitness)
            except StopIteration:
                break
    if run.history_evaluations[-1:] != [run.spent]:  # it ended inside an iteration
        run.record()


def _evaluate(positions: Array, run: Run, fun: Fitness) -> Array:
    if run.budget:
        positions = positions[: run.budget - run.spent]
    count = len(positions)
    if not count:
        return np.empty(0)
    positions = np.asarray(positions, np.float64)
    _clip(positions, run.low, run.high)
    fitness = fun(positions)
    row, lowest = _lowest(fitness)
    if lowest < run.best_fitness or not run.spent:
        run.best, run.best_fitness = positions[row].copy(), lowest
    run.spent += count
    return fitness


@compiled(allocates=False)
def _clip(positions: Array, low: Array, high: Array) -> None:
    """Move each coordinate into the box, in place. A NaN goes to the lower bound."""
    count, dimensions = positions.shape
    if dimensions != len(low):
        raise ValueError("The optimizer yielded points that do not match the bounds in length.")
    for i in range(count):
        for j in range(dimensions):
            value = positions[i, j] if positions[i, j] > low[j] else low[j]
            positions[i, j] = value if value < high[j] else high[j]


@compiled(allocates=False)
def _lowest(fitness: Array) -> tuple[int, float]:
    """Return the row and value of the first lowest fitness. Each NaN becomes infinity."""
    row = 0
    for i in range(len(fitness)):
        if np.isnan(fitness[i]):
            fitness[i] = np.inf
        if fitness[i] < fitness[row]:
            row = i
    return row, fitness[row]


def _box(bounds: Bounds) -> tuple[Array, Array]:
    if hasattr(bounds, "lb"):
        bounds = np.column_stack([bounds.lb, bounds.ub])
    wanted = "bounds must hold one (low, high) pair of numbers for each dimension"
    try:
        pairs = np.array(bounds, np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{wanted}, such as [(-1, 1), (0, 5)].") from None
    if pairs.ndim != 2 or pairs.shape[1] != 2 or not len(pairs):
        raise InputError(f"{wanted}, but its shape is {pairs.shape}.")
    low, high = pairs.T.copy()
    with np.errstate(over="ignore", invalid="ignore"):
        usable = np.isfinite(high - low) & (low <= high)
    if not usable.all():
        at = usable.argmin()
        raise InputError(
            f"bounds[{at}] is ({low[at]:g}, {high[at]:g}): both must be finite, with low <= high."
        )
    return low, high
