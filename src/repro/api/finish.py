"""Bringing a run or a batch to its end: the trials that it lacks, and then its report."""

import time
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from repro.analysis.results import has_failed
from repro.api.progress import Listener, Progress, unheard
from repro.api.time_cap import TimeCap
from repro.api.waiting import CapWarnings, Warnings, span
from repro.config.feasible import check_backend
from repro.config.precedence import for_this_command
from repro.config.schema import Study
from repro.config.typed import Typed
from repro.errors import Unfinished
from repro.prediction.saving import save_models
from repro.report.batch_outline import batch_outline
from repro.report.build import FOR_DRAWING, Outline, Summary, write_report
from repro.report.figures.fonts import fonts
from repro.report.run_outline import run_outline
from repro.shell import command_line
from repro.study import storage
from repro.study.batch import Batch, open_folder, runs_in
from repro.study.fit import Fit
from repro.study.folder import MANIFEST, RunFolder
from repro.study.forecast import Forecast, report_seconds, unnamed_trials
from repro.study.growth import grow
from repro.study.runner import missing_trials, run_missing
from repro.study.workers import loading, local_workers, open_workers


@dataclass(frozen=True)
class Job:
    """How to finish a folder that the caller has locked."""

    progress: Listener
    keys: Typed = field(default_factory=dict)  # they change no fit
    fits: bool = True  # False for a report alone
    launcher: list[str] = field(default_factory=list)  # over the launcher's stored words
    cores: int | None = None  # what a launched job was given
    cap: TimeCap | None = None
    notes: list[str] = field(default_factory=list)  # for the user, gathered on the way

    def finish(self, folder: RunFolder | Batch) -> Summary:
        again = command_line("resume" if self.fits else "report", folder.path)
        try:
            if self.cap:
                folder = self._fit_in_time(folder, self.cap)
            if isinstance(folder, Batch):
                summary = self._finish_batch(folder)
            else:
                summary = self._finish_run(folder, Warnings(self.progress))
        except KeyboardInterrupt as stop:
            advice = f"{stop} Finished trials are kept; go on with:\n  {again}"
            raise KeyboardInterrupt(advice.lstrip()) from None
        except OSError as error:
            remedy = "Put that right"
            if isinstance(error, PermissionError):  # as Windows says of a file that is open
                remedy = "If that file is open in Word, Excel or another program, close it"
            raise Unfinished(
                f"Error: {error}\nFinished trials are kept. {remedy}, then run:\n  {again}"
            ) from None
        if summary is None:
            has_some = any(run.main_fits() for run in runs_in(folder))
            cause = "A fold failed in every seed." if has_some else "Every trial failed."
            raise Unfinished(f"{cause} The causes are in each run's {MANIFEST}, in {folder.path}")
        self.notes.extend(self._of_the_cap(folder))
        return summary

    def adjusted(self, study: Study) -> Study:
        """With this job's keys, any of which that cannot work is refused before the work."""
        study = for_this_command(study, {"jobs": study.jobs or self.cores} | self.keys)
        if self.fits:
            check_backend(study.backend)
        if study.figures.font:
            fonts(study.figures.font)
        return study

    def _fit_in_time(self, whole: RunFolder | Batch, cap: TimeCap) -> RunFolder | Batch:
        """Fit as many seeds as leave time for the reports, and open the folder again."""
        batch = whole if isinstance(whole, Batch) else None
        cap.refuse(self._launcher_of(batch) if batch else [])
        paths = [path for path in (batch.folders if batch else [whole.path]) if not _is_done(path)]
        warnings = CapWarnings(self.progress, len(paths), _fewer_points(batch), cap)

        def step(path: Path, seeds: int) -> tuple[RunFolder, list[Fit]]:
            message = f"up to {seeds}, for {path.name}" if batch else f"up to {seeds}"
            self.progress(Progress("starting", message=message, topic="Seeds"))
            with storage.lock(path) if batch else nullcontext():
                folder = RunFolder(path)
                fits = self._fit(folder, seeds, warnings, batch.neighbours(path) if batch else [])
            warnings.point_fitted()
            return folder, fits

        if paths:
            message = f"as many whole seeds as fit in {cap}"
            self.progress(Progress("starting", message=message, topic="Time cap"))
            warnings.all_fitted(grow(paths, step, lambda: cap.seconds_left))
        return open_folder(whole.path)

    def _of_the_cap(self, folder: RunFolder | Batch) -> Iterator[str]:
        if not self.cap:
            return
        if (left := self.cap.seconds_left) < 0:
            yield f"This took {span(-left)} longer than {self.cap}."
        if any(run.is_capped for run in runs_in(folder)):
            yield f"Add the other seeds with: {command_line('resume', folder.path)}"

    def _finish_run(
        self, folder: RunFolder, warnings: Warnings, donors: Sequence[Path] = ()
    ) -> Summary | None:
        """None if no model finished a seed, so that there is nothing to report."""
        study = self.adjusted(folder.study)
        if self.fits and not self.cap:  # under a cap, every run is fitted before any is reported
            self._fit(folder, folder.asked.seeds, warnings, donors)
        if has_failed(folder):
            return None
        if not self.fits:
            folder.require_finished()
            shown = folder.presentation.changed(self.keys, folder.study, folder.table)
            if shown != folder.presentation:  # it is recorded with the files that it makes
                folder.manifest["presentation"] = shown.model_dump(exclude_defaults=True)
        with loading(study.jobs, *FOR_DRAWING):
            outline = run_outline(folder, study.figures)
        return self._report(folder, outline, study)

    def _fit(
        self, folder: RunFolder, seeds: int, warnings: Warnings, donors: Sequence[Path]
    ) -> list[Fit]:
        """Bring the run to so many seeds, and return the trials that were fitted for that."""
        study = self.adjusted(folder.asked)
        folder.set_seeds(seeds)
        planned, unnamed = len(folder.planned()), unnamed_trials(folder)
        waiting = missing_trials(folder)
        total, done = planned + len(unnamed), count(planned - len(waiting))
        report = report_seconds(folder, len(waiting) + len(unnamed))
        forecast, fits = Forecast(waiting, unnamed, report), list[Fit]()

        def landed(fit: Fit) -> None:
            forecast.landed(fit)
            fits.append(fit)
            if fit.error:
                failure = f"Trial {fit.trial.full_name} failed: {fit.error}"
                self.progress(Progress("fitting", message=failure, is_warning=True))
            # A failed trial that now succeeds may name another best model, with more trials.
            self.progress(Progress("fitting", min(next(done), total), total))

        with (
            open_workers(study.backend, study.jobs) as workers,
            warnings.watching(study, forecast, workers),
        ):
            self.progress(Progress("fitting", next(done), total))
            run_missing(folder, workers, landed, [*map(RunFolder, donors)], forecast.foreseen)
        save_models(folder)
        return fits

    def _report(self, folder: RunFolder | Batch, outline: Outline, study: Study) -> Summary:
        def drawn(done: int, total: int) -> None:
            self.progress(Progress("drawing", done, total))

        workers = local_workers(study.jobs)
        if lacking := write_report(folder, outline, study.figures, workers, drawn):
            self.notes.append(
                f"No installed font has every character in these figures: {', '.join(lacking)}. "
                "Install Noto Sans CJK and run repro report, or ask for figures.formats=[svg]."
            )
        for name, copy in folder.ledger.set_aside.items():
            self.notes.append(f"{name} had been changed, and is kept as {folder.path / copy}")
        return outline.summary

    def _finish_batch(self, batch: Batch) -> Summary | None:
        waiting = [path for path in batch.folders if not (self.fits and _is_done(path))]
        if (launcher := self._launcher_of(batch)) and self.fits and waiting:
            self._launch(batch, waiting, launcher)
        else:
            warnings = Warnings(
                unheard if self.cap else self.progress, len(waiting), _fewer_points(batch)
            )
            for path in waiting:
                place = f"Point {batch.folders.index(path) + 1} of {len(batch.points)}"
                self.progress(Progress("starting", message=path.name, topic=place))
                started = time.perf_counter()
                study = self._finish_point(path, warnings, batch.neighbours(path))
                warnings.point_ended(study, time.perf_counter() - started)
        runs = runs_in(batch)
        if not any(run.manifest["finished"] for run in runs):
            return None
        study = self.adjusted(runs[0].study)
        return self._report(batch, batch_outline(batch, study.figures), study)

    def _launcher_of(self, batch: Batch) -> list[str]:
        """A typed backend says where the work runs, and so takes the stored launcher's place."""
        return self.launcher if "backend" in self.keys else batch.launcher + self.launcher

    def _finish_point(self, path: Path, warnings: Warnings, donors: Sequence[Path] = ()) -> Study:
        with storage.lock(path):
            folder = RunFolder(path)
            self._finish_run(folder, warnings, donors)
        return folder.study

    def _launch(self, batch: Batch, waiting: list[Path], words: list[str]) -> None:
        from repro.config import launcher  # with Hydra, which a report does not need

        paths, logs = [path.resolve() for path in waiting], batch.path / "launcher"
        elsewhere = replace(self, progress=unheard)  # the listener stays in this process

        def finish(number: int, cores: int | None) -> None:
            replace(elsewhere, cores=cores)._finish_point(paths[number], Warnings(unheard))

        words = launcher.checked(words)
        message = f"Submitting {len(paths)} points. Their logs will be in {logs}"
        self.progress(Progress("starting", message=message))
        if faults := launcher.launch(words, logs, len(paths), finish):
            left = ", ".join(path.name for path in waiting if not _is_done(path))
            raise Unfinished(
                f"The launcher failed: {faults[0]}\nUnfinished points: {left}. Their finished "
                "trials are kept. Submit them again, with any hydra.launcher keys that should "
                f"change:\n  {command_line('resume', batch.path, *self.launcher)}\nOr finish them "
                f"on this machine:\n  {command_line('resume', batch.path, 'backend=local')}"
            )


def _fewer_points(batch: Batch | None) -> str:
    return "part=NAME" if batch and batch.kind == "parts" else "fewer points"


def _is_done(path: Path) -> bool:
    folder = RunFolder(path)
    is_whole = folder.manifest["finished"] and not folder.is_capped
    return is_whole and folder.has_current_report and not missing_trials(folder)
