"""A verdict on each published claim."""

from dataclasses import replace

import numpy as np
import pandas as pd

from repro.analysis.findings import INCONCLUSIVE, NOT_COMPARABLE, Finding, Judge, quantity_label
from repro.analysis.measures import Measures
from repro.analysis.results import Results
from repro.config.claims import Check, checks
from repro.config.quantities import BY_SUBSET, RANK_SCORES, Subject, half_unit
from repro.config.schema import Metrics, Setting, Source, Study
from repro.metrics import METRICS, ranks_as

COLUMNS = [
    *("case", "model", "subset", "quantity", "published", "reproduced", "low", "high", "verdict"),
    *("kind", "seeds", "p", "evidence", "reason", "assumed", "erratum", "where", "headline"),
    *("scale", "luck"),
]


def verdicts(results: Results) -> pd.DataFrame:
    """A row for each printed value or ordering, with its verdict and the evidence."""
    paper = results.study.paper
    if paper is None:
        return pd.DataFrame(columns=COLUMNS)
    measures, every = Measures(results, paper), checks(paper, results.table)
    study, rows = results.study, []
    for check, finding in zip(every, _findings(every, measures), strict=True):
        if obstacle := _obstacle(check, study):
            finding = replace(finding, verdict=NOT_COMPARABLE, reason=obstacle)
        subject, judged = check.subject, finding.verdict != NOT_COMPARABLE
        is_first = check.quantity == next(iter(check.claim.values), check.quantity)
        heads_its_claim = is_first and subject.over_folds != "SD"
        assumed = _bearing_on(check, paper) if judged else []
        row = {
            "case": subject.case,
            "model": subject.model,
            "subset": subject.subset,
            "quantity": quantity_label(check),
            "published": check.published,
            "kind": "ordering" if check.links else "value",
            "assumed": "; ".join(setting.name for setting in assumed),
            "erratum": check.claim.erratum,
            "where": check.claim.where,
            "headline": check.claim.headline if heads_its_claim else None,
            "scale": measures.scale(subject, check.claim.scale),
        }
        rows.append(row | vars(finding))
    return pd.DataFrame(rows, columns=COLUMNS)


def _findings(every: list[Check], measures: Measures) -> list[Finding]:
    """Each check's finding: first by itself, and then in the light of the others."""
    if measures.results.study.provenance == "synthetic":
        return [Finding()] * len(every)  # a number from made-up rows says nothing of the paper
    found = [*map(Judge(measures).finding, every)]
    found = [_with_luck(*pair, measures) for pair in zip(every, found, strict=True)]
    found = [_if_alike(*pair, measures.paper) for pair in zip(every, found, strict=True)]
    missed: dict[Subject, Check] = {}
    for check, finding in zip(every, found, strict=True):
        is_no_score = check.links or check.subject.of_the_table or check.subject.over_folds == "SD"
        if not is_no_score and finding.verdict != "consistent":
            missed.setdefault(_printed_as(check.subject, measures.metrics), check)
    return [_earned(*pair, missed, measures.metrics) for pair in zip(every, found, strict=True)]


def _with_luck(check: Check, finding: Finding, measures: Measures) -> Finding:
    """The finding, with how lucky the authors' split would have to be, if that is unknown."""
    subject, results = check.subject, measures.results
    is_score = not check.links and subject.measure in METRICS and subject.over_folds != "SD"
    has_unknown_rows = subject.subset == "test" and not results.study.split.is_fixed
    if not (is_score and has_unknown_rows) or np.isnan(finding.reproduced):
        return finding
    loss = METRICS[subject.measure].loss
    ends = float(check.published) + np.array([-1, 1]) * half_unit(check.published)
    as_well = loss(measures.values(subject, check.claim.scale)) <= loss(check.factor * ends).max()
    evidence = f"{finding.evidence}; {as_well.sum()} of {len(as_well)} seeds do as well"
    return replace(finding, luck=as_well.mean(), evidence=evidence)


def _if_alike(check: Check, finding: Finding, paper: Source) -> Finding:
    """The finding, made inconclusive if it disagrees by a method known not to be the authors'."""
    unlike = [setting.name for setting in _bearing_on(check, paper) if setting.unlike]
    if not unlike or not finding.verdict.startswith(("differs", "contradicted")):
        return finding
    reason = f"our runs disagree, but our {' and '.join(unlike)} is not the authors'"
    return replace(finding, verdict=INCONCLUSIVE, reason=reason)


def _printed_as(subject: Subject, metrics: Metrics) -> Subject:
    """A key shared by all names of one number, and by numbers that must rank models alike."""
    subset = subject.subset if subject.measure in BY_SUBSET else None
    measure = ranks_as(subject.measure, metrics.r2)
    return replace(subject, measure=measure, subset=subset, over_folds=None)


def _rests_on(subject: Subject, metrics: list[str]) -> list[Subject]:
    """A number, the scores that it was worked out from, and the same over all rows."""
    terms = metrics if subject.measure == "total_score" else []
    terms = [subject.part] if subject.measure in ("score", "accuracy") else terms
    found = [subject, *(replace(subject, measure=name, part="") for name in terms)]
    return [*found, *(replace(number, subset="total") for number in found)]


def _earned(
    check: Check, finding: Finding, missed: dict[Subject, Check], metrics: Metrics
) -> Finding:
    """The finding, made inconclusive if an ordering rests on printed values that we `missed`.

    A model that misses its printed value is not the authors' model, and cannot judge theirs.
    """
    numbers = (
        _printed_as(number, metrics)
        for subject in check.subjects
        for number in _rests_on(subject, metrics.names)
    )
    doubts = [missed[key] for key in dict.fromkeys(numbers) if key in missed]
    if not doubts or finding.verdict not in ("supported", "contradicted"):
        return finding
    quantity = doubts[0].quantity
    values = ", ".join(f"{d.subject.model} {d.published}" for d in doubts if d.quantity == quantity)
    reason = (
        f"our runs {'agree' if finding.verdict == 'supported' else 'disagree'}, but they did not "
        f"reproduce the printed {quantity} ({values}), so our models may not be the authors'"
    )
    return replace(finding, verdict=INCONCLUSIVE, reason=reason)


def _obstacle(check: Check, study: Study) -> str | None:
    """Why this run cannot be compared with a claim, if it cannot."""
    if study.data_departure or check.is_fixed:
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
    if check.subject.measure in RANK_SCORES:
        names = set(paper.models)
    topics = {*names, *(paper.families[name] for name in names), check.subject.measure}
    touched = {topic.upper() for topic in topics}

    def bears(setting: Setting) -> bool:
        if not setting.about:  # then it concerns every model
            return not check.subject.is_fixed
        return any(topic.upper() in touched for topic in setting.about)

    return [setting for setting in paper.settings if not setting.stated and bears(setting)]
