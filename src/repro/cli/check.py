"""`repro check`: whether printed scores can all be true, with no data."""

import json
from collections.abc import Sequence
from pathlib import Path

from repro.analysis.printed.audit import IMPOSSIBLE, audit, not_compared, summary
from repro.analysis.printed.paper import joined, rows_of_paper
from repro.analysis.printed.rows import Row
from repro.analysis.printed.sheet import rows_of_file
from repro.cli import console
from repro.config.paper import load_paper, part_names
from repro.config.typed import parse
from repro.errors import InputError, unknown

_KEYS = ("paper", "dataset.sheet", "dataset.encoding", "format")


def check_command(words: Sequence[str]) -> int:
    files = [Path(word).expanduser() for word in words if "=" not in word or Path(word).is_file()]
    keys = parse([word for word in words if "=" in word and not Path(word).is_file()])
    for key in keys.keys() - _KEYS:
        raise unknown("key of repro check", key, _KEYS)
    if (style := keys.get("format", "text")) not in ("text", "json"):
        raise unknown("format", style, ["text", "json"])
    if len(files) + ("paper" in keys) != 1:
        raise InputError("Give one table of scores, or a paper: repro check scores.csv")
    if files:
        sheet, encoding = keys.get("dataset.sheet"), keys.get("dataset.encoding")
        rows, notes = rows_of_file(files[0], sheet, encoding)
        notes += not_compared(rows)
    else:
        rows, notes = paper_rows(str(keys["paper"])), []
    remarks, count = audit(rows), sum(len(row.values) for row in rows)
    if style == "json":
        print(
            json.dumps(
                {"numbers": count, "findings": [*map(vars, remarks)], "notes": notes}, indent=2
            )
        )
    else:
        for note in notes:
            console.fact("Note", note)
        for remark in remarks:
            console.verdict(remark.finding, remark.about, remark.arithmetic)
        console.paragraph(
            f"Checked {count:,} printed numbers against each other. {summary(remarks)}", "bold"
        )
    return int(any(remark.finding == IMPOSSIBLE for remark in remarks))


def paper_rows(name: str) -> list[Row]:
    parts = {part: load_paper(name, part or None) for part in part_names(name) or [""]}
    return joined(
        [
            rows_of_paper(paper.source, paper.dataset_keys().get("target"), part, paper.pools)
            for part, paper in parts.items()
        ]
    )
