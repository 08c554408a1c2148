"""The bundled tables have the statistics that their sources published."""

import hashlib
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

DATASETS = Path(__file__).parents[2] / "datasets"


def read(name: str) -> pd.DataFrame:
    return pd.read_csv(DATASETS / f"{name}.csv")


@pytest.fixture
def metakaolin() -> pd.DataFrame:
    return read("metakaolin_synthetic")


@pytest.fixture
def soil() -> pd.DataFrame:
    return read("soil_synthetic")


@pytest.fixture
def eggshell() -> pd.DataFrame:
    return read("eggshell_synthetic")


@pytest.mark.parametrize(
    ("name", "rows", "header"),
    [
        (
            "concrete",
            1030,
            "Cement,Slag,Fly ash,Water,SP,Coarse aggregate,Fine aggregate,Age,Strength",
        ),
        ("metakaolin_synthetic", 361, "M,MK/B,W/B,SP,B/S,CS"),
        ("soil_synthetic", 688, "Soil type,D,Gs,BD,DD,WC,G,CS,MS,FS,MC,LL,PL,FSI,Cc"),
        ("eggshell_synthetic", 96, "Mix,ESP,Cement,Age,Slump,Strength"),
    ],
)
def test_table_is_complete(name, rows, header):
    table = read(name)
    assert len(table) == rows
    assert ",".join(table.columns) == header
    assert table.notna().all(axis=None)
    assert (table.select_dtypes("number") >= 0).all(axis=None)


def test_slump_is_the_uci_file():
    digest = hashlib.sha256((DATASETS / "slump.csv").read_bytes()).hexdigest()
    assert digest == "78cea9fbb28ad8fc17f389e216e724dc04642c6c363143e67f6bcb97e74525ee"


def test_slump_has_the_correlations_in_the_fly_ash_paper():
    table = read("slump")
    correlation = table.corrwith(table.iloc[:, -1])[["Cement", "Fly ash", "SP", "Water"]]
    assert len(table) == 103
    assert correlation.tolist() == approx([0.446, 0.444, -0.038, -0.254], abs=5e-4)


def test_concrete_keeps_full_precision():
    strength = read("concrete")["Strength"]
    assert strength[0] == approx(79.98611076, abs=1e-12)
    assert strength.agg(["min", "mean", "max"]).tolist() == approx([2.33, 35.82, 82.60], abs=5e-3)


def test_metakaolin_ranges_and_moments(metakaolin):
    inputs = metakaolin.drop(columns="CS")
    assert inputs.min().tolist() == [32, 0, 0.30, 0, 0.33]
    assert inputs.max().tolist() == [53, 30, 0.60, 5, 0.76]
    assert inputs.nunique().max() <= 10
    variance = metakaolin[["M", "MK/B", "CS"]].var()
    assert variance.tolist() == approx([66.90, 101.01, 428.29], abs=5e-3)
    assert np.sign(metakaolin.kurt()).tolist() == [-1, -1, -1, 1, 1, 1]


def test_metakaolin_correlations(metakaolin):
    correlation = metakaolin.corr()["CS"].drop("CS")
    assert correlation["M"] == approx(-0.56, abs=5e-3)
    assert correlation["MK/B"] == approx(0.025, abs=5e-4)
    assert correlation.max() == approx(0.32, abs=5e-3)
    assert correlation["W/B"] < 0
    assert (correlation.abs().idxmax(), correlation.abs().idxmin()) == ("M", "MK/B")


def test_metakaolin_cosine_amplitudes(metakaolin):
    shifted = metakaolin - metakaolin.min()
    unit = shifted / np.sqrt((shifted**2).sum())
    amplitude = unit.drop(columns="CS").T @ unit["CS"]
    published = {"M": 0.7462, "B/S": 0.7186, "W/B": 0.6887, "MK/B": 0.6265, "SP": 0.4391}
    assert amplitude.to_dict() == approx(published, abs=2e-3)


@pytest.mark.parametrize(
    ("inputs", "printed"),
    [
        (["M", "B/S"], 0.5834),
        (["M", "B/S", "W/B", "MK/B"], 0.6416),
        (["M", "B/S", "W/B", "MK/B", "SP"], 0.724),
    ],
)
def test_metakaolin_leaves_room_for_the_printed_training_r2(metakaolin, inputs, printed):
    between = metakaolin.groupby(inputs)["CS"].transform("mean").var() / metakaolin["CS"].var()
    assert printed + 0.01 < between < printed + 0.05


