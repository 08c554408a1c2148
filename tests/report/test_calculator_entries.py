"""What is typed or pasted into a calculator, worked out by LibreOffice."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import by_libreoffice, fitted, keys_for

from repro.cli.main import main

USUAL = {"Ash (%)": "10", "Fibre (vol%)": "1", "Slag": 30}
# The column, what its cell holds, the amount predicted for, and the note.
ENTRIES = [
    ("Ash (%)", "20%", 20, ""),
    ("Ash (%)", "20", 20, ""),
    ("Ash (%)", " 12,5 %", 12.5, ""),
    ("Ash (%)", "0.2", 0.2, ""),
    ("Ash (%)", "0.2%", 0.2, ""),
    ("Ash (%)", 20, 20, ""),
    ("Ash (%)", 0, 0, ""),
    ("Ash (%)", 5, 5, "Ash (%) was read as 5%."),
    ("Ash (%)", 0.2, None, "may be a percentage or a fraction"),
    ("Ash (%)", 0.6, None, "may be a percentage or a fraction"),
    ("Ash (%)", "some", None, "Give every input"),
    ("Ash (%)", "%", None, "Give every input"),
    ("Ash (%)", None, None, "Give every input"),
    ("Fibre (vol%)", "0.5%", 0.5, ""),
    ("Fibre (vol%)", 0.5, 0.5, "Fibre (vol%) was read as 0.5%."),
    ("Fibre (vol%)", 0.005, None, "may be a percentage or a fraction"),
    ("Slag", 0.2, 0.2, "Slag was read as 0.2."),
    ("Slag", "20%", None, "Give every input"),
]


def strength(mix):
    ash, fibre, slag = (mix[name] for name in USUAL)
    return 50 - 0.5 * ash + 4 * fibre + 0.1 * slag


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("entries"), np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(0, 5, (60, 3)) * [10, 0.5, 15], columns=list(USUAL))
    keys = keys_for(table.assign(fc=strength(table)), folder / "t.csv", "fc")
    fitted(folder / "run", *keys, "models=[MLR]", "budget=smoke", "seeds=8", "analyses=[]")
    assert main(["export", str(folder / "run"), f"out={folder}/blank.xlsx"]) == 0
    book = openpyxl.load_workbook(folder / "blank.xlsx")
    for row, (name, held, _, _) in enumerate(ENTRIES, 3):
        for column, value in enumerate((USUAL | {name: held}).values(), 1):
            book["Predict"].cell(row, column).value = value
    book.save(folder / "filled.xlsx")
    return folder


@pytest.fixture(scope="module")
def worked_out(folder):
    (path,) = by_libreoffice(folder, "xlsx", folder / "filled.xlsx")
    return pd.read_excel(path, "Predict").fillna({"note": ""})


@pytest.mark.parametrize("entry", ENTRIES, ids=str)
def test_it_predicts_for_the_amount_meant_or_says_why_not(entry, worked_out):
    name, _, amount, note = entry
    found = worked_out.iloc[1 + ENTRIES.index(entry)]
    assert note in found["note"] and bool(note) == bool(found["note"])
    if amount is None:
        assert found[["predicted", "lower", "upper", "in_range"]].isna().all()
    else:
        mix = {other: float(value) for other, value in USUAL.items()} | {name: amount}
        assert found["predicted"] == pytest.approx(strength(mix)) and found["in_range"]


def test_the_example_is_predicted(worked_out):
    example = worked_out.iloc[0]
    assert example["predicted"] == pytest.approx(strength(example[list(USUAL)].astype(float)))


def test_percentages_are_kept_as_typed_and_no_formula_asks_for_a_format(folder):
    book = openpyxl.load_workbook(folder / "blank.xlsx")
    for row in book["Predict"]["A2:C101"]:
        assert [cell.number_format for cell in row] == ["@", "@", "General"]
    assert not any("CELL(" in str(row) for sheet in book for row in sheet.values)
