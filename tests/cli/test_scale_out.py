import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest
from distributed import Client
from helpers import COMMAND, NO_FIGURES, WINDOWS, shell, wait_for

from repro.config import launcher
from repro.errors import InputError

pytestmark = pytest.mark.slow

STUDY = [
    "dataset=slump",
    "models=[ELM-GWO,MLR]",
    "optimizer.iterations=500",
    "seeds=20",
    *NO_FIGURES,
]
DASK = [sys.executable, "-m", "dask"]
needs_submitit = pytest.mark.skipif(WINDOWS, reason="submitit needs signals that Windows lacks")


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    assert shell("run", *STUDY, f"out={folder}").returncode == 0
    return (folder / "predictions.csv").read_bytes()


class Cluster:
    """A scheduler on this machine, its workers and a run on it, each in a folder of its own."""

    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        self.scheduler = self.serve(
            "scheduler", "scheduler", "--port", "0", "--scheduler-file", "a"
        )
        card = folder / "scheduler/a"
        wait_for(lambda: card.exists() and card.read_text().endswith("}"))
        self.address = json.loads(card.read_text())["address"]

    def start(self, name, command):
        (self.folder / name).mkdir()
        with (self.folder / name / "log").open("w") as log:
            process = subprocess.Popen(command, cwd=self.folder / name, stdout=log, stderr=log)
        self.stack.callback(process.wait)
        self.stack.callback(process.kill)
        return process

    def serve(self, name, *words):
        loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        return self.start(name, [*DASK, *words, *loopback])

    def worker(self, name):
        worker = self.serve(name, "worker", self.address, "--nthreads", "1", "--no-nanny")
        wait_for(lambda: "Registered to" in self.log(name))
        return worker

    def run(self):
        # A relative folder: a worker that wrote to it would make one of its own.
        words = ["run", *STUDY, "backend=dask", f"backend.address={self.address}", "out=run"]
        return self.start("client", [*COMMAND, *words])

    def log(self, name):
        return (self.folder / name / "log").read_text("utf-8", errors="replace")

    @property
    def landed(self):
        return len(list(self.folder.glob("client/run/trials/*.json")))


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as stack:
        yield Cluster(tmp_path, stack)


def test_a_dask_cluster_that_loses_a_worker(cluster, tmp_path, local):
    workers, run = [cluster.worker(name) for name in "ab"], cluster.run()
    wait_for(lambda: cluster.landed >= 6 or run.poll() is not None)
    workers[0].kill()
    assert cluster.landed < 42
    assert run.wait(timeout=180) == 0
    assert (tmp_path / "client/run/predictions.csv").read_bytes() == local
    assert not list(tmp_path.glob("[ab]/run"))


def test_a_run_waits_for_its_one_worker_and_leaves_the_fitting_to_it(cluster, tmp_path, local):
    run = cluster.run()
    wait_for(lambda: "Waiting for a Dask worker" in cluster.log("client") or run.poll())
    assert cluster.landed == 0 and run.poll() is None
    cluster.worker("late")
    assert run.wait(timeout=180) == 0
    assert (tmp_path / "client/run/predictions.csv").read_bytes() == local
    with Client(cluster.address) as client:
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= 42


def test_a_lost_scheduler_fails_no_trial(cluster, tmp_path, local):
    cluster.worker("a")
    run = cluster.run()
    wait_for(lambda: cluster.landed >= 2 or run.poll() is not None)
    cluster.scheduler.kill()
    assert run.wait(timeout=180) == 1 and "repro resume run" in cluster.log("client")
    assert "Traceback" not in cluster.log("client")
    assert shell("resume", tmp_path / "client/run", "backend=local").returncode == 0
    assert (tmp_path / "client/run/predictions.csv").read_bytes() == local


def test_a_local_dask_cluster(tmp_path, local):
    done = shell("run", *STUDY, "backend=dask", f"out={tmp_path}")
    assert done.returncode == 0 and (tmp_path / "predictions.csv").read_bytes() == local


@needs_submitit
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


def test_a_launcher_is_refused_on_windows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(InputError, match="does not work on Windows"):
        launcher.checked(["hydra/launcher=submitit_local"])


