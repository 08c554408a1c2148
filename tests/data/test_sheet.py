import datetime

import numpy as np
import openpyxl
import pytest

from repro.data.reading import grids
from repro.data.reading.sheet import read_sheet
from repro.errors import InputError

NAMES = ["Mix", "Cement", "w/c", "fc"]
ROWS = [[f"M{i}", 300 + 7 * i * i, round(0.4 + 0.01 * (i % 5), 2), 30.5 + i * i] for i in range(12)]
STRENGTHS = [row[3] for row in ROWS]


def text(rows, delimiter=",", end="\n"):
    return "".join(delimiter.join(map(str, row)) + end for row in rows)


@pytest.fixture
def read(tmp_path):
    def read(content, wanted=("fc",), **options):
        path = tmp_path / "mixes.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_sheet(path, wanted, **options)

    return read


@pytest.fixture
def workbook(tmp_path):
    def workbook(merge=(), **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
            for span in merge:
                sheet.merge_cells(span)
        book.save(tmp_path / "mixes.xlsx")
        return tmp_path / "mixes.xlsx"

    return workbook


CLEAN = text([NAMES, *ROWS])
SAVED_AS = {
    "decimal commas": text([NAMES, *ROWS], ";").replace(".", ",").encode(),
    "sep line": ("sep=;\n" + text([NAMES, *ROWS], ";")).encode(),
    "utf-16 tabs": text([NAMES, *ROWS], "\t", "\r\n").encode("utf-16"),
    "bom and old Mac line ends": text([NAMES, *ROWS], end="\r").encode("utf-8-sig"),
    "aligned with spaces": text([NAMES, *ROWS], "   ").encode(),
    "spaces after commas": text([NAMES, *ROWS], ", ").encode(),
    "titles": "Results of 2024, lab 3\nDensity,3.15\n\n" + CLEAN,
    "group headings": text([["", "Binder", "", "Result"], NAMES, *ROWS]),
    "units": text([NAMES, ["", "kg/m3", "-", "MPa"], *ROWS]),
    "numbered columns": text([NAMES, [1, 2, 3, 4], *ROWS]),
    "empty rows and columns": text([["", *r, ""] for r in [NAMES, *ROWS[:4], [""] * 4, *ROWS[4:]]]),
    "header again": text([NAMES, *ROWS[:6], NAMES, *ROWS[6:]]),
    "section rows": text([NAMES, ["# Series A"], *ROWS[:6], ["", "Series B"], *ROWS[6:]]),
    "summaries": CLEAN + "Mean,595,0.42,72.7\nSD,280,0.01,41\n\nCured in water, at 20 C\n",
    "subtotal": text([NAMES, *ROWS[:3], ["Average", 311.67, 0.41, 32.17], *ROWS[3:]]),
    "unlabelled sums": CLEAN + text([["", *np.sum([row[1:] for row in ROWS], axis=0)]]),
    "second table": CLEAN + "\nMix,Slump,Air,Density\nM1,80,2.5,2400\nM2,90,2.1,2380\n",
}


@pytest.mark.parametrize("wanted", [["fc"], []])
@pytest.mark.parametrize("form", SAVED_AS)
def test_every_form_gives_the_clean_table(read, form, wanted):
    sheet = read(SAVED_AS[form], wanted)
    assert sheet.names == NAMES
    assert sheet.reading("fc").values.tolist() == STRENGTHS
    assert sheet.reading("w/c").values.tolist() == [row[2] for row in ROWS]


def test_rows_keep_the_sheets_numbers_and_the_rest_are_accounted_for(read):
    rows = [["Title"], [], NAMES, ["", "kg/m3", "-", "(MPa)"], *ROWS, ["Mean", 1, 2, 3]]
    sheet = read(text(rows))
    assert sheet.rows == list(range(5, 17))
    assert sheet.units == {"Cement": "kg/m3", "fc": "MPa"}
    assert [omission.what for omission in sheet.omissions] == ["1", "17"]
    with pytest.raises(InputError, match="is in MPa"):
        sheet.find("fc (psi)")


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Temp (°C)", "cp1252"), ("Größe (µm)", "cp1252"), ("Цемент", "cp1251"), ("水泥用量", "gbk")],
)
def test_legacy_code_pages(read, name, encoding):
    content = CLEAN.replace("Cement", name).encode(encoding)
    assert read(content, encoding=encoding).names[1] == name
    guessed = read(content)
    assert guessed.reading("fc").values.tolist() == STRENGTHS
    assert "dataset.encoding" in guessed.notes[0]


@pytest.mark.parametrize("ages", [["7 d", "28 d"], [7, 28]])
def test_a_merged_heading_joins_the_names_under_it(workbook, ages):
    rows = [["Mix", "Cement", "Strength", None], [None, None, *ages], *ROWS]
    sheet = read_sheet(workbook(merge=["C1:D1"], Data=rows), [f"Strength {ages[1]}"])
    assert sheet.names == ["Mix", "Cement", *(f"Strength {age}" for age in ages)]
    assert sheet.reading(sheet.names[3]).values.tolist() == STRENGTHS


def test_a_cell_merged_downwards_holds_for_each_row(workbook):
    sheet = read_sheet(workbook(merge=["B2:B4"], Data=[NAMES, *ROWS]), ["fc"])
    assert sheet.reading("Cement").values[:4].tolist() == [300, 300, 300, 363]
    assert "Merged" in sheet.notes[0]


def test_a_category_called_average_is_data(read):
    grades = ["Good", "Average", "Poor", "Average"] * 3
    rows = [[grade, *row[1:]] for grade, row in zip(grades, ROWS, strict=True)]
    assert read(text([NAMES, *rows])).texts("Mix") == grades


