"""`format_1` is a run folder as the first release wrote it. Never regenerate it."""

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
