"""`repro export`: a run's saved models as a calculator for Excel."""

from dataclasses import dataclass, replace
from pathlib import Path

from repro.api.arguments import PathLike, checked, new_file, write_new
from repro.api.models import saved_models
from repro.errors import InputError
from repro.prediction.saved_model import USUAL_LEVEL, SavedModel
from repro.prediction.saving import read_model
from repro.report.text import about_model
from repro.report.writers.calculator import MIXES, calculator

_HOW_TO_USE = [
    (
        "How to use it",
        f"In the sheet Predict, type up to {MIXES} mixes, one a row, in the units below. "
        "Row 2 holds a tested mix to start from. Work and Model do the sums.",
    ),
    (
        "in_range",
        "Whether every input is within its tested range. Outside it, the interval does not hold. "
        "A mix can be in range and yet unlike any tested one; repro predict checks that too.",
    ),
]


@dataclass(frozen=True, eq=False)
class Export:
    path: Path
    models: list[SavedModel]


def export(
    folder: PathLike,
    *,
    out: PathLike = "calculator.xlsx",
    level: float = USUAL_LEVEL,
    model: str | None = None,
    case: str | None = None,
    target: str | None = None,
    part: str | None = None,
) -> Export:
    path, level = new_file(out, [".xlsx"]), checked("level", level, float)
    models, about = [], list(_HOW_TO_USE)
    for saved in saved_models(folder, model, case, target, part):
        if not saved.predictor.form.is_closed:
            raise InputError(
                f"{saved.name} has no closed form to write as formulas. {_other(saved)}"
            )
        saved = replace(saved, table=saved.table.with_units(saved.folder.presentation.units))
        about += [("", ""), *about_model(saved, level), ("Tested ranges", ""), *_ranges(saved)]
        models.append(saved)
    write_new(path, calculator(models, level, about))
    return Export(path, models)


def _other(refused: SavedModel) -> str:
    for entry in refused.folder.manifest["models"]:
        other = read_model(refused.folder, entry["model"], entry["case"])
        if other.predictor.form.is_closed:
            case = "" if other.case == "all" else f" case={other.case}"
            return (
                f"The best that has one is {other.name}, with a test RMSE of {other.test_rmse:.4g} "
                f'against {refused.test_rmse:.4g}. Add "model={other.name}"{case}.'
            )
    return "Nor has any other in this run. Run the study with one that has, such as a GP."


def _ranges(model: SavedModel) -> list[tuple[str, str]]:
    table, ranges = model.table, []
    for name, values in table.frame[model.inputs].items():
        if values.dtype.kind == "f":
            ranges.append((table.label(name), f"{values.min():g} to {values.max():g}"))
        else:
            ranges.append((table.label(name), ", ".join(sorted(values.dropna().unique()))))
    constants = table.constants.items()
    return ranges + [
        (name, f"only {value}, which it takes for granted") for name, value in constants
    ]
