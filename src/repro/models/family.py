"""What a family of models is: its settings, how it is fitted, and what a search of it means."""

import copy
from collections.abc import Callable, Collection
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from typing import Any, ClassVar, Literal, Self, dataclass_transform

import numpy as np

from repro.expressions import Expression
from repro.models.forms import Form
from repro.models.racing import Race
from repro.models.rows import Rows
from repro.models.space import Choice, Range, Space, range_of
from repro.models.switches import INPUTS, Switch, parted, with_switches
from repro.optimizers.driver import Fitness
from repro.references import CITATIONS
from repro.settings import Folds, checked, choices_of, setting, takes_fractions

FAMILIES: dict[str, type["Family"]] = {}
_REMEMBERED_INPUT_SETS = 4  # each may hold a matrix of distances, or a forest


@dataclass(frozen=True)
class Problem:
    """A box, the fitness of a batch of positions in it, and the model that a position means."""

    bounds: Any
    fitness: Fitness
    decode: Callable[[np.ndarray], Form]
    # From the best position and its fitness: a better pair by a local method, or None.
    polish: Callable[[np.ndarray, float], tuple[np.ndarray, float] | None] | None = None


@dataclass_transform(kw_only_default=True, frozen_default=True)
@dataclass(frozen=True, kw_only=True)
class Family:
    """An instance is one choice of settings. A subclass that sets `name` joins `FAMILIES`."""

    name: ClassVar[str]
    title: ClassVar[str]
    reference: ClassVar[str] = ""  # as cited in a sentence
    citation: ClassVar[str] = ""  # by default, the entry for `reference` in references.toml
    caveat: ClassVar[str] = ""  # what a reader of its scores must know
    library: ClassVar[str] = ""  # a module that is imported only when the family is used
    extra: ClassVar[str] = ""  # the optional extra that installs it, if it is not always there
    # The estimators that it fits as, by import path, and their names for settings that we name
    # otherwise. A user may write either name: see `library_names.py`.
    fits_as: ClassVar[tuple[str, ...]] = ()
    library_names: ClassVar[dict[str, str]] = {}
    no_effect: ClassVar[tuple[str, ...]] = ()  # their further settings that change no fit

    ranges: ClassVar[Space] = Space()  # what is searched unless the user says otherwise
    budget: ClassVar[tuple[int, int]] = (10, 10)  # agents and iterations for those ranges
    searches_weights: ClassVar[bool] = False  # then `ranges` are searched only when asked for
    search_only: ClassVar[tuple[str, ...]] = ("fitness", "folds")  # only a search reads these

    fair: ClassVar[dict[str, Any]] = {}  # settings that a fair comparison imposes
    fair_budget: ClassVar[tuple[int, int] | None] = None
    smoke: ClassVar[dict[str, Any]] = {}  # settings that make a fit take no time
    warm_up_rows: ClassVar[int] = 12  # enough for a tiny fit to compile what a real one needs
    most_rows: ClassVar[int | None] = None
    default_rows: ClassVar[int | None] = None  # above this, it runs only if the user names it
    # The others must beat a baseline. Given predictions can be neither explained nor saved.
    role: ClassVar[Literal["model", "baseline", "given"]] = "model"
    names_columns: ClassVar[bool] = False  # it reads the columns of `own_columns`, unscaled
    reads_raw: ClassVar[bool] = False  # it reads all the inputs, and the target, unscaled
    is_printed: ClassVar[bool] = False  # whether the report gives its weights

    fitness: Literal["validation", "training"] = setting("validation", "the RMSE that is searched")
    folds: Folds = setting(5, "cross-validation folds within the training rows")

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)
        if "name" in vars(cls):
            FAMILIES[cls.name] = cls
            cls.citation = vars(cls).get("citation", CITATIONS.get(cls.reference, cls.citation))

    @classmethod
    def of(cls, settings: dict[str, Any], prefix: str = "") -> Self:
        return cls(**checked(cls, settings, prefix))

    @classmethod
    def setting_names(cls) -> list[str]:
        shared = [item.name for item in fields(Family)]
        return sorted((item.name for item in fields(cls)), key=lambda name: name in shared)

    @classmethod
    def is_tunable(cls) -> bool:
        return bool(cls.ranges or cls.default_space is not Family.default_space)

    def fit(self, rows: Rows, rng: np.random.Generator) -> Form:
        raise NotImplementedError

    @classmethod
    def account(cls, learned: dict[str, Any]) -> str:
        """Say what a fit is made of, if the family's name does not. The words follow its label."""
        return ""

    def predicted(self, rows: Rows, X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Fit to `rows` and predict X. A search needs no more, so a family may skip the form."""
        return self.fit(rows, rng).predict(X)

    def default_space(self, given: Collection[str] = ()) -> Space:
        """Return what is searched by default, less the settings that the user has `given`."""
        names = [] if self.searches_weights else self.ranges
        return Space({name: self.ranges[name] for name in names if name not in given})

    def searchable(self) -> list[str]:
        return [*(name for name in self.setting_names() if name not in self.search_only), INPUTS]

    def choices(self) -> Space:
        """Return the settings that take one of a few words, each with all its words."""
        found = {name: choices_of(type(self), name) for name in self.setting_names()}
        return Space({name: Choice(words) for name, words in found.items() if words})

    def range_for(self, name: str, given: Any) -> Range:
        """Check a user's range for a setting. It is of whole numbers if the setting is."""
        if name == INPUTS:
            return Switch.of(given)
        searched = range_of(given, whole=not takes_fractions(type(self), name))
        values = searched.choices if isinstance(searched, Choice) else (searched.low, searched.high)
        values = [checked(type(self), {name: value})[name] for value in values]
        return Choice(values) if isinstance(searched, Choice) else searched

    def with_values(self, values: dict[str, Any]) -> Self:
        return replace(self, **values)

    def keeps_directions(self, space: Space | None) -> bool:
        """Whether every fit with these settings, and any from `space`, keeps `Rows.directions`."""
        return False

    def is_always(self, name: str, allowed: Collection[Any], space: Space | None) -> bool:
        """Whether a setting has one of the `allowed` values, whatever a search chooses."""
        searched = (space or Space()).get(name, Choice([getattr(self, name)]))
        return isinstance(searched, Choice) and all(value in allowed for value in searched.choices)

    def unread(self, space: Space | None) -> set[str]:
        """Return the settings that nothing reads. `space` is None without a search."""
        if not space:
            return set(self.search_only)
        return {*space, "folds"} if self.fitness == "training" else set(space)

    @property
    def is_raced(self) -> bool:
        """Whether a search drops poor settings before it has fitted them to every fold."""
        return False

    def candidates(self) -> list[dict[str, Any]]:
        """Return values to choose among on validation rows, each by a whole fit or search."""
        return []

    def own_columns(self, space: Space | None) -> tuple[Expression, list[str]]:
        """Return the expression that this family reads, and the names in it that are columns."""
        raise NotImplementedError

    @property
    def fewest_rows(self) -> tuple[int, str]:
        """The number of training rows that a fit needs, and the setting that asks for them."""
        return 1, ""

    def weights_problem(self, rows: Rows, rng: np.random.Generator) -> Problem:
        """Pose the search of the model's weights, for a family with `searches_weights`."""
        raise NotImplementedError

    def settings_problem(self, rows: Rows, space: Space, rng: np.random.Generator) -> Problem:
        """Pose the search of the settings, and maybe the inputs, by their RMSE on held-out rows."""
        splits = rows.splits(self.folds, rng) if self.fitness == "validation" else [(rows, rows)]
        stages, race = [[split] for split in splits] if self.is_raced else [splits], Race()
        observed = [np.concatenate([held.y for _, held in stage]) for stage in stages]
        # Every fit has the same luck, so that the search compares settings alone.
        seed = int(copy.deepcopy(rng).integers(2**63))
        names = rows.input_names
        searched = with_switches(space, names)

        @lru_cache(_REMEMBERED_INPUT_SETS * len(stages))
        def predictions_from(inputs: tuple[str, ...], stage: int) -> Callable[[Any], np.ndarray]:
            narrowed = [(train.only(inputs), held.only(inputs)) for train, held in stages[stage]]
            if not all(train.X.size for train, _ in narrowed):  # they are constant in some fold
                return lambda family: np.full(len(observed[stage]), np.nan)
            return self.held_out_predictions(narrowed, seed)

        def decode(position: np.ndarray) -> Form:
            values, inputs = parted(searched.decode(position), names)
            form = self.with_values(values).fit(rows.only(inputs), np.random.default_rng(seed))
            if INPUTS not in space:
                return replace(form, learned=values | form.learned)
            learned = values | form.learned | {INPUTS: list(inputs)}
            return replace(form.widened(rows.columns_of(inputs)), learned=learned)

        def error(decoded: dict[str, Any]) -> float:
            values, inputs = parted(decoded, names)
            tried = self.with_values(values)
            errors = (predictions_from(inputs, k)(tried) - y for k, y in enumerate(observed))
            return race.score(errors)

        return Problem(searched.bounds, remembering(searched, error), decode)

    def held_out_predictions(
        self, splits: list[tuple[Rows, Rows]], seed: int
    ) -> Callable[[Any], np.ndarray]:
        """Return a function from a choice of settings to its predictions of all held rows."""
        return lambda family: np.concatenate(
            [family.predicted(train, held.X, np.random.default_rng(seed)) for train, held in splits]
        )


def remembering(space: Space, error: Callable[[dict[str, Any]], float]) -> Fitness:
    """Make a fitness that evaluates each choice of settings only once.

    A swarm at a bound, or on whole numbers, asks for the same settings again and again.
    """
    known: dict[str, float] = {}

    def once(values: dict[str, Any]) -> float:
        if (key := repr([*map(_identity, values.values())])) not in known:
            known[key] = error(values)
        return known[key]

    return lambda positions: np.array([once(space.decode(position)) for position in positions])


def _identity(value: Any) -> Any:
    """Tell choices apart even if they are objects that print alike."""
    return value if isinstance(value, int | float | str) else id(value)
