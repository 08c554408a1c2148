"""Calls fanned out through joblib: to processes on this machine, or to a Dask cluster."""

import gc
import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, parallel_config
from joblib.externals.loky import BrokenProcessPool

from repro.config.schema import Backend
from repro.errors import InputError

T = TypeVar("T")
_CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Workers:
    jobs: int
    # The errors that mean a worker died, as against a call that failed.
    deaths: tuple[type[BaseException], ...] = (BrokenProcessPool,)
    options: dict[str, Any] = field(
        default_factory=lambda: {
            "backend": "loky",
            "initializer": _serve,
            "initargs": (os.getpid(),),
            "max_nbytes": None,
        }
    )

    def each(self, calls: Sequence[Callable[[], T]], receive: Callable[[T], None]) -> None:
        """Hand each result to `receive` as it lands. An exception there stops all the workers."""
        if not calls:
            return
        with parallel_config(**self.options), warnings.catch_warnings():
            warnings.filterwarnings("ignore", message=".*tasks.*(cancelled|not used)")
            warnings.filterwarnings("ignore", message="A worker stopped")  # joblib replaces it
            run = Parallel(self.jobs, return_as="generator_unordered", batch_size=1)
            with closing(run((call, (), {}) for call in calls)) as results:
                for result in results:
                    receive(result)


def local_workers(jobs: int | None) -> Workers:
    return Workers(jobs or cpu_count())


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(50_000)  # by default, a tenth of start-up and drawing goes to collecting

    def watch() -> None:
        while os.name == "nt" or os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def open_workers(backend: Backend, jobs: int | None) -> Iterator[Workers]:
    if backend.name == "local":
        yield local_workers(jobs)
        return
    from distributed import Client, KilledWorker, LocalCluster  # an optional extra

    with ExitStack() as stack:
        # Without a host, Dask probes an outside address to find its own.
        cluster = backend.address or stack.enter_context(
            LocalCluster(
                n_workers=jobs or cpu_count(),
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False},
            )
        )
        try:
            stack.enter_context(Client(cluster, timeout=_CONNECT_SECONDS))
        except (OSError, ValueError):
            raise InputError(f"No Dask scheduler answers at {backend.address}.") from None
        yield Workers(-1, (KilledWorker,), {"backend": "dask"})
