"""Columns that give the target away, because they restate it."""

import re

import numpy as np
import pandas as pd

from repro.data.roles.regression import correlation, paired
from repro.data.roles.vocabulary import USUAL_AGES, is_age, spoken

FOLLOWS = 0.6  # the correlation of a column that rises with the target
_FEWEST_ROWS = 5
_NAMESAKE_COPY, _ANY_COPY = 0.8, 0.995  # the correlation of a copy with, and without, its name
_CONVERTED = 0.9999  # the correlation that rounding leaves
# The usual difference from the target, as a share of the target.
_ROUNDED, _SAME_SIZE, _PREDICTED = 0.003, 0.15, 0.5
_EXACT = 0.02  # the share of the target's spread that rounding leaves

_SPREAD = r"std|stdev|stddev|sd|cov|standard deviation|variance|std dev|st dev"
_STATISTIC = re.compile(rf"\b(?:{_SPREAD}|mean|avg|average|min|max|median|rep|[1-6])\b")
_AGE = re.compile(r"\d+|\b(?:d|days?|at|h|hours?|weeks?|months?|years?)\b")
_PREDICTION = re.compile(r"\b(?:pred|predicted|predictions?|forecast|fitted)\b|预测")
_MODEL = re.compile(
    r"\b(?:calc?|calculated|computed|est|estimated?|model|theo\w*|eqn?|ann|svm|svr|anfis|gep|mlr"
    r"|rf|xgb\w*|elm|fem?|fea|aci|ec|eurocode|aashto|csa|fib|code|gpr?|regression)\b|计算"
)


def copies_of(target: pd.Series, numbers: pd.DataFrame) -> dict[str, str]:
    """The columns that restate the target, each with the reason."""
    found: dict[str, str] = {}
    stems = {name: _stem(name) for name in [*numbers, target.name]}
    namesakes = [name for name in numbers if stems[name] in ("", stems[target.name])]
    families: dict[str | None, list[str]] = {}  # named alike, or under None of the target's size
    for name in numbers:
        x, y = paired(numbers[name], target)
        if len(x) < _FEWEST_ROWS or is_age(name, ""):
            continue
        r, is_alike = correlation(x, y), _are_near(x, y, _SAME_SIZE)
        is_like_a_model = r > FOLLOWS and _are_near(x, y, _PREDICTED)
        if r > FOLLOWS:
            for family in [stems[name], None] if is_alike else [stems[name]]:
                families.setdefault(family, []).append(name)
        if _PREDICTION.search(spoken(name)) or (_MODEL.search(spoken(name)) and is_like_a_model):
            found[name] = "an earlier model's prediction"
        elif is_alike and r >= (_NAMESAKE_COPY if name in namesakes else _ANY_COPY):
            found[name] = f"a near copy of the target (r = {r:.3f})"
        elif _is_converted(x, y):
            found[name] = "the target on another scale"
        elif _is_at_another_age(spoken(name), spoken(str(target.name)), r > FOLLOWS):
            found[name] = "the target at another age"
    for replicates in (names for names in families.values() if len(names) > 1):
        means, y = paired(numbers[replicates].mean(axis=1), target)
        if means.sum() and _are_near(means * y.sum() / means.sum(), y, _ROUNDED):
            found |= dict.fromkeys(replicates, "a replicate, of which the target is the mean")
    for name in namesakes:
        may_be_stone_dust = spoken(name) == "sd" and not found
        if re.search(rf"\b(?:{_SPREAD})\b", spoken(name)) and not may_be_stone_dust:
            found[name] = "the scatter of the target's own measurements"
    return found


def _stem(name: str) -> str:
    """What a column measures, without its unit, statistic or replicate number."""
    return " ".join(_STATISTIC.sub("", spoken(name)).split())


def _are_near(x: np.ndarray, y: np.ndarray, share: float) -> bool:
    return bool(len(x) and np.median(np.abs(x - y)) <= share * np.median(np.abs(y)))


def _is_converted(x: np.ndarray, y: np.ndarray) -> bool:
    """Whether x is y in another unit, or its logarithm or root, to within rounding."""
    if len(np.unique(x)) < _FEWEST_ROWS:
        return False
    if np.std(y - x * (x @ y) / (x @ x)) < _EXACT * np.std(y):
        return True
    is_positive = (x > 0) & (y > 0)
    x, y = x[is_positive], y[is_positive]
    pairs = [(x, np.log(y)), (np.log(x), y), (np.log(x), np.log(y))]
    return is_positive.mean() > 0.5 and any(abs(correlation(*p)) > _CONVERTED for p in pairs)


def _is_at_another_age(name: str, target: str, follows: bool) -> bool:
    """Whether two spoken names differ only in an age, as `fc 7 d` and `fc 28 d` do."""
    bare, ages = _AGE.sub(" ", name).split(), {*map(int, re.findall(r"\d+", f"{name} {target}"))}
    if bare != _AGE.sub(" ", target).split() or name == target:
        return False
    says_days = re.search(r"\d (?:d|days?|hours?|weeks?)\b", f"{name} {target}")
    are_ages = ages <= {*USUAL_AGES} and any(age % 7 == 0 for age in ages)
    return bool(says_days or (are_ages and follows and bare != ["x"]))
