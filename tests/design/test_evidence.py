"""Which inputs are chosen and which are measured, on tables where the truth is known."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from repro.data.names import unit_in
from repro.design.evidence import Evidence
from repro.design.recipes import Recipes


def verdict(name, kind, priced=(), in_formulas=()):
    rng = np.random.default_rng(0)
    mixes = pd.DataFrame(rng.uniform([280, 5], [500, 120], (120, 2)).round(), columns=["C", "FA"])
    water = 120 + 0.15 * mixes["C"] + rng.normal(0, 8, 120)
    strength = 110 / 6 ** (water / (mixes["C"] + 0.6 * mixes["FA"]))
    mixes[name] = {
        "varied": rng.uniform(1, 60, 120),
        "levels": rng.choice(np.arange(20.0, 90, 10), 120),
        "rising with the cement": water,
        "a second result": 22 - 0.2 * strength + rng.normal(0, 0.2, 120),
    }[kind].round(2)
    units = {name: unit_in(name)}
    table = SimpleNamespace(frame=mixes.assign(fc=strength), target="fc", units=units)
    evidence = Evidence(Recipes(mixes, {}, {}, []), table, ["C", "FA", *priced], in_formulas)
    return evidence.verdict(name)


@pytest.mark.parametrize(
    ("name", "kind", "expected"),
    [
        ("High strength steel fibre (kg/m3)", "varied", "chosen"),
        ("Curing temperature (C)", "levels", "chosen"),
        ("W", "rising with the cement", "chosen"),
        ("Water content (kg/m3)", "a second result", "chosen"),
        ("Effective w/c", "a second result", "chosen"),
        ("Water porosity (%)", "a second result", "measured"),
        ("Dry unit wt kN/m3", "a second result", "measured"),
        ("Vebe time (s)", "a second result", "measured"),
        ("Rohdichte", "a second result", "measured"),
        ("Density (kg/m3)", "rising with the cement", "measured"),
        ("Rohdichte", "rising with the cement", "in doubt"),
        ("Porosity (%)", "varied", "in doubt"),
    ],
)
def test_an_input_that_the_goal_does_not_name(name, kind, expected):
    assert verdict(name, kind) == expected


def test_the_goal_is_believed():
    name = "Air entrainer (kg/m3)"
    assert verdict(name, "rising with the cement", priced=[name]) == "chosen"
    assert verdict(name, "varied", in_formulas=[name]) == "chosen"


def test_a_limit_does_not_make_a_density_a_choice():
    assert verdict("Density", "a second result", in_formulas=["Density"]) == "in doubt"
