import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

MODULE = """
from other import double
from repro.compiled import compiled

@compiled()
def quadruple(x):
    return double(double(x))

print(quadruple(3), sum(quadruple.dispatcher.stats.cache_hits.values()))
"""
OTHER = "from repro.compiled import compiled\n@compiled()\ndef double(x):\n    return 2 * x\n"


@pytest.fixture
def answer(tmp_path):
    """The result, and whether its code came from the cache."""
    (tmp_path / "quadruple.py").write_text(MODULE)
    (tmp_path / "other.py").write_text(OTHER)

    def run(**variables):
        usual = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
        command = [sys.executable, "-B", tmp_path / "quadruple.py"]
        done = subprocess.run(command, env=usual | variables, capture_output=True, text=True)
        assert done.returncode == 0 and not done.stderr, done.stderr
        return [*map(int, done.stdout.split())]

    return run


@pytest.mark.parametrize(
    ("ending", "damaged"),
    [
        ("nbi", lambda code, other: code[:40]),
        ("nbc", lambda code, other: code[:40]),
        ("nbc", lambda code, other: code[:600] + bytes(2000) + code[2600:]),
        ("nbc", lambda code, other: other),
    ],
    ids=["index cut", "code cut", "code zeroed", "another function's"],
)
def test_a_damaged_cache_is_written_again(answer, tmp_path, ending, damaged):
    assert answer() == [12, 0]
    other, code = sorted(tmp_path.glob(f"__pycache__/*.{ending}"))
    code.write_bytes(damaged(code.read_bytes(), other.read_bytes()))
    assert [answer(), answer()] == [[12, 0], [12, 1]]


def test_no_folder_for_a_cache(answer, tmp_path):
    (tmp_path / "__pycache__").touch()  # a file in the way stops even root
    blocked = str(tmp_path / "quadruple.py")
    places = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], blocked)
    assert answer(**places) == [12, 0]


def test_a_cache_that_cannot_be_written(answer, tmp_path):
    answer()
    for path in tmp_path.glob("__pycache__/*.nbi"):
        path.unlink()
        path.mkdir()
    assert answer() == [12, 0]


def test_a_change_to_a_called_function_is_noticed(answer, tmp_path):
    answer()
    (tmp_path / "other.py").write_text(OTHER.replace("2 * x", "10 * x"))
    assert answer() == [300, 0]
