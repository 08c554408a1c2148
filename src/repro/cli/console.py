"""What the terminal shows. Users' text is printed as it is, never as markup."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich import box, progress
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from repro.cli.streams import printable

if TYPE_CHECKING:
    from repro.report.build import Summary
    from repro.report.document import Headline
    from repro.report.exhibits import Tabular

out = Console(markup=False, highlight=False, emoji=False)
_COLOURS = {"supported": "blue", "consistent": "blue", "contradicted": "red", "differs": "red"}
_COLOURS["impossible"] = "red"


def say(text: str | Text = "", style: str | None = None) -> None:
    """One line, which the terminal may wrap, so that a path or a command can be copied whole."""
    out.print(printable(text) if isinstance(text, str) else text, style=style, soft_wrap=True)


def fact(label: str, text: str) -> None:
    out.print(Text.assemble((f"{label}: ", "bold"), printable(text)), soft_wrap=not out.is_terminal)


def paragraph(text: str, style: str = "none", indent: int = 0) -> None:
    if out.is_terminal:
        out.print(Padding(printable(text), (0, 0, 0, indent), expand=False), style=style)
    else:
        say(" " * indent + text)


def show_table(table: "Tabular") -> None:
    from repro.report.numbers import cells, is_numeric

    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, column in table.shown.items():
        grid.add_column(
            Text(str(name)), justify="right" if is_numeric(column) else "left", no_wrap=True
        )
    for row in cells(table.shown):
        grid.add_row(*map(Text, row))
    paragraph(table.caption)
    # At its full width: a number cut short to fit the window would be a wrong number.
    width = out.measure(grid, options=out.options.update_width(10_000)).maximum
    grid.width = width
    out.print(grid, crop=False)


def show_texts(
    headings: list[str], rows: list[list[str]], styles: Sequence[str] = (), numbers: bool = False
) -> None:
    """A table of words, which wrap on a terminal and are never cut, or of names and `numbers`."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, row_styles=styles)
    for k, heading in enumerate(headings):
        grid.add_column(heading, overflow="fold", justify="right" if numbers and k else "left")
    for row in rows:
        grid.add_row(*map(Text, row))
    if numbers or not out.is_terminal:
        grid.width = out.measure(grid, options=out.options.update_width(10_000)).maximum
    out.print(grid, "", crop=False)


def show_headlines(headlines: Sequence["Headline"]) -> None:
    if headlines:
        say("\nThe paper's headline claims", "bold")
    for headline in headlines:
        verdict(headline.verdict, headline.claim, headline.detail)


def verdict(word: str, about: str, detail: str) -> None:
    colour = _COLOURS.get(word.split()[0], "yellow")
    say(Text.assemble((f"{word}: ", f"bold {colour}"), about))
    paragraph(detail, "dim", indent=2)


def show_summary(summary: "Summary") -> None:
    if summary.lacking_glyphs:
        fact(
            "Note",
            "No installed font has every character in these figures: "
            f"{', '.join(summary.lacking_glyphs)}. Install Noto Sans CJK and run repro report, or "
            "ask for figures.formats=[svg].",
        )
    if summary.printed:
        say()
        paragraph(f"{summary.printed} See repro check.")
    show_headlines(summary.headlines)
    if summary.conclusion:
        say("\nConclusion", "bold")
    for sentence in summary.conclusion:
        paragraph(sentence)
    say()
    show_table(summary.main_table)


@contextmanager
def progress_bar(
    label: str, total: int | None, done: int = 0
) -> Iterator[tuple[progress.Progress, progress.TaskID]]:
    columns = (
        progress.TextColumn("{task.description}"),
        progress.BarColumn(30),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("remaining"),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(
        *columns, console=out, speed_estimate_period=600, refresh_per_second=4
    ) as bar:
        yield bar, bar.add_task(label, total=total, completed=done)
