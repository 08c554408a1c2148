"""What the analyses share in laying out models and cases."""

from collections.abc import Iterable
from functools import partial

import pandas as pd

from repro.analysis.results import Entry, Results
from repro.report.exhibits import Chart, Panel, Style
from repro.report.figures import marks
from repro.report.figures.styles import styles

_MOST_SHOWN = 6


def looks(results: Results, models: Iterable[str] | None = None) -> dict[str, Style]:
    every = styles(results.study.models)
    return every if models is None else {name: every[name] for name in models}


def case_title(results: Results, case: str, *more: str) -> str:
    return ", ".join([*([case] if len(results.study.cases) > 1 else []), *more])


def shown_entries(results: Results, order: list[Entry] | None = None) -> tuple[list[Entry], str]:
    """Every model where they fit on a page, else the leaders of each case; and a remark."""
    if len(results.by_entry) <= _MOST_SHOWN:
        return list(results.by_entry), ""
    most = _MOST_SHOWN if len(results.cases) == 1 else 3
    ranked = [
        [entry for entry in order or results.leaders if entry[0] == case] for case in results.cases
    ]
    remark = (
        f" The {most} models with the lowest mean "
        f"RMSE{' in each case' * (len(ranked) > 1)} are shown."
    )
    return [entry for entries in ranked for entry in entries[:most]], remark


def model_bars(
    results: Results,
    name: str,
    caption: str,
    label: str,
    values: pd.Series,
    errors: pd.Series | None = None,
) -> Chart:
    """A panel for each case with a bar for each model."""
    panels = []
    for case in results.cases:
        own = values.xs(case)
        spread = None if errors is None else errors.xs(case).fillna(0).to_numpy()
        draw = partial(
            marks.bars, values=own, styles=[*looks(results, own.index).values()], errors=spread
        )
        panels.append(Panel(draw, label, title=case_title(results, case)))
    return Chart(name, caption, panels, height=marks.rows_height(len(results.study.models)))
