"""A doubt that matters is a question, a gap costs no input, and a tidy table is left in peace."""

import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest

from repro.data.load import load_table
from repro.data.new_rows import rows_from_frame
from repro.data.roles.regression import explained
from repro.data.table import Table
from repro.errors import InputError

SEEDS = range(4)
INPUTS = ["ka", "lo", "mi"]  # names in no language


def specimens(seed=0, rows=120):
    """A table, and each specimen's own scatter, which every result of that specimen shares."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.uniform(1, 9, (rows, 3)).round(2), columns=INPUTS)
    scatter = rng.normal(0, 3, rows)
    table["zu"] = (20 + 4 * table["ka"] + 20 / table["lo"] + table["mi"] + scatter).round(2)
    return table, scatter, rng


def asked(table):
    return [question.column for question in table.questions]


@pytest.mark.parametrize("seed", range(10))
def test_a_tidy_table_is_never_asked_about(seed):
    table, _, rng = specimens(seed, rows=20 + 30 * seed)
    table.insert(3, "useless", rng.normal(5, 1, len(table)).round(2))
    read = load_table(table, "zu")
    assert (read.inputs, read.questions) == ([*INPUTS, "useless"], [])


def rocks(seed):
    rng = np.random.default_rng(seed)
    voids, cracks = rng.uniform(1, 15, 120), rng.normal(0, 1, 120)
    table = pd.DataFrame({"ka": voids, "lo": 2.7 - voids / 50 + rng.normal(0, 0.02, 120)})
    table["po"] = 6000 - 200 * voids + 250 * cracks + rng.normal(0, 100, 120)
    return table.assign(zu=170 - 8 * voids + 10 * cracks + rng.normal(0, 5, 120)).round(2)


@pytest.mark.parametrize("seed", SEEDS)
def test_an_input_that_is_like_the_target_stays_in_a_tidy_table(seed):
    read = load_table(rocks(seed), "zu")
    assert (read.inputs, read.questions) == (["ka", "lo", "po"], [])
    assert any("'po' looks like a result" in note for note in read.notes)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_rough_prediction_is_asked_about_even_there(seed):
    table, _, rng = specimens(seed)
    table.insert(3, "po", (table["zu"] * rng.normal(1, 0.1, 120)).round(1))
    assert asked(load_table(table, "zu")) == ["po"]


@pytest.mark.parametrize("seed", SEEDS)
def test_it_is_asked_about_in_the_targets_unit_or_after_a_label(seed):
    table = rocks(seed)
    in_one_unit = table.rename(columns={"po": "po (kN)", "zu": "zu (kN)"})
    assert asked(load_table(in_one_unit, "zu")) == ["po (kN)"]
    table.insert(0, "No", range(1, 121))
    assert asked(load_table(table, "zu")) == ["po"]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kinds", [[], ["vo"]])
def test_a_few_dashed_control_rows_are_asked_about_and_not_lost(kinds, seed):
    table, _, rng = specimens(seed)
    table.insert(3, "po", ["-"] * 9 + list(rng.choice([0.5, 1, 1.5], 111)))
    for name in kinds:
        table.insert(3, name, ["-"] * 9 + list(rng.choice(["steel", "basalt"], 111)))
    table.loc[:8, "zu"] -= 15
    read = load_table(table, "zu")
    assert (len(read), read.unreported, asked(read)) == (120, [*kinds, "po"], ["po"])
    assert load_table(table, "zu", gaps_zero=["po"]).frame["po"][:9].eq(0).all()


def test_a_tidy_table_loads_no_heavy_library(tmp_path):
    specimens()[0].assign(Mix=np.arange(120) // 2).to_csv(tmp_path / "t.csv", index=False)
    script = (
        "import sys; from repro.data.load import load_table; load_table(sys.argv[1], 'zu');"
        "assert not {'sklearn', 'scipy.linalg', 'scipy.sparse', 'pint'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "t.csv"], check=True)


@pytest.mark.parametrize("seed", SEEDS)
def test_after_the_target_only_what_matters_is_asked(seed):
    table, scatter, rng = specimens(seed)
    table = table.assign(po=(50 + scatter + rng.normal(0, 2, 120)).round(1), ne=rng.random(120))
    read = load_table(table, "zu")
    assert (read.inputs, asked(read)) == (INPUTS, ["po"])
    assert "makes little difference" in read.columns[-1].reason
    guess, other = read.questions[0].answers
    assert load_table(table, "zu", **guess.keys).inputs == INPUTS
    assert load_table(table, "zu", **other.keys).inputs == [*INPUTS, "po"]
    assert not load_table(table, "zu", inputs=[*INPUTS, "po"]).questions
    assert Table.from_data(read.to_data()).questions == read.questions


@pytest.mark.parametrize("seed", SEEDS)
def test_an_input_after_the_target_is_not_lost_in_silence(seed):
    table = specimens(seed)[0][["lo", "mi", "zu", "ka"]]
    assert asked(load_table(table, "zu")) == ["ka"]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_second_result_before_the_target_is_asked_about(seed):
    table, _, rng = specimens(seed)
    table.insert(3, "po", (table["zu"] ** 0.5 + rng.normal(0, 0.08, 120)).round(2))
    read = load_table(table, "zu")
    assert (read.inputs, asked(read)) == (INPUTS, ["po"])


@pytest.mark.parametrize("seed", SEEDS)
def test_no_answer_raises_a_new_question(seed):
    table, scatter, rng = specimens(seed)
    table.insert(0, "gru", rng.integers(0, 6, 120))
    table.insert(1, "do", np.where(rng.random(120) < 0.4, np.nan, rng.uniform(1, 9, 120).round(1)))
    table["zu"] += np.array([0, 9, 2, 12, 0, 5])[table["gru"]] + 2 * table["do"].fillna(0)
    table = table.assign(po=scatter + 20, pu=scatter + rng.normal(20, 1, 120))
    questions = load_table(table, "zu").questions
    assert [question.column for question in questions] == ["gru", "po", "pu", "do"]
    for question in questions:
        for answer in question.answers:
            left = asked(load_table(table, "zu", **answer.keys))
            assert left == [other.column for other in questions if other is not question]


def with_gaps():
    table = specimens()[0]
    table.insert(0, "sort", ["a", "b", "c", None] * 30)
    table.insert(1, "Width (m)", [0.4, None, 0.8, 1.2, 0.6] * 24)
    return table


def test_many_gaps_cost_no_row_and_no_input_and_new_rows_may_have_them_too():
    table = with_gaps()
    read = load_table(table, "zu")
    assert (len(read), read.inputs) == (120, list(table)[:-1])
    assert list(read.frame["sort"]) == list(table["sort"].fillna("not reported"))
    assert read.frame["Width (m)"].equals(table["Width (m)"])
    table.loc[0, "ka"] = np.nan
    new = rows_from_frame(table[:4], read, read.inputs)
    assert new.inputs["sort"][3] == "not reported" and np.isnan(new.inputs["Width (m)"][1])
    assert new.lacking.sum().sum() == new.lacking["ka"][0] == 1  # every training row had a ka


def test_keys_say_what_a_gap_means():
    table, name = with_gaps(), "Width (m)"
    assert list(load_table(table, "zu", gaps_zero=[name]).frame[name]) == list(
        table[name].fillna(0)
    )
    assert len(load_table(table, "zu", gaps_drop=[name])) == 96
    assert len(load_table(table, "zu", inputs=["ka", name])) == 96
    assert len(load_table(table, "zu", inputs=["ka", name], gaps_unreported=[name])) == 120
    with pytest.raises(InputError, match="is the target"):
        load_table(table, "zu", include=["zu"])


def test_a_few_gaps_cost_their_rows_unless_those_are_a_class():
    table = specimens()[0]
    table.loc[:7, "lo"] = np.nan
    assert len(load_table(table, "zu")) == 112
    table.insert(0, "sort", ["rare"] * 8 + ["usual"] * 112)
    assert len(load_table(table, "zu")) == 120


def test_only_a_doses_own_size_is_zero_where_the_dose_is():
    table, _, rng = specimens()
    dose = rng.choice([0, 0.5, 1], 120)
    for name in ("Fibre length (mm)", "Channel width (m)"):
        table.insert(0, name, np.where(dose > 0, rng.choice([12, 30], 120), np.nan))
    table.insert(0, "Fibre (%)", dose)
    read = load_table(table, "zu").frame[dose == 0]
    assert (read["Fibre length (mm)"] == 0).all() and read["Channel width (m)"].isna().all()


def test_number_codes_can_be_kinds():
    table = specimens()[0]
    table.insert(0, "Kind", [1, 2, 3] * 40)
    read = load_table(table, "zu", categories=["kind"])
    assert list(read.frame["Kind"][:3]) == ["1", "2", "3"] and read.numeric_inputs == INPUTS
    assert rows_from_frame(table[:2], read, read.inputs).inputs["Kind"].tolist() == ["1", "2"]


def test_a_file_with_no_header_is_given_its_names(tmp_path):
    table, path = specimens()[0], tmp_path / "t.csv"
    table.to_csv(path, index=False, header=False)
    read = load_table(path, "zu", columns=list(table))
    pd.testing.assert_frame_equal(read.frame, table)
    assert read.sheet_rows == list(range(1, 121))
    with pytest.raises(InputError, match=r"dataset\.columns=\["):
        load_table(path, "zu")
    with pytest.raises(InputError, match=r"3 names.*4 columns"):
        load_table(path, "zu", columns=["a", "b", "zu"])


def test_the_share_explained_is_the_adjusted_r2():
    from sklearn.linear_model import LinearRegression

    table = specimens(rows=30)[0]
    plain = LinearRegression().fit(table[INPUTS], table["zu"]).score(table[INPUTS], table["zu"])
    assert explained(table[INPUTS], table["zu"].to_numpy()) == pytest.approx(
        1 - (1 - plain) * 29 / 26
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_readings_between_set_levels_and_the_target_are_no_inputs(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.choice([2.0, 4, 6, 8], (120, 3)), columns=INPUTS)
    quality = table["ka"] * table["lo"] ** 0.5 + table["mi"]
    for name, factor in {"po": 3, "pu": 40, "zu": 11}.items():
        table[name] = (factor * quality * rng.lognormal(0, 0.12, 120)).round(1)
    assert load_table(table, "zu").inputs == INPUTS


def test_a_density_before_the_target_of_a_mix_is_an_input():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"Cement": rng.uniform(260, 500, 120), "Water": rng.uniform(150, 200, 120)}
    )
    ratio = table["Water"] / table["Cement"]
    table["Density (kg/m3)"] = 2200 + 1200 / 14 ** (ratio + 0.3) + rng.normal(0, 2, 120)
    read = load_table(table.assign(fc=140 / 14**ratio).round(1), "fc")
    assert (read.inputs, read.questions) == (list(table), [])


def test_a_dose_is_zero_where_neither_it_nor_its_kind_applies():
    table, _, rng = specimens()
    table.insert(0, "Plastic type", rng.choice(["PE", "PET", "N/a"], 120))
    is_control = table["Plastic type"] == "N/a"
    doses = pd.Series(rng.choice([4, 6, 8], 120), dtype=object).mask(is_control, "N/a")
    doses[is_control.idxmax()] = 0  # one author typed it
    table.insert(1, "Plastic addition (%)", doses)
    assert (load_table(table, "zu").frame["Plastic addition (%)"][is_control] == 0).all()


def test_a_count_that_starts_again_is_no_input():
    table = specimens()[0]
    table.insert(0, "vo", 2 + np.arange(120) % 15)
    assert load_table(table, "zu").inputs == INPUTS


def test_columns_under_one_heading_are_doubted_together(tmp_path):
    table, scatter, rng = specimens()
    table.insert(3, "low", (scatter + rng.normal(20, 2, 120)).round(2))
    table.insert(4, "high", (table["zu"] ** 0.5 + rng.normal(0, 0.08, 120)).round(2))
    book = openpyxl.Workbook()
    for row in [[*INPUTS, "Po (%)", None, "zu"], [None] * 3 + ["low", "high"], *table.values]:
        book.active.append(list(row))
    book.active.merge_cells("D1:E1")
    book.save(tmp_path / "t.xlsx")
    read = load_table(tmp_path / "t.xlsx", "zu")
    assert read.inputs == INPUTS and len(read.questions) == 2


def test_a_frames_own_column_numbers_are_no_row():
    unnamed = pd.DataFrame(specimens()[0].to_numpy())
    assert len(load_table(unnamed, "zu", columns=[*INPUTS, "zu"])) == 120


def test_kinds_with_a_zero_for_none_are_kinds():
    table, _, rng = specimens()
    table.insert(0, "vo", pd.Series([0, 0, 0, "steel", "glass"])[rng.integers(0, 5, 120)].values)
    assert set(load_table(table, "zu").frame["vo"]) == {"0", "steel", "glass"}


@pytest.mark.parametrize(("effect", "questions"), [(0, []), (10, ["vo"])])
def test_many_kinds_among_the_inputs_are_asked_about_if_they_matter(effect, questions):
    table, _, rng = specimens(rows=400)
    kinds = rng.integers(0, 25, 400)
    table.insert(2, "vo", [f"S{kind}B" for kind in kinds])
    table["zu"] += effect * rng.normal(size=25)[kinds]
    read = load_table(table, "zu")
    assert (read.inputs, asked(read)) == (INPUTS, questions)


def test_dashes_that_matter_are_asked_about_in_any_unit():
    table, _, rng = specimens()
    area = rng.choice([0, 226, 308, 402], 120)
    table.insert(3, "vo (mm2)", pd.Series(area, dtype=object).mask(area == 0, "-"))
    table["zu"] += area / 10
    (question,) = load_table(table, "zu").questions
    assert {"gaps_zero": ["vo (mm2)"]} in [answer.keys for answer in question.answers]


def test_a_beams_concrete_strength_is_an_input_though_its_mix_is_given():
    rng = np.random.default_rng(0)
    names = ["b (mm)", "h (mm)", "L (mm)", "Cover (mm)", "W/C", "fc (MPa)", "fy (MPa)"]
    table = pd.DataFrame(rng.uniform(20, 60, (80, 7)).round(1), columns=names)
    read = load_table(table.assign(Moment=table["b (mm)"] * table["h (mm)"]), "Moment")
    assert (read.inputs, read.questions) == (names, [])


def test_a_rocks_point_load_index_is_an_input():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"n (%)": rng.uniform(2, 20, 80), "Is50 (MPa)": rng.uniform(1, 8, 80)})
    table["UCS (MPa)"] = 20 * table["Is50 (MPa)"] + rng.normal(20, 5, 80)
    read = load_table(table.round(2), "UCS")
    assert (read.inputs, read.questions) == (["n (%)", "Is50 (MPa)"], [])


def concretes(rows=90):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"Cement": rng.uniform(260, 500, rows), "Water": rng.uniform(150, 200, rows)}
    )
    return table.round(), 140 / 14 ** (table["Water"] / table["Cement"]), rng


@pytest.mark.parametrize("name", ["Mass loss (%)", "Slump (mm)", "Tensile strength"])
def test_in_a_tidy_table_a_name_alone_is_no_doubt(name):
    table, strength, rng = concretes()
    table[name] = rng.uniform(1, 9, 90).round(1)
    read = load_table(table.assign(fc=(strength - 2 * table[name]).round(1)), "fc")
    assert (read.inputs, read.questions) == (list(table), [])


def test_a_strength_that_a_studys_specimens_share_is_an_input():
    table, _, rng = concretes(12)
    table["Compressive strength"] = (table["Cement"] / 9 + rng.normal(0, 2, 12)).round(1)
    table = table.merge(pd.DataFrame({"Bar": [8.0, 12, 16], "Cover": [20.0, 45, 30]}), how="cross")
    table = table.merge(pd.DataFrame({"Ribs": [1.5, 2.5]}), how="cross")
    read = load_table(table.assign(zu=table["Bar"] + rng.normal(0, 1, 72)).round(1), "zu")
    assert (read.inputs, read.questions) == (list(table), [])


def test_a_sparse_input_is_kept_and_not_asked_about():
    table, _, rng = specimens()
    table.insert(1, "N (MPa)", np.where(np.arange(120) % 4, np.nan, rng.uniform(5, 9, 120)))
    read = load_table(table, "zu")
    assert (len(read), read.unreported, read.questions) == (120, ["N (MPa)"], [])


def test_results_on_both_sides_of_the_target_are_known_by_their_likeness():
    table, _, rng = specimens()
    table.insert(3, "dmax+ (%)", rng.uniform(1, 3, 120).round(2))
    table["dmax- (%)"] = rng.uniform(1, 3, 120).round(2)
    assert load_table(table, "zu").inputs == INPUTS


def test_a_prediction_is_known_under_any_name():
    table, scatter, _ = specimens()
    table.insert(1, "vo", (1.1 * table["zu"] - scatter / 2).round(1))
    assert load_table(table, "zu").inputs == INPUTS


def test_a_reading_that_was_worked_into_the_target_is_asked_about():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"No": range(1, 81), "ka": rng.integers(1, 5, 80) * 1.5})
    table["pe"] = (table["ka"] * rng.lognormal(3, 0.3, 80)).round(2)
    table["di"] = rng.choice([40.0, 50, 60], 80)
    table["zu"] = (1000 * table["pe"] / table["di"] ** 2).round(2)
    read = load_table(table.assign(Slump=rng.uniform(50, 200, 80).round()), "zu")
    assert (read.inputs, asked(read)) == (["ka", "di"], ["pe"])


def test_a_load_that_was_logged_as_negative_is_the_target_again():
    table = specimens()[0]
    table.insert(3, "pe", -8.25 * table["zu"])
    assert load_table(table, "zu").inputs == INPUTS


def test_a_heading_that_runs_past_the_target_outweighs_a_name():
    table, _, rng = specimens()
    table.insert(3, "out initial qu", rng.integers(1, 5, len(table)) / 4)
    table = table.rename(columns={"zu": "out zu"})
    assert load_table(table, "out zu").inputs == [*INPUTS, "out initial qu"]
    assert load_table(table.assign(**{"out po": rng.random(120)}), "out zu").inputs == INPUTS


def test_in_a_tidy_table_a_word_that_is_shared_with_the_target_is_no_doubt():
    table = specimens()[0].rename(columns={"mi": "Bond length", "zu": "Bond strength"})
    read = load_table(table, "Bond strength")
    assert (read.inputs, read.questions) == (["ka", "lo", "Bond length"], [])


def test_a_models_error_is_no_input_where_the_target_comes_first():
    table, _, rng = specimens()
    model = (table["zu"] + rng.normal(0, 0.3, len(table))).round(2)
    first = pd.DataFrame({"zu": table.pop("zu"), "Net": model})
    first["Net (error)"] = (first["zu"] - model).abs()
    assert load_table(first.join(table), "zu").inputs == INPUTS


def test_a_flow_depth_is_no_test_of_workability():
    table = specimens()[0].rename(columns={"ka": "Flow depth"})
    read = load_table(table[["zu", "mi", "lo", "Flow depth"]], "zu")
    assert (read.inputs, read.questions) == (["mi", "lo", "Flow depth"], [])


def test_a_dash_is_a_test_not_made_if_the_target_has_dashes_too():
    table, scatter, rng = specimens()
    table = table.rename(columns={"ka": "Cement", "lo": "Water"}).astype(object)
    table.insert(3, "ux", np.where(rng.random(120) < 0.4, "-", (30 + scatter).round(1).astype(str)))
    table.loc[:9, "zu"] = "-"
    assert "ux" not in load_table(table, "zu").inputs


def test_blocks_with_offsets_of_their_own_may_be_studies():
    table, _, rng = specimens()
    table.insert(0, "Series", np.repeat([f"S{k}" for k in range(12)], 10))
    assert asked(load_table(table, "zu")) == []
    table["zu"] += np.repeat(rng.normal(0, 4, 12), 10).round(2)
    assert asked(load_table(table, "zu")) == ["Series"]


def planned(seed, repeats):
    """Two set inputs, each specimen's own scatter, and a target that both of them move."""
    rng = np.random.default_rng(seed)
    levels = [(ka, lo) for ka in (2.5, 4, 6, 8, 12) for lo in (10.0, 20, 35, 50)]
    table = pd.DataFrame(np.repeat(levels, repeats, axis=0), columns=["ka", "lo"])
    scatter = rng.normal(0, 6, len(table))
    return table.assign(zu=(30 + table["ka"] + table["lo"] / 5 + scatter).round(2)), scatter, rng


