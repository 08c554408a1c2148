"""The contest that chose a test fold or a setting."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from repro.analysis.results import Results
from repro.config.quantities import candidate_label
from repro.config.schema import Selection
from repro.metrics import METRICS
from repro.report.analyses.panels import case_title
from repro.report.exhibits import Chart, Exhibit, Panel, Tabular
from repro.report.figures import marks
from repro.report.text import axis_label, scale_phrase, subset_phrase, tidy

_MOST_METRICS = 4


def _labels(results: Results, chosen: Selection) -> list[str]:
    """Each seed deals its own folds, so folds are named by their place within the seed."""
    fits = results.contests
    if not results.study.chooses_fold:
        return [
            candidate_label(chosen.candidates[f.trial.candidate or 0], len(f.inputs)) for f in fits
        ]
    scores = results.per_fit(lambda fit: results.sample(fit, "test").score(chosen.metric), fits)
    losses = scores.transform(METRICS[chosen.metric].loss)
    places = losses.groupby(["case", "seed"]).rank(method="first", na_option="bottom")
    return [f"place {place:.0f}" for place in places]


def selection(results: Results) -> Iterator[Exhibit]:
    study, chosen = results.study, results.study.selection
    if chosen is None or not results.contests:
        return
    judged = "validation" if study.fair else "test"
    names = list(dict.fromkeys([chosen.metric, *study.metrics.names]))[:_MOST_METRICS]
    rows = [
        {"case": fit.trial.case, chosen.what: label, "subset": subset}
        | {"share_chosen": fit.trial in results.winners}
        | {name: results.sample(fit, subset).score(name) for name in names}
        for fit, label in zip(results.contests, _labels(results, chosen), strict=True)
        for subset in ("train", judged)
    ]
    every = pd.DataFrame(rows)
    if study.chooses_fold:
        every = every.sort_values("fold", kind="stable")
    keys = ["case", chosen.what, "subset"]
    table = every.groupby(keys, sort=False).mean(skipna=False).reset_index()
    what = (
        f"The choice of {chosen.what} by {chosen.model}'s {chosen.metric} on "
        f"{subset_phrase(judged)}"
    )
    remarks = " Folds are named by their place within each seed." * study.chooses_fold
    remarks += " A choice on test rows flatters the test scores." * (not study.fair)
    caption = f"{what}, {scale_phrase(results)}: means over seeds.{remarks}"
    yield Tabular("selection", caption, table, tidy(results, table))

    panels = []
    for (case, subset), part in every.groupby(["case", "subset"], sort=False):
        scores = part.groupby(chosen.what, sort=False)[chosen.metric]
        draw = partial(marks.boxes, samples={label: values.to_numpy() for label, values in scores})
        title = case_title(results, case, subset_phrase(subset))
        panels.append(Panel(draw, axis_label(results, chosen.metric), chosen.what, title))
    height = marks.rows_height(every[chosen.what].nunique())
    yield Chart("selection", f"{what}, over seeds.{remarks}", panels, 2, height)
