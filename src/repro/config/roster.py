"""Which models a study runs, and each one's settings. Precedence is settled here alone."""

from dataclasses import dataclass, fields
from typing import Any

from repro.config.paper import Paper, Row
from repro.config.schema import Model, listed
from repro.config.typed import Typed
from repro.errors import InputError, unknown
from repro.models.registry import HYBRIDS, MODELS, estimator_class, setting_names
from repro.optimizers import OPTIMIZERS, make_optimizer
from repro.settings import checked

BUDGET_KEYS = ("population", "iterations", "evaluations")


@dataclass(frozen=True)
class Member:
    name: str
    family: str
    optimizer: str | None


def member(name: str, paper: Paper | None) -> Member:
    name = str(name).upper()
    family, _, optimizer = name.lower().partition("-")
    if paper and name in paper.models:
        optimizer = str(paper.models[name].optimizer.get("name", optimizer))
    if family not in (HYBRIDS if optimizer else MODELS) or optimizer not in ("", *OPTIMIZERS):
        pairs = [f"{model}-{search}" for model in HYBRIDS for search in OPTIMIZERS]
        raise unknown("model", name, [known.upper() for known in (*MODELS, *pairs)])
    return Member(name, family, optimizer or None)


def roster(
    paper: Paper | None, typed: Typed, default: list[str], controls: list[str] | None
) -> list[Member]:
    """The typed models exactly; otherwise the paper's or the default ones, and any `controls`."""
    optimizer = _typed_name(typed, "optimizer", list(OPTIMIZERS))
    if family := _typed_name(typed, "model", list(MODELS)):
        if "models" in typed:
            raise InputError("Give model= or models=, not both.")
        if optimizer and family not in HYBRIDS:
            raise InputError(f"model={family} takes no optimizer. These do: {', '.join(HYBRIDS)}.")
        return [member(f"{family}-{optimizer}" if optimizer else family, paper)]

    names = (
        listed(typed["models"]) if "models" in typed else list(paper.models if paper else default)
    )
    members = [member(name, paper) for name in names]
    if not members:
        raise InputError("models=[] names no model.")
    if optimizer:
        if not any(m.optimizer for m in members):
            raise InputError(f"optimizer={optimizer} has no hybrid model to tune.")
        members = [member(f"{m.family}-{optimizer}", paper) if m.optimizer else m for m in members]
    if controls is not None and "models" not in typed:
        tuned = [m.family for m in members if m.optimizer]
        added = [*(f"{family}-random" for family in tuned), *tuned, *controls]
        members += [member(name, paper) for name in added]
    return list(dict.fromkeys(members))


def _typed_name(typed: Typed, key: str, known: list[str]) -> str | None:
    if key in typed and str(typed[key]).lower() not in known:
        hint = "For a pair, write model=elm optimizer=gwo." if "-" in str(typed[key]) else ""
        raise unknown(key, typed[key], known, hint)
    return str(typed[key]).lower() if key in typed else None


def settle(
    who: Member, config: dict[str, Any], paper: Paper | None, typed: Typed, cases: list[str]
) -> Model:
    """Group defaults < the paper < its row for this model < protocol < budget < typed keys."""
    row = paper.models.get(who.name, Row()) if paper else Row()
    protocol, budget = config["protocol"], config["budget"]
    estimator = estimator_class(who.family, hybrid=bool(who.optimizer))
    accepted = setting_names(estimator)
    shared = _merged(
        config["model"].get(who.family, {}),
        paper.model.get(who.family, {}) if paper else {},
    )
    later = _merged(
        protocol["model"].get(who.family, {}),
        budget["model"].get(who.family, {}),
        _section(typed, "model"),
    )
    settings = _merged(_only(shared, accepted), row.model, _only(later, accepted))
    model: dict[str, Any] = {
        "family": who.family,
        "settings": _checked_by_case(estimator, settings, cases),
    }
    if not who.optimizer:
        return Model(**model)

    options = [field.name for field in fields(OPTIMIZERS[who.optimizer])]
    common = [config["search"], _only(paper.optimizer, options) if paper else {}]
    chosen = [
        protocol["optimizer"].get(who.family, {}),
        budget["optimizer"],
        _only(_section(typed, "optimizer"), options),
    ]
    own = {key: value for key, value in row.optimizer.items() if key != "name"}
    defaults = (config["optimizer"], HYBRIDS[who.family].usual_options)
    search = _merged(*(layer.get(who.optimizer, {}) for layer in defaults), *common, own, *chosen)
    optimizer = vars(make_optimizer(who.optimizer, **search))
    if protocol["equal_evaluations"]:
        # Without the model's own row, so that a family agrees whoever else is in the roster.
        equal = make_optimizer("random", **_only(_merged(*common, *chosen), BUDGET_KEYS))
        optimizer = optimizer | {
            "evaluations": equal.evaluations or equal.population * equal.iterations
        }
    return Model(**model, optimizer=who.optimizer, search=optimizer)


def check_keys_are_read(models: list[Model], typed: Typed) -> None:
    read = {f"model.{key}" for model in models for key in model.settings_in_use()}
    read |= {f"optimizer.{key}" for model in models for key in model.search}
    for key in typed:
        if key.startswith(("model.", "optimizer.")) and key not in read:
            alike = sorted(name for name in read if name.startswith(key.partition(".")[0]))
            raise unknown("key", key, alike, "Only keys that this run's models read are accepted.")


def _checked_by_case(estimator: type, settings: dict[str, Any], cases: list[str]) -> dict[str, Any]:
    def check(key: str, value: Any) -> Any:
        if key not in setting_names(estimator):
            raise unknown("model setting", key, setting_names(estimator))
        value = checked(estimator, {key: value}, "model.")[key]
        return list(value) if isinstance(value, tuple) else value

    result = {}
    for key, value in settings.items():
        if isinstance(value, dict) and (missing := set(cases) - value.keys()):
            raise InputError(f"model.{key} has no value for the case {min(missing)}.")
        by_case = isinstance(value, dict)
        result[key] = (
            {case: check(key, value[case]) for case in cases} if by_case else check(key, value)
        )
    return result


def _section(typed: Typed, group: str) -> dict[str, Any]:
    prefix = f"{group}."
    return {key.removeprefix(prefix): v for key, v in typed.items() if key.startswith(prefix)}


def _only(settings: dict[str, Any], keys: Any) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key in keys}


def _merged(*layers: dict[str, Any]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for layer in layers:
        if "iterations" in layer:
            result.pop("evaluations", None)  # it would silently overrule the later layer
        result |= layer
    return result