@pytest.mark.parametrize("seed", SEEDS)
def test_a_replicate_number_is_a_label_however_wide_the_scatter(seed):
    table, scatter, _ = planned(seed, 4)
    table["zu"] += scatter.round(2) + 30
    table.insert(2, "vez", [1, 2, 3, 4] * 20)
    read = load_table(table, "zu")
    assert (read.inputs, read.questions, len(set(read.groups))) == (["ka", "lo"], [], 20)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("order", ["ka lo po zu pu", "zu po ka lo", "zu ka lo po", "po zu ka lo"])
def test_a_reading_where_results_stand_is_asked_about(order, seed):
    table, scatter, rng = planned(seed, 6)
    table["po"] = (300 + scatter + rng.normal(0, 7, 120)).round(2)
    table = table.assign(No=range(1, 121), pu=rng.random(120))
    read = load_table(table[order.split()], "zu")
    assert read.inputs == ["ka", "lo"] and "po" in asked(read)
    tidy = load_table(table[["ka", "lo", "po", "zu"]], "zu")
    assert (tidy.inputs, tidy.questions) == (["ka", "lo", "po"], [])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_force_before_an_early_target_is_asked_about(seed):
    table, _, rng = specimens(seed)
    table["po"] = (22.5 * table["zu"] * rng.lognormal(0, 0.05, 120)).round(1)
    read = load_table(table[["po", "zu", *INPUTS]], "zu")
    assert (read.inputs, asked(read)) == (INPUTS, ["po", *INPUTS])


