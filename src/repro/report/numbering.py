"""A run's exhibits under the numbers, and in the layout, that the paper gave them."""

import re
from collections.abc import Iterator
from dataclasses import replace

from repro.analysis.results import Results
from repro.config.schema import Item
from repro.report.analyses.scores import with_ranks
from repro.report.document import Labelled
from repro.report.exhibits import Exhibit, Tabular

THE_PAPERS = "The paper's tables and figures"
# "Tables 3, 6 and 9, scores": the title starts at the first comma that no number follows.
_TITLE_STARTS = re.compile(r", (?!\d)")


def in_the_papers_order(
    results: Results, sections: dict[str, list[Exhibit]]
) -> tuple[list[Labelled], dict[str, list[Exhibit]]]:
    """The paper's exhibits, and the report's sections without them."""
    every = [exhibit for section in sections.values() for exhibit in section]
    items = results.study.paper.numbered if results.study.paper else {}
    found, moved = list[Labelled](), list[Exhibit]()
    for key, item in items.items():
        label, *rest = _TITLE_STARTS.split(key, maxsplit=1)
        title, is_a_part = "".join(rest), bool(item.case or item.subset)
        parts = [
            (ours, shown) for ours in _named(item, every) for shown in _as_in(item, ours, results)
        ]
        for number, (ours, shown) in enumerate(parts):
            name = f"{label}, continued" if number else label
            found.append(Labelled(shown, name, title[:1].upper() + title[1:], is_a_part))
            if not item.ranks:  # ours stays too, for the SDs that a table of ranks has no room for
                moved.append(ours)
    has_ranks = any(item.ranks for item in items.values())

    def placed(exhibit: Exhibit) -> Exhibit:
        if has_ranks and isinstance(exhibit, Tabular) and exhibit.name == "ranking":
            return replace(exhibit, on_page=False)
        return exhibit

    return found, {name: [placed(e) for e in sections[name] if e not in moved] for name in sections}


def _named(item: Item, exhibits: list[Exhibit]) -> Iterator[Exhibit]:
    """The exhibits that an item names. A tall figure continues under its name and a number."""
    for file in item.files:
        yield from (e for e in exhibits if re.fullmatch(re.escape(file) + r"(_\d+)?", e.file))


def _as_in(item: Item, exhibit: Exhibit, results: Results) -> Iterator[Exhibit]:
    """The exhibit with only the rows that the paper's item shows, or nothing if it has none."""
    if item.case and item.case not in results.cases:
        return
    if not isinstance(exhibit, Tabular):
        yield exhibit
        return
    if item.ranks:
        exhibit = with_ranks(results, exhibit)
    shown = exhibit.shown
    for column, wanted in (("case", item.case), ("subset", item.subset), ("model", item.model)):
        if wanted and column in shown:
            shown = shown[shown[column] == wanted]
            shown = shown if column == "model" else shown.drop(columns=column)
    if len(shown):
        yield replace(exhibit, view=shown)
