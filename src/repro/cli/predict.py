"""`repro predict`: a user's rows back, with predictions, intervals and a check of the domain."""

import sys
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from repro.cli.arguments import folder_and_rest, new_file, one_run, share, write_new
from repro.data.new_rows import NewRows, rows_from_file, rows_from_pairs
from repro.errors import InputError, unknown
from repro.metrics import Sample
from repro.prediction.saved_model import SavedModel, load_model
from repro.report.numbers import number
from repro.report.text import about_model
from repro.report.writers.delimited import table_csv
from repro.report.writers.workbook import Worksheet, workbook
from repro.wording import counted

_KEYS = ("out", "model", "case", "level", "dataset.sheet", "dataset.encoding")
_FORMATS = (".csv", ".xlsx")


def predict_command(words: Sequence[str]) -> int:
    folder, rest = folder_and_rest("predict", words)
    files = [Path(word).expanduser() for word in rest if "=" not in word or Path(word).is_file()]
    pairs = [word for word in rest if "=" in word and not Path(word).is_file()]
    keys = {key: value for key, _, value in (pair.partition("=") for pair in pairs) if key in _KEYS}
    typed = [pair for pair in pairs if pair.partition("=")[0] not in _KEYS]
    if files and typed:
        raise unknown(
            "key", typed[0].partition("=")[0], _KEYS, "Give a file or name=value pairs, not both."
        )
    if len(files) > 1:
        raise InputError(
            'Give one file. Put quotes around a pair with spaces, as in "Fly ash=100".'
        )
    out = new_file(keys["out"], _FORMATS) if "out" in keys else None
    level = share("level", keys.get("level", "0.9"))

    model = load_model(one_run(folder), keys.get("model"), keys.get("case"))
    if files:
        rows = rows_from_file(
            files[0],
            model.table,
            model.inputs,
            keys.get("dataset.sheet"),
            keys.get("dataset.encoding"),
        )
    else:
        rows = rows_from_pairs(typed, model.table, model.inputs)
    predicted = model.predict_matched(rows.matched, level)
    errors = _errors(rows, predicted)
    scores = _scores(model, rows, errors)
    others = {
        "about": Worksheet(
            pd.DataFrame(
                [*about_model(model, level), *scores], columns=["about", "these predictions"]
            )
        )
    }
    _write(rows, predicted, out, others | ({"errors": Worksheet(errors)} if len(errors) else {}))
    predicted.attrs["notes"] += [f"{name}: {text}" for name, text in scores]
    _account(model, predicted, level, out)
    return 0


def _errors(rows: NewRows, predicted: pd.DataFrame) -> pd.DataFrame:
    """Of the rows that have both a measured value and a prediction."""
    table = predicted[["predicted", "lower", "upper", "in_domain"]].assign(measured=rows.measured)
    table.insert(0, "row of the predictions", table.index + 2)
    table = table.dropna()
    covered = table["measured"].between(table["lower"], table["upper"])
    return table.assign(error=table["predicted"] - table["measured"], covered=covered)


def _scores(model: SavedModel, rows: NewRows, errors: pd.DataFrame) -> list[tuple[str, str]]:
    if errors.empty:
        return []
    sample = Sample(
        errors["measured"].to_numpy(), errors["predicted"].to_numpy(), len(model.inputs)
    )
    unit = model.table.units.get(model.table.target, "")
    sizes = [f"{n} {number(sample.score(n))} {unit}".strip() for n in ("RMSE", "MAE", "MBE")]
    covered = errors["covered"]
    coverage = f"{covered.mean():.0%} of them lie within their intervals ({covered.sum():,})"
    if 0 < (inside := errors["in_domain"]).sum() < len(errors):
        coverage += f"; {covered[inside].mean():.0%} of the {inside.sum():,} in the domain"
    found = [
        (f"Errors on {counted(len(errors), 'measured row')}", ", ".join(sizes)),
        ("Coverage", coverage),
    ]
    distances, _ = model.domain.nearest(rows.matched.inputs.loc[errors.index])
    if seen := int((distances < 1e-9).sum()):
        found.append(("Caution", f"{seen:,} of them have inputs that the model was fitted to"))
    return found


def _write(
    rows: NewRows, predicted: pd.DataFrame, out: Path | None, others: dict[str, Worksheet]
) -> None:
    as_workbook = out is not None and out.suffix.lower() == ".xlsx"
    own = rows.values if as_workbook else rows.cells
    # A user's own column of the same name stays, beside ours.
    own = own.rename(columns=lambda name: f"{name} (yours)" if name in predicted else name)
    table = pd.concat([own, predicted], axis=1)
    if as_workbook:
        content = workbook({"predictions": Worksheet(table)} | others)
    else:
        text = table_csv(table, **rows.dialect)
        content = text.encode("utf-8-sig" if out else "utf-8")  # Excel needs the mark
    if out is None:
        sys.stdout.buffer.write(content)
        sys.stdout.flush()
        return
    write_new(out, content)


def _account(model: SavedModel, predicted: pd.DataFrame, level: float, out: Path | None) -> None:
    """On standard error, so that standard output holds only the table."""
    table, made = model.table, predicted["predicted"].notna()
    name = model.name + f" ({model.case})" * (model.case != "all")
    lines = [
        f"{name} predicted {table.label(table.target)} for {made.sum():,} of "
        f"{counted(len(made), 'row')}, with {100 * level:g}% intervals.",
        *predicted.attrs["notes"],
    ]
    if outside := int((made & ~predicted["in_domain"]).sum()):
        lines.append(
            "Outside the training domain, where the interval does not hold: "
            f"{counted(outside, 'row')}. See the note column."
        )
    print(*lines, *([f"Written to {out}"] if out else []), sep="\n", file=sys.stderr)
