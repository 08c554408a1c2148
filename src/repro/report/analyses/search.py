"""What the searches did: their progress, their cost and what they chose."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from repro.analysis.results import Results, over_seeds
from repro.config.quantities import candidate_label
from repro.report.analyses.panels import case_title, looks, model_bars
from repro.report.exhibits import Chart, Exhibit, Panel, Style, Tabular
from repro.report.figures import marks
from repro.report.text import metric_label, scale_phrase, subset_phrase, tidy
from repro.study.fit import Fit

_CURVE_POINTS = 250


def _median_curve(fits: list[Fit], by_evaluations: bool, style: Style) -> marks.Curve:
    steps = [
        fit.evaluations if by_evaluations else np.arange(1, len(fit.history) + 1) for fit in fits
    ]
    first, last = max(own[0] for own in steps), max(own[-1] for own in steps)
    x = np.unique(np.linspace(first, last, _CURVE_POINTS).round())
    # The best found by then: a step, since nothing is known between two records.
    best = [
        fit.history[np.searchsorted(own, x, "right") - 1]
        for fit, own in zip(fits, steps, strict=True)
    ]
    return marks.Curve(x, np.median(best, axis=0), style, markers=4 if len(x) > 1 else None)


def convergence(results: Results) -> Iterator[Exhibit]:
    study, groups = results.study, dict[tuple[str, str], dict[str, list[Fit]]]()
    for (case, model), fits in results.by_entry.items():
        if study.models[model].optimizer:
            groups.setdefault((study.models[model].family.upper(), case), {})[model] = fits
    panels = []
    for (family, case), members in sorted(groups.items(), key=lambda item: item[0][0]):
        lines = [
            _median_curve(fits, study.fair, looks(results)[model])
            for model, fits in members.items()
        ]
        values = np.concatenate([line.y for line in lines])
        log_y = bool(values.min() > 0 and values.max() > 8 * values.min())
        validated = study.models[next(iter(members))].settings.get("fitness") == "validation"
        y = f"{'Validation' if validated else 'Training'} RMSE (normalised)"
        draw = partial(marks.curves, lines=lines, log_y=log_y, whole_x=True)
        panels.append(
            Panel(
                draw,
                "Evaluations" if study.fair else "Iteration",
                y,
                case_title(results, case, family),
            )
        )
    caption = "Convergence: the best fitness so far, as the median over seeds."
    if any(
        study.models[m].settings.get("refinements") for members in groups.values() for m in members
    ):
        caption += " A network's last step is its Levenberg-Marquardt refinement."
    if panels:
        legend = looks(results, [model for members in groups.values() for model in members])
        yield Chart("convergence", caption, panels, height=2.6, legend=legend)


def timing(results: Results) -> Iterator[Exhibit]:
    seconds = results.per_fit(lambda fit: fit.seconds)
    spent = results.per_fit(lambda fit: fit.evaluations[-1] if len(fit.evaluations) else 0)
    table = pd.DataFrame(
        {
            "seconds": over_seeds(seconds),
            "seconds_sd": over_seeds(seconds, "std"),
            "evaluations": over_seeds(spent).round(),
        }
    )
    caption = (
        "Time for one fit on one core, and the fitness evaluations of its search: means over seeds."
    )
    yield Tabular("timing", caption, table.reset_index(), tidy(results, table.reset_index()))
    yield model_bars(
        results, "timing", "Mean time for one fit on one core.", "Time (s)", table["seconds"]
    )


def tuned(results: Results) -> Iterator[Exhibit]:
    rows = [
        (fit.trial.case, fit.trial.model, name, value)
        for fit in results.fits
        for name, value in fit.tuned.items()
    ]
    if rows:
        values = pd.DataFrame(rows, columns=["case", "model", "setting", "value"]).astype(
            {"value": float}
        )
        table = (
            values.groupby(["case", "model", "setting"], sort=False)["value"]
            .agg(["median", "min", "max"])
            .reset_index()
        )
        caption = (
            "Settings that the models tuned, over seeds. They apply to the scaled "
            "inputs and target."
        )
        yield Tabular("tuned_settings", caption, table, tidy(results, table))


def selection(results: Results) -> Iterator[Exhibit]:
    study, chosen = results.study, results.study.selection
    if chosen is None or not results.contests:
        return
    judged = "validation" if study.fair else "test"
    names = list(dict.fromkeys([chosen.metric, *study.metrics.names]))[:4]
    rows = []
    for fit in results.contests:
        trial = fit.trial
        label = (
            f"fold {trial.fold}"
            if trial.candidate is None
            else candidate_label(chosen.candidates[trial.candidate], len(fit.inputs))
        )
        for subset in ("train", judged):
            sample = results.sample(fit, subset)
            place = {
                "case": trial.case,
                chosen.what: label,
                "subset": subset,
                "share_chosen": trial in results.winners,
            }
            rows.append(place | {name: sample.score(name) for name in names})
    every = pd.DataFrame(rows)
    table = (
        every.groupby(["case", chosen.what, "subset"], sort=False).mean(skipna=False).reset_index()
    )
    caption = (
        f"The choice of {chosen.what} by {chosen.model}'s {chosen.metric} on "
        f"{subset_phrase(judged)}"
    )
    caveat = (
        " Each seed deals its own folds." * study.chooses_fold
        + " A choice on test rows flatters the test scores." * (not study.fair)
    )
    yield Tabular(
        "selection",
        f"{caption}, {scale_phrase(results)}: means over seeds.{caveat}",
        table,
        tidy(results, table),
    )
    panels = []
    for (case, subset), part in every.groupby(["case", "subset"], sort=False):
        samples = {
            label: values.to_numpy()
            for label, values in part.groupby(chosen.what, sort=False)[chosen.metric]
        }
        label = metric_label(results, chosen.metric) + " (normalised target)" * (
            study.metrics.scale == "normalised"
        )
        panels.append(
            Panel(
                partial(marks.boxes, samples=samples),
                label,
                chosen.what * (not study.chooses_fold),
                case_title(results, case, subset_phrase(subset)),
            )
        )
    yield Chart(
        "selection",
        f"{caption}, over seeds.",
        panels,
        2,
        marks.rows_height(every[chosen.what].nunique()),
    )
