"""`repro verify`: says what differs between a folder and what its settings and data give."""

from collections.abc import Sequence

from repro.cli import console
from repro.cli.arguments import folder_and_keys
from repro.errors import InputError
from repro.report import verify
from repro.report.text import counted
from repro.study.folder import RunFolder
from repro.study.sweep import Sweep
from repro.study.workers import local_workers

_USUAL_SAMPLE = 10


def verify_command(words: Sequence[str]) -> int:
    path, keys = folder_and_keys("verify", words, ["refit", "jobs"])
    refit, jobs = keys.get("refit", _USUAL_SAMPLE), keys.get("jobs")
    if refit != "all" and not (type(refit) is int and refit >= 0):
        raise InputError(f"refit={refit} is not possible: give a number of trials, or all.")
    if jobs is not None and not (type(jobs) is int and jobs >= 1):
        raise InputError(f"jobs={jobs} is not possible: give a whole number from 1.")
    sweep = Sweep.at(path)
    faults = verify.changed_files(path, sweep.checksums) if sweep else []
    for fault in faults:
        console.say(f"Differs: {fault}", "red")
    for each in sweep.folders if sweep else [path]:
        console.say(f"Checking {each}", "bold")
        faults += _check(RunFolder(each), None if refit == "all" else refit, jobs)
    console.say(
        f"Not verified: {counted(len(faults), 'difference')}." if faults else "Verified.", "bold"
    )
    return 1 if faults else 0


def _check(folder: RunFolder, refit: int | None, jobs: int | None) -> list[str]:
    folder.require_finished()
    for change in verify.changed_versions(folder):
        console.fact("Version", change)
    faults = verify.changed_files(folder.path, folder.manifest["checksums"])
    done = f"Compared {len(folder.manifest['checksums'])} checksums"
    try:
        faults += [*verify.wrong_numbers(folder), *verify.wrong_records(folder)]
        trials = verify.sample_of_trials(folder, refit)
        with console.progress_bar("Refitting", len(trials)) as (bar, task):
            faults += verify.wrong_fits(
                folder, trials, local_workers(jobs), lambda: bar.advance(task)
            )
        done += (
            f", recomputed the tables, and refitted {len(trials)} of {len(folder.planned())} trials"
        )
    except InputError as error:
        faults.append(f"nothing can be recomputed: {error}")
    console.say(f"{done}.")
    for fault in faults:
        console.say(f"Differs: {fault}", "red")
    return faults
