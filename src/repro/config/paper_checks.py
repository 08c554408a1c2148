"""Whether everything that a paper file names exists, so that no line of it is silently ignored."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from repro.config.paper import Paper
from repro.config.quantities import OF_A_MODEL, OF_THE_TABLE, Subject, rows_of
from repro.config.roster import entry_named
from repro.data.names import match
from repro.data.table import Table
from repro.errors import InputError, unknown
from repro.metrics import METRICS
from repro.models.registry import FAMILIES
from repro.optimizers import OPTIMIZERS, Optimizer


def _require(kind: str, names: Iterable[str], known: Iterable[str]) -> None:
    choices = list(dict.fromkeys(known))
    for name in names:
        if name not in choices:
            raise unknown(f"{kind} in the paper file:", name, choices)


def check_names(paper: Paper) -> None:
    """Refuse a paper file that names a model, setting or quantity that it does not use."""
    source, selection = paper.source, paper.select
    # A line at the top of the file may be about the models of only some of its parts.
    members = [entry_named(name, part) for part in paper.parts() for name in part.models]
    labels = [member.label for member in members]
    members += [entry_named(selection.model, paper)] if selection else []
    _require("model family", paper.model, (member.family for member in members))
    for family, settings in paper.model.items():
        _require(f"setting of {family}", settings, FAMILIES[family].setting_names())
    used = [OPTIMIZERS[member.optimizer] for member in members if member.optimizer]
    optimizers: list[Any] = [Optimizer, *used]
    settings_of_search = (field.name for kind in optimizers for field in fields(kind))
    _require("optimizer setting", paper.optimizer, settings_of_search)
    _require("proposed model", filter(None, [source.proposes]), labels)
    families = [member.family for member in members]
    topics = [*labels, *families, *METRICS, *OF_A_MODEL, *OF_THE_TABLE, "cases"]
    about = [name.upper() for setting in source.settings for name in setting.about]
    _require("model or quantity", about, map(str.upper, topics))
    if selection and selection.what == "fold" and paper.split.get("kind") != "kfold":
        raise InputError("The paper selects a fold, so its split must be {kind: kfold}.")
    if selection and selection.what != "fold":
        selector = entry_named(selection.model, paper)
        names = FAMILIES[selector.family].setting_names()
        _require(f"setting of {selector.label} to select", [selection.what], names)


def check_columns(paper: Paper, table: Table) -> None:
    """Refuse claims about missing columns or rows. Call this only on the file's own table."""
    named = [name for claim in paper.source.claims for name in (*dict(claim.limits), claim.by)]
    named += [name for profile in paper.profiles for name in (profile.x, profile.y, profile.by)]
    columns = list(table.frame)
    _require("column", (name for name in named if name and not match(name, columns)), columns)
    for number, claim in enumerate(paper.source.claims, 1):
        if not rows_of(Subject("n", rows=claim.limits), table).any():
            raise InputError(f"In the paper's claim {number}: no row of the table is in its rows.")
