"""Labels and phrases that say what a run's numbers are."""

from typing import Any

import pandas as pd

from repro.analysis.results import Results
from repro.metrics import METRICS
from repro.prediction.saved_model import SavedModel
from repro.report.exhibits import Tabular
from repro.study.folder import SMOKE_NOTICE
from repro.wording import counted


def about_model(model: SavedModel, level: float) -> list[tuple[str, str]]:
    """What a workbook of its predictions must say, to be understood by itself."""
    table = model.table
    unit = table.units.get(table.target, "")
    return [
        ("Model", model.name + f" ({model.case})" * (model.case != "all")),
        ("Predicts", table.target),
        ("Unit", unit or "as in the table that it was fitted to"),
        ("Interval", f"{100 * level:g}%: lower to upper should hold that share of test results"),
        ("Fitted to", counted(len(table), "row")),
        ("Test RMSE", f"{model.test_rmse:.4g} {unit}".strip()),
        *([("Caution", SMOKE_NOTICE)] if model.is_smoke else []),
    ]


def target_unit(results: Results) -> str:
    return results.table.units.get(results.table.target, "")


def in_units(results: Results, label: str, scale: str = "original") -> str:
    unit = "normalised" if scale == "normalised" else target_unit(results)
    return f"{label} ({unit})" if unit else label


def metric_label(results: Results, name: str, scale: str | None = None) -> str:
    scale, unit = scale or results.study.metrics.scale, METRICS[name].unit
    if unit.startswith("target"):
        own = target_unit(results)
        unit = "normalised" if scale == "normalised" else own and unit.replace("target", own)
    return f"{name} ({unit})" if unit else name


def axis_label(results: Results, name: str, scale: str | None = None) -> str:
    return metric_label(results, name, scale).replace(name, name.replace("_", " "), 1)


def scale_phrase(scale: str, unit: str = "") -> str:
    if scale == "normalised":
        return "on the target normalised to [0, 1]"
    return "in the target's own units" + f" ({unit})" * bool(unit)


def on_scale(
    results: Results,
    name: str,
    caption: str,
    frame: pd.DataFrame,
    view: pd.DataFrame | None = None,
    scale: str | None = None,
    **options: Any,
) -> Tabular:
    """A table of numbers on one scale of the target, which its caption then says."""
    scale = scale or results.study.metrics.scale
    caption += f" Computed {scale_phrase(scale, target_unit(results))}."
    shown = tidy(results, frame if view is None else view)
    return Tabular(name, caption, frame, shown, scale=scale, **options)


def folds_remark(results: Results, subset: str) -> str:
    """How a seed's folds make its one score."""
    if subset == "test":
        return " Each seed's out-of-fold predictions are pooled, then scored." * results.pools
    return " A seed's score is the mean over its folds' fits." * results.pools


def subset_phrase(subset: str) -> str:
    return {"train": "training rows", "total": "all rows"}.get(subset, f"{subset} rows")


def tidy(results: Results, frame: pd.DataFrame) -> pd.DataFrame:
    """Without the columns that say nothing in this run."""
    idle = ["case"] * (len(results.study.cases) == 1) + ["seeds"] * (not results.failures)
    return frame.drop(columns=idle, errors="ignore")
