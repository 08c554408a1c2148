"""scikit-learn regressors: the search around any estimator or one of our families, and AUTO."""

from dataclasses import KW_ONLY, dataclass, field, fields, make_dataclass
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn import get_config
from sklearn.base import BaseEstimator, MetaEstimatorMixin, RegressorMixin, clone
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, check_array, check_X_y, get_tags, indexable
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)
from threadpoolctl import threadpool_limits

from repro.errors import InputError
from repro.models.ann import ANN
from repro.models.auto import Auto
from repro.models.elm import ELM
from repro.models.family import Family, remembering
from repro.models.inputs import encoded, levels_of
from repro.models.rows import Rows, folds
from repro.models.space import Space
from repro.models.svr import SVR
from repro.models.tuning import Fitting, usual_search
from repro.optimizers import Optimizer, make_optimizer
from repro.scaling import Scale, spans_orders_of_magnitude
from repro.settings import checked

_ROUNDING = 1e-12  # values that differ by this share of their size are the same value


@dataclass(eq=False, repr=False, kw_only=True)
class _Searched(RegressorMixin, BaseEstimator):
    optimizer: str = "gwo"
    population: int = Optimizer.population
    iterations: int = Optimizer.iterations
    evaluations: int | None = None
    options: dict[str, Any] | None = None  # of the optimizer
    random_state: Any = None

    def _fitting(self, space: Space, usual: dict[str, Any]) -> Fitting:
        budget = {key: getattr(self, key) for key in ("population", "iterations", "evaluations")}
        optimizer = make_optimizer(self.optimizer, **usual | budget | (self.options or {}))
        return Fitting(_generator(self.random_state), optimizer, space)

    def _record(self, fitting: Fitting, tuned: dict[str, Any]) -> Self:
        self.tuned_, self.history_ = tuned, fitting.history
        self.history_evaluations_ = fitting.evaluations
        self.evaluations_ = int(fitting.evaluations.max(initial=0))
        return self


@dataclass(eq=False, repr=False)
class Tuned(MetaEstimatorMixin, _Searched):
    """Any scikit-learn regressor, with the settings in `space` searched by any optimizer."""

    estimator: Any
    space: dict[str, Any]
    _: KW_ONLY
    population: int = Family.budget[0]
    iterations: int = Family.budget[1]
    fitness: Literal["validation", "training"] = Family.fitness
    folds: int = Family.folds

    # Lets scikit-learn's metadata routing pass weights to `fit`, which does not name them.
    __metadata_request__fit: ClassVar[dict[str, Any]] = {"sample_weight": None}

    def fit(self, X: Any, y: Any, groups: Any = None, **fit_params: Any) -> Self:
        """Searches the settings, and fits `estimator_` to all rows with the best.

        Parameters
        ----------
        X, y : as the estimator takes them. A precomputed kernel is a square matrix.
        groups : a label for each row. Rows with one label stay together in the validation folds.
        **fit_params : passed to the estimator's `fit`, as by `GridSearchCV`. `sample_weight`
            weights the validation error too, and in a pipeline goes to the last step.
        """
        checked(Family, {"fitness": self.fitness, "folds": self.folds})
        if not (space := Space.of(self.space)):
            raise InputError("space is empty: give a range for at least one setting.")
        X, y, groups = indexable(X, column_or_1d(y, dtype=float, warn=True), groups)
        fit_params = {key: value for key, value in fit_params.items() if value is not None}
        weights = _weights(fit_params, y)
        fitting, every = self._fitting(space, {}), np.arange(len(y))
        model = _seeded(clone(self.estimator), fitting.rng)
        model.set_params(**clone(space.decode(np.mean(space.bounds, axis=1)), safe=False))
        splits = [(every, every)]
        if self.fitness == "validation" and len(y) > 1:
            splits = folds(_group_numbers(groups, y), self.folds, fitting.rng)
        faults: list[Exception] = []

        def fitted(values: dict[str, Any], train: np.ndarray | None = None) -> Any:
            candidate = clone(model).set_params(**clone(values, safe=False))
            params = _addressed(candidate, fit_params)
            if train is None:
                return candidate.fit(X, y, **params)
            params = {key: _of_rows(value, train, len(y)) for key, value in params.items()}
            return candidate.fit(_inputs(candidate, X, train, train), y[train], **params)

        def error(values: dict[str, Any]) -> float:
            squares = np.zeros(len(y))
            try:
                for train, held in splits:
                    candidate = fitted(values, train)
                    predicted = candidate.predict(_inputs(candidate, X, held, train))
                    squares[held] = (np.ravel(predicted) - y[held]) ** 2
            except ValueError as fault:  # such as more neighbours than rows
                faults.append(fault)
                return np.inf
            return float(np.sqrt(np.average(squares, weights=weights)))

        best = space.decode(fitting.search(remembering(space, error), space.bounds))
        self.estimator_ = fitted(best)
        if faults and fitting.history[-1] == np.inf and len(y) > 1:
            raise faults[0]
        for name in ("n_features_in_", "feature_names_in_"):
            if hasattr(self.estimator_, name):
                setattr(self, name, getattr(self.estimator_, name))
        return self._record(fitting, best)

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "estimator_")
        return self.estimator_.predict(X)

    def __sklearn_tags__(self) -> Any:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator)
        tags.input_tags, tags.regressor_tags = inner.input_tags, inner.regressor_tags
        tags.target_tags.positive_only = inner.target_tags.positive_only
        return tags


