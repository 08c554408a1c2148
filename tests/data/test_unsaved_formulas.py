"""A formula with no saved value is unknown, whichever script wrote it."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter
from helpers import by_libreoffice

from repro.data.dataset import Dataset
from repro.data.external import with_test_table
from repro.data.load import load_table
from repro.data.new_rows import rows_from_file
from repro.errors import InputError

WHY = "a formula has no saved value (open the workbook in Excel and save it)"
RNG = np.random.default_rng(0)
MIXES = pd.DataFrame(
    {
        "Cement": RNG.integers(250, 450, 40),
        "Fly ash": np.tile([30, 60, 90, 0], 10),
        "Kind": np.tile(["I", "II"], 20),
        "fc": RNG.uniform(20, 60, 40).round(1),
    }
)


def by_openpyxl(path, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)


def by_xlsxwriter(path, rows):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)


@pytest.fixture(params=[by_openpyxl, by_xlsxwriter])
def with_formulas(request, tmp_path):
    def write(names, count):
        table = MIXES.astype(object)
        table.loc[: count - 1, names] = table.loc[: count - 1, names].map(
            lambda cell: f'="{cell}"' if isinstance(cell, str) else f"={cell}*1"
        )
        request.param(tmp_path / "t.xlsx", [list(table), *table.to_numpy().tolist()])
        return tmp_path / "t.xlsx"

    return write


@pytest.fixture
def table(tmp_path):
    MIXES.replace({"Fly ash": {0: np.nan}}).to_csv(tmp_path / "t.csv", index=False)
    return load_table(tmp_path / "t.csv", "fc")


@pytest.mark.parametrize("missing", ["drop", "zero"])
@pytest.mark.parametrize("name", list(MIXES))
def test_its_row_is_left_out(with_formulas, name, missing):
    table = load_table(with_formulas([name], 3), "fc", missing=missing)
    assert table.frame["Fly ash"].tolist() == MIXES["Fly ash"][3:].tolist()
    assert any(WHY in note for note in table.notes)


def test_a_whole_column_of_them_names_the_cause(with_formulas):
    for count in (20, 40):
        table = load_table(with_formulas(["Fly ash"], count), "fc")
        assert [WHY in left.reason for left in table.omissions] == [True]
    with pytest.raises(InputError, match="no saved value"):
        load_table(with_formulas(["Fly ash"], 40), "fc", inputs=["Cement", "Fly ash"])
    for names in (["fc"], list(MIXES)):
        with pytest.raises(InputError, match="no saved value"):
            load_table(with_formulas(names, 40), "fc")


@pytest.mark.parametrize("names", [["Fly ash"], ["Kind"], list(MIXES)])
def test_new_rows_and_test_rows(with_formulas, table, names):
    path = with_formulas(names, 3)
    rows = rows_from_file(path, table, table.inputs, None, None).matched
    assert rows.inputs[names[0]].isna().tolist() == [True] * 3 + [False] * 37
    assert [WHY in rows.problems[position] for position in range(3)] == [True] * 3
    both = with_test_table(table, path, Dataset(path=""))
    assert len(both.test_rows) == 37 and any(WHY in note for note in both.notes)


def test_an_array_formula_fills_its_range(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        for column, (name, values) in enumerate(MIXES.items()):
            sheet.write_column(0, column, [name, *values])
        sheet.write_array_formula("B2:B4", "{=A2:A4/10}")
    assert load_table(tmp_path / "t.xlsx", "fc").sheet_rows[0] == 5


def test_saved_values_are_read_even_if_zero_or_empty(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "given.xlsx") as book:
        sheet = book.add_worksheet()
        for column, (name, values) in enumerate(MIXES.items()):
            sheet.write_column(0, column, [name, *values])
        for row, dose in enumerate(MIXES["Fly ash"], 1):
            sheet.write_formula(row, 1, f"={dose}", None, dose)
    assert len(load_table(tmp_path / "given.xlsx", "fc")) == 40
    doses = [dose or '=""' for dose in MIXES["Fly ash"]]
    rows = [list(MIXES), *MIXES.assign(**{"Fly ash": doses}).to_numpy().tolist()]
    by_openpyxl(tmp_path / "t.xlsx", rows)
    for ending in ("xlsx", "ods"):
        (saved,) = by_libreoffice(tmp_path, ending, tmp_path / "t.xlsx")
        assert load_table(saved, "fc").frame["Fly ash"].tolist() == MIXES["Fly ash"].tolist()
