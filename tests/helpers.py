"""Small tables, and ways to run studies on them."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import mslex
import numpy as np
import pandas as pd
import pytest

from repro.analysis.results import Results
from repro.config.resolve import build
from repro.config.typed import parse
from repro.prediction.saving import save_models
from repro.study.folder import RunFolder
from repro.study.runner import run_missing
from repro.study.workers import local_workers

ROOT = Path(__file__).resolve().parents[1]
CASES = ROOT / "tests/cases"
COMMAND = [sys.executable, "-m", "repro"]
NO_FIGURES = ["analyses=[]", "figures.formats=[]", "figures.dpi=40", "jobs=1"]
WINDOWS = sys.platform == "win32"


def mixes(count=30, seed=0):
    """Each mix at three ages, with a strength that follows Abrams' law."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "w/c": rng.uniform(0.3, 0.7, count).round(3),
            "Sand": rng.uniform(600, 900, count).round(),
            "Type": rng.choice(["CEM I", "CEM II"], count),
        }
    ).merge(pd.DataFrame({"Age": [7, 28, 90]}), how="cross")
    strength = 90 / 6 ** table["w/c"] * np.log(table["Age"]) / 3 + 5 * (table["Type"] == "CEM I")
    return table.assign(**{"fc (MPa)": (strength + rng.normal(0, 1, len(table))).round(2)})


def keys_for(table, path, target="fc (MPa)"):
    table.to_csv(path, index=False)
    return [f"dataset.path={path}", f"dataset.target={target}"]


def study_of(*words):
    return build(parse(words))[0]


def fitted(path, *words):
    """A run folder with all its trials, but no report."""
    study, data = build(parse(words))
    folder = RunFolder.create(path, study, data.table, data.checksum)
    run_missing(folder, local_workers(1), lambda fit: None)
    save_models(folder)
    folder.record(finished=True)
    return folder


def results_of(path, *words):
    folder = fitted(path, *words)
    assert [fit.error for fit in folder.failures()] == []
    return Results.of(folder)


def shell(*words, **options):
    """The real command, in a process of its own."""
    command = [*COMMAND, *map(str, words)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", **options)


def words_of(command):
    """Of a command that we printed, as this system's shell would split it."""
    return (mslex if WINDOWS else shlex).split(command)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def manifest(path):
    return json.loads((path / "manifest.json").read_text("utf-8"))


def needs(program):
    if not shutil.which(program):
        assert not os.environ.get("REPRO_TEST_PROGRAMS"), f"{program} should be installed"
        pytest.skip(f"{program} is not installed")
    return program


def by_libreoffice(folder, ending, *files):
    """The files as it saves them in another format, with every formula worked out."""
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [needs("soffice"), profile, "--headless", "--convert-to", ending, "--outdir"]
    subprocess.run([*command, folder / "out", *files], check=True, capture_output=True, timeout=240)
    return [folder / "out" / Path(file).with_suffix(f".{ending}").name for file in files]


def third_party(name):
    folder = os.environ.get("REPRO_TEST_DATA")
    if not folder or not Path(folder, name).exists():
        pytest.skip("REPRO_TEST_DATA does not hold the third-party tables")
    return Path(folder, name)