def _inputs(model: Any, X: Any, rows: np.ndarray, train: np.ndarray) -> Any:
    """These rows of X. A precomputed kernel or distance keeps only the training rows' columns."""
    if not get_tags(model).input_tags.pairwise:
        return _safe_indexing(X, rows)
    matrix = X if issparse(X) else np.asarray(X)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"A precomputed kernel must be a square matrix, not {matrix.shape}.")
    return matrix[np.ix_(rows, train)]


def _of_rows(value: Any, rows: np.ndarray, count: int) -> Any:
    """A parameter of `fit` for some rows, if it has a value for each of the `count` rows."""
    is_array = isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0
    return _safe_indexing(value, rows) if is_array and len(value) == count else value


def _weights(fit_params: dict[str, Any], y: np.ndarray) -> np.ndarray | None:
    """From `sample_weight`, or from a pipeline's `step__sample_weight`."""
    given = [value for key, value in fit_params.items() if key.endswith("sample_weight")]
    if not given:
        return None
    weights = np.asarray(fit_params.get("sample_weight", given[-1]), float)
    if weights.ndim and weights.shape != y.shape:
        raise ValueError(f"sample_weight has the shape {weights.shape}, for {len(y)} rows.")
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise ValueError("sample_weight must be finite and not negative, and not all zero.")
    return np.broadcast_to(weights, y.shape)


def _addressed(model: Any, fit_params: dict[str, Any]) -> dict[str, Any]:
    """A pipeline takes `sample_weight` only under a step's name, unless metadata is routed."""
    key = "sample_weight"
    while isinstance(model, Pipeline) and not get_config()["enable_metadata_routing"]:
        step, model = model.steps[-1]
        key = key.removesuffix("sample_weight") + f"{step}__sample_weight"
    return {key if name == "sample_weight" else name: value for name, value in fit_params.items()}


def _seeded(model: Any, rng: np.random.Generator) -> Any:
    """Every fit has the same luck, so that the search compares settings alone."""
    unseeded = [
        k for k, v in model.get_params().items() if k.endswith("random_state") and v is None
    ]
    return model.set_params(**{key: int(rng.integers(2**31)) for key in unseeded})


