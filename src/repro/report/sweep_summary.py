"""A sweep's points side by side: a table, and a heat map over the swept keys."""

from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from repro.analysis.results import Results, has_failed
from repro.config.schema import Figures
from repro.file_names import slug
from repro.report import conclusion, parts, sweep_findings
from repro.report.build import (
    Summary,
    document_files,
    publish,
    render_tables,
    tables_of,
)
from repro.report.document import CONCLUSION, Document, Text
from repro.report.exhibits import Chart, Exhibit, Panel, Tabular
from repro.report.figures import marks
from repro.report.figures.heat_map import heat_map
from repro.report.figures.render import pages, render
from repro.report.numbers import number, plus_minus
from repro.report.text import scale_phrase
from repro.report.writers.delimited import as_text
from repro.study.folder import SMOKE_NOTICE, RunFolder
from repro.study.migrations import FORMAT_VERSION
from repro.study.sweep import Sweep

_ENTRY = ["case", "model"]


def write_sweep_summary(sweep: Sweep, settings: Figures) -> Summary:
    keys, folders = [*map(_heading, sweep.keys)], [*map(RunFolder, sweep.folders)]
    each = [
        pd.DataFrame([[*values, name]], columns=[*keys, "folder"]).merge(
            _point(folder), how="cross"
        )
        for (name, values), folder in zip(sweep.points.items(), folders, strict=True)
    ]
    table = pd.concat(each, ignore_index=True)
    last = ["scale", "failed_trials", "failure"]
    table = table[[*table.columns.drop(last), *last]]
    synthetic = any(folder.study.provenance == "synthetic" for folder in folders)
    units = {(f.table.units | f.presentation.units).get(f.table.target, "") for f in folders}
    unit, scales = units.pop() if len(units) == 1 else "", list(table["scale"].unique())
    where = (
        scale_phrase(scales[0], unit) if len(scales) == 1 else "on the scale that each row names"
    )

    caption = f"Test scores at each point of the sweep, {where}."
    summary = Tabular("sweep_summary", caption, table, _with_spreads(table, keys))
    in_parts = sweep.keys == ["part"]
    # Errors of unlike targets cannot be compared, nor those of a paper's unlike splits.
    compares = len({folder.table.target for folder in folders}) == 1 and not in_parts
    caption = f"The best model {'in each part' if in_parts else 'at each point'}, {where}."
    caption += " Picking a point by test error flatters it." * compares
    best = Tabular("best", caption, _best(table, keys))

    names = {
        folder: values[0]
        if in_parts
        else ", ".join(map("=".join, zip(sweep.keys, values, strict=True)))
        for folder, values in zip(folders, sweep.points.values(), strict=True)
    }
    finished = [folder for folder in folders if folder.manifest["finished"]]
    runs, kept = dict[str, sweep_findings.Point](), dict[str, Results]()
    for folder in finished:
        results = Results.as_shown(RunFolder(folder.path))  # afresh, so that its trials are freed
        runs[names[folder]] = sweep_findings.Point.of(results)
        if in_parts:
            kept[names[folder]] = results
    sections: dict[str, list[Exhibit]] = {CONCLUSION: [best]}
    sections |= parts.sections(kept) if in_parts else {}
    sections["Scores"] = [summary]
    if compares:
        sections[CONCLUSION].insert(0, sweep_findings.spread(runs))
    for scale, rows in table.groupby("scale") if compares else []:
        shown_unit = "normalised" if scale == "normalised" else unit
        label = "Mean test RMSE" + f" ({shown_unit})" * bool(shown_unit)
        name = "sweep_heat_map" + f"_{scale}" * (len(scales) > 1)
        sections["Scores"] += [
            p for c in _heat_maps(name, rows, keys, label) for p in pages(c, settings)
        ]

    tables = tables_of(sections)
    charts = [own for section in sections.values() for own in section if isinstance(own, Chart)]
    made = [render_tables([*tables.values()], synthetic)]
    made += [render(chart, settings, synthetic) for chart in charts]
    pictures = {own.name: own.picture for own in made if own.picture}

    study = finished[0].study
    headlines = conclusion.headlines(study, tables["claims"].frame) if in_parts else []
    said = sweep_findings.findings(runs) if compares else []
    if any(folder.study.is_smoke for folder in finished):
        said.append(SMOKE_NOTICE)
    links = [
        Text(
            run.conclusion,
            "plain",
            f"{name}.",
            f"{folder.path.name}/report.html",
        )
        for folder, (name, run) in zip(finished, runs.items(), strict=True)
    ]
    title = study.paper.title if study.paper else f"Models of {study.name}"
    citation = study.paper.citation if study.paper else ""
    document = Document(
        title if in_parts else f"{title}: a sweep over {', '.join(sweep.keys)}",
        f"{citation} Run under the {study.protocol} protocol.".strip(),
        conclusion.provenance(study),
        synthetic,
    )
    lead = [*headlines, *[Text(" ".join(said))] * bool(said), *sections[CONCLUSION]]
    whole: dict[str, Any] = {**sections, CONCLUSION: lead, "Parts" if in_parts else "Points": links}
    files = {name: content for rendered in made for name, content in rendered.files.items()}
    publish(sweep, document_files(document.filled(whole, pictures)) | files, pictures)
    sweep.record(report_format=FORMAT_VERSION)
    return Summary(headlines, said, best, tables["printed_checks"].caption if in_parts else "", [])


