"""Typed keys, a paper and the shipped groups in; a validated study and its table out."""

from dataclasses import replace
from typing import Any

from repro.config import groups, roster
from repro.config.claims import checks
from repro.config.dataset import Data, load_data
from repro.config.feasible import check_feasible, too_large
from repro.config.member import Member
from repro.config.paper import Paper, typed_paper
from repro.config.paper_checks import check_columns, check_names
from repro.config.protocol import Protocol, protocol_named
from repro.config.roster import Entry
from repro.config.schema import Figures, Metrics, Selection, Source, Study
from repro.config.settle import BUDGET_KEYS, Layers, check_keys_are_read
from repro.config.typed import Typed, command
from repro.data.dataset import Dataset
from repro.data.preprocess import Preprocess
from repro.data.split import Split
from repro.errors import InputError, unknown
from repro.models.registry import FAMILIES
from repro.scaling import spans_orders_of_magnitude
from repro.strict import listed

_PLAIN_KEYS = (
    "part",
    "model",
    "optimizer",
    "tune",
    "seeds",
    "seed",
    "jobs",
    "out",
    "models",
    "cases",
    "analyses",
    "+analyses",
)
_SECTIONS = {
    "dataset": [key for key in Dataset.model_fields if key not in ("about", "units", "download")],
    "split": [key for key in Split.model_fields if key != "kind"],
    "preprocess": list(Preprocess.model_fields),
    "metrics": ["names", "scale", "skip_zeros"],
    "figures": list(Figures.model_fields),
    "backend": ["address"],
}
_EXPLANATIONS = ["importance", "partial_dependence"]


def build(typed: Typed) -> tuple[Study, Data]:
    _check_keys(typed)
    paper = typed_paper(typed)
    if paper:
        check_names(paper)
    split = _split(paper, typed, protocol_named("published"))
    column = (split["column"] or "") if split["kind"] == "column" else None
    data = load_data(paper, typed, column, *_named_columns(paper, typed))
    study = _resolve(paper, typed, data)
    check_feasible(study, data.table)
    return study, data


def _check_keys(typed: Typed) -> None:
    dotted = [f"{section}.{key}" for section, keys in _SECTIONS.items() for key in keys]
    known = [*groups.GROUPS, *_PLAIN_KEYS, *dotted]
    for key, value in typed.items():
        if key not in known and not key.startswith(
            ("model.", "optimizer.", "tune.", "dataset.derived.")
        ):
            common = ["model.hidden", *(f"optimizer.{key}" for key in BUDGET_KEYS)]
            raise unknown("key", key, [*known, *common, "experiment"])
        if key in ("dataset", "split", "metrics", "protocol", "budget", "backend"):
            groups.choice(key, value)


def _named_columns(paper: Paper | None, typed: Typed) -> list[tuple[str, ...]]:
    """Those that formulas read, and those of given predictions, for the table to carry."""
    cases = list(_cases(paper, typed, named_inputs=True))
    layers = Layers(paper, protocol_named("published"), groups.composed({})["budget"], typed, cases)
    # With all of the paper's, so that the usable rows do not depend on which of them are run.
    entries = (
        roster.roster(paper, typed, [], None) if paper or {"model", "models"} & typed.keys() else []
    )
    entries += [roster.entry(label, paper) for label in (paper.models if paper else [])]
    found: dict[str, list[str]] = {"model": [], "given": []}
    for who in (who for who in entries if FAMILIES[who.family].names_columns):
        member = layers.member(who, "")
        for case in cases:
            found[member.kind.kind] += member.chosen(case).own_columns(member.space(case))[1]
    return [*map(tuple, found.values())]


def _resolve(paper: Paper | None, typed: Typed, data: Data) -> Study:
    protocol = groups.choice(
        "protocol", typed.get("protocol", "published" if data.papers_own else "fair")
    )
    rules = protocol_named(protocol)
    config = groups.composed({key: typed[key] for key in ("budget", "backend") if key in typed})
    if "backend.address" in typed and config["backend"]["name"] != "dask":
        raise InputError("backend.address is read only with backend=dask.")
    split = _split(paper, typed, rules, data)
    cases = _cases(paper, typed, named_inputs=data.papers_own and rules.learns_from == "all")
    layers = Layers(paper, rules, config["budget"], typed, list(cases))
    entries = roster.roster(paper, typed, config["models"], rules.controls)
    validates = bool(split["validation_share"] or data.table.validation_rows)

    resolved = {
        "name": paper.name if paper else data.name,
        "command": command(typed),
        "dataset": data.dataset,
        "provenance": data.provenance,
        "vouched": data.vouched,
        "protocol": protocol,
        "budget": groups.choice("budget", typed.get("budget", "full")),
        "split": split,
        "preprocess": paper.preprocess.model_dump() if paper else {},
        "cosine": paper.cosine if paper else {},
        "cases": cases,
        **_members(entries, layers, split, len(data.table)),
        "metrics": _metrics(paper, typed, rules, validates),
        "analyses": _analyses(paper, typed, config["analyses"], data),
        "profiles": paper.profiles if paper else [],
        "figures": config["figures"],
        "seeds": config["budget"]["seeds"] or (paper and paper.seeds) or config["seeds"],
        "seed": config["seed"],
        "jobs": config["jobs"],
        "backend": config["backend"],
        "paper": None,
    }
    for key, value in typed.items():
        section, _, name = key.partition(".")
        if key in ("seeds", "seed", "jobs"):
            resolved[key] = value
        elif name and section in ("preprocess", "metrics", "figures", "backend"):
            resolved[section][name] = value
    learns_target = any(not member.kind.names_columns for member in resolved["models"].values())
    is_open = learns_target and not data.papers_own and "preprocess.target" not in typed
    if is_open and spans_orders_of_magnitude(data.table.observed):
        resolved["preprocess"]["target"] = "log"
    study = Study.parse(resolved)
    if paper is None:
        return study
    if not any(key.startswith("dataset") for key in typed):
        check_columns(paper, data.table)
    return study.model_copy(
        update={
            "paper": _source(paper, data, validates),
            "data_departure": data.departure,
            "departures": _departures(study, paper, layers, data),
        }
    )


