from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, keys_for, mixes, results_of, third_party

from repro.analysis.comparison import comparisons
from repro.config.resolve import build
from repro.config.typed import parse
from repro.report.conclusion import conclusion
from repro.study import plan
from repro.study.fit import Trial
from repro.study.trial import Task, run_trial

EVERY_KIND = "models=[ELM-GWO,SVR-PSO,ANN-GA,ELM,SVR,ANN,DNN,LSTM,KNN,MLR,GP,GB,MEAN]"


def with_other_test_rows(study, table, seed):
    frame, test = table.frame.copy(), study.split.subsets(table, seed, 0) == 2
    for name in [*table.numeric_inputs, table.target]:
        frame.loc[test, name] = np.random.default_rng(len(name)).uniform(-1e3, 1e4, test.sum())
    for name in set(table.inputs) - set(table.numeric_inputs):
        frame.loc[test, name] = "never seen"
    return replace(table, frame=frame), test


def fits_on(study, table):
    fits = {}
    for _stage in range(2):
        trials = [t for t in plan.trials_so_far(study, table, fits) if t.rows != "all"]
        fits |= {t: run_trial(Task.of(study, t), table) for t in trials if t not in fits}
    assert not any(fit.error for fit in fits.values())
    return fits


def learned_from_test_rows(*words):
    study, data = build(parse([*words, "budget=smoke", "seeds=1", "analyses=[]"]))
    changed, test = with_other_test_rows(study, data.table, 0)
    before, after = fits_on(study, data.table), fits_on(study, changed)

    def state(fit):
        return fit.inputs, fit.tuned, fit.predictor, list(fit.history), list(fit.predicted[~test])

    return {t: state(fit) for t, fit in before.items()} != {
        t: state(fit) for t, fit in after.items()
    }


@pytest.mark.parametrize("paper", ["metakaolin", "flyash", "soil", "eggshell"])
@pytest.mark.slow
def test_fair_models_do_not_change_with_the_test_rows(paper):
    assert not learned_from_test_rows(f"paper={paper}", "protocol=fair")


def test_nor_do_filled_gaps_categories_or_chosen_neurons(tmp_path):
    table = mixes()
    table.loc[::7, "Sand"] = np.nan
    keys = keys_for(table, tmp_path / "t.csv")
    assert not learned_from_test_rows(
        *keys, "dataset.missing=impute", EVERY_KIND, "model.hidden=[3,6]"
    )


def test_the_published_protocol_does_see_them():
    assert learned_from_test_rows("paper=flyash", "models=[ELM]")


def test_a_trial_depends_on_its_name_alone(tmp_path):
    common = ["paper=metakaolin", "budget=smoke", "analyses=[]"]
    among = results_of(tmp_path / "a", *common, "models=[KNN,ELM-HHO,ELM-GWO]", "seeds=3")
    alone = results_of(
        tmp_path / "b", *common, "models=[ELM-GWO]", "cases=[C2]", "seed=2", "seeds=1"
    )
    same = next(fit for fit in among.fits if fit.trial == Trial("C2", "ELM-GWO", 2))
    assert same.predicted.tolist() == alone.fits[0].predicted.tolist()
    splits = {(fit.trial.seed, fit.subsets.tobytes()) for fit in among.fits}
    assert len(splits) == len({split for _, split in splits}) == 3


@pytest.mark.parametrize("split", ["holdout", "kfold"])
def test_no_mix_is_on_both_sides(tmp_path, split):
    path = third_party("data/mk_mortar.xlsx")
    results = results_of(
        tmp_path,
        f"dataset.path={path}",
        "dataset.target=CS (Mpa)",
        "model=mlr",
        f"split={split}",
        "analyses=[]",
    )
    mix = results.table.frame.groupby(["Dia", "MK/B", "W/B", "B/S"]).ngroup()
    assert all(
        set(mix[fit.rows("test")]).isdisjoint(mix[fit.rows("train")]) for fit in results.fits
    )


def test_the_users_own_test_rows(tmp_path):
    table = mixes().assign(Set=["train"] * 60 + ["test"] * 30)
    results = results_of(
        tmp_path / "run",
        *keys_for(table, tmp_path / "t.csv"),
        "split=column",
        "models=[MLR,MEAN]",
        "analyses=[]",
    )
    assert {tuple(np.flatnonzero(fit.rows("test"))) for fit in results.fits} == {
        tuple(range(60, 90))
    }
    row = comparisons(results).iloc[0]
    assert 0 < row["low"] < row["difference"] < row["high"]  # although no seed differs


