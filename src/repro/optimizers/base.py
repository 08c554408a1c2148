"""What every optimizer shares: its budget, its registration and the way it is called."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import Any, ClassVar

import numpy as np
import scipy

from repro.errors import InputError, unknown
from repro.optimizers.driver import Batches, Bounds, Fitness, Objective, Run, drive, guarded
from repro.references import CITATIONS
from repro.settings import Count, checked, impossible

Seed = int | np.random.Generator | None

OPTIMIZERS: dict[str, type["Optimizer"]] = {}


@dataclass(frozen=True)
class Optimizer(ABC):
    """An algorithm and its settings. Subclass it to add an optimizer.

    A subclass sets `name` and writes `search`. It is then a choice of `optimizer=` everywhere.
    If it has settings, it is a frozen dataclass and they are its fields.

    Parameters
    ----------
    population : int, default 30
        The number of agents.
    iterations : int, default 200
        How many times the agents move.
    evaluations : int, optional
        If given, exactly this many points are evaluated, whatever `iterations` says.

    Attributes
    ----------
    name : str
        The name that users type.
    title, reference, citation : str
        What a report calls the algorithm, and its source in short and in full.

    Examples
    --------
    >>> from repro.optimizers import Optimizer
    >>> class Shrink(Optimizer):
    ...     def search(self, run, rng):
    ...         for tau in run.schedule():
    ...             steps = rng.standard_normal((self.population, run.dimensions))
    ...             yield run.best + 0.1 * (1 - tau) * run.width * steps
    >>> Shrink(population=20).minimize(lambda x: abs(x[:, 0] - 1), [(-5, 5)]).x.round(2).tolist()
    [1.0]
    """

    name: ClassVar[str]
    title: ClassVar[str] = ""
    reference: ClassVar[str] = ""  # as cited in a sentence; equation numbers in the code are its
    citation: ClassVar[str] = ""  # by default, the entry for `reference` in references.toml
    has_agents: ClassVar[bool] = True  # if not, `population` only counts towards the budget
    most_dimensions: ClassVar[int | None] = None  # set if it is for settings, and not for weights

    population: Count = 30
    iterations: Count = 200
    evaluations: Count | None = None  # when given, it replaces `iterations` as the budget

    def __init_subclass__(cls) -> None:
        if "name" not in vars(cls):
            return
        # The same class may be defined again, as when a notebook cell is rerun.
        holder = OPTIMIZERS.get(cls.name, cls)
        if (holder.__module__, holder.__qualname__) != (cls.__module__, cls.__qualname__):
            raise InputError(f"The optimizer name '{cls.name}' is taken by {holder.__qualname__}.")
        OPTIMIZERS[cls.name] = cls
        cls.citation = vars(cls).get("citation", CITATIONS.get(cls.reference, cls.citation))

    def __post_init__(self) -> None:
        settings = {field.name: getattr(self, field.name) for field in fields(self)}
        for key, value in checked(type(self), settings, "optimizer.").items():
            object.__setattr__(self, key, value)
        if self.population < self.minimum_population:
            reason = f"{self.name} needs a population of at least {self.minimum_population}"
            raise impossible("optimizer.population", self.population, reason)

    @property
    def minimum_population(self) -> int:
        """The fewest agents that can work. A subclass may set this as a plain attribute."""
        return 1

    @property
    def budget(self) -> int:
        """The evaluations that a search spends, if each agent moves once an iteration."""
        return self.evaluations or self.population * self.iterations

    def shortfall(self, bounds: Bounds) -> str | None:
        """Say why the budget does not suit a search of this box, if it does not.

        Parameters
        ----------
        bounds : sequence of (low, high)
            One pair for each dimension.

        Returns
        -------
        str or None

        Examples
        --------
        >>> from repro.optimizers import make_optimizer
        >>> make_optimizer("grid", evaluations=5).shortfall([(0, 1)] * 3).split(",")[0]
        'the smallest grid has 8 points'
        """
        return None

    @abstractmethod
    def search(self, run: Run, rng: np.random.Generator) -> Batches:
        """Run the algorithm: loop over `run.schedule()`, and evaluate by `fitness = yield points`.

        The driver clips the points to the box in place, and updates `run.best` before it answers.
        A fitness of NaN comes back as infinity.

        Parameters
        ----------
        run : repro.optimizers.Run
            The box, the clock and the best point so far.
        rng : numpy.random.Generator
            The only source of chance that the algorithm may use.

        Yields
        ------
        ndarray of shape (n, d)
            Points to evaluate.

        Examples
        --------
        >>> import numpy as np
        >>> from repro.optimizers import Run, make_optimizer
        >>> rng = np.random.default_rng(0)
        >>> run = Run([(0, 1)] * 2, rng, iterations=1, evaluations=None)
        >>> next(make_optimizer("gwo", population=5).search(run, rng)).shape
        (5, 2)
        """

    def minimize(
        self, fun: Objective, bounds: Bounds, seed: Seed = 0
    ) -> "scipy.optimize.OptimizeResult":
        """Find the lowest value of a function within a box.

        Parameters
        ----------
        fun : callable
            Maps an (n, d) array of points to their n values. It sees only points inside the box,
            and a NaN counts as infinity.
        bounds : sequence of (low, high), or scipy.optimize.Bounds
            One pair for each of the d dimensions.
        seed : int, numpy.random.Generator or None, default 0
            The same seed gives the same search. None gives a new search each time.

        Returns
        -------
        scipy.optimize.OptimizeResult
            `x` is the best point and `fun` its value. `history` has the best value after each
            iteration, and `history_evaluations` the evaluations spent by then. `success` is false
            if every value was NaN or infinite.

        Examples
        --------
        >>> from repro.optimizers import make_optimizer
        >>> swarm = make_optimizer("pso", evaluations=100)
        >>> swarm.minimize(lambda x: x[:, 0] ** 2, [(-1, 1)]).nfev
        100
        """
        return finished_run(self, guarded(fun), bounds, _generator(seed)).result()


def finished_run(
    algorithm: Optimizer, fun: Fitness, bounds: Bounds, rng: np.random.Generator
) -> Run:
    """Run a search to its end. Unlike `minimize`, this does not load SciPy's optimizers."""
    run = Run(bounds, rng, algorithm.iterations, algorithm.evaluations)
    check_dimensions(algorithm, run.dimensions)
    drive(algorithm.search(run, rng), run, fun)
    return run