def test_the_result_beyond_a_result_is_doubted_too():
    table, scatter, rng = specimens()
    table["po"] = (table["zu"] ** 0.5 + rng.normal(0, 0.08, 120)).round(2)
    table["pu"] = (5 * (table["zu"] - scatter / 2) + rng.normal(0, 20, 120)).round(1)
    assert load_table(table[["zu", "po", "pu", "mi", "lo", "ka"]], "zu").inputs == INPUTS[::-1]


@pytest.mark.parametrize("name", ["N", "vo"])
def test_a_leading_number_that_never_repeats_is_no_input(name):
    table, _, rng = specimens()
    for numbers in (np.arange(1, 121), rng.permutation(400)[:120]):
        assert load_table(table.assign(**{name: numbers})[[name, *table]], "zu").inputs == INPUTS
    blows = table.assign(**{name: rng.integers(2, 50, 120)})[[name, *table]]
    assert load_table(blows, "zu").inputs == [name, *INPUTS]


def test_a_ratio_of_a_result_is_a_result():
    table, scatter, rng = specimens()
    table.insert(1, "vo (kPa)", (1.1 * table["zu"] - scatter / 2).round(1))
    table.insert(1, "vo/pe", (table["vo (kPa)"] / rng.uniform(50, 200, 120)).round(3))
    assert load_table(table, "zu").inputs == INPUTS


