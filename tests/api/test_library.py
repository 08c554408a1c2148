"""Every command as a function: silent, in any thread, and on a DataFrame as on a file."""

import json
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from inspect import signature
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import CASES, by_libreoffice, mixes

import repro
from repro.api import COMMANDS
from repro.cli import printers
from repro.cli.main import main

QUIET = {"analyses": [], "figures.formats": [], "figures.dpi": 40, "jobs": 1}
GOAL = {"require": {"fc": {"at_least": 40}}, "minimise": {"cost": "1 / `w/c`"}, "fix": {"Age": 28}}


def run_on(data, out, target="fc", models=("GP", "MLR"), **options):
    keys = QUIET | options.pop("keys", {})
    return repro.run(
        data=data, target=target, models=models, seeds=3, out=out, keys=keys, **options
    )


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return run_on(mixes(), tmp_path_factory.mktemp("library") / "run")


@pytest.fixture(scope="module")
def two(tmp_path_factory):
    table = mixes()
    table["Slump"] = (400 * table["w/c"] - table["Sand"] / 10 + np.arange(90) % 5).round()
    return run_on(table, tmp_path_factory.mktemp("targets") / "run", ["fc", "Slump"], ["GP"])


def test_a_frame_a_file_and_the_command_give_one_result(run, tmp_path):
    mixes().to_csv(tmp_path / "t.csv", index=False)
    words = [
        f"dataset.path={tmp_path / 't.csv'}",
        "dataset.target=fc",
        "models=[GP,MLR]",
        "seeds=3",
    ]
    words += ["analyses=[]", "figures.formats=[]", "jobs=1", f"out={tmp_path / 'typed'}"]
    assert main(["run", *words]) == 0
    expected = (run.path / "predictions.csv").read_bytes()
    assert (tmp_path / "typed/predictions.csv").read_bytes() == expected
    pd.testing.assert_frame_equal(repro.load_run(tmp_path / "typed").scores, run.scores)
    assert repro.load_run(run.path).conclusion == run.conclusion


def test_the_scores_are_those_of_the_predictions(run):
    rows = pd.read_csv(run.path / "predictions.csv").query("model == 'GP' and subset == 'test'")
    by_seed = ((rows["observed"] - rows["predicted"]) ** 2).groupby(rows["seed"]).mean() ** 0.5
    row = run.scores.query("model == 'GP' and subset == 'test' and scale == 'original'")
    assert row["RMSE"].item() == pytest.approx(by_seed.mean())


@pytest.mark.slow
def test_every_step_is_silent_and_works_in_a_thread(tmp_path, capfd):
    def work(name):
        steps = []
        run = run_on(mixes(), tmp_path / name, progress=steps.append, keys={"jobs": 2})
        run.predict(mixes()), run.design(GOAL), run.export(tmp_path / f"{name}.xlsx")
        repro.inspect(mixes(), "fc"), repro.check(CASES / "defaults/scores_truncated.csv")
        assert run.report(jobs=1).resume(jobs=1).verify(refit=2, jobs=1).ok
        return steps, run.scores

    with ThreadPoolExecutor(2) as pool:
        (steps, first), (_, second) = pool.map(work, ["a", "b"])
    assert capfd.readouterr() == ("", "")
    pd.testing.assert_frame_equal(first, second)
    fitted = [(step.done, step.total) for step in steps if step.stage == "fitting"]
    assert fitted == [(done, 8) for done in range(9)]
    assert steps[-1].stage == "drawing" and steps[-1].done == steps[-1].total
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "a.xlsx", "b", "b.xlsx"]


def test_predictions_keep_the_frames_index_and_score_its_results(run, tmp_path):
    rows = mixes(5, seed=1).set_axis([f"r{k % 4}" for k in range(15)])
    back = run.predict(rows, level=0.8)
    assert list(back.index) == list(rows.index) and list(back)[:5] == list(rows)
    alone = repro.load_model(run.path).predict(rows, 0.8)
    pd.testing.assert_frame_equal(back[list(alone)], alone)
    error = np.sqrt(np.mean((back["predicted"] - rows["fc (MPa)"]) ** 2))
    assert f"RMSE {error:#.4g} MPa" in " ".join(back.attrs["notes"])
    rows.to_excel(tmp_path / "new.xlsx", index=False)
    assert list(run.predict(tmp_path / "new.xlsx")["predicted"]) == list(back["predicted"])
    assert run.predict(rows.iloc[0].to_dict())["predicted"].item() == pytest.approx(
        back["predicted"].iloc[0]
    )


