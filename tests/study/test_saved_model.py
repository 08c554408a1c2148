"""Intervals, the floor at zero and the domain."""

import numpy as np
import pandas as pd
import pytest
from helpers import CASES, ROOT, fitted, keys_for, mixes

from repro import load_model
from repro.prediction.domain import Domain
from repro.prediction.intervals import Intervals


def saved(tmp_path, table, target, model="mlr", *more_keys):
    keys = [*keys_for(table, tmp_path / "t.csv", target), *more_keys]
    return load_model(fitted(tmp_path / "run", *keys, f"model={model}", "analyses=[]").path)


def coverage_by_third(predicted, covered):
    return [covered[third].mean() for third in np.array_split(np.argsort(predicted), 3)]


@pytest.mark.parametrize(
    "scatter", [lambda p: 0.2 * p, lambda p: np.ones_like(p), lambda p: 1 / (1 + p)]
)
def test_each_third_is_covered_however_the_errors_grow(scatter):
    rng, found = np.random.default_rng(0), []
    for _ in range(40):
        predicted = rng.lognormal(0, 1, 1200)
        errors = abs(scatter(predicted) * rng.normal(size=1200))
        intervals = Intervals.calibrated(predicted[:200], errors[:200], np.arange(200), 200)
        covered = errors[200:] <= intervals.margins(predicted[200:], 0.9)
        found.append([*coverage_by_third(predicted[200:], covered), covered.mean()])
    *thirds, whole = np.mean(found, axis=0)
    assert thirds == pytest.approx([0.9] * 3, abs=0.03) and 0.895 < whole < 0.92


def test_few_mixes_give_the_plain_conformal_interval():
    errors = np.arange(1.0, 20)  # of 19 errors, the 18th is the 90% bound
    intervals = Intervals.calibrated(errors, errors, errors // 3, 19)
    assert list(intervals.margins(errors[:2], 0.9)) == [18, 18]


@pytest.mark.parametrize("rows", [40, 80])
def test_a_small_skewed_table_is_covered_in_each_third(rows):
    rng, found = np.random.default_rng(0), []
    for _ in range(40):
        predicted = rng.lognormal(0, 1, 600)
        errors = abs((0.02 + 0.2 * predicted) * rng.normal(size=600))
        intervals = Intervals.calibrated(predicted[:rows], errors[:rows], np.arange(rows), rows)
        covered = errors[rows:] <= intervals.margins(predicted[rows:], 0.9)
        found.append(coverage_by_third(predicted[rows:], covered))
    assert np.mean(found, axis=0) == pytest.approx([0.9] * 3, abs=0.04)


def test_a_skewed_table_is_covered_in_each_third(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"d": rng.lognormal(5, 0.5, 2400), "fc": rng.uniform(20, 80, 2400)})
    table["V"] = table["d"] ** 1.6 * table["fc"] ** 0.4 / 50 * rng.lognormal(0, 0.15, 2400)
    back = saved(tmp_path, table[:400], "V", "gb").predict(table[400:])
    covered = table["V"][400:].between(back["lower"], back["upper"]).to_numpy()
    assert all(0.82 < share < 0.97 for share in coverage_by_third(back["predicted"], covered))


def test_nothing_is_below_zero_unless_the_target_can_be(tmp_path):
    table = pd.read_csv(CASES / "negative_strength.csv")
    back = saved(tmp_path, table, "UCS", "mlr", "preprocess.target=plain").predict(table)
    assert back[["predicted", "lower"]].min().tolist() == [0, 0] and back["upper"].min() > 0
    assert "less than 0 for 12 of the rows" in back.attrs["notes"][0]
    (tmp_path / "signed").mkdir()
    signed = table.assign(UCS=table["UCS"] - 3)
    assert saved(tmp_path / "signed", signed, "UCS").predict(table)["predicted"].min() < -3


def test_a_mix_that_fills_too_little_is_out_of_the_domain(tmp_path):
    table = pd.read_csv(ROOT / "datasets/concrete.csv")
    model = saved(tmp_path, table, "Strength")
    light = [[284, 94, 10, 151, 1, 884, 746, 28], [123, 171, 0, 215, 0, 859, 726, 28]]
    assert not model.predict(pd.DataFrame(light, columns=model.inputs))["in_domain"].any()
    assert model.predict(table)["in_domain"].all()


@pytest.mark.parametrize("seed", range(5))
def test_fractions_must_sum_as_they_did_and_new_ones_that_do_pass(seed):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame((100 * rng.dirichlet([6] * 4, 400)).round(1), columns=list("abcd"))
    rows["depth"] = rng.lognormal(size=400)
    known, new = rows[:200], rows[200:]
    assert np.mean([not doubt for doubt in Domain(known, np.arange(200)).doubts(new)]) > 0.9
    short = Domain(known, np.arange(200)).doubts(new * [0.96, 0.96, 0.96, 0.96, 1])
    assert all(short) and "a + b + c + d = 96, but the training rows total 99.9 to" in " ".join(
        short
    )


def test_inputs_that_share_nothing_raise_no_doubt_of_balance():
    table = mixes(60).astype({"Age": float, "Type": object}).iloc[:, :4]
    assert "balance" not in " ".join(Domain(table[:90], np.arange(90) // 3).doubts(table[90:]))