def _members(
    entries: list[Entry], layers: Layers, split: dict[str, Any], rows: int
) -> dict[str, Any]:
    """The study's `models`, `left_out`, `selection` and `selector`."""
    paper, typed = layers.paper, layers.typed
    selector = roster.entry(paper.select.model, paper) if paper and paper.select else None
    selector = next((who for who in entries if selector and who.label == selector.label), selector)
    everyone = [*entries, *filter(None, [selector])]
    ids = roster.ids(
        [*(paper.models if paper else []), *(who.label for who in everyone)],
        paper.cases if paper else [],
    )
    settled = {who.label: layers.member(who, ids[who.label], everyone) for who in everyone}
    if "models" not in typed:
        entries = roster.without_repeated_controls(entries, settled)
    is_named = bool(paper) or "models" in typed or "model" in typed
    reasons = {who.label: too_large(settled[who.label], rows, is_named) for who in entries}
    left_out = {label: why for label, why in reasons.items() if why}
    models = {label: settled[label] for label in reasons if label not in left_out}
    if not models:
        raise InputError(
            "; ".join(f"{name} cannot run: {why}" for name, why in left_out.items()) + "."
        )
    selection = selector and _selection(selector, settled[selector.label], models, layers, split)
    chooser = settled[selector.label] if selector and selection else None
    check_keys_are_read([*models.values(), *filter(None, [chooser])], typed)
    return {"models": models, "left_out": left_out, "selection": selection, "selector": chooser}


def _selection(
    selector: Entry,
    settled: Member,
    models: dict[str, Member],
    layers: Layers,
    split: dict[str, Any],
) -> Selection | None:
    assert layers.paper and layers.paper.select
    selection = layers.paper.select.model_copy(update={"model": selector.label})
    what = selection.what
    if what == "fold":
        return (
            selection if split["kind"] == "kfold" and layers.protocol.chooses_on == "test" else None
        )
    if not selection.candidates:
        raise InputError(f"The paper selects {what}, but gives no candidates.")
    if what in (settled.space() or ()):
        raise InputError(
            f"The paper selects {what} by {selector.label}, which searches for {what} itself. "
            f"Select it with model: {selector.family.upper()}."
        )
    wanted = any(m.family == selector.family and what in m.settings for m in models.values())
    if not wanted or f"model.{what}" in layers.typed:
        return None
    candidates = []
    for candidate in selection.candidates:
        trying = {f"model.{what}": candidate}
        tried = replace(layers, typed=trying).member(selector, settled.id)
        check_keys_are_read([tried], trying)
        candidates.append(tried.settings[what])
    return selection.model_copy(update={"candidates": candidates})


def _split(
    paper: Paper | None, typed: Typed, rules: Protocol, data: Data | None = None
) -> dict[str, Any]:
    printed = dict(paper.split) if paper else {}
    if rules.chooses_on != "test":  # then nothing may pick the test rows either
        printed.pop("random_state", None)
        if paper and paper.select and paper.select.what == "fold" and "split" not in typed:
            folds = printed.get("folds") or groups.composed({"split": "kfold"})["split"]["folds"]
            printed = {"test_share": 1 / folds}
    drawn = printed.keys() - {"validation_share"}
    printed_kind = printed.pop("kind", "holdout")
    has_test_table = bool(data and data.dataset.gives_test_rows)
    is_given = has_test_table and (not drawn or any(k.startswith("dataset.test_") for k in typed))
    usual_kind = "column" if "split.column" in typed or is_given else printed_kind
    kind = groups.choice("split", typed.get("split", usual_kind))
    if has_test_table and kind != "column":
        raise InputError(
            f"The dataset.* keys give the test rows, so split={kind} cannot draw them."
        )
    split = groups.composed({"split": kind})["split"] | {"grouped": None}
    given = {key.removeprefix("split."): v for key, v in typed.items() if key.startswith("split.")}
    if kind != printed_kind:
        printed = {key: printed[key] for key in printed.keys() & {"validation_share"}}
    for key, value in (printed | given).items():
        if key not in split:
            names = [f"split.{k}" for k in split if k != "kind"]
            raise unknown("key", f"split.{key}", names, f"The split is {kind}.")
        if value is None and key not in ("random_state", "validation_share"):
            raise InputError(f"split.{key} needs a value.")
        split[key] = value
    # Whoever gives a random_state asks for the very rows of train_test_split.
    keeps_groups = rules.keeps_groups and split.get("random_state") is None
    if split["grouped"] is None or (keeps_groups and "grouped" not in given):
        split["grouped"] = keeps_groups or "dataset.group" in typed
    return split


