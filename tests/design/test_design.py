import runpy

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import ROOT, fitted, keys_for

from repro import load_model
from repro.data.describe import resolution
from repro.design.relations import relations

LAWS = runpy.run_path(str(ROOT / "experiments/known_laws.py"))
PRICES = {"Cement": 0.13, "Slag": 0.07, "Ash": 0.04, "SP": 2.5}
GOAL = {"require": {"fc": {"at_least": 40}}, "minimise": {"cost": PRICES}, "fix": {"Age": 28}}


def strength(mix):
    return LAWS["bolomey"](mix) * np.log(mix["Age"]) / np.log(28) + 4 * (mix["Type"] == "rapid")


def slump(mix):
    return 1.5 * (mix["Water"] - 130) + 6 * mix["SP"]


def lab_table():
    rng = np.random.default_rng(0)
    table = LAWS["filled_cubic_metres"](rng, 150)
    table["w/b"] = (table["Water"] / (table["Cement"] + table["Slag"] + table["Ash"])).round(3)
    table = table.assign(Type=rng.choice(["plain", "rapid"], 150), Age=rng.choice([7, 28, 90], 150))
    return table.assign(fc=(strength(table) + rng.normal(0, 2, 150)).round(1))


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder, table = tmp_path_factory.mktemp("design"), lab_table()
    fresh = table.drop(columns=["fc", "Age", "Type"]).assign(
        Slump=slump(table) + np.arange(150) % 7
    )
    for name, own, target in (("fc", table, "fc"), ("slump", fresh, "Slump")):
        keys = keys_for(own, folder / f"{name}.csv", target)
        fitted(folder / name, *keys, "models=[GP]", "analyses=[]", "seeds=5")
    return folder


@pytest.fixture
def design(runs, tmp_path, repro):
    def run(*names, out="m.csv", **changes):
        (tmp_path / "goal.yaml").write_text(yaml.safe_dump(GOAL | changes))
        folders = [runs / name for name in names or ["fc"]]
        status, printed = repro("design", *folders, tmp_path / "goal.yaml", f"out={tmp_path / out}")
        return (pd.read_csv(tmp_path / out) if status == 0 else status), printed

    return run


@pytest.mark.slow
def test_mixes_truly_meet_the_goal_and_keep_what_the_tested_ones_share(design, runs):
    mixes, printed = design(limits=["Slag <= 0.6 * Cement"], steps={"Cement": 5})
    table = lab_table()
    assert 2 <= len(mixes) <= 5 and mixes["cost"].is_monotonic_increasing
    assert list(mixes["cost"]) == pytest.approx(list(mixes[list(PRICES)] @ pd.Series(PRICES)))
    assert (mixes["lower"] >= 40).all() and (strength(mixes) >= 40).all()
    assert (mixes["Slag"] <= 0.6 * mixes["Cement"]).all() and not (mixes["Cement"] % 5).any()
    assert set(mixes["Age"]) == {28} and set(mixes["Type"]) <= {"plain", "rapid"}
    volume = (mixes[LAWS["DENSITIES"].index] / LAWS["DENSITIES"]).sum(axis=1)
    assert list(volume) == pytest.approx([0.98] * len(mixes), abs=5e-4)
    ratio = mixes["Water"] / (mixes["Cement"] + mixes["Slag"] + mixes["Ash"])
    assert list(mixes["w/b"]) == pytest.approx(list(ratio), abs=1e-3)

    again = load_model(runs / "fc").predict(mixes, level=0.8)
    assert again["in_domain"].all() and (again["lower"] > mixes["lower"]).all()
    assert list(again["predicted"]) == pytest.approx(list(mixes["predicted"]))
    assert list(table["fc"][mixes["nearest tested row"] - 2]) == list(mixes["its measured result"])
    safe = table[(strength(table) >= 42.6) & (table["Age"] == 28)]
    assert mixes["cost"][0] < 0.9 * (safe[list(PRICES)] @ pd.Series(PRICES)).min()
    assert "trial batch" in printed and "% less" in printed
    assert design(out="again.csv", limits=["Slag <= 0.6 * Cement"], steps={"Cement": 5})[0].equals(
        mixes
    )