def test_the_sheet_that_holds_the_target_is_taken(workbook):
    symbols = [["Symbol", "Meaning"], ["fc", "strength"], ["w/c", "water to cement"]]
    path = workbook(Symbols=symbols, Other=[["a", "b"], [1, 2]], Data=[NAMES, *ROWS])
    assert read_sheet(path, ["fc"]).names == NAMES
    with pytest.raises(InputError, match="Did you mean 'fc'"):
        read_sheet(path, ["fcc"])
    path = workbook(First=[NAMES, *ROWS], Second=[NAMES, *ROWS[:3]])
    with pytest.raises(InputError, match="'First', 'Second'"):
        read_sheet(path, ["fc"])
    assert read_sheet(path, ["fc"], sheet="second").rows == [2, 3, 4]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["0.03", "0,04", "0.05"], [0.03, 0.04, 0.05]),
        (["1.250", "0,04", "2.375"], [1.25, 0.04, 2.375]),
        (["1,250", "0,5", "2,75"], [1.25, 0.5, 2.75]),
        (["1,250", "1,040.5", "980"], [1250, 1040.5, 980]),
        (["1.250", "1.040,5", "980"], [1250, 1040.5, 980]),
        (["1 250", "1\u202f040.5", "2'000"], [1250, 1040.5, 2000]),
        (["820", "1,135", "998"], [820, 1135, 998]),
        (["820", "1.135", "998"], [820, 1135, 998]),
        (["35.2 ± 1.1", "4.2+/-0.3", "7.5 (0.4)", "9±2ab"], [35.2, 4.2, 7.5, 9]),
        (["7 d", "24 h", "28 d", "2 weeks"], [7, 1, 28, 14]),
        (["−5", "+2", "1.5E-03"], [-5, 2, 0.0015]),
        (["15%", "7.5 %", "0"], [15, 7.5, 0]),
        (["7 days", "1 day", "28d"], [7, 1, 28]),
        (["-", "NA", "3"], [np.nan, np.nan, 3]),
    ],
)
def test_spellings_of_numbers(read, cells, expected):
    numbers = read(text([["a", "fc"], *(["0.5", c] for c in cells)], "\t")).reading("fc")
    values, problems = numbers.values, numbers.problems
    np.testing.assert_array_equal(values, expected)
    assert not problems


@pytest.mark.parametrize("cell", ["<0.1", "inf", "1_2", "10-20", "3.5*", "35.2¹", "5 kg", "1.2.3"])
def test_stray_text_is_never_a_number(read, cell):
    numbers = read(f"a\tfc (MPa)\n1\t2.5\n2\t{cell}\n3\t4.5\n").reading("fc (MPa)")
    values, problems = numbers.values, numbers.problems
    assert np.isnan(values[1])
    unlike = "cannot be converted to MPa (they measure different things)"
    assert problems == {1: f"'{cell}' {unlike if cell == '5 kg' else 'is not a number'}"}


@pytest.mark.parametrize(
    "content",
    [
        'a,fc\n1,2\n2,"1,250"\n',
        'a,fc\n1,0.5\n2,"1,250"\n3,"0,04"\n4,0.7\n',
        "a;fc\n1;2\n2;1.250\n",
        "a,fc\n1,0.1\n2,15%\n",
    ],
)
def test_an_ambiguous_number_is_refused_with_its_place(read, content):
    with pytest.raises(InputError, match=r"row 3, column 'fc'.*ambiguous"):
        read(content).reading("fc")


def test_workbook_cells(workbook):
    cells = [1.0, "1", "#DIV/0!", datetime.date(2024, 3, 1), 2.5]
    sheet = read_sheet(workbook(Data=[["a", "fc"], *([7, cell] for cell in cells)]), ["fc"])
    assert sheet.texts("fc")[:3] == ["1", "1", None]
    problems = sheet.reading("fc").problems
    assert list(problems) == [2, 3]
    assert "error" in problems[2] and "date" in problems[3]


def test_one_row_is_enough_to_predict_from(read):
    sheet = read("Cement,w/c,Note\n300,0.45,trial\n", ["Cement", "w/c", "Age"])
    assert sheet.cells.to_numpy().tolist() == [["300", "0.45", "trial"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (" \n,,\n", "is empty"),
        ("a,fc\n", "no rows of data"),
        ("1,2\n3,4\n5,6\n", "no header"),
        (b"PK\x03\x04 cut short", "corrupt"),
        (bytes(range(256)), "corrupt"),
        (CLEAN.replace("0.43", "0,43", 1), "row 5 has 5 cells"),
        (CLEAN.replace("M3", '"M3'), "row 5: a quotation mark"),
        (CLEAN.replace("Cement", "fc"), "twice.*columns B and D"),
        (CLEAN.replace("fc", "fck"), "Did you mean 'fck'.*dataset.encoding"),
    ],
)
def test_bad_files_name_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content).find("fc")


@pytest.mark.parametrize("limit", [("MAX_ROWS", 11), ("MAX_COLUMNS", 3), ("MAX_MEGABYTES", 0)])
def test_size_limits(read, monkeypatch, limit):
    monkeypatch.setattr(grids, *limit)
    with pytest.raises(InputError, match="limit"):
        read(CLEAN)


def test_a_null_byte_is_called_corrupt(tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n" + "1,x\n" * 300 + "2,y\0z\n", "utf-8")
    with pytest.raises(InputError, match="corrupt"):
        read_sheet(tmp_path / "t.csv", ["a"], encoding="utf-8")
