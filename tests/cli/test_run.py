import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from helpers import NO_FIGURES, manifest, shell
from sklearn.metrics import r2_score

from repro.config import groups
from repro.config.paper import load_paper

COLUMNS = {
    "predictions.csv": "case,model,seed,fold,row,subset,observed,predicted",
    "convergence.csv": "case,model,seed,fold,iteration,evaluations,best",
    "tables/scores.csv": "case,model,subset,scale,",
    "tables/ranking.csv": "case,model,subset,",
    "tables/total_score.csv": "case,model,subset,total_score,rank",
    "tables/wcb.csv": "case,model,scale,n,MAE,SD,SE,ME,lb,ub,WCB,rank",
    "tables/claims.csv": "case,model,subset,quantity,published,reproduced,low,high,verdict",
}
SMALL = [
    "paper=metakaolin",
    "budget=smoke",
    "cases=[C1,C3]",
    "models=[ELM-GWO,ELM-HHO,DNN,KNN]",
    *NO_FIGURES,
]


@pytest.mark.parametrize("paper", ["flyash", "metakaolin", "soil", "eggshell"])
@pytest.mark.slow
def test_a_smoke_run_writes_every_item_of_the_paper(paper, tmp_path):
    synthetic = paper != "flyash"
    words = [f"paper={paper}", "budget=smoke", "figures.dpi=40", "jobs=1"]
    done = shell("run", *words, *["figures.formats=[png]"] * synthetic, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    (folder,) = (tmp_path / "outputs" / paper).iterdir()
    assert done.stdout.strip().endswith(folder.name)
    for name, start in COLUMNS.items():
        assert (folder / name).read_text("utf-8-sig").startswith(start)
    items, page = load_paper(paper).source.numbered, (folder / "report.html").read_text("utf-8")
    labels = re.findall(r"<b>((?:Table|Figure|Equation|Section) [\d.]+)\.</b>", page)
    assert labels == [key.partition(",")[0] for key in items]
    assert set(re.findall(r'href="#(.*?)"', page)) == set(re.findall(r' id="(.*?)"', page))
    for name in (name for item in items.values() for name in item.files):
        for ending in (
            (".png", ".pdf")[: 2 - synthetic] if name.startswith("figures") else (".csv", ".tex")
        ):
            assert (folder / f"{name}{ending}").stat().st_size > 50
    claims = pd.read_csv(folder / "tables/claims.csv")
    assert 3 <= claims["headline"].count() <= 5
    assert set(claims["verdict"][claims["model"].notna()]) == {"not comparable"}

    assert set(claims["reproduced"].isna()) == {synthetic}
    assert (folder / "figures/claims.png").exists() != synthetic
    if synthetic:
        assert claims[["low", "high", "p", "evidence"]].isna().all(axis=None)
        assert not re.search(r"reproduced \d|holds in|p [<=]", done.stdout)
        assert done.stdout.count("claims need its real table") == 1
    texts = [
        done.stdout,
        *(
            path.read_text("utf-8")
            for path in [
                folder / "manifest.json",
                folder / "report.html",
                *folder.glob("tables/*.tex"),
            ]
        ),
    ]
    assert {"synthetic stand-in" in text.lower() for text in texts} == {synthetic}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    assert shell("run", *SMALL, "seeds=3", f"out={folder}").returncode == 0
    return folder


@pytest.mark.slow
def test_two_workers_give_the_same_predictions(small, tmp_path):
    assert shell("run", *SMALL, "seeds=3", "jobs=2", f"out={tmp_path}").returncode == 0
    assert (tmp_path / "predictions.csv").read_bytes() == (small / "predictions.csv").read_bytes()


def test_tables_are_means_over_seeds_of_the_predictions(small):
    rows = pd.read_csv(small / "predictions.csv").query("case == 'C3' and model == 'ELM-GWO'")
    span, seeds = (
        np.ptp(rows["observed"]),
        [own for _, own in rows.query("subset == 'test'").groupby("seed")],
    )
    errors = [own["observed"] - own["predicted"] for own in seeds]
    rmses = [np.sqrt(np.mean(error**2)) / span for error in errors]
    mine = "case == 'C3' and model == 'ELM-GWO' and scale == 'normalised'"
    scores = pd.read_csv(small / "tables/scores.csv").query(f"{mine} and subset == 'test'").iloc[0]
    assert (scores["RMSE"], scores["RMSE_sd"]) == pytest.approx(
        (np.mean(rmses), np.std(rmses, ddof=1))
    )
    assert scores["NS"] == pytest.approx(
        np.mean([r2_score(own["observed"], own["predicted"]) for own in seeds])
    )
    wcb = pd.read_csv(small / "tables/wcb.csv").query(mine).iloc[0]
    assert (wcb["n"], wcb["WCB"]) == pytest.approx(
        (72, np.mean([3.92 * e.abs().std() / 71**0.5 / span for e in errors]))
    )

    training = rows.query("subset == 'train' and seed == 1")
    last = (
        pd.read_csv(small / "convergence.csv")
        .query("case == 'C3' and model == 'ELM-GWO' and seed == 1")
        .iloc[-1]
    )
    assert last["best"] == pytest.approx(
        np.sqrt(np.mean((training["observed"] - training["predicted"]) ** 2)) / span
    )


def test_a_folder_that_holds_anything_is_refused(small, repro):
    before = sorted(small.rglob("*"))
    status, printed = repro("run", *SMALL, f"out={small}")
    assert status == 2 and "already holds" in printed and sorted(small.rglob("*")) == before


def test_bad_input_exits_2_before_any_work(tmp_path):
    done = shell("run", "-m", "paper=flyash", "optimizer.population=10,1", cwd=tmp_path)
    assert done.returncode == 2 and "population of at least 2" in done.stderr
    assert "Traceback" not in done.stderr and not list(tmp_path.iterdir())


def test_help_does_not_import_the_numerical_stack():
    code = (
        "import sys; from repro.cli.main import main; main(['--help']); print(sorted(sys.modules))"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "repro run paper=" in printed and not re.search("'(numpy|pandas|hydra|rich)'", printed)


def test_list_shows_every_choice(repro):
    status, printed = repro("list")
    assert status == 0
    assert all(name in printed for group in groups.GROUPS for name in groups.choices(group))


@pytest.mark.slow
def test_a_sweep_keeps_each_point_and_refits_only_what_its_keys_touch(repro, tmp_path):
    assert (
        repro(
            "run", *SMALL, "model.hidden=3,6", "-m", "optimizer.population=8,9", f"out={tmp_path}"
        )[0]
        == 0
    )
    points = sorted(tmp_path.glob("00*"))
    summary = pd.read_csv(tmp_path / "tables/sweep_summary.csv")
    assert len(points) == 4 and len(summary) == 4 * 2 * 4
    own = pd.read_csv(points[3] / "tables/scores.csv").query(
        "subset == 'test' and scale == 'normalised'"
    )
    point = summary.query("`model.hidden` == 6 and `optimizer.population` == 9")
    assert set(point["scale"]) == {"normalised"}
    assert point[["RMSE", "PFI"]].to_numpy() == pytest.approx(own[["RMSE", "PFI"]].to_numpy())

    def variants(model):
        return len(
            {(point / f"trials/C3_{model}_seed0_fold0.json").read_bytes() for point in points}
        )

    assert (variants("DNN"), variants("ELM-GWO")) == (1, 4)  # a refit would differ in its seconds
    assert repro("report", tmp_path, "figures.formats=[svg]")[0] == 0
    assert (tmp_path / "figures/sweep_heat_map_C3.svg").exists()

    (points[2] / "trials/C1_ELM-GWO_seed1_fold0.json").unlink()
    assert repro("verify", tmp_path, "refit=0")[0] == 1
    assert repro("resume", tmp_path)[0] == repro("verify", tmp_path, "refit=1", "jobs=1")[0] == 0
    assert manifest(points[2])["finished"]
