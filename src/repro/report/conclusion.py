"""What a run found, in plain words."""

from collections import Counter

import pandas as pd

from repro.analysis import scores
from repro.analysis.comparison import (
    BEST,
    MEAN,
    RANDOM,
    comparisons,
    differences,
    has_enough_groups,
    is_tested,
    seeds_to_confirm,
)
from repro.analysis.findings import INCONCLUSIVE, NOT_COMPARABLE
from repro.analysis.results import Results, of_entry, over_seeds
from repro.analysis.significance import FEWEST_SEEDS, paired
from repro.config.schema import Study
from repro.report.document import Headline
from repro.report.numbers import number
from repro.report.text import target_unit
from repro.study.folder import SMOKE_NOTICE, STAND_IN_NOTICE
from repro.wording import counted, listing

_NO_GAIN = "Nothing beats predicting the mean"


def headlines(study: Study, claims: pd.DataFrame) -> list[Headline]:
    if study.provenance == "synthetic":
        return []
    found = []
    for row in claims[claims["headline"].notna()].itertuples():
        parts = [row.evidence, row.reason if row.verdict in (NOT_COMPARABLE, INCONCLUSIVE) else ""]
        if row.verdict.startswith(("differs", "contradicted")) and row.assumed:
            parts.append(f"this rests on our assumed {listing(row.assumed.split('; '))}")
        detail = " ".join(f"{part[0].upper()}{part[1:]}." for part in parts if part)
        found.append(Headline(row.headline, row.verdict, detail))
    return found


def provenance(study: Study) -> str:
    if study.provenance == "synthetic":
        return STAND_IN_NOTICE
    source = study.dataset.about or study.dataset.path
    if study.provenance == "original":
        if study.vouched:
            return (
                f"Taken to be the paper's original data on the user's word alone "
                f"(dataset.original=true), since the paper prints too little to check it: {source}."
            )
        taken = "This is" if study.dataset.about else "Taken to be"
        return f"{taken} the paper's original data: {source}."
    whose = "Your table" if study.provenance == "user" else "Real data"
    return f"{whose}: {source}." + (
        f" It is {study.data_departure}." if study.data_departure else ""
    )


def conclusion(results: Results) -> list[str]:
    best, errors = results.leaders[0], over_seeds(results.test_rmse)
    seeds = counted(int(scores.seed_counts(results)[best]), "seed")
    role = "has a mean test RMSE of" if len(errors) == 1 else "has the lowest mean test RMSE:"
    case = f" with the inputs of {best[0]}" * (len(results.study.cases) > 1)
    amount = _amount(results, errors[best])
    if results.study.metrics.scale == "normalised":
        normalised = over_seeds(results.scores(["RMSE"], "test"))["RMSE"][best]
        amount += f" ({number(normalised, 3)} normalised)"
    said = [f"{best[1]}{case} {role} {amount} over {seeds}."]
    if is_tested(results):
        table = comparisons(results)
        table = table[table["case"] == best[0]]
        mean = _against_the_mean(results, table)
        said = [*mean, *said] if mean[:1] and mean[0].startswith(_NO_GAIN) else [*said, *mean]
        said += _tested(results, table)
    elif results.study.provenance == "synthetic":
        if results.study.paper and results.study.paper.claims:
            said.insert(0, "The paper's claims need its real table, so none is tested here.")
    elif len(errors) > 1:
        said.append(
            "This is the published protocol, which can flatter test scores; protocol=fair tests "
            "the differences."
        )
    said += [
        f"Fitted to all rows, {fit.trial.model} {account}."
        for fit in results.finals
        if fit.trial.case == best[0]
        and (account := results.study.member(fit.trial.model).kind.account(fit.tuned))
    ]
    said += [
        f"{label} {member.kind.caveat}."
        for label, member in results.study.models.items()
        if member.kind.caveat
    ]
    said += [
        f"In {counted(count, 'fit')} of {label}, a solver stopped at its step limit before it had "
        "converged."
        for label, count in Counter(
            fit.trial.model for fit in (*results.scored, *results.finals) if fit.cut_off
        ).items()
    ]
    if results.study.is_smoke:
        said.append(SMOKE_NOTICE)
    if results.failures:
        said.append(
            f"{counted(len(results.failures), 'trial')} failed, so some numbers rest on fewer "
            "seeds." + " A seed with a failed fold is left out whole." * results.pools
        )
    return said


