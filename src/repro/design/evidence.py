"""Which inputs the user chooses, and which the laboratory measures on the specimen.

The goal is believed first, then the values and the names. No table can tell a porosity that
scatters by itself from a dose that was varied, so some inputs are left in doubt.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from repro.data.names import split_unit
from repro.data.roles import vocabulary
from repro.data.table import Table
from repro.data.units import is_unit
from repro.design.recipes import Recipes

_MOST_SETTINGS = 5  # an input with so few values was set by the experimenter
_EXPLAINED = 0.4  # the share of an input's variance that marks it as an outcome of the others
_ECHO = 0.9  # of that share: if the result alone explains as much, the input is a second result
_SYMBOL = re.compile(r"[a-z]{1,2} ?\d*")  # such as W, CA or x1
_WATER_RATIO = re.compile(r"(?i)w ?/ ?cm?|c ?/ ?w")  # which could be read as units, with watts
_ANY_QUANTITY = {"content", "amount", "mass", "weight", "ratio"}


@dataclass(frozen=True, eq=False)
class Evidence:
    recipes: Recipes  # with every input as chosen
    table: Table
    priced: Collection[str]
    in_formulas: Collection[str]  # named in a limit, or in an objective that is an expression

    def verdict(self, name: str) -> Literal["chosen", "measured", "in doubt"]:
        """What a free amount is. The first rule that applies decides."""
        if name in self.priced or self._is_weighed_out(name):
            return "chosen"
        is_explained = self._explained[name] >= _EXPLAINED
        is_property = vocabulary.is_property(name)
        if is_explained and self._echoes_the_result(name):
            return "in doubt" if name in self.in_formulas else "measured"
        if self._has_round_levels(name):
            return "chosen"
        if name in self.in_formulas:
            return "in doubt" if is_property and is_explained else "chosen"
        if is_property:
            return "measured" if is_explained else "in doubt"
        return "chosen" if self._is_like_the_priced(name, is_explained) else "in doubt"

    def _is_weighed_out(self, name: str) -> bool:
        """Whether the input is plainly a setting, a dose, a part of a sum, or an ingredient."""
        column = self.recipes.tested[name]
        return (
            column.nunique() <= _MOST_SETTINGS
            or (column == 0).sum() > 1
            or any(name in relation.columns for relation in self.recipes.relations)
            or (self._is_age(name) and vocabulary.holds_ages(column))
            or _names_an_amount(name, self._unit(name))
        )

    def _has_round_levels(self, name: str) -> bool:
        """Whether the input takes a few values of two digits, such as 20, 30 and so on to 80."""
        levels = self.recipes.amounts[name].levels
        return levels is not None and all(float(f"{level:.2g}") == level for level in levels)

    def _echoes_the_result(self, name: str) -> bool:
        frame = self.table.frame
        correlation = frame[name].corr(frame[self.table.target], method="spearman")
        return bool(correlation**2 >= _ECHO * self._explained[name])

    def _is_like_the_priced(self, name: str, is_explained: bool) -> bool:
        """Whether the input is a symbol in a priced input's unit, or was varied by itself."""
        unit = self._unit(name)
        has_their_unit = unit in map(self._unit, [*self.priced, *self.in_formulas])
        if has_their_unit and _SYMBOL.fullmatch(vocabulary.spoken(name)):
            return True
        return not is_explained and (bool(has_their_unit and unit) or self._is_age(name))

    def _is_age(self, name: str) -> bool:
        return vocabulary.is_age(name, self._unit(name))

    def _unit(self, name: str) -> str:
        return self.table.units.get(name, "")

    @cached_property
    def _explained(self) -> pd.Series:
        """Each column's adjusted R2 on a straight line in all the others."""
        numbers = pd.get_dummies(self.recipes.filled.drop_duplicates(), drop_first=True)
        correlations = numbers.astype(float).corr().fillna(0)
        rows, columns = numbers.shape
        unexplained = 1 / np.linalg.inv(correlations + 1e-6 * np.eye(columns)).diagonal()
        return pd.Series(1 - unexplained * (rows - 1) / max(rows - columns, 1), numbers.columns)


def _names_an_amount(name: str, unit: str) -> bool:
    """Whether a name is a ratio such as w/c, or its last noun is an ingredient.

    `High strength fibre` is a fibre, and `Water porosity` is no water.
    """
    bare = split_unit(name)[0]
    quotients = re.findall(r"\S+ ?/ ?\S+", bare)
    if any(_WATER_RATIO.fullmatch(text) or not is_unit(text) for text in quotients):
        return True
    words = vocabulary.spoken(bare).split(" of ")[0].split()
    nouns = [w for w in words if w not in _ANY_QUANTITY and not (w.isdigit() or is_unit(w))]
    noun = nouns[-1] if nouns else ""
    is_ingredient = vocabulary.is_main_ingredient(noun) or vocabulary.is_surely_added(noun)
    return is_ingredient and vocabulary.may_be_an_amount(name, unit)
