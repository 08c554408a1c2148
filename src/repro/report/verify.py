"""Checking a run folder: its checksums, its tables against its predictions, and its fits."""

import io
import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from repro.analysis.results import Results
from repro.prediction.saved_model import model_files
from repro.report.analyses import exhibits
from repro.report.build import RAW_FILES, tables_of
from repro.report.writers.delimited import table_csv
from repro.study.fit import Fit, Trial
from repro.study.folder import RunFolder, versions
from repro.study.storage import has_checksum, read_json
from repro.study.trial import Task, run_trial
from repro.study.workers import Workers

TOLERANCE = 1e-9


def changed_files(path: Path, checksums: dict[str, str]) -> list[str]:
    return [
        f"{name} {'does not match its checksum' if (path / name).exists() else 'is missing'}"
        for name, checksum in checksums.items()
        if not has_checksum(path / name, checksum)
    ]


def changed_versions(folder: RunFolder) -> list[str]:
    now = versions()
    return [
        f"{name} was {old} and is {now.get(name)}"
        for name, old in folder.manifest["versions"].items()
        if now.get(name) != old
    ]


def recomputed_tables(folder: RunFolder) -> dict[str, pd.DataFrame]:
    """By file name. Those that older rules made cannot be worked out again."""
    if not folder.has_current_report:
        return {}
    tables = tables_of(exhibits(Results.as_shown(folder)))
    return {f"tables/{name}.csv": table.labelled for name, table in tables.items()}


def not_recomputed(folder: RunFolder, tables: dict[str, pd.DataFrame]) -> list[str]:
    stored = (name for name in folder.manifest["checksums"] if Path(name).match("tables/*.csv"))
    return [name for name in stored if name not in tables]


def wrong_numbers(folder: RunFolder, tables: dict[str, pd.DataFrame]) -> Iterator[str]:
    """The first difference in each file that can be computed again from the stored trials."""
    results = Results.of(folder)
    for name, lines in RAW_FILES.items():
        if (folder.path / name).is_file():
            expected = (line for chunk in lines(results) for line in chunk.splitlines())
            with (folder.path / name).open(encoding="utf-8", errors="replace") as file:
                pairs = enumerate(zip_longest(map(str.rstrip, file), expected), 1)
                if found := next(((k, a, b) for k, (a, b) in pairs if a != b), None):
                    yield f"{name}, line {found[0]}, has {found[1]} but the trials give {found[2]}"
    for name, frame in tables.items():
        path = folder.path / name
        if path.is_file() and (
            fault := _first_difference(path.read_bytes(), table_csv(frame).encode())
        ):
            yield f"{name}{fault}"


def wrong_records(folder: RunFolder) -> Iterator[str]:
    """The manifest picks the model that predicts, and the saved models give its numbers."""
    index, files = model_files(folder)
    for key, expected in (folder.trial_entries() | {"models": index}).items():
        if not _agree(folder.manifest[key], expected):
            yield f"manifest.json lists other {key} than the trials give"
    facts = {"rows": len(folder.table), "provenance": folder.study.provenance}
    if any(folder.manifest["data"].get(key) != value for key, value in facts.items()):
        yield "manifest.json describes other data than the folder holds"
    for name, content in files.items():
        if (folder.path / name).is_file() and not _agree(
            read_json(folder.path / name, "model"), content
        ):
            yield f"{name} is not the model that its trial gives"


def _agree(stored: Any, computed: Any) -> bool:
    if isinstance(stored, dict) and isinstance(computed, dict):
        return stored.keys() == computed.keys() and all(
            _agree(v, computed[k]) for k, v in stored.items()
        )
    if isinstance(stored, list) and isinstance(computed, list):
        return stored == computed or (
            len(stored) == len(computed) and all(map(_agree, stored, computed))
        )
    if isinstance(stored, float) and isinstance(computed, float):
        return math.isclose(stored, computed, rel_tol=TOLERANCE)
    return bool(stored == computed)


def _first_difference(stored: bytes, computed: bytes) -> str | None:
    try:
        ours, theirs = (
            pd.read_csv(io.BytesIO(text), dtype=str, keep_default_na=False)
            for text in (computed, stored)
        )
    except ValueError:
        return " cannot be read as a table"
    if ours.shape != theirs.shape or list(ours) != list(theirs):
        return " has other rows or columns than the predictions give"
    numbers = [
        frame.apply(pd.to_numeric, errors="coerce").to_numpy(float) for frame in (theirs, ours)
    ]
    same = (ours == theirs).to_numpy(bool) | np.isclose(
        numbers[0], numbers[1], rtol=TOLERANCE, atol=1e-14
    )
    for row, column in np.argwhere(~same):
        return (
            f", line {row + 2}, {ours.columns[column]}, has {theirs.iat[row, column]} but the "
            f"predictions give {ours.iat[row, column]}"
        )
    return None


def sample_of_trials(folder: RunFolder, count: int | None) -> list[Trial]:
    """Drawn afresh each time, and spread over the models. None takes them all."""
    trials = [trial for trial in folder.planned() if not folder.fits[trial].error]
    by_model: dict[str, list[Trial]] = {}
    for k in np.random.default_rng().permutation(len(trials)):
        by_model.setdefault(trials[k].model, []).append(trials[k])
    return [trial for turn in zip_longest(*by_model.values()) for trial in turn if trial][:count]


def wrong_fits(
    folder: RunFolder, trials: list[Trial], workers: Workers, landed: Callable[[], None]
) -> list[str]:
    faults = []

    def compare(fit: Fit) -> None:
        landed()
        if fit.error:
            faults.append(f"trial {fit.trial.name} now fails: {fit.error}")
        elif (
            gap := np.abs(fit.predicted - folder.fits[fit.trial].predicted).max()
        ) > TOLERANCE * np.ptp(folder.table.observed):
            faults.append(
                f"trial {fit.trial.name}, fitted again, differs by up to {gap:.3g} in a prediction"
            )

    workers.each(
        [partial(run_trial, Task.of(folder.study, trial), folder.table) for trial in trials],
        compare,
    )
    return faults
