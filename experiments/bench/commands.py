"""Whole commands, against the first release where it has them, and otherwise against themselves."""

import atexit
import io
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path

import numpy as np
import problems
import psutil
from problems import Row

from repro.config.groups import choices

FIRST_RELEASE, ITS_PAPERS = "1853cef", ("eggshell", "flyash", "metakaolin", "soil")
ROOT, SCRATCH = problems.DATASETS.parent, Path(tempfile.mkdtemp())
atexit.register(shutil.rmtree, SCRATCH)
_numbers = count()


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu: float  # of all its processes
    megabytes: float  # the most that one worker held
    out: Path

    def __str__(self) -> str:
        return f"{self.seconds:.{2 if self.seconds < 1 else 1}f} s"


@cache
def _first_release() -> dict[str, str]:
    """The environment that runs it, once its kernels are compiled."""
    packed = subprocess.check_output(["git", "archive", FIRST_RELEASE], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
        archive.extractall(SCRATCH / "first", filter="data")
    first = os.environ | {"PYTHONPATH": str(SCRATCH / "first/src")}
    for variables in (first, None):
        for study in ("dataset=slump", *(f"paper={paper}" for paper in ITS_PAPERS)):
            timed("run", study, "budget=smoke", "analyses=[]", "out=", variables=variables)
    return first


def timed(*words: object, variables: dict[str, str] | None = None, status: int = 0) -> Cost:
    """A bare `out=` gets a new name."""
    out = SCRATCH / f"{next(_numbers)}{'' if words[0] == 'run' else '.csv'}"
    typed = [f"out={out}" if word == "out=" else str(word) for word in words]
    started, cpu, most = time.perf_counter(), dict[int, float](), 0
    run = psutil.Popen(
        [sys.executable, "-m", "repro", *typed],
        env=variables,
        cwd=SCRATCH,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL if status else None,
    )
    while run.returncode is None:
        with suppress(psutil.NoSuchProcess):
            for process in (run, *run.children()):
                cpu[process.pid] = sum(process.cpu_times()[:2])
                most = max(most, process.memory_info().rss * (process is not run))
        with suppress(psutil.TimeoutExpired):
            run.wait(0.1)
    if run.returncode != status:
        sys.exit(f"repro {' '.join(typed)} failed")
    return Cost(time.perf_counter() - started, sum(cpu.values()), most / 1e6, out)


def _both(*words: object, status: int = 0) -> tuple[Cost, Cost]:
    first = _first_release()
    return timed(*words, status=status), timed(*words, variables=first, status=status)


def _row(work: str, ours: Cost, first: Cost) -> Row:
    memory = f", {ours.megabytes:.0f} MB" * (ours.megabytes > 50)
    return (
        work,
        f"{ours}{memory}",
        f"{first}, first release",
        f"{first.seconds / ours.seconds:.1f}x",
    )


def _growth(work: str, large: Cost, small: Cost, against: str) -> Row:
    memory = f", {large.megabytes:.0f} MB" * (large.megabytes > 50)
    ratio = f"{large.seconds / small.seconds:.1f}x the time"
    return work, f"{large}{memory}", f"{small}, {against}", ratio


@cache
def _table(rows: int, inputs: int = 8) -> tuple[str, str]:
    path, names = SCRATCH / f"{rows}_{inputs}.csv", [*(f"x{k}" for k in range(inputs)), "y"]
    cells = np.column_stack(problems.elm_table(rows, inputs))
    np.savetxt(path, cells, "%.4f", ",", header=",".join(names), comments="")
    return f"dataset.path={path}", "dataset.target=y"


def papers() -> Iterator[Row]:
    command = [sys.executable, str(Path(__file__).with_name("elm_seconds.py"))]
    now, then = (float(subprocess.check_output(command, env=e)) for e in (None, _first_release()))
    yield (
        "ELM-GWO through Python",
        f"{now:.3g} s",
        f"{then:.3g} s, first release",
        f"{then / now:.2f}x",
    )
    ours, first = _both("run", "paper=metakaolin", "budget=smoke", "out=")
    shown = f"{ours.cpu:.1f} s", f"{first.cpu:.1f} s, first release"
    yield "`paper=metakaolin budget=smoke`, CPU time", *shown, f"{first.cpu / ours.cpu:.1f}x"
    for paper in ITS_PAPERS:
        yield _row(f"`paper={paper}`", *_both("run", f"paper={paper}", "out="))
    for paper in (own for own in choices("paper") if own not in ITS_PAPERS):
        smoke = timed("run", f"paper={paper}", "budget=smoke", "out=")
        yield _growth(f"`paper={paper}`", timed("run", f"paper={paper}", "out="), smoke, "smoke")


def tables() -> Iterator[Row]:
    """The default roster has changed, so both sides get the same models by name."""
    for rows in (100, 3000, 30_000):
        keys = ["run", *_table(rows), "seeds=3", "out="]
        same = _both(*keys, "models=[ELM-GWO,ELM-PSO,GB,MLR]")
        yield _row(f"Four models on {rows:,} rows, 3 seeds", *same)
        yield _growth(f"The default roster on {rows:,} rows", timed(*keys), same[0], "those four")
    wide, first = _both("run", *_table(500, 300), "models=[MLR]", "out=")
    yield _row("`models=[MLR]` on 300 columns", wide, first)
    narrow = timed("run", *_table(500, 100), "models=[MLR]", "out=")
    yield _growth("The same", wide, narrow, "100 columns")
    sweep = ["-m", "dataset=slump", "models=[ELM-GWO,MLR]", "model.hidden=5,10,15,20"]
    yield _row("A sweep of four points", *_both("run", *sweep, "out="))


def uses() -> Iterator[Row]:
    yield _row("`--help`", *_both("--help"))
    yield _row("`list`", *_both("list"))
    yield _row("A mistyped key", *_both("run", "papr=soil", status=2))
    large, small = (timed("inspect", _table(n)[0].partition("=")[2]) for n in (30_000, 100))
    yield _growth("`inspect` on 30,000 rows", large, small, "100 rows")
    goal, designs = SCRATCH / "goal.yaml", []
    goal.write_text("require: {y: {at_least: 0.6}}\nminimise: {cost: {x0: 1, x1: 1, x3: 2, x4: 1}}")
    for rows in (100, 3000):
        runs = _both("run", *_table(rows), "models=[ELM-GWO,GB,MLR]", "seeds=3", "out=")
        new = _table(10 * rows)[0].partition("=")[2]
        for command, *rest in (("predict", new, "out="), ("report",), ("verify",)):
            sides = [
                timed(command, run.out, *rest, variables=variables)
                for run, variables in zip(runs, (None, _first_release()), strict=True)
            ]
            about = f"of {10 * rows:,} new rows" if rest else f"of a run on {rows:,} rows"
            yield _row(f"`{command}` {about}", *sides)
        designs.append(timed("design", runs[0].out, goal, "out="))
    yield _growth("`design` from 3,000 rows", *designs[::-1], "100 rows")


def scaling() -> Iterator[Row]:
    study = ["run", "paper=metakaolin", "protocol=published", "cases=[C3]", "out="]
    _first_release()
    usual = timed(*study, *_table(361, 5), "seeds=4")
    for work, keys, against in (
        ("3,610 rows", [*_table(3610, 5), "seeds=4"], "361 rows"),
        ("40 seeds", [*_table(361, 5), "seeds=40"], "4 seeds"),
        ("`jobs=1`", [*_table(361, 5), "seeds=4", "jobs=1"], "all cores"),
    ):
        yield _growth(f"Metakaolin's case C3 with {work}", timed(*study, *keys), usual, against)
