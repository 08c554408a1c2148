"""Rank scores: of k models the best gets k and the worst 1."""

import numpy as np
import pandas as pd

from repro.metrics import METRICS

TIE = 1e-9


def _beats(values: np.ndarray, losses: np.ndarray) -> np.ndarray:
    """[i, j] says whether j is better than i. Values within TIE, relatively, are level."""
    size = np.maximum(np.abs(values[:, None]), np.abs(values))
    lead = losses[:, None] - losses
    return (lead > TIE * size) | (np.isnan(losses[:, None]) & ~np.isnan(losses))


def rank_scores(values: np.ndarray, metric: str) -> np.ndarray:
    """Ties share the better score, and an undefined value gets the lowest."""
    beaten_by = _beats(values, METRICS[metric].loss(values)).sum(axis=1)
    return np.where(np.isnan(values), 1, len(values) - beaten_by)


def rank_within(scores: pd.DataFrame, levels: list[str]) -> pd.DataFrame:
    """Each metric's rank scores among the rows that agree in these index levels."""
    values, ranks = scores.to_numpy(), np.empty(scores.shape, dtype=int)
    for rows in scores.groupby(level=levels, sort=False).indices.values():
        for column, metric in enumerate(scores.columns):
            ranks[rows, column] = rank_scores(values[rows, column], metric)
    return pd.DataFrame(ranks, index=scores.index, columns=scores.columns)


def places(*keys: np.ndarray) -> np.ndarray:
    """1 for the lowest first key; later keys break ties, and what stays level shares a place."""
    ahead = np.zeros((len(keys[0]),) * 2, dtype=bool)
    for key in reversed(keys):
        beats = _beats(key, key)
        ahead = beats | (ahead & ~beats.T)
    return 1 + ahead.sum(axis=1)
