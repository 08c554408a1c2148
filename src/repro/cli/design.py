"""`repro design`: mixes that meet a goal at the least cost, from the saved models of runs."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from repro.cli import console
from repro.cli.arguments import new_file, write_new
from repro.config.schema import Figures
from repro.config.typed import parse
from repro.data.matching import heading_of
from repro.design.brief import Brief
from repro.design.goal import Goal, read_goal
from repro.design.proposal import Proposal, propose
from repro.errors import InputError, unknown
from repro.prediction.saved_model import SavedModel, load_model
from repro.prediction.skill import beats_a_constant
from repro.report.figures.render import render
from repro.report.numbers import number
from repro.report.trade_off import trade_off
from repro.report.writers.delimited import table_csv
from repro.report.writers.workbook import Worksheet, workbook
from repro.study import storage
from repro.study.folder import SMOKE_NOTICE, RunFolder
from repro.study.sweep import Sweep
from repro.wording import listing

_KEYS = ("out", "model", "case", "seed")
CAUTION = "These are candidates for a trial batch. Test a mix before you use it."


def design_command(words: Sequence[str]) -> int:
    paths = [Path(word).expanduser() for word in words if "=" not in word or Path(word).exists()]
    keys = parse([word for word in words if "=" in word and not Path(word).exists()])
    for key in keys.keys() - _KEYS:
        raise unknown("key of repro design", key, _KEYS)
    if len(paths) < 2 or paths[-1].is_dir():
        raise InputError("Name one or more runs, and then a goal: repro design DIR goal.yaml")
    if not isinstance(seed := keys.get("seed", 0), int) or seed < 0:
        raise InputError(f"seed={seed} is not possible: give a whole number from 0.")
    goal = read_goal(paths[-1])
    out = new_file(keys["out"], (".csv", ".xlsx")) if "out" in keys else None
    if out and len(goal.minimise) > 1:
        new_file(str(out.with_suffix(".png")), [".png"])
    named = [str(keys[key]) if key in keys else None for key in ("model", "case")]
    brief = Brief(goal, _models(paths[:-1], goal, *named))
    with threadpool_limits(1):
        proposal = propose(brief, seed)
    if out is None:
        out = storage.new_path("design", None) / "mixes.csv"
        out.parent.mkdir(parents=True)
    caution = f"{CAUTION} {SMOKE_NOTICE}" if any(m.is_smoke for m in brief.models) else CAUTION
    written = _write(proposal, out, caution)
    _show(brief, proposal)
    console.paragraph(caution, "bold yellow")
    console.say(f"Written to {listing(map(str, written))}", "bold")
    return 0


def _models(paths: list[Path], goal: Goal, model: str | None, case: str | None) -> list[SavedModel]:
    """One for each requirement. Of a sweep over targets, those that the goal names are taken."""
    each = (sweep.folders if (sweep := Sweep.at(path)) else [path] for path in paths)
    loaded = {folder: load_model(folder, model, case) for folders in each for folder in folders}
    targets = [own.table.target for own in loaded.values()]
    chosen = []
    for name in goal.require:
        if (target := heading_of(name, list(dict.fromkeys(targets)))) is None:
            raise unknown("target in require:", name, dict.fromkeys(targets))
        if targets.count(target) > 1:
            raise InputError(f"Several of these runs predict {target}. Name the folder of one.")
        chosen.append(list(loaded.values())[targets.index(target)])
    for path in (path for path in paths if path in loaded):
        if not any(loaded[path] is own for own in chosen):
            raise InputError(f"The goal requires nothing of {loaded[path].table.target} ({path}).")
    for folder, saved in loaded.items():
        if any(saved is own for own in chosen) and not beats_a_constant(RunFolder(folder), saved):
            raise InputError(
                f"On its test rows, {saved.name} predicts {saved.table.target} no better than the "
                "mean does, allowing for chance, so it can design nothing. The table may lack what "
                f"decides {saved.table.target}, or have too few rows."
            )
    return chosen


def _write(proposal: Proposal, out: Path, caution: str) -> list[Path]:
    if out.suffix.lower() == ".csv":
        write_new(out, table_csv(proposal.mixes).encode("utf-8-sig"))
    else:
        sheets = {"mixes": Worksheet(proposal.mixes, caution)}
        sheets["best tested"] = Worksheet(proposal.tested, "The best that meets the goal, if any.")
        write_new(out, workbook(sheets))
    if proposal.tested_objectives.shape[1] < 2:
        return [out]
    chart = trade_off(proposal.objectives, proposal.tested_objectives)
    (image,) = render(chart, Figures(formats=["png"], width=5), synthetic=False).files.values()
    write_new(out.with_suffix(".png"), image)
    return [out, out.with_suffix(".png")]


def _show(brief: Brief, proposal: Proposal) -> None:
    for demand in brief.demands:
        table, ends = demand.model.table, {"at least": demand.at_least, "at most": demand.at_most}
        asked = listing(f"{word} {end:g}" for word, end in ends.items() if end is not None)
        console.fact(
            table.label(table.target),
            f"{asked}, with {demand.confidence:.0%} confidence, by {demand.model.name}",
        )
    between = {name: pair for demand in brief.demands for name, pair in demand.between.items()}
    for name, (below, above) in between.items():
        console.fact(
            "Note",
            f"No mix was tested at {name} = {brief.fixed[name]:g}, so the bounds must hold at "
            f"{below:g} and at {above:g} too.",
        )
    for name in brief.followers:
        console.fact(
            "Note",
            f"{name} is taken to be measured, not chosen. It is predicted from each mix, and the "
            "bounds allow for that. If you can set it, fix it or give it a step under steps.",
        )
    if brief.unpriced:
        console.fact("Note", f"The search changed {listing(brief.unpriced)} at no cost.")
    rows = pd.concat([proposal.mixes, *[proposal.tested] * len(proposal.tested)])
    heads = [f"Mix {k + 1}" for k in range(len(proposal.mixes))] + ["Tested"] * len(proposal.tested)
    lines = [
        [brief.main.table.label(name), *(_cell(value, name in brief.tested) for value in column)]
        for name, column in rows.drop(columns=proposal.nearest[-1]).items()
    ]
    console.say()
    console.show_texts(["", *heads], lines, numbers=True)
    console.paragraph(
        f"The tested mix nearest to Mix 1 has {proposal.mixes[proposal.nearest[-1]][0]}."
    )
    console.paragraph(_saving(proposal))


def _cell(value: object, is_amount: bool) -> str:
    if not isinstance(value, float):
        return str(value)
    return f"{value:.6g}" if is_amount else number(value)


def _saving(proposal: Proposal) -> str:
    if proposal.tested.empty:
        return "No tested mix meets the goal, at what it fixes and limits."
    said = ["Tested is the best mix in the table that meets the goal, by its result and its bound."]
    for name, ours in proposal.objectives.min().items():
        theirs = proposal.tested_objectives[name].min()
        change = ours / theirs - 1 if theirs > 0 else 0
        way = f": {abs(change):.0%} {'less' if change < 0 else 'more'}" * bool(round(change, 2))
        said.append(
            f"The lowest {name} is {number(ours)} among the proposals, and {number(theirs)} among "
            f"such tested mixes{way}."
        )
    return " ".join(said)
