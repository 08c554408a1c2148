"""A saved model as a workbook of live formulas, with no macros."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name, xl_range, xl_range_abs

from repro.data.matching import Matched
from repro.data.names import match, plain, tidy, without_controls
from repro.data.preprocess import Preprocessor
from repro.data.roles.vocabulary import may_be_an_amount
from repro.errors import InputError
from repro.expressions import Expression
from repro.models.workings import Workings, as_range, number
from repro.prediction.intervals import TINY
from repro.prediction.saved_model import SavedModel
from repro.report.writers.workbook import HEADING, OPTIONS, new_sheet
from repro.scaling import Scale, spans_orders_of_magnitude

MIXES = 100
_RESULTS = ("predicted", "lower", "upper", "in_range", "note")
_LONGEST_FORMULA, _MOST_COLUMNS = 8192, 16_384  # Excel's limits
_ROW = "\1"  # stands for the mix's row in a reference
_DECIMAL_MARK = "MID(1/2,2,1)"  # of whichever country the workbook is opened in
_PLAUSIBLE = 2  # somebody may well try up to this many times the largest tested value
_LARGEST_SHARE = 10  # no cell that holds more is likely to show a percentage: it would be 1,000%


class _Workings(Workings):
    def __init__(self) -> None:
        self.formulas: list[tuple[str, str]] = []  # the columns of the sheet Work
        self.lines: list[list[Any]] = []  # the rows of the sheet Model
        self.only_if = ""  # once set, new cells are empty in a row where this cell is false

    def cells(self, name: str, formulas: Sequence[str]) -> list[str]:
        start = len(self.formulas)
        for count, formula in enumerate(formulas, 1):
            guarded = f'IF({self.only_if},{formula},"")' if self.only_if else formula
            self.formulas.append((f"{name} {count}" if len(formulas) > 1 else name, guarded))
        return [f"Work!{xl_col_to_name(k)}{_ROW}" for k in range(start, len(self.formulas))]

    def block(self, name: str, numbers: np.ndarray) -> tuple[list[str], list[str]]:
        self.lines += [[name]]
        top, (height, width) = len(self.lines), numbers.shape
        self.lines += [*numbers.tolist(), []]
        rows = [xl_range_abs(top + k, 0, top + k, width - 1) for k in range(height)]
        columns = [xl_range_abs(top, k, top + height - 1, k) for k in range(width)]
        return [f"Model!{row}" for row in rows], [f"Model!{column}" for column in columns]

    def texts(self, name: str, texts: Sequence[str]) -> list[str]:
        """Users' words stand in cells, and never in a formula."""
        return self.block(name, np.array(texts, object)[:, None])[0]


@dataclass(frozen=True)
class _Mix:
    """What was entered in a row, as formulas."""

    values: dict[str, str]  # each input, in the table's own unit
    is_whole: str  # whether every input has one sure value
    why_not: str  # the note, if not
    remarks: str  # how numbers were read, where a reader could take them otherwise


def calculator(model: SavedModel, level: float, about: list[tuple[str, str]]) -> bytes:
    work = _Workings()
    typed = {name: f"Predict!{xl_col_to_name(k)}{_ROW}" for k, name in enumerate(model.inputs)}
    results = _results(model, level, typed, work)
    longest = max(map(len, [*results, *(formula for _, formula in work.formulas)]))
    if longest > _LONGEST_FORMULA - 100 or len(work.formulas) > _MOST_COLUMNS:
        raise InputError(f"{model.name} has too many inputs or neurons for Excel's formulas.")

    file = io.BytesIO()
    with Workbook(file, OPTIONS) as book:
        head = book.add_format(HEADING)
        _write_predict(book, head, model, level, results)
        sheet = new_sheet(book, "About")
        sheet.set_column(0, 0, 22, book.add_format({"bold": True, "valign": "top"}))
        sheet.set_column(1, 1, 90, book.add_format({"text_wrap": True}))
        for row, pair in enumerate(about):
            sheet.write_row(row, 0, pair)
        sheet = new_sheet(book, "Work")
        for column, (name, formula) in enumerate(work.formulas):
            sheet.write(0, column, name, head)
            _fill(sheet, column, formula)
        sheet = new_sheet(book, "Model")
        for row, line in enumerate(work.lines):
            sheet.write_row(row, 0, line)
    return file.getvalue()


def _fill(sheet: Any, column: int, formula: str, style: Any = None, first: Any = "") -> None:
    """Only the first row has a stored value, so every program works them out on opening."""
    for row in range(1, MIXES + 1):
        in_row = formula.replace(_ROW, str(row + 1))
        sheet.write_formula(row, column, f"={in_row}", style, first if row == 1 else "")