def test_several_targets_are_one_run(two, tmp_path, capsys):
    rows = mixes(3, seed=1)
    back = two.predict(rows)
    for name, target in (("fc", "fc (MPa)"), ("Slump", "Slump")):
        alone = two.points[name].predict(rows)
        assert list(back[f"predicted {target}"]) == list(alone["predicted"])
        assert list(two.predict(rows, target=name)["upper"]) == list(alone["upper"])
    assert two.predict(rows.to_dict("list")).equals(back)
    assert f"Slump: {two.points['Slump'].conclusion}" in two.conclusion
    assert list(two.scores["dataset.target"].unique()) == ["fc", "Slump"]
    assert main(["predict", str(two.path), "w/c=0.5", "Sand=700", "Type=CEM I", "Age=28"]) == 0
    assert "predicted Slump" in capsys.readouterr().out
    goal = GOAL | {"require": GOAL["require"] | {"Slump": {"at_least": 60}}}
    assert (two.design(goal)["lower Slump"] >= 60).all() and two.verify(refit=0).ok
    with pytest.raises(repro.InputError, match="several targets"):
        repro.load_model(two.path)


def test_a_papers_parts_are_one_run(tmp_path):
    (tmp_path / "p.yaml").write_text(
        "dataset: slump\nmodels: [MLR]\nparts:\n  first:\n  folds: {split: {kind: kfold, folds: 3}}"
        "\n  other: {dataset: concrete}"
    )
    run = repro.run(paper=tmp_path / "p.yaml", seeds=2, out=tmp_path / "run", keys=QUIET)
    rows = repro.load_model(run.points["first"].path).table.frame.head(3)
    back = run.predict(rows)
    assert list(back["predicted"]) == list(run.points["first"].predict(rows)["predicted"])
    assert "Strength is not predicted" in back.attrs["notes"][0]
    assert "MLR (part folds)" in run.predict(rows, part="folds").attrs["notes"][0]
    assert run.export(tmp_path / "c.xlsx", part="other").exists()


def test_a_sweep(tmp_path):
    run = run_on(mixes(), tmp_path, models=["KNN"], sweep={"model.neighbours": np.array([1, 4])})
    assert list(run.points) == ["model.neighbours=1", "model.neighbours=4"]
    tests = run.scores.query("subset == 'test' and scale == 'original'")
    assert list(tests["RMSE"]) == pytest.approx(list(run.table("sweep_summary")["test_RMSE"]))
    assert list(tests["model.neighbours"]) == [1, 4]
    with pytest.raises(repro.InputError, match="holds several runs"):
        run.predict(mixes())


def test_a_sweeps_table_is_in_the_unit_of_its_conclusion(tmp_path):
    keys = {"metrics.scale": "normalised"}
    run = run_on(mixes(), tmp_path, models=["KNN"], sweep={"model.neighbours": [1, 4]}, keys=keys)
    assert f"{run.summary.table.shown['Mean test RMSE (MPa)'].min():#.3g} ±" in run.conclusion


def test_test_rows_may_be_a_frame(tmp_path):
    run = run_on(mixes(), tmp_path, models=["MLR"], keys={"dataset.test_path": mixes(4, seed=1)})
    rows = pd.read_csv(run.path / "predictions.csv").query("seed == 0 and subset == 'test'")
    assert list(rows["observed"]) == list(mixes(4, seed=1)["fc (MPa)"])


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda run: repro.run(paper="fliash"), "Did you mean 'flyash'"),
        (lambda run: repro.run(data=mixes(), target="strength"), "Unknown column 'strength'"),
        (lambda run: repro.run(data=mixes(), target="fc", sedes=2), "Did you mean 'seeds'"),
        (lambda run: repro.run(data=mixes(), target="fc", out=run.path), "already holds"),
        (lambda run: repro.run(data=pd.DataFrame(), target="fc"), "is empty"),
        (lambda run: repro.run(data=np.ones((20, 3)), target="fc"), "named columns"),
        (lambda run: repro.run(data=mixes(), target="fc", progress=True), "takes a function"),
        (lambda run: repro.inspect(mixes(), ["fc", "Sand"]), "one target"),
        (lambda run: run.predict({"Sand": [1, 2], "Age": [7]}), "differ in length"),
        (lambda run: repro.load_run(run.path / "tables"), "not a run folder"),
        (lambda run: run.predict(mixes().drop(columns="Age")), "needs the column 'Age'"),
        (lambda run: run.predict(np.ones((2, 4))), "named columns"),
        (lambda run: run.predict(mixes(), level="high"), "level=high is not possible"),
        (lambda run: run.design(GOAL | {"require": {"fc": {"at_least": 400}}}), "cannot be met"),
        (lambda run: run.report(seeds=3), "Unknown key of repro report"),
        (lambda run: run.table("score"), "Did you mean 'scores'"),
        (lambda run: run.verify(refit=-1), "refit=-1"),
    ],
)
def test_a_mistake_raises_our_own_error(call, said, run):
    with pytest.raises(repro.InputError, match=said):
        call(run)