def _amount(results: Results, value: float) -> str:
    return f"{number(value, 3)} {target_unit(results)}".strip()


def _against_the_mean(results: Results, table: pd.DataFrame) -> list[str]:
    case, best = results.leaders[0]
    rows, baseline = table[table["question"] == MEAN], results.study.baseline
    if rows.empty or (best != baseline and rows["outcome"].iloc[0] == "better"):
        return []
    if best == baseline:
        return [f"{_NO_GAIN}."]
    mean = of_entry(results.test_rmse, (case, baseline))
    wins = paired(of_entry(results.test_rmse, (case, best)), mean) < 0
    found = (
        f"Predicting the mean gives {_amount(results, mean.mean())}, and {best} beats it in "
        f"{wins.sum()} of {counted(len(wins), 'seed')}."
    )
    family = list(differences(results, case, MEAN).values())
    is_slight = -family[0].mean < family[0].error and not wins.all()
    if is_slight and "better" not in set(rows["outcome"]):
        return [f"{_NO_GAIN} by more than chance allows.", found]
    if not has_enough_groups(results):
        remedy = f"A test needs at least {FEWEST_SEEDS} groups of test rows."
    elif len(wins) < FEWEST_SEEDS:
        remedy = f"A test needs at least {FEWEST_SEEDS} seeds."
    elif seeds := seeds_to_confirm(family, 0):
        remedy = f"If the gain and its spread hold, about {seeds} seeds would confirm it."
    else:
        remedy = (
            "If the gain and its spread hold, more seeds will not confirm it, since they reuse "
            "the same rows; that takes more independent rows."
        )
    return [found, "That gain is not yet confirmed.", remedy]


def _tested(results: Results, table: pd.DataFrame) -> list[str]:
    if table.empty:
        return []
    rivals, against_random = (table[table["question"] == q] for q in (BEST, RANDOM))
    runner_up = rivals.iloc[0]
    lead = f"It leads {runner_up['model']} by {_amount(results, runner_up['difference'])}"
    if table["p"].isna().all():
        few = "seeds" if has_enough_groups(results) else "test groups"
        return [f"{lead}. With fewer than {FEWEST_SEEDS} {few}, no difference can be tested."]

    said = [
        f"{lead} (95% interval {number(runner_up['low'], 2)} to {number(runner_up['high'], 2)})."
    ]
    level = rivals.loc[rivals["outcome"] != "worse", "model"]
    if level.empty:
        said.append(
            "It is better than every other model, after allowing for shared rows and many "
            "comparisons."
        )
    else:
        allowing = f"Allowing for {len(rivals)} comparisons, " * (len(rivals) > 1)
        others = " The others are worse." * (len(level) < len(rivals))
        said.append(f"{allowing}{listing(level)} cannot be told from it.{others}")
    if len(against_random):
        winners = against_random[against_random["outcome"] == "better"]
        gains = [
            f"{row.model} by {_amount(results, -row.difference)}" for row in winners.itertuples()
        ]
        said.append(
            f"Random search on the same budget was beaten: {listing(gains)}."
            if gains
            else "No optimizer beat random search on the same budget by more than chance allows."
        )
    return said + _proposed(results, rivals)


def _proposed(results: Results, rivals: pd.DataFrame) -> list[str]:
    name = results.study.paper and results.study.paper.proposes
    if name == results.leaders[0][1]:
        return [f"The paper's winner, {name}, stays in the lead."]
    for row in rivals[rivals["model"] == name].itertuples():
        gap = _amount(results, row.difference)
        if row.outcome == "worse":
            return [
                f"As we rebuilt it, the paper's winner, {name}, is {gap} worse than {row.against}."
            ]
        return [f"The paper's winner, {name}, is {gap} behind {row.against}, which may be chance."]
    return []
