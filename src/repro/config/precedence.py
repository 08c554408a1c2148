"""Which value wins, where several places give one.

Every setting is an `overlay` of these layers, of which the later wins: the shipped defaults, the
paper, its row for a model, the protocol, the budget, the keys typed for the run, and the keys typed
for `resume` or `report`.
"""

from collections.abc import Collection
from typing import Any

from repro.config import groups
from repro.config.schema import Study
from repro.config.typed import Typed
from repro.strict import listed

Layer = dict[str, Any]


def overlay(*layers: Layer) -> Layer:
    """`a: x` replaces a, `a.b: x` changes one key within a, and `+a: [x]` adds to a list."""
    result: Layer = {}
    for layer in layers:
        if "iterations" in layer:
            result.pop("evaluations", None)  # it would silently overrule the later layer
        result |= {key: layer[key] for key in layer if "." not in key and key[0] != "+"}
        for key, value in layer.items():
            section, _, name = key.partition(".")
            if name:
                result[section] = dict(result.get(section, {})) | {name: value}
            elif key[0] == "+":
                result[key[1:]] = [*listed(result[key[1:]]), *listed(value)]
    return result


def typed_layer(typed: Typed, sections: Collection[str]) -> Layer:
    """The typed keys that bear on these settings. `backend=NAME` stands for all of its keys."""
    layer = {key: typed[key] for key in typed if key.lstrip("+").partition(".")[0] in sections}
    if "backend" in layer:
        layer["backend"] = {"name": groups.choice("backend", layer["backend"])}
    layer.pop("metrics", None)  # what a named set holds depends on the paper's meaning of R2
    return layer


def for_this_command(study: Study, typed: Typed) -> Study:
    """With the keys that change where the work runs and how figures look, but no number."""
    return Study.parse(overlay(dict(study), typed_layer(typed, ("jobs", "backend", "figures"))))
