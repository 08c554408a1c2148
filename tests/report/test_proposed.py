"""A report is built around the proposed model, with the controls in its appendix."""

import re
from dataclasses import replace

import pytest
from helpers import fitted, keys_for, mixes, study_of

from repro.analysis.results import Results
from repro.config.schema import Figures
from repro.errors import InputError
from repro.prediction.saving import read_model
from repro.report.document import APPENDIX, Text
from repro.report.exhibits import Tabular
from repro.report.narrative import gap_in_words
from repro.report.run_outline import run_outline

CONTROLS = ["ELM-RANDOM", "ELM", "MEAN"]
MODELS = f"models=[MLR,DT,KNN,RIDGE,ELM-GWO,ELM-PSO,ELM-DE,{','.join(CONTROLS)}]"
ANALYSES = "analyses=[scatter,taylor,importance,partial_dependence]"
POOR_CODE = "formulas.Code=5 + Age / 100"


def folder_of(path, *keys):
    table = keys_for(mixes(), path / "table.csv")
    return fitted(path / "run", *table, "budget=smoke", ANALYSES, *keys)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return folder_of(tmp_path_factory.mktemp("a"), MODELS, POOR_CODE, "proposed=knn", "seeds=5")


@pytest.fixture(scope="module")
def outline(folder):
    return run_outline(folder, Figures())


def part(outline, section, file):
    return next(p for p in outline.parts[section] if getattr(p, "file", "") == file)


def test_the_scatter_shows_the_proposed_model_and_the_code_however_poor_they_are(folder, outline):
    ranked = [model for _, model in Results.of(folder).leaders]
    assert min(ranked.index("KNN"), ranked.index("Code")) >= 6  # or the best six would do
    titles = [panel.title for panel in part(outline, "Results", "figures/scatter").panels]
    rivals = [name for name in ranked if name not in (*CONTROLS, "KNN", "Code")]
    assert titles == ["KNN", *rivals[:4], "Code"]


def test_the_controls_are_only_in_the_appendix_and_in_the_files(outline):
    for section, parts in outline.parts.items():
        for table in (p for p in parts if isinstance(p, Tabular) and p.on_page):
            if section != APPENDIX and "model" in table.shown:
                assert not set(table.shown["model"]) & set(CONTROLS), table.name
    assert set(part(outline, APPENDIX, "tables/controls").shown["model"]) == set(CONTROLS)
    assert set(part(outline, "Results", "tables/scores_test").frame["model"]) > set(CONTROLS)
    assert not set(part(outline, "Results", "figures/taylor_test").legend) & set(CONTROLS)


def test_rivals_are_set_against_the_proposed_model(folder, outline):
    errors = Results.of(folder).test_rmse.groupby("model").mean()
    table = part(outline, "Results", "tables/rivals").shown.set_index("model")
    assert table["difference"].astype(float).to_dict() == pytest.approx(
        (errors.drop([*CONTROLS, "KNN"]) - errors["KNN"]).to_dict(), abs=5e-4
    )
    assert table.loc["Code", "outcome"] == "worse"
    said = " ".join(outline.summary.conclusion)
    assert "The proposed model, KNN, has" in said
    assert re.search(r"is better than [^;]*Code", said)
    assert ("is worse than" in said) == ("better" in set(table["outcome"]))


def test_the_text_gives_each_gap_as_a_share_of_the_rivals_error(folder, outline):
    errors = Results.of(folder).test_rmse.groupby("model").mean()
    text = next(p.text for p in outline.parts["Results"] if isinstance(p, Text))
    assert f"{1 - errors['KNN'] / errors['Code']:.0%} below that of Code" in text
    best = errors.drop(CONTROLS).idxmin()
    assert f"{errors['KNN'] / errors[best] - 1:.0%} above that of {best}" in text


def test_every_explanation_is_of_the_proposed_model(outline):
    for file in ("figures/importance", "figures/partial_dependence"):
        assert "KNN" in part(outline, "Explanations", file).caption


def test_a_report_can_propose_another_model_and_even_a_control(folder):
    shown = folder.presentation.changed({"proposed": "elm"}, folder.study, folder.table)
    results = replace(Results.of(folder), study=shown.applied(folder.study))
    assert results.featured[0] == ("all", "ELM")
    assert results.controls == ["ELM-RANDOM", "MEAN"]


def test_an_unknown_proposed_model_is_refused_before_any_fit():
    with pytest.raises(InputError, match="Unknown model 'GP'"):
        study_of("dataset=slump", "models=[MLR,DT]", "proposed=GP")


def test_too_few_seeds_is_said_once(tmp_path):
    outline = run_outline(folder_of(tmp_path, "models=[MLR,DT,KNN,MEAN]", "seeds=2"), Figures())
    for section, file in (("Results", "tables/rivals"), (APPENDIX, "tables/comparison")):
        table = part(outline, section, file)
        assert "With fewer than 5 seeds, no difference can be tested" in table.caption
        assert "too few" not in table.shown.to_string()


def test_a_proposed_column_of_predictions_is_not_explained(tmp_path):
    keys = ["formulas.Given=Sand", "proposed=Given", "models=[MLR]", "seeds=1"]
    assert not run_outline(folder_of(tmp_path, *keys), Figures()).parts["Explanations"]


def test_predict_uses_the_proposed_model(folder):
    assert read_model(folder).name == "KNN"


@pytest.mark.parametrize(
    "ratio, said",
    [(0.003, "over 99% below"), (0.88, "12% below"), (1.004, "about"), (2, "100% above")],
)
def test_a_gap_is_never_rounded_to_all_or_nothing(ratio, said):
    assert gap_in_words(ratio) == said
