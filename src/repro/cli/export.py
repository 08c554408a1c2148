"""`repro export`: a saved model as a calculator for Excel."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from repro.cli import console
from repro.cli.arguments import folder_and_rest, new_file, one_run, share, write_new
from repro.errors import InputError, unknown
from repro.prediction.saved_model import SavedModel, load_model
from repro.report.text import about_model
from repro.report.writers.calculator import MIXES, calculator
from repro.study.folder import SMOKE_NOTICE, RunFolder

_KEYS = ("out", "model", "case", "level")


def export_command(words: Sequence[str]) -> int:
    folder, rest = folder_and_rest("export", words)
    keys = {key: value for key, _, value in (word.partition("=") for word in rest)}
    for key in keys.keys() - _KEYS:
        raise unknown("key of repro export", key, _KEYS)
    out = new_file(keys.get("out", "calculator.xlsx"), [".xlsx"])
    level = share("level", keys.get("level", "0.9"))
    model = load_model(one_run(folder), keys.get("model"), keys.get("case"))
    if not model.predictor.form.is_closed:
        raise InputError(
            f"{model.name} has no closed form to write as formulas. {_other(folder, model)}"
        )
    units = RunFolder(folder).presentation.units
    model = replace(model, table=model.table.with_units(units))
    write_new(out, calculator(model, level, [*about_model(model, level), *_how(model)]))
    if model.is_smoke:
        console.paragraph(SMOKE_NOTICE, "bold yellow")
    console.say(f"Wrote {model.name} to {out}. Type mixes in its sheet Predict.", "bold")
    return 0


def _other(folder: Path, refused: SavedModel) -> str:
    for entry in RunFolder(folder).manifest["models"]:
        model = load_model(folder, entry["model"], entry["case"])
        if model.predictor.form.is_closed:
            keys = f'"model={model.name}"' + f" case={model.case}" * (model.case != "all")
            return (
                f"The best that has one is {model.name}, with a test RMSE of {model.test_rmse:.4g} "
                f"against {refused.test_rmse:.4g}. Add {keys}."
            )
    return "Nor has any other in this run. Run the study with one that has, such as a GP."


def _how(model: SavedModel) -> list[tuple[str, str]]:
    table = model.table
    inputs = [
        (
            table.label(name),
            f"{own.min():g} to {own.max():g}"
            if own.dtype.kind == "f"
            else ", ".join(sorted(own.dropna().unique())),
        )
        for name, own in table.frame[model.inputs].items()
    ]
    return [
        (
            "How to use it",
            f"In the sheet Predict, type up to {MIXES} mixes, one a row, in the units below. "
            "Row 2 holds a tested mix to start from. Work and Model do the sums.",
        ),
        (
            "in_range",
            "Whether every input is within its tested range. Outside it, the interval does not "
            "hold. A mix can be in range and yet unlike any tested one; repro predict checks "
            "that too.",
        ),
        ("", ""),
        ("Tested ranges", ""),
        *inputs,
        *(
            (c.name, f"only {c.constant}, which it takes for granted")
            for c in table.columns
            if c.constant is not None
        ),
    ]
