"""Whatever a user has changed in a run's folder outlives every command."""

import pytest
from helpers import NO_FIGURES

KEYS = ["dataset=slump", "budget=smoke", *NO_FIGURES, "figures.formats=[png]"]
AGAIN = {"report": ["jobs=1", "figures.dpi=40", "figures.formats=[png]"], "resume": ["jobs=1"]}


def contents(folder):
    return {path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("command", AGAIN)
def test_edits_are_kept_and_named(command, repro, tmp_path):
    repro("run", *KEYS, "model=mlr", f"out={tmp_path}")
    names = ["report.docx", "tables.xlsx", "tables/scores.tex", "predictions.csv"]
    names += ["figures/scores_over_seeds.png"]
    if command == "resume":  # which then clears away all that was made from the trials
        names += ["trials/all_MLR_seed0_fold0.json", "models/all_MLR.json"]
    for turn in ("first", "second"):
        for name in names:
            (tmp_path / name).write_text(f"{turn} edit of {name}")
        status, printed = repro(command, tmp_path, *AGAIN[command])
        assert status == 0 and printed.count("had been changed") == len(names)
    edits = {f"{turn} edit of {name}".encode() for turn in ("first", "second") for name in names}
    assert edits <= contents(tmp_path)
    assert (tmp_path / "report (edited 2).docx").read_text() == "second edit of report.docx"
    assert repro("verify", tmp_path, "refit=0")[0] == 0
    assert "had been changed" not in repro(command, tmp_path, *AGAIN[command])[1]


def test_a_file_that_is_dropped_or_was_never_ours_is_kept_too(repro, tmp_path):
    repro("run", *KEYS, "model=mlr", "analyses=[statistics]", f"out={tmp_path}")
    (tmp_path / "tables/statistics.csv").write_text("edited")
    (tmp_path / "figures/rec.png").write_text("my own")
    assert repro("report", tmp_path, "analyses=[rec]", *AGAIN["report"])[0] == 0
    assert {b"edited", b"my own"} <= contents(tmp_path)
    assert not (tmp_path / "tables/statistics.tex").exists()


@pytest.mark.parametrize("command", AGAIN)
def test_a_sweep_keeps_its_own_edited_report_and_says_that_it_is_smoke(command, repro, tmp_path):
    repro("run", "-m", *KEYS, "model=knn", "model.neighbours=2,3", f"out={tmp_path}")
    (tmp_path / "report.docx").write_text("edited")
    status, printed = repro(command, tmp_path, *AGAIN[command])
    assert status == 0 and "smoke run" in printed
    assert (tmp_path / "report (edited).docx").read_text() == "edited"
