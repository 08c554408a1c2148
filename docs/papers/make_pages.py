"""Writes each shipped paper's page from its YAML file, which a run's tables also come from."""

from pathlib import Path

from repro.config import groups
from repro.config.paper import load_paper


def _table(head: tuple[str, ...], rows: list[tuple[str, ...]]) -> str:
    lines = [head, ("---",) * len(head), *rows]
    return "\n".join(
        "| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines
    )


def page(name: str) -> str:
    paper = load_paper(name)
    source, dataset = paper.source, groups.composed({"dataset": str(paper.dataset)})["dataset"]
    if "synthetic" in dataset["path"]:
        columns = ", ".join(f"`{column}`" for column in [*dataset["inputs"], dataset["target"]])
        data = (
            "The paper's table is not public, so this runs on a [synthetic "
            "stand-in](../../datasets/README.md), and every verdict is `not comparable`. With "
            f"the real table, add `dataset.path=FILE`; it needs the columns {columns}."
        )
    else:
        data = f"It runs on the paper's own data: {dataset['about']}."
    files = [
        (item, ", ".join(f"`{file}`" for file in names.split(", ")))
        for item, names in source.items.items()
    ]
    settings = [(s.name, s.value, "stated" if s.stated else "**assumed**") for s in source.settings]
    parts = [
        f"<!-- Made by `make docs` from conf/paper/{name}.yaml. Edit that file. -->\n# "
        f"{source.title}",
        source.citation,
        f"```\nrepro run paper={name}\n```",
        data,
        "## Its tables and figures",
        "Items not listed are illustrations, literature or material data that no run can produce.",
        _table(("In the paper", "In the run's folder"), files),
        "## Settings",
        _table(("Setting", "Value", "Source"), settings),
        "## Errata",
        _table(("In the paper", "What we do"), [(e.found, e.handling) for e in source.errata]),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    for name in groups.choices("paper"):
        Path(__file__).with_name(f"{name}.md").write_text(page(name), "utf-8")
