"""Statistics of a table, and the choice of inputs that rests on them."""

import numpy as np
import pandas as pd

_MOST_DECIMALS = 15


def resolution(values: np.ndarray) -> float:
    """The last decimal place that these numbers are written to."""
    return float(last_places(values).min(initial=1))


def last_places(values: np.ndarray) -> np.ndarray:
    """The last decimal place of each number: 0.1 for 36.7, and 1 for 37 or 40."""
    places = np.full(np.shape(values), 10.0**-_MOST_DECIMALS)
    for decimals in reversed(range(_MOST_DECIMALS)):
        places[np.isclose(np.round(values, decimals), values, rtol=1e-12, atol=0)] = 10.0**-decimals
    return places


def min_max(frame: pd.DataFrame) -> pd.DataFrame:
    span = frame.max() - frame.min()
    return (frame - frame.min()) / span.where(span > 0, 1.0)


def describe(frame: pd.DataFrame, target: str) -> pd.DataFrame:
    """One row a column. SD and variance divide by n - 1; kurtosis is in excess, as in Excel."""
    quartiles = frame.quantile([0.25, 0.75])
    statistics = {
        "n": frame.count(),
        "min": frame.min(),
        "mean": frame.mean(),
        "median": frame.median(),
        "max": frame.max(),
        "SD": frame.std(),
        "variance": frame.var(),
        "skewness": frame.skew(),
        "kurtosis": frame.kurt(),
        "IQR": quartiles.loc[0.75] - quartiles.loc[0.25],
        "correlation": frame.corr()[target],
    }
    return pd.DataFrame(statistics)


def cosine_amplitude(inputs: pd.DataFrame, target: pd.Series, normalise: bool) -> pd.Series:
    """sum(xy) / sqrt(sum(x^2) sum(y^2)) for each input, strongest first. Gaps are skipped."""
    if normalise:
        inputs, target = min_max(inputs), min_max(target.to_frame()).iloc[:, 0]
    lengths = np.sqrt((inputs**2).sum() * inputs.notna().mul(target**2, axis=0).sum())
    strength = inputs.mul(target, axis=0).sum() / lengths.where(lengths > 0)
    return strength.sort_values(ascending=False, kind="stable")


def strongest_inputs(strength: pd.Series, top: int | None, at_least: float | None) -> list[str]:
    """The `top` inputs, or more of them if more reach `at_least`.

    A threshold never takes every input, so that its case stays apart from the one that does.
    """
    reaching = 0 if at_least is None else min(int((strength >= at_least).sum()), len(strength) - 1)
    return list(strength.index[: max(top or 1, reaching)])
