"""Columns that give the target away, and columns that only look as if they might."""

import re

import numpy as np
import pandas as pd

from repro.data.groups import is_age
from repro.data.names import is_unit, split_unit, words

_ROWS_COMPARED = 5_000
_SPREAD = r"std|stdev|stddev|sd|cov|standard deviation|variance|std dev|st dev"
_REPLICATE = re.compile(rf"\b(?:{_SPREAD}|mean|avg|average|min|max|median|rep|[1-6])\b")
_RESULT = re.compile(
    rf"\b(?:{_SPREAD}|slump|flow|pred|predicted|prediction|calc|calculated|estimated|residual"
    r"|error|result|output|failure|upv|rebound|flexural|splitting|absorption|porosity"
    r"|tensile strength|elastic modulus|modulus of \w+|(?:peak|ultimate|max\w*) load)\b"
)


def copies_of(target: pd.Series, columns: pd.DataFrame) -> dict[str, str]:
    """The numeric columns that restate the target, each with the reason."""
    found, similar = {}, []
    step = 1 + len(target) // _ROWS_COMPARED
    target, columns = target.iloc[::step], columns.iloc[::step]
    for name, column in columns.items():
        x, y = _paired(column, target)
        if len(x) < 5 or is_age(str(name), ""):
            continue
        r = _correlation(x, y)
        same_size = np.median(np.abs(x - y)) <= 0.15 * np.median(np.abs(y))
        same_name = _stem(str(name)) == _stem(str(target.name))
        if same_size and r > 0.7:
            similar.append(name)
        is_close = same_size and r >= (0.8 if same_name else 0.995)
        if is_close and not _states_another_age(str(name), str(target.name)):
            found[str(name)] = f"a near copy of the target (r = {r:.3f})"
        elif _is_converted(x, y):
            found[str(name)] = "the target on another scale"
    for replicates in _families(similar):
        x, y = _paired(columns[replicates].mean(axis=1), target)
        if np.median(np.abs(x - y)) <= 0.003 * np.median(np.abs(y)):
            found |= dict.fromkeys(replicates, "a replicate, of which the target is the mean")
    for name in map(str, columns):
        of_target = _stem(name) in ("", _stem(str(target.name)))
        # Alone, SD may be stone dust.
        is_certain = found or words(split_unit(name)[0]) != "sd"
        if re.search(rf"\b(?:{_SPREAD})\b", words(name)) and of_target and is_certain:
            found[name] = "the scatter of the target's own measurements"
    return found


def result_like(target: pd.Series, columns: pd.DataFrame) -> dict[str, str]:
    """The columns that may be known only after the test, each with the reason."""
    found = {}
    for name, column in columns.items():
        spoken, stem = words(str(name)), _stem(str(name), ages=False)
        if _RESULT.search(spoken):
            found[str(name)] = "is named like a result"
        elif len(stem) > 1 and stem == _stem(str(target.name), ages=False):
            found[str(name)] = "is named like the target"
        elif column.dtype.kind == "f" and not is_age(str(name), ""):
            r = _correlation(*_paired(column, target))
            if abs(r) >= 0.98:
                found[str(name)] = f"follows the target closely (r = {r:.3f})"
    return _factors(target, columns.select_dtypes(float)) | found


def _factors(target: pd.Series, columns: pd.DataFrame) -> dict[str, str]:
    """Pairs such as strength/cement and cement, whose product or ratio is the target."""
    rows = (target > 0) & columns.notna().all(axis=1)
    sample = columns[rows].iloc[:: 1 + int(rows.sum()) // 200]
    sample = sample.loc[:, (sample > 0).all() & (sample.nunique() > 1)]
    if len(sample) < 10:
        return {}
    logs, goal = np.log(sample.to_numpy()), np.log(target[sample.index].to_numpy())
    found = {}
    for index, name in enumerate(sample):
        for own, other in ((1, 1), (1, -1), (-1, 1)):
            left = ((goal - own * logs[:, index])[:, None] - other * logs).std(axis=0)
            left[index] = np.inf
            if left.min() < 0.03 * goal.std():
                found[name] = f"gives the target together with '{sample.columns[left.argmin()]}'"
    return found


def _families(names: list[str]) -> list[list[str]]:
    """Sets of columns that may be replicates: those named alike, and all of them."""
    alike: dict[str, list[str]] = {}
    for name in names:
        alike.setdefault(_stem(name), []).append(name)
    return [family for family in [*alike.values(), names] if len(family) > 1]


def _stem(name: str, ages: bool = True) -> str:
    """What a column measures, without its unit, statistic or replicate number."""
    bare, unit = split_unit(name)
    spoken = _REPLICATE.sub("", words(bare if is_unit(unit) else name))
    return " ".join((spoken if ages else re.sub(r"\d+( (d|days?)\b)?", "", spoken)).split())


def _states_another_age(name: str, target: str) -> bool:
    ages = [re.findall(r"(\d+) (?:d|days?)\b", words(text)) for text in (name, target)]
    return bool(ages[0]) and ages[0] != ages[1] and bool(ages[1])


def _is_converted(x: np.ndarray, y: np.ndarray) -> bool:
    """Whether x is y in another unit, or its logarithm or root, to within rounding."""
    if len(np.unique(x)) < 5:
        return False
    r = abs(_correlation(x, y))
    proportional = np.std(y - x * (x @ y) / (x @ x)) < 0.03 * np.std(y)
    if r > 0.99999 or proportional:
        return True
    positive = (x > 0) & (y > 0)
    pairs = [(x[y > 0], np.log(y[y > 0])), (np.log(x[x > 0]), y[x > 0])]
    pairs.append((np.log(x[positive]), np.log(y[positive])))
    return any(2 * len(a) > len(x) and abs(_correlation(a, b)) > 0.9999 for a, b in pairs)


def _paired(first: pd.Series, second: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    both = first.notna() & second.notna()
    return first[both].to_numpy(float), second[both].to_numpy(float)


def _correlation(x: np.ndarray, y: np.ndarray) -> float:
    return float(np.corrcoef(x, y)[0, 1]) if len(x) > 2 and np.ptp(x) and np.ptp(y) else 0.0
