"""The HTML calculator, worked out by a real browser, against the saved model."""

import io
import shutil
from dataclasses import replace
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest
from helpers import NO_FIGURES, ROOT, fitted, keys_for, mixes, needs

from repro import load_model
from repro.api.export import export
from repro.data.matching import Matched
from repro.models.forms import FORMS, Form, Network
from repro.models.knn import Neighbours
from repro.models.one_way import StudyOffsets
from repro.models.registry import FAMILIES
from repro.models.trees import Forest
from repro.prediction import domain
from repro.report.writers.calculator_page import calculator_page

pytestmark = pytest.mark.slow

ENDS = ["predicted", "lower", "upper"]
LEARNERS = [name for name, kind in FAMILIES.items() if kind.role != "given"]
QUICK = ["budget=smoke", "seeds=2", "analyses=[]"]
FORMULA = 'r = 6 ^ `w/c`; if(Type == "cem ii" or not Age > 7, 20, 25) * ln(Age) / max(r, 2)'
LEVEL = 0.8


@pytest.fixture(scope="module")
def tab():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which(needs("chromium")))
        yield browser.new_page(locale="en-GB")
        browser.close()


@pytest.fixture
def opened(tab, tmp_path):
    """Opens a model's page, or a file. A script's error or a request fails the test."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error.stack),
        "request": lambda request: request.is_navigation_request() or faults.append(request.url),
    }

    def open_page(shown, case=None):
        path = shown
        if hasattr(shown, "predictor"):
            path = tmp_path / f"{len([*tmp_path.iterdir()])}.html"
            path.write_bytes(calculator_page([shown], LEVEL, ""))
        tab.goto(path.as_uri() + (f"#{urlencode(case)}" if case else ""))
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []


def outputs(page, names=ENDS):
    found = "(names) => names.map((n) => document.querySelector(`output[name=${n}]`).dataset.value)"
    return page.evaluate(found, names)


def pasted(page, text):
    """What the button copies for Excel, or else the message."""
    page.evaluate("(text) => { byId('pasted').value = text; return predictPasted() }", text)
    return page.evaluate(
        """() => {
            if (byId("copy").hidden) return byId("rows-message").textContent;
            let copied;
            addEventListener("copy", (e) => (copied = e.clipboardData.getData("text/plain")));
            byId("copy").click();
            return copied;
        }"""
    )


def table_from(copied, **dialect):
    table = pd.read_csv(io.StringIO(copied), sep="\t", **dialect)
    return table.assign(**table.filter(like="note").astype(object).fillna(""))


def assert_agrees(page, model, rows):
    found = table_from(pasted(page, rows.to_csv(sep="\t", index=False)))
    expected = model.predict(rows, LEVEL)
    np.testing.assert_allclose(found[ENDS], expected[ENDS], rtol=1e-9, atol=1e-9)
    assert list(found["note"]) == list(expected["note"])
    assert list(found["in_domain"]) == list(expected["in_domain"])
    return expected


def near(table, seed=0):
    """Its own rows, and others with one cell or all of them taken from another row or scaled."""
    rng, count = np.random.default_rng(seed), 60
    rows, others = (table.sample(count, replace=True, random_state=rng) for _ in range(2))
    rows, others = rows.reset_index(drop=True), others.reset_index(drop=True)
    for name in others.select_dtypes("number"):
        others[name] = (others[name] * rng.choice([1, 1, 0.9, 0.5, 1.6], count)).round(4)
    chances = rng.choice([0, 0.3, 1], (count, 1))
    return others.where(rng.random(rows.shape) < chances, rows)


def new_mixes():
    rows = near(mixes(20).drop(columns="fc (MPa)"))
    rows.loc[0, "Type"], rows.loc[1, "Type"], rows.loc[2, "Sand"] = "new", "cem ii", None
    rows.loc[3, "w/c"], rows.loc[4, "Age"] = 30, 1e6
    return rows


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    return [*keys_for(mixes(20), tmp_path_factory.mktemp("table") / "t.csv"), *QUICK]


@pytest.fixture(scope="module")
def families(keys, tmp_path_factory):
    models = f"models=[{','.join(LEARNERS)}]"
    path = tmp_path_factory.mktemp("families") / "run"
    return fitted(path, *keys, models, f"model.expression={FORMULA}").path


@pytest.mark.parametrize("name", LEARNERS)
def test_every_family_gives_the_numbers_and_notes_of_predict(name, families, opened):
    model, rows = load_model(families, name), new_mixes()
    page = opened(model, rows.iloc[5].to_dict())
    expected = assert_agrees(page, model, rows)
    assert [*map(float, outputs(page))] == pytest.approx(list(expected.loc[5, ENDS]), rel=1e-9)


def test_every_form_has_steps():
    without = {name for name, form in FORMS.items() if form.add_steps is Form.add_steps}
    assert without == {"Refit"}  # which becomes a Forest as it is read


@pytest.mark.parametrize(
    "extra",
    [
        ["model=gp", "preprocess.target=log", "dataset.derived.wet=`w/c` * sqrt(Sand - 500)"],
        ["model=svr", "model.kernel=polynomial", "preprocess.components=3"],
        ["model=dt", "preprocess.components=3", "preprocess.reduction=kpca"],
        ["model=dt", "dataset.derived.wet=log(Sand - 500)"],
    ],
)
def test_derived_inputs_components_and_factors(extra, keys, opened, tmp_path):
    model = load_model(fitted(tmp_path / "run", *keys, *extra).path)
    assert_agrees(opened(model), model, new_mixes())


def test_a_named_formula_needs_only_the_inputs_that_it_reaches(opened, tmp_path):
    table = mixes(20)
    table.loc[table["Type"] == "CEM I", "Sand"] = np.nan
    code = 'formulas.Code=s = dry / 40; if(Type == "CEM I", 30, s) * ln(Age) / 3'
    keys = [*keys_for(table, tmp_path / "t.csv"), *QUICK, "dataset.derived.dry=Sand + 1", code]
    model = load_model(fitted(tmp_path / "run", *keys, "model=mean").path, "Code")
    rows = near(table.drop(columns="fc (MPa)"))
    rows.loc[0, "Type"] = None
    expected = assert_agrees(opened(model), model, rows)
    assert set(expected["predicted"][rows["Sand"].isna()].isna()) == {True, False}


def with_form(model, form):
    return replace(model, predictor=replace(model.predictor, form=form), _untested={})


@pytest.mark.parametrize("count", [2, 7, 160])
@pytest.mark.parametrize("rule", [("uniform", "euclidean"), ("distance", "manhattan")])
def test_ties_between_neighbours_fall_alike(count, rule, families, opened):
    model, rng = load_model(families, "mlr"), np.random.default_rng(0)
    replicates = model.predictor.preprocessor.transform(mixes(20)).repeat(5, axis=0)
    form = Neighbours(rng.permutation(replicates), rng.random(300), count, *rule)
    assert_agrees(opened(with_form(model, form)), with_form(model, form), new_mixes())


@pytest.mark.parametrize("single_precision", [True, False])
def test_a_row_on_a_threshold_goes_the_same_way(single_precision, families, opened):
    model, rows = load_model(families, "mlr"), mixes(20).drop(columns="fc (MPa)")
    at = model.predictor.preprocessor.transform(rows)[::3, 0]
    edges = [*at, *np.nextafter(at, -1), *at.astype(np.float32)]
    stumps = [([0, 0, 0], [edge, 0, 0.01], [1, -1, -1], [2, -1, -1]) for edge in edges]
    trees = [[*map(np.array, tree)] for tree in [*stumps, ([0], [0.1], [-1], [-1])]]
    model = with_form(model, Forest.of(trees, single_precision=single_precision))
    assert_agrees(opened(model), model, rows)


@pytest.fixture(scope="module")
def by_study(tmp_path_factory):
    folder, table = tmp_path_factory.mktemp("studies"), mixes(24)
    table["fc (MPa)"] *= 1 + table.index // 12 / 20
    table.insert(0, "Study", [f"Lab {k // 12}" for k in table.index])
    keys = [*keys_for(table, folder / "t.csv"), *QUICK, "dataset.source=Study", "model=auto"]
    return load_model(fitted(folder / "run", *keys).path)


def test_a_known_study_gets_its_own_prediction(by_study, opened):
    rows = new_mixes().assign(Study=["Lab 1", "lab 4", "Another", None] * 15)
    page = opened(by_study, rows.iloc[8].to_dict())
    expected = assert_agrees(page, by_study, rows)
    assert float(outputs(page)[0]) == pytest.approx(expected["predicted"][8], rel=1e-9)
    assert page.inner_text(".whom") == "a new mix in Lab 1"
    page.select_option("[name=Study]", "")
    new = by_study.predict(rows.drop(columns="Study"))["predicted"][8]
    assert float(outputs(page)[0]) == pytest.approx(new) != expected["predicted"][8]
    assert page.inner_text(".whom") == "a new laboratory"


def test_a_constant_for_each_study(by_study, opened):
    line = Network.line(np.arange(5) / 20, 0.2)
    model = with_form(by_study, StudyOffsets(line, np.array([1, 3]), np.array([0.1, -0.1])))
    assert_agrees(opened(model), model, new_mixes().assign(Study=["Lab 1", "Lab 2", "Lab 3"] * 20))


def test_a_calibrated_model(by_study, opened):
    tests = mixes(3, seed=6)
    model = by_study.with_tests(tests, 1.2 * tests["fc (MPa)"].to_numpy())
    page = opened(model)
    assert_agrees(page, model, new_mixes().assign(Study="Lab 1"))
    assert "your laboratory" in page.inner_text(".whom")


def test_folders_of_old_formats(opened, tmp_path):
    stored = ROOT / "tests/study"
    rows = pd.read_csv(stored / "format_1/expected.csv")
    path = export(stored / "format_1", out=tmp_path / "1.html", model="KNN", level=0.5).path
    found = table_from(pasted(opened(path), rows.to_csv(sep="\t", index=False)))
    assert list(found["predicted"]) == pytest.approx(list(rows["KNN"]))
    for archive, run in (("format_1_folds", "run"), ("format_2", "logged")):
        shutil.unpack_archive(stored / f"{archive}.zip", tmp_path / archive)
        rows = pd.read_csv(tmp_path / archive / "predicted.csv")
        path = export(tmp_path / archive / run, out=tmp_path / f"{run}.html", level=0.8).path
        found = table_from(pasted(opened(path), rows.to_csv(sep="\t", index=False)))
        np.testing.assert_allclose(found[ENDS], rows[ENDS], rtol=1e-9)


def recipes():
    """Amounts with a total and a balance, a dose that goes with a kind, and gaps of both sorts."""
    rng, count = np.random.default_rng(1), 90
    ash, sand = rng.uniform(10, 40, count).round(), rng.uniform(600, 1200, count).round()
    fibre = rng.choice(["none", "a", "A"], count)
    table = pd.DataFrame({"Ash (%)": ash, "Cement (%)": 100 - ash, "Sand (kg/m3)": sand})
    table["Water"] = (300 - sand / 8 + rng.normal(0, 1, count)).round(1)
    table["Kind"], table["Fibre"] = fibre, rng.uniform(1, 2, count).round(2) * (fibre != "none")
    table["Age (days)"], table["Temperature"] = rng.choice([3, 90], count), 20
    table["Size"] = np.where(rng.random(count) < 0.3, np.nan, rng.uniform(5, 9, count).round(1))
    strength = 8 * np.log(table["Age (days)"]) + 20 - ash / 4 + 3 * (fibre == "A")
    return table.assign(fc=(strength + rng.normal(0, 0.5, count)).round(2))


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipes")
    keys = [*keys_for(recipes(), folder / "t.csv", "fc"), "dataset.gaps_unreported=[Size]"]
    return load_model(fitted(folder / "run", *keys, *QUICK, "model=mlr").path)


def test_the_whole_domain_is_checked_in_the_same_words(recipe, opened):
    rows = pd.concat([near(recipes().drop(columns="fc"), seed) for seed in range(8)])
    rows = rows.reset_index(drop=True)
    rows.loc[0, "Kind"] = "glass"
    notes = "\n".join(assert_agrees(opened(recipe), recipe, rows)["note"])
    reasons = [domain.OUT_OF_RANGE, domain.UNSEEN, domain.FAR, domain.OTHER_TOTAL]
    words = [max(reason.replace("{", "}").split("}"), key=len) for reason in reasons]
    words += [
        "breaks the balance",
        "where Kind is",
        "never tested between",
        "every training row had",
    ]
    assert [phrase for phrase in words if phrase not in notes] == []


MIX = {"Ash": "20", "Cement": "80", "Sand": "1040", "Water": "170", "Kind": "a", "Fibre": "1.5"}
MIX |= {"Age": "90", "Size": "7"}


def lines(*rows):
    return "\r\n".join("\t".join(row) for row in rows) + "\r\n"


def test_cells_as_people_write_them(recipe, opened):
    page = opened(recipe)

    def answer(**changes):
        mix = MIX | changes
        return table_from(pasted(page, lines(mix, mix.values())), dtype=str).iloc[0]

    def number(**changes):
        return float(answer(**changes)["predicted"].replace(",", "."))

    values = [[20.0, 80.0, 1040.0, 170.0, "a", 1.5, 90.0, 7.0]]
    row = Matched(pd.DataFrame(values, columns=recipe.inputs), {})
    usual = pytest.approx(recipe.predict_matched(row, LEVEL)["predicted"][0])
    assert number() == number(Fibre="1,5") == usual and "," in answer(Fibre="1,5")["lower"]
    assert number(Sand="1,040") == number(Sand="1.040", Fibre="1,5") == usual
    assert number(Sand="1 040") == number(Sand="1,040.0") == number(Sand="1040 kg/m³") == usual
    assert number(Ash="20%") == number(Age="90 d") == number(Fibre="1.500") == usual
    assert number(Fibre="-") == number(Fibre="0") != usual
    assert number(Size="") == number(Size="n/a") != usual
    refused = [
        ({"Sand": "1.040"}, "ambiguous"),
        ({"Sand": "1,040", "Fibre": "1"}, "ambiguous"),
        ({"Fibre": "1,500"}, "ambiguous"),
        ({"Sand": "1040 lb/yd3"}, "not converted"),
        ({"Water": "17%"}, "not converted"),
        ({"Water": "-999"}, "code for a missing value"),
        ({"Water": ""}, "no value for Water"),
        *(({"Water": cell}, "Water: ") for cell in ("1.7.0", "0x10", "1/2", "10²", "#DIV/0!")),
    ]
    for changes, why in refused:
        found = answer(**changes)
        assert pd.isna(found["predicted"]) and why in found["note"], changes


def test_tables_as_people_paste_them(recipe, opened):
    page, names, mix = opened(recipe), list(MIX), list(MIX.values())
    (usual,) = table_from(pasted(page, lines(mix)))["predicted"]
    backwards = lines(["A title"], ["Mix", *names[::-1]], ['"one\n""two"""', *mix[::-1]], [""])
    found = table_from(pasted(page, backwards + lines(["=1+1", *mix[::-1]])))
    assert list(found["Mix"].dropna()) == ['one\n"two"', "'=1+1"]
    assert list(found["predicted"].fillna(0)) == [usual, 0, usual]
    assert list(table_from(pasted(page, lines(names, mix).replace("\t", ";")))["predicted"]) == [
        usual
    ]
    exact = [name.replace("Sand", "Sand (kg/m3)") for name in names]
    beside = pasted(page, lines(["Sand (%)", *exact], ["40", *mix]))
    assert list(table_from(beside)["predicted"]) == [usual]
    grouped = lines(*((MIX | {"Sand": sand, "Fibre": "1"}).values() for sand in ("1040", "1,040")))
    assert table_from(pasted(page, grouped))["predicted"].nunique(dropna=False) == 1
    units = ["%", "%", "lb/yd3", "", "", "", "days", ""]
    refused = {
        lines(mix[1:]): "7 cells, but the model has 8 inputs",
        "300,5\n280,5": "has 1 cell,",
        lines(names[1:], mix[1:]): "lack 'Ash (%)'",
        lines([*names, "ash"], [*mix, "3"]): "given twice",
        lines(names, mix).replace("Age", "Age (weeks)"): "converts no units",
        lines(names, units, mix): "'lb/yd3' where",
        lines(names, mix, names[::-1], mix[::-1]): "Line 3 has no numbers",
        lines(*[mix] * 5002): "up to 5000 rows",
    }
    for text, why in refused.items():
        assert why in pasted(page, text)