def _with_spreads(table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    names = [name for name in table if f"{name}_sd" in table]
    if "R2" in names and table["R2"].equals(table["NS"]):
        names.remove("NS")
    view = table[[*keys, *_ENTRY]].assign(
        **{name: [*map(plus_minus, table[name], table[f"{name}_sd"])] for name in names}
    )
    idle = ["case"] * (set(table["case"]) == {"all"}) + ["scale"] * (table["scale"].nunique() == 1)
    idle += ["failure"] * bool((table["failure"] == "").all())
    return view.join(table[["scale", "failure"]]).drop(columns=idle)


def _point(folder: RunFolder) -> pd.DataFrame:
    """A row for each of the point's models, scored or not, with the numbers of its own tables."""
    study, rows = folder.presentation.applied(folder.study), []
    for case, model in product(study.cases, study.models):
        causes = [
            failure["cause"]
            for failure in folder.manifest["failures"]
            if failure["trial"].startswith(f"{slug(case)}_{study.models[model].id}_seed")
        ]
        rows.append((case, model, study.metrics.scale, len(causes), causes[0] if causes else ""))
    table = pd.DataFrame(rows, columns=[*_ENTRY, "scale", "failed_trials", "failure"])
    if has_failed(folder):
        table["test_RMSE"] = np.nan
    else:
        errors = _stored(folder, "summary").rename(columns={"RMSE_mean": "test_RMSE"})
        scores = _stored(folder, "scores").query("subset == 'test'").drop(columns="subset")
        table = table.merge(errors[[*_ENTRY, "test_RMSE"]], how="left")
        table = table.merge(scores, how="left", on=[*_ENTRY, "scale"])
    unexplained = table["test_RMSE"].isna() & (table["failure"] == "")
    waits = study.selection and folder.manifest["failures"]
    cause = (
        "the selection that it waits for failed" if waits else "its errors are too large to score"
    )
    table.loc[unexplained, "failure"] = cause
    return table


def _stored(folder: RunFolder, name: str) -> pd.DataFrame:
    table = pd.read_csv(folder.intact(f"tables/{name}.csv"), converters=dict.fromkeys(_ENTRY, str))
    return table.replace({"model": {as_text(label): label for label in folder.study.models}})


def _best(table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    best = table.sort_values("test_RMSE", kind="stable").drop_duplicates("folder").sort_index()
    view = best[[*keys, *_ENTRY, "test_RMSE"]].rename(columns={"test_RMSE": "Mean test RMSE"})
    view.loc[best["test_RMSE"].isna(), _ENTRY] = ["", "failed"]
    if set(table["case"].dropna()) == {"all"}:
        view = view.drop(columns="case")
    if best["scale"].nunique() > 1:
        view["scale"] = best["scale"]
    if table["failed_trials"].any():
        view["failed trials"] = best["folder"].map(table.groupby("folder")["failed_trials"].sum())
    return view


def _heading(key: str) -> str:
    """The tables have columns called model and seeds already."""
    return f"{key}=" if key in ("model", "seeds") else key


def _heat_maps(name: str, table: pd.DataFrame, keys: list[str], label: str) -> list[Chart]:
    """Two keys span a map of each model. With one key, or more than two, the rows are models."""
    if table["test_RMSE"].isna().all():
        return []
    entries = table.groupby(_ENTRY)["test_RMSE"]
    untouched = (entries.transform("nunique", dropna=False) == 1) & (entries.transform("size") > 1)
    table = table if untouched.all() else table[~untouched]
    if len(keys) != 2 or {"model=", "optimizer", "models"} & set(keys):
        across = " / ".join(keys)
        table = table.assign(**{across: table[keys].agg(" / ".join, axis=1)})
        return [_heat_map(name, table, across, "model", label)]
    cases = table.groupby("case", sort=False)
    return [
        _heat_map(name + f"_{case}" * (len(cases) > 1), rows, keys[0], keys[1], label)
        for case, rows in cases
    ]


def _heat_map(name: str, table: pd.DataFrame, across: str, down: str, label: str) -> Chart:
    errors = table["test_RMSE"]
    ends = (errors.min(), errors.quantile(0.95))  # one blown-up fit should not wash out the rest
    draw = partial(
        heat_map, label=label, written=partial(number, digits=3), colours="cividis_r", ends=ends
    )
    panels = []
    for names, rows in table.groupby(
        ["case"] if down == "model" else ["model", "case"], sort=False
    ):
        grid = rows.pivot_table("test_RMSE", down, across, sort=False, dropna=False)
        title = ", ".join(part for part in names if part != "all")
        panels.append(Panel(partial(draw, table=grid), across, down, title))
    columns = 1 if down == "model" or table[across].nunique() > 6 else 2
    return Chart(
        name,
        f"{label} of each model at each point.",
        panels,
        columns,
        max(1.9, marks.rows_height(table[down].nunique())),
    )
