"""Writes the tables of families and optimizers from the code, between the marks in their pages."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

from repro.config.typed import spelled
from repro.models.family import Family
from repro.models.registry import FAMILIES
from repro.optimizers import OPTIMIZERS, Optimizer


def _table(heads: Iterable[str], rows: Iterable[Iterable[Any]]) -> str:
    lines = [[*heads], ["---" for _ in heads], *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def _settings(instance: Any, base: type) -> Iterator[tuple[str, str, str]]:
    """The name, default and meaning of each setting that `instance` adds to `base`, or changes."""
    usual = {field.name: field.default for field in fields(base)}
    for field in fields(instance):
        value = getattr(instance, field.name)
        if field.name not in usual or usual[field.name] != value:
            shown = spelled(list(value) if isinstance(value, tuple) else value)
            yield (
                field.name,
                shown.lower() if isinstance(value, bool) else shown,
                field.metadata["about"],
            )


def _defaults() -> Iterator[tuple[str, str]]:
    for name, kind in sorted(FAMILIES.items()):
        if typed := [f"`{key}={default}`" for key, default, _ in _settings(kind(), Family)]:
            yield f"`{name.upper()}`", ", ".join(typed)


def _meanings() -> Iterator[tuple[str, str]]:
    """Each setting once. Families are named only where they mean different things by it."""
    families: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, kind in sorted(FAMILIES.items()):
        for key, _, meaning in _settings(kind(), Family):
            families[key][meaning].append(name.upper())
    for key in sorted(families, key=str.casefold):
        if len(families[key]) == 1:
            yield f"`{key}`", *families[key]
        else:
            meanings = (f"{', '.join(names)}: {text}" for text, names in families[key].items())
            yield f"`{key}`", ". ".join(meanings)


def _options() -> Iterator[tuple[str, str]]:
    for name, kind in sorted(OPTIMIZERS.items()):
        for key, default, meaning in _settings(kind(), Optimizer):
            yield f"`{name}`: `{key}={default}`", meaning


def _searched(kind: type[Family]) -> tuple[str, str]:
    if not kind.is_tunable():
        return "", ""
    budget = " × ".join(map(str, kind.budget))
    if kind.searches_weights:
        usual = f"{Optimizer.population} × {Optimizer.iterations}"
        return f"its weights; with `tune`, {kind.ranges}", f"{usual}; with `tune`, {budget}"
    budget += (
        f"; under `fair`, {' × '.join(map(str, kind.fair_budget))}" if kind.fair_budget else ""
    )
    return str(kind().default_space()) or "its constants", budget


def tables() -> dict[str, str]:
    families, optimizers = sorted(FAMILIES.items()), sorted(OPTIMIZERS.items())
    return {
        "families": _table(
            ("Name", "Model", "An optimizer searches", "Agents × iterations", "Most rows"),
            (
                (
                    f"`{name.upper()}`",
                    kind.title,
                    *_searched(kind),
                    f"{kind.most_rows:,}" if kind.most_rows else "",
                )
                for name, kind in families
            ),
        ),
        "settings": _table(("Family", "Defaults"), _defaults()),
        "meanings": _table(("Setting", "Meaning"), _meanings()),
        "optimizers": _table(
            ("Name", "Algorithm", "Source", "Fewest agents"),
            (
                (f"`{name}`", kind.title, kind.reference, kind().minimum_population)
                for name, kind in optimizers
            ),
        ),
        "options": _table(("Optimizer, option and default", "Meaning"), _options()),
    }


def current(page: str) -> str:
    made = tables()
    marked = re.compile(r"(<!-- make docs: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
    return marked.sub(lambda found: f"{found[1]}{made[found[2]]}{found[3]}", page)


if __name__ == "__main__":
    for name in ("models.md", "optimizers.md"):
        path = Path(__file__).with_name(name)
        path.write_text(current(path.read_text("utf-8")), "utf-8")
