import numpy as np
import pandas as pd
import pytest

from repro.data.dataset import Dataset
from repro.data.load import load_table
from repro.errors import InputError

INPUTS = ["Cement", "w/c", "Age"]
MIXES = np.repeat(range(10), 6).tolist()


@pytest.fixture
def mixes():
    """Ten mixes, each at six ages."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "Cement": np.repeat(rng.permutation(10) * 20.0 + 300, 6),
            "w/c": np.repeat(rng.uniform(0.3, 0.6, 10).round(3), 6),
            "Age": [1, 3, 7, 28, 56, 90] * 10,
        }
    )
    strength = frame["Cement"] / 20 / frame["w/c"] + 6 * np.log(frame["Age"])
    return frame.assign(fc=(strength + rng.normal(0, 0.5, 60)).round(2))


@pytest.fixture
def load(tmp_path):
    def load(frame, target="fc", **options):
        frame.to_csv(tmp_path / "mixes.csv", index=False)
        return load_table(tmp_path / "mixes.csv", target, **options)

    return load


def left_out(table, kind):
    return {o.what: o.reason for o in table.omissions if o.kind == kind}


def noise(size):
    return np.random.default_rng(1).normal(0, size, 60)


def test_a_clean_table_needs_no_remarks(load, mixes):
    table = load(mixes)
    pd.testing.assert_frame_equal(table.frame, mixes.astype(float))
    assert (table.inputs, table.groups, table.sheet_rows) == (INPUTS, MIXES, list(range(2, 62)))
    assert not table.omissions and not table.notes


def test_columns_that_are_no_inputs_are_left_out_with_a_reason(load, mixes):
    others = {
        "No.": range(1, 61),
        "Specimen": [f"S{i}" for i in range(60)],
        "Mix": MIXES,
        "Year": [2019, 2021] * 30,
        "From": ["Li et al.", "Smith (2019)"] * 30,
        "Cast": pd.date_range("2024-01-01", periods=60),
        "Test date": range(45000, 45120, 2),
        "Sand": 700,
        "Air": [2.0, 3.0, 3.0, 2.0, None] * 12,
        "Set": ["train", "test"] * 30,
        "psi": (mixes["fc"] * 145.04).round(),
        "log": np.log(mixes["fc"]).round(4),
        "fc1": mixes["fc"] + noise(3),
        "Std": abs(noise(1)),
    }
    table = load(mixes.assign(**others))
    assert table.inputs == INPUTS
    assert list(left_out(table, "column")) == list(others)
    assert len(table) == 60


def test_replicates_are_found_by_their_mean(load, mixes):
    assert load(mixes.assign(A=mixes["fc"] + noise(4), B=mixes["fc"] - noise(4))).inputs == INPUTS


@pytest.mark.parametrize(("name", "first"), [("Dosage", 1), ("Age", 1), ("FA", 0), ("SF (%)", 1)])
def test_a_sorted_input_that_the_target_follows_is_kept(load, name, first):
    values = np.arange(60.0) + first
    assert load(pd.DataFrame({name: values, "fc": values + noise(4)})).inputs == [name]


def test_results_are_no_inputs_unless_named_and_never_divide_a_mix(load, mixes):
    results = {
        "Slump": 80 + noise(9),
        "fc 7 d": 0.7 * mixes["fc"] + noise(2),
        "predicted": mixes["fc"] + noise(5),
        "efficiency": mixes["fc"] / mixes["Cement"],
    }
    table = load(mixes.assign(**results))
    assert (table.inputs, table.groups) == (INPUTS, MIXES)
    assert [c.name for c in table.columns if c.role == "result"] == list(results)
    named = load(mixes.assign(**results), inputs=[*INPUTS, "Slump"])
    assert (named.inputs, named.groups) == ([*INPUTS, "Slump"], MIXES)
    assert "'Slump' looks like a result" in " ".join(named.notes)


def test_gaps_and_stray_text(load, mixes):
    frame = mixes.astype(object)
    frame.insert(0, "Type", np.repeat(["CEM I", "None"], 30))
    frame.loc[0, "fc"], frame.loc[[3, 4], "w/c"], frame.loc[9, "Cement"] = "-", None, "<0.1"
    dropped = load(frame)
    assert left_out(dropped, "rows") == {
        "2": "no 'fc'",
        "5-6": "no 'w/c'",
        "11": "in 'Cement', '<0.1' is not a number",
    }
    assert dropped.numeric_inputs == INPUTS
    assert set(dropped.frame["Type"]) == {"CEM I", "None"}
    imputed = load(frame, missing="impute")
    assert imputed.frame[INPUTS].isna().sum().tolist() == [1, 2, 0]
    assert imputed.groups == MIXES[1:]


@pytest.mark.parametrize("name", ["curing days", "t (d)", "T", "Alter", "edad", "龄期", "X3"])
@pytest.mark.parametrize("scale", [1, 2.5])
def test_a_mix_stays_together_whatever_its_age_is_called(load, mixes, name, scale):
    frame = mixes.assign(Age=mixes["Age"] * scale, root=mixes["Age"] ** 0.5)
    assert load(frame.rename(columns={"Age": name})).groups == MIXES


def test_too_few_mixes_fall_back_to_identical_rows(load, mixes):
    table = load(mixes[:18])
    assert table.groups == list(range(18))
    assert "both sides" in table.notes[0]


def test_named_groups_inputs_and_extra_columns(load, mixes):
    frame = mixes.assign(Series=np.repeat(["b", "a", "c"], 20), Kind=["x", "y"] * 30)
    table = load(frame, group=["series"], category="Kind")
    assert (table.inputs, table.groups) == (INPUTS, np.repeat([0, 1, 2], 20).tolist())
    assert table.frame["Kind"].tolist() == ["x", "y"] * 30
    assert load(mixes, group=["Cement"]).inputs == INPUTS
    assert load(mixes, inputs=["age", "W/C"]).inputs == ["Age", "w/c"]
    borrowed = Dataset(path="", target="fc", inputs=["Age", "Sand"])
    assert borrowed.table(mixes, optional_inputs=True).inputs == INPUTS


@pytest.mark.parametrize(
    ("train", "test"), [("Train", "TEST"), ("no", "yes"), (False, True), (0, 1), ("", "x")]
)
def test_a_column_marks_the_test_rows(load, mixes, train, test):
    frame = mixes.assign(Set=[train] * 48 + [test] * 12)
    frame.loc[0, "fc"] = None
    table = load(frame, split_column="" if train == "Train" else "set")
    assert (table.inputs, table.test_rows) == (INPUTS, list(range(47, 59)))


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda f: f, {"target": None}, "dataset.target.*'Cement', 'w/c'"),
        (lambda f: f[:9], {}, "Too few rows"),
        (lambda f: f.assign(fc=30), {}, "constant"),
        (lambda f: f.assign(fc=["low", "high"] * 30), {}, "row 2.*must be numeric"),
        (lambda f: f[["fc"]].assign(Sand=700), {}, "no usable inputs.*constant"),
        (lambda f: f, {"inputs": ["Age", "FC"]}, "is the target"),
        (lambda f: f, {"split_column": ""}, "split.column="),
        (lambda f: f.assign(S=["test", "train", "?x"] * 20), {"split_column": "S"}, "row 4"),
    ],
)
def test_bad_input_names_the_cause(load, mixes, change, options, message):
    with pytest.raises(InputError, match=message):
        load(change(mixes), **options)