@dataclass(eq=False, repr=False, kw_only=True)
class _Hybrid(_Searched):
    """Fits `form_` to inputs and a target that are min-max scaled here, unless `scale=False`."""

    family: ClassVar[type[Family]]
    scale: bool = True

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        frame = _frame(self, X, reset=True)
        X, y = _with_target(self, encoded(frame, [None] * frame.shape[1]), y)
        X = np.where(np.ptp(X, axis=0) > _ROUNDING * np.abs(X[0]), X, X[0])
        self.scales_ = [Scale.of(values, "minmax" if self.scale else "none") for values in (X, y)]
        groups = _group_numbers(groups, y)
        rows = Rows(self.scales_[0].applied(X), self.scales_[1].applied(y), groups)

        names = self.family.setting_names()
        family = self.family.of({k: v for k, v in self.get_params().items() if k in names})
        space = family.default_space()
        fitting = self._fitting(space, usual_search(family, space, self.optimizer))
        self.form_ = fitting.fit(family, rows)
        return self._record(fitting, self.form_.learned)

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "form_")
        frame = _frame(self, X, reset=False)
        X = encoded(frame, [None] * frame.shape[1])
        return self.scales_[1].undone(self.form_.predict(self.scales_[0].applied(X)))


def _hybrid(family: type[Family], optimizer: str) -> Any:
    """An estimator whose parameters are the family's settings, but for those that it searches."""
    space = family().default_space()
    hidden = {*space, *([] if space else ["fitness"])}
    defaults = {item.name: item.default for item in fields(family) if item.name not in hidden}
    defaults |= {"optimizer": optimizer}
    defaults |= zip(("population", "iterations"), family.fair_budget or (), strict=False)
    about = f"A {family.title} under any optimizer. docs/python.md gives its parameters."
    made = make_dataclass(
        f"Hybrid{family.__name__}",
        [(name, Any, field(default=value)) for name, value in defaults.items()],
        bases=(_Hybrid,),
        namespace={"family": family, "__doc__": about},
        eq=False,
        repr=False,
        kw_only=True,
    )
    made.__module__ = __name__  # so that joblib's workers can find it
    return made


HybridELM, HybridSVR, HybridANN = _hybrid(ELM, "gwo"), _hybrid(SVR, "pso"), _hybrid(ANN, "ga")


@dataclass(eq=False, repr=False)
class AutoRegressor(RegressorMixin, BaseEstimator):
    """The family AUTO: a blend with no settings. Columns of text are categories."""

    random_state: Any = None

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """The blend is weighted by its errors on `groups` that were held out whole."""
        frame = _frame(self, X, reset=True)
        self.levels_ = [levels_of(column) for _, column in frame.items()]
        X, y = _with_target(self, encoded(frame, self.levels_), y)
        self.log_target_ = spans_orders_of_magnitude(y)
        rows = Rows(X, np.log(y) if self.log_target_ else y, _group_numbers(groups, y, sort=False))
        with threadpool_limits(1):  # its matrices are too small to share out
            self.form_ = Fitting(_generator(self.random_state)).fit(Auto(), rows)
        self.shares_ = {k.removeprefix("share of "): v for k, v in self.form_.learned.items()}
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "form_")
        predicted = self.form_.predict(encoded(_frame(self, X, reset=False), self.levels_))
        return np.exp(predicted) if self.log_target_ else predicted


def _frame(model: BaseEstimator, X: Any, reset: bool) -> pd.DataFrame:
    """X with its cells as they are. Its columns are recorded if `reset`, and otherwise checked."""
    frame = X
    if not (isinstance(X, pd.DataFrame) and X.size):
        frame = pd.DataFrame(check_array(X, dtype=None, ensure_all_finite=False, estimator=model))
    validate_data(model, X, skip_check_array=True, reset=reset)
    return frame


def _with_target(model: BaseEstimator, X: np.ndarray, y: Any) -> tuple[np.ndarray, np.ndarray]:
    X, y = check_X_y(X, y, estimator=model)
    return X, check_array(y, dtype=np.float64, ensure_2d=False, input_name="y")


def _group_numbers(groups: Any, y: np.ndarray, sort: bool = True) -> np.ndarray:
    """A number for each label of any type. Without groups, each row is one."""
    if groups is None:
        return np.arange(len(y))
    numbers = pd.factorize(np.ravel(groups), sort=sort)[0]
    check_consistent_length(y, numbers)
    return numbers


def _generator(state: Any) -> np.random.Generator:
    if isinstance(state, np.random.RandomState):
        state = state.randint(2**31)
    if isinstance(state, np.random.Generator):
        return state
    return np.random.Generator(np.random.SFC64(state))
