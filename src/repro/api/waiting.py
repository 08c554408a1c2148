"""Early word of a long wait, with the keys that would shorten it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from statistics import fmean

from repro.api.progress import Listener, Progress
from repro.config.schema import Study
from repro.study.forecast import Forecast
from repro.study.workers import Workers

_LONG, _TICK = 240, 2  # seconds: a wait that is worth a warning, and the time between forecasts
_HOURS_FROM = 5400  # seconds
_FEW_SEEDS = _FEW_FOLDS = 3
_CUT = 4  # a shorter search has this many times fewer evaluations


class Warnings:
    """One of these serves all the points of a batch, so that nothing is said for each."""

    def __init__(self, progress: Listener, points: int = 1, fewer_points: str = "") -> None:
        self._progress, self._later_points, self._fewer_points = progress, points - 1, fewer_points
        self._point_seconds: list[float] = []
        self._longest: float = _LONG
        self._had_workers = True

    @contextmanager
    def watching(self, study: Study, forecast: Forecast, workers: Workers) -> Iterator[None]:
        ended = threading.Event()

        def watch() -> None:
            while not ended.wait(_TICK):
                with suppress(OSError):  # a lost scheduler is reported where trials are awaited
                    count = workers.count
                    forecast.passed(_TICK, count)
                    self.give(study, forecast, count)

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            ended.set()

    def give(self, study: Study, forecast: Forecast, workers: int) -> None:
        if self._had_workers and not workers:
            self._warn(
                f"Waiting for a Dask worker to join {study.backend.address or 'the cluster'}. To "
                "work here instead, press Ctrl-C and resume with backend=local."
            )
        self._had_workers = bool(workers)
        if workers and (left := forecast.work_left()):
            busy = min(workers, max(forecast.trials_left, 1))
            whole_point = sum(left.values()) + forecast.work_done()
            seconds = (sum(left.values()) + self._later_points * whole_point) / busy
            self._warn_if_long(seconds, [*_shorter_fitting(study, max(left, key=left.__getitem__))])

    def point_ended(self, study: Study, seconds: float) -> None:
        """This counts the drawing too. The first point is left out, since it starts the workers."""
        self._point_seconds.append(seconds)
        if usual := self._point_seconds[1:]:
            remedies = ["analyses=[] for fewer figures", *_fewer_seeds(study)]
            self._warn_if_long(self._later_points * fmean(usual), remedies)
        self._later_points -= 1

    def _warn_if_long(self, seconds: float, remedies: list[str]) -> None:
        if seconds <= self._longest:
            return
        self._longest = 3 * seconds  # the forecast grows as slower models land
        if self._later_points:
            remedies.append(self._fewer_points)
        is_hours = seconds >= _HOURS_FROM
        span = f"{seconds / 3600:.0f} hours" if is_hours else f"{seconds / 60:.0f} minutes"
        self._warn(
            f"This will take about {span} more, or longer. To shorten it, press Ctrl-C and run "
            f"again with {', or '.join([*remedies, 'budget=smoke for a first look'])}."
        )

    def _warn(self, message: str) -> None:
        self._progress(Progress("fitting", message=message, is_warning=True))


def _fewer_seeds(study: Study) -> list[str]:
    return [f"seeds={_FEW_SEEDS} (now {study.seeds})"] if study.seeds > _FEW_SEEDS else []


def _shorter_fitting(study: Study, slowest: str) -> Iterator[str]:
    yield from _fewer_seeds(study)
    search = study.member(slowest).search
    key = "evaluations" if search.get("evaluations") else "iterations"
    if search.get(key, 0) >= _CUT:
        yield f"optimizer.{key}={search[key] // _CUT} (now {search[key]})"
    if len(study.models) > 1:
        yield f"models=[...] without {slowest}, the slowest"
    if (study.split.folds or 0) > _FEW_FOLDS:
        yield f"split.folds={_FEW_FOLDS} (now {study.split.folds})"
    if len(study.cases) > 1:
        yield f"cases=[{list(study.cases)[-1]}]"
