import numpy as np
import pandas as pd
import pytest
from helpers import mixes

from repro.data.load import load_table

RNG = np.random.default_rng(0)


def load(table, tmp_path):
    table.to_csv(tmp_path / "t.csv", index=False)
    return load_table(tmp_path / "t.csv", "fc")


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("extra", [["Density"], ["Density", "Mass", "Ft"]])
def test_inputs_measured_on_each_specimen_do_not_part_a_mix(extra, seed, tmp_path):
    table, rng = mixes(), np.random.default_rng(seed)
    for name in extra:
        table.insert(4, name, rng.normal(2400, 30, 90).round(-1))
    table = load(table, tmp_path)
    assert table.groups == list(np.arange(90) // 3)
    assert "Density" in " ".join(table.notes)


def test_unrelated_rows_with_ages_are_not_taken_for_series(tmp_path):
    table = pd.DataFrame(RNG.integers(0, 6, (120, 5)), columns=list("abcde"))
    table = table.assign(Age=RNG.choice([7, 28, 90], 120), fc=RNG.random(120))
    assert len(set(load(table, tmp_path).groups)) > 110


def test_a_column_called_sample_can_be_a_category(tmp_path):
    table = mixes()
    table.insert(0, "Sample", ["cube", "cylinder"] * 45)
    assert "Sample" in load(table, tmp_path).inputs
