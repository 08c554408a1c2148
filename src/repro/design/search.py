"""Looking for mixes: a cloud around the tested ones, then a search around the best of those."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from repro.design.brief import Brief
from repro.optimizers import minimize

_CLOUD, _AGENTS, _ITERATIONS = 3000, 40, 35
_REACHES = (1.5, 0.6, 0.25)  # of a search and of those after it, in SDs of the tested mixes
_STARTS = 3  # for one objective
_WEIGHTS = (1, 0, 0.5, 0.8)  # for two objectives: the first one's share, in each search
DISTINCT = 0.15  # the least distance between two mixes that count as two, on inputs scaled to 1


@dataclass(eq=False)
class Search:
    """A search for mixes that remembers every mix that it tried, with that mix's scores.

    The scores are the strain (how far the mix is from possible), the shortfall (how far it is from
    the goal), and then the objectives.
    """

    brief: Brief
    rng: np.random.Generator
    _tried: list[tuple[pd.DataFrame, np.ndarray]] = field(default_factory=list)

    def run(self) -> tuple[pd.DataFrame, np.ndarray]:
        recipes, tested = self.brief.recipes, self.brief.starts
        self._measure(self.brief.made(tested[:_CLOUD], np.zeros((1, len(recipes.free)))))
        moves = self.rng.normal(0, 0.4, (_CLOUD, len(recipes.free)))
        starts = tested.iloc[self.rng.integers(len(tested), size=_CLOUD)]
        moves = moves @ recipes.directions if recipes.free else moves
        self._measure(self.brief.made(starts, moves))
        if not recipes.free:
            return self.tried()
        costs = self.brief.objectives(tested)
        sizes = costs.std().fillna(0).replace(0, 1).to_numpy()
        if costs.shape[1] > 1:
            for share in _WEIGHTS:
                weights = (np.array([share, 1 - share]) + 0.001) / sizes
                self._improve(self._best(weights, 1), weights)
        else:
            starts = self._best(1 / sizes, _STARTS)
            for k in range(len(starts)):
                self._improve(starts.iloc[[k]], 1 / sizes)
        return self.tried()

    def tried(self) -> tuple[pd.DataFrame, np.ndarray]:
        """The mixes, and for each its strain, its shortfall and then its objectives."""
        mixes = pd.concat([batch for batch, _ in self._tried], ignore_index=True)
        is_new = ~mixes.duplicated().to_numpy()
        scores = np.concatenate([batch for _, batch in self._tried])
        return mixes[is_new].reset_index(drop=True), scores[is_new]

    def _measure(self, mixes: pd.DataFrame) -> np.ndarray:
        brief = self.brief
        judged = [demand.judged(mixes) for demand in brief.demands]
        costs = brief.objectives(mixes).to_numpy()
        strain = brief.recipes.strain(mixes) + 10 * brief.broken_limits(mixes).sum(axis=0)
        lacks_cost = np.where(np.isfinite(costs).all(axis=1), 0, 1)
        strain += sum(verdict["strain"] for verdict in judged) + lacks_cost
        shortfall = sum(verdict["shortfall"] for verdict in judged)
        scores = np.column_stack([strain, shortfall, np.nan_to_num(costs)])
        self._tried.append((mixes, scores))
        return scores

    def _best(self, weights: np.ndarray, count: int) -> pd.DataFrame:
        mixes, scores = self.tried()
        order = np.argsort(_fitness(scores, weights), kind="stable")
        return mixes.iloc[distinct(self.brief, mixes, order, count, 2 * DISTINCT)]

    def _improve(self, start: pd.DataFrame, weights: np.ndarray) -> None:
        """Search around one mix by differential evolution, in ever smaller boxes."""
        recipes = self.brief.recipes

        def moved(positions: np.ndarray) -> pd.DataFrame:
            copies = start.iloc[np.zeros(len(positions), int)]
            return self.brief.made(copies, positions @ recipes.directions)

        def fitness(positions: np.ndarray) -> np.ndarray:
            return _fitness(self._measure(moved(positions)), weights)

        for reach in _REACHES:
            box = [(-reach, reach)] * len(recipes.free)
            found = minimize(fitness, box, "de", _AGENTS, _ITERATIONS, seed=self.rng)
            if found.fun <= _fitness(self._measure(start), weights)[0]:
                start = moved(found.x[None])


def _fitness(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Any possible mix beats an impossible one, and any that meets the goal one that does not."""
    strain, shortfall, cost = scores[:, 0], scores[:, 1], scores[:, 2:] @ weights
    return np.select([strain > 0, shortfall > 0], [2e9 + 1e6 * strain, 1e9 + 1e4 * shortfall], cost)


def distinct(
    brief: Brief, mixes: pd.DataFrame, order: np.ndarray, count: int, apart: float = DISTINCT
) -> list[int]:
    """Up to `count` row numbers from `order`, skipping any mix that is like one already taken."""
    points, chosen = brief.main.domain.scaler.transform(mixes), list[int]()
    while len(order) and len(chosen) < count:
        chosen.append(int(order[0]))
        order = order[np.linalg.norm(points[order] - points[order[0]], axis=1) > apart]
    return chosen
