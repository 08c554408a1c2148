"""Tables on which a plain reading of the scores or the intervals would mislead."""

import numpy as np
import pandas as pd
import pytest
from helpers import CASES, fitted, keys_for, results_of, study_of
from sklearn.metrics import r2_score

from repro import AutoRegressor, load_model
from repro.config.resolve import build
from repro.config.typed import parse
from repro.config.yaml_file import read_yaml
from repro.errors import InputError
from repro.prediction.intervals import Intervals
from repro.report.analyses import errors

DEFAULTS = CASES / "defaults"
MIXES = [f"dataset.path={DEFAULTS / 'mixes.csv'}", "dataset.target=fc"]
BIASED = [
    "model=formula",
    "model.expression=90 / 6 ** (Water / Cement) * Age / (4 + 0.85 * Age)",
]


def saved(folder, table, target, model="gp"):
    keys = keys_for(table, folder / "t.csv", target)
    return load_model(
        fitted(folder / "run", *keys, f"model={model}", "analyses=[]", "seeds=5").path
    )


@pytest.mark.parametrize("model", ["gp", "gb", "mlr"])
def test_an_age_between_3_and_28_days_is_outside_the_domain(model, tmp_path):
    known, new = (pd.read_csv(DEFAULTS / f"three_ages{end}.csv") for end in ("", "_new"))
    model = saved(tmp_path, known, "fc", model)
    back = model.predict(new)
    covered = new["fc"].between(back["lower"], back["upper"])
    assert not back["in_domain"].any() or covered.mean() > 0.8
    assert model.predict(known.assign(Age=28))["in_domain"].all()
    assert model.predict(known.assign(Age=27.5))["in_domain"].all()


@pytest.mark.parametrize(("model", "is_trusted"), [("gp", True), ("dt", False)])
def test_between_close_levels_a_smooth_model_is_trusted_and_steps_are_not(
    model, is_trusted, tmp_path
):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"w/c": rng.choice([0.3, 0.4, 0.5, 0.6], 120), "Sand": rng.uniform(600, 900, 120).round()}
    )
    table["fc"] = (110 / 6 ** table["w/c"] + table["Sand"] / 200 + rng.normal(0, 1, 120)).round(1)
    back = saved(tmp_path, table, "fc", model).predict(table.assign(**{"w/c": 0.45}))
    assert back["note"].str.contains("never tested between 0.4 and 0.5").any() != is_trusted


def test_a_permeability_is_positive_and_its_intervals_are_factors(tmp_path):
    known, new = (pd.read_csv(DEFAULTS / f"permeability{end}.csv") for end in ("", "_new"))
    back = saved(tmp_path, known, "k (m/s)", "gb").predict(new)
    assert back["lower"].min() > 0
    factors = back["upper"] / back["predicted"]
    assert list(back["predicted"] / back["lower"]) == pytest.approx(list(factors))
    assert factors.max() < 5
    covered = new["k (m/s)"].between(back["lower"], back["upper"])
    is_small = new["k (m/s)"] < new["k (m/s)"].median()
    assert covered[is_small].mean() > 0.8 and covered[~is_small].mean() > 0.8


def test_only_a_wide_target_is_logged_and_the_user_may_say_otherwise():
    wide = [f"dataset.path={DEFAULTS / 'permeability.csv'}", "dataset.target=k"]
    assert study_of(*wide).preprocess.target == "log"
    assert study_of(*wide, "preprocess.target=plain").preprocess.target == "plain"
    assert study_of(*MIXES).preprocess.target == "plain"


@pytest.mark.parametrize(("rows", "level", "rank"), [(10, 0.8, 9), (20, 0.9, 19), (40, 0.5, 21)])
def test_the_conformal_rank_counts_the_new_row(rows, level, rank):
    intervals = Intervals.of_one_width(np.arange(1.0, rows + 1), rows)
    assert intervals.margins(np.zeros(1), level) == [rank]


def test_a_test_table_of_copies_is_refused():
    with pytest.raises(InputError, match="40 of the 40 test rows copy training rows"):
        study_of(*MIXES, f"dataset.test_path={DEFAULTS / 'copied_test_rows.csv'}")


