"""Published claims beside what was reproduced."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from repro.analysis.claims import NOT_COMPARABLE, verdicts
from repro.analysis.results import Results
from repro.metrics import METRICS
from repro.report.analyses.panels import looks
from repro.report.exhibits import Chart, Exhibit, Panel, Style, Tabular
from repro.report.figures import marks
from repro.report.figures.styles import INK, PLAIN
from repro.report.numbers import number
from repro.report.text import metric_label, tidy

_MOST_PANELS = 6


def claims(results: Results) -> Iterator[Exhibit]:
    table = verdicts(results)
    caption = (
        "Every claim that a run can test. A value stands beside the mean over seeds and "
        "the interval "
        "in which one more seed would fall; an ordering beside the share of seeds in "
        "which it holds."
    )
    if table.empty:
        yield Tabular("claims", "This study has no published claims.", table, on_page=False)
        return
    if (table["verdict"] == NOT_COMPARABLE).all():
        caption += f" None is comparable: {table['reason'].mode().iloc[0]}."
    yield from _figure(results, table)
    yield Tabular("claims", caption, table, tidy(results, _view(table)))


def _view(table: pd.DataFrame) -> pd.DataFrame:
    def reproduced(row: pd.Series) -> str:
        if pd.isna(row["reproduced"]):
            return ""
        if row["kind"] == "ordering":
            return f"{row['reproduced']:.0%}"
        interval = (
            f" ({number(row['low'], 3)} to {number(row['high'], 3)})"
            if row["low"] < row["high"]
            else ""
        )
        return (
            f"{row['reproduced']:g}"
            if row["reproduced"] % 1 == 0 and not interval
            else number(row["reproduced"]) + interval
        )

    view = table[["case", "model", "subset", "quantity", "published"]].fillna("")
    common = table["reason"].mode().iloc[0]
    reasons = table["reason"].where(
        (table["reason"] != common) & (table["verdict"] == NOT_COMPARABLE), ""
    )
    notes = [
        " ".join(filter(None, pair))
        for pair in zip(reasons, table["erratum"].fillna(""), strict=True)
    ]
    view = view.assign(
        reproduced=table.apply(reproduced, axis=1), verdict=table["verdict"], note=notes
    )
    return view.loc[:, (view != "").any()]


def _figure(results: Results, table: pd.DataFrame) -> Iterator[Chart]:
    paper = results.study.paper
    assert paper is not None and paper.metrics is not None
    values = table[(table["kind"] == "value") & table["reproduced"].notna()]
    # One panel a metric of the models; a paper with none of those gets its other numbers.
    scored = values[values["quantity"].isin(METRICS) & values["model"].notna()]
    values = scored if len(scored) else values
    places = {name: k for k, name in enumerate(["train", "test", *paper.cases, *paper.models])}
    values = values.sort_values(["subset", "case", "model"], key=lambda names: names.map(places))
    counts = values["quantity"].value_counts(sort=False)
    first = sorted(counts.index, key=lambda name: (name not in ("RMSE", "R2"), -counts[name]))[
        :_MOST_PANELS
    ]
    fractions = {name for claim in paper.claims for name in claim.fractions}
    panels, most_rows = list[Panel](), 0
    for quantity in first:
        rows = values[values["quantity"] == quantity]
        if panels and 4 * len(rows) < most_rows:
            continue
        names = rows[["model", *(["case"] * (len(paper.cases) > 1)), "subset"]].apply(
            lambda row: ", ".join(row.dropna()), axis=1
        )
        ends = (
            rows[["reproduced", "low", "high", "published"]]
            .astype(float)
            .set_axis(["middle", "low", "high", "mark"], axis=1)
        )
        draw = partial(
            marks.intervals,
            table=ends.set_axis(names),
            styles=[looks(results).get(m, PLAIN) for m in rows["model"]],
        )
        label = (
            metric_label(results, quantity, paper.metrics.scale)
            if quantity in METRICS
            else quantity
        )
        if quantity in fractions:
            label = f"{quantity} (fraction)"
        elif (
            quantity in METRICS
            and METRICS[quantity].unit.startswith("target")
            and paper.metrics.scale == "normalised"
        ):
            label += " (normalised)"
        panels.append(Panel(draw, label))
        most_rows = max(most_rows, len(rows))
    caption = (
        "Published values against the mean over seeds, with the interval in which one more "
        "seed would fall."
    )
    if (values["verdict"] == NOT_COMPARABLE).all() and len(values):
        caption += f" They are not comparable: {values['reason'].iloc[0]}."
    legend = {
        "published": Style(INK, "x", "none"),
        "reproduced, in each model's colour": Style("#777777", "o"),
    }
    if panels:
        yield Chart("claims", caption, panels, 2, marks.rows_height(most_rows), legend)