@pytest.mark.slow
def test_two_objectives_and_two_runs(design, tmp_path):
    require = {"fc": {"at_least": 40}, "Slump": {"at_least": 80, "at_most": 120}}
    minimise = {"cost": PRICES | {"Slag": 0.15}, "ecology": "0.9 * Cement + 0.08 * Slag"}
    mixes, _ = design("fc", "slump", require=require, minimise=minimise)
    assert len(mixes) > 2 and (tmp_path / "m.png").stat().st_size > 1000
    assert mixes["cost"].is_monotonic_increasing and mixes["ecology"].is_monotonic_decreasing
    assert slump(mixes).between(77, 120).all() and (strength(mixes) >= 40).all()
    assert (mixes["lower Slump"] >= 80).all() and (mixes["upper Slump"] <= 120).all()


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"require": {"fc": {"at_least": 400}}}, "The nearest that the data allows is fc of at"),
        ({"limits": ["Water < 50"]}, "breaks Water < 50"),
        ({"limits": ["Water / Cement"]}, "a limit is a condition"),
        ({"fix": {"Age": 365}}, "outside the tested mixes, which have 7 to 90"),
        ({"fix": {"Type": "slow"}}, "Unknown Type in fix: 'slow'"),
        ({"minimise": {"cost": {"Cemnt": 1}}}, "Did you mean 'Cement'?"),
        ({"require": {"ft": {"at_least": 4}}}, "Unknown target in require"),
        ({"require": {"fc": {}}}, "at_least, at_most, or both"),
        ({"maximise": {}}, "Unknown key"),
    ],
)
@pytest.mark.slow
def test_a_goal_that_cannot_be_met_or_read(change, said, design, tmp_path):
    status, printed = design(**change)
    assert (status, said in printed, (tmp_path / "m.csv").exists()) == (2, True, False), printed


def test_a_stand_in_refuses(tmp_path, repro):
    fitted(tmp_path, "dataset=eggshell", "model=mlr", "analyses=[]", "seeds=2")
    status, printed = repro("design", tmp_path, ROOT / "experiments/concrete_goal.yaml")
    assert (status, "synthetic stand-in" in printed) == (2, True)


def found_in(table, bound=()):
    places = {name: resolution(column.to_numpy()) for name, column in table.items()}
    return relations(table, places, bound)


@pytest.mark.parametrize("seed", range(5))
def test_identities_are_found_and_none_is_made_up(seed):
    rng = np.random.default_rng(seed)
    (total,) = found_in(LAWS["percentages"](rng, 40))
    assert (total.constant, list(total.terms.values())) == (100, [-1, -1])
    assert found_in(LAWS["real_mixes"](rng, 60)) == []
    assert found_in(pd.DataFrame(rng.uniform(1, 9, (20, 6)).round(1)).add_prefix("x")) == []


def test_a_ratio_with_levels_decides_its_amount():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"c": rng.integers(300, 500, 40), "r": rng.choice([0.4, 0.45, 0.5], 40)})
    (own,) = found_in(table.assign(w=(table["c"] * table["r"]).round()).astype(float), ["r"])
    mix = {"c": 400, "r": 0.45, "w": 180}
    assert own.name != "r" and own(mix) == pytest.approx(mix[own.name], rel=1e-3)


def test_two_identities_on_one_base():
    rng = np.random.default_rng(0)
    levels = {"Binder": [350, 400, 450], "w/b": [0.35, 0.4, 0.5], "SF (%)": [0, 5, 10, 15]}
    table = pd.DataFrame({name: rng.choice(own, 60) * 1.0 for name, own in levels.items()})
    table["Water"] = (table["Binder"] * table["w/b"]).round(1)
    table["SF"] = (table["Binder"] * table["SF (%)"] / 100).round(1)
    assert {own.name for own in found_in(table, list(table))} == {"Water", "SF"}


def test_doses_go_with_their_kind_and_an_untested_level_is_bracketed(tmp_path, repro):
    rng = np.random.default_rng(0)
    kind, uses_slag, share = rng.integers(3, size=150), rng.random(150) < 0.5, rng.random((3, 150))
    table = pd.DataFrame(
        {
            "Fibre": np.array(["none", "PP", "steel"])[kind],
            "Dose": (np.array([0, 0.1, 0.5])[kind] * (1 + 3 * share[0])).round(2),
            "Slag": (uses_slag * (30 + 100 * share[1])).round(),
            "Ash": (~uses_slag * (30 + 100 * share[1])).round(),
            "Cement": (250 + 200 * share[2]).round(),
            "Age": rng.choice([7, 28, 90], 150),
        }
    )

    def law(mix):
        binder = mix["Cement"] + mix["Slag"] + mix["Ash"]
        return (
            binder / 10 + 4 * mix["Dose"] * (mix["Fibre"] != "none") + 3 * np.log(mix["Age"] / 28)
        )

    keys = keys_for(
        table.assign(fc=(law(table) + rng.normal(0, 1, 150)).round(1)), tmp_path / "t.csv", "fc"
    )
    fitted(tmp_path / "run", *keys, "models=[GP]", "analyses=[]", "seeds=5")
    goal = {"require": {"fc": {"at_least": 45}}, "minimise": {"cost": {"Cement": 1}}}
    (tmp_path / "g.yaml").write_text(yaml.safe_dump(goal | {"fix": {"Fibre": "none", "Age": 56}}))
    printed = repro("design", tmp_path / "run", tmp_path / "g.yaml", f"out={tmp_path}/m.csv")[1]
    mixes = pd.read_csv(tmp_path / "m.csv")
    assert "must hold at 28 and at 90" in printed and (law(mixes.assign(Age=28)) >= 45).all()
    assert not mixes["Dose"].any() and not (mixes["Slag"] * mixes["Ash"]).any()
    odd = load_model(tmp_path / "run").predict(mixes.assign(Dose=1.0, Age=28))
    assert not odd["in_domain"].any()
