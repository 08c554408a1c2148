"""Inputs that follow from others in every tested mix: a total, a remainder or a ratio."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np
import pandas as pd

_TIGHT = 0.02  # of a column's SD: a misfit this small is an identity, and no mere correlation
_MOST_INPUTS_FOR_RATIOS = 30
_ENOUGH_ROWS = 40  # without a gap. The emptiest columns are left out until there are so many
_KEPT_BY = (
    0.98  # the share of tested mixes within a relation's tolerance; the rest may be misprints
)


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
    """The sums and then the ratios that the mixes keep, each solved for a different column.

    A `stepped` or `fixed` column cannot follow freely, so it is solved for only if need be.
    `resolutions` gives the unit of each column's last digit.
    """
    bound = {*stepped, *fixed}
    while len(mixes.dropna()) < min(_ENOUGH_ROWS, len(mixes) / 2):
        mixes = mixes.drop(columns=mixes.count().idxmin())
    mixes = mixes.dropna().drop_duplicates()
    mixes = mixes.loc[:, mixes.nunique() > 1]
    # An amount that is large and never 0 makes the best remainder.
    order = sorted(mixes, key=lambda n: (n in bound, mixes[n].min() <= 0, -mixes[n].std()))
    found, free = list[Relation](), list(order)
    for name in order:
        others = mixes[[other for other in free if other != name]]
        if line := _line(others, mixes[name], resolutions, resolutions[name]):
            found.append(_measured(Relation(name, *line, 0), mixes))
            free.remove(name)
    pairs = permutations(order, 2) if len(order) <= _MOST_INPUTS_FOR_RATIOS else ()
    for ratio, part in pairs:
        is_known = any({ratio, part} <= r.columns for r in found if r.over or r.times)
        if is_known or not (relation := _ratio(mixes, ratio, part, resolutions)):
            continue
        solved = {known.name for known in found}
        # An amount that merely has few values may follow, if its factors have fewer.
        is_finer = mixes[part].nunique() > mixes[ratio].nunique() and part not in fixed
        can_follow = (part not in bound or is_finer) and part not in {*relation.terms, *solved}
        if ratio in bound | solved and can_follow:
            relation = _measured(Relation(part, relation.terms, 0, 0, times=ratio), mixes)
        found.append(relation)
    return found


def _ratio(
    mixes: pd.DataFrame, ratio: str, part: str, resolutions: Mapping[str, float]
) -> Relation | None:
    """The column `ratio` as `part` over a sum of columns, such as water over binder, if it is."""
    if mixes[ratio].min() < 0:
        return None
    rows = mixes[mixes[ratio] > 0]
    whole, others = rows[part] / rows[ratio], rows.drop(columns=ratio)
    rounding = (whole * resolutions[ratio] + resolutions[part]) / rows[ratio]
    if not (line := _line(others, whole, resolutions, rounding.to_numpy(), through_zero=True)):
        return None
    relation, sd = _measured(Relation(ratio, line[0], 0, 0, over=part), mixes), mixes[ratio].std()
    allowed = _TIGHT * sd + min(2 * resolutions[ratio], 0.2 * sd)
    return None if relation.tolerance > allowed else relation


def _measured(relation: Relation, mixes: pd.DataFrame) -> Relation:
    """The relation, with the tolerance that the mixes show."""
    misses = np.abs(relation(mixes) - mixes[relation.name])
    return replace(relation, tolerance=float(np.quantile(misses, _KEPT_BY)))


def _line(
    X: pd.DataFrame,
    y: pd.Series,
    resolutions: Mapping[str, float],
    rounding: np.ndarray | float,
    through_zero: bool = False,
) -> tuple[dict[str, float], float] | None:
    """The slopes and constant that give `y` to within its rounding, from the fewest columns.

    Round coefficients are preferred. None if `y` is no linear function of the columns.
    """
    weights = 1 / (np.broadcast_to(rounding, len(y)) + 1e-6 * y.std())
    weights = weights / weights.mean() if len(y) else weights

    def fitted(names: list[str]) -> np.ndarray | None:
        A = np.column_stack([X[names], np.full(len(y), 0.0 if through_zero else 1.0)])
        if not names or len(y) < 2 * len(names) + 4:
            return None
        slopes = np.asarray(np.linalg.lstsq(A * weights[:, None], y * weights)[0], float)
        of_terms = np.linalg.norm(slopes[:-1] * [resolutions[name] for name in names])
        noise = np.sqrt(np.mean((weights * np.hypot(rounding, of_terms)) ** 2) / 12)
        allowed = min(max(1.5 * noise, _TIGHT * y.std()), 5 * _TIGHT * y.std())
        for candidate in (np.round(slopes), np.round(slopes, 2), slopes):
            misfit = np.sqrt(np.mean((weights * (A @ candidate - y)) ** 2))
            if misfit <= (allowed if candidate is slopes else min(allowed, 1.5 * noise)):
                return candidate
        return None

    names = list(X)
    if not y.std() > 1e-9 * y.abs().max() or (slopes := fitted(names)) is None:
        return None
    for name in X.columns[np.argsort(np.abs(slopes[:-1]) * X.std().to_numpy())]:
        others = [other for other in names if other != name]
        if (fewer := fitted(others)) is not None:
            names, slopes = others, fewer
    return dict(zip(names, slopes[:-1].tolist(), strict=True)), float(slopes[-1])
