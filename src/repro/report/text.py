"""Labels and phrases that say what a run's numbers are."""

from collections.abc import Iterable

import pandas as pd

from repro.analysis.results import Results
from repro.metrics import METRICS


def listing(names: Iterable[str], last: str = "and") -> str:
    *most, final = list(names) or [""]
    return f"{', '.join(most)} {last} {final}" if most else final


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def target_unit(results: Results) -> str:
    return results.table.units.get(results.table.target, "")


def in_units(results: Results, label: str, scale: str = "original") -> str:
    unit = "normalised" if scale == "normalised" else target_unit(results)
    return f"{label} ({unit})" if unit else label


def metric_label(results: Results, name: str, scale: str | None = None) -> str:
    scale, unit = scale or results.study.metrics.scale, METRICS[name].unit
    if unit.startswith("target"):
        unit = "" if scale == "normalised" or not target_unit(results) else unit
        unit = unit.replace("target", target_unit(results))
    return f"{name} ({unit})" if unit else name


def axis_label(results: Results, name: str, scale: str | None = None) -> str:
    """A figure has no caption beside it to say that an error is normalised."""
    normalised = (scale or results.study.metrics.scale) == "normalised"
    in_target = METRICS[name].unit.startswith("target")
    label = metric_label(results, name, scale) + " (normalised)" * (normalised and in_target)
    return label.replace(name, name.replace("_", " "), 1)


def scale_phrase(results: Results) -> str:
    normalised = results.study.metrics.scale == "normalised"
    return "on the target normalised to [0, 1]" if normalised else "in the target's own units"


def subset_phrase(subset: str) -> str:
    return {"train": "training rows", "total": "all rows"}.get(subset, f"{subset} rows")


def tidy(results: Results, frame: pd.DataFrame) -> pd.DataFrame:
    """Without the columns that say nothing in this run."""
    idle = ["case"] * (len(results.study.cases) == 1) + ["seeds"] * (not results.failures)
    return frame.drop(columns=idle, errors="ignore")