def test_recipes_that_all_cite_one_paper_are_no_studies():
    table = specimens()[0]
    table.insert(0, "vo", np.repeat([f"Blend {k} (Aho et al. 2011)" for k in range(6)], 20))
    assert load_table(table, "zu").source_column is None
    table["vo"] = np.repeat([f"Blend (Aho et al. 201{k})" for k in range(6)], 20)
    assert load_table(table, "zu").source_column == "vo"


@pytest.mark.parametrize("seed", SEEDS)
def test_one_odd_column_among_the_results_hides_none_beyond_it(seed):
    table, scatter, rng = planned(seed, 6)
    for name in ("pa", "po", "pe", "pi", "pu"):
        table[name] = (300 + scatter + rng.normal(0, 7, 120)).round(2)
    table["ne"] = rng.integers(1, 4, 120)
    read = load_table(table[["ka", "lo", "pa", "po", "pe", "ne", "zu", "pi", "pu"]], "zu")
    assert read.inputs == ["ka", "lo"] and {"pa", "po", "pe"} <= set(asked(read))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_second_result_after_a_leading_target_is_asked_about(seed):
    table, scatter, rng = specimens(seed)
    table["po"] = (300 - 9 * table["mi"] + 2 * scatter + rng.normal(0, 4, 120)).round(1)
    read = load_table(table[["zu", "po", *INPUTS]], "zu")
    assert (read.inputs, asked(read)) == (INPUTS, ["po"])
    assert not load_table(table[["zu", *INPUTS]], "zu").questions


