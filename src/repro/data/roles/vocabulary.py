"""What a column's name and unit say about it. The values decide wherever they can."""

import re
from functools import lru_cache

import pandas as pd

from repro.data.names import plain, split_unit, without_unit, words
from repro.data.units import is_unit

_TIME_UNIT = re.compile(
    r"d|days?|s|sec|h|hrs?|hours?|min(?:ute)?s?|wks?|weeks?|months?|y|yrs?|years?|tage?|天|сут"
)
_AGE_NAME = re.compile(
    r"\b(?:ages?|time|duration|period|curing|days?|hours?|weeks?|months?|maturity|âge|jours?|temps"
    r"|edad|idade|cura|curado|kür|età|días?|dias|tiempo|tempo|\w*alter|\w*zeit|tage?|wiek|yaş|gün|umur|leeftijd"
    r"|возраст|время|عمر|سن)\b|龄期|齡期|时间|天数|材齢|재령"
)
_NOT_AN_AGE = re.compile(r"\btemp(?:erature)?\b|humidity|\b\d+ (?:d|days?|hours?)\b")
USUAL_AGES = (1, 2, 3, 5, 7, 14, 21, 28, 56, 60, 90, 91, 120, 180, 270, 360, 365)
_MOSTLY, _NEARLY_ALL = 0.8, 0.9  # shares of the rows

# Every mix has these, so a gap in one is a zero only where something else takes its place.
_MAIN_INGREDIENT = re.compile(
    r"\b(?:cement|opc|water|binder|sand|gravel|agg\w*|coarse|fine|stone|zement|cemento|cimento"
    r"|ciment|wasser|agua)\b|水泥|骨料"
)
_ADDITION = re.compile(
    r"ash\b|slag|fume|fib(?:er|re)|plastici[sz]|kaolin|zeolite|pozzolan|recycl|admix|additiv"
    r"|\b(?:lime(?:stone)?|gypsum|silica|nano\w*|rubber|glass|powder|filler|polymer|activator"
    r"|dos(?:e|age)|replace\w*|substitution|addition|retarder|accelerator|dust|waste"
    r"|fa|sf|mk|sp|gg?bf?s|bfs|rha|rca|rfa|rap|scm|vf|hrwra?|vma|aea)\b|粉煤灰|矿[渣粉]|硅灰|纤维|剂|掺"
)
# These make a column a property of an ingredient, and no amount of it.
_PROPERTY = re.compile(
    r"strength|modulus|densit|gravity|absorp|size|length|diam|aspect|fineness|blaine|surface|shape"
    r"|grade|class|unit weight|moisture|temp|\b(?:type|kind|air|dia|ph|loi|sg)\b|密度|强度"
)
_BINDER = re.compile(r"\b(?:[cz][ei]mento?|binder|opc|w [bc]|w[bc] ratio)\b|水泥|水胶")
_SETTING = re.compile(
    r"\b(?:thickness|diameter|span|spacing|temp\w*|type|shape|size)\b"
    r"|^(?:width|depth|height|length|[bdh]|w [bc])$"
)
_SHARE_OF_AMOUNTS = 1 / 3
_SHARE_OR_AMOUNT = re.compile(
    r"%|percent|ratio|^(?:kgs?|g|m?l|lbs?|oz|t)\b|fl\.? ?oz|gal|\bton|gram|lit[er]|pound|ounce"
)
_PER_VOLUME = re.compile(r"(?:kg|g|l|lbs?) ?/ ?(?:m\^?3|l|cy|yd\^?3|cum)")


@lru_cache(maxsize=4096)
def spoken(name: str) -> str:
    """The words of a name, without its unit."""
    return words(without_unit(name))


def is_age(name: str, unit: str) -> bool:
    """Whether the name or the unit says that a column is an age or a time."""
    unit = unit or split_unit(name)[1]
    if _TIME_UNIT.fullmatch(plain(unit)):
        return True
    if is_unit(unit) and not _AGE_NAME.search(plain(unit)):
        return False
    return bool(_AGE_NAME.search(words(name))) and not _NOT_AN_AGE.search(words(name))


def holds_ages(values: pd.Series) -> bool:
    """Whether the values are the days on which specimens are usually tested."""
    known = values.dropna()
    levels = set(known.unique())
    if levels <= {0, *USUAL_AGES} and len(levels & {7, 14, 21, 28, 56, 91}) > 1:
        return True
    are_usual = known.isin(USUAL_AGES).mean() >= _MOSTLY and (known > 0).mean() >= _NEARLY_ALL
    return bool(28 in levels and len(levels) > 1 and are_usual)


def is_property(name: str) -> bool:
    return bool(_PROPERTY.search(spoken(name)))


def is_main_ingredient(name: str) -> bool:
    return bool(_MAIN_INGREDIENT.search(spoken(name))) and not is_property(name)


def is_addition(name: str, unit: str) -> bool:
    """Whether a column is named as the amount of something that a mix can do without."""
    if is_property(name) or not may_be_an_amount(name, unit):
        return False
    by_unit = _PER_VOLUME.fullmatch(plain(unit)) and not is_main_ingredient(name)
    return bool(_ADDITION.search(spoken(name)) or (by_unit and len(spoken(name)) > 1))


def is_setting(name: str, unit: str) -> bool:
    """Whether a column is named as what an experimenter sets: an age, an amount or a size."""
    is_amount = is_main_ingredient(name) or is_addition(name, unit)
    return is_age(name, unit) or is_amount or bool(_SETTING.search(spoken(name)))


def lists_a_mix(units: dict[str, str]) -> bool:
    """Whether columns with these names and units are a recipe: a binder, or many amounts."""
    amounts = sum(is_main_ingredient(name) or is_addition(name, units[name]) for name in units)
    has_binder = any(_BINDER.search(spoken(name)) and not is_property(name) for name in units)
    return has_binder or amounts >= max(2, len(units) * _SHARE_OF_AMOUNTS)


def is_surely_added(name: str) -> bool:
    """FA may be fine aggregate, and any symbol may stand before kg/m³."""
    return any(word != "fa" for word in _ADDITION.findall(spoken(name)))


def may_be_an_amount(name: str, unit: str) -> bool:
    """False for an age, a length or a stress."""
    is_share_or_mass = _SHARE_OR_AMOUNT.search(plain(unit))
    return not is_age(name, unit) and bool(is_share_or_mass or not is_unit(unit))
