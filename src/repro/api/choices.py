"""`repro list`: each group's choices."""

from dataclasses import dataclass
from typing import get_args

from repro.config import groups
from repro.config.analyses import AnalysisName
from repro.errors import unknown
from repro.metrics import METRICS
from repro.models.registry import FAMILIES
from repro.optimizers import OPTIMIZERS
from repro.resources import CONF


@dataclass(frozen=True)
class Choices:
    groups: dict[str, dict[str, str]]  # each choice with what it is, if that needs saying


def choices(*wanted: str) -> Choices:
    shipped = {group: _shipped(group) for group in groups.GROUPS}
    every = {
        "paper": shipped.pop("paper"),
        "dataset": shipped.pop("dataset"),
        "model": {name: FAMILIES[name].title for name in sorted(FAMILIES)},
        "optimizer": {name: OPTIMIZERS[name].title for name in sorted(OPTIMIZERS)},
        **shipped,
        "metrics.names": dict.fromkeys(METRICS, ""),
        "analyses": dict.fromkeys(get_args(AnalysisName), ""),
    }
    for group in wanted:
        if group not in every:
            raise unknown("group", group, every)
    return Choices({group: every[group] for group in wanted or every})


def _shipped(group: str) -> dict[str, str]:
    """A shipped file says what it is in its first line."""
    texts = {n: (CONF / group / f"{n}.yaml").read_text("utf-8") for n in groups.choices(group)}
    return {name: text.partition("\n")[0].lstrip("# ") for name, text in texts.items()}