def _cases(paper: Paper | None, typed: Typed, named_inputs: bool) -> dict[str, dict[str, Any]]:
    """A paper's cases go by name on its own table, and otherwise by their rule if they have one."""
    cases: dict[str, dict[str, Any]] = {}
    for name, case in (paper.cases if paper else {}).items():
        ruled = case.top or case.at_least is not None
        by_name = case.inputs and (named_inputs or not ruled)
        cases[name] = case.model_dump(include={"inputs"} if by_name else {"top", "at_least"})
    cases = cases or {"all": {}}
    spellings = {name.casefold(): name for name in cases}
    wanted = [str(name) for name in listed(typed.get("cases", list(cases)))]
    for name in wanted or [""]:
        if name.casefold() not in spellings:
            raise unknown("case", name, cases)
    return {
        name: case for name, case in cases.items() if name.casefold() in map(str.casefold, wanted)
    }


def _metrics(paper: Paper | None, typed: Typed, rules: Protocol, validates: bool) -> dict[str, Any]:
    stated = paper.metrics if paper else "standard"
    metrics = Metrics.parse(stated, "metrics.") if isinstance(stated, dict) else None
    if metrics is None or "metrics" in typed:
        r2 = metrics.r2 if metrics else "squared correlation" if paper else "determination"
        metrics = Metrics.of_group(typed.get("metrics", stated), r2)
    extra = [subset for subset in metrics.subsets if subset != "validation"]
    held_out = ["validation", "test"] if validates else ["test"]
    keys = metrics.model_dump() | {"subsets": ["train", *held_out, *extra]}
    if rules.plain_scores:
        # Squared correlation hides bias, and a normalised error means little to an engineer.
        keys |= {"names": [metrics.determination, "RMSE", *metrics.names], "scale": "original"}
    return keys


def _analyses(paper: Paper | None, typed: Typed, default: list[str], data: Data) -> list[str]:
    names = list(paper.analyses if paper and paper.analyses is not None else default)
    if paper is None or data.provenance == "user":
        names += _EXPLANATIONS
    claimed = [claim.quantity or "" for claim in paper.source.claims] if paper else []
    names += [own for own in ("monotonicity", "importance") if any(own in q for q in claimed)]
    return [*listed(typed.get("analyses", names)), *listed(typed.get("+analyses", []))]


def _source(paper: Paper, data: Data, validates: bool) -> Source:
    """What the paper says, with what its claims' names and ranks refer to."""
    entries = [roster.entry(label, paper) for label in paper.models]
    source = paper.source.model_copy(
        update={
            "models": list(paper.models),
            "families": {who.label: who.family for who in entries},
            "hybrids": [who.label for who in entries if who.optimizer],
            "cases": list(paper.cases) or ["all"],
            "columns": data.paper_columns,
            "metrics": Metrics.parse(_metrics(paper, {}, protocol_named("published"), validates)),
            "selection": paper.select,
        }
    )
    checks(source, data.table)
    return source


def _departures(study: Study, paper: Paper, layers: Layers, data: Data) -> list[str]:
    """The settings in which a study is not the paper's. More or fewer seeds are no departure."""
    changed, usual = [], replace(layers, budget=groups.composed({})["budget"], typed={})
    labels = [*study.models, *([study.selection.model] if study.selection else [])]
    entries = roster.roster(paper, {"models": labels}, [], None)
    for who in entries:
        ours = study.member(who.label)
        is_replaced = who.copies and not who.is_control
        if is_replaced or ours.optimizer != who.optimizer:
            changed.append("the optimizer")
            continue
        if who.label not in paper.models and ours.kind.names_columns:
            continue  # it is wholly the user's own
        theirs = usual.member(who, ours.id, entries)
        for key in (key for key, value in ours.search.items() if value != theirs.search[key]):
            changed.append("the search budget" if key in BUDGET_KEYS else f"optimizer.{key}")
        changed += [
            f"model.{k}" for k, v in ours.settings.items() if v != theirs.settings.get(k, v)
        ]
        changed += ["the search space"] * (ours.tune != theirs.tune)
    if paper.select and f"model.{paper.select.what}" in layers.typed:
        changed.append(f"the choice of {paper.select.what}")
    changed += ["split"] * any(key.startswith("dataset.test_") for key in layers.typed)
    changed += ["split"] * (study.split != Split.parse(_split(paper, {}, usual.protocol, data)))
    changed += ["preprocess"] * (study.preprocess != paper.preprocess)
    return ["the search budget"] if "the search budget" in changed else list(dict.fromkeys(changed))
