"""Which models a study runs. This is the only place that reads a name such as ELM-GWO."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from repro.config.member import Member
from repro.config.paper import Paper, Row
from repro.config.typed import Typed
from repro.errors import InputError, unknown
from repro.file_names import slug
from repro.models.registry import FAMILIES
from repro.optimizers import OPTIMIZERS
from repro.strict import listed

_TUNABLE = [name for name, family in FAMILIES.items() if family.is_tunable()]


@dataclass(frozen=True)
class Entry:
    """A place in the roster, before its settings are settled."""

    label: str
    family: str
    optimizer: str | None
    copies: str | None = None  # the paper's model whose settings and budget it takes

    @property
    def is_control(self) -> bool:
        return self.family in _TUNABLE and self.optimizer in (None, "random")


def entry_named(name: object, paper: Paper | None) -> Entry:
    """A label of the paper's, or FAMILY, FAMILY-OPTIMIZER, or either of those @ a label."""
    if paper and (label := paper.label(name)):
        row = paper.models[label]
        family, optimizer = _parts(label)
        if row.family and (row.family.lower() != family or optimizer not in OPTIMIZERS):
            family, optimizer = row.family.lower(), ""
        return _checked(label, family, str(row.optimizer.get("name", optimizer)).lower())
    pair, _, copied = str(name).partition("@")
    entry = _checked(pair.upper(), *_parts(pair), paper)
    if not copied:
        return entry
    label = (paper.label(f"{entry.family}-{copied}") or paper.label(copied)) if paper else None
    if not label or entry_named(label, paper).family != entry.family:
        raise InputError(f"{name} copies no {entry.family.upper()} of the paper's.")
    return _copying(entry, label)


def _parts(name: str) -> tuple[str, str]:
    """The family and the optimizer, which a name may give in either order."""
    first, _, second = name.lower().partition("-")
    return (second, first) if first in OPTIMIZERS and second in FAMILIES else (first, second)


def _checked(label: str, family: str, optimizer: str, paper: Paper | None = None) -> Entry:
    if family not in FAMILIES:
        names = [*(paper.models if paper else []), *map(str.upper, FAMILIES)]
        hint = "Write a pair as ELM-GWO. A label of your own needs a family: in its paper file."
        raise unknown("model", family.upper(), names, hint)
    if optimizer and family not in _TUNABLE:
        raise InputError(f"{label}: {family} takes no optimizer, as it has nothing to tune.")
    if optimizer not in ("", *OPTIMIZERS):
        pairs = [f"{family}-{name}".upper() for name in OPTIMIZERS]
        raise unknown("model", f"{family}-{optimizer}".upper(), pairs)
    return Entry(label, family, optimizer or None)


def _copying(entry: Entry, label: str) -> Entry:
    short = label.removeprefix(f"{entry.family.upper()}-")
    return replace(entry, label=f"{entry.label}@{short}", copies=label)


def _plain(family: str, optimizer: str | None) -> Entry:
    return Entry("-".join(filter(None, [family, optimizer])).upper(), family, optimizer)


def _tuned_by(entry: Entry, optimizer: str, paper: Paper | None) -> Entry:
    """A typed optimizer is that very one, whichever the paper means by the name."""
    other = _checked(_plain(entry.family, optimizer).label, entry.family, optimizer)
    if paper and row_of(entry, paper).family:  # its row is all that says what the model is
        return (
            entry if entry.optimizer == optimizer else _copying(other, entry.copies or entry.label)
        )
    return other


def _as_control(entry: Entry, entries: list[Entry], paper: Paper | None) -> Entry:
    """An untuned or randomly searched model copies its family's first hybrid, if it has no row."""
    if not paper or not entry.is_control or entry.copies or entry.label in paper.models:
        return entry
    everyone = [*entries, *(entry_named(label, paper) for label in paper.models)]
    hybrids = (
        e.copies or e.label for e in everyone if e.family == entry.family and not e.is_control
    )
    return replace(entry, copies=next(hybrids, None))


