"""CSV files: every digit of each number, and no text that a spreadsheet would run."""

import csv
import io
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from repro.analysis.results import Results
from repro.data.reading.grids import Percent
from repro.data.split import SUBSETS
from repro.study.fit import Fit

_FORMULA = re.compile(r"[\t\r]|\s*(?:[=@]|[+-](?!(?:-*|[\d.,]*)([eE][+-]?\d+)? ?%?\s*$))")


def as_text(value: Any) -> Any:
    """A leading apostrophe keeps Excel from taking text for a formula."""
    if isinstance(value, Percent):
        return str(value)
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def table_csv(frame: pd.DataFrame, **dialect: str) -> str:
    safe = frame.apply(
        lambda column: column if column.dtype.kind in "fiub" else column.map(as_text)
    )
    return safe.rename(columns=as_text).to_csv(index=False, lineterminator="\n", **dialect)


def for_excel(text: str) -> bytes:
    """Excel reads UTF-8 only after a byte-order mark. Plain ASCII is spared one."""
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def _lines(fit: Fit, *columns: list[Any]) -> str:
    trial = fit.trial
    line = io.StringIO()
    csv.writer(line).writerow([trial.case, as_text(trial.model), trial.seed, trial.fold])
    start = line.getvalue().removesuffix(csv.excel.lineterminator)
    return "".join(
        [f"{start},{','.join(row)}\n" for row in zip(*(map(str, c) for c in columns), strict=True)]
    )


def predictions_csv(results: Results) -> Iterator[str]:
    yield "case,model,seed,fold,row,subset,observed,predicted\n"
    rows, observed = (
        [*map(str, values)] for values in (range(len(results.table)), results.observed.tolist())
    )
    for fit in results.fits:
        yield _lines(
            fit, rows, np.array(SUBSETS)[fit.subsets].tolist(), observed, fit.predicted.tolist()
        )


def convergence_csv(results: Results) -> Iterator[str]:
    yield "case,model,seed,fold,iteration,evaluations,best\n"
    for fit in results.fits:
        yield _lines(
            fit, [*range(1, len(fit.history) + 1)], fit.evaluations.tolist(), fit.history.tolist()
        )
