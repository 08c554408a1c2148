"""A methods paragraph and its references, written from the settings that were run."""

from repro.analysis.comparison import is_tested
from repro.analysis.results import Results
from repro.analysis.significance import FEWEST_SEEDS
from repro.config.member import Member
from repro.config.schema import Study
from repro.data.projection import TITLES
from repro.data.split import CHOICE_SHARE
from repro.models.family import Family
from repro.optimizers import OPTIMIZERS
from repro.report.text import scale_phrase
from repro.wording import counted, listing

_STATISTICS = {
    "Nadeau and Bengio 2003": (
        "Nadeau and Bengio (2003). Inference for the generalization error. Machine Learning 52, "
        "239–281."
    ),
    "Holm 1979": (
        "Holm (1979). A simple sequentially rejective multiple test procedure. Scandinavian "
        "Journal of Statistics 6(2), 65–70."
    ),
}


def methods(results: Results, versions: dict[str, str]) -> tuple[str, list[str]]:
    study = results.study
    software = (
        f"The study was run with repro {versions['hybrid-repro']} on Python {versions['python']} "
        f"and scikit-learn {versions['scikit-learn']}."
    )
    text = " ".join([*_data(results), *_models(study), *_statistics(results), software])
    members = study.models.values()
    parts = [*(m.kind for m in members), *(OPTIMIZERS.get(m.optimizer or "") for m in members)]
    cited = {part.citation for part in parts if part} | {
        full for short, full in _STATISTICS.items() if short in text
    }
    first = study.paper.citation if study.paper else ""
    return text, [own for own in (first, *sorted(cited - {first})) if own]


def _data(results: Results) -> list[str]:
    study, table, split = results.study, results.table, results.study.split
    kind = "synthetic " * (study.provenance == "synthetic")
    said = [
        f"The target, {table.target}, was predicted from {counted(len(table.inputs), 'input')} in "
        f"{len(table):,} {kind}rows."
    ]
    if len(study.cases) > 1:
        said.append(f"{len(study.cases)} sets of inputs were compared.")
    seeds = counted(study.seeds, "seed")
    held = sum(fit.rows("test").mean() for fit in results.fits) / len(results.fits)
    if split.kind == "column":
        is_apart = study.dataset.has_test_table
        said.append(
            f"{'A separate table gave' if is_apart else 'The table marks'} "
            f"{len(table.test_rows or [])} rows for testing, and each model was fitted with "
            f"{seeds}."
        )
    else:
        how = (
            f"dealt into {split.folds} folds"
            if split.folds
            else f"split with {held:.0%} held out for testing"
        )
        units = (
            f"in {len(set(table.groups)):,} groups ({table.grouping}) that were never parted"
            if split.grouped
            else "one by one"
        )
        said.append(
            f"For each of {seeds}, the rows were {how}, at random and {units}; all models shared "
            "each split."
            if split.random_state is None
            else f"The rows were {how}, {units}, by scikit-learn with random_state "
            f"{split.random_state}, and each model was fitted with {seeds}."
        )
    if study.validates:
        share = sum(fit.rows("validation").mean() for fit in results.fits) / len(results.fits)
        said.append(f"Another {share:.0%} of the rows were set aside for validation.")
    if table.derived:
        said.append(
            f"The derived inputs were {listing(f'{n} = {e}' for n, e in table.derived.items())}."
        )
    prepared, steps_from = study.preprocess, len(said)
    if prepared.target == "log":
        said.append("Models learned the target's logarithm, and were scored after undoing it.")
    scaled = {
        "minmax": f"min-max scaled to {list(prepared.ends)}",
        "zscore": "standardised",
        "none": "left unscaled",
    }
    steps = [
        *(
            ["gaps were filled with the median or the commonest category"]
            if table.frame[table.inputs].isna().any(axis=None)
            else []
        ),
        *(["categories were one-hot encoded"] if table.numeric_inputs != table.inputs else []),
        *(
            [f"inputs were reduced to at most {n} {TITLES[prepared.reduction]} components"]
            if (n := study.preprocess.components)
            else []
        ),
        f"inputs and target were {scaled[prepared.scaling]}",
    ]
    seen = {"training": "the training rows only", "all": "all rows, test rows included"}
    said.append(f"Using {seen[study.rules.learns_from]}, {listing(steps)}.")
    if raw := [label for label, member in study.models.items() if member.kind.names_columns]:
        said = said[:steps_from] if len(raw) == len(study.models) else said
        said.append(f"{listing(raw)} read the table's columns as they are.")
    if chosen := study.selection:
        what = "The test fold" if study.chooses_fold else f"The setting '{chosen.what}'"
        rows = f"the {study.chooses_on} rows"
        if study.chooses_on == "validation" and not study.validates:
            rows = f"{CHOICE_SHARE:.0%} of the training rows, held out"
        said.append(
            f"{what} was chosen for each seed by the {chosen.metric} of {chosen.model} on {rows}."
        )
    return said


def _cited(title: str, source: str | None) -> str:
    return f"{title} ({source})" if source else title


def _budget(model: Member) -> str:
    search = model.search
    spent = (
        f"{search['evaluations']:,} evaluations"
        if search["evaluations"]
        else f"{search['iterations']:,} iterations"
    )
    return f"{search['population']} agents and {spent}"


def _models(study: Study) -> list[str]:
    families: dict[type[Family], list[str]] = {}
    searches: dict[tuple[str, str], list[str]] = {}
    for label, member in study.models.items():
        families.setdefault(member.kind, []).append(label)
        if member.optimizer:
            search, space = OPTIMIZERS.get(member.optimizer), member.space()
            rows = member.settings.get("fitness", "training") if space else "training"
            what = f"{listing(space or ['the weights'])} for the lowest {rows} RMSE"
            by = _cited(search.title, search.reference) if search else member.optimizer
            searches.setdefault((what, _budget(member)), []).append(f"{by} in {label}")
    kinds = (
        f"{listing(own)} ({'; '.join(filter(None, [kind.title, kind.reference]))})"
        for kind, own in families.items()
    )
    return [f"The models were {'; '.join(kinds)}."] + [
        f"With {budget}, {listing(names)} searched {what}."
        for (what, budget), names in searches.items()
    ]


def _statistics(results: Results) -> list[str]:
    study = results.study
    scale = scale_phrase(study.metrics.scale)
    source = " from its pooled out-of-fold predictions" * results.pools
    said = [f"Test scores were computed within each seed{source}, {scale}, and then averaged."]
    if is_tested(results) and len(study.models) > 1 and study.seeds >= FEWEST_SEEDS:
        doubled = ", doubled since folds train on each other's test rows," * results.pools
        test = (
            f"a t-test whose variance adds a jackknife over the test groups{doubled} to that "
            "between seeds"
            if results.same_rows
            else "the corrected resampled t-test (Nadeau and Bengio 2003)"
        )
        said.append(
            f"Differences in test RMSE were judged at the 5% level by {test}, adjusted for "
            "multiple comparisons (Holm 1979)."
        )
    return said
