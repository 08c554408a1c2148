"""Everything that is made from a run folder's trials. Nothing here fits a model."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import partial

from repro.analysis.results import Results
from repro.config.schema import Figures, Study
from repro.data.table import Table
from repro.report import conclusion
from repro.report.analyses import exhibits
from repro.report.document import (
    CONCLUSION,
    STAND_IN_MARK,
    Document,
    Headline,
    Labelled,
    Picture,
    Text,
)
from repro.report.exhibits import Chart, Exhibit, Tabular
from repro.report.figures.render import Rendered, pages, render
from repro.report.methods import methods
from repro.report.numbering import THE_PAPERS, in_the_papers_order
from repro.report.writers.delimited import convergence_csv, for_excel, predictions_csv, table_csv
from repro.report.writers.latex import latex
from repro.report.writers.page import page
from repro.report.writers.word import word
from repro.report.writers.workbook import Worksheet, workbook
from repro.study.folder import RunFolder
from repro.study.migrations import FORMAT_VERSION
from repro.study.sweep import Sweep
from repro.study.workers import Workers
from repro.wording import counted

_ROWS_ON_THE_FIRST_SCREEN = 16
RAW_FILES = {"predictions.csv": predictions_csv, "convergence.csv": convergence_csv}


@dataclass(frozen=True)
class Summary:
    """What the console says at the end of a run."""

    headlines: list[Headline]
    conclusion: list[str]
    main_table: Tabular
    printed: str  # what the printed numbers say of each other
    lacking_glyphs: list[str]  # figures with characters that no installed font has


def tables_of(sections: dict[str, list[Exhibit]]) -> dict[str, Tabular]:
    return {e.name: e for section in sections.values() for e in section if isinstance(e, Tabular)}


def render_tables(tables: list[Tabular], synthetic: bool) -> Rendered:
    files, sheets = {}, {}
    for table in tables:
        caption = table.caption + STAND_IN_MARK * synthetic
        files[f"tables/{table.name}.csv"] = for_excel(table_csv(table.labelled))
        files[f"tables/{table.name}.tex"] = latex(table, caption).encode()
        sheets[table.name] = Worksheet(table.labelled, caption, table.blank)
    return Rendered("tables", files | {"tables.xlsx": workbook(sheets)})


def publish(
    folder: RunFolder | Sweep, files: Mapping[str, bytes | Iterable[str]], figures: Collection[str]
) -> None:
    """Write a report's files in one go, so that an interruption hardly ever falls among them."""
    try:
        for name, content in files.items():
            folder.ledger.write(name, content)
        folder.ledger.remove_stale(files, figures if folder.has_current_report else ())
    except BaseException:
        folder.record()  # or the files written so far would be taken for the user's
        raise


def data_facts(study: Study, table: Table) -> list[tuple[str, str]]:
    groups = f"{len(set(table.groups)):,} groups: {table.grouping}"
    if study.split.kind == "column":
        groups += f"; {len(table.test_rows or []):,} test rows are given"
    numeric = set(table.numeric_inputs)
    apart = "none: rows are split one by one"
    if study.split.random_state is not None and len(set(table.groups)) < len(table):
        apart += ", as by scikit-learn, so one mix may be on both sides; see split.grouped"
    target = f"{table.label(table.target)}, in {len(table):,} rows"
    if study.preprocess.target == "log":
        target += "; the models learn its logarithm (preprocess.target=log)"
    return [
        ("Target", target),
        (
            "Inputs",
            "; ".join(name if name in numeric else f"{name} (categories)" for name in table.inputs),
        ),
        ("Grouping", groups if study.split.grouped else apart),
        *(("Note", note) for note in table.notes),
    ]


def document_files(document: Document) -> dict[str, bytes]:
    return {"report.html": page(document).encode(), "report.docx": word(document)}