def roster(
    paper: Paper | None, typed: Typed, default: list[str], controls: list[str] | None
) -> list[Entry]:
    """The typed models exactly; otherwise the paper's or the default ones.

    Unless `controls` is None, they are joined by it and by each hybrid's own controls.
    """
    optimizer = _typed_name(typed, "optimizer", OPTIMIZERS)
    if family := _typed_name(typed, "model", FAMILIES):
        if "models" in typed:
            raise InputError("Give model= or models=, not both.")
        if optimizer:
            return [_as_control(_tuned_by(_plain(family, None), optimizer, None), [], paper)]
        return [_as_control(entry_named(family, paper), [], paper)]

    names = listed(typed.get("models", list(paper.models if paper else default)))
    entries = [entry_named(name, paper) for name in names]
    if not entries:
        raise InputError("models=[] names no model.")
    if optimizer:
        if not any(entry.optimizer for entry in entries):
            raise InputError(f"optimizer={optimizer} has no hybrid model to tune.")
        entries = [
            _tuned_by(entry, optimizer, paper) if entry.optimizer else entry for entry in entries
        ]
    if controls is not None and "models" not in typed:
        entries += _controls(entries, paper) + [entry_named(name, paper) for name in controls]
    by_label: dict[str, Entry] = {}
    for entry in entries:
        by_label.setdefault(entry.label, _as_control(entry, entries, paper))
    return list(by_label.values())


def _controls(entries: list[Entry], paper: Paper | None) -> list[Entry]:
    """Each hybrid's family under a random search, and untuned.

    A paper's hybrids may differ in their settings, so each gets controls that copy it as well.
    `without_repeated_controls` then drops those that turn out the same.
    """
    pairs = [
        (entry, _plain(entry.family, optimizer))
        for optimizer in ("random", None)
        for entry in entries
        # An equation's constants have no usual values to stand untuned.
        if entry.optimizer and (optimizer or not FAMILIES[entry.family].names_columns)
    ]
    return [entry_named(control.label, paper) for _, control in pairs] + [
        _copying(control, entry.copies or entry.label)
        for entry, control in pairs
        if paper and not entry.is_control and (entry.copies or entry.label in paper.models)
    ]


def without_repeated_controls(entries: list[Entry], settled: dict[str, Member]) -> list[Entry]:
    """A hybrid keeps controls of its own, as ELM-RANDOM@PSO, only if no other has its settings."""
    kept: list[Entry] = []
    for entry in entries:
        member = settled[entry.label]
        has_plain_label = entry.label == _plain(entry.family, entry.optimizer).label
        is_extra = entry.is_control and entry.copies and not has_plain_label
        is_repeated = any(settled[e.label].is_form_of(member, member.optimizer) for e in kept)
        if not (is_extra and is_repeated):
            kept.append(entry)
    return kept


def row_of(entry: Entry, paper: Paper | None) -> Row:
    return paper.models.get(entry.copies or entry.label, Row()) if paper else Row()


def ids(labels: Iterable[str], cases: Iterable[str]) -> dict[str, str]:
    """For each label, a name for its files that no other has, even where case does not count."""
    plain, starts = {label: slug(label) for label in labels}, [*map(slug, cases)] or [""]
    uses = Counter(f"{start}_{name}".casefold() for start in starts for name in plain.values())
    return {
        label: name
        if all(uses[f"{start}_{name}".casefold()] == 1 for start in starts)
        else f"{name}-{hashlib.sha256(label.encode()).hexdigest()[:6]}"
        for label, name in plain.items()
    }


def _typed_name(typed: Typed, key: str, known: Iterable[str]) -> str | None:
    if key in typed and str(typed[key]).lower() not in known:
        hint = "For a pair, write model=elm optimizer=gwo." if "-" in str(typed[key]) else ""
        raise unknown(key, typed[key], known, hint)
    return str(typed[key]).lower() if key in typed else None
