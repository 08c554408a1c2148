"""`repro verify`: what differs between a folder and what its settings and data give."""

from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Literal

import pandas as pd

from repro.analysis.results import Results, has_failed
from repro.api.arguments import PathLike, checked
from repro.api.notebook import as_html
from repro.api.progress import Listener, Progress, unheard
from repro.errors import InputError
from repro.prediction.saving import model_files
from repro.report.analyses import exhibits
from repro.report.build import tables_of
from repro.report.run_outline import RAW_FILES
from repro.report.writers.delimited import table_csv
from repro.settings import Count, Whole
from repro.shell import command_line
from repro.study import verify as compare
from repro.study.batch import open_folder
from repro.study.folder import RunFolder
from repro.study.migrations import FORMAT_VERSION
from repro.study.workers import Workers, local_workers
from repro.wording import counted

_USUAL_REFITS = 10


@dataclass(frozen=True)
class Verification:
    notes: list[str] = field(default_factory=list)  # what was checked, and how
    differences: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.differences

    def __bool__(self) -> bool:
        return self.ok

    @property
    def verdict(self) -> str:
        found = counted(len(self.differences), "difference")
        return "Verified." if self.ok else f"Not verified: {found}."

    def _repr_html_(self) -> str:
        return as_html([*self.notes, self.verdict], pd.DataFrame({"differs": self.differences}))


def verify(
    folder: PathLike,
    *,
    refit: int | Literal["all"] | None = None,
    jobs: int | None = None,
    progress: Listener | None = None,
) -> Verification:
    refit = checked("refit", refit, Whole | Literal["all"] | None)
    workers = local_workers(checked("jobs", jobs, Count | None))
    opened, whole = open_folder(Path(folder).expanduser()), Verification()
    if isinstance(opened, RunFolder):
        return _of_one_run(opened, refit, workers, progress or unheard)
    whole.notes.append("The summary of these runs is checked by checksum only.")
    whole.differences.extend(compare.changed_files(opened.ledger))
    for path in opened.folders:
        found = _of_one_run(RunFolder(path), refit, workers, progress or unheard)
        whole.notes.extend(f"{path.name}: {note}" for note in found.notes)
        whole.differences.extend(f"in {path.name}, {text}" for text in found.differences)
    return whole


def _of_one_run(
    folder: RunFolder, refit: int | str | None, workers: Workers, progress: Listener
) -> Verification:
    notes = [f"Version: {change}" for change in compare.changed_versions(folder)]
    notes.append(f"Compared {len(folder.ledger.checksums)} checksums.")
    found = Verification(notes, list(compare.changed_files(folder.ledger)))
    if not folder.manifest["finished"] and has_failed(folder):
        notes.append("Its trials failed, so it has no tables and is checked by checksum only.")
        return found
    folder.require_finished()
    if folder.is_calibrated:
        notes.append("It holds a calibration, and is checked by checksum only.")
        return found
    is_older = folder.fit_format < FORMAT_VERSION
    if is_older:
        notes.append(
            "An earlier release began this run, and some models are fitted differently now, so a "
            "refit may differ. Trials are refitted only if refit= asks for it."
        )
    if refit is None:
        refit = 0 if is_older else _USUAL_REFITS
    try:
        _recompute(folder, found)
    except InputError as error:
        found.differences.append(f"nothing can be recomputed: {error}")
        return found
    trials = compare.sample_of_trials(folder, None if refit == "all" else int(refit))
    done = count(1)

    def landed() -> None:
        progress(Progress("refitting", next(done), len(trials)))

    found.differences.extend(compare.wrong_fits(folder, trials, workers, landed))
    notes.append(f"Refitted {len(trials)} of {len(folder.planned())} trials.")
    return found


def _recompute(folder: RunFolder, found: Verification) -> None:
    """All that follows from the stored trials without a fit."""
    results = Results.of(folder)
    for name, lines in RAW_FILES.items():
        found.differences.extend(compare.wrong_line(folder, name, lines(results)))
    found.differences.extend(compare.wrong_records(folder, *model_files(folder)))
    if not folder.has_current_report:
        found.notes.append(
            "Recomputed the predictions file and the saved models. Its tables were made by older "
            "rules, so only their checksums are checked. For today's scores and verdicts, run: "
            f"{command_line('report', folder.path)}"
        )
        return
    tables = tables_of(exhibits(Results.as_shown(folder)))
    for name, table in tables.items():
        csv = table_csv(table.labelled)
        found.differences.extend(compare.wrong_cell(folder, f"tables/{name}.csv", csv))
    found.notes.append(
        f"Recomputed the predictions file, {counted(len(tables), 'CSV table')} and the saved "
        "models. The LaTeX, the workbook, the figures and the page are checked by checksum only."
    )