def test_typing_the_curve_and_the_link(recipe, opened):
    page = opened(recipe)
    start = outputs(page)
    assert outputs(page, ["in_domain"]) == ["true"]
    page.fill("[name='Age (days)']", "500")
    page.keyboard.press("Tab")
    typed = outputs(page, [*ENDS, "note"])
    assert "500 is outside the training range 3 to 90" in typed[3]
    page.reload()
    assert outputs(page, [*ENDS, "note"]) == typed
    page.select_option(".curve select", "Age (days)")
    page.wait_for_function("document.querySelector('svg').textContent.includes('500')")
    page.hover("svg", position={"x": page.locator("svg").bounding_box()["width"] - 1, "y": 99})
    assert page.inner_text(".reading").startswith(f"At 500: {page.inner_text('[name=predicted]')}")
    page.fill("[name=Water]", "much")
    assert outputs(page) == [""] * 3 and "'much' is not a number" in page.inner_text("#fields")
    page.click("#reset")
    assert outputs(page) == start
    assert "'Sund', which is no input" in opened(recipe, {"Sund": 9}).inner_text("#link-problem")
    assert outputs(opened(recipe, {"Age (weeks)": 4})) == [""] * 3


def test_odd_names_and_several_targets(opened, repro, tmp_path):
    table = mixes(20).assign(Slump=lambda t: (300 * t["w/c"] + t["Sand"] % 17).round(1))
    markup = "</script><img src=x onerror=alert(1)>{{ 7 }}&a=\"'"
    table["Type"] = table["Type"].replace("CEM I", "<!--<script>")
    for seed, name in enumerate(["__proto__", "length"], 1):
        table.insert(0, name, np.random.default_rng(seed).random(20).round(2).repeat(3))
    table = table.rename(columns={"w/c": "lower", "Sand": "getElementById", "Type": markup})
    keys = keys_for(table, tmp_path / "t.csv", '["fc (MPa)",Slump]')
    assert repro("run", *keys, *QUICK, *NO_FIGURES, "model=mlr", f"out={tmp_path}/run")[0] == 0
    written = export(tmp_path / "run", out=tmp_path / "c.html")
    assert "the inputs of all 60 training rows" in written.notes[0]
    assert {"lower", "getElementById", "__proto__", "length", markup} < {*written.models[0].inputs}
    rows = table[written.models[0].inputs]
    page = opened(written.path, rows.iloc[7].to_dict())
    found = table_from(pasted(page, rows.to_csv(sep="\t", index=False)))
    for model, output in zip(written.models, page.locator("output[name=lower]").all(), strict=True):
        expected = model.predict(rows)["lower"]
        assert float(output.get_attribute("data-value")) == pytest.approx(expected[7])
        assert list(found[f"lower {model.table.target}"]) == pytest.approx(list(expected))
    assert markup in page.inner_text("#fields") and not page.locator("img").count()
