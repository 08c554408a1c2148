"""From an outline to a report's files. A run's report and a batch's are made here alike."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from repro.config.schema import Figures
from repro.report.document import STAND_IN_MARK, Document, Headline, Labelled, Text
from repro.report.exhibits import Chart, Exhibit, Tabular
from repro.report.figures.render import Rendered, pages, render
from repro.report.writers.delimited import for_excel, table_csv
from repro.report.writers.latex import latex
from repro.report.writers.page import page
from repro.report.writers.word import word
from repro.report.writers.workbook import Worksheet, workbook
from repro.study.batch import Batch
from repro.study.folder import RunFolder
from repro.study.migrations import FORMAT_VERSION
from repro.study.workers import Workers

FOR_DRAWING = ("matplotlib.figure", "matplotlib.backends.backend_pdf", "fontTools.subset", __name__)
Sections = dict[str, list[Exhibit]]
Part = Text | Headline | Exhibit | Labelled


@dataclass(frozen=True)
class Summary:
    """What was found, in the few lines that a terminal or a notebook shows."""

    printed: str  # what the paper's printed numbers say of each other
    headlines: list[Headline]
    conclusion: list[str]
    table: Tabular
    is_synthetic: bool
    verdict: str = ""  # one sentence on the paper's main claim


@dataclass(frozen=True)
class Outline:
    """A report before anything is drawn."""

    summary: Summary
    heading: Document  # still without its sections
    parts: Mapping[str, Sequence[Part]]  # by section, in the order in which they are read
    exhibits: Sections  # all that get files
    raw_files: Mapping[str, Iterable[str]] = field(default_factory=dict)


def tables_of(sections: Sections) -> dict[str, Tabular]:
    return {e.name: e for section in sections.values() for e in section if isinstance(e, Tabular)}


def paged(sections: Sections, settings: Figures) -> Sections:
    """With every figure that is taller than a page cut into several."""
    return {
        name: [part for e in made for part in (pages(e, settings) if isinstance(e, Chart) else [e])]
        for name, made in sections.items()
    }


def write_report(
    folder: RunFolder | Batch,
    outline: Outline,
    settings: Figures,
    workers: Workers,
    drawn: Callable[[int, int], None],
) -> list[str]:
    """Returns the figures with characters that no installed font has.

    `drawn` is told how many of the figures are done, and of how many.
    """
    synthetic, exhibits = outline.summary.is_synthetic, outline.exhibits
    charts = [e for section in exhibits.values() for e in section if isinstance(e, Chart)]
    charts.sort(key=lambda chart: -len(chart.panels))  # the slowest first, so that no worker idles
    calls = [partial(_render_tables, list(tables_of(exhibits).values()), synthetic)]
    calls += [partial(render, chart, settings, synthetic) for chart in charts]
    made: list[Rendered] = []

    def receive(rendered: Rendered) -> None:
        made.append(rendered)
        drawn(len(made), len(calls))

    drawn(0, len(calls))
    workers.each(calls, receive)
    pictures = {figure.name: figure.picture for figure in made if figure.picture}
    document = outline.heading.filled(outline.parts, pictures)
    files: dict[str, bytes | Iterable[str]] = {"report.docx": word(document), **outline.raw_files}
    files |= {name: content for rendered in made for name, content in rendered.files.items()}
    files["report.html"] = page(document).encode()
    try:  # all in one go, so that an interruption hardly ever falls among them
        for name, content in files.items():
            folder.ledger.write(name, content)
        folder.ledger.remove_stale(files, pictures if folder.has_current_report else ())
    except BaseException:
        folder.record()  # or the files written so far would be taken for the user's
        raise
    ending = {"finished": True} if isinstance(folder, RunFolder) else {}
    folder.record(report_format=FORMAT_VERSION, **ending)
    return sorted(figure.name for figure in made if figure.lacks_glyphs)


def _render_tables(tables: list[Tabular], synthetic: bool) -> Rendered:
    files, sheets = {}, {}
    for table in tables:
        caption = table.caption + STAND_IN_MARK if synthetic else table.caption
        files[f"tables/{table.name}.csv"] = for_excel(table_csv(table.labelled))
        files[f"tables/{table.name}.tex"] = latex(table, caption).encode()
        sheets[table.name] = Worksheet(table.labelled, caption, table.blank)
    return Rendered("tables", files | {"tables.xlsx": workbook(sheets)})
