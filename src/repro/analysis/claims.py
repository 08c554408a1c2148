"""A verdict on each published claim."""

from dataclasses import replace

import numpy as np
import pandas as pd

from repro.analysis.findings import (
    INCONCLUSIVE,
    NOT_COMPARABLE,
    Finding,
    Judge,
    is_fixed,
    quantity_label,
)
from repro.analysis.measures import Measures
from repro.analysis.results import Results
from repro.config.claims import Check, checks
from repro.config.quantities import Subject, half_unit
from repro.config.schema import Metrics, Setting, Source, Study
from repro.metrics import METRICS, ranks_as

COLUMNS = [
    *("case", "model", "subset", "quantity", "published", "reproduced", "low", "high", "verdict"),
    *("kind", "seeds", "p", "evidence", "reason", "assumed", "erratum", "where", "headline"),
    *("scale", "luck"),
]


def verdicts(results: Results) -> pd.DataFrame:
    paper = results.study.paper
    if paper is None:
        return pd.DataFrame(columns=COLUMNS)
    measures, every = Measures(results, paper), checks(paper, results.table)
    study, rows = results.study, []
    for check, finding in zip(every, _findings(every, measures), strict=True):
        if obstacle := _obstacle(check, study):
            finding = replace(finding, verdict=NOT_COMPARABLE, reason=obstacle)
        subject, judged = check.subject, finding.verdict != NOT_COMPARABLE
        first_of_claim = check.quantity == next(iter(check.claim.values), check.quantity)
        first_of_claim &= subject.over_folds != "SD"
        row = {
            "case": subject.case,
            "model": subject.model,
            "subset": subject.subset,
            "quantity": quantity_label(check),
            "published": check.published,
            "kind": "ordering" if check.links else "value",
            "assumed": "; ".join(s.name for s in _bearing_on(check, measures.paper))
            if judged
            else "",
            "erratum": check.claim.erratum,
            "where": check.claim.where,
            "headline": check.claim.headline if first_of_claim else None,
            "scale": measures.scale(subject, check.claim.scale),
        }
        rows.append(row | vars(finding))
    return pd.DataFrame(rows, columns=COLUMNS)


def _findings(every: list[Check], measures: Measures) -> list[Finding]:
    if measures.results.study.provenance == "synthetic":
        return [Finding()] * len(every)  # a number from made-up rows says nothing of the paper
    found = [*map(Judge(measures).finding, every)]
    found = [_with_luck(*pair, measures) for pair in zip(every, found, strict=True)]
    found = [_if_alike(*pair, measures.paper) for pair in zip(every, found, strict=True)]
    missed: dict[Subject, Check] = {}
    for check, finding in zip(every, found, strict=True):
        is_a_score = not (
            check.links or check.subject.of_the_table or check.subject.over_folds == "SD"
        )
        if is_a_score and finding.verdict != "consistent":
            missed.setdefault(_printed_as(check.subject, measures.metrics), check)
    return [_earned(*pair, missed, measures.metrics) for pair in zip(every, found, strict=True)]


def _with_luck(check: Check, finding: Finding, measures: Measures) -> Finding:
    """Where the authors' split is unknown: how lucky it would have to be."""
    subject, results = check.subject, measures.results
    is_score = not check.links and subject.measure in METRICS and subject.over_folds != "SD"
    if (
        not is_score
        or subject.subset != "test"
        or results.study.split.is_fixed
        or np.isnan(finding.reproduced)
    ):
        return finding
    metric, factor = METRICS[subject.measure], 100 if check.quantity in check.claim.fractions else 1
    ends = float(check.published) + np.array([-1, 1]) * half_unit(check.published)
    as_well = (
        metric.loss(measures.values(subject, check.claim.scale)) <= metric.loss(factor * ends).max()
    )
    evidence = f"{finding.evidence}; {as_well.sum()} of {len(as_well)} seeds do as well"
    return replace(finding, luck=as_well.mean(), evidence=evidence)


def _if_alike(check: Check, finding: Finding, paper: Source) -> Finding:
    """A method that we know is not the authors' cannot show them wrong."""
    unlike = [setting.name for setting in _bearing_on(check, paper) if setting.unlike]
    if not unlike or not finding.verdict.startswith(("differs", "contradicted")):
        return finding
    reason = f"our runs disagree, but our {' and '.join(unlike)} is not the authors'"
    return replace(finding, verdict=INCONCLUSIVE, reason=reason)


def _printed_as(subject: Subject, metrics: Metrics) -> Subject:
    """The same for every way of naming one number, and for numbers that must rank models alike."""
    by_subset = subject.measure in (*METRICS, "total_score", "score", "accuracy")
    return replace(
        subject,
        measure=ranks_as(subject.measure, metrics.r2),
        subset=subject.subset if by_subset else None,
        over_folds=None,
    )


def _rests_on(subject: Subject, metrics: list[str]) -> list[Subject]:
    """A number, the scores that it was worked out from, and the same over all rows."""
    terms = metrics if subject.measure == "total_score" else []
    terms = [subject.part] if subject.measure in ("score", "accuracy") else terms
    found = [subject, *(replace(subject, measure=name, part="") for name in terms)]
    return [*found, *(replace(own, subset="total") for own in found)]  # all rows include these


def _earned(
    check: Check, finding: Finding, missed: dict[Subject, Check], metrics: Metrics
) -> Finding:
    """A model that misses its printed value is not the authors', and cannot judge theirs."""
    numbers = (
        _printed_as(number, metrics)
        for subject in check.subjects
        for number in _rests_on(subject, metrics.names)
    )
    doubts = [missed[key] for key in dict.fromkeys(numbers) if key in missed]
    if not doubts or finding.verdict not in ("supported", "contradicted"):
        return finding
    values = ", ".join(
        f"{doubt.subject.model} {doubt.published}"
        for doubt in doubts
        if doubt.quantity == doubts[0].quantity
    )
    reason = (
        f"our runs {'agree' if finding.verdict == 'supported' else 'disagree'}, but they did not "
        f"reproduce the printed {doubts[0].quantity} ({values}), so our models may not be the "
        "authors'"
    )
    return replace(finding, verdict=INCONCLUSIVE, reason=reason)


def _obstacle(check: Check, study: Study) -> str | None:
    if study.data_departure or all(map(is_fixed, check.subjects)):
        return study.data_departure
    if study.departures:
        return f"this run changes {' and '.join(study.departures)}"
    if check.subject.measure == "seconds":
        return "times belong to a machine and a program"
    if not study.rules.judges_values and not check.links:
        return "the fair protocol is not the paper's method, so only orderings are judged"
    return None


def _bearing_on(check: Check, paper: Source) -> list[Setting]:
    """The settings that the paper leaves out and that this verdict rests on."""
    names = {subject.model for subject in check.subjects if subject.model}
    if check.subject.measure in ("total_score", "score"):
        names = set(paper.models)
    touched = {own.upper() for name in names for own in (name, paper.families[name])}
    touched.add(check.subject.measure.upper())
    return [
        setting
        for setting in paper.settings
        if not setting.stated
        and (
            touched & {name.upper() for name in setting.about}
            if setting.about
            else not is_fixed(check.subject)
        )
    ]
