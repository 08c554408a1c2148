import json
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from helpers import COMMAND, NO_FIGURES, shell, wait_for

STUDY = [
    "dataset=slump",
    "models=[ELM-GWO,MLR]",
    "optimizer.iterations=500",
    "seeds=20",
    *NO_FIGURES,
]
DASK = str(Path(sys.executable).with_name("dask"))


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    assert shell("run", *STUDY, f"out={folder}").returncode == 0
    return (folder / "predictions.csv").read_bytes()


def test_a_dask_cluster_that_loses_a_worker(tmp_path, local):
    with ExitStack() as stack:

        def serve(name, *words):
            (tmp_path / name).mkdir()
            loopback = [
                "--host",
                "127.0.0.1",
                "--no-dashboard",
                "--dashboard-address",
                "127.0.0.1:0",
            ]
            with (tmp_path / name / "log").open("w") as log:
                process = subprocess.Popen(
                    [DASK, *words, *loopback], cwd=tmp_path / name, stderr=log
                )
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        def logged(name, text):
            return text in (tmp_path / name / "log").read_text()

        serve("scheduler", "scheduler", "--port", "0", "--scheduler-file", "address.json")
        card = tmp_path / "scheduler/address.json"
        wait_for(lambda: card.exists() and card.read_text().endswith("}"))
        address = json.loads(card.read_text())["address"]
        workers = [serve(name, "worker", address, "--nthreads", "1", "--no-nanny") for name in "ab"]
        wait_for(lambda: logged("a", "Registered to") and logged("b", "Registered to"))

        # A relative folder: a worker that wrote to it would make one of its own.
        words = ["run", *STUDY, "backend=dask", f"backend.address={address}", "out=run"]
        run = subprocess.Popen([*COMMAND, *words], cwd=tmp_path, stdout=subprocess.DEVNULL)
        stack.callback(run.kill)
        wait_for(
            lambda: len(list(tmp_path.glob("run/trials/*.json"))) >= 6 or run.poll() is not None
        )
        workers[0].kill()
        assert len(list(tmp_path.glob("run/trials/*.json"))) < 42
        assert run.wait(timeout=180) == 0
    assert (tmp_path / "run/predictions.csv").read_bytes() == local
    assert not list(tmp_path.glob("[ab]/run"))


def test_a_local_dask_cluster(tmp_path, local):
    done = shell("run", *STUDY, "backend=dask", f"out={tmp_path}")
    assert done.returncode == 0 and (tmp_path / "predictions.csv").read_bytes() == local


def test_a_sweep_through_submitit(tmp_path, local):
    words = [
        "run",
        "-m",
        *STUDY,
        "model.hidden=3,20",
        "hydra/launcher=submitit_local",
        "out=a sweep",
    ]
    done = shell(*words, "hydra.launcher.timeout_min=5", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "a sweep/001_hidden-20/predictions.csv").read_bytes() == local
    assert (tmp_path / "a sweep/tables/sweep_summary.csv").exists()
    assert not list(tmp_path.rglob("*.pkl"))