def test_a_count_that_is_named_as_a_label_is_asked_about_amid_the_inputs():
    table, _, rng = specimens()
    table.insert(2, "nO", rng.integers(1, 6, 120))
    table["zu"] += 5 * table["nO"]
    assert asked(load_table(table, "zu")) == ["nO"]
    assert not load_table(table[["nO", *INPUTS, "zu"]], "zu").questions


def test_past_a_result_a_size_further_on_makes_no_reading_an_input():
    table, scatter, rng = specimens()
    table["Peak load"], table["po"] = rng.random(120), (50 + scatter).round(1)
    table["Height"] = rng.uniform(60, 64, 120).round(1)
    assert load_table(table, "zu").questions[0].answers[0].keys == {"exclude": ["po"]}


def test_a_flag_beside_the_results_is_in_doubt():
    table, scatter, rng = specimens()
    table.insert(3, "F/EF", (scatter > 0) * 1)
    assert not load_table(table, "zu").questions
    assert asked(load_table(table.assign(po=rng.random(120)), "zu")) == ["F/EF"]


def test_the_targets_heading_outweighs_a_word_for_an_age():
    table, _, rng = specimens()
    table.insert(3, "zu other age", rng.uniform(20, 60, 120).round(1))
    table = table.rename(columns={"zu": "zu best"}).assign(**{"zu wet": rng.random(120)})
    assert load_table(table, "zu best").inputs == INPUTS