def test_an_interruption_stays_one_and_resume_goes_on(run, tmp_path):
    def stop(step):
        if step.stage == "fitting" and step.done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt, match="repro resume"):
        run_on(mixes(), tmp_path, progress=stop)
    assert not repro.load_run(tmp_path).ok
    assert "not finished" in repro.load_run(tmp_path)._repr_html_()
    pd.testing.assert_frame_equal(repro.load_run(tmp_path).resume().scores, run.scores)


def test_inspect_and_check_give_what_the_commands_print(tmp_path, capsys):
    scores = pd.DataFrame({"model": ["ANN"], "subset": "test", "RMSE": 2.95, "MAE": 3.11})
    assert "lost their last zeros" in repro.check(scores).notes[-1]
    scores = scores.astype(str)
    for name, frame, found, words in (
        ("inspect", mixes(), repro.inspect(mixes(), target="fc"), ["dataset.target=fc"]),
        ("check", scores, repro.check(scores), []),
    ):
        frame.to_csv(tmp_path / "t.csv", index=False)
        main([name, str(tmp_path / "t.csv"), *words, "format=json"])
        assert json.loads(capsys.readouterr().out) | {"file": ""} == found.to_dict() | {"file": ""}
    assert not found.ok


def test_results_show_as_tables_in_which_names_stay_text(tmp_path):
    table = mixes().rename(columns={"Sand": "<script>", "fc (MPa)": "fc (<b>)"})
    run = run_on(table, tmp_path, models=["MLR"])
    scores = pd.DataFrame({"model": ["<script>"], "subset": "test", "RMSE": 2.95, "MAE": 3.11})
    for result in (run, repro.inspect(table, "fc"), repro.inspect(table), repro.check(scores)):
        html = result._repr_html_()
        assert "<table" in html and "<script>" not in html and "<b>" not in html


@pytest.mark.parametrize("home", COMMANDS.values())
def test_every_command_has_a_printer(home):
    module, name = home.split(".")
    result = signature(getattr(import_module(f"repro.api.{module}"), name)).return_annotation
    for kind in getattr(result, "__args__", [result]):
        assert hasattr(printers, f"show_{getattr(kind, '__name__', kind).lower()}")


@pytest.mark.slow
def test_one_calculator_gives_every_target(two, tmp_path):
    book = openpyxl.load_workbook(two.export(tmp_path / "blank.xlsx"))
    rows = mixes(2, seed=1).drop(columns="fc (MPa)")
    for number, mix in enumerate(rows[[cell.value for cell in book["Predict"][1][:4]]].values, 2):
        for column, value in enumerate(mix, 1):
            book["Predict"].cell(number, column).value = value
    book.save(tmp_path / "filled.xlsx")
    (path,) = by_libreoffice(tmp_path, "xlsx", tmp_path / "filled.xlsx")
    worked, expected = pd.read_excel(path, "Predict")[: len(rows)], two.predict(rows)
    for name in ("predicted fc (MPa)", "lower fc (MPa)", "predicted Slump", "upper Slump"):
        assert list(worked[name]) == pytest.approx(list(expected[name]), rel=1e-6)


def test_a_held_workbook_leaves_a_folder_that_says_it_is_unfinished(tmp_path, monkeypatch):
    def unlink(path, missing_ok=False, unlink=Path.unlink):
        if path.suffix == ".xlsx":
            raise PermissionError(13, "in use", str(path))
        unlink(path, missing_ok)

    run = run_on(mixes(), tmp_path, models=["MLR"])
    scores = run.scores
    next((tmp_path / "trials").rglob("*.json*")).unlink()
    with monkeypatch.context() as excel, pytest.raises(Exception, match="xlsx"):
        excel.setattr(Path, "unlink", unlink)
        run.resume()
    assert not run.ok
    pd.testing.assert_frame_equal(run.resume().scores, scores)
