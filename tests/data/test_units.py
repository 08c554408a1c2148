"""Units against factors worked by hand, and new rows in any unit: converted or refused."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from helpers import keys_for

from repro.data.load import load_table
from repro.data.new_rows import rows_from_frame
from repro.data.unit_words import WORDS
from repro.data.units import NotConvertible, in_unit, is_customary, is_unit, same_unit
from repro.errors import InputError

# The definitions, in kg, m, m/s² and litres.
POUND, INCH, FOOT, YARD, G = 0.45359237, 0.0254, 0.3048, 0.9144, 9.80665
US_GALLON, IMPERIAL_GALLON = 3.785411784, 4.54609
ONE = np.array([1.0])


@pytest.mark.parametrize(
    ("given", "wanted", "factor"),
    [
        ("ksf", "kPa", POUND * G / FOOT**2),
        ("tsf", "kPa", 2 * POUND * G / FOOT**2),
        ("TSF", "psf", 2000),
        ("kg/cm2", "MPa", 0.0980665),
        ("MPa", "Kg/cm²", 1 / 0.0980665),
        ("t/m2", "kPa", G),
        ("ton/m2", "kPa", G),
        ("kg/cm2", "t/m2", 10),
        ("cm2/kg", "m2/kN", 0.1 / G),
        ("pcf", "kN/m3", POUND * G / FOOT**3 / 1000),
        ("pcf", "kg/m3", POUND / FOOT**3),
        ("Mg/m3", "kN/m3", G),
        ("lb/in2", "psi", 1),
        ("lbs/sq in.", "kPa", POUND * G / INCH**2 / 1000),
        ("kip-ft", "kNm", POUND * G * FOOT),
        ("Nm", "kN.m", 0.001),
        ("nm", "µm", 0.001),
        ("short tons", "kN", 2 * POUND * G),
        ("long ton", "kg", 2240 * POUND),
        ("tonnes", "kg", 1000),
        ("gal/yd3", "L/m3", US_GALLON / YARD**3),
        ("gallons per cubic yard", "l/m³", US_GALLON / YARD**3),
        ("US gal", "L", US_GALLON),
        ("imp gal", "litres", IMPERIAL_GALLON),
        ("oz/cwt", "mL/kg", 1000 * US_GALLON / 128 / (100 * POUND)),
        ("mPa.s", "Pa.s", 0.001),
        ("mPa·s", "cP", 1),
        ("MPa.s", "Pa s", 1e6),
        ("mN/m", "N/m", 0.001),
        *((typed, "kPa", 1000) for typed in ("MPa", "Mpa", "MPA", "mpa", "N/mm2")),
        ("mpa/s", "kPa/min", 60_000),
        ("kg/m2 h", "g/m2/s", 1000 / 3600),
        ("kg/(m2·h)", "kg m-2 d-1", 24),
        ("°F", "°C", (1 - 32) / 1.8),
        ("°F/h", "°C/h", 1 / 1.8),
        ("‰", "%", 0.1),
        ("με", "mm/mm", 1e-6),
        ("rad", "°", 180 / np.pi),
    ],
)
def test_factors(given, wanted, factor):
    assert is_unit(given) and in_unit(ONE, given, wanted) == pytest.approx([factor], rel=1e-10)


@pytest.mark.parametrize(
    ("given", "wanted", "cause"),
    [
        ("ton", "kN", "write tonne, short ton or long ton"),
        ("kg", "tons", "'tons' can mean"),
        ("ton/ft2", "kPa", "short ton"),
        ("gal", "L", "write US gal or imp gal"),
        ("gal/m3", "L/m3", "US gal"),
        ("mPa", "MPa", "MPa for megapascals"),
        ("MPA.S", "Pa.s", "mPa.s"),
        ("gal/yd3", "kg/m3", "different things"),
        ("kg/m2 h", "kg h/m2", "different things"),
        ("wt%", "vol%", "different things"),
        ("deg", "%", "different things"),
        ("ratio", "%", "different things"),
        ("bags", "kg", "'bags' is not a known unit"),
        ("mS/cm", "MS/cm", "not a known unit"),
        ("F", "C", "not a known unit"),
    ],
)
def test_refusals(given, wanted, cause):
    with pytest.raises(NotConvertible, match=cause):
        in_unit(ONE, given, wanted)


def test_pint_knows_every_meaning():
    import pint

    registry = pint.UnitRegistry()
    for meaning in {meaning for word in WORDS.values() for meaning in word.meanings} - {"ratio"}:
        assert registry.Quantity(1, meaning).to_base_units().magnitude > 0


def test_spellings_and_customary_units():
    assert same_unit("kg/m³", "Kg/m^3") and same_unit("ton", "Tons") and same_unit("C", "°C")
    assert not same_unit("mPa.s", "MPa.s") and not same_unit("kg/kg", "mm/mm")
    assert all(map(is_customary, ["kg/m3", "Mpa", "days", "%", "kg/m2"]))
    assert not any(map(is_customary, ["ksf", "tsf", "ton", "gal", "kg/cm2", "t/m2", "bags"]))


def test_pint_is_not_loaded_where_nothing_is_converted():
    code = (
        "import sys; from repro.data import matching, units as u; u.is_customary('ksf');"
        "assert u.in_unit([1], 'Mpa', 'MPa') == [1] and 'pint' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.fixture
def read(tmp_path):
    def new_value(trained, heading, cell=2):
        load = np.random.default_rng(0).uniform(50, 300, 20).round(1)
        keys_for(pd.DataFrame({trained: load, "y": np.arange(20) % 7 + 1.5}), tmp_path / "t.csv")
        table = load_table(tmp_path / "t.csv", "y", inputs=[trained])
        rows = rows_from_frame(pd.DataFrame({heading: [cell]}), table, [trained])
        return rows.problems.get(0, rows.inputs[trained][0])

    return new_value


def test_new_rows_are_converted(read):
    assert read("q (kPa)", "q (ksf)") == read("q (kPa)", "q", "2 ksf") == pytest.approx(95.760518)
    assert read("E [g/(m2 h)]", "E (kg/m2 h)") == 2000
    assert read("q (bags)", "q (bags)") == read("q", "q (mean)") == read("q", "q (-)") == 2
    assert "short ton or long ton" in read("P (kN)", "P (kN)", "2 ton")


@pytest.mark.parametrize(
    ("trained", "heading", "cause"),
    [
        *(
            ("q", f"q ({unit})", "gave no unit")
            for unit in ("ksf", "tsf", "ton", "gal", "kg/cm2", "bags", "1000 psi", "x10^3", "St")
        ),
        ("P (kN)", "P (ton)", "short ton or long ton"),
        ("P (kN)", "P (stones)", "'stones' is not a known unit"),
        ("P (xyz)", "P (kN)", "'xyz' is not a known unit"),
        ("Ash (C)", "Ash (F)", "needs the column"),
    ],
)
def test_no_other_bracket_passes(read, trained, heading, cause):
    with pytest.raises(InputError, match=cause):
        read(trained, heading)
