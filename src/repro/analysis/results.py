"""A finished run in memory, and each fit's scores."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

import numpy as np
import pandas as pd

from repro.config.schema import Study
from repro.data.table import Table
from repro.metrics import Sample
from repro.study import plan
from repro.study.fit import Fit, Trial
from repro.study.folder import RunFolder

ENTRY = ["case", "model"]
Entry = tuple[str, str]
Scores = TypeVar("Scores", pd.Series, pd.DataFrame)


@dataclass(eq=False)
class Results:
    study: Study
    table: Table
    fits: list[Fit]
    contests: list[Fit] = field(default_factory=list)  # the selection trials
    winners: list[Trial] = field(default_factory=list)
    finals: list[Fit] = field(default_factory=list)  # refitted on all rows
    failures: list[Fit] = field(default_factory=list)
    _scores: dict[tuple[str, str, str], pd.Series] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, folder: RunFolder) -> "Results":
        study, table, fits = folder.study, folder.table, folder.fits
        if damaged := [trial for trial in folder.planned() if trial not in fits]:
            raise folder.damaged(damaged[0])
        chosen, contests = plan.winners(study, table, fits), plan.selection_trials(study)
        return cls(
            study,
            table,
            folder.main_fits(),
            [fits[trial] for replicate in chosen for trial in contests[replicate]],
            list(chosen.values()),
            [fits[trial] for trial in plan.final_trials(study, chosen) if not fits[trial].error],
            folder.failures(),
        )

    @cached_property
    def observed(self) -> np.ndarray:
        return self.table.observed

    @cached_property
    def by_entry(self) -> dict[Entry, list[Fit]]:
        grouped: dict[Entry, list[Fit]] = {}
        for fit in self.fits:
            grouped.setdefault((fit.trial.case, fit.trial.model), []).append(fit)
        return grouped

    @property
    def cases(self) -> list[str]:
        return list(dict.fromkeys(case for case, _ in self.by_entry))

    def models(self, case: str) -> list[str]:
        return [model for own, model in self.by_entry if own == case]

    def label(self, entry: Entry) -> str:
        return f"{entry[1]}, {entry[0]}" if len(self.study.cases) > 1 else entry[1]

    def per_fit(self, value: Callable[[Fit], float], fits: list[Fit] | None = None) -> pd.Series:
        """Indexed by case, model, seed and fold. A chosen fold counts as its seed's only one."""
        fits = self.fits if fits is None else fits
        keys = [
            (t.case, t.model, t.seed, 0 if self.study.chooses_fold else t.fold)
            for t in (fit.trial for fit in fits)
        ]
        index = pd.MultiIndex.from_tuples(keys, names=[*ENTRY, "seed", "fold"])
        return pd.Series([value(fit) for fit in fits], index=index, dtype=float)

    def sample(self, fit: Fit, subset: str, scale: str | None = None) -> Sample:
        metrics = self.study.metrics
        return fit.sample(self.observed, subset, scale or metrics.scale, metrics.skip_zeros)

    def scores(self, names: list[str], subset: str, scale: str | None = None) -> pd.DataFrame:
        """One row a fit and one column a metric, on the study's own scale unless told."""
        scale = scale or self.study.metrics.scale
        if needed := [name for name in names if (name, subset, scale) not in self._scores]:
            samples = (self.sample(fit, subset, scale) for fit in self.fits)
            rows = [[sample.score(name) for name in needed] for sample in samples]
            found = pd.DataFrame(rows, index=self._index, columns=needed)
            self._scores |= {(name, subset, scale): found[name] for name in needed}
        return pd.DataFrame({name: self._scores[name, subset, scale] for name in names})

    @cached_property
    def _index(self) -> pd.Index:
        return self.per_fit(lambda fit: 0).index

    @cached_property
    def test_rmse(self) -> pd.Series:
        """In the target's units: what "best" means throughout."""
        return self.scores(["RMSE"], "test", "original")["RMSE"]

    @cached_property
    def leaders(self) -> list[Entry]:
        return list(over_seeds(self.test_rmse).sort_values(kind="stable").index)

    @cached_property
    def test_over_train(self) -> float:
        return float(np.mean([f.rows("test").sum() / f.rows("train").sum() for f in self.fits]))

    def median_fit(self, entry: Entry) -> Fit:
        """By test RMSE. Of two middle fits the worse is taken, so it is never the best."""
        order = np.argsort(of_entry(self.test_rmse, entry).to_numpy(), kind="stable")
        return self.by_entry[entry][order[len(order) // 2]]

    def median_split(self, case: str) -> list[Fit]:
        """Every model's fit to one split: the median one by the models' median test RMSE."""
        errors = (
            self.test_rmse.xs(case).groupby(["seed", "fold"]).median().sort_values(kind="stable")
        )
        middle = errors.index[len(errors) // 2]
        places = zip(self.fits, self._index, strict=True)
        return [fit for fit, place in places if (place[0], *place[2:]) == (case, *middle)]


def per_seed(values: Scores) -> Scores:
    return values.groupby([*ENTRY, "seed"], sort=False).mean(skipna=False)


def over_seeds(values: Scores, statistic: str = "mean") -> Scores:
    """Within each seed first, then over seeds. What is undefined in one seed is undefined."""
    return getattr(per_seed(values).groupby(ENTRY, sort=False), statistic)(skipna=False)


def of_entry(values: Scores, entry: tuple[str | None, str | None]) -> Scores:
    """One model's values in one case, by seed and fold. Empty if it was not run."""
    case, model = (values.index.get_level_values(level) for level in ENTRY)
    return values[(case == entry[0]) & (model == entry[1])].droplevel(ENTRY)
