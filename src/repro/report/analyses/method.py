"""The settings behind a run, and what its paper leaves out or gets wrong."""

from collections.abc import Collection, Iterator
from typing import Any

import pandas as pd

from repro.analysis.printed.audit import Remark, audit, summary
from repro.analysis.printed.paper import rows_of_paper
from repro.analysis.printed.rows import Row
from repro.analysis.results import Results
from repro.config.schema import Untested
from repro.config.typed import spelled
from repro.metrics import METRICS, unambiguous
from repro.report.exhibits import Exhibit, Tabular


def assumptions(results: Results) -> Iterator[Exhibit]:
    if (paper := results.study.paper) and paper.settings:
        rows = [(s.name, s.value, s.source) for s in paper.settings]
        caption = "The paper's method as we read it: what it states, and what we had to assume."
        if not results.study.rules.judges_values or results.study.departures:
            caption += " This run departs from it; the methods below say what was run."
        yield Tabular(
            "assumptions",
            caption,
            pd.DataFrame(rows, columns=["setting", "value", "source"]),
            of_the_data=False,
        )


def errata(results: Results) -> Iterator[Exhibit]:
    if (paper := results.study.paper) and paper.errata:
        rows = [(e.found, e.handling) for e in paper.errata]
        table = pd.DataFrame(rows, columns=["in the paper", "what we do"])
        caption = "Errors and contradictions in the paper, and how each is handled."
        yield Tabular("errata", caption, table, of_the_data=False)


def untested(results: Results) -> list[Tabular]:
    return not_tested(results.study.paper.untested if results.study.paper else [])


def not_tested(claims: list[Untested]) -> list[Tabular]:
    rows = [(own.claim, own.reason) for own in claims]
    table = pd.DataFrame(rows, columns=["in the paper", "why it is not tested"])
    caption = "What the paper reports and no run here can test."
    return [Tabular("not_tested", caption, table, of_the_data=False)] * bool(rows)


def printed_checks(results: Results) -> Iterator[Exhibit]:
    if results.study.paper and results.study.paper.claims:
        yield checks_table(audit(printed_rows(results)))


def printed_rows(results: Results, part: str = "") -> list[Row]:
    study = results.study
    return (
        rows_of_paper(study.paper, study.dataset.target, part, study.pools) if study.paper else []
    )


def checks_table(remarks: list[Remark]) -> Tabular:
    table = pd.DataFrame(map(vars, remarks), columns=["finding", "about", "arithmetic"])
    caption = f"The paper's printed numbers were checked against each other. {summary(remarks)}"
    return Tabular("printed_checks", caption, table, of_the_data=False)


def failures(results: Results) -> Iterator[Exhibit]:
    if results.failures:
        table = pd.DataFrame(
            [(fit.trial.name, fit.error) for fit in results.failures], columns=["trial", "cause"]
        )
        yield Tabular(
            "failures", "Trials that failed. The other tables rest on the remaining seeds.", table
        )


def _in_words(settings: dict[str, Any], cases: Collection[str] = ()) -> str:
    def value(setting: Any) -> str:
        by_case = isinstance(setting, dict) and setting.keys() == set(cases)
        return (
            " / ".join(f"{spelled(v)} in {case}" for case, v in setting.items())
            if by_case
            else spelled(setting)
        )

    return ", ".join(
        f"{name} {value(setting)}"
        for name, setting in settings.items()
        if setting not in (None, {})
    )


def settings(results: Results) -> Iterator[Exhibit]:
    study, rows = results.study, []
    for name, model in study.models.items():
        own = model.settings_in_use()
        if (
            study.selection
            and study.selector
            and study.selector.family == model.family
            and not study.chooses_fold
        ):
            own[study.selection.what] = "as selected"
        search = model.search | ({"iterations": None} if model.search.get("evaluations") else {})
        own |= {"inputs": model.inputs}
        said = [_in_words(own, study.cases), f"searched: {model.space()}" * bool(model.tune)]
        rows.append(
            (
                name,
                "; ".join(filter(None, said)) or "none",
                model.optimizer or "",
                _in_words(search),
            )
        )
    table = pd.DataFrame(rows, columns=["model", "settings", "optimizer", "search"])
    yield Tabular("settings", "Each model's settings in this run.", table)


def definitions(results: Results) -> Iterator[Exhibit]:
    metrics = results.study.metrics
    table = pd.DataFrame(
        [(name, METRICS[unambiguous(name, metrics.r2)].meaning) for name in metrics.names],
        columns=["metric", "definition"],
    )
    caption = "The metrics, for observed o, predicted ŷ and error e = o − ŷ."
    yield Tabular(
        "metrics",
        caption + " Relative errors skip rows observed as 0." * results.study.metrics.skip_zeros,
        table,
    )
