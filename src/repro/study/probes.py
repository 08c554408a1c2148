"""Questions put to a fitted model in the worker, so that a report never has to fit one."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from repro.metrics import rmse
from repro.study.fit import Predictor
from repro.study.shapley import shap_values

Probe = Callable[[Predictor, pd.DataFrame, np.ndarray, np.ndarray, np.random.Generator], Any]

GRID_POINTS = 20
SHUFFLES = 5
MOST_SWEPT = 24
HELD_AT = ("lower quartiles", "means", "upper quartiles")
_IMPORTANCE_ROWS, _DEPENDENCE_ROWS, _SHAP_ROWS, _SHAP_BACKGROUND = 1000, 100, 25, 25


def _grid(column: pd.Series) -> list[Any]:
    if column.dtype.kind != "f":
        return sorted(column.dropna().unique())
    return np.linspace(column.min(), column.max(), GRID_POINTS).tolist()


def _some(mask: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    return np.sort(rng.permutation(np.flatnonzero(mask))[:most])


def _varied(
    predictor: Predictor, rows: pd.DataFrame, trials: dict[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """Predictions for `rows` with one input replaced, for each input in `trials`.

    `trials[name][k]` holds that input's values for the k-th copy of the rows. Only its columns are
    prepared again, so the work grows with the number of inputs, and not with its square.
    """
    steps, found = predictor.preprocessor, {}
    copies = rows.iloc[np.tile(np.arange(len(rows)), max(map(len, trials.values()), default=0))]
    inputs_stay_apart = not (steps.derived or steps.projection)
    X = steps.transform(copies) if inputs_stay_apart and trials else np.empty(0)
    for name, values in trials.items():
        if inputs_stay_apart:
            places, changed = steps.transform_one(name, values.ravel())
            part, before = X[: values.size], X[: values.size, places]
            part[:, places] = changed
            found[name] = predictor.from_prepared(part).reshape(values.shape)
            part[:, places] = before
        else:
            changed = copies[: values.size].assign(**{name: values.ravel()})
            found[name] = predictor.predict(changed).reshape(values.shape)
    return found


def _curves(predictor: Predictor, rows: pd.DataFrame, background: pd.DataFrame) -> dict[str, Any]:
    """For each input: its grid, and a prediction for each grid point and background row."""
    grids = {name: _grid(column) for name, column in rows.items()}
    values = {
        name: np.repeat(np.array(grid, dtype=rows[name].dtype)[:, None], len(background), axis=1)
        for name, grid in grids.items()
    }
    return {name: (grids[name], y) for name, y in _varied(predictor, background, values).items()}


def monotonicity(
    predictor: Predictor, rows: pd.DataFrame, observed: np.ndarray, test: np.ndarray, rng: Any
) -> dict[str, Any]:
    """One input swept over its range, with the others held at each of HELD_AT."""
    numbers = rows.select_dtypes("number")
    held = pd.DataFrame([numbers.quantile(0.25), numbers.mean(), numbers.quantile(0.75)])
    curves = _curves(predictor, numbers, held.reindex(columns=rows.columns).astype(rows.dtypes))
    return {name: {"grid": grid, "curves": y.T.tolist()} for name, (grid, y) in curves.items()}


def partial_dependence(
    predictor: Predictor, rows: pd.DataFrame, observed: np.ndarray, test: np.ndarray, rng: Any
) -> dict[str, Any]:
    """The mean prediction as one input is swept. A wide table has only its strongest swept."""
    background = rows.iloc[_some(~test, _DEPENDENCE_ROWS, rng)]
    if rows.shape[1] > MOST_SWEPT:
        usual = predictor.predict(background)
        swapped = {name: np.roll(background[name].to_numpy(), 1)[None] for name in background}
        moves = {n: rmse(y - usual) for n, y in _varied(predictor, background, swapped).items()}
        rows = rows[sorted(moves, key=lambda name: -moves[name])[:MOST_SWEPT]]
    curves = _curves(predictor, rows, background)
    return {
        name: {"grid": grid, "mean": y.mean(axis=1).tolist()} for name, (grid, y) in curves.items()
    }


def importance(
    predictor: Predictor, rows: pd.DataFrame, observed: np.ndarray, test: np.ndarray, rng: Any
) -> dict[str, float]:
    """How much the test RMSE rises when an input is shuffled among the test rows."""
    chosen = _some(test, _IMPORTANCE_ROWS, rng)
    rows, observed = rows.iloc[chosen], observed[chosen]
    usual = rmse(predictor.predict(rows) - observed)
    shuffled = {
        name: np.array([rng.permutation(column.to_numpy()) for _ in range(SHUFFLES)])
        for name, column in rows.items()
    }
    return {
        name: float(np.mean([*map(rmse, y - observed)]) - usual)
        for name, y in _varied(predictor, rows, shuffled).items()
    }


def shap(
    predictor: Predictor, rows: pd.DataFrame, observed: np.ndarray, test: np.ndarray, rng: Any
) -> dict[str, Any]:
    explained, background = _some(test, _SHAP_ROWS, rng), _some(~test, _SHAP_BACKGROUND, rng)
    base, values, _ = shap_values(predictor, rows, explained, background, rng)
    return {"rows": explained.tolist(), "base": base, "values": values.to_dict("list")}


PROBES: dict[str, Probe] = {
    "monotonicity": monotonicity,
    "importance": importance,
    "partial_dependence": partial_dependence,
    "shap": shap,
}
