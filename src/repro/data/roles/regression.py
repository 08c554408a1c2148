"""The little statistics that the reading of a table needs, in NumPy alone so that it is quick."""

import numpy as np
import pandas as pd

_FEWEST_SPARE_ROWS = 3  # with fewer rows than this beyond its terms, a line fits anything
_SKEWED = 1
_MOST_SDS = 3  # one far value must not decide
BEYOND_CHANCE = 8  # rows times the share explained, which chance reaches once in 200 tables


def residuals(terms: np.ndarray | pd.DataFrame, goal: np.ndarray) -> np.ndarray:
    """What a straight line through `terms` leaves of `goal`, which may have several columns.

    The residuals are enlarged for each term, so that a useless term does not shrink them.
    """
    design = np.column_stack([np.ones(len(goal)), terms]).astype(float)
    weights, _, rank, _ = np.linalg.lstsq(design, goal)
    if len(goal) - rank < _FEWEST_SPARE_ROWS:
        return goal - goal.mean(axis=0)
    return (goal - design @ weights) * np.sqrt((len(goal) - 1) / (len(goal) - rank))


def explained(terms: np.ndarray | pd.DataFrame, goal: np.ndarray) -> float:
    """The share of the goal's variance that a straight line explains: the adjusted R²."""
    return float(1 - residuals(terms, goal).var() / goal.var()) if np.ptp(goal) else 0.0


def standardised(column: pd.Series, as_logarithm: bool = False) -> np.ndarray:
    """In SDs from the mean, with 0 for a gap. A positive, skewed column is logged first."""
    if column.min() > 0 and (as_logarithm or column.skew() > _SKEWED):
        column = np.log(column)
    scores = (column.to_numpy() - column.mean()) / (column.std() or 1)
    return np.nan_to_num(scores).clip(-_MOST_SDS, _MOST_SDS)


def dummies(column: pd.Series) -> np.ndarray:
    """A column of 0 and 1 for each level. A gap is a level too."""
    return pd.get_dummies(column, dummy_na=column.hasnans).to_numpy(float)


def paired(first: pd.Series, second: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """The values of two columns in the rows that have both."""
    x, y = first.to_numpy(float), second.to_numpy(float)
    has_both = ~np.isnan(x + y)
    return x[has_both], y[has_both]


def correlation(x: np.ndarray, y: np.ndarray) -> float:
    return float(np.corrcoef(x, y)[0, 1]) if len(x) > 2 and np.ptp(x) and np.ptp(y) else 0.0
