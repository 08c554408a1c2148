"""Runs every shipped paper at its full budget, and records what docs/papers/README.md shows.

Name papers to measure only those. `--printed` only counts again the printed numbers that cannot
hold, which needs no run. Then run `make docs`.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import repro
from repro.config import groups
from repro.config.paper import load_paper, part_names

RECORD = Path(__file__).parents[1] / "docs/papers/scoreboard.json"
ERRORS = ("RMSE", "MSE", "MAE", "MAPE")


def run(folder: Path, *words: str) -> Path:
    command = [sys.executable, "-m", "repro", "run", *words, f"out={folder}"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return folder / "tables"


def counts(claims: pd.DataFrame, kind: str) -> dict[str, int]:
    verdicts = claims.loc[claims["kind"] == kind, "verdict"].str.replace(r" \(.*", "", regex=True)
    return {verdict: int(count) for verdict, count in verdicts.value_counts().items()}


def test_errors(claims: pd.DataFrame, winner: str | None) -> list[dict]:
    """The first test error that each part prints for the paper's winner."""
    named = claims["quantity"].str.removesuffix(" (mean over splits)")
    rows = claims.assign(quantity=named, part=claims.get("part", ""))
    rows = rows[(rows["model"] == winner) & (rows["subset"] == "test") & named.isin(ERRORS)]
    rows = rows[rows["kind"] == "value"].dropna(subset="reproduced").drop_duplicates("part")
    keys = ["part", "quantity", "published", "reproduced", "low", "high", "verdict"]
    return json.loads(rows[keys].to_json(orient="records", double_precision=4))


def under_fair(tables: Path, winner: str | None) -> dict:
    table = pd.read_csv(tables / "comparison.csv")
    rivals = table[table["question"] == "best model"]
    against_best = rivals[rivals["model"] == winner]
    outcome = "first" if against_best.empty else against_best["outcome"].iloc[0]
    return {"outcome": outcome, "best": rivals["against"].iloc[0]}


def printed(name: str) -> dict:
    findings = repro.check(paper=name).findings["finding"]
    return {"impossible": int((findings == "impossible").sum())}


def measured(name: str, scratch: Path) -> dict:
    started, winner = time.perf_counter(), load_paper(name).source.proposes
    tables = run(scratch / name, f"paper={name}")
    seconds = round(time.perf_counter() - started)
    claims = pd.read_csv(tables / "claims.csv", dtype={"published": str})
    record = {"seconds": seconds} | printed(name)
    if (claims["verdict"] == "not comparable").all():
        return record
    first_part = [f"part={part}" for part in part_names(name)[:1]]
    seeds = f"seeds={5 if load_paper(name).split.get('folds') else 20}"
    fair = run(scratch / f"{name}_fair", f"paper={name}", "protocol=fair", seeds, *first_part)
    return record | {
        "values": counts(claims, "value"),
        "orderings": counts(claims, "ordering"),
        "errors": test_errors(claims, winner),
        "fair": under_fair(fair, winner),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("papers", nargs="*", default=groups.choices("paper"))
    parser.add_argument("--printed", action="store_true")
    arguments = parser.parse_args()
    for name in arguments.papers:
        known = json.loads(RECORD.read_text("utf-8")) if RECORD.exists() else {}
        if arguments.printed:
            record = known[name] | printed(name)
        else:
            with TemporaryDirectory() as scratch:
                record = measured(name, Path(scratch))
        RECORD.write_text(json.dumps(dict(sorted((known | {name: record}).items())), indent=1))
        print(name, record, flush=True)
