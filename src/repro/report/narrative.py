"""The paragraphs that lead a reader through the proposed model's tables and figures.

An exhibit is cited by its file's name, which the document turns into its number.
"""

from collections.abc import Iterator

from repro.analysis.results import ENTRY, Entry, Results, over_seeds
from repro.file_names import slug
from repro.metrics import rmse
from repro.report.analyses.equations import searched
from repro.report.analyses.ratios import compared
from repro.report.document import Text
from repro.report.exhibits import Exhibit, Tabular
from repro.report.numbers import number
from repro.report.text import target_unit
from repro.study.fit import Predictor
from repro.wording import listing

_MOST_INPUTS = 3  # that are named as the strongest
_MOST_RIVALS = 3  # that are named, besides the formulas


def of_the_summary(on_the_page: set[str]) -> list[Text]:
    return _pointers(
        on_the_page,
        {
            "figures/scores_over_seeds": "shows each model's test error",
            "tables/summary": "ranks the models",
            "tables/both_errors": "sets a new laboratory against a known one",
        },
    )


def of_the_data(on_the_page: set[str]) -> list[Text]:
    return _pointers(
        on_the_page,
        {
            "tables/left_out": "lists what was left out",
            "tables/statistics": "describes each column",
            "figures/histograms": "shows the distributions",
            "figures/correlation": "gives the correlations",
        },
    )


def of_the_equations(results: Results, section: list[Exhibit]) -> list[Text]:
    """Which equation is which, and how a searched one's own errors differ from its test scores."""
    tables = {table.name: table for table in section if isinstance(table, Tabular)}
    if "equation" not in tables or results.study.provenance == "synthetic":
        return []
    typeset = {t.model: t for t in tables.values() if t.equation and t.on_page}
    said = []
    for entry in results.featured:
        if entry[0] != results.proposed[0] or entry[1] not in {*tables["equation"].frame["model"]}:
            continue
        if table := typeset.get(entry[1]):
            said.append(f"{table.equation_name} gives {entry[1]}, and {table.file} its symbols.")
        elif entry in compared(results):  # any other is a rival's line, in the appendix
            said.append(f"{entry[1]} is too long to typeset: tables/equation.csv has it as text.")
        if equation := searched(results, entry):
            said += _of_a_searched_equation(results, entry, equation, tables)
    return [Text(" ".join(said))] if said else []


def _of_a_searched_equation(
    results: Results, entry: Entry, equation: Predictor, tables: dict[str, Tabular]
) -> Iterator[str]:
    if sizes := tables.get(f"sizes_{slug(entry[1])}"):
        yield f"It was chosen among several sizes (figures/{sizes.name}, {sizes.file})."
    measured, predicted = results.observed, equation.predict(results.as_read.table.frame)
    error = f"{number(rmse(predicted - measured), 3)} {target_unit(results)}".strip()
    said = f"On the {len(measured):,} rows that it was fitted to, it has an RMSE of {error}"
    if (measured > 0).all() and (predicted > 0).all():
        ratios = measured / predicted
        said += f", and measured over predicted has a mean of {number(ratios.mean(), 3)} and a "
        said += f"COV of {number(ratios.std(ddof=1) / ratios.mean(), 3)}"
    yield f"{said}."
    yield "Its test scores are those of the same search, repeated without the tested rows."


def of_the_results(results: Results, on_the_page: set[str]) -> list[Text]:
    """The proposed model's scores, and how far its rivals' are from them."""
    if results.study.provenance == "synthetic" or not results.learns(results.proposed[1]):
        return []
    name, fit_score = results.label(results.proposed), results.study.fit_score
    test, train = (
        over_seeds(results.scores(["RMSE", fit_score], subset, "original")).loc[results.proposed]
        for subset in ("test", "train")
    )
    rows = "studies that it had not seen" if results.study.tests_new_sources else "its test rows"
    error = f"{number(test['RMSE'], 3)} {target_unit(results)}".strip()
    cited = _cited(on_the_page, "tables/scores_test", "figures/scatter")
    said = [
        f"On {rows}, {name} has an RMSE of {error} and an {fit_score} of "
        f"{number(test[fit_score], 3)}{cited}.",
        f"On its training rows they are {number(train['RMSE'], 3)} and "
        f"{number(train[fit_score], 3)}{_cited(on_the_page, 'tables/scores_train')}.",
    ]
    if gaps := _gaps(results):
        said.append(f"Its test RMSE is {listing(gaps)}.")
    if "tables/rivals" in on_the_page:
        said.append("A gap may be chance: tables/rivals says which ones a test confirms.")
    if "tables/controls" in on_the_page:
        said.append(f"The controls, {listing(results.controls)}, are in tables/controls.")
    figures = {
        "figures/comparison": "draws the gaps with their intervals",
        "figures/taylor_test": "compares the models' correlation and spread",
    }
    return [Text(" ".join([*said, *(text.text for text in _pointers(on_the_page, figures))]))]


