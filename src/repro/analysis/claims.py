"""A verdict on each published claim."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from repro.analysis.measures import Measures
from repro.analysis.results import Results
from repro.analysis.significance import (
    FEWEST_SEEDS,
    LEVEL,
    corrected_t_test,
    holm,
    next_seed_interval,
    paired,
)
from repro.config.claims import Check, Link, checks
from repro.config.quantities import Subject, half_unit
from repro.config.schema import Source, Study

NOT_COMPARABLE, INCONCLUSIVE = "not comparable", "inconclusive"
_SHARES = ("R2", "WI", "a20")  # these cannot fall below 0
COLUMNS = [
    *("case", "model", "subset", "quantity", "published", "reproduced", "low", "high", "verdict"),
    *("kind", "seeds", "p", "evidence", "reason", "assumed", "erratum", "where", "headline"),
]


@dataclass(frozen=True)
class Finding:
    """For an ordering, `reproduced` is the share of seeds in which all of it holds."""

    reproduced: float = np.nan
    low: float = np.nan
    high: float = np.nan
    verdict: str = NOT_COMPARABLE
    seeds: int = 0
    p: float = np.nan
    evidence: str = ""
    reason: str = "this run does not have the model, case or column"


def verdicts(results: Results) -> pd.DataFrame:
    study = results.study
    if study.paper is None:
        return pd.DataFrame(columns=COLUMNS)
    measures, rows = Measures(results, study.paper), []
    for check in checks(study.paper, results.table):
        finding = _ordering(check, measures) if check.links else _value(check, measures)
        if obstacle := _obstacle(check, study):
            finding = replace(finding, verdict=NOT_COMPARABLE, reason=obstacle)
        subject, judged = check.subject, finding.verdict != NOT_COMPARABLE
        first_of_claim = check.quantity == next(iter(check.claim.values), check.quantity)
        row = {
            "case": subject.case,
            "model": subject.model,
            "subset": subject.subset,
            "quantity": _quantity_label(check),
            "published": check.published,
            "kind": "ordering" if check.links else "value",
            "assumed": "; ".join(_assumed(check, study.paper)) if judged else "",
            "erratum": check.claim.erratum,
            "where": check.claim.where,
            "headline": check.claim.headline if first_of_claim else None,
        }
        rows.append(row | vars(finding))
    return pd.DataFrame(rows, columns=COLUMNS)


def _is_fixed(subject: Subject) -> bool:
    """Whether it is a fact of the table, which no split, search or seed can change."""
    return subject.of_the_table and subject.subset in (None, "total")


def _obstacle(check: Check, study: Study) -> str | None:
    if study.data_departure or all(map(_is_fixed, check.subjects)):
        return study.data_departure
    if study.departures:
        return f"this run changes {' and '.join(study.departures)}"
    if check.subject.measure == "seconds":
        return "times belong to a machine and a program"
    if study.fair and not check.links:
        return "the fair protocol is not the paper's method, so only orderings are judged"
    return None


def _value(check: Check, measures: Measures) -> Finding:
    subject, published = check.subject, float(check.published)
    values = measures.values(subject, check.claim.scale).groupby("seed").mean(skipna=False)
    if values.empty or (subject.of_the_table and values.isna().all()):
        return Finding()
    if values.isna().any():
        return Finding(verdict=INCONCLUSIVE, reason="it is undefined in some seeds")
    factor = 100 if check.quantity in check.claim.fractions else 1
    exact = _is_fixed(subject) or (subject.measure == "n" and values.nunique() == 1)
    ends = (
        (values.iloc[0],) * 2
        if exact
        else next_seed_interval(values.to_numpy(), measures.ideal(subject))
    )
    if subject.measure in _SHARES:
        ends = (max(ends[0], 0), ends[1])
    mean, low, high = values.mean() / factor, ends[0] / factor, ends[1] / factor
    evidence = f"published {check.published}, reproduced {mean:.4g}"
    if not exact and len(values) > 1:
        evidence += f"; one more seed would fall between {low:.4g} and {high:.4g}"
    finding = Finding(mean, low, high, "consistent", len(values), evidence=evidence, reason="")

    slack = half_unit(check.published) * (1 + 1e-9)
    if not exact and len(values) < FEWEST_SEEDS:
        return replace(finding, verdict=INCONCLUSIVE, reason=f"fewer than {FEWEST_SEEDS} seeds")
    if low - slack <= published <= high + slack:
        return finding
    nearest = np.clip(published, low, high)
    losses = measures.loss(subject, factor * pd.Series([nearest, published]))
    if losses is None:
        return replace(finding, verdict="differs")
    return replace(finding, verdict=f"differs ({'better' if losses[0] < losses[1] else 'worse'})")


def _ordering(check: Check, measures: Measures) -> Finding:
    sides = [_sides(link, check, measures) for link in check.links]
    margins = [margin for margin, _ in sides]
    if any(margin.empty for margin in margins):
        return Finding()
    by_seed = pd.concat([margin.groupby("seed").mean() for margin in margins], axis=1).dropna()
    holds = (by_seed > 0).all(axis=1)
    if all(map(_is_fixed, check.subjects)):
        broken = [text for margin, text in sides if margin.iloc[0] <= 0]
        verdict = "contradicted" if broken else "supported"
        evidence = f"fails at {broken[0]}" if broken else "holds in the table"
        return Finding(float(not broken), verdict=verdict, seeds=1, evidence=evidence, reason="")

    tests = [corrected_t_test(margin, measures.results.test_over_train) for margin in margins]
    p, means = np.array([test.p for test in tests]), np.array([test.mean for test in tests])
    # The link that speaks most against the claim: a reversed one, or else the least certain.
    weakest = int(np.argmin(np.where(means < 0, np.nan_to_num(p) - 2, -np.nan_to_num(p))))
    evidence = f"holds in {holds.sum()} of {len(holds)} seeds"
    if sides[weakest][1]:
        evidence += f"; {'weakest link ' if len(sides) > 1 else ''}{sides[weakest][1]}"
    finding = Finding(holds.mean(), seeds=len(holds), p=p[weakest], evidence=evidence, reason="")
    if np.isnan(p).any():
        return replace(finding, verdict=INCONCLUSIVE, reason=f"fewer than {FEWEST_SEEDS} seeds")
    # Support needs every link, so it takes no adjustment; any one link could contradict.
    if ((means > 0) & (p < LEVEL)).all():
        return replace(finding, verdict="supported")
    if means[weakest] < 0:
        finding = replace(finding, p=holm(p)[weakest])
        if finding.p < LEVEL:
            return replace(finding, verdict="contradicted")
    return replace(
        finding, verdict=INCONCLUSIVE, reason="the difference is within the seeds' spread"
    )


def _sides(link: Link, check: Check, measures: Measures) -> tuple[pd.Series, str]:
    """By how much the link holds on each split, and the link with its two means in words."""
    if link.right is None:
        return measures.has_shape(link.left, link.relation), ""
    left = measures.values(link.left, check.claim.scale)
    if isinstance(link.right, Subject):
        right = measures.values(link.right, check.claim.scale)
    else:
        right = pd.Series(link.right, index=left.index)
    text = f"{link.text} ({left.mean():.4g} against {right.mean():.4g})"
    if link.relation in ("better", "worse"):
        left, right = measures.loss(link.left, left), measures.loss(link.left, right)
    return paired(left, right) * (1 if link.relation in (">", "worse") else -1), text


def _quantity_label(check: Check) -> str:
    limits = [
        f"{name} {span}"
        if isinstance(span, str)
        else f"{name} {' to '.join(dict.fromkeys(f'{end:g}' for end in span))}"
        for name, span in check.claim.rows.items()
    ]
    label = check.quantity + (f" by {check.claim.by}" if check.claim.by else "")
    return f"{label} ({', '.join(limits)})" if limits else label


def _assumed(check: Check, paper: Source) -> list[str]:
    """The settings that the paper leaves out and that this verdict rests on."""
    names = {subject.model for subject in check.subjects if subject.model}
    if check.subject.measure in ("total_score", "score"):
        names = set(paper.models)
    touched = {*names, *(name.partition("-")[0] for name in names), check.subject.measure.upper()}
    return [
        setting.name
        for setting in paper.settings
        if not setting.stated
        and (
            touched & {name.upper() for name in setting.about}
            if setting.about
            else not _is_fixed(check.subject)
        )
    ]