@pytest.mark.parametrize("how", ["table", "rounded", "column"])
def test_copies_among_test_rows_are_left_out(how, tmp_path):
    table = pd.read_csv(DEFAULTS / "mixes.csv")
    replicate = table[:1].assign(fc=table["fc"][0] + 2)
    training, test = table[:120], pd.concat([table[120:135], table[3:9], replicate])
    if how == "column":
        both = pd.concat([test.assign(Set="test"), training.assign(Set="train")])
        keys = [*keys_for(both, tmp_path / "t.csv", "fc"), "split.column=Set"]
    else:
        (test.round() if how == "rounded" else test).to_csv(tmp_path / "test.csv", index=False)
        keys = keys_for(training, tmp_path / "t.csv", "fc")
        keys.append(f"dataset.test_path={tmp_path / 'test.csv'}")
    read = build(parse(keys))[1].table
    assert list(read.observed[read.test_rows]) == pytest.approx(
        [*table["fc"][120:135], *replicate["fc"]], abs=0.51
    )
    assert len(read) == 136 and read.omitted_rows[0].what.startswith("17-22")
    assert len(build(parse([*keys, "dataset.copies=keep"]))[1].table.test_rows) == 22


@pytest.mark.parametrize(
    ("stated", "is_determination"),
    [(None, True), ("", False), ("determination", True), ("squared correlation", False)],
)
def test_r2_is_that_of_libraries_unless_a_paper_means_the_other(stated, is_determination, tmp_path):
    keys = [*MIXES, *BIASED]
    if stated is not None:
        metrics = f"metrics: {{names: [R2, CC2], r2: {stated}}}" if stated else ""
        (tmp_path / "p.yaml").write_text(f"dataset: slump\nmodels: [MLR]\n{metrics}")
        keys.append(f"paper={tmp_path / 'p.yaml'}")
    results = results_of(tmp_path / "run", *keys, "seeds=1", "analyses=[]")
    rows = results.fits[0].rows("test")
    pair = results.observed[rows], results.fits[0].predicted[rows]
    determination, squared = r2_score(*pair), np.corrcoef(pair)[0, 1] ** 2
    assert "R2" in results.study.metrics.names and squared > determination + 0.2
    expected = determination if is_determination else squared
    adjusted = 1 - (1 - expected) * (rows.sum() - 1) / (rows.sum() - 4)
    scores = results.scores(["R2", "NS", "CC2", "AdjR2"], "test").iloc[0]
    assert list(scores) == pytest.approx([expected, determination, squared, adjusted])


@pytest.mark.parametrize("analysis", [errors.ratios, errors.error_histograms])
def test_histograms_are_of_test_rows(analysis, tmp_path):
    results = results_of(tmp_path, *MIXES, "model=dt", "seeds=1", "analyses=[]")
    *_, chart = analysis(results)
    drawn, fit = chart.panels[0].draw.keywords, results.fits[0]
    ratios = (results.observed / fit.predicted)[fit.rows("test")]
    assert len(drawn["values"]) == len(ratios) == 30
    if analysis is errors.ratios:
        assert f"COV {ratios.std(ddof=1) / ratios.mean():#.3g}" in drawn["note"]


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize("text", ["a: 1\na: 2", "m: {x: [{b: 1, c: 2, b: 3}]}", "1: a\n'1': b"])
def test_no_yaml_file_may_repeat_a_key(text, as_text, tmp_path):
    (tmp_path / "f.yaml").write_text(text)
    with pytest.raises(InputError, match="stands twice"):
        read_yaml(tmp_path / "f.yaml", as_text)


def test_yaml_keeps_names_as_written(tmp_path):
    text = "a: &usual {NO: 1, 1.10: On, null: true}\nb: {<<: *usual, NO: 2}\nc: [NO, y, false]"
    (tmp_path / "f.yaml").write_text(text)
    usual = {"NO": 1, "1.10": "On", "null": True}
    assert read_yaml(tmp_path / "f.yaml") == {
        "a": usual,
        "b": usual | {"NO": 2},
        "c": ["NO", "y", False],
    }


def test_the_python_estimator_keeps_a_permeability_within_a_factor():
    known, new = (pd.read_csv(DEFAULTS / f"permeability{end}.csv") for end in ("", "_new"))
    model = AutoRegressor(random_state=0).fit(known.iloc[:, :3], known["k (m/s)"])
    assert (model.predict(new.iloc[:, :3]) / new["k (m/s)"]).between(0.5, 2).mean() > 0.95
