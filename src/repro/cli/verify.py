"""`repro verify`: says what differs between a folder and what its settings and data give."""

from collections.abc import Sequence

from repro.analysis.results import has_failed
from repro.cli import console
from repro.cli.arguments import folder_and_keys
from repro.errors import InputError
from repro.report import verify
from repro.shell import command_line
from repro.study.folder import RunFolder
from repro.study.sweep import Sweep
from repro.study.workers import local_workers
from repro.wording import counted, listing

_USUAL_SAMPLE = 10


def verify_command(words: Sequence[str]) -> int:
    path, keys = folder_and_keys("verify", words, ["refit", "jobs"])
    refit, jobs = keys.get("refit"), keys.get("jobs")
    if refit not in (None, "all") and not (type(refit) is int and refit >= 0):
        raise InputError(f"refit={refit} is not possible: give a number of trials, or all.")
    if jobs is not None and not (type(jobs) is int and jobs >= 1):
        raise InputError(f"jobs={jobs} is not possible: give a whole number from 1.")
    sweep = Sweep.at(path)
    faults = verify.changed_files(path, sweep.checksums) if sweep else []
    for fault in faults:
        console.say(f"Differs: {fault}", "red")
    if sweep:
        console.say("The sweep's summary is checked by checksum only.")
    for each in sweep.folders if sweep else [path]:
        console.say(f"Checking {each}", "bold")
        folder = RunFolder(each)
        faults += _check(folder, _refits(folder, refit), jobs)
    console.say(
        f"Not verified: {counted(len(faults), 'difference')}." if faults else "Verified.", "bold"
    )
    return 1 if faults else 0


def _refits(folder: RunFolder, typed: int | str | None) -> int | None:
    """How many trials to fit again. None takes them all."""
    if folder.fit_format == 1 and typed != 0:
        console.say(
            "An earlier release began this run, and some models are fitted differently now, so a "
            "refit may differ. Trials are refitted only if refit= asks for it."
        )
    if typed is None:
        return 0 if folder.fit_format == 1 else _USUAL_SAMPLE
    return None if typed == "all" else int(typed)


def _check(folder: RunFolder, refit: int | None, jobs: int | None) -> list[str]:
    scored = folder.manifest["finished"] or not has_failed(folder)
    if scored:
        folder.require_finished()
    for change in verify.changed_versions(folder):
        console.fact("Version", change)
    faults = verify.changed_files(folder.path, folder.manifest["checksums"])
    console.say(f"Compared {len(folder.manifest['checksums'])} checksums.")
    if not scored:
        console.say("Its trials failed, so it has no tables and is checked by checksum only.")
    try:
        faults += _recompute(folder, refit, jobs) if scored else []
    except InputError as error:
        faults.append(f"nothing can be recomputed: {error}")
    for fault in faults:
        console.say(f"Differs: {fault}", "red")
    return faults


def _recompute(folder: RunFolder, refit: int | None, jobs: int | None) -> list[str]:
    tables = verify.recomputed_tables(folder)
    faults = [*verify.wrong_numbers(folder, tables), *verify.wrong_records(folder)]
    trials = verify.sample_of_trials(folder, refit)
    with console.progress_bar("Refitting", len(trials)) as (bar, task):
        faults += verify.wrong_fits(folder, trials, local_workers(jobs), lambda: bar.advance(task))
    console.say(
        f"Recomputed the predictions file, {counted(len(tables), 'CSV table')} and the saved "
        f"models, and refitted {len(trials)} of {len(folder.planned())} trials."
    )
    others = verify.not_recomputed(folder, tables)
    others += ["the LaTeX", "the workbook", "the figures", "the page"]
    console.say(f"Checked by checksum only: {listing(others)}.")
    if not folder.has_current_report:
        console.say(
            "Its tables were made by older rules, so only their checksums are checked. For today's "
            f"scores and verdicts, run: {command_line('report', folder.path)}"
        )
    return faults
