"""A sweep's points side by side: a table, and a heat map over the swept keys."""

from functools import partial

import pandas as pd

from repro.config.schema import Figures
from repro.report.build import render_tables, write_files
from repro.report.exhibits import Chart, Panel, Tabular
from repro.report.figures import marks
from repro.report.figures.render import render
from repro.study.folder import RunFolder
from repro.study.sweep import Sweep

_MOST_PANELS = 12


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
    chart = _heat_map(table, keys, label)
    sweep.record(written + write_files(sweep.path, render(chart, settings, synthetic)))
    best = table.loc[table.groupby("folder", sort=False)["test_RMSE"].idxmin().dropna()]
    view = best[[*keys, "case", "model", "test_RMSE"]].rename(columns={"test_RMSE": label})
    return Tabular(
        "best", "The best model at each point. Picking a point by test error flatters it.", view
    )


def _heading(key: str) -> str:
    """The tables have columns called model and seeds already."""
    return f"{key}=" if key in ("model", "seeds") else key


def _heat_map(table: pd.DataFrame, keys: list[str], label: str) -> Chart:
    """Two keys span each model's map. With one key, or more than two, the rows are models."""
    if len(keys) == 2 and not {"model=", "optimizer", "models"} & set(keys):
        case = table.loc[table["test_RMSE"].idxmin(), "case"]
        groups = table[table["case"] == case].groupby("model", sort=False)
        across, down, suffix = keys[0], keys[1], f", {case}" * (table["case"].nunique() > 1)
    else:
        across, down, suffix = " / ".join(keys), "model", ""
        table = table.assign(**{across: table[keys].agg(" / ".join, axis=1)})
        groups = table.groupby("case", sort=False)
    grids = {
        name: rows.pivot_table("test_RMSE", down, across, sort=False, dropna=False)
        for name, rows in groups
    }
    grids = dict(list(grids.items())[:_MOST_PANELS])
    shown = pd.concat(grid.stack() for grid in grids.values())
    ends = (shown.min(), shown.quantile(0.95))  # one blown-up fit should not wash out the rest
    panels = [
        Panel(
            partial(
                marks.heat_map,
                table=grid,
                label=label,
                pattern="{:.3g}",
                colours="cividis_r",
                ends=ends,
            ),
            across,
            down,
            f"{name}{suffix}" * (name != "all"),
        )
        for name, grid in grids.items()
    ]
    rows, wide = (
        max(len(grid) for grid in grids.values()),
        max(grid.shape[1] for grid in grids.values()) > 6,
    )
    return Chart(
        "sweep_heat_map",
        label,
        panels,
        1 if wide or down == "model" else 2,
        max(1.9, marks.rows_height(rows)),
    )
