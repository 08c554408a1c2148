"""Bringing a folder or a sweep to its end: `repro resume`, `repro report`, and most of a run."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from repro.analysis.results import has_failed
from repro.cli import console, progress
from repro.cli.arguments import folder_and_keys
from repro.config import groups
from repro.config.dataset import Data
from repro.config.feasible import check_backend
from repro.config.schema import Figures, Study
from repro.config.typed import Typed, launcher_and_other_words
from repro.data.table import Table
from repro.errors import InputError, Unfinished
from repro.prediction.saved_model import save_models
from repro.report.build import Summary, data_facts, write_report
from repro.report.conclusion import provenance
from repro.report.figures.fonts import fonts
from repro.report.sweep_summary import write_sweep_summary
from repro.shell import command_line
from repro.study import presentation, storage
from repro.study.folder import MANIFEST, STAND_IN_NOTICE, RunFolder
from repro.study.ledger import Ledger
from repro.study.runner import missing_trials, run_missing
from repro.study.sweep import Sweep
from repro.study.workers import local_workers, open_workers


@dataclass(frozen=True)
class Job:
    """How to finish a folder. `keys` change where the work runs and how figures look, no number."""

    keys: Typed = field(default_factory=dict)
    fit: bool = True
    launching: list[str] = field(default_factory=list)  # over the launcher's stored words
    cores: int | None = None  # what a launched job was given

    def adjusted(self, study: Study) -> Study:
        settings: dict[str, Any] = dict(study) | {
            "figures": study.figures.model_dump(),
            "backend": study.backend.model_dump(),
            "jobs": study.jobs or self.cores,
        }
        if "backend" in self.keys:
            settings["backend"] = {"name": groups.choice("backend", self.keys["backend"])}
        for key, value in self.keys.items():
            section, _, name = key.partition(".")
            if name and section in ("figures", "backend"):
                settings[section][name] = value
            elif key == "jobs":
                settings[key] = value
        study = Study.parse(settings)
        if self.fit:
            check_backend(study.backend)
        _check_font(study)
        return study


def _check_font(study: Study) -> None:
    if study.figures.font:
        fonts(study.figures.font)  # an unknown one is refused before any work


def start(built: list[tuple[Typed, Study, Data]], keys: list[str], launching: list[str]) -> int:
    """Lay out a new folder and finish it. With swept `keys`, it is a sweep's."""
    typed, study, data = built[0]
    _check_font(study)
    path = storage.new_path(study.name + "_sweep" * (keys not in ([], ["part"])), typed.get("out"))
    with storage.claim_empty(path):
        _introduce(study, data.table, path)
        with storage.laying_out(path) as aside:
            if keys:
                Sweep.create(aside, keys, built, launching)
            else:
                RunFolder.create(aside, study, data.table, data.checksum)
        return _finish_either(path, Job())


def resume_command(words: Sequence[str]) -> int:
    launching, words = launcher_and_other_words(words)
    path, keys = folder_and_keys("resume", words, ["jobs", "backend", "backend.address"])
    if launching and "backend" in keys:
        raise InputError("Give backend= to finish it from here, or a launcher's keys, not both.")
    if launching and not Sweep.at(path):
        raise InputError(f"A launcher runs the points of a sweep, and {path} is not one.")
    return _take_up(path, Job(keys, launching=launching))


def report_command(words: Sequence[str]) -> int:
    of_figures = [f"figures.{key}" for key in Figures.model_fields]
    shown = [*presentation.KEYS, *presentation.KEYS_BY_COLUMN]
    path, keys = folder_and_keys("report", words, [*of_figures, *shown, "jobs"])
    return _take_up(path, Job(keys, fit=False))


def _take_up(path: Path, job: Job) -> int:
    if not Sweep.at(path):
        RunFolder(path)  # no lock file is left in a folder that is not ours
    with storage.lock(path):
        return _finish_either(path, job)


def _finish_either(path: Path, job: Job) -> int:
    sweep = Sweep.at(path)
    return _finish_sweep(sweep, job) if sweep else _finish_and_show(RunFolder(path), job)


def _introduce(study: Study, table: Table, path: Path) -> None:
    if study.paper:
        console.paragraph(study.paper.citation or study.paper.title, "bold")
    console.paragraph(
        provenance(study), "bold yellow" if study.provenance == "synthetic" else "none"
    )
    for label, text in data_facts(study, table):
        console.fact(label, text)
    columns: dict[str, list[str]] = {}
    for omission in table.omissions:
        if omission.kind == "column":
            columns.setdefault(omission.reason, []).append(omission.what)
        else:
            console.fact(
                "Left out", f"row{'s' * (omission.count > 1)} {omission.what}: {omission.reason}"
            )
    for reason, names in columns.items():
        console.fact("Left out", f"{'; '.join(names)}: {reason}")
    for name, reason in study.left_out.items():
        console.fact("Left out", f"{name}: {reason}")
    console.fact("Models", ", ".join(study.models))
    console.fact("Protocol", f"{study.protocol}, seeds={study.seeds}")
    console.say(f"Writing to {path}")


@contextmanager
def _resumable(path: Path, job: Job) -> Iterator[None]:
    again = command_line("resume" if job.fit else "report", path)
    try:
        yield
    except KeyboardInterrupt as stop:
        kept = "".join(f"{note} " for note in stop.args) + "Finished trials are kept"
        raise Unfinished(f"Stopped. {kept}; go on with:\n  {again}") from None
    except PermissionError as error:
        # Windows lets nobody replace a file that Word or Excel has open.
        raise Unfinished(
            f"Error: {error}\nIf that file is open in "
            f"Word, Excel or another program, close it. Nothing is lost; then run:\n  {again}"
        ) from None
    except OSError as error:
        raise Unfinished(
            f"Error: {error}\nFinished trials are kept. Put that right, then run:\n  {again}"
        ) from None