def test_a_row_of_descriptions_under_the_names_holds_no_names(tmp_path):
    table = specimens()[0]
    notes = [f"What the column {name} holds, as the curators of the table put it" for name in table]
    lines = [",".join(table), ";".join([*notes, "Hidden"]).replace(",", "").replace(";", ",")]
    (tmp_path / "t.csv").write_text(
        "\n".join(lines) + "\n" + table.to_csv(header=False, index=False)
    )
    read = load_table(tmp_path / "t.csv", "zu")
    assert (read.inputs, len(read)) == (INPUTS, 120)


@pytest.mark.parametrize("seed", SEEDS)
def test_after_an_id_only_a_reading_that_the_inputs_cause_is_in_doubt(seed):
    table, scatter, rng = planned(seed, 6)
    table.insert(0, "No", range(1, 121))
    table.insert(3, "po", (300 + scatter + rng.normal(0, 7, 120)).round(2))
    assert not load_table(table, "zu").questions
    assert asked(load_table(table.assign(po=table["po"] + 4 * table["ka"]), "zu")) == ["po"]


def test_two_results_in_step_with_the_target_do_not_hide_each_other():
    table, _, rng = specimens()
    for name, factor in {"po": 0.1, "pu": 7}.items():
        table.insert(3, name, (factor * (table["zu"] + rng.normal(0, 1, 120))).round(2))
    assert load_table(table.assign(Slump=rng.uniform(50, 200, 120)), "zu").inputs == INPUTS


