"""Handing a sweep's points to Hydra's submitit launcher, for Slurm or for its local mode."""

import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from hydra import compose, initialize_config_dir
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.core.plugins import Plugins
from hydra.errors import HydraException
from hydra.experimental.callback import Callback
from hydra.types import HydraContext
from omegaconf import DictConfig

from repro.config.feasible import require
from repro.config.typed import LAUNCHER
from repro.errors import InputError, unknown
from repro.resources import CONF

_LAUNCHERS = ("submitit_slurm", "submitit_local")
_SHARED = ("timeout_min", "cpus_per_task", "mem_gb", "name")


def checked(words: Sequence[str]) -> list[str]:
    """The launcher's words. A later one replaces an earlier, and another launcher all its own."""
    if sys.platform == "win32":  # submitit talks to its jobs by signals that Windows lacks
        raise InputError(
            f"{LAUNCHER} does not work on Windows. Leave it out to run the sweep on this computer, "
            "or resume a sweep with backend=local."
        )
    given: dict[str, str] = {}
    for word in words:
        key = word.lstrip("+").partition("=")[0]
        if key == LAUNCHER and given.get(key, word) != word:
            given = {kept: given[kept] for kept in given if kept.rpartition(".")[2] in _SHARED}
        given[key] = f"++{word.lstrip('+')}" if "additional_parameters" in key else word
    name = given.get(LAUNCHER, "").partition("=")[2]
    if name not in _LAUNCHERS:
        raise unknown(LAUNCHER, name, _LAUNCHERS)
    require("hydra_plugins.hydra_submitit_launcher", "slurm", f"{LAUNCHER}={name}")
    with _configuration(list(given.values())):
        return list(given.values())


@contextmanager
def _configuration(overrides: list[str]) -> Iterator[DictConfig]:
    with initialize_config_dir(str(CONF), job_name="repro", version_base="1.3"):
        try:
            config = compose("launch", overrides, return_hydra_config=True)
        except HydraException as error:
            cause = str(error).splitlines()[0]
            raise InputError(f"Hydra refuses the launcher's keys: {cause}") from None
        yield config


def launch(
    words: list[str], logs: Path, count: int, job: Callable[[int, int | None], Any]
) -> list[str]:
    """Run `job(number, cores)` for each number below `count`; the causes of any that failed."""
    folder = QuotedString(str(logs.resolve()), Quote.single).with_quotes()
    with _configuration([*words, f"hydra.sweep.dir={folder}"]) as config:
        asked = config.hydra.launcher
        cores = asked.cpus_per_task
        if cores and "setup" in asked:
            # Since Slurm 22.05, srun does not take the count over from sbatch.
            asked.setup = [f"export SRUN_CPUS_PER_TASK={cores}", *(asked.setup or [])]

        def task(point: DictConfig) -> None:
            with _time_limit():
                job(point.number, cores)

        context = HydraContext(GlobalHydra.instance().config_loader(), cast(Any, Callback()))
        launcher = Plugins.instance().instantiate_launcher(
            hydra_context=context, task_function=task, config=config
        )
        try:
            returns = launcher.launch([[f"number={k}"] for k in range(count)], initial_job_idx=0)
        except RuntimeError as error:  # submitit's errors, such as a missing Slurm or a lost job
            return [str(error).strip().splitlines()[0]]
        except KeyboardInterrupt:
            sent = sorted(file.parent.name for file in logs.glob(".submitit/*/*_submission.sh"))
            note = f"Slurm goes on with its jobs: let them end, or run scancel {' '.join(sent)}."
            raise KeyboardInterrupt(note if sent else "") from None
        finally:
            # How submitit talked to the jobs that have ended, and to those that it never sent.
            ended = [file.parent for file in logs.glob(".submitit/*/*_result.pkl")]
            for place in (logs / ".submitit", *ended):
                for message in place.glob("*.pkl"):
                    message.unlink()
    faults = []
    for returned in returns:
        try:
            _ = returned.return_value  # it raises what the job raised
        except Exception as error:
            faults.append(str(error) or repr(error))
    return faults


class _OutOfTime(BaseException):
    """Not an `Exception`, or it would pass for the failure of the trial that it interrupts."""


@contextmanager
def _time_limit() -> Iterator[None]:
    from submitit import JobEnvironment

    warning = signal.Signals[f"SIG{JobEnvironment.USR_SIG}"]
    requeue_or_raise = cast(Any, signal.getsignal(warning))

    def stop(*caught: Any) -> None:
        try:
            requeue_or_raise(*caught)
        except Exception:
            raise _OutOfTime from None

    signal.signal(warning, stop)
    try:
        yield
    except _OutOfTime:
        raise TimeoutError("a job ran out of time; hydra.launcher.timeout_min gives more") from None