def _finish(
    folder: RunFolder, job: Job, notices: progress.Notices, donors: Sequence[RunFolder] = ()
) -> Summary | None:
    """None if no model finished a seed, so that there is nothing to report."""
    try:
        return _fit_and_report(folder, job, notices, donors)
    finally:
        _tell_of_edits(folder.ledger)


def _tell_of_edits(ledger: Ledger) -> None:
    for name, copy in ledger.set_aside.items():
        console.fact("Kept", f"{name} had been changed, and is now {ledger.path / copy}")


def _fit_and_report(
    folder: RunFolder, job: Job, notices: progress.Notices, donors: Sequence[RunFolder]
) -> Summary | None:
    study = job.adjusted(folder.study)
    if job.fit:
        with (
            open_workers(study.backend, study.jobs) as workers,
            progress.fitting(folder, study, workers, notices) as (landed, forecast),
        ):
            run_missing(folder, workers, landed, donors, forecast.foreseen)
        save_models(folder)
    if has_failed(folder):
        return None
    if not job.fit:
        folder.require_finished()
        shown = folder.presentation.changed(job.keys, folder.study, folder.table)
        if shown != folder.presentation:  # it is recorded with the files that it makes
            folder.manifest["presentation"] = shown.model_dump(exclude_defaults=True)
    with console.progress_bar("Drawing", None) as (bar, task):
        return write_report(
            folder,
            study.figures,
            local_workers(study.jobs),
            lambda done, of: bar.update(task, completed=done, total=of),
        )


def _finish_and_show(folder: RunFolder, job: Job) -> int:
    with _resumable(folder.path, job):
        summary = _finish(folder, job, progress.Notices())
    if summary is None:
        raise Unfinished(f"{_nothing_scored(folder)} The causes are in {folder.path / MANIFEST}")
    console.show_summary(summary)
    _sign_off(folder.path, folder.study.provenance == "synthetic")
    return 1 if folder.failures() else 0


def _nothing_scored(*folders: RunFolder) -> str:
    some = any(folder.main_fits() for folder in folders)
    return "A fold failed in every seed." if some else "Every trial failed."


def _sign_off(path: Path, synthetic: bool) -> None:
    console.say()
    if synthetic:
        console.paragraph(STAND_IN_NOTICE, "bold yellow")
    console.say(f"Open report.html in {path}", "bold")


def _is_done(path: Path) -> bool:
    folder = RunFolder(path)
    return (
        bool(folder.manifest["finished"])
        and folder.has_current_report
        and not missing_trials(folder)
    )


def _finish_point(
    path: Path, job: Job, notices: progress.Notices, donors: Sequence[Path] = ()
) -> Study:
    with storage.lock(path):
        folder = RunFolder(path)
        _finish(folder, job, notices, [RunFolder(donor) for donor in donors])
    return folder.study


def _launch(sweep: Sweep, waiting: list[Path], job: Job, words: list[str]) -> None:
    from repro.config import launcher  # with Hydra, which a report does not need

    paths, logs = [path.resolve() for path in waiting], sweep.path / "launcher"

    def finish(number: int, cores: int | None) -> None:
        _finish_point(paths[number], replace(job, cores=cores), progress.Notices())

    words = launcher.checked(words)
    console.say(f"Submitting {len(paths)} points. Their logs will be in {logs}")
    if faults := launcher.launch(words, logs, len(paths), finish):
        left = ", ".join(path.name for path in waiting if not _is_done(path))
        raise Unfinished(
            f"The launcher failed: {faults[0]}\nUnfinished points: {left}. Their finished trials "
            f"are kept. Submit them again, with any hydra.launcher keys that should change:\n  "
            f"{command_line('resume', sweep.path, *job.launching)}\nOr finish them on this "
            f"machine:\n  {command_line('resume', sweep.path, 'backend=local')}"
        )


def _finish_sweep(sweep: Sweep, job: Job) -> int:
    waiting = [path for path in sweep.folders if not (job.fit and _is_done(path))]
    # A typed backend says where the work runs, and so takes the stored launcher's place.
    launching = [*([] if "backend" in job.keys else sweep.launcher), *job.launching]
    with _resumable(sweep.path, job):
        if launching and job.fit and waiting:
            _launch(sweep, waiting, job, launching)
        else:
            notices = progress.Notices(len(waiting), are_parts=sweep.keys == ["part"])
            for path in waiting:
                number, started = sweep.folders.index(path), time.perf_counter()
                console.say(f"\nPoint {number + 1} of {len(sweep.points)}: {path.name}", "bold")
                study = _finish_point(path, job, notices, sweep.neighbours(number))
                notices.point_ended(study, time.perf_counter() - started)
        folders = [RunFolder(path) for path in sweep.folders]
        if not any(folder.manifest["finished"] for folder in folders):
            raise Unfinished(
                f"{_nothing_scored(*folders)} The causes are in each point's manifest, in "
                f"{sweep.path}"
            )
        summary = write_sweep_summary(sweep, job.adjusted(folders[0].study).figures)
        _tell_of_edits(sweep.ledger)
    console.show_summary(summary)
    synthetic = any(folder.manifest["data"]["provenance"] == "synthetic" for folder in folders)
    _sign_off(sweep.path, synthetic)
    return 1 if any(folder.manifest["failures"] for folder in folders) else 0