def test_nan_in_a_dose_is_an_empty_cell_in_each_of_its_units():
    table, strength, rng = concretes()
    share = rng.choice([0, 10, 20, 30, 40], 90).astype(float)
    names = ["Tile aggregate replacement (%)", "Tile aggregate (kg/m3)"]
    for name, dose in zip(names, [share, 9.5 * share], strict=True):
        table[name] = np.where(share > 0, dose.astype(str), "NaN")
    read = load_table(table.assign(fc=strength.round(1)), "fc")
    assert (read.frame[names][share == 0] == 0).all(axis=None) and not read.unreported


def test_a_cause_in_step_with_the_target_is_no_prediction():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"No": range(1, 61), "e0": rng.uniform(0.5, 2.3, 60).round(3)})
    table["PI"] = rng.integers(10, 40, 60)
    table["Cc"] = (0.3 * table["e0"] + rng.normal(0.05, 0.02, 60)).round(3)
    read = load_table(table, "Cc")
    assert (read.inputs, read.questions) == (["e0", "PI"], [])


def test_a_table_that_a_label_leads_is_not_tidy():
    table, scatter, rng = planned(0, 6)
    table.insert(2, "po", (300 + scatter - table["lo"] + rng.normal(0, 7, 120)).round(2))
    assert not load_table(table, "zu").questions
    table.insert(0, "vo", np.repeat([*"abcdef"], 20))
    assert "po" in asked(load_table(table, "zu"))


