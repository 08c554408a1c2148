"""How the errors are distributed."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from repro.analysis.results import Results, over_seeds
from repro.metrics import Sample
from repro.report.analyses.fits import leading_split, score_note
from repro.report.analyses.panels import case_title, lined, looks, shown_fits
from repro.report.exhibits import Chart, Exhibit, Panel
from repro.report.figures import marks
from repro.report.numbers import number
from repro.report.text import in_units, on_scale


def _means(results: Results, names: list[str], subset: str) -> pd.DataFrame:
    return over_seeds(results.scores(names, subset, "original"))


def relative_errors(results: Results) -> Iterator[Exhibit]:
    table = _means(
        results, ["mean_abs_RE", "abs_median_RE", "IQR_RE", "outliers_RE"], "test"
    ).reset_index()
    caption = "Relative test errors, 100·e/o, in percent: means over seeds."
    yield on_scale(results, "relative_errors", caption, table, scale="original")
    fits, which = leading_split(results)
    errors = {
        fit.trial.model: 100 * results.sample(fit, "test", "original").relative for fit in fits
    }
    if any(np.isnan(values).any() for values in errors.values()):
        return
    legend, label = looks(results, errors), "Relative error (%)"
    ends = (min(map(np.min, errors.values())), max(map(np.max, errors.values())))
    panels = []
    for name, values in errors.items():
        line = marks.Curve(
            np.arange(1, len(values) + 1),
            values,
            legend[name],
            is_data=len(values) <= 100,
        )
        panels.append(
            Panel(
                partial(marks.curves, lines=[line], zero=True, whole_x=True, reaching=ends),
                "Test sample",
                label,
                name,
            )
        )
    panels.append(Panel(partial(marks.boxes, samples=errors, styles=[*legend.values()]), label))
    yield Chart(
        "relative_errors",
        f"Relative error of each test row, and its box plot, {which}",
        panels,
        2,
        2.1,
    )


def rec(results: Results) -> Iterator[Exhibit]:
    """Regression error characteristic curves, over the test rows of every seed."""
    panels, shares = [], np.linspace(0, 1, 201)
    for case in results.cases:
        lines = []
        for model, look in lined(results, results.models(case)).items():
            fits = results.by_entry[case, model]
            errors = np.concatenate([results.sample(f, "test", "original").error for f in fits])
            lines.append(marks.Curve(np.quantile(np.abs(errors), shares), 100 * shares, look))
        most = float(np.median([line.x[-3] for line in lines]))  # a few errors are far larger
        draw = partial(marks.curves, lines=lines, x_until=most)
        x, y = in_units(results, "Absolute error"), "Test rows within it (%)"
        panels.append(Panel(draw, x, y, case_title(results, case)))
    caption = "REC curves: the share of test rows within each error, over all seeds."
    yield Chart("rec", caption, panels, height=2.8, legend=lined(results, results.study.models))


def _histograms(
    results: Results,
    name: str,
    label: str,
    values: Callable[[Sample], np.ndarray],
    note: Callable[[Sample], str],
) -> tuple[list[Panel], str]:
    # A model's training rows flatter it, so they join in only to repeat a paper's own figure.
    study = results.study
    repeats_paper = (
        study.paper and study.rules.judges_values and f"figures/{name}" in study.paper.files
    )
    subset = "total" if repeats_paper and not results.pools else "test"
    fits, which = shown_fits(results, subset)
    samples = {entry: results.sample(fit, subset, "original") for entry, fit in fits.items()}
    every = pd.Series(np.concatenate([values(sample) for sample in samples.values()])).dropna()
    shared = partial(
        marks.histogram, normal=True, shown=(every.min(), every.max()) if len(every) else None
    )
    panels = []
    for entry, sample in samples.items():
        draw = partial(
            shared, values=values(sample), style=looks(results)[entry[1]], note=note(sample)
        )
        panels.append(
            Panel(draw, label, "Rows" if subset == "total" else "Test rows", results.label(entry))
        )
    rows = "training and test rows together" if subset == "total" else "test rows"
    return panels, f"on {rows}, with a normal curve, {which}"


def error_histograms(results: Results) -> Iterator[Exhibit]:
    def note(sample: Sample) -> str:
        return score_note(results, sample, ["RMSE"])

    panels, which = _histograms(
        results,
        "error_histograms",
        in_units(results, "Observed − predicted"),
        lambda s: s.error,
        note,
    )
    yield Chart("error_histograms", f"Errors {which}", panels)


def ratios(results: Results) -> Iterator[Exhibit]:
    names = ["ratio_mean", "ratio_SD", "ratio_COV", "AAE", "MARE", "VAF"]
    parts = {subset: _means(results, names, subset) for subset in ("train", "test", "total")}
    table = (
        pd.concat(parts, names=["subset"]).reorder_levels(["case", "model", "subset"]).reset_index()
    )
    caption = (
        "Observed over predicted, with AAE = |mean(e/o)|, MARE = mean|e/o| and VAF (%): means "
        "over seeds."
    )
    yield on_scale(results, "ratios", caption, table, scale="original")

    def note(sample: Sample) -> str:
        return "\n".join(f"{name[6:]} {number(sample.score(name), 3)}" for name in names[:3])

    panels, which = _histograms(results, "ratios", "Observed / predicted", lambda s: s.ratio, note)
    yield Chart("ratios", f"Ratio of observed to predicted {which}", panels)
