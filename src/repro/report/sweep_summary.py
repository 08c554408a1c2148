"""A sweep's points side by side: a table, and a heat map over the swept keys."""

from functools import partial

import pandas as pd

from repro.config.schema import Figures
from repro.report.build import render_tables, write_files
from repro.report.exhibits import Chart, Panel, Tabular
from repro.report.figures import marks
from repro.report.figures.heat_map import heat_map
from repro.report.figures.render import pages, render
from repro.report.numbers import number
from repro.study.folder import RunFolder
from repro.study.sweep import Sweep


def write_sweep_summary(sweep: Sweep, settings: Figures) -> Tabular:
    """Returns the best model of each point, for the console."""
    parts, studies = [], []
    for name, values in sweep.points.items():
        folder = RunFolder(sweep.path / name)
        if not (folder.manifest["finished"] and folder.manifest["models"]):
            continue
        scores = pd.read_csv(folder.intact("tables/scores.csv"), dtype={"case": str})
        own = scores.query("subset == 'test' and scale == 'original'").drop(
            columns=["subset", "scale"]
        )
        errors = pd.DataFrame(folder.manifest["models"])[["case", "model", "test_RMSE"]]
        point = pd.DataFrame([[*values, name]], columns=[*map(_heading, sweep.keys), "folder"])
        parts.append(point.merge(errors.merge(own, how="right"), how="cross"))
        studies.append((folder.study, folder.table.units.get(folder.table.target, "")))
    table, keys = pd.concat(parts, ignore_index=True), [*map(_heading, sweep.keys)]
    synthetic = any(study.provenance == "synthetic" for study, _ in studies)
    units = {unit for _, unit in studies}
    label = (
        f"Mean test RMSE ({units.pop()})"
        if len(units) == 1 and "" not in units
        else "Mean test RMSE"
    )
    caption = "Test scores at each point of the sweep, in the target's own units."
    written = write_files(
        sweep.path, render_tables([Tabular("sweep_summary", caption, table)], synthetic)
    )
    for chart in _heat_maps(table, keys, label):
        for part in pages(chart, settings):
            written += write_files(sweep.path, render(part, settings, synthetic))
    sweep.record(written)
    best = table.loc[table.groupby("folder", sort=False)["test_RMSE"].idxmin().dropna()]
    view = best[[*keys, "case", "model", "test_RMSE"]].rename(columns={"test_RMSE": label})
    return Tabular(
        "best", "The best model at each point. Picking a point by test error flatters it.", view
    )


def _heading(key: str) -> str:
    """The tables have columns called model and seeds already."""
    return f"{key}=" if key in ("model", "seeds") else key


def _heat_maps(table: pd.DataFrame, keys: list[str], label: str) -> list[Chart]:
    """Two keys span a map of each model. With one key, or more than two, the rows are models."""
    entries = table.groupby(["case", "model"])["test_RMSE"]
    untouched = (entries.transform("nunique") == 1) & (entries.transform("size") > 1)
    table = table if untouched.all() else table[~untouched]
    if len(keys) != 2 or {"model=", "optimizer", "models"} & set(keys):
        across = " / ".join(keys)
        table = table.assign(**{across: table[keys].agg(" / ".join, axis=1)})
        return [_heat_map("sweep_heat_map", table, across, "model", label)]
    cases = table.groupby("case", sort=False)
    return [
        _heat_map("sweep_heat_map" + f"_{case}" * (len(cases) > 1), rows, keys[0], keys[1], label)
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
    return Chart(name, label, panels, columns, max(1.9, marks.rows_height(table[down].nunique())))