def test_so_do_soil_and_eggshell(soil, eggshell):
    assert not soil.duplicated(list(soil)[1:-1]).any()
    assert not eggshell.duplicated(["ESP", "Age"]).any()
    law = soil["Gs"] / soil["DD"] + 0.003 * soil["LL"]
    assert 0.9682 < law.corr(soil["Cc"]) ** 2 < 0.99


def test_soil_counts_range_and_correlates(soil):
    counts = {"CI": 204, "CL": 418, "ML": 2, "ML-CL": 3, "SC": 45, "SM-SC": 16}
    assert soil["Soil type"].value_counts().to_dict() == counts
    assert (soil["Cc"].min(), soil["Cc"].max()) == (0.062, 0.1676)
    correlation = soil.corr(numeric_only=True)["Cc"].drop("Cc")
    assert set(correlation.abs().nlargest(2).index) == {"BD", "DD"}


def test_nine_components_hold_98_percent_of_soil_variance(soil):
    correlation = soil.drop(columns=["Soil type", "Cc"]).corr()
    shares = np.linalg.eigvalsh(correlation)[::-1] / len(correlation)
    assert shares[:9].sum() == approx(0.98, abs=5e-3)


def test_soil_obeys_the_phase_relations(soil):
    assert np.allclose(soil["DD"], soil["BD"] / (1 + soil["WC"] / 100), rtol=0, atol=0.0051)
    assert np.allclose(soil[["G", "CS", "MS", "FS", "MC"]].sum(axis=1), 100)
    saturation = soil["WC"] / 100 * soil["Gs"] / (soil["Gs"] / soil["DD"] - 1)
    assert saturation.between(0, 1).all()


def test_soil_types_follow_is_1498(soil):
    plasticity = soil["LL"] - soil["PL"]
    clay = plasticity > 0.73 * (soil["LL"] - 20)
    fine = soil["MC"] > 50
    rules = {
        "CI": fine & clay & soil["LL"].between(35, 50),
        "CL": fine & clay & (soil["LL"] < 35) & (plasticity > 7),
        "ML": fine & (soil["LL"] < 35) & (plasticity < 4),
        "ML-CL": fine & clay & plasticity.between(4, 7),
        "SC": ~fine & (soil["MC"] > 12) & clay & (plasticity > 7),
        "SM-SC": ~fine & (soil["MC"] > 12) & clay & plasticity.between(4, 7),
    }
    for name, rule in rules.items():
        assert rule.equals(soil["Soil type"] == name), name


def test_eggshell_summary(eggshell):
    summary = eggshell.drop(columns="Mix").agg(["min", "max", "mean", "std"])
    assert summary["ESP"].tolist() == approx([0, 67.5, 33.8, 20.9], abs=0.051)
    assert summary["Cement"].tolist() == approx([382.5, 450, 416.3, 20.9], abs=0.051)
    assert summary["Age"].tolist() == approx([3, 180, 53.7, 63.9], abs=0.05)
    # The SD is the documented miss: the paper prints 8.3.
    assert summary["Strength"].tolist() == approx([15.5, 48, 30.7, 9.4], abs=0.05)


def test_eggshell_slump(eggshell):
    slump = eggshell.groupby("Mix")["Slump"].first()
    assert slump.is_monotonic_increasing
    assert slump[["M00", "M14", "M15"]].tolist() == [7.3, 12.5, 12.5]
    assert slump["M01":"M03"].nunique() == 1
    assert slump["M04":].mean() == approx(10.5)


def test_eggshell_strength(eggshell):
    strength = eggshell.pivot(index="Mix", columns="Age", values="Strength")
    assert (strength.diff(axis=1).iloc[:, 1:] > 0).all(axis=None)
    assert (strength.drop("M00") > strength.loc["M00"]).all(axis=None)
    at_28 = strength[28]
    assert at_28.nsmallest(3).to_dict() == {"M00": 29.7, "M15": 30.9, "M01": 34.4}
    assert set(at_28.nlargest(3).index) == {"M07", "M08", "M09"}
    assert at_28["M07":"M09"].mean() == approx(46)
    assert at_28["M10":].mean() == approx(38)


@pytest.mark.slow
def test_script_regenerates_the_stand_ins(tmp_path):
    subprocess.run([sys.executable, "-B", DATASETS / "make_stand_ins.py", tmp_path], check=True)
    for name in ("metakaolin", "soil", "eggshell"):
        file = f"{name}_synthetic.csv"
        assert (tmp_path / file).read_bytes() == (DATASETS / file).read_bytes(), file
