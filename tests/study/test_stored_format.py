"""Run folders as earlier releases wrote them. Never regenerate them.

`format_1` has each kind of saved model. `format_1_folds.zip` is a whole folder with folds, claims
and a column formatted as percent, and what that release predicted from it. `format_2.zip` has
a run with a log target, its predictions, and a sweep.
"""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from repro import load_model

STORED = Path(__file__).with_name("format_1")
EXPECTED = pd.read_csv(STORED / "expected.csv")


@pytest.mark.parametrize("name", ["ELM-GWO", "GP", "LSTM", "KNN"])
def test_its_models_predict_as_they_did(name):
    assert list(load_model(STORED, name).predict(EXPECTED, 0.5)["predicted"]) == pytest.approx(
        list(EXPECTED[name])
    )


def test_its_report_is_rebuilt_with_the_same_scores(tmp_path, repro):
    folder = shutil.copytree(STORED, tmp_path / "run")
    assert repro("report", folder, "jobs=1")[0] == 0
    old, new = (pd.read_csv(path / "tables/scores.csv") for path in (STORED, folder))
    pd.testing.assert_frame_equal(new[old.columns], old)


@pytest.fixture
def folds(tmp_path):
    shutil.unpack_archive(STORED.with_name("format_1_folds.zip"), tmp_path)
    return tmp_path / "run"


def test_it_verifies_and_predicts_alike_after_each_command(folds, repro):
    expected, ends = pd.read_csv(folds.parent / "predicted.csv"), ["predicted", "lower", "upper"]
    for command in ("verify", "report", "resume"):
        assert repro(command, folds, "jobs=1")[0] == 0
        assert repro("verify", folds, "refit=0")[0] == 0
        pd.testing.assert_frame_equal(
            load_model(folds).predict(expected, 0.8)[ends], expected[ends]
        )
    assert (folds / "tables/scores_folds.csv").exists()


def test_a_lost_trial_is_fitted_again(folds, repro):
    (folds / "trials/all_MLR_seed1_fold2.json").unlink()
    assert repro("verify", folds, "refit=0")[0] == 1
    assert repro("resume", folds, "jobs=1")[0] == repro("verify", folds, "refit=0")[0] == 0


def test_older_tables_are_checked_by_checksum_and_its_predictions_in_full(folds, repro):
    assert "Its tables were made by older rules" in repro("verify", folds)[1]
    for name in ("tables/claims.csv", "predictions.csv"):
        (folds / name).write_text((folds / name).read_text("utf-8").replace("1", "2"), "utf-8")
    status, printed = repro("verify", folds)
    assert status == 1 and "tables/claims.csv does not match its checksum" in printed
    assert "predictions.csv, line" in printed


def test_a_percentage_is_still_the_fraction_that_it_learned(folds):
    rows = pd.read_csv(folds.parent / "predicted.csv")
    shown = rows.assign(Ash=[f"{100 * share:g}%" for share in rows["Ash"]])
    assert list(load_model(folds).predict(shown)["predicted"]) == pytest.approx(
        list(rows["predicted"])
    )


@pytest.fixture
def second(tmp_path):
    shutil.unpack_archive(STORED.with_name("format_2.zip"), tmp_path)
    return tmp_path


def test_format_2_verifies_and_predicts_alike_after_each_command(second, repro):
    expected, ends = pd.read_csv(second / "predicted.csv"), ["predicted", "lower", "upper"]
    for command in ("verify", "report", "resume"):
        for name in ("logged", "sweep"):
            assert repro(command, second / name, "jobs=1")[0] == 0
            status, printed = repro("verify", second / name, "jobs=1")
            assert status == 0 and "Refitted 0 of" in printed and "An earlier release" in printed
        again = load_model(second / "logged").predict(expected, 0.8)
        pd.testing.assert_frame_equal(again[ends], expected[ends], atol=0)
    assert not list(second.rglob("*(edited*"))


def test_format_2_keeps_its_squared_correlation_under_the_new_name(second, repro):
    old = pd.read_csv(second / "logged/tables/scores.csv")
    repro("report", second / "logged", "jobs=1")
    new = pd.read_csv(second / "logged/tables/scores.csv")
    assert list(new["CC2"]) == pytest.approx(list(old["R2"]))
    assert list(new["R2"]) == list(new["NS"]) == pytest.approx(list(old["NS"]))
