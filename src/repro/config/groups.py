"""The shipped option groups under `conf/`, composed by Hydra."""

import copy
import threading
from collections.abc import Mapping
from functools import cache
from typing import Any, cast

from repro.errors import unknown
from repro.resources import CONF

GROUPS = ("paper", "dataset", "split", "metrics", "protocol", "budget", "backend")
_HYDRA = threading.Lock()  # its state is global


def choices(group: str) -> list[str]:
    return sorted(path.stem for path in (CONF / group).glob("*.yaml"))


def choice(group: str, name: object) -> str:
    """The name as its file spells it."""
    if str(name).lower() not in choices(group):
        raise unknown(group, name, choices(group))
    return str(name).lower()


def composed(chosen: Mapping[str, str]) -> dict[str, Any]:
    """`config.yaml` with the chosen options."""
    overrides = [f"{group}={choice(group, name)}" for group, name in chosen.items()]
    return copy.deepcopy(_compose(tuple(sorted(overrides))))


@cache
def _compose(overrides: tuple[str, ...]) -> dict[str, Any]:
    from hydra import compose, initialize_config_dir  # `repro list` has no time for them
    from omegaconf import OmegaConf

    with _HYDRA, initialize_config_dir(str(CONF), version_base="1.3"):
        config = compose("config", list(overrides))
    return cast(dict[str, Any], OmegaConf.to_container(config, resolve=False))
