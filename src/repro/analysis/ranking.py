"""Rank scores: of k models the best gets k and the worst 1."""

import numpy as np
import pandas as pd

from repro.metrics import METRICS

TIE = 1e-9  # values that differ by less than this share of their size are level


def _beats(values: np.ndarray, losses: np.ndarray) -> np.ndarray:
    """A matrix whose [i, j] says whether j is better than i. Any value beats an undefined one."""
    size = np.maximum(np.abs(values[:, None]), np.abs(values))
    lead = losses[:, None] - losses
    return (lead > TIE * size) | (np.isnan(losses[:, None]) & ~np.isnan(losses))


def rank_scores(values: np.ndarray, metric: str) -> np.ndarray:
    """Each model's rank score. Ties share the better score, and an undefined value gets 1."""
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
    """Places from 1, by the lowest first key. Later keys break ties; what stays level shares."""
    ahead = np.zeros((len(keys[0]),) * 2, dtype=bool)
    for key in reversed(keys):
        beats = _beats(key, key)
        ahead = beats | (ahead & ~beats.T)
    return 1 + ahead.sum(axis=1)
