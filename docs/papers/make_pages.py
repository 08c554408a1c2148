"""Writes each shipped paper's page from its YAML file, and the scoreboard from its record."""

import json
import re
from pathlib import Path

from repro.config import groups
from repro.config.paper import Paper, load_paper, part_names

HERE = Path(__file__).parent
_UNDER_FAIR = {
    "first": "yes, it leads",
    "cannot be told apart": "behind {best}, perhaps by chance",
    "worse": "**no**, {best} is better",
}


def _table(head: tuple[str, ...], rows: list[tuple[str, ...]]) -> str:
    lines = [head, ("---",) * len(head), *rows]
    return "\n".join(
        "| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines
    )


def _data(paper: Paper) -> str:
    dataset = paper.dataset_keys()
    if "synthetic" not in dataset["path"]:
        said = f"It runs on the paper's own data: {dataset['about']}."
        if "download" in dataset:
            said += " It is downloaded once, or read from `REPRO_DATA_DIR`."
        return said
    columns = ", ".join(f"`{column}`" for column in [*dataset["inputs"], dataset["target"]])
    return (
        "The paper's table is not public, so this runs on a [synthetic "
        "stand-in](../../datasets/README.md), and every verdict is `not comparable`. With "
        f"the real table, add `dataset.path=FILE`; it needs the columns {columns}."
    )


def page(name: str) -> str:
    paper = load_paper(name)
    source, sources = paper.source, [part.source for part in paper.parts()]
    files = [
        (key, ", ".join(f"`{file}`" for file in item.files))
        for key, item in {k: v for part in sources for k, v in part.numbered.items()}.items()
    ]
    settings = [
        (s.name, s.value, s.source if s.stated else f"**{s.source}**")
        for part in sources
        for s in part.settings
    ]
    tables = {
        "Settings": (("Setting", "Value", "Source"), list(dict.fromkeys(settings))),
        "Errata": (("In the paper", "What we do"), [(e.found, e.handling) for e in source.errata]),
        "Not tested": (
            ("In the paper", "Why not"),
            [(u.claim, u.reason) for part in sources for u in part.untested],
        ),
    }
    parts = ", ".join(f"`{part}`" for part in part_names(name))
    blocks = [
        f"<!-- Made by `make docs` from conf/paper/{name}.yaml. Edit that file. -->\n# "
        f"{source.title}",
        source.citation,
        f"```\nrepro run paper={name}\n```",
        _data(paper),
        f"Its [parts](../paper-files.md#parts) have a folder each: {parts}." if parts else "",
        "## Its tables and figures",
        _table(("In the paper", "In the run's folder"), files),
        *(f"## {title}\n\n{_table(head, rows)}" for title, (head, rows) in tables.items() if rows),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def records() -> dict[str, dict]:
    """The papers on their own data first."""
    known = json.loads((HERE / "scoreboard.json").read_text("utf-8"))
    return dict(sorted(known.items(), key=lambda item: "values" not in item[1]))


def _share(counts: dict[str, int] | None, good: str, bad: str, whole: bool) -> str:
    if not counts:
        return "" if counts is None else "none printed"
    share = f"{counts.get(good, 0)} of {sum(counts.values())}"
    others = [f"{counts[word]} {word}" for word in (bad, "inconclusive") if word in counts]
    if whole and others:
        share += f" ({', '.join(others)})".replace("differs", "differ")
    return share


def scoreboard(whole: bool) -> str:
    head = ("Paper", "Data", "Values consistent", "Orderings supported")
    head += ("Printed numbers that cannot hold", "Its winner survives `protocol=fair`")
    rows = []
    for name, record in records().items():
        fair = record.get("fair")
        rows.append(
            (
                f"[{name}]({'' if whole else 'docs/papers/'}{name}.md)",
                "its own" if fair else "stand-in",
                _share(record.get("values"), "consistent", "differs", whole),
                _share(record.get("orderings"), "supported", "contradicted", whole),
                str(record["impossible"]),
                _UNDER_FAIR[fair["outcome"]].format(**fair) if fair else "",
                f"{record['seconds']} s",
            )
        )
    if whole:
        return _table((*head, "Time"), rows)
    return _table(head, [row[:-1] for row in rows])


def with_scoreboard(text: str, whole: bool) -> str:
    marks = r"(<!-- make docs: scoreboard -->\n).*?(<!-- end -->)"
    return re.sub(marks, rf"\1{scoreboard(whole)}\n\2", text, flags=re.S)


def draw() -> None:
    from matplotlib.figure import Figure

    rows = [(name, row) for name, record in records().items() for row in record.get("errors", [])]
    figure = Figure((7.2, 0.24 * len(rows) + 1), layout="constrained")
    axes, labels = figure.subplots(), []
    colours = {"consistent": "#0072B2", "differs": "#D55E00", "inconclusive": "#777777"}
    for place, (name, row) in enumerate(rows):
        mean, *ends = (row[key] / float(row["published"]) for key in ("reproduced", "low", "high"))
        verdict = row["verdict"].split()[0]
        axes.plot(ends, [place] * 2, color=colours[verdict])
        axes.plot(mean, place, "o", color=colours[verdict], label=verdict, markersize=4)
        part = f" ({row['part']})" if row["part"] else ""
        labels.append(f"{name}{part}: {row['quantity']} {row['published']}")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xscale("log")
    ticks = [0.25, 0.5, 1, 2, 4, 8, 16]
    axes.set_xticks(ticks, [f"{tick:g}×" for tick in ticks])
    axes.minorticks_off()
    axes.set_yticks(range(len(rows)), labels, fontsize=8)
    axes.set(xlabel="Our test error, over the printed one", ylim=(len(rows) - 0.4, -0.6))
    axes.spines[["top", "right"]].set_visible(False)
    handles = dict(zip(*axes.get_legend_handles_labels()[::-1], strict=True))
    figure.legend(handles.values(), handles, loc="outside upper right", ncols=3, frameon=False)
    figure.savefig(HERE / "scoreboard.png", dpi=130, metadata={"Software": None})


PAGES = {HERE / "README.md": True, HERE.parents[1] / "README.md": False}

if __name__ == "__main__":
    for name in groups.choices("paper"):
        (HERE / f"{name}.md").write_text(page(name), "utf-8")
    for path, whole in PAGES.items():
        path.write_text(with_scoreboard(path.read_text("utf-8"), whole), "utf-8")
    draw()
