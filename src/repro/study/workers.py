"""Calls fanned out to processes on this machine, or to a Dask cluster."""

import logging
import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import psutil
from joblib import Parallel, cpu_count, parallel_config
from joblib.externals.loky import BrokenProcessPool

from repro.errors import InputError
from repro.garbage import collect_seldom

if TYPE_CHECKING:
    from repro.config.schema import Backend

T = TypeVar("T")
_CONNECT_SECONDS = 10
# Threads share the worker processes, the limits on BLAS and the warnings filters.
_ONE_AT_A_TIME = threading.RLock()


class WorkerDied(Exception):
    """As against a call that failed."""


class Workers(Protocol):
    @property
    def count(self) -> int:
        """How many calls run at once, just now."""

    def each(
        self, calls: Sequence[Callable[..., T]], receive: Callable[[T], None], *shared: Any
    ) -> None:
        """Call each with `shared`, and `receive` what it returns. An exception there stops all."""


@dataclass(frozen=True)
class _Local:
    count: int

    def each(
        self, calls: Sequence[Callable[..., T]], receive: Callable[[T], None], *shared: Any
    ) -> None:
        if calls:
            with self.started(calls, *shared) as results:
                for result in results:
                    receive(result)

    @contextmanager
    def started(self, calls: Sequence[Callable[..., T]], *shared: Any) -> Iterator[Iterator[T]]:
        """The results as they come. Leaving the block stops the calls that are still going."""
        config = parallel_config(
            "loky", initializer=_serve, initargs=(os.getpid(),), max_nbytes=None
        )
        with _ONE_AT_A_TIME, config, warnings.catch_warnings():
            warnings.filterwarnings("ignore", message=".*tasks.*(cancelled|not used)")
            warnings.filterwarnings("ignore", message="A worker stopped")  # joblib replaces it
            run = Parallel(self.count, return_as="generator_unordered", batch_size=1)
            try:
                with closing(run((call, shared, {}) for call in calls)) as results:
                    yield results
            except BrokenProcessPool as error:
                raise WorkerDied from error


@dataclass(frozen=True)
class _Cluster:
    """Calls wait on the scheduler for as long as it takes a worker to come."""

    client: Any

    @property
    def count(self) -> int:
        return sum(self.client.nthreads().values())

    def each(
        self, calls: Sequence[Callable[..., T]], receive: Callable[[T], None], *shared: Any
    ) -> None:
        from distributed import KilledWorker, as_completed

        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", message="Sending large graph")
            # Sent once. Unlike scattered data, it outlives the worker that holds it.
            held = [self.client.submit(_same, value, pure=False) for value in shared]
        waiting = as_completed(
            [self.client.submit(_called, call, *held, pure=False) for call in calls]
        )
        with ExitStack() as stack:
            stack.callback(waiting.clear)  # which cancels the rest
            for future in waiting:
                try:
                    result = future.result()
                except KilledWorker as error:
                    raise WorkerDied from error
                except Exception as error:  # a trial returns its own failure, so this is Dask's
                    raise OSError(
                        f"The Dask cluster could not run a trial: {error!r}. Its scheduler must "
                        "stay up, and it and its workers need this version of repro."
                    ) from None
                receive(result)


def _same(value: T) -> T:
    return value


def _called(call: Callable[..., T], *shared: Any) -> T:
    return call(*shared)


def local_workers(jobs: int | None) -> Workers:
    return _Local(jobs or cpu_count())


@contextmanager
def loading(jobs: int | None, *modules: str) -> Iterator[None]:
    """Have the local workers start and import `modules` while this process does something else."""
    workers = _Local(jobs or cpu_count())
    with workers.started([partial(_load, modules)] * workers.count) as done:
        try:
            yield
        finally:
            # Even after an error: joblib may print a traceback if it is stopped so soon.
            with suppress(BrokenProcessPool):
                list(done)


def _load(modules: Sequence[str]) -> None:
    for module in modules:
        import_module(module)


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_seldom()

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def open_workers(backend: "Backend", jobs: int | None) -> Iterator[Workers]:
    if backend.name == "local":
        yield local_workers(jobs)
        return
    from distributed import Client, LocalCluster  # an optional extra

    for name in ("distributed", "distributed.client"):  # we say in one line what went wrong
        logging.getLogger(name).setLevel(logging.CRITICAL)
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
            client = stack.enter_context(Client(cluster, timeout=_CONNECT_SECONDS))
        except (OSError, ValueError):
            raise InputError(
                f"No Dask scheduler answers at {backend.address}. Start it and use repro resume on "
                "this run's folder, which also takes another backend.address, or backend=local."
            ) from None
        yield _Cluster(client)
