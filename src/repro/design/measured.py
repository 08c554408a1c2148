"""Inputs that nobody can weigh out, such as a measured density. They follow from the mix.

Left free, the search would pair the cheapest ingredients with the density of a rich mix.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from repro.data.names import split_unit
from repro.data.preprocess import Preprocess, Preprocessor
from repro.data.roles import vocabulary
from repro.design.recipes import Amount, Recipes
from repro.models import matern
from repro.models.forms import Form

_MOST_SETTINGS = 5  # an input with so few values was set by the experimenter
_EXPLAINED = 0.4  # the share of an input's variance that marks it as an outcome of the others
_MOST_ROWS = 400  # that a follower is fitted to


@dataclass(frozen=True, eq=False)
class Follower:
    """Predicts one measured input from those that are chosen."""

    amount: Amount
    scaler: Preprocessor
    form: Form
    errors: np.ndarray  # absolute, on mixes that it had not seen

    @classmethod
    def of(cls, chosen: pd.DataFrame, measured: pd.Series, amount: Amount) -> "Follower":
        rng = np.random.default_rng(0)
        rows = rng.permutation(np.flatnonzero(measured.notna()))[:_MOST_ROWS]
        chosen, values = chosen.iloc[rows], measured.to_numpy()[rows]
        scaler = Preprocessor.fit(chosen, values, Preprocess(scaling="zscore"))
        X = scaler.transform(chosen)
        mixes = np.unique(X, axis=0, return_inverse=True)[1]
        form, held_out = matern.fit(X, scaler.scale_target(values), mixes, True, rng)
        return cls(amount, scaler, form, np.abs(scaler.restore_target(held_out) - values))

    def expected(self, mixes: pd.DataFrame) -> np.ndarray:
        scaled = self.form.predict(self.scaler.transform(mixes))
        return self.amount.weighed(self.scaler.restore_target(scaled))

    def ends(self, values: np.ndarray, level: float) -> list[np.ndarray]:
        """The least and the most that the laboratory may measure, where `values` are expected."""
        reach = np.quantile(self.errors, level)
        return [
            np.clip(values + step, self.amount.low, self.amount.high) for step in (-reach, reach)
        ]


def followers(
    recipes: Recipes, priced: Collection[str], units: Mapping[str, str]
) -> dict[str, Follower]:
    """By name: the properties of a specimen, and any unknown quantity that the mix explains."""
    tested = recipes.tested
    in_an_identity = {name for relation in recipes.relations for name in relation.columns}
    doubtful = [
        name
        for name in recipes.free
        if name not in recipes.steps
        and name not in in_an_identity
        and tested[name].nunique() > _MOST_SETTINGS
    ]
    measured = [name for name in doubtful if vocabulary.is_property(name)]
    unknown = [
        name
        for name in doubtful
        if name not in [*measured, *priced] and not _is_chosen(tested[name], units.get(name, ""))
    ]
    while unknown:
        shares = _explained_shares(tested.drop(columns=measured))[unknown]
        if not shares.max() >= _EXPLAINED:
            break
        measured.append(shares.idxmax())
        unknown.remove(measured[-1])
    chosen = tested.drop(columns=measured)
    if not (chosen.nunique() > 1).any():
        return {}  # nothing is weighed out, so the goal asks which material to look for
    return {name: Follower.of(chosen, tested[name], recipes.amounts[name]) for name in measured}


def _is_chosen(column: pd.Series, unit: str) -> bool:
    """Whether it is plainly an ingredient, a dose, a ratio such as w/c, or the age."""
    name = str(column.name)
    is_named = vocabulary.is_main_ingredient(name) or vocabulary.is_surely_added(name)
    return bool(
        (is_named and vocabulary.may_be_an_amount(name, unit))
        or (column == 0).sum() > 1
        or re.search(r"\w ?/ ?[\w(]", split_unit(name)[0])
        or vocabulary.is_age(name, unit)
    )


def _explained_shares(mixes: pd.DataFrame) -> pd.Series:
    """Each column's adjusted R2 on a straight line in all the others."""
    numbers = pd.get_dummies(mixes.dropna().drop_duplicates(), drop_first=True).astype(float)
    correlations = numbers.corr().fillna(0)
    rows, columns = numbers.shape
    unexplained = 1 / np.linalg.inv(correlations + 1e-6 * np.eye(columns)).diagonal()
    return pd.Series(1 - unexplained * (rows - 1) / max(rows - columns, 1), numbers.columns)