def _write_predict(
    book: Any, head: Any, model: SavedModel, level: float, results: list[str]
) -> None:
    sheet, table = new_sheet(book, "Predict"), model.table
    known = table.frame[model.inputs]
    example = known.fillna(model.predictor.preprocessor.fills).iloc[[len(known) // 2]]
    # Its results are stored too, since Excel's protected view calculates nothing.
    shown = model.predict_matched(Matched(example.reset_index(drop=True), {}), level).iloc[0]
    yellow = {"bg_color": "#FFFBE6", "border": 1, "border_color": "#DDDDDD"}
    entry = book.add_format(yellow)
    entry_as_text = book.add_format(yellow | {"num_format": "@", "align": "right"})
    for column, name in enumerate(model.inputs):
        sheet.write(0, column, f"{name} (yours)" if name in _RESULTS else name, head)
        sheet.set_column(column, column, min(max(len(name) + 2, 11), 26))
        start, style = example[name].iloc[0], entry
        if _is_in_percent(model, name):
            # Any other cell stores a typed 20% as 0.2, which no formula can tell from a typed 0.2.
            start, style = f"{start:.15g}", entry_as_text
        sheet.write_column(1, column, [start, *[None] * (MIXES - 1)], style)
        sheet.data_validation(1, column, MIXES, column, _prompt(model, name))
    sheet.ignore_errors({"number_stored_as_text": xl_range(1, 0, MIXES, len(model.inputs) - 1)})
    decimals = int(np.clip(2 - np.floor(np.log10(table.observed.std())), 0, 12))
    is_wide = spans_orders_of_magnitude(table.observed)
    pattern = "0.00E+00" if is_wide else f"0.{'0' * decimals}".rstrip(".")
    digits = book.add_format({"num_format": pattern})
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
    sheet.insert_textbox(
        0, last + 1, f" {tidy(title)} Type a mix in the yellow cells.", {"width": 300}
    )


def _prompt(model: SavedModel, name: str) -> dict[str, Any]:
    """What a selected cell says of the tested values, with a list to pick a category from."""
    tested, unit = model.table.frame[name].dropna(), model.table.units.get(name, "")
    rule: dict[str, Any] = {"validate": "any", "input_title": tidy(unit)[:32]}
    if tested.dtype.kind == "f":
        sign = "%" if _is_in_percent(model, name) else ""
        return rule | {"input_message": f"Tested from {tested.min():g} to {tested.max():g}{sign}"}
    levels = sorted(set(map(without_controls, tested)))
    if len(",".join(levels)) < 256 and not re.search(r'[,"]|^=', "".join(levels)):
        rule |= {"validate": "list", "source": levels, "show_error": False}
    return rule | {"input_message": f"Tested: {', '.join(levels)}"[:255]}


def _results(model: SavedModel, level: float, typed: dict[str, str], work: _Workings) -> list[str]:
    steps = model.predictor.preprocessor
    mix = _entered(model, typed, work)
    work.only_if = mix.is_whole
    scaled = model.predictor.form.worked(work, _prepared(steps, mix.values, work))
    value = _undone(steps.target_scale, scaled)
    value = f"EXP({value})" if steps.log else value

    def floored(formula: str) -> str:
        return formula if model.floor is None else f"MAX({formula},{number(model.floor)})"

    (predicted,) = work.cells("prediction", [floored(value)])
    if model.intervals.are_factors:
        (middle,) = work.cells("logarithm", [f"LN(MAX({predicted},{number(TINY)}))"])
        (margin,) = work.cells("margin", [_margin(model, level, middle)])
        lower, upper = f"EXP({middle}-{margin})", f"EXP({middle}+{margin})"
    else:
        (margin,) = work.cells("margin", [_margin(model, level, predicted)])
        lower, upper = floored(f"{predicted}-{margin}"), f"{predicted}+{margin}"
    doubts = work.cells("doubt", _doubts(model, mix.values, work))
    (note,) = work.cells("doubts", [f"TRIM({'&'.join(doubts)})"])
    ends = [predicted, lower, upper, f'{note}=""']
    notes = f"IF({mix.is_whole},TRIM({mix.remarks}&{note}),{mix.why_not})"
    return [*(f'IF({mix.is_whole},{end},"")' for end in ends), notes]


def _entered(model: SavedModel, typed: dict[str, str], work: _Workings) -> _Mix:
    """A pasted 20% is the number 0.2. The tested range can rule 20 out, but never 0.2."""

    def note_if(test: str, words: str, ending: str = "") -> list[str]:
        (start,) = work.texts("Note", [words])
        return work.cells("note", [f'IF({test},{start}{ending},"")'])

    values, is_given, refusals, remarks = dict(typed), [], ['""'], ['""']
    for name, cell in typed.items():
        if name in model.predictor.preprocessor.levels:
            is_given.append(f'(TRIM({cell})<>"")')
            continue
        likely_share = _PLAUSIBLE * model.table.frame[name].abs().max() / 100
        read_as = f"{name} was read as "
        if _is_in_percent(model, name):
            (values[name],) = work.cells(name, [_percentage(cell)])
            advice = f"{name} may be a percentage or a fraction. Enter it as text, as in '20%. "
            refusals += note_if(_is_within(cell, likely_share), advice)
            remarks += note_if(_is_within(cell, _LARGEST_SHARE), read_as, f'&{cell}&"%. "')
        elif may_be_an_amount(name, model.table.units.get(name, "")):
            remarks += note_if(_is_within(cell, min(likely_share, 1)), read_as, f'&{cell}&". "')
        is_given.append(f"ISNUMBER({values[name]})")
    (refusal,) = work.cells("refusals", [f"TRIM({'&'.join(refusals)})"])
    (is_whole,) = work.cells("whole", [f'{"*".join(is_given)}*({refusal}="")=1'])
    is_begun = f"COUNTA({as_range([*typed.values()])})>0"
    lacking = f'IF({is_begun},"Give every input, with numbers as numbers.","")'
    return _Mix(values, is_whole, f'IF({refusal}="",{lacking},{refusal})', "&".join(remarks))


def _percentage(cell: str) -> str:
    """20 for the text `20%` or `20`, with either decimal mark, and for the number 20."""
    digits = f'SUBSTITUTE(SUBSTITUTE({cell},"%",""),",",".")'
    from_text = f'IFERROR(VALUE(SUBSTITUTE({digits},".",{_DECIMAL_MARK})),"")'
    return f"IF(ISNUMBER({cell}),{cell},{from_text})"


def _is_within(cell: str, limit: float) -> str:
    """Whether the cell holds a number other than 0, and of at most this size."""
    return f"IF(ISNUMBER({cell}),AND({cell}<>0,ABS({cell})<={number(limit)}),FALSE)"


def _is_in_percent(model: SavedModel, name: str) -> bool:
    column = next(column for column in model.table.columns if column.name == name)
    if column.percent or name in model.predictor.preprocessor.levels:
        return column.percent == "signed"
    return bool(re.search(r"%|per ?cent", plain(column.unit or name)))


def _prepared(steps: Preprocessor, typed: dict[str, str], work: _Workings) -> list[str]:
    known = {
        name: f"TRIM({cell})" if name in steps.levels else cell for name, cell in typed.items()
    }
    for name, text in steps.derived.items():
        expression = Expression(text)
        cells = {used: known[str(match(used, known))] for used in expression.names}
        (known[name],) = work.cells(name, [expression.for_excel(cells)])
    encoded = []
    for name in steps.inputs:
        if name not in steps.levels:
            encoded.append(known[name])
            continue
        levels = steps.levels[name]
        if len(set(map(without_controls, levels))) < len(levels):
            raise InputError(
                f"'{tidy(name)}' has categories that differ only in control characters. Run the "
                "study again, which reads them as one."
            )
        tests = [f"({known[name]}={cell})" for cell in work.texts(f"Kinds of {name}", levels)]
        is_new = f"({'+'.join(tests)}=0)"
        encoded += [
            f"1*{test}+{is_new}" if level == steps.unseen.get(name) else f"1*{test}"
            for test, level in zip(tests, levels, strict=True)
        ]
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
                f"{bell}+{number(last)}" for bell, last in zip(bells, weights[:, -1], strict=True)
            ]
        cells_in = work.cells("component", sums)
    (start, end), scale = steps.scale.interval, steps.scale
    places = zip(
        cells_in,
        *(np.broadcast_to(v, len(cells_in)) for v in (scale.offset, scale.width)),
        strict=True,
    )
    stretch = f"*{number(end - start)}+{number(start)}" if (start, end) != (0, 1) else ""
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
            for stretch in model.untested(name):
                low, high = number(stretch.low), number(stretch.high)
                tests[f"{stretch}. "] = f"AND({cell}>{low},{cell}<{high})"
        else:
            levels = work.texts(f"Tested kinds of {name}", sorted(known.unique()))
            tests[f"This {name} was not tested. "] = (
                "+".join(f"(TRIM({cell})={level})" for level in levels) + "=0"
            )
    if total := model.domain.total:
        whole = "+".join(typed[name] for name in total.names)
        text = f"{' + '.join(total.names)} is outside {total.low:g} to {total.high:g}. "
        low, high = number(total.low - total.slack), number(total.high + total.slack)
        tests[text] = f"OR({whole}<{low},{whole}>{high})"
    notes = work.texts("Notes", list(tests))
    return [f'IF({test},{note},"")' for test, note in zip(tests.values(), notes, strict=True)]
