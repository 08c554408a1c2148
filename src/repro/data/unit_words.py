"""The words that units are made of, and what each may mean, in Pint's names."""

import re
from dataclasses import dataclass
from typing import Literal

Kind = Literal["mass", "angle", "other"]


@dataclass(frozen=True)
class Word:
    """`spellings` is a pattern that ignores letter case, as people do, except inside `(?-i:)`."""

    meanings: tuple[str, ...]
    spellings: str
    kind: Kind = "other"
    is_customary: bool = True  # metric, or days
    advice: str = ""  # what to write instead, where the meanings differ


def _words(
    spellings: dict[str, str], kind: Kind = "other", is_customary: bool = True
) -> dict[str, Word]:
    return {name: Word((name,), forms, kind, is_customary) for name, forms in spellings.items()}


_METRE, _LITRE, _GALLON = "met(?:er|re)s?", "lit(?:er|re)s?", "gal(?:lon)?s?"
_FLUID_OUNCE, _IMPERIAL = r"fl\.? ?oz", r"(?:uk|imp\.?|imperial)[ _]?"

# The first that fits is taken, so those in which letter case decides come first.
WORDS = {
    "mPa": Word(("mPa", "MPa"), "(?-i:mPa)", advice="MPa for megapascals, or use Pa"),
    "mpa": Word(("MPa", "mPa"), "(?-i:(?!MPa))mpa", advice="mPa.s or Pa.s"),
    "MG": Word(("mg", "t"), "(?-i:MG)", "mass", advice="mg or Mg"),
    **_words({"mN": "(?-i:mN)"}),
    **_words(
        {
            "t": "(?-i:Mg)|t|tonnes?|metric[ _]ton(?:ne)?s?",
            "kg": "kgs?|kilograms?|кг",
            "g": "g|gm|grams?",
            "mg": "mg",
            "ug": "[μu]g",
        },
        "mass",
    ),
    **_words(
        {
            "lb": "lbs?|lbm|pounds?",
            "cwt": "cwt",
            "short_ton": "(?:short|us)[ _]?tons?",
            "long_ton": f"(?:long[ _]?|{_IMPERIAL})tons?",
            "(lb/yd**3)": "pcy",
            "(lb/ft**3)": "pcf",
            "(lb/inch**3)": "pci",
        },
        "mass",
        is_customary=False,
    ),
    **_words({"degree": "[°º]|deg|degrees?", "radian": "rad|radians?"}, "angle"),
    **_words(
        {
            "day": "d|days?|tage?|d[ií]as?|jours?|сут|天",
            "second": "s|secs?|seconds?",
            "Pa": "pa|pascals?",
            "kPa": "kpa|kilopascals?|кпа",
            "MPa": "mpa|megapascals?|мпа",
            "GPa": "gpa|gigapascals?|гпа",
            "bar": "bars?",
            "(Pa*s)": "pas",
            "(mPa*s)": "(?-i:mPas|cP)|centipoise",
            "N": "n|newtons?",
            "kN": "kn|kilonewtons?|кн",
            "MN": "mn",
            "(kN*m)": "knm",
            "(N*mm)": "nmm",
            "m": f"m|{_METRE}|м",
            "cm": f"cm|centi{_METRE}|см",
            "mm": f"mm|milli{_METRE}|мм",
            "um": "[μu]m|microns?",
            "(m**3)": "cum",
            "liter": f"l|{_LITRE}",
            "ml": f"ml|cc|milli{_LITRE}",
            "degC": "(?:[°ºo]|deg|degrees?) ?c|celsius|c",
            "percent": r"(?:wt|vol)?\.? ?%|percent",
            "permille": "‰",
            "(m/m)": "ε",
            "(um/m)": "με|microstrains?",
            "ratio": "ratio",  # some are written as percentages, so it converts to nothing
        }
    ),
    **_words(
        {
            "minute": "mins?|minutes?",
            "hour": "h|hrs?|hours?",
            "week": "wks?|weeks?",
            "month": "mo|months?",
            "year": "y|yrs?|years?",
            "(lbf/ft**2)": "psf",
            "(kip/ft**2)": "ksf",
            "(kip/ft**3)": "kcf",
            "(short_ton_force/ft**2)": "tsf",
            "(kgf/cm**2)": "ksc",
            "kip": "kips?",
            "inch": "in|inch|inches",
            "ft": "ft|foot|feet",
            "yd": "yds?|yards?",
            "(yd**3)": "cy",
            "gallon": f"us[ _]?{_GALLON}",
            "imperial_gallon": f"{_IMPERIAL}{_GALLON}",
            "floz": f"us ?{_FLUID_OUNCE}",
            "imperial_floz": f"{_IMPERIAL}{_FLUID_OUNCE}",
            "degF": "(?:[°ºo]|deg|degrees?) ?f|fahrenheit|f",
        },
        is_customary=False,
    ),
    **_words({n: n for n in ("km", "dm", "J", "kJ", "W", "kW", "Hz", "kHz", "mol", "ppm")}),
    **_words({n: n for n in ("psi", "ksi", "atm", "lbf", "kgf", "tf")}, is_customary=False),
    "nm": Word(("nm", "(N*m)"), "nm"),
    "ton": Word(
        ("t", "short_ton", "long_ton"), "tons?|tonf", "mass", False, "tonne, short ton or long ton"
    ),
    "gal": Word(("gallon", "imperial_gallon"), _GALLON, "other", False, "US gal or imp gal"),
    "fl oz": Word(("floz", "imperial_floz"), _FLUID_OUNCE, "other", False, "US fl oz or imp fl oz"),
    "oz": Word(
        ("oz", "floz", "imperial_floz"), "oz|ounces?", "mass", False, "US fl oz or imp fl oz"
    ),
}

# Where a word's neighbours in a compound leave it fewer meanings: gal/yd3 is American.
_AMERICAN = {"yd", "(yd**3)", "cwt"}
_METRIC = {"m", "cm", "mm", "(m**3)"}
SETTLED_BY = {
    "ton": (_METRIC, WORDS["t"]),
    "gal": (_AMERICAN, WORDS["gallon"]),
    "fl oz": (_AMERICAN, WORDS["floz"]),
    "oz": (_AMERICAN, Word(("oz", "floz"), "", "mass", is_customary=False)),
    "mPa": ({"second"}, Word(("mPa",), "")),
}

_PATTERNS = {
    name: re.compile(rf"(?:{word.spellings})(?![^\W\d])", re.IGNORECASE)
    for name, word in WORDS.items()
}


def word_at(text: str, start: int) -> tuple[str, int] | None:
    """The name of the longest word that starts here, and where it ends."""
    found = ((name, pattern.match(text, start)) for name, pattern in _PATTERNS.items())
    ends = {name: match.end() for name, match in found if match}
    return max(ends.items(), key=lambda item: item[1], default=None)
