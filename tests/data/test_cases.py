"""`tests/cases` holds made-up tables, each with a habit of real spreadsheets."""

import json

import pytest
from helpers import CASES

from repro.data.load import load_table
from repro.errors import InputError

EXPECTED = [
    case | {"file": folder + case["file"]}
    for folder in ("", "sheets/")
    for case in json.loads((CASES / folder / "expected.json").read_text("utf-8"))
]


@pytest.mark.parametrize("case", EXPECTED, ids=lambda case: case["file"])
def test_path_and_target_are_enough(case, repro):
    words = [CASES / case["file"], f"dataset.target={case['target']}", "format=json"]
    status, printed = repro("inspect", *words)
    if status or ("or_range" not in case and "stops_naming" in case):
        assert status == 2 and case["stops_naming"] in printed
        return
    read = json.loads(printed)
    for key in {"rows", "groups"} & case.keys():
        assert read[key] == case[key]
    assert list(read["inputs"]) == case.get("inputs", list(read["inputs"]))
    assert read["inputs"].keys() >= set(case.get("has_inputs", []))
    assert read["inputs"].keys().isdisjoint(case.get("not_inputs", []))
    for name, (low, high) in case.get("or_range", {}).items():
        assert low <= read["inputs"][name]["min"] < read["inputs"][name]["max"] <= high


def test_a_slip_can_be_dropped_or_kept():
    path, target = CASES / "misplaced_decimal.csv", "fc (MPa)"
    with pytest.raises(
        InputError, match=r"row \d+, column 'fc \(MPa\)': 338.8.*dataset.slips=keep"
    ):
        load_table(path, target)
    kept, dropped = (load_table(path, target, slips=choice) for choice in ("keep", "drop"))
    assert kept.observed.max() == 338.8
    assert list(dropped.observed) == [value for value in kept.observed if value != 338.8]


def test_slag_is_no_age():
    table = load_table(CASES / "negative_strength.csv", "UCS")
    assert len(set(table.groups)) > 25
