"""Goals that a search could meet on paper and miss in the laboratory."""

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import CASES, fitted, keys_for

from repro import load_model

DEFAULTS = CASES / "defaults"
PRICES = {"Cement": 0.13, "Fly ash": 0.05, "Water": 0.001, "Sand": 0.02}
GOAL = {"require": {"fc": {"at_least": 30}}, "minimise": {"cost": PRICES}, "fix": {"Age": 28}}


def law(mix):
    return 110 / 6 ** (mix["Water"] / (mix["Cement"] + 0.6 * mix["Fly ash"]))


def run_on(table, folder, target="fc", *words):
    keys = keys_for(table, folder.with_suffix(".csv"), target)
    return fitted(folder, *keys, "models=[GP]", "analyses=[]", "seeds=4", *words).path


@pytest.fixture(scope="module")
def aged(tmp_path_factory):
    table = pd.read_csv(DEFAULTS / "mixes.csv").rename(columns={"fc": "fc (MPa)", "Sand": "OFF"})
    return run_on(table, tmp_path_factory.mktemp("aged") / "run", "fc (MPa)")


@pytest.fixture
def design(repro, tmp_path):
    def run(goal, *folders):
        text = goal if isinstance(goal, str) else yaml.safe_dump(goal)
        (tmp_path / "goal.yaml").write_text(text)
        (tmp_path / "mixes.csv").unlink(missing_ok=True)
        out = f"out={tmp_path / 'mixes.csv'}"
        status, printed = repro("design", *folders, tmp_path / "goal.yaml", out)
        return (pd.read_csv(tmp_path / "mixes.csv") if status == 0 else status), printed

    return run


@pytest.mark.parametrize("name", ["Density (kg/m3)", "Wet weight kg/m3", "v"])
def test_a_measured_input_follows_from_the_mix(name, design, tmp_path):
    table = pd.read_csv(DEFAULTS / "measured_density.csv")
    table = table.rename(columns={"Density (kg/m3)": name})
    inputs = f"dataset.inputs=[{','.join(table.columns[:-1])}]"
    run = run_on(table, tmp_path / "run", "fc", inputs)
    mixes, printed = design((DEFAULTS / "goal_45.yaml").read_text(), run)
    assert (law(mixes) >= 45).all() and law(mixes).max() < 52
    assert f"{name} is taken to be measured" in printed
    slope, intercept = np.polyfit(law(table), table[name], 1)
    assert list(mixes[name]) == pytest.approx(list(intercept + slope * law(mixes)), abs=8)


def drawn_mixes(rng):
    ranges = {"Cement": (280, 500), "Fly ash": (5, 120), "Water": (150, 210), "Sand": (650, 850)}
    return pd.DataFrame({name: rng.uniform(*ends, 120).round() for name, ends in ranges.items()})


def test_a_doubt_that_changes_the_answer_is_put_to_the_user(design, tmp_path):
    rng = np.random.default_rng(0)
    table = drawn_mixes(rng).assign(Porosity=rng.normal(10, 1.5, 120).round(1))
    table["Hue"] = rng.uniform(1, 9, 120).round(2)
    table["fc"] = (law(table) * (1.5 - 0.05 * table["Porosity"]) + rng.normal(0, 1, 120)).round(1)
    run = run_on(table, tmp_path / "run", "fc", f"dataset.inputs=[{','.join(table.columns[:-1])}]")
    goal = {"require": {"fc": {"at_least": 45}}, "minimise": {"cost": PRICES}}
    status, printed = design(goal, run)
    assert status == 2 and 'measured: ["Porosity"]' in printed and "Hue" not in printed
    assert (law(design(goal | {"measured": ["Porosity"]}, run)[0]) >= 45).all()
    assert design(goal | {"chosen": ["Porosity"]}, run)[0]["Porosity"][0] < 8.5


def test_a_table_with_a_gap_in_every_row(design, tmp_path):
    rng = np.random.default_rng(0)
    table = drawn_mixes(rng).assign(Kind=rng.choice(["plain", "rapid", None], 120))
    # The mixes of no stated kind are the strongest, which tempts the search.
    table["fc"] = (law(table) + 8 * table["Kind"].isna() + rng.normal(0, 1, 120)).round(1)
    table["Gravel"] = rng.uniform(900, 1100, 120).round()
    table.loc[::2, "Sand"] = table.loc[1::2, "Gravel"] = np.nan
    inputs = f"dataset.inputs=[{','.join(table.columns.drop('fc'))}]"
    run = run_on(table, tmp_path / "run", "fc", inputs)
    goal = {"require": {"fc": {"at_least": 45}}, "minimise": {"cost": PRICES}}
    mixes, printed = design(goal, run)
    assert set(mixes["Kind"]) <= {"plain", "rapid"} and (law(mixes) >= 45).all()
    assert mixes.notna().all(axis=None) and " nan" not in printed
    assert design(goal | {"fix": {"Kind": "not reported"}}, run)[0] == 2


