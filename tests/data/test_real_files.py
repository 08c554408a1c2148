"""Public tables that are not ours to bundle, in data/ and wild/ under REPRO_TEST_DATA."""

import json
import os
from pathlib import Path

import pytest

from repro.data.load import load_table

FOLDER = Path(os.environ.get("REPRO_TEST_DATA", "absent"))
LISTING = FOLDER / "wild" / "expected.json"
WILD = json.loads(LISTING.read_text(encoding="utf-8")) if LISTING.exists() else []

pytestmark = pytest.mark.skipif(not WILD, reason="REPRO_TEST_DATA is not set")


@pytest.mark.parametrize("case", WILD, ids=lambda case: case["file"])
def test_wild_files(case):
    path = FOLDER / "wild" / case["file"]
    table = load_table(path, case["target"], case["inputs"], case["sheet"])
    assert len(table) == case["rows"]
    assert table.observed.mean() == pytest.approx(case["target_mean"], rel=1e-5)
    assert len(load_table(path, case["target"], sheet=case["sheet"])) >= case["rows"]


def test_mortar_has_65_mixes():
    table = load_table(FOLDER / "data" / "mk_mortar.xlsx", "CS (MPa)")
    assert table.inputs == ["Age", "Dia", "MK/B", "W/B", "B/S"]
    assert (len(table), len(set(table.groups))) == (231, 65)


def test_clay_references_group_but_are_no_input():
    table = load_table(FOLDER / "data" / "clay_cc.xlsx", "Cc", group=["Reference"])
    assert table.inputs == ["PL (%)", "PI (%)", "e0", "w (%)"]
    assert (len(table), len(set(table.groups))) == (1243, 13)


def test_boxcrete_keeps_its_rows_and_loses_its_leaks():
    table = load_table(FOLDER / "data" / "boxcrete.csv", "Strength (Mean)", extra=["Mix Name"])
    assert len(table) == 709
    assert not [name for name in table.inputs if name.startswith("Strength")]
    assert table.frame.assign(group=table.groups).groupby("Mix Name")["group"].nunique().max() == 1
