"""Doubtful columns are asked about in a terminal, and stop a script."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from helpers import NO_FIGURES, mixes, words_of

import repro as library
from repro.cli import asking

QUICK = ["model=mlr", "seeds=2", *NO_FIGURES]
DOUBTFUL = "Q, as read"


def doubtful_table():
    """A column after the target that explains half of it."""
    table, hidden = mixes(), np.random.default_rng(1).uniform(0, 40, 90).round(1)
    table["fc (MPa)"] = (table["fc (MPa)"] + hidden).round(2)
    return table.assign(**{DOUBTFUL: hidden})


@pytest.fixture
def keys(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    doubtful_table().to_csv("my mixes.csv", index=False)
    return ["dataset.path=my mixes.csv", "dataset.target=fc (MPa)"]


@pytest.fixture
def terminal(monkeypatch):
    """Takes the lines that the user will type."""

    def type_in(*lines):
        replies = iter(lines)
        monkeypatch.setattr(asking, "asker", lambda: asking._ask)
        monkeypatch.setattr("builtins.input", lambda prompt: next(replies))

    return type_in


def uses_it(folder):
    return DOUBTFUL in library.load_model(folder).inputs


def test_a_script_stops_with_a_command_for_either_answer(keys, repro, tmp_path):
    status, printed = repro("run", *keys, *QUICK)
    assert status == 2 and f"'{DOUBTFUL}' " in printed and not (tmp_path / "outputs").exists()
    commands = re.findall(r"^ +(repro run .*)", printed, re.MULTILINE)
    for number, command in enumerate(commands):
        assert repro(*words_of(command)[1:], f"out={number}")[0] == 0
    assert sorted(map(uses_it, ["0", "1"])) == [False, True]
    assert uses_it("0") == ("dataset.include" in commands[0])


def test_a_sweeps_command_is_still_a_sweep(keys, repro):
    words = ["-m", *keys, "models=[KNN],[MLR]", "seeds=2", *NO_FIGURES, "out=sweep"]
    command = re.search(r"^ +(repro run .*)", repro("run", *words)[1], re.MULTILINE)[1]
    assert repro(*words_of(command)[1:])[0] == 0
    assert len(library.load_run("sweep").points) == 2


@pytest.mark.parametrize(("typed", "takes_guess"), [([""], True), (["7 1z", "1b", ""], False)])
def test_a_terminal_asks_and_prints_the_keys(typed, takes_guess, keys, repro, terminal):
    guess = library.inspect("my mixes.csv", "fc").questions[0].answers[0]
    terminal(*typed)
    status, printed = repro("run", *keys, *QUICK, "out=asked")
    assert status == 0 and uses_it("asked") == (("include" in guess.keys) == takes_guess)
    again = words_of(re.search(r"these answers again, add: (.*)", printed)[1])
    terminal()
    assert repro("run", *keys, *QUICK, *again, "out=again")[0] == 0
    assert uses_it("again") == uses_it("asked")


def test_inspect_shows_questions_first_and_in_its_json(keys, repro):
    assert repro("inspect", *keys)[1].splitlines()[1].startswith(f"1. '{DOUBTFUL}' ")
    (question,) = json.loads(repro("inspect", *keys, "format=json")[1])["questions"]
    assert question["column"] == DOUBTFUL and question["why"]


def test_saved_answers_are_a_data_set_that_can_be_moved(keys, repro, tmp_path):
    answer = f"dataset.include=['{DOUBTFUL}']"
    assert repro("inspect", *keys, answer, "dataset.derived.x=Sand / Age", "out=mixes.yaml")[0] == 0
    assert repro("inspect", *keys, "out=mixes.yaml")[0] == 2  # never overwritten
    (tmp_path / "moved").mkdir()
    for name in ("my mixes.csv", "mixes.yaml"):
        shutil.move(name, "moved")
    assert repro("run", "dataset=moved/mixes.yaml", *QUICK, "out=run")[0] == 0 and uses_it("run")
    found = library.inspect("moved/mixes.yaml", keys={"dataset.exclude": ["Type"]})
    assert found.inputs == ["w/c", "Sand", "Age", DOUBTFUL, "x"] and not found.questions


def test_a_script_saves_no_guess_and_a_terminal_its_answers(keys, repro, terminal, tmp_path):
    assert repro("inspect", *keys, "out=open.yaml")[0] == 0
    assert f"# Still open: '{DOUBTFUL}'" in (tmp_path / "open.yaml").read_text("utf-8")
    assert repro("run", "dataset=open.yaml", *QUICK)[0] == 2
    terminal("")
    assert repro("inspect", *keys, "out=settled.yaml")[0] == 0
    assert not library.inspect("settled.yaml").questions


def test_python_gets_the_keys_or_is_asked(tmp_path):
    options = {"data": doubtful_table(), "target": "fc", "keys": QUICK, "out": tmp_path}
    with pytest.raises(library.InputError, match=re.escape(f"'dataset.include': ['{DOUBTFUL}']")):
        library.run(**options)

    def as_input(questions):
        return [answer for q in questions for answer in q.answers if "include" in answer.keys]

    assert uses_it(library.run(**options, ask=as_input).path)


def test_a_tidy_table_or_named_inputs_raise_no_question():
    table = doubtful_table()
    assert not library.inspect(table, "fc", keys={"dataset.inputs": ["Age", "Sand"]}).questions
    tidy = pd.concat([table.drop(columns="fc (MPa)"), table["fc (MPa)"]], axis=1)
    assert not library.inspect(tidy, "fc").questions