@pytest.fixture
def slurm(tmp_path, monkeypatch):
    """Stand-ins for its commands. `sbatch` keeps each script that it gets, and rejects it."""
    (tmp_path / "bin").mkdir()
    for name in ("sbatch", "srun"):
        script = f'#!/bin/sh\ncp "$1" "{tmp_path}/script"\necho "invalid partition" >&2\nexit 1\n'
        (tmp_path / "bin" / name).write_text(script)
        (tmp_path / "bin" / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    return tmp_path / "script"


@needs_submitit
def test_a_rejected_sweep_can_be_sent_elsewhere_or_finished_here(tmp_path, slurm):
    keys = "hydra/launcher: submitit_slurm\nhydra.launcher.partition: a\nseed: 0,1\n"
    keys += 'hydra.launcher.setup: ["source ~/env/bin/activate"]\nhydra.launcher.qos: x,y\n'
    keys += "hydra.launcher.additional_parameters: {mail-type: END}\n"
    (tmp_path / "e.yaml").write_text(f"{keys}hydra.launcher.cpus_per_task: 3\n")
    words = ["-m", "experiment=e.yaml", "dataset=slump", "models=[MLR]", *NO_FIGURES, "out=s"]
    done = shell("run", *words, cwd=tmp_path)
    assert done.returncode == 1 and "invalid partition" in done.stderr
    assert "repro resume s backend=local" in done.stderr
    assert not list(tmp_path.rglob("*.pkl"))
    script = slurm.read_text()
    assert "--partition=a" in script and "--cpus-per-task=3" in script
    assert all(own in script for own in ("\nsource ~/env/bin/activate\n", "=x,y", "-type=END"))
    assert script.index("export SRUN_CPUS_PER_TASK=3") < script.index("\nsrun")

    assert shell("resume", "s", "hydra.launcher.partition=b", cwd=tmp_path).returncode == 1
    assert "--partition=b" in slurm.read_text() and "--cpus-per-task=3" in slurm.read_text()

    slurm.unlink()
    shutil.copytree(tmp_path / "s", tmp_path / "copy")
    assert shell("resume", "copy", "hydra/launcher=submitit_local", cwd=tmp_path).returncode == 0
    assert shell("resume", "s", "backend=local", cwd=tmp_path).returncode == 0
    assert not slurm.exists() and (tmp_path / "s/tables/sweep_summary.csv").exists()


@needs_submitit
def test_a_job_that_runs_out_of_time_fails_no_trial(tmp_path, local):
    words = ["run", "-m", *STUDY[:-1], "model.hidden=20,21", "hydra/launcher=submitit_local"]
    words += ["hydra.launcher.cpus_per_task=1", "hydra.launcher.timeout_min=5", "out=s"]
    run = psutil.Popen([*COMMAND, *words], cwd=tmp_path, stderr=subprocess.PIPE, text=True)

    def landed():
        return len(list(tmp_path.glob("s/000*/trials/*.json")))

    for _ in range(4):  # the local launcher starts a job again three times
        enough = landed() + 3
        wait_for(lambda enough=enough: landed() >= enough)
        (job,) = (
            own
            for own in psutil.process_iter(["open_files"])
            if any(f"{tmp_path}/s/000_" in file.path for file in own.info["open_files"] or ())
        )
        assert not job.children()  # one core, so no workers
        job.send_signal(signal.SIGUSR2)  # Slurm's warning that the time is up
        job.wait(60)
    said = run.communicate(timeout=120)[1]
    assert run.returncode == 1 and "ran out of time" in said and "000_hidden-20" in said
    assert not any(json.loads(own.read_text())["error"] for own in tmp_path.glob("s/*/trials/*"))
    assert shell("resume", "s", "backend=local", cwd=tmp_path).returncode == 0
    assert (tmp_path / "s/000_hidden-20/predictions.csv").read_bytes() == local


@needs_submitit
def test_a_stop_names_the_jobs_that_slurm_still_has(tmp_path, slurm):
    (tmp_path / "bin/sbatch").write_text("#!/bin/sh\necho Submitted batch job 77\n")
    words = ["run", "-m", "dataset=slump", "seed=0,1", "hydra/launcher=submitit_slurm", "out=s"]
    run = subprocess.Popen([*COMMAND, *words], cwd=tmp_path, stderr=subprocess.PIPE, text=True)
    wait_for(lambda: list(tmp_path.glob("s/launcher/.submitit/77_1/*")) or run.poll())
    run.terminate()
    assert "scancel 77." in run.communicate(timeout=60)[1]