def of_the_ratios(
    results: Results, tables: dict[str, Tabular], on_the_page: set[str]
) -> list[Text]:
    """The proposed model and each formula, by the numbers that a code's committee asks for."""
    if results.study.provenance == "synthetic" or "tables/safety" not in on_the_page:
        return []
    table, said = tables["safety"].frame.set_index(ENTRY), []
    for entry in compared(results):
        row = table.loc[entry]
        tail = 5 if row["side"] == "resistance" else 95
        mean, cov, fractile = (number(row[key], 3) for key in ("mean", "COV", f"fractile_{tail}"))
        factor = f", and needs a factor of {number(row['factor'], 3)}" if row["factor"] > 0 else ""
        said.append(
            f"For {entry[1]} it has a mean of {mean}, a COV of {cov} and a {tail}% fractile of "
            f"{fractile}; {entry[1]} is unsafe in {row['unsafe']:.1f}% of the tests{factor}."
        )
    if "figures/ratios_by_input" in on_the_page:
        said.append("figures/ratios_by_input plots the ratio against each input.")
    return [Text(" ".join(["tables/safety gives measured over predicted on test rows.", *said]))]


def _gaps(results: Results) -> list[str]:
    """Such as "12% below that of EC2", for each formula and for the best rivals."""
    errors = over_seeds(results.test_rmse)
    case = results.proposed[0]
    others = [entry for entry in results.featured[1:] if entry[0] == case and errors[entry] > 0]
    formulas = [entry for entry in others if results.is_formula(entry[1])]
    rivals = [entry for entry in others if entry not in formulas][:_MOST_RIVALS]

    ratios = {entry[1]: errors[results.proposed] / errors[entry] for entry in (*formulas, *rivals)}
    return [f"{gap_in_words(ratio)} that of {name}" for name, ratio in ratios.items()]


def gap_in_words(ratio: float) -> str:
    """How one error stands to another. Rounding must not make it seem equal, or nothing."""
    rounded = f"{abs(ratio - 1):.0%}"
    if rounded == "0%":
        return "about"
    if ratio > 1:
        return f"{rounded} above"
    return "over 99% below" if rounded == "100%" else f"{rounded} below"


def of_the_explanations(
    results: Results, tables: dict[str, Tabular], on_the_page: set[str]
) -> list[Text]:
    """The inputs that the proposed model leans on, and what each further figure shows."""
    if results.study.provenance == "synthetic":
        return []
    said = _strongest(results, tables["importance"]) if "figures/importance" in on_the_page else []
    figures = {
        "figures/partial_dependence": "shows how the prediction follows each input",
        "figures/shap": "gives the SHAP values",
        "figures/shap_dependence": "plots them against the inputs",
        "figures/shap_waterfall": "adds them up for one specimen",
        "figures/monotonicity": "sweeps each input with the others held",
    }
    said += [text.text for text in _pointers(on_the_page, figures)]
    return [Text(f"{' '.join(said)} These describe the model, and prove no cause.")] if said else []


def _strongest(results: Results, importance: Tabular) -> list[str]:
    table = importance.frame.set_index(["case", "model", "input"]).sort_index()
    rises = table.loc[results.proposed, "RMSE_rise"]
    strongest = rises[rises > 0].nlargest(_MOST_INPUTS).index
    if strongest.empty:
        return []
    order = ", in that order" if len(strongest) > 1 else ""
    who = results.label(results.proposed)
    who = f"Over the seeds' searches, {who}" if searched(results, results.proposed) else who
    return [f"{who} depends most on {listing(strongest)}{order} (figures/importance)."]


def _pointers(on_the_page: set[str], by_file: dict[str, str]) -> list[Text]:
    """One sentence that says what each exhibit does, since a journal wants every one cited."""
    clauses = [f"{file} {does}" for file, does in by_file.items() if file in on_the_page]
    return [Text(f"{listing(clauses)}.")] if clauses else []


def _cited(on_the_page: set[str], *files: str) -> str:
    shown = [file for file in files if file in on_the_page]
    return f" ({', '.join(shown)})" if shown else ""
