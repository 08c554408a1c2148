"""No control character in a user's table reaches a file that is written."""

import re
from dataclasses import replace
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from helpers import fitted, keys_for, mixes

from repro import load_model
from repro.data import names
from repro.data.load import load_table
from repro.data.reading import files
from repro.report.writers.calculator import calculator
from repro.report.writers.workbook import Worksheet, workbook

CONTROLS = "\x01\x07\x1b\x7f\x9b\u202e\uffff"
ANY_CONTROL = re.compile(f"[{CONTROLS}]|_x00[01]._")
QUICK = ["models=[MLR]", "budget=smoke", "seeds=3", "jobs=1"]
TABLE = mixes().rename(columns={"Sand": f"Sa{CONTROLS}nd (k{CONTROLS}g)"})
TABLE["Type"] = TABLE["Type"].replace({"CEM I": f"CEM{CONTROLS} I", "CEM II": "<r>&</r>"})


def assert_clean(path):
    if path.suffix in (".xlsx", ".docx"):
        archive = ZipFile(path)
        parts = [archive.read(name) for name in archive.namelist() if name.endswith(".xml")]
    else:
        parts = [path.read_bytes()]
    for part in parts:
        assert not ANY_CONTROL.search(part.decode()), path
        if path.suffix in (".xlsx", ".docx", ".svg"):
            ElementTree.fromstring(part)


def test_every_file_of_a_run(tmp_path, repro):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet("Mi\x7f\x9bxes")
        for column, (name, values) in enumerate(TABLE.replace("<r>&</r>", "CEM II").items()):
            sheet.write_column(0, column, [name, *values])
    table = load_table(tmp_path / "t.xlsx", "fc")
    assert (table.sheet, table.inputs[1]) == ("Mixes", "Sand (kg)")

    keys, run = keys_for(TABLE, tmp_path / "t.csv"), tmp_path / "run"
    drawing = ["analyses=[correlation]", "figures.formats=[svg]", "figures.dpi=40"]
    for words in (
        ["run", *keys, "dataset.encoding=utf-8", *QUICK, *drawing, f"out={run}"],
        ["export", run, f"out={tmp_path}/c.xlsx"],
        ["predict", run, tmp_path / "t.csv", "dataset.encoding=utf-8"],
    ):
        status, printed = repro(*words)
        assert status == 0 and not ANY_CONTROL.search(printed), printed
    endings = {".xlsx", ".docx", ".svg", ".html", ".tex", ".csv"}
    written = [path for path in run.rglob("*") if path.suffix in endings]
    assert {path.suffix for path in written} == endings
    for path in [*written, tmp_path / "c.xlsx"]:
        assert_clean(path)


def test_a_folder_that_holds_them_still_predicts_and_exports(tmp_path, monkeypatch):
    keys = ["dataset.encoding=utf-8", *QUICK, "analyses=[]"]
    clean = load_model(fitted(tmp_path / "clean", *keys_for(TABLE, tmp_path / "t.csv"), *keys).path)
    with monkeypatch.context() as earlier_version:
        for module in (names, files):
            earlier_version.setattr(module, "without_controls", str)
        fitted(tmp_path / "old", *keys_for(TABLE, tmp_path / "old.csv"), *keys)
    old = load_model(tmp_path / "old")
    assert CONTROLS in old.inputs[1]
    for rows in (TABLE, TABLE.replace(f"CEM{CONTROLS} I", "CEM I").rename(columns=names.tidy)):
        found, expected = old.predict(rows), clean.predict(rows)
        np.testing.assert_allclose(found["predicted"], expected["predicted"])
        assert found["note"].eq("").equals(expected["note"].eq(""))
    content = calculator([replace(old, name=f"M{CONTROLS}")], 0.9, [("File", CONTROLS)])
    (tmp_path / "c.xlsx").write_bytes(content)
    assert_clean(tmp_path / "c.xlsx")


def test_one_between_digits_makes_no_number(tmp_path):
    table = mixes().astype({"Sand": object})
    table.loc[0, "Sand"] = "7\x0150"
    keys_for(table, tmp_path / "t.csv")
    assert load_table(tmp_path / "t.csv", "fc").sheet_rows[0] == 3


@pytest.mark.parametrize("text", ["<r>&</r>", "{=1+1}", "=1+1"])
def test_text_stays_text_in_a_workbook(text, tmp_path):
    sheet = Worksheet(pd.DataFrame({text: [text]}), caption=CONTROLS)
    (tmp_path / "t.xlsx").write_bytes(workbook({"t": sheet}))
    assert_clean(tmp_path / "t.xlsx")
    assert pd.read_excel(tmp_path / "t.xlsx", engine="openpyxl")[text].tolist() == [text]
