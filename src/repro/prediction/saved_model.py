"""Models refitted on all rows, kept as plain data with the errors that size their intervals."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from repro.data.matching import Matched
from repro.data.new_rows import rows_from_frame
from repro.data.table import Table
from repro.errors import InputError, unknown
from repro.metrics import rmse
from repro.prediction.domain import Domain
from repro.prediction.intervals import Intervals
from repro.prediction.untested import Untested, untested
from repro.scaling import spans_orders_of_magnitude
from repro.study.fit import Fit, Predictor
from repro.study.folder import SMOKE_NOTICE, RunFolder
from repro.study.storage import read_json, versioned_json

USUAL_LEVEL = 0.9


@dataclass(frozen=True)
class SavedModel:
    name: str
    case: str
    inputs: list[str]
    predictor: Predictor
    intervals: Intervals
    floor: float | None  # 0 if the target is never negative
    table: Table
    test_rmse: float
    is_smoke: bool
    _untested: dict[str, list[Untested]] = field(default_factory=dict, repr=False)

    @cached_property
    def domain(self) -> Domain:
        return Domain(self.table.frame[self.inputs], np.array(self.table.groups))

    def untested(self, name: str) -> list[Untested]:
        """The stretches of an input's range in which the model can only guess."""
        if name not in self._untested:
            self._untested[name] = untested(self.domain.training, name, self._with_margins)
        return self._untested[name]

    def middle(self, rows: pd.DataFrame) -> np.ndarray:
        """The predictions on the intervals' scale."""
        return self.intervals.on_its_scale(self.floored(self.predictor.predict(rows)))

    def floored(self, values: np.ndarray) -> np.ndarray:
        return _floored(values, self.floor)

    def _with_margins(self, rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        middle, tested = self.middle(rows), self.intervals.rows
        return middle, self.intervals.margins(middle, min(USUAL_LEVEL, tested / (tested + 1)))

    def _doubts(self, rows: pd.DataFrame) -> list[str]:
        doubts = self.domain.doubts(rows)
        for name, column in rows.items():
            is_all_tested = column.isin(self.domain.training[name]).all()
            for stretch in [] if is_all_tested else self.untested(name):
                for position in np.flatnonzero(stretch.holds(column.to_numpy())):
                    doubts[position] = "; ".join(filter(None, [doubts[position], str(stretch)]))
        return doubts

    def predict(self, rows: pd.DataFrame, level: float = USUAL_LEVEL) -> pd.DataFrame:
        """`predicted`, `lower`, `upper`, `in_domain` and `note`. A row with a gap gets NaN."""
        matched = rows_from_frame(rows, self.table, self.inputs)
        return self.predict_matched(matched, level).set_axis(rows.index)

    def predict_matched(self, rows: Matched, level: float) -> pd.DataFrame:
        """The same for rows in the model's names and units. `attrs["notes"]` is about them all."""
        inputs, gaps = rows.inputs, rows.inputs.isna()
        whole = ~gaps.any(axis=1).to_numpy()
        notes, raw = np.full(len(inputs), "", dtype=object), np.full(len(inputs), np.nan)
        notes[~whole] = [
            f"no value for {', '.join(inputs.columns[gap])}" for gap in gaps.to_numpy()[~whole]
        ]
        if whole.any():
            raw[whole] = self.predictor.predict(inputs[whole])
            notes[whole] = self._doubts(inputs[whole])
        notes[whole & np.isnan(raw)] = "a formula has no value here, as after a division by 0"
        if self.intervals.are_factors:
            notes[raw <= 0] = "the model gives no value above 0 here"
        for position, doubt in rows.doubts.items():
            notes[position] = "; ".join(filter(None, [doubt, notes[position]]))
        notes[list(rows.problems)] = list(rows.problems.values())

        predicted = self.floored(raw)
        lower, upper = self.intervals.ends(predicted, level)
        table = pd.DataFrame({"predicted": predicted, "lower": self.floored(lower), "upper": upper})
        table = table.assign(in_domain=notes == "", note=notes.tolist())
        table.attrs["notes"] = [*rows.notes, SMOKE_NOTICE] if self.is_smoke else list(rows.notes)
        if raised := int((raw < predicted).sum()):
            table.attrs["notes"].append(
                f"The model gave less than 0 for {raised:,} of the rows. The target is never "
                "negative, so 0 is shown."
            )
        return table


def _floored(values: np.ndarray, floor: float | None) -> np.ndarray:
    return values if floor is None else np.maximum(values, floor)


def save_models(folder: RunFolder) -> None:
    index, files = model_files(folder)
    for name, content in files.items():
        folder.ledger.write(name, versioned_json(content))
    folder.record(models=index)


def model_files(folder: RunFolder) -> tuple[list[dict[str, Any]], dict[str, dict[str, Any]]]:
    """The manifest's list of models, from the lowest mean test RMSE up, and each one's content."""
    files = {}
    table, main = folder.table, folder.main_fits()
    index: list[dict[str, Any]] = []
    floor = None if folder.fit_format == 1 or table.observed.min() < 0 else 0.0
    for trial in folder.planned():
        final = folder.fits[trial]
        tested = [f for f in main if (f.trial.case, f.trial.model) == (trial.case, trial.model)]
        replicates = _replicates(folder, tested)
        is_given = folder.study.member(trial.model).kind.kind == "given"
        if trial.rows != "all" or final.predictor is None or not replicates or is_given:
            continue
        name = {"model": trial.model, "case": trial.case}
        file = f"models/{trial.entry}.json"
        files[file] = name | {
            "provenance": folder.study.provenance,
            "target": table.target,
            "inputs": table.sources(final.inputs),
            "settings": final.settings | final.tuned,
            "predictor": final.predictor,
            "floor": floor,
            "intervals": _intervals(folder, tested, floor).to_data(),
        }
        errors = [rmse(table.observed[rows] - own) for rows, own in map(_held_out, replicates)]
        index.append(name | {"file": file, "test_RMSE": float(np.mean(errors))})
    return sorted(index, key=lambda entry: entry["test_RMSE"]), files


def _replicates(folder: RunFolder, fits: list[Fit]) -> list[list[Fit]]:
    """The fits that make one score, as in the report: a seed's folds, if it has them all."""
    if folder.fit_format == 1 or not folder.study.pools:
        return [[fit] for fit in fits]
    seeds = (list(own) for _, own in groupby(fits, lambda fit: fit.trial.seed))
    return [own for own in seeds if len(own) == folder.study.split.folds]


def _held_out(fits: list[Fit]) -> tuple[np.ndarray, np.ndarray]:
    """The test rows' numbers and predictions, one fit after another."""
    rows = np.concatenate([np.flatnonzero(fit.rows("test")) for fit in fits])
    return rows, np.concatenate([fit.predicted[fit.rows("test")] for fit in fits])


def _intervals(folder: RunFolder, fits: list[Fit], floor: float | None) -> Intervals:
    rows, predicted = _held_out(fits)
    predicted, count = _floored(predicted, floor), len(set(rows))
    observed, groups = folder.table.observed[rows], np.array(folder.table.groups)[rows]
    errors = np.abs(observed - predicted)
    if folder.fit_format == 1:
        return Intervals.of_one_width(errors, count)
    is_logged = folder.study.preprocess.target == "log"
    errs_by_factors = is_logged or spans_orders_of_magnitude(folder.table.observed)
    if errs_by_factors and predicted.min() > 0 and folder.fit_format > 2:
        return Intervals.of_factors(predicted, observed, groups, count)
    return Intervals.calibrated(predicted, errors, groups, count)


def load_model(
    run: str | os.PathLike[str], model: str | None = None, case: str | None = None
) -> SavedModel:
    """The run's best model, or the best of those with this name and input case."""
    folder = RunFolder(Path(run))
    folder.require_finished()
    if folder.manifest["data"]["provenance"] == "synthetic":
        raise InputError(
            "This run used a synthetic stand-in, so its models describe no real material and "
            "will not predict. Run it on the real table with dataset.path=FILE."
        )
    entries = folder.manifest["models"]
    if not entries:
        raise InputError("This run has no saved model: its trials failed, or only scored a column.")
    for key, wanted in (("model", model), ("case", case)):
        named = [e for e in entries if wanted is None or e[key].casefold() == wanted.casefold()]
        if not named:
            raise unknown(key, wanted, dict.fromkeys(entry[key] for entry in entries))
        entries = named
    data = read_json(folder.intact(entries[0]["file"]), "model")
    return SavedModel(
        data["model"],
        data["case"],
        data["inputs"],
        Predictor.from_data(data["predictor"]),
        Intervals.from_data(data["intervals"]),
        data["floor"],
        folder.table,
        entries[0]["test_RMSE"],
        folder.study.is_smoke,
    )
