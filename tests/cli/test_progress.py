import itertools
from types import SimpleNamespace

import pytest
from helpers import NO_FIGURES, study_of

from repro.api import waiting
from repro.cli.console import Display
from repro.cli.main import main
from repro.config.resolve import build
from repro.config.typed import parse
from repro.models import tuning
from repro.study import plan
from repro.study.fit import Fit
from repro.study.forecast import Forecast
from repro.study.trial import Task, foresee


@pytest.fixture
def study():
    return study_of("dataset=slump", "models=[RF-GWO,MLR]", "seeds=10")


def trials_of(study):
    return [*plan.final_trials(study, {}), *plan.main_trials(study, {})]


def test_landed_trials_foretell_the_rest_once(study, capsys):
    trials, notices = trials_of(study), waiting.Warnings(Display())
    forecast = Forecast(trials)
    forecast.landed(Fit(trials[0], worked=120))
    forecast.landed(Fit(trials[1], worked=1))
    assert forecast.work_left() == {"RF-GWO": 1200, "MLR": 10}
    notices.give(study, forecast, 8)
    assert not capsys.readouterr().out
    for _ in range(2):
        notices.give(study, forecast, 2)
    (said,) = capsys.readouterr().out.splitlines()
    assert "about 10 minutes" in said and "seeds=3 (now 10)" in said and "without RF-GWO" in said
    assert f"optimizer.evaluations={study.models['RF-GWO'].search['evaluations'] // 4}" in said


def test_a_slow_first_trial_need_not_end_first(study):
    forecast = Forecast(trials_of(study))
    forecast.passed(25, 1)
    assert forecast.work_left() == {}  # it may only be compiling
    forecast.passed(25, 1)
    assert forecast.work_left() == {"RF-GWO": 20 * 11}


def test_a_sweep_counts_its_later_points(study, capsys):
    trials, notices = trials_of(study), waiting.Warnings(Display(), 60, "fewer points")
    forecast = Forecast(trials)
    forecast.landed(Fit(trials[0], worked=20))
    notices.give(study, forecast, 2)
    assert "This will take about 2 hours" in capsys.readouterr().out


def test_a_sweep_that_is_slow_to_draw(study, capsys):
    notices = waiting.Warnings(Display(), 202, "fewer points")
    notices.point_ended(study, 30)
    assert not capsys.readouterr().out
    notices.point_ended(study, 3)
    said = capsys.readouterr().out
    assert "about 10 minutes" in said and "analyses=[]" in said


def test_a_search_is_foreseen_before_it_ends(monkeypatch):
    study, data = build(parse(["dataset=slump", "models=[KNN-GWO]", "optimizer.evaluations=400"]))
    trial, clock = trials_of(study)[0], itertools.count(step=3)
    monkeypatch.setattr(tuning, "time", SimpleNamespace(perf_counter=lambda: next(clock)))
    forecast = Forecast([trial])
    forecast.foreseen(*foresee(Task.of(study, trial), data.table))
    assert forecast.work_left() == {"KNN-GWO": 400 * 3}
    forecast = Forecast([trial, trial])
    forecast.foreseen("KNN-GWO", 600)
    forecast.landed(Fit(trial, worked=7))
    assert forecast.work_left() == {"KNN-GWO": 7}


@pytest.mark.parametrize("longest", [0.01, 240])
def test_a_run_says_so_only_if_it_is_long(tmp_path, monkeypatch, capsys, longest):
    monkeypatch.setattr(waiting, "_LONG", longest)
    monkeypatch.setattr(waiting, "_TICK", 0.02)
    assert main(["run", "dataset=slump", "models=[ELM-GWO]", *NO_FIGURES, f"out={tmp_path}"]) == 0
    assert ("To shorten it" in capsys.readouterr().out) == (longest < 1)
