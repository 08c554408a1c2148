"""Each kind of untidy table, in other words and numbers than those of `tests/cases`."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt

from repro.data.load import load_table
from repro.errors import InputError

SEEDS = range(5)


@pytest.fixture
def load(tmp_path):
    def load(frame, target="fc", **options):
        frame.to_csv(tmp_path / "t.csv", index=False)
        return load_table(tmp_path / "t.csv", target, **options)

    return load


def lab(seed=0, rows=48):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "OPC": rng.integers(280, 480, rows).astype(float),
            "W/B": rng.uniform(0.3, 0.6, rows).round(2),
            "GGBS": rng.choice([0.0, 40, 80, 120], rows),
        }
    )
    strength = table["OPC"] / 20 + 70 / 7 ** table["W/B"] + table["GGBS"] / 15
    return table.assign(fc=(strength + rng.normal(0, 1.5, rows)).round(1)), rng


def beams(seed=0, rows=120):
    rng = np.random.default_rng(seed)
    depth = rng.lognormal(5.6, 0.55, rows).round()
    table = pd.DataFrame(
        {
            "b (mm)": (depth * rng.uniform(0.4, 0.9, rows)).round(),
            "d (mm)": depth,
            "Concrete strength (MPa)": rng.uniform(20, 90, rows).round(1),
            "Steel yield strength (MPa)": rng.uniform(300, 600, rows).round(),
        }
    )
    shear = table["b (mm)"] * depth * table.iloc[:, 2] ** 0.5 / 4000 * rng.lognormal(0, 0.2, rows)
    return table.assign(**{"Vu (kN)": shear.round(1)})


INPUTS = ["OPC", "W/B", "GGBS"]
RESULTS = {
    "Flexural strength": lambda t, noise: 0.7 * t["fc"] ** 0.5 + 0.2 * noise,
    "Slump (mm)": lambda t, noise: 300 * t["W/B"] + 10 * noise,
    "fc 90 d": lambda t, noise: 1.2 * t["fc"] + 2 * noise,
    "ANN output": lambda t, noise: t["fc"] + 2 * noise,
    "Q7": lambda t, noise: 0.1 * t["fc"] + 0.15 * noise,
    "kgf/cm2": lambda t, noise: 10.197 * t["fc"],
    "Failure load (kN)": lambda t, noise: 22.5 * t["fc"],
    "Index": lambda t, noise: 100 * t["fc"] / t["OPC"],
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", RESULTS)
def test_a_result_is_no_input(load, name, seed):
    table, rng = lab(seed)
    table[name] = RESULTS[name](table, rng.normal(size=len(table))).round(2)
    assert load(table).inputs == INPUTS
    assert load(table, inputs=[*INPUTS, name]).inputs == [*INPUTS, name]


@pytest.mark.parametrize("seed", range(20))
def test_a_members_strengths_are_inputs_and_its_heavy_tail_is_true(load, seed):
    table = beams(seed)
    read = load(table, "Vu")
    assert (read.inputs, len(read)) == (list(table)[:-1], len(table))


@pytest.mark.parametrize("name", ["Parent concrete strength", "Cement strength (MPa)"])
def test_an_ingredients_strength_is_an_input(load, name):
    table, rng = lab()
    table.insert(3, name, rng.uniform(25, 70, len(table)).round(1))
    assert load(table).inputs == [*INPUTS, name]


@pytest.mark.parametrize("name", ["FC", "CS (%)", "FS"])
def test_a_fraction_that_is_spelt_like_a_strength_is_an_input(load, name):
    table, rng = lab()
    table.insert(0, name, rng.uniform(5, 95, len(table)).round(1))
    assert load(table.rename(columns={"fc": "UCS"}), "UCS").inputs == [name, *INPUTS]


@pytest.mark.parametrize("mark", ["-", "–", "", "nil"])
def test_nothing_in_a_column_of_doses_is_zero(load, mark):
    table, _ = lab()
    read = load(table.astype(object).replace({"GGBS": {0.0: mark}}))
    pd.testing.assert_frame_equal(read.frame, table)
    assert "read as 0" in " ".join(read.notes)


def test_a_gap_in_a_ratio_is_zero_only_if_the_user_says_so(load):
    table, _ = lab()
    table.loc[[3, 9], "W/B"] = np.nan
    assert len(load(table)) == 46
    assert list(load(table, missing="zero").frame["W/B"][[3, 9]]) == [0, 0]


def test_exclude_drops_one_column(load):
    read = load(lab()[0], exclude=["w/b"])
    assert read.inputs == ["OPC", "GGBS"]
    assert read.columns[1].reason == "excluded"
    with pytest.raises(InputError, match="Did you mean 'GGBS'"):
        load(lab()[0], exclude=["GGBFS"])


def test_na_among_aggregates_is_a_category(load):
    table, _ = lab()
    table.insert(0, "Coarse", ["NA", "RCA", "RBA"] * 16)
    assert list(load(table).frame["Coarse"]) == list(table["Coarse"])


@pytest.mark.parametrize("code", [-1, -99, -999, 9999])
def test_a_code_is_a_missing_value(load, code):
    table, _ = lab()
    table.loc[[2, 17, 30], "fc"] = code
    assert load(table).sheet_rows == [row for row in range(2, 50) if row not in (4, 19, 32)]


def test_coded_levels_are_not_missing(load):
    table, rng = lab()
    table.insert(0, "x1", rng.choice([-1, 0, 1], len(table)))
    assert len(load(table)) == len(table)


@pytest.mark.parametrize("name", ["R", "Stress ratio", "R (stress ratio)", "Smin/Smax", "应力比"])
@pytest.mark.parametrize("levels", [[0, 0.1, 0.5], [0.1, 0.2, 0.5, 10]])
def test_a_stress_ratio_of_minus_one_is_a_value(load, name, levels):
    table, _ = lab()
    table.insert(0, name, np.resize([-1, *levels], len(table)))
    table.insert(0, "x1", np.resize([-1, 0, 1], len(table)))
    assert load(table).frame[name].tolist() == table[name].tolist()


@pytest.mark.parametrize(
    "name", ["Share", "R/C", "R.H.", "r (mm)", "Axial load ratio", "Cyclic stress ratio"]
)
def test_minus_one_is_a_code_in_any_other_ratio(load, name):
    table, rng = lab()
    table.insert(0, name, rng.choice([0, 0.1, 0.3, 0.5], len(table)))
    table.loc[[2, 17, 30], name] = -1
    assert load(table).sheet_rows == [row for row in range(2, 50) if row not in (4, 19, 32)]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("name", "rows", "factor"),
    [
        ("fc", [7], 10),
        ("fc", [7], 0.1),
        ("fc", [7], -1),
        ("OPC", [7], 10),
        ("W/B", [7], 100),
        ("fc", range(7, 20), 145.04),
        ("W/B", range(7, 30), 100),
    ],
)
def test_a_slip_or_a_second_scale_stops_at_its_cell(load, name, rows, factor, seed):
    table, _ = lab(seed)
    table.loc[list(rows), name] *= factor
    with pytest.raises(InputError, match=f"row 9, column '{name}'.*dataset.slips"):
        load(table.round(3))


def test_traces_of_a_dose_are_not_a_second_scale(load):
    table, rng = lab()
    table["GGBS"] = [0] * 10 + [0.1, 0.2, 0.4, 1.4] + list(rng.uniform(12, 190, 34).round())
    assert len(load(table)) == len(table)


def test_a_huge_number_is_called_that(load):
    table, _ = lab()
    reasons = {c.name: c.reason for c in load(table.assign(x=np.arange(1, 49) * 1e40)).columns}
    assert "beyond the limit" in reasons["x"]


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("ages", [[28], [7, 28], [3, 28, 56]])
def test_a_mix_stays_whole_with_lost_and_weighed_specimens(load, ages, seed):
    table, rng = lab(seed, 20)
    table = table.assign(mix=range(20)).merge(pd.DataFrame({"Age": ages * 3}), how="cross")
    table = table[rng.random(len(table)) > 0.2].sample(frac=1, random_state=seed)
    table["Mass (g)"] = (7800 + table["OPC"] + rng.normal(0, 40, len(table))).round()
    table["fc"] = table.pop("fc") * np.log(table["Age"]) / 3 + rng.normal(0, 1, len(table))
    mix = table.pop("mix")
    assert load(table.round(2)).groups == list(pd.factorize(mix)[0])


def test_a_percent_format_reads_as_it_shows_and_hidden_rows_are_told(tmp_path):
    table, _ = lab()
    table["GGBS"] /= 400
    table.to_excel(tmp_path / "t.xlsx", index=False)
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    for cell in book.active["C"]:
        cell.number_format = "0%"
    book.active.row_dimensions[5].hidden = True
    book.save(tmp_path / "t.xlsx")

    old = xlwt.Workbook()
    sheet = old.add_sheet("Data")
    for row, cells in enumerate([list(table), *table.to_numpy().tolist()]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell, xlwt.easyxf("", "0%" if column == 2 else "General"))
    sheet.row(4).hidden = True
    old.save(str(tmp_path / "t.xls"))

    for name in ("t.xlsx", "t.xls"):
        read = load_table(tmp_path / name, "fc")
        assert list(read.frame["GGBS"]) == pytest.approx(list(100 * table["GGBS"]))
        assert read.units["GGBS"] == "%"
        assert "hidden or filtered out were used: row 5." in " ".join(read.notes)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("rows", "factor"),
    [([7, 30], 10), ([7, 9, 30], 10), (range(7, 25), 10.197), (range(7, 25), 25.4)],
)
def test_several_slips_and_near_scales_stop_too(load, rows, factor, seed):
    table, _ = lab(seed)
    table.loc[list(rows), "fc"] *= factor
    with pytest.raises(InputError, match=r"column 'fc'.*dataset.slips"):
        load(table.round(1))


@pytest.mark.parametrize(
    ("values", "slip"), [([0, 40, 80, 120] * 12, 1200), (np.linspace(102, 540, 48).round(), 4910)]
)
def test_a_slip_in_a_wide_input_stops(load, values, slip):
    table, rng = lab()
    table["GGBS"] = rng.permutation(values)
    table.loc[7, "GGBS"] = slip
    with pytest.raises(InputError, match=f"row 9, column 'GGBS': {slip}"):
        load(table)


@pytest.mark.parametrize("seed", range(10))
def test_two_materials_are_not_two_scales(load, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"Soil": ["clay", "sand"] * 20, "e": rng.uniform(0.5, 0.9, 40).round(2)})
    table["k"] = np.where(table["Soil"] == "sand", 1000, 1) * table["e"] * rng.uniform(1, 2, 40)
    assert len(load(table.round(3), "k")) == 40


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("FA (kg/m3)", np.linspace(600, 900, 48).round()),
        ("CA (kg/m3)", np.linspace(850, 1150, 48).round()),
        ("Dmax", [10, 20] * 24),
        ("Molarity", [4, 8, 12] * 16),
        ("Z", [1, 2, 3] * 16),
    ],
)
def test_a_few_gaps_far_from_zero_are_not_zeros(load, name, values):
    table, rng = lab()
    table.insert(0, name, rng.permutation(values).astype(float))
    table.loc[[3, 9, 20, 31], name] = np.nan
    read = load(table)
    assert len(read) == 44 and read.frame[name].min() == min(values)


def test_many_dashes_are_zeros_under_any_name(load):
    table, rng = lab()
    table.insert(0, "Hüttensand (%)", [0] * 14 + list(rng.uniform(5, 40, 34).round(1)))
    read = load(table.astype(object).replace({"Hüttensand (%)": {0.0: "-"}}))
    assert list(read.frame["Hüttensand (%)"]) == list(table["Hüttensand (%)"])


def test_a_non_plastic_soil_has_an_index_of_zero(load):
    table, rng = lab()
    table.insert(0, "PI (%)", ["NP"] * 5 + list(rng.integers(5, 40, 43)))
    assert list(load(table).frame["PI (%)"][:5]) == [0] * 5


def cubes(seed):
    table, rng = lab(seed, 16)
    table = table.loc[table.index.repeat(3)].reset_index(drop=True)
    return table.assign(fc=(table["fc"] + rng.normal(0, 1, 48)).round(1)), rng


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("count", [[1, 2, 3], ["a", "b", "c"], ["W1", "W2", "W3"]])
def test_a_replicate_counter_is_a_label_under_any_name(load, count, seed):
    table, _ = cubes(seed)
    table.insert(3, "Würfel", count * 16)
    read = load(table)
    assert (read.inputs, read.groups) == (INPUTS, list(table.index // 3))
    table["fc"] += [0, 3, 6] * 16
    assert "Würfel" in load(table).inputs


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("mean", "sd"), [(100, 0.1), (3, 0.5)])
def test_a_reading_on_each_cube_does_not_part_a_mix(load, mean, sd, seed):
    table, rng = cubes(seed)
    table.insert(3, "Reading", rng.normal(mean, sd, 48).round(1))
    assert load(table).groups == list(table.index // 3)


@pytest.mark.parametrize("ages", [[7, 14, 21], [0, 7, 14]])
def test_ages_in_weeks_are_known_under_any_name(load, ages):
    table, _ = cubes(0)
    table.insert(3, "CP", ages * 16)
    assert load(table).groups == list(table.index // 3)


def test_what_the_target_was_worked_out_from_or_into_is_no_input(load):
    table, rng = lab()
    loads = (22.5 * table[["fc"]].to_numpy() + rng.normal(0, 30, (48, 3))).round()
    table = table.drop(columns="fc").assign(P1=loads[:, 0], P2=loads[:, 1], P3=loads[:, 2])
    assert load(table.assign(fc=(loads.mean(axis=1) / 22.5).round(1))).inputs == INPUTS
    table = beams()
    stress = (1000 * table["Vu (kN)"] / table["b (mm)"] / table["d (mm)"]).round(3)
    assert load(pd.concat([stress.rename("V/bd"), table], axis=1), "Vu").inputs == list(table)[:-1]


@pytest.mark.parametrize("name", ["Spaltzugfestigkeit", "Traction (MPa)", "TS", "GPR"])
def test_a_result_before_the_inputs_is_no_input(load, name):
    table, rng = lab()
    table.insert(
        0, name, (table["fc"] + rng.normal(0, 2, 48)).round(1) / (1 if name == "GPR" else 10)
    )
    assert load(table).inputs == INPUTS


@pytest.mark.parametrize("place", range(5))
def test_a_rocks_other_tests_are_what_its_strength_is_told_from(load, place):
    rng = np.random.default_rng(place)
    quality = rng.uniform(1, 3, (60, 1)) * rng.lognormal(0, 0.06, (60, 5))
    names = ["Density", "Porosity (%)", "UPV (m/s)", "Rebound"]
    table = pd.DataFrame((quality[:, :4] * [1.3, 4, 2000, 18]).round(2), columns=names)
    table.insert(place, "UCS (MPa)", (40 * quality[:, 4]).round(1))
    read = load(table, "UCS")
    assert "result" not in {c.role for c in read.columns} or 0 < place < 4
    answered = load(table, "UCS", include=[question.column for question in read.questions])
    assert all(c.role != "result" or "little difference" in c.reason for c in answered.columns)


def test_unlabelled_means_below_an_empty_row_are_no_data(tmp_path):
    table, _ = lab()
    summary = table.agg(["mean", "std"]).round(3).to_csv(header=False, index=False)
    (tmp_path / "t.csv").write_text(f"{table.to_csv(index=False)},,,\n{summary}", newline="")
    assert len(load_table(tmp_path / "t.csv", "fc")) == 48


def test_an_age_written_once_for_its_cubes_holds_for_them_all(load):
    table, _ = lab(rows=8)
    table = table.merge(pd.DataFrame({"Age": [7.0] * 3 + [28.0] * 3}), how="cross")
    table["fc"] = table.pop("fc") + table["Age"] / 3 + np.tile([0, 0.4, -0.3], 16)
    saved = table.round(2)
    saved.loc[saved.index % 6 > 0, INPUTS] = np.nan
    saved.loc[saved.index % 3 > 0, "Age"] = np.nan
    pd.testing.assert_frame_equal(load(saved).frame, table.round(2))
