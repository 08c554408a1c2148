"""A saved model as a workbook of live formulas, with no macros."""

import io
import re
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name, xl_range_abs

from repro.data.matching import Matched
from repro.data.names import match
from repro.data.preprocess import Preprocessor
from repro.errors import InputError
from repro.expressions import Expression
from repro.models.workings import Workings, as_range, number
from repro.scaling import Scale
from repro.study.saved_model import SavedModel

MIXES = 100
_RESULTS = ("predicted", "lower", "upper", "in_range", "note")
_LONGEST_FORMULA, _MOST_COLUMNS = 8192, 16_384  # Excel's limits
_ROW = "\1"  # stands for the mix's row in a reference


class _Workings(Workings):
    def __init__(self) -> None:
        self.formulas: list[tuple[str, str]] = []  # the columns of the sheet Work
        self.lines: list[list[Any]] = []  # the rows of the sheet Model

    def cells(self, name: str, formulas: Sequence[str]) -> list[str]:
        start, several = len(self.formulas), len(formulas) > 1
        self.formulas += [(name + f" {k}" * several, own) for k, own in enumerate(formulas, 1)]
        return [f"Work!{xl_col_to_name(k)}{_ROW}" for k in range(start, len(self.formulas))]

    def block(self, name: str, numbers: np.ndarray) -> tuple[list[str], list[str]]:
        self.lines += [[name]]
        top, (height, width) = len(self.lines), numbers.shape
        self.lines += [*numbers.tolist(), []]
        rows = [xl_range_abs(top + k, 0, top + k, width - 1) for k in range(height)]
        columns = [xl_range_abs(top, k, top + height - 1, k) for k in range(width)]
        return [f"Model!{own}" for own in rows], [f"Model!{own}" for own in columns]

    def texts(self, name: str, texts: Sequence[str]) -> list[str]:
        """Users' words stand in cells, and never in a formula."""
        return self.block(name, np.array(texts, object)[:, None])[0]


