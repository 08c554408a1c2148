import pytest

from repro.data.names import match, unit_in

NAMES = ["D", "d", "fc (MPa)", "Wall Length (mm)", "Age", "σ'v", "Béton", "E (GPa)", "E (ksi)"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("D", "D"),
        (" d", "d"),
        ("wall  length\n(MM)", "Wall Length (mm)"),
        ("fc(MPa)", "fc (MPa)"),
        ("Be\u0301ton", "Béton"),
        ("σ’v", "σ'v"),
        ("FC", "fc (MPa)"),
        ("Age [days]", "Age"),
        ("d (mm)", "d"),
        ("fc (psi)", None),
        ("E", None),
        ("Wall", None),
    ],
)
def test_a_typed_name_finds_its_column(typed, meant):
    assert match(typed, NAMES) == meant


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        ("fc (MPa)", "MPa"),
        ("C [kg/m³]", "kg/m³"),
        ("fc (Mean)", ""),
        ("fc (28-day)", ""),
        ("e0", ""),
    ],
)
def test_only_a_unit_in_brackets_is_a_unit(name, unit):
    assert unit_in(name) == unit
