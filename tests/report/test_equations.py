"""A printed equation, read back as a reader would read it, must give the model's predictions."""

import io
import json
import re
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import docx
import numpy as np
import pytest
from helpers import keys_for, mixes, needs, results_of

from repro.expressions import Expression
from repro.report.analyses.equations import equations, formulas, other_lines
from repro.report.document import Document
from repro.report.maths import layout, terms
from repro.report.maths.symbols import symbols_for
from repro.report.writers.latex import latex
from repro.report.writers.maths import mathml
from repro.report.writers.page import page
from repro.report.writers.word import word
from repro.steps import Steps, term
from repro.study.fit import Predictor

SIGNS = {"−": "-", "×": "*", "·": "*", "=": "==", "≠": "!=", "≤": "<=", "≥": ">="}
WORDS = {"π": "pi", "arctan": "atan", "log_10": "log10"}
LEVEL, SAND = "<b>50% \\ & $x_{", "Sand </math> #1 (kg)"


def read(element):
    """MathML as an expression. Only what is drawn groups anything: a bare `mrow` does not."""
    tag, parts = element.tag, [*map(read, element)]
    text = (element.text or "").replace("\u00a0", " ")
    if tag in ("msub", "msubsup"):
        name = f"{parts[0]}_{parts[1]}".replace(",", "_")
        return WORDS.get(name, name) + "".join(f"^({part})" for part in parts[2:])
    if tag == "mtable":
        *cases, (result, _) = ([*map(read, row)] for row in element)
        for value, condition in reversed(cases):
            result = f"if({condition.removeprefix('if ')}, {value}, {result})"
        return result
    if tag in ("mrow", "mtd", "math"):
        is_bars = parts[0] == "|"
        return f"abs({parts[1]})" if is_bars else "".join(parts).removeprefix("{")
    shapes = {"mfrac": "(({})/({}))", "msup": "{}^({})", "msqrt": "sqrt({})", "mspace": "*"}
    if tag in shapes:
        return shapes[tag].format(*parts)
    if tag == "mo":
        return SIGNS.get(text, text)
    return re.sub("[“”]", '"', WORDS.get(text, text)).replace("−", "-")


def as_read(lines):
    definitions = []
    for line in lines:
        text = read(ElementTree.fromstring(mathml(line.content)))
        definitions.append(definitions.pop() + text if line.continues else text)
    return dict(definition.split("==", 1) for definition in definitions)


def worked_out(lines, values):
    definitions, values = as_read(lines), dict(values)

    def value(name):
        if name not in values:
            expression = Expression(definitions[name])
            values[name] = expression({used: value(used) for used in expression.names})
        return values[name]

    return value(next(iter(definitions)))


def typeset(text):
    expression, steps = Expression(text), Steps()
    inputs = {name: term("input", name) for name in expression.names}
    steps.add("y", expression.as_term(inputs, steps))
    keys = [*inputs.values(), *(term("step", k) for k in range(len(steps.terms)))]
    symbols = symbols_for([*inputs, *(name for name, _ in steps.terms)])
    return steps, layout.lines(steps, dict(zip(keys, symbols, strict=True)))


def random_expression(rng, depth):
    if not depth or rng.random() < 0.1:
        return rng.choice(["a", "b_1", "UCS", "2", "0.5", "1.5e-7", "1e6", "pi"])
    shapes = [*(f"({{}}) {sign} ({{}})" for sign in "+-*/^"), "{} - {} + {}", "{} / {} * {} / {}"]
    shapes += ["-{} * {}", "-({})", "abs({})^(1/3)", "min({}, {})", "sqrt(abs({}))", "atan({})"]
    shapes += ["log10(abs({}))", "radians({})", "if({} <= 1 and not ({} > 1 or a), {}, {})"]
    shapes += ["({} > 1) * {}"]
    shape = rng.choice(shapes)
    return shape.format(*(f"({random_expression(rng, depth - 1)})" for _ in range(4)))


def test_any_expression_reads_back_as_itself():
    rng = np.random.default_rng(0)
    values = dict(zip(["a", "b_1", "UCS"], rng.uniform(0.5, 2, (3, 6)), strict=True))
    for _ in range(150):
        text = f"k = {random_expression(rng, 2)}; k * {random_expression(rng, 3)}"
        steps, lines = typeset(text)
        expected = pytest.approx(Expression(text)(values) + np.zeros(6), rel=1e-6, nan_ok=True)
        assert Expression(terms.plain(steps))(values) + np.zeros(6) == expected, text
        assert worked_out(lines, values) + np.zeros(6) == expected, text


@pytest.mark.parametrize(
    "text, shown",
    [
        ("a + -2 * b - -c", "a-2*b+c"),
        ("exp(-0.5 * a) * (a * b)", "exp(-0.5*a)*a*b"),
        ("0.18 / g * (100 * a) ^ (1 / 3)", "((0.18)/(g))*(100*a)^(1/3)"),
        ("3 * d * d / (a * a * a)", "((3*d^(2))/(a^(3)))"),
        ("(d * d) ^ 1.5", "(d^(2))^(1.5)"),
        ("2.5e-6 * a / 1e6", "((2.5*10^(-6)*a)/(10^(6)))"),
    ],
)
def test_there_are_no_needless_signs_or_brackets(text, shown):
    assert as_read(typeset(text)[1]) == {"y": shown}