def check_dimensions(algorithm: Optimizer, count: int) -> None:
    if (most := algorithm.most_dimensions) and count > most:
        raise InputError(
            f"{algorithm.name} can search at most {most} unknowns, and this search has {count:,}. "
            "Use a swarm, such as gwo."
        )


def make_optimizer(name: str, /, **settings: Any) -> Optimizer:
    """Return the optimizer called `name`, or raise an InputError that names the fault."""
    if not isinstance(name, str) or name not in OPTIMIZERS:
        raise unknown("optimizer", name, sorted(OPTIMIZERS))
    algorithm = OPTIMIZERS[name]
    return algorithm(**checked(algorithm, settings, "optimizer."))


def minimize(
    fun: Objective,
    bounds: Bounds,
    optimizer: str = "gwo",
    population: int = 30,
    iterations: int = 200,
    evaluations: int | None = None,
    seed: Seed = 0,
    **options: Any,
) -> "scipy.optimize.OptimizeResult":
    """Find the lowest value of a function within a box, by a population of agents.

    Parameters
    ----------
    fun : callable
        Maps an (n, d) array of points to their n values. It sees only points inside the box, and
        a NaN counts as infinity.
    bounds : sequence of (low, high), or scipy.optimize.Bounds
        One pair for each of the d dimensions.
    optimizer : str, default "gwo"
        The algorithm's name, such as "pso", "de" or "cmaes". `repro.optimizers.OPTIMIZERS` has all.
    population : int, default 30
        The number of agents.
    iterations : int, default 200
        How many times the agents move.
    evaluations : int, optional
        If given, exactly this many points are evaluated, whatever `iterations` says.
    seed : int, numpy.random.Generator or None, default 0
        The same seed gives the same search. None gives a new search each time.
    **options
        The algorithm's settings, such as `c1=1.0` for "pso".

    Returns
    -------
    scipy.optimize.OptimizeResult
        `x` is the best point and `fun` its value. `history` has the best value after each
        iteration, and `history_evaluations` the evaluations spent by then. `success` is false
        if every value was NaN or infinite.

    Examples
    --------
    >>> from repro import minimize
    >>> result = minimize(lambda x: ((x - 0.3) ** 2).sum(axis=1), [(-1, 1)] * 2, "de")
    >>> result.x.round(3).tolist()
    [0.3, 0.3]
    """
    budget = {"population": population, "iterations": iterations, "evaluations": evaluations}
    return make_optimizer(optimizer, **budget, **options).minimize(fun, bounds, seed)


def _generator(seed: Seed) -> np.random.Generator:
    if isinstance(seed, np.random.Generator):
        return seed
    try:
        return np.random.Generator(np.random.SFC64(seed))  # NumPy's fastest bit generator
    except (TypeError, ValueError):
        reason = "it should be a whole number from 0, None or a NumPy Generator"
        raise impossible("seed", seed, reason) from None