def test_patchy_columns_that_matter_only_together_are_asked_about():
    rng = np.random.default_rng(0)
    hardness = rng.normal(0, 1, 480)
    table = pd.DataFrame({"ka": rng.choice([1.0, 2, 3], 480)})
    for k in range(12):  # each laboratory made another index test
        table[f"p{'abcdefghijkl'[k]}"] = np.where(np.arange(480) % 12 == k, hardness + 9, np.nan)
    table["zu"] = (50 + 3 * table["ka"] + 8 * hardness + rng.normal(0, 4, 480)).round(1)
    assert len(asked(load_table(table, "zu"))) >= 8


def members():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"b (mm)": rng.choice([150.0, 200, 250], 120)})
    table["d (mm)"], table["n"] = rng.uniform(200, 500, 120).round(), rng.integers(2, 9, 120)
    size = table["b (mm)"] * table["d (mm)"] * table["n"]
    return table, size, (size / 5000 * rng.lognormal(0, 0.1, 120)).round(1), rng


def test_a_second_result_is_known_by_the_targets_unit():
    table, _, load, rng = members()
    table["po (kN)"], table["zu (kN)"] = (0.4 * load * rng.lognormal(0, 0.2, 120)).round(1), load
    read = load_table(table, "zu")
    assert "po (kN)" not in read.inputs and len(read.inputs) == 3


@pytest.mark.parametrize("scale", [5000, 50])
def test_a_product_of_the_inputs_is_an_input_however_near_the_target(scale):
    table, size, load, _ = members()
    table["po (m3)"], table["zu (kN)"] = (size / scale).round(1), load
    read = load_table(table, "zu")
    assert (read.inputs, read.questions) == (list(table)[:-1], [])


def test_the_targets_namesake_is_a_result_however_poor_a_prediction():
    table, _, load, rng = members()
    table.insert(0, "Observed zu (kN)", load)
    table["zu by code (kN)"] = (table["d (mm)"] * rng.lognormal(0, 0.1, 120)).round(1)
    table["k"] = rng.choice([1.0, 1.2], 120)
    assert "zu by code (kN)" not in load_table(table, "Observed zu").inputs
