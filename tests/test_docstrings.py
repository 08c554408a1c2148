"""Every public name documents its parameters, and has an example that works."""

import doctest
import inspect
import re

import pytest

import repro
from repro.optimizers import Optimizer

PUBLIC = {name: getattr(repro, name) for name in repro.__all__} | {"Optimizer": Optimizer}


def with_methods(public):
    """Each name, and each public method that we wrote and a library did not."""
    for name, thing in public.items():
        yield name, thing
        for method, function in inspect.getmembers(thing, inspect.isroutine):
            is_ours = (getattr(function, "__module__", None) or "").startswith("repro")
            if inspect.isclass(thing) and is_ours and not method.startswith("_"):
                yield f"{name}.{method}", function


DOCUMENTED = dict(with_methods(PUBLIC))


def section(thing, heading):
    """The text under a NumPy heading. A docstring that is only inherited does not count."""
    text = inspect.cleandoc(thing.__doc__ or "")
    found = re.search(rf"^{heading}\n-+\n(.*?)(?=^[\w ]+\n-+$|\Z)", text, re.MULTILINE | re.DOTALL)
    return found[1] if found else ""


def parameters(thing):
    if inspect.isclass(thing) and not inspect.isfunction(thing.__init__):
        return set()  # it is made as a built-in type is
    return inspect.signature(thing).parameters.keys() - {"self"}


@pytest.mark.parametrize("name", DOCUMENTED)
def test_every_parameter_is_described(name):
    entries = re.findall(r"^[*\w][^:\n]*", section(DOCUMENTED[name], "Parameters"), re.MULTILINE)
    assert parameters(DOCUMENTED[name]) - set(re.findall(r"\w+", " ".join(entries))) == set()


@pytest.mark.parametrize("name", DOCUMENTED)
def test_the_example_works(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert ">>>" in section(DOCUMENTED[name], "Examples")
    example = doctest.DocTestParser().get_doctest(DOCUMENTED[name].__doc__, {}, name, None, None)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    report = []
    assert not runner.run(example, out=report.append).failed, "".join(report)