@pytest.mark.parametrize(
    "shape", ["{}", "exp(({}) / 1e4)", "min({0}, 2 * ({0})) / a", "{} * a" + 20 * " * a ^ 1.5"]
)
def test_a_long_sum_is_broken_to_fit_wherever_it_stands(shape):
    text = shape.format("a" + "".join(f" {'+-'[k % 2]} {k}.125 * a" for k in range(40)))
    lines = typeset(text)[1]
    assert len(lines) > 4 and max(layout.width(n.content) for n in lines) <= layout.LINE_WIDTH
    assert worked_out(lines, {"a": 1.5}) == pytest.approx(Expression(text)({"a": 1.5}))


def test_a_target_that_is_only_an_expression_is_called_y(tmp_path):
    keys = keys_for(mixes(), tmp_path / "t.csv", "1000 * fc / Age")
    words = ["dataset.include=[Age]", "models=[MLR]", "seeds=1", "analyses=[]"]
    (table,) = printed(results_of(tmp_path / "run", *keys, *words))
    assert list(as_read(table.equation.lines)) == ["y"]


def test_symbols_are_short_and_all_differ():
    expected = {
        **{"Diameter": "D", "d": "d", "rho_l": "ρ_l", "fcm,cyl": "f_cm,cyl", "f'c (MPa)": "f_c"},
        **{"Sand": "S", "Slag": "S_l", "Fly ash (kg)": "F_a", "Age": "A", "UCS": "UCS"},
        **{
            "d50": "d_50",
            "σv": "σ_v",
            "水泥": "x",
            "龄期": "x_2",
            "$\\{": "x_3",
            "Sand (%)": "S_a",
        },
    }
    assert [*map(str, symbols_for([*expected]))] == [*expected.values()]


@pytest.fixture(scope="module", params=["plain", "log"])
def results(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("equations")
    table = mixes().replace({"CEM I": LEVEL}).rename(columns={"Sand": SAND})
    law = f"k = if(Type == '{LEVEL}', 1.1, 1); A * k / 6 ^ [w/c] * ln(Age) + [{SAND}] / 1e4"
    models = {
        "MLR": {"family": "mlr"},
        "Law": {
            "family": "formula",
            "model": {"expression": law, "constants": {"A": 30.123456789}},
        },
    }
    keys_for(table, folder / "t.csv")
    dataset = {"path": "t.csv", "target": "fc (MPa)", "derived": {"Root": "sqrt(Age)"}}
    paper = {"title": "T", "citation": "C", "dataset": dataset, "models": models}
    (folder / "p.yaml").write_text(json.dumps(paper), "utf-8")
    words = [f"paper={folder}/p.yaml", f"preprocess.target={request.param}", "seeds=1"]
    return results_of(folder / "run", *words, "analyses=[]")


def printed(results):
    tables = (*equations(results), *formulas(results), *other_lines(results))
    return [table for table in tables if table.equation]


def test_the_equation_and_its_table_give_the_saved_models_predictions(results):
    frame, tables = results.table.frame, printed(results)
    finals = {fit.trial.model: Predictor.from_data(fit.predictor) for fit in results.finals}
    assert {table.model for table in tables} == {"MLR", "Law"}
    for table in tables:
        predicted, values = finals[table.model].predict(frame), {}
        assert Expression(table.equation.plain)(frame) == pytest.approx(predicted, rel=1e-9)
        for symbol, column in table.frame[["symbol", "column"]].to_numpy()[1:]:
            if level := re.fullmatch("1 if (.*) is (.*), else 0", column):
                values[symbol] = frame[level[1]] == level[2]
            elif column != "Root":  # which the equation must work out
                values[symbol] = frame[column]
        found = worked_out(table.equation.lines, values)
        assert found == pytest.approx(predicted, abs=1e-4 * predicted.max())
        assert not re.search(r"[1-9]\d{7}", str(as_read(table.equation.lines)))
        assert ["A", "Age", "", "7 to 90"] in table.frame.to_numpy().tolist()


def test_names_stay_text_and_word_gets_real_equations(results):
    document = Document("", "", "", False).filled({"Results": printed(results)}, {})
    assert [block.label for block in document.numbered][:3] == [
        "Equation 1",
        "Table 1",
        "Equation 2",
    ]
    html, lines = page(document), sum(len(table.equation.lines) for table in printed(results))
    assert "<b>50" not in html and html.count("</math>") == lines
    body = docx.Document(io.BytesIO(word(document))).element
    assert len(body.xpath("//m:oMathPara/m:oMath")) == lines and body.xpath("//m:f/m:den")
    assert f"“{LEVEL}”" in body.xpath("//m:t/text()")


def test_the_latex_compiles_and_fits_the_page(results, tmp_path):
    rng, table = np.random.default_rng(1), printed(results)[0]
    texts = [random_expression(rng, 2) for _ in range(30)]
    texts += [" + ".join(f"{k}.125 * rho_l ^ 1.5" for k in range(30)), "a != 1 or sigma >= 2"]
    others = [replace(table.equation, lines=typeset(text)[1]) for text in texts]
    tables = [*printed(results), *(replace(table, equation=other) for other in others)]
    body = "\\clearpage\n".join(latex(table, table.caption) for table in tables)
    opening = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "all.tex").write_text(f"{opening}\n{body}\\end{{document}}", "utf-8")
    command = [needs("pdflatex"), "-halt-on-error", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0 and b"Overfull" not in done.stdout, done.stdout[-1500:]
