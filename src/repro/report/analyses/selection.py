"""The contest that chose a test fold or a setting."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from repro.analysis.results import Results
from repro.config.quantities import candidate_label
from repro.config.schema import Selection
from repro.metrics import METRICS
from repro.report.analyses.panels import case_title
from repro.report.exhibits import Chart, Exhibit, Panel
from repro.report.figures import marks
from repro.report.text import axis_label, on_scale, subset_phrase
from repro.study.fit import Fit

_MOST_METRICS = 4


def _contestants(results: Results, chosen: Selection) -> dict[tuple[str, str], list[Fit]]:
    """The fits by case and label. Each seed deals new folds, so a fold is named by its place."""
    contests: dict[tuple[str, int], list[Fit]] = {}
    for fit in results.contests:
        contests.setdefault((fit.trial.case, fit.trial.seed), []).append(fit)

    def loss(fit: Fit) -> float:
        score = np.array(results.sample(fit, "test").score(chosen.metric))
        return float(np.nan_to_num(METRICS[chosen.metric].loss(score), nan=np.inf))

    found: dict[tuple[str, str], list[Fit]] = {}
    for (case, _), fits in contests.items():
        if results.study.chooses_fold:
            fits = sorted(fits, key=loss)
            labels = [f"place {place}" for place in range(1, len(fits) + 1)]
        else:
            candidates = (chosen.candidates[fit.trial.candidate or 0] for fit in fits)
            labels = [candidate_label(candidate, len(fits[0].inputs)) for candidate in candidates]
        for label, fit in zip(labels, fits, strict=True):
            found.setdefault((case, label), []).append(fit)
    return found


def selection(results: Results) -> Iterator[Exhibit]:
    study, chosen = results.study, results.study.selection
    if chosen is None or not results.contests:
        return
    judged = study.chooses_on
    names = list(dict.fromkeys([chosen.metric, *study.metrics.names]))[:_MOST_METRICS]
    keys, winners, parts = ["case", chosen.what, "subset"], set(results.winners), []
    for (case, label), fits in _contestants(results, chosen).items():
        contestant = results.among(fits)
        share = contestant.per_seed(lambda fit: fit.trial in winners).rename("share_chosen")
        for subset in ("train", judged):
            place = dict(zip(keys, (case, label, subset), strict=True))
            scores = share.to_frame().join(contestant.scores(names, subset)).reset_index(drop=True)
            parts.append(scores.assign(**place))
    every = pd.concat(parts)
    if every.empty:
        return
    table = every.groupby(keys, sort=False).mean(skipna=False).reset_index()
    rows = subset_phrase(judged)
    what = f"The choice of {chosen.what} by {chosen.model}'s {chosen.metric} on {rows}"
    remarks = " Folds are named by their place within each seed." if study.chooses_fold else ""
    remarks += " A choice on test rows flatters the test scores." if judged == "test" else ""
    yield on_scale(results, "selection", f"{what}: means over seeds.{remarks}", table)

    panels = []
    for (case, subset), part in every.groupby(["case", "subset"], sort=False):
        scores = part.groupby(chosen.what, sort=False)[chosen.metric]
        draw = partial(marks.boxes, samples={label: values.to_numpy() for label, values in scores})
        title = case_title(results, case, subset_phrase(subset))
        panels.append(Panel(draw, axis_label(results, chosen.metric), chosen.what, title))
    height = marks.rows_height(every[chosen.what].nunique())
    yield Chart("selection", f"{what}, over seeds.{remarks}", panels, 2, height)
