"""The answer to a goal: a few distinct mixes, beside the tested ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from repro.design.brief import Brief
from repro.design.demand import Demand
from repro.design.search import Search, distinct
from repro.errors import InputError

_MIXES, _POINTS = 5, 8


@dataclass(frozen=True, eq=False)
class Proposal:
    mixes: pd.DataFrame  # best first
    objectives: pd.DataFrame
    tested: pd.DataFrame  # the best tested mix that meets the goal, if there is one
    tested_objectives: pd.DataFrame  # of every tested mix that meets it
    nearest: list[str]  # the columns of `mixes` that describe the nearest tested mix


def propose(brief: Brief, seed: int) -> Proposal:
    mixes, scores = Search(brief, np.random.default_rng(seed)).run()
    good = np.flatnonzero((scores[:, :2] == 0).all(axis=1))
    if not len(good):
        raise InputError(_how_near(brief, mixes, scores))
    costs = scores[good, 2:]
    order = good[np.lexsort(costs.T[::-1])]
    chosen = distinct(brief, mixes, order, _MIXES)
    if costs.shape[1] > 1:
        chosen = _trade_off(order, scores[order, 2:])
    mixes = mixes.iloc[chosen].reset_index(drop=True)

    meeting = _meeting(brief)
    meeting_costs = brief.objectives(meeting).set_axis(meeting.index)
    best = meeting.loc[meeting_costs.sort_values(list(meeting_costs), kind="stable").index[:1]]
    best = best.reset_index(drop=True)
    nearest = _nearest(brief, mixes)
    return Proposal(
        _joined(_described(brief, mixes), nearest),
        brief.objectives(mixes),
        _joined(_described(brief, best), _nearest(brief, best)) if len(best) else best,
        meeting_costs,
        list(nearest),
    )


def _joined(*parts: pd.DataFrame) -> pd.DataFrame:
    """An input keeps its name, and a column of ours that has the same one gives way."""
    table = parts[0]
    for part in parts[1:]:
        table = table.join(part.rename(columns={name: f"{name} (design)" for name in table}))
    return table


def _trade_off(order: np.ndarray, costs: np.ndarray) -> list[int]:
    """Mixes that none beats on both objectives, spread along that front."""
    lowest = np.minimum.accumulate(costs[:, 1])
    on_front = np.append(True, lowest[1:] < lowest[:-1])
    front, points = (
        order[on_front],
        costs[on_front] / (np.abs(costs[on_front]).max(axis=0) + 1e-300),
    )
    along = np.append(0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
    # Two mixes within half a percent on both objectives are one.
    stops = np.linspace(0, along[-1], int(min(_POINTS, 1 + along[-1] / 0.005)))
    return list(dict.fromkeys(front[np.abs(along - stops[:, None]).argmin(axis=1)].tolist()))


def _named(brief: Brief, demand: Demand, word: str) -> str:
    return word + f" {demand.model.table.target}" * (len(brief.demands) > 1)


def _described(brief: Brief, mixes: pd.DataFrame) -> pd.DataFrame:
    judged = {
        _named(brief, demand, word): values[word]
        for demand in brief.demands
        for values in [demand.judged(mixes)]
        for word in ("predicted", *demand.sides)
    }
    shown = dict.fromkeys(name for own in brief.demands for name in own.columns.values())
    names = [name for name in mixes if name in shown or name in brief.fixed]
    return _joined(mixes[names], pd.DataFrame(judged), brief.objectives(mixes))


def _measured(demand: Demand) -> pd.Series:
    """For each row of the model's table, the mean result of all rows with the same inputs."""
    table = demand.model.table
    return table.frame.groupby(demand.model.inputs, dropna=False)[table.target].transform("mean")


def _meeting(brief: Brief) -> pd.DataFrame:
    """Tested mixes that keep `fix` and `limits`, and meet the goal by both test and bound."""
    tested = brief.tested.dropna()
    keeps = ~brief.broken_limits(tested).any(axis=0)
    for name, value in brief.fixed.items():
        keeps &= (tested[name] == value).to_numpy()
    if (tested := tested[keeps]).empty:
        return tested
    shortfall = np.zeros(len(tested))
    for demand in brief.demands:
        distance, nearest = demand.model.domain.nearest(demand.inputs(tested))
        measured = _measured(demand).to_numpy()[nearest]
        judged = demand.judged(tested)
        shortfall += judged["shortfall"] + judged["strain"]
        shortfall += (distance < 1e-9) * demand.shortfall(measured, measured)  # if this run has it
    return tested[shortfall == 0]


def _nearest(brief: Brief, mixes: pd.DataFrame) -> pd.DataFrame:
    demand = next(own for own in brief.demands if own.model is brief.main)
    table, rows = brief.main.table, brief.main.domain.nearest(demand.inputs(mixes))[1]
    texts = table.frame[brief.main.inputs].iloc[rows].map(_plain)
    return pd.DataFrame(
        {
            "nearest tested row": np.array(table.sheet_rows)[rows],
            _named(brief, demand, "its measured result"): _measured(demand).to_numpy()[rows],
            "its inputs": [", ".join(texts.columns + " " + own) for own in texts.to_numpy()],
        }
    )


def _plain(value: object) -> str:
    return f"{value:.5g}" if isinstance(value, float) else str(value)


def _how_near(brief: Brief, mixes: pd.DataFrame, scores: np.ndarray) -> str:
    best = np.lexsort((scores[:, 1], scores[:, 0]))[:1]
    mix = mixes.iloc[best]
    amounts = ", ".join(f"{name} {_plain(mix[name].iloc[0])}" for name in brief.main.inputs)
    if scores[best, 0]:
        broken = zip(brief.goal.limits, brief.broken_limits(mix)[:, 0], strict=True)
        names = [text for text, by in broken if by]
        fault = f"breaks {' and '.join(names)}" if names else "is unlike every tested mix"
        return (
            "The goal cannot be met: no mix like the tested ones keeps its fix and limits. "
            f"The nearest, {amounts}, {fault}."
        )
    reached = []
    for demand in brief.demands:
        judged, table = demand.judged(mix), demand.model.table
        words = {"lower": "at least", "upper": "at most"}
        bounds = " and ".join(f"{words[side]} {judged[side][0]:.4g}" for side in demand.sides)
        reached.append(
            f"{table.label(table.target)} of {bounds} with {demand.confidence:.0%} confidence "
            f"(predicted {judged['predicted'][0]:.4g})"
        )
    return (
        f"The goal cannot be met. The nearest that the data allows is {'; and '.join(reached)}, "
        f"from {amounts}."
    )