def write_report(
    folder: RunFolder, settings: Figures, workers: Workers, drawn: Callable[[int, int], None]
) -> Summary:
    """`drawn` is told how many figures are done, and of how many."""
    results = Results.as_shown(folder)
    synthetic = results.study.provenance == "synthetic"
    sections = {
        name: [part for e in made for part in (pages(e, settings) if isinstance(e, Chart) else [e])]
        for name, made in exhibits(results).items()
    }
    tables = tables_of(sections)
    charts = [e for section in sections.values() for e in section if isinstance(e, Chart)]
    charts.sort(key=lambda chart: -len(chart.panels))  # the slowest first, so that no worker idles
    calls = [partial(render_tables, list(tables.values()), synthetic)]
    calls += [partial(render, chart, settings, synthetic) for chart in charts]
    made: list[Rendered] = []

    def receive(rendered: Rendered) -> None:
        made.append(rendered)
        drawn(len(made), len(calls))

    workers.each(calls, receive)

    summary = Summary(
        conclusion.headlines(results.study, tables["claims"].frame),
        conclusion.conclusion(results),
        tables["summary"],
        tables["printed_checks"].caption if "printed_checks" in tables else "",
        sorted(own.name for own in made if own.lacks_glyphs),
    )
    pictures = {own.name: own.picture for own in made if own.picture}
    files: dict[str, bytes | Iterable[str]] = {
        **document_files(_document(folder, results, summary, sections, pictures)),
        **{name: content for rendered in made for name, content in rendered.files.items()},
        **{name: lines(results) for name, lines in RAW_FILES.items()},
    }
    publish(folder, files, pictures)
    folder.record(finished=True, report_format=FORMAT_VERSION)
    return summary


def _document(
    folder: RunFolder,
    results: Results,
    summary: Summary,
    sections: dict[str, list[Exhibit]],
    pictures: dict[str, Picture],
) -> Document:
    study, paper = results.study, results.study.paper
    text, references = methods(results, folder.manifest["versions"])
    before: dict[str, list[Text | Headline]] = {
        CONCLUSION: [*summary.headlines, Text(" ".join(summary.conclusion))],
        "Data": [
            Text(fact, "item", f"{label}:") for label, fact in data_facts(study, results.table)
        ],
        "Methods": [
            Text(text),
            *(Text(reference, "small") for reference in references),
            Text("This command repeats the run:"),
            Text(study.command, "code"),
            Text(f"The data file's SHA-256 is {folder.manifest['data']['sha256']}.", "small"),
        ],
    }
    if paper and summary.printed:
        listed = f" We list {counted(len(paper.errata), 'erratum', 'errata')}." * bool(paper.errata)
        said: list[Text | Headline] = [Text(summary.printed + listed)]
        if study.provenance == "synthetic":  # then these are all that was found
            checks = tables_of(sections)["printed_checks"].frame.drop_duplicates("about")
            said += [Headline(c.about, c.finding, c.arithmetic) for c in checks[:3].itertuples()]
        place = 0 if study.provenance == "synthetic" else len(before[CONCLUSION])
        before[CONCLUSION][place:place] = said

    numbered, ours = in_the_papers_order(results, sections)
    if (
        len(summary.main_table.frame) > _ROWS_ON_THE_FIRST_SCREEN
        and summary.main_table in ours[CONCLUSION]
    ):
        ours[CONCLUSION].remove(summary.main_table)
        ours["Results"].insert(0, summary.main_table)
    parts: dict[str, list[Text | Headline | Exhibit | Labelled]] = {}
    for name, own in ours.items():
        if name == "Data":
            parts[THE_PAPERS] = [*numbered]
        parts[name] = [*before.get(name, []), *own]
    started = f"Run on {folder.manifest['started'][:10]} under the {study.protocol} protocol."
    return Document(
        paper.title if paper else f"Models of {results.table.target} in {study.name}",
        f"{paper.citation} {started}" if paper else started,
        conclusion.provenance(study),
        study.provenance == "synthetic",
    ).filled(parts, pictures)