def test_an_ingredient_with_no_price_is_still_chosen(design, aged):
    mixes, printed = design(GOAL | {"minimise": {"cost": {"Cement": 1}}}, aged)
    assert "measured, not chosen" not in printed and "Fly ash, Water and OFF at no cost" in printed
    assert (law(mixes) >= 30).all()


@pytest.mark.parametrize("seed", range(4))
def test_a_model_of_noise_designs_nothing(seed, design, tmp_path):
    table = pd.read_csv(DEFAULTS / "noise.csv")
    table["fc"] = np.random.default_rng(seed).permutation(table["fc"])
    run = run_on(table, tmp_path / "run", "fc", "models=[GP,MLR,KNN,MEAN]")
    status, printed = design((DEFAULTS / "goal_30.yaml").read_text(), run)
    assert status == 2 and "no better than the mean" in printed


def test_a_mix_is_within_the_second_targets_range(design, tmp_path):
    rng = np.random.default_rng(0)
    ranges = {"Cement": (200, 500), "Fly ash": (0, 120), "Water": (150, 210), "Sand": (650, 850)}
    table = pd.DataFrame({name: rng.uniform(*ends, 160).round() for name, ends in ranges.items()})
    strength = table.assign(fc=(law(table) + rng.normal(0, 1, 160)).round(1))
    slump = table.assign(Slump=(2 * table["Water"] - 250 + rng.normal(0, 5, 160)).round())
    slump = slump[slump["Cement"] >= 330]
    runs = run_on(strength, tmp_path / "fc"), run_on(slump, tmp_path / "slump", "Slump")
    require = {"fc": {"at_least": 30}, "Slump": {"at_least": 60}}
    mixes, _ = design({"require": require, "minimise": {"cost": PRICES}}, *runs)
    assert mixes["Cement"].min() >= slump["Cement"].min()
    assert all(load_model(run).predict(mixes)["in_domain"].all() for run in runs)
    goal = {"require": require, "minimise": {"cost": PRICES}, "fix": {"Cement": 250}}
    assert "Cement = 250 is outside the tested mixes" in design(goal, *runs)[1]


@pytest.mark.parametrize("fix", ["{Age (weeks): 7}", "{Age: 7 weeks}", "{age: 49}"])
def test_seven_weeks_are_49_days(fix, design, aged):
    goal = (
        f"require: {{fc: {{at_least: 30}}}}\nminimise: {{cost: {{OFF: 1, Cement: 9}}}}\nfix: {fix}"
    )
    mixes, printed = design(goal, aged)
    assert set(mixes["Age"]) == {49} and "must hold at 28 and at 90" in printed
    assert list(mixes["cost"]) == pytest.approx(list(mixes["OFF"] + 9 * mixes["Cement"]))


@pytest.mark.parametrize(
    "require", [{"fc (psi)": {"at_least": 6000}}, {"fc": {"at_least": "6000 psi", "at_most": 70}}]
)
def test_a_requirement_in_psi_is_converted(require, design, aged):
    goal = GOAL | {"require": require, "minimise": {"cost": "Cement"}}
    mixes, printed = design(goal, aged)
    assert "at least 41.3685" in printed and mixes["lower"].between(41.368, 43).all()


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"limits": ["`Age (weeks)` <= 8"]}, "in another unit than Age"),
        ({"steps": {"Age (weeks)": 1}}, "in another unit than Age"),
        ({"fix": {"Age": 28, "Age (days)": 7}}, "fix names Age twice"),
        ({"fix": {"Age (kg)": 28}}, "the model needs d"),
        ({"require": {"fc": {"at_least": "high"}}}, "high"),
        ({"require": {"fc": {"at_least": float("inf")}}}, "should be a number"),
        ({"require": {"fc": {"at_least": 50, "at_most": "6000 psi"}}}, "both in order"),
        ({"measured": ["Age"]}, "the goal also sets 'Age'"),
        ({"minimize": {"co2": "Cement"}}, "Unknown key 'minimize'"),
    ],
)
def test_what_could_be_misread_is_refused(change, said, design, aged):
    status, printed = design(GOAL | {"minimise": {"cost": "Cement"}} | change, aged)
    assert status == 2 and said in printed, printed


def test_a_repeated_key_is_an_error(design, aged):
    status, printed = design((DEFAULTS / "goal_limits_twice.yaml").read_text(), aged)
    assert status == 2 and "'limits' stands twice, in lines 4 and 6" in printed


def test_a_smoke_run_is_named_wherever_its_model_is_used(design, repro, tmp_path):
    run = run_on(pd.read_csv(DEFAULTS / "mixes.csv"), tmp_path / "run", "fc", "budget=smoke")
    assert "smoke run" in design(GOAL, run)[1]
    assert "smoke run" in repro("predict", run, DEFAULTS / "mixes.csv")[1]
    assert "smoke run" in repro("export", run, f"out={tmp_path / 'c.xlsx'}")[1]
