"""Inputs that follow from others in every tested mix: a total, a remainder or a ratio."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np
import pandas as pd

_TIGHT = 0.02  # of a column's SD: a misfit this small is an identity, and no mere correlation
_MOST_INPUTS_FOR_RATIOS = 30


@dataclass(frozen=True)
class Relation:
    """`name` = (`constant` + the sum of `terms`) x `times`, or `over` divided by that sum."""

    name: str
    terms: dict[str, float]
    constant: float
    tolerance: float  # the most by which a tested mix misses it
    times: str | None = None
    over: str | None = None

    @property
    def columns(self) -> set[str]:
        return {self.name, *self.terms, *filter(None, [self.times, self.over])}

    def __call__(self, columns: Mapping[str, np.ndarray]) -> np.ndarray:
        total = self.constant + sum(k * np.asarray(columns[n]) for n, k in self.terms.items())
        with np.errstate(all="ignore"):
            if self.over:
                return np.nan_to_num(columns[self.over] / total, posinf=0, neginf=0)
            return total * np.asarray(columns[self.times] if self.times else 1.0)


def relations(
    mixes: pd.DataFrame,
    resolutions: Mapping[str, float],
    stepped: Collection[str] = (),
    fixed: Collection[str] = (),
) -> list[Relation]:
    """Each is solved for a column of its own: for a stepped or fixed one only if need be."""
    bound = {*stepped, *fixed}
    mixes = mixes.dropna().drop_duplicates()
    mixes = mixes.loc[:, mixes.nunique() > 1]
    # An amount that is large and never 0 makes the best remainder.
    order = sorted(mixes, key=lambda n: (n in bound, mixes[n].min() <= 0, -mixes[n].std()))
    found, free = list[Relation](), list(order)
    for name in order:
        others = mixes[[own for own in free if own != name]]
        if line := _line(others, mixes[name], resolutions, resolutions[name]):
            found.append(_measured(Relation(name, *line, 0), mixes))
            free.remove(name)
    pairs = permutations(order, 2) if len(order) <= _MOST_INPUTS_FOR_RATIOS else ()
    for ratio, part in pairs:
        ratios = [known.columns for known in found if known.over or known.times]
        if mixes[ratio].min() < 0 or any({ratio, part} <= own for own in ratios):
            continue
        rows = mixes[mixes[ratio] > 0]
        whole = rows[part] / rows[ratio]
        rounding = (whole * resolutions[ratio] + resolutions[part]) / rows[ratio]
        others = rows.drop(columns=ratio)
        if not (line := _line(others, whole, resolutions, rounding.to_numpy(), through_zero=True)):
            continue
        terms = line[0]
        own = _measured(Relation(ratio, terms, 0, 0, over=part), mixes)
        spread = mixes[ratio].std()
        if own.tolerance > _TIGHT * spread + min(2 * resolutions[ratio], 0.2 * spread):
            continue
        taken = {*bound, *(own.name for own in found)}
        # An amount that merely has few values may follow, if its factors have fewer.
        is_finer = part not in bound or (
            mixes[part].nunique() > mixes[ratio].nunique() and part not in fixed
        )
        if ratio in taken and is_finer and part not in {*terms, *(own.name for own in found)}:
            own = _measured(Relation(part, terms, 0, 0, times=ratio), mixes)
        found.append(own)
    return found


def _measured(relation: Relation, mixes: pd.DataFrame) -> Relation:
    misses = np.abs(relation(mixes) - mixes[relation.name])
    return replace(relation, tolerance=float(np.quantile(misses, 0.98)))


def _line(
    X: pd.DataFrame,
    y: pd.Series,
    resolutions: Mapping[str, float],
    rounding: np.ndarray | float,
    through_zero: bool = False,
) -> tuple[dict[str, float], float] | None:
    """The fewest columns that give `y` to within its rounding, with plain numbers if they do."""
    weights = 1 / (np.broadcast_to(rounding, len(y)) + 1e-6 * y.std())
    weights = weights / weights.mean() if len(y) else weights

    def fitted(names: list[str]) -> np.ndarray | None:
        A = np.column_stack([X[names], np.full(len(y), 1.0 - through_zero)])
        if not names or len(y) < 2 * len(names) + 4:
            return None
        k = np.asarray(np.linalg.lstsq(A * weights[:, None], y * weights)[0], float)
        of_terms = np.linalg.norm(k[:-1] * [resolutions[name] for name in names])
        noise = np.sqrt(np.mean((weights * np.hypot(rounding, of_terms)) ** 2) / 12)
        allowed = min(max(1.5 * noise, _TIGHT * y.std()), 5 * _TIGHT * y.std())
        for own in (np.round(k), np.round(k, 2), k):
            misfit = np.sqrt(np.mean((weights * (A @ own - y)) ** 2))
            if misfit <= (allowed if own is k else min(allowed, 1.5 * noise)):
                return own
        return None

    names = list(X)
    if not y.std() > 1e-9 * y.abs().max() or (k := fitted(names)) is None:
        return None
    for name in X.columns[np.argsort(np.abs(k[:-1]) * X.std().to_numpy())]:
        if (fewer := fitted([own for own in names if own != name])) is not None:
            names, k = [own for own in names if own != name], fewer
    return dict(zip(names, k[:-1].tolist(), strict=True)), float(k[-1])