def calculator(model: SavedModel, level: float, about: list[tuple[str, str]]) -> bytes:
    work = _Workings()
    typed = {name: f"Predict!{xl_col_to_name(k)}{_ROW}" for k, name in enumerate(model.inputs)}
    results = _results(model, level, typed, work)
    longest = max(len(own) for own in [*results, *(formula for _, formula in work.formulas)])
    if longest > _LONGEST_FORMULA - 100 or len(work.formulas) > _MOST_COLUMNS:
        raise InputError(f"{model.name} has too many inputs or neurons for Excel's formulas.")

    file = io.BytesIO()
    with Workbook(
        file, {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    ) as book:
        head = book.add_format(
            {"bold": True, "bottom": 1, "bg_color": "#E8EDF2", "text_wrap": True}
        )
        _write_predict(book, head, model, level, results)
        sheet = book.add_worksheet("About")
        sheet.set_column(0, 0, 22, book.add_format({"bold": True, "valign": "top"}))
        sheet.set_column(1, 1, 90, book.add_format({"text_wrap": True}))
        for row, pair in enumerate(about):
            sheet.write_row(row, 0, pair)
        sheet = book.add_worksheet("Work")
        for column, (name, formula) in enumerate(work.formulas):
            sheet.write_string(0, column, name, head)
            _fill(sheet, column, f'IF(Work!A{_ROW},{formula},"")' if column else formula)
        sheet = book.add_worksheet("Model")
        for row, line in enumerate(work.lines):
            sheet.write_row(row, 0, line)
    return file.getvalue()


def _fill(sheet: Any, column: int, formula: str, style: Any = None, first: Any = "") -> None:
    """Only the first row has a stored value, so every program works them out on opening."""
    for row in range(1, MIXES + 1):
        own = formula.replace(_ROW, str(row + 1))
        sheet.write_formula(row, column, f"={own}", style, first if row == 1 else "")


def _write_predict(
    book: Any, head: Any, model: SavedModel, level: float, results: list[str]
) -> None:
    sheet, table = book.add_worksheet("Predict"), model.table
    known = table.frame[model.inputs]
    example = known.fillna(model.predictor.preprocessor.fills).iloc[[len(known) // 2]]
    # Its results are stored too, since Excel's protected view calculates nothing.
    shown = model.predict_matched(Matched(example.reset_index(drop=True), {}), level).iloc[0]
    entry = book.add_format({"bg_color": "#FFFBE6", "border": 1, "border_color": "#DDDDDD"})
    for column, (name, values) in enumerate(known.items()):
        sheet.write_string(0, column, name + " (yours)" * (name in _RESULTS), head)
        sheet.set_column(column, column, min(max(len(name) + 2, 11), 26))
        sheet.write_column(1, column, [example[name].iloc[0], *[None] * (MIXES - 1)], entry)
        rule: dict[str, Any] = {"validate": "any", "input_title": table.units.get(name, "")[:32]}
        if values.dtype.kind == "f":
            rule["input_message"] = (
                f"Tested from {values.min():g} to {values.max():g}"
                + "%" * _is_in_percent(model, name)
            )
        else:
            levels = sorted(values.dropna().unique())
            rule["input_message"] = f"Tested: {', '.join(levels)}"[:255]
            if len(",".join(levels)) < 256 and not re.search(r'[,"]|^=', "".join(levels)):
                rule |= {"validate": "list", "source": levels, "show_error": False}
        sheet.data_validation(1, column, MIXES, column, rule)
    decimals = int(np.clip(2 - np.floor(np.log10(table.observed.std())), 0, 12))
    digits = book.add_format({"num_format": f"0.{'0' * decimals}".rstrip(".")})
    values = [*(float(shown[name]) for name in _RESULTS[:3]), True, ""]
    for column, (name, formula, first) in enumerate(
        zip(_RESULTS, results, values, strict=True), len(known.columns)
    ):
        sheet.write_string(0, column, name, head)
        sheet.set_column(column, column, 50 if name == "note" else 11)
        _fill(sheet, column, formula, digits if name in _RESULTS[:3] else None, first)
    last = len(known.columns) + len(_RESULTS) - 1
    warning = book.add_format({"font_color": "#A33A00"})
    rule = {"type": "cell", "criteria": "==", "value": "FALSE", "format": warning}
    sheet.conditional_format(1, last - 1, MIXES, last - 1, rule)
    sheet.freeze_panes(1, 0)
    title = f"{table.label(table.target)} by {model.name}, with {100 * level:g}% intervals."
    sheet.insert_textbox(0, last + 1, f" {title} Type a mix in the yellow cells.", {"width": 300})


def _results(model: SavedModel, level: float, typed: dict[str, str], work: _Workings) -> list[str]:
    steps = model.predictor.preprocessor
    is_given = {
        name: f'TRIM({cell})<>""' if name in steps.levels else f"ISNUMBER({cell})"
        for name, cell in typed.items()
    }
    (whole,) = work.cells("whole", [f"{'*'.join(f'({own})' for own in is_given.values())}=1"])
    entered, typed = typed, dict(typed)
    for name in filter(partial(_is_in_percent, model), entered):
        # Excel stores a typed 20% as 0.2, and only the cell's format tells.
        is_share = f'IFERROR(LEFT(CELL("format",{typed[name]}),1)="P",FALSE)'
        (typed[name],) = work.cells(name, [f"{typed[name]}*IF({is_share},100,1)"])
    scaled = model.predictor.form.worked(work, _prepared(steps, typed, work))
    value = _undone(steps.target_scale, scaled)
    value = f"EXP({value})" if steps.log else value

    def floored(formula: str) -> str:
        return formula if model.floor is None else f"MAX({formula},{number(model.floor)})"

    (predicted,) = work.cells("prediction", [floored(value)])
    (margin,) = work.cells("margin", [_margin(model, level, predicted)])
    doubts = work.cells("doubt", _doubts(model, typed, work))
    (note,) = work.cells("doubts", [f"TRIM({'&'.join(doubts)})"])
    ends = [predicted, floored(f"{predicted}-{margin}"), f"{predicted}+{margin}", f'{note}=""']
    is_begun = f"COUNTA({as_range([*entered.values()])})>0"
    lacking = f'IF({is_begun},"Give every input, with numbers as numbers.","")'
    return [*(f'IF({whole},{own},"")' for own in ends), f"IF({whole},{note},{lacking})"]


def _is_in_percent(model: SavedModel, name: str) -> bool:
    column = next(own for own in model.table.columns if own.name == name)
    return column.percent == "signed" or (column.unit == "%" and not column.percent)


def _prepared(steps: Preprocessor, typed: dict[str, str], work: _Workings) -> list[str]:
    known = {
        name: f"TRIM({cell})" if name in steps.levels else cell for name, cell in typed.items()
    }
    for name, text in steps.derived.items():
        expression = Expression(text)
        cells = {own: known[str(match(own, known))] for own in expression.names}
        (known[name],) = work.cells(name, [expression.for_excel(cells)])
    encoded = []
    for name in steps.inputs:
        if name not in steps.levels:
            encoded.append(known[name])
            continue
        levels = work.texts(f"Kinds of {name}", steps.levels[name])
        tests = [f"({known[name]}={level})" for level in levels]
        is_new = f"+({'+'.join(tests)}=0)"
        usual = [level == steps.unseen.get(name) for level in steps.levels[name]]
        encoded += [f"1*{test}{is_new * own}" for test, own in zip(tests, usual, strict=True)]
    cells_in = work.cells("input", encoded)
    if projection := steps.projection:
        weights = np.array(projection.weights)
        if projection.landmarks is None:
            sums = work.layer("Components", weights, cells_in)
        else:
            stretched = map("{}*{}".format, cells_in, map(number, projection.stretch or []))
            bells = work.bells(
                np.array(projection.landmarks),
                weights[:, :-1].T,
                work.cells("stretched", [*stretched]),
            )
            sums = [
                f"{own}+{number(last)}" for own, last in zip(bells, weights[:, -1], strict=True)
            ]
        cells_in = work.cells("component", sums)
    (start, end), scale = steps.scale.interval, steps.scale
    places = zip(
        cells_in,
        *(np.broadcast_to(v, len(cells_in)) for v in (scale.offset, scale.width)),
        strict=True,
    )
    stretch = f"*{number(end - start)}+{number(start)}" * ((start, end) != (0, 1))
    return work.cells("scaled", [f"({c}-{number(o)})/{number(w)}{stretch}" for c, o, w in places])


def _undone(scale: Scale, scaled: str) -> str:
    start, end = scale.interval
    return (
        f"{number(scale.offset)}+({scaled}-{number(start)})*{number(scale.width / (end - start))}"
    )


def _margin(model: SavedModel, level: float, predicted: str) -> str:
    """Straight lines between the bands, and beyond them the growth that `Intervals` gives."""
    at = np.array(model.intervals.size.predictions)
    reach = np.ptp(at) or 1.0
    first, *margins, last = model.intervals.margins(
        np.array([at[0] - reach, *at, at[-1] + reach]), level
    )
    terms = [number(margins[0])]
    for (low, high), (below, above) in zip(pairwise(at), pairwise(margins), strict=True):
        slope = number((above - below) / (high - low))
        terms.append(f"{slope}*(MEDIAN({number(low)},{predicted},{number(high)})-{number(low)})")
    terms.append(f"{number((first - margins[0]) / reach)}*MAX({number(at[0])}-{predicted},0)")
    terms.append(f"{number((last - margins[-1]) / reach)}*MAX({predicted}-{number(at[-1])},0)")
    return "+".join(terms)


def _doubts(model: SavedModel, typed: dict[str, str], work: _Workings) -> list[str]:
    tests = {}
    for name, cell in typed.items():
        known = model.table.frame[name].dropna()
        if known.dtype.kind == "f":
            text = f"{name} is outside {known.min():g} to {known.max():g}. "
            tests[text] = f"OR({cell}<{number(known.min())},{cell}>{number(known.max())})"
        else:
            levels = work.texts(f"Tested kinds of {name}", sorted(known.unique()))
            tests[f"This {name} was not tested. "] = (
                "+".join(f"(TRIM({cell})={own})" for own in levels) + "=0"
            )
    if total := model.domain.total:
        whole = "+".join(typed[name] for name in total.names)
        text = f"{' + '.join(total.names)} is outside {total.low:g} to {total.high:g}. "
        low, high = number(total.low - total.slack), number(total.high + total.slack)
        tests[text] = f"OR({whole}<{low},{whole}>{high})"
    notes = work.texts("Notes", list(tests))
    return [f'IF({test},{note},"")' for test, note in zip(tests.values(), notes, strict=True)]