def test_the_fold_that_tests_best_serves_every_model(tmp_path):
    results = results_of(tmp_path, "paper=soil", "budget=smoke", "models=[KNN,MLR]", "seeds=3")
    assert len(results.contests) == 12
    for fit in results.fits:
        rivals = [other for other in results.contests if other.trial.seed == fit.trial.seed]
        best = max(rivals, key=lambda other: results.sample(other, "test").score("R2"))
        assert fit.subsets.tolist() == best.subsets.tolist() and fit.rows("test").sum() == 172


@pytest.mark.parametrize(("protocol", "subset"), [("published", "test"), ("fair", "validation")])
def test_the_best_topology_serves_every_network(tmp_path, protocol, subset):
    results = results_of(
        tmp_path,
        "paper=eggshell",
        "budget=smoke",
        "models=[ANN-GA]",
        "seeds=1",
        f"protocol={protocol}",
    )
    best = min(results.contests, key=lambda fit: results.sample(fit, subset).score("MSE"))
    assert len(results.contests) == 12
    assert results.fits[0].settings["hidden"] == best.settings["hidden"]


def test_fair_budgets_are_spent_exactly(tmp_path):
    results = results_of(
        tmp_path, "paper=metakaolin", "protocol=fair", "budget=smoke", "cases=[C1]", "seeds=1"
    )
    assert {fit.evaluations[-1] for fit in results.fits if len(fit.evaluations)} == {24}


def test_a_gaussian_process_halves_the_papers_error_on_slump(tmp_path):
    results = results_of(tmp_path, "dataset=slump", "models=[GP,MLR,MEAN]", "analyses=[]")
    assert results.test_rmse.xs("GP", level="model").mean() <= 0.6
    assert "better than every other" in " ".join(conclusion(results))


@pytest.mark.slow
def test_nothing_beats_the_mean_on_shuffled_targets(tmp_path):
    table = pd.read_csv(ROOT / "datasets/slump.csv").iloc[:, [1, 2, 3, 4, 5, 6, 7, 10]]
    table.iloc[:, -1] = np.random.default_rng(0).permutation(table.iloc[:, -1])
    keys = keys_for(table, tmp_path / "t.csv", table.columns[-1])
    results = results_of(tmp_path / "run", *keys, "budget=smoke", "seeds=10", "analyses=[]")
    assert conclusion(results)[0].startswith("Nothing beats predicting the mean")


@pytest.mark.slow
def test_explanations_of_a_linear_model_follow_its_slopes(tmp_path):
    table = mixes().drop(columns="Type")
    table["fc (MPa)"] = 80 - 60 * table["w/c"] + 0.2 * table["Age"]
    results = results_of(
        tmp_path / "run",
        *keys_for(table, tmp_path / "t.csv"),
        "model=mlr",
        "seeds=1",
        "+analyses=[shap]",
    )
    (fit,) = results.fits
    curve, shap = fit.probes["partial_dependence"]["w/c"], fit.probes["shap"]
    assert np.diff(curve["mean"]) / np.diff(curve["grid"]) == pytest.approx(-60)
    assert (
        fit.probes["importance"]["Sand"] == pytest.approx(0, abs=1e-9)
        and fit.probes["importance"]["Age"] > 5
    )
    assert shap["base"] + np.sum([*shap["values"].values()], axis=0) == pytest.approx(
        fit.predicted[shap["rows"]]
    )
    assert np.polyfit(table["Age"][shap["rows"]], shap["values"]["Age"], 1)[0] == pytest.approx(0.2)


@pytest.mark.parametrize("steps", [2, 300])
def test_a_fit_that_is_cut_off_is_reported(tmp_path, monkeypatch, steps):
    monkeypatch.setattr("repro.models.gp._MOST_STEPS", steps)
    results = results_of(tmp_path, "dataset=slump", "models=[GP,MLR]", "seeds=2")
    said = [own for own in conclusion(results) if "step limit" in own]
    assert [own.partition(",")[0] for own in said] == ["In 3 fits of GP"] * (steps == 2)
