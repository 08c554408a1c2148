"""A fitted network as numbers that a reader can type into a spreadsheet."""

from typing import Any

import numpy as np
import pandas as pd

from repro.data.preprocess import Preprocessor
from repro.models.forms import Network
from repro.study.fit import Fit, Predictor

_WRAPPED = {
    "linear": "{}",
    "relu": "max(0, {})",
    "sigmoid": "1/(1 + exp(-({})))",
    "tanh": "tanh({})",
}


def feature_names(preprocessor: Preprocessor) -> list[str]:
    return [name if level is None else f"{name} = {level}" for name, level in preprocessor.features]


def coefficients(fit: Fit) -> pd.Series | None:
    """A linear model's intercept and slopes in the table's own units; None for other models."""
    if fit.predictor is None or fit.predictor["model"].get("activations") != ["linear"]:
        return None
    predictor = Predictor.from_data(fit.predictor)
    scaler, names = predictor.preprocessor, feature_names(predictor.preprocessor)
    corners = np.vstack([np.zeros(len(names)), np.eye(len(names))])
    values = scaler.restore_target(predictor.form.predict(scaler.scale(corners)))
    return pd.Series([values[0], *(values[1:] - values[0])], index=["intercept", *names])


def weight_table(predictor: Predictor, target: str) -> pd.DataFrame | None:
    """Rows to work through from the top. Each gives a symbol's value by its own equation."""
    if not isinstance(predictor.form, Network):
        return None
    scaler, rows = predictor.preprocessor, list[dict[str, Any]]()
    start, width = scaler.interval[0], scaler.interval[1] - scaler.interval[0]

    def add_layer(
        letter: str, matrix: np.ndarray, sources: list[str], activation: str
    ) -> list[str]:
        terms = " + ".join(f"w{k}*{source}" for k, source in enumerate(sources, 1))
        symbols = [f"{letter}{k}" for k in range(1, len(matrix) + 1)]
        for symbol, (*weights, bias) in zip(symbols, matrix, strict=True):
            row = {
                "symbol": symbol,
                "equation": _WRAPPED[activation].format(f"bias + {terms}"),
                "bias": bias,
            }
            rows.append(row | {f"w{k}": weight for k, weight in enumerate(weights, 1)})
        return symbols

    sources = [f"v{k}" for k in range(1, len(scaler.features) + 1)]
    for symbol, (name, level) in zip(sources, scaler.features, strict=True):
        rule = "the column's value" if level is None else "1 if the column holds the level, else 0"
        rows.append({"symbol": symbol, "column": name, "level": level, "equation": rule})
    if scaler.projection:
        sources = add_layer("p", np.array(scaler.projection), sources, "linear")
    for k, (source, low, high) in enumerate(zip(sources, scaler.low, scaler.high, strict=True), 1):
        unit = f"({source} - min)/(max - min)"
        equation = unit if (start, width) == (0, 1) else f"{width:g}*{unit} - {-start:g}"
        rows.append({"symbol": f"x{k}", "equation": equation, "min": low, "max": high})
    sources = [f"x{k}" for k in range(1, len(sources) + 1)]
    layers = list(zip(predictor.form.layers, predictor.form.activations, strict=True))
    for depth, (matrix, activation) in enumerate(layers, 1):
        letter = "s" if depth == len(layers) else "h" if len(layers) == 2 else f"h{depth}_"
        sources = add_layer(letter, matrix, sources, activation)
    unit = "s1" if (start, width) == (0, 1) else f"(s1 + {-start:g})/{width:g}"
    ends = {"min": scaler.target_low, "max": scaler.target_high}
    rows.append({"symbol": "y", "column": target, "equation": f"min + (max - min)*{unit}"} | ends)
    table = pd.DataFrame(rows).dropna(axis=1, how="all")
    return table[sorted(table.columns, key=lambda name: name.startswith(("bias", "w")))]
