"""A saved model as a workbook of live formulas, with no macros."""

import io
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name, xl_range

from repro.data.matching import Matched
from repro.data.names import plain, tidy, without_controls
from repro.data.roles.vocabulary import may_be_an_amount
from repro.errors import InputError
from repro.prediction.calculation import calculation
from repro.prediction.saved_model import SavedModel
from repro.report.writers.excel_formulas import ROW, Formulas, as_range, number
from repro.report.writers.workbook import HEADING, OPTIONS, new_sheet
from repro.scaling import spans_orders_of_magnitude

MIXES = 100
_RESULTS = ("predicted", "lower", "upper", "in_range", "note")
# Excel's limits. A formula's is 8,192 characters, less room for the numbers of its rows.
_LONGEST_FORMULA, _MOST_COLUMNS, _LONGEST_PROMPT, _LONGEST_TITLE = 8092, 16_384, 255, 32
_DECIMAL_MARK = "MID(1/2,2,1)"  # of whichever country the workbook is opened in
_PLAUSIBLE = 2  # somebody may well try up to this many times the largest tested value
_LARGEST_SHARE = 10  # no cell that holds more is likely to show a percentage: it would be 1,000%


@dataclass(frozen=True)
class _Mix:
    """What was entered in a row, as formulas."""

    values: dict[str, str]  # each input, in the table's own unit
    is_whole: str  # whether every input has one sure value
    why_not: str  # the note, if not
    remarks: str  # how numbers were read, where a reader could take them otherwise


def calculator(model: SavedModel, level: float, about: list[tuple[str, str]]) -> bytes:
    """Return the workbook's bytes. `about` holds the lines of its sheet About."""
    formulas = Formulas()
    typed = {name: f"Predict!{xl_col_to_name(k)}{ROW}" for k, name in enumerate(model.inputs)}
    results = _results(model, level, typed, formulas)
    longest = max(map(len, [*results, *(formula for _, formula in formulas.work_columns)]))
    if longest > _LONGEST_FORMULA or len(formulas.work_columns) > _MOST_COLUMNS:
        raise InputError(f"{model.name} has too many inputs or neurons for Excel's formulas.")

    file = io.BytesIO()
    with Workbook(file, OPTIONS) as book:
        heading = book.add_format(HEADING)
        _write_predict(book, heading, model, level, results)
        sheet = new_sheet(book, "About")
        sheet.set_column(0, 0, 22, book.add_format({"bold": True, "valign": "top"}))
        sheet.set_column(1, 1, 90, book.add_format({"text_wrap": True}))
        for row, pair in enumerate(about):
            sheet.write_row(row, 0, pair)
        sheet = new_sheet(book, "Work")
        for column, (name, formula) in enumerate(formulas.work_columns):
            sheet.write(0, column, name, heading)
            _fill(sheet, column, formula)
        sheet = new_sheet(book, "Model")
        for row, line in enumerate(formulas.model_rows):
            sheet.write_row(row, 0, line)
    return file.getvalue()


def _fill(sheet: Any, column: int, formula: str, style: Any = None, first: Any = "") -> None:
    """Write a formula for every mix. Only the first row gets a stored value, `first`.

    Any spreadsheet program therefore works the other rows out on opening.
    """
    for row in range(1, MIXES + 1):
        in_row = formula.replace(ROW, str(row + 1))
        sheet.write_formula(row, column, f"={in_row}", style, first if row == 1 else "")


def _write_predict(
    book: Any, heading: Any, model: SavedModel, level: float, results: list[str]
) -> None:
    """Write the sheet Predict: yellow cells for the inputs, and then the results."""
    sheet, table = new_sheet(book, "Predict"), model.table
    known = table.frame[model.inputs]
    example = known.fillna(model.predictor.preprocessor.fills).iloc[[len(known) // 2]]
    # Its results are stored too, since Excel's protected view calculates nothing.
    shown = model.predict_matched(Matched(example.reset_index(drop=True), {}), level).iloc[0]
    yellow = {"bg_color": "#FFFBE6", "border": 1, "border_color": "#DDDDDD"}
    entry = book.add_format(yellow)
    entry_as_text = book.add_format(yellow | {"num_format": "@", "align": "right"})
    for column, name in enumerate(model.inputs):
        sheet.write(0, column, f"{name} (yours)" if name in _RESULTS else name, heading)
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
    columns = range(len(model.inputs), len(model.inputs) + len(_RESULTS))
    for column, name, formula, first in zip(columns, _RESULTS, results, values, strict=True):
        sheet.write_string(0, column, name, heading)
        sheet.set_column(column, column, 50 if name == "note" else 11)
        _fill(sheet, column, formula, digits if name in _RESULTS[:3] else None, first)
    warning = book.add_format({"font_color": "#A33A00"})
    rule = {"type": "cell", "criteria": "==", "value": "FALSE", "format": warning}
    sheet.conditional_format(1, columns[-2], MIXES, columns[-2], rule)
    sheet.freeze_panes(1, 0)
    title = f"{table.label(table.target)} by {model.name}, with {100 * level:g}% intervals."
    text = f" {tidy(title)} Type a mix in the yellow cells."
    sheet.insert_textbox(0, columns.stop, text, {"width": 300})


def _prompt(model: SavedModel, name: str) -> dict[str, Any]:
    """Return what a selected cell says of the tested values, and its list of categories."""
    tested, unit = model.table.frame[name].dropna(), model.table.units.get(name, "")
    rule: dict[str, Any] = {"validate": "any", "input_title": tidy(unit)[:_LONGEST_TITLE]}
    if tested.dtype.kind == "f":
        sign = "%" if _is_in_percent(model, name) else ""
        return rule | {"input_message": f"Tested from {tested.min():g} to {tested.max():g}{sign}"}
    levels = sorted(set(map(without_controls, tested)))
    if len(",".join(levels)) <= _LONGEST_PROMPT and not re.search(r'[,"]|^=', "".join(levels)):
        rule |= {"validate": "list", "source": levels, "show_error": False}
    return rule | {"input_message": f"Tested: {', '.join(levels)}"[:_LONGEST_PROMPT]}


def _results(
    model: SavedModel, level: float, typed: dict[str, str], formulas: Formulas
) -> list[str]:
    """Return a formula for each of `_RESULTS`. `typed` has each input's cell."""
    mix, sums = _entered(model, typed, formulas), calculation(model, level)
    formulas.only_if = mix.is_whole
    formulas.add_steps(sums.steps, mix.values)
    doubts = [formulas.cell("doubt", doubt) for doubt in _doubts(model, mix.values, formulas)]
    note = formulas.cell("doubts", f"TRIM({'&'.join(doubts)})")
    results = [*map(formulas.say, (sums.predicted, sums.lower, sums.upper)), f'{note}=""']
    notes = f"IF({mix.is_whole},TRIM({mix.remarks}&{note}),{mix.why_not})"
    return [*(f'IF({mix.is_whole},{result},"")' for result in results), notes]


def _entered(model: SavedModel, typed: dict[str, str], formulas: Formulas) -> _Mix:
    """Read the typed cells, and refuse or remark on a number that may be a percentage.

    A pasted 20% is the number 0.2. The tested range can rule 20 out, but never 0.2.
    """

    def note_if(test: str, words: str, ending: str = "") -> list[str]:
        return [formulas.cell("note", f'IF({test},{formulas.text(words)}{ending},"")')]

    values, is_given, refusals, remarks = dict(typed), [], ['""'], ['""']
    for name, cell in typed.items():
        if levels := model.predictor.preprocessor.levels.get(name):
            if len(set(map(without_controls, levels))) < len(levels):
                raise InputError(
                    f"'{tidy(name)}' has categories that differ only in control characters. Run "
                    "the study again, which reads them as one."
                )
            values[name] = f"TRIM({cell})"
            is_given.append(f'(TRIM({cell})<>"")')
            continue
        likely_share = _PLAUSIBLE * model.table.frame[name].abs().max() / 100
        read_as = f"{name} was read as "
        if _is_in_percent(model, name):
            values[name] = formulas.cell(name, _percentage(cell))
            advice = f"{name} may be a percentage or a fraction. Enter it as text, as in '20%. "
            refusals += note_if(_is_within(cell, likely_share), advice)
            remarks += note_if(_is_within(cell, _LARGEST_SHARE), read_as, f'&{cell}&"%. "')
        elif may_be_an_amount(name, model.table.units.get(name, "")):
            remarks += note_if(_is_within(cell, min(likely_share, 1)), read_as, f'&{cell}&". "')
        is_given.append(f"ISNUMBER({values[name]})")
    refusal = formulas.cell("refusals", f"TRIM({'&'.join(refusals)})")
    is_whole = formulas.cell("whole", f'{"*".join(is_given)}*({refusal}="")=1')
    is_begun = f"COUNTA({as_range(typed[model.inputs[0]], typed[model.inputs[-1]])})>0"
    lacking = f'IF({is_begun},"Give every input, with numbers as numbers.","")'
    return _Mix(values, is_whole, f'IF({refusal}="",{lacking},{refusal})', "&".join(remarks))


def _percentage(cell: str) -> str:
    """Return a formula that reads `20%`, `20` or the number 20 as 20, with any decimal mark."""
    digits = f'SUBSTITUTE(SUBSTITUTE({cell},"%",""),",",".")'
    from_text = f'IFERROR(VALUE(SUBSTITUTE({digits},".",{_DECIMAL_MARK})),"")'
    return f"IF(ISNUMBER({cell}),{cell},{from_text})"


def _is_within(cell: str, limit: float) -> str:
    """Return a test that the cell holds a number other than 0, of at most this size."""
    return f"IF(ISNUMBER({cell}),AND({cell}<>0,ABS({cell})<={number(limit)}),FALSE)"


def _is_in_percent(model: SavedModel, name: str) -> bool:
    column = next(column for column in model.table.columns if column.name == name)
    if column.percent or name in model.predictor.preprocessor.levels:
        return column.percent == "signed"
    return bool(re.search(r"%|per ?cent", plain(column.unit or name)))


def _doubts(model: SavedModel, values: dict[str, str], formulas: Formulas) -> list[str]:
    """Return a formula for each way to leave the tested range, which gives a note or ""."""
    tests = {}
    for name, cell in values.items():
        known = model.table.frame[name].dropna()
        if known.dtype.kind == "f":
            text = f"{name} is outside {known.min():g} to {known.max():g}. "
            tests[text] = f"OR({cell}<{number(known.min())},{cell}>{number(known.max())})"
            for stretch in model.untested(name):
                low, high = number(stretch.low), number(stretch.high)
                tests[f"{stretch}. "] = f"AND({cell}>{low},{cell}<{high})"
        else:
            matches = [f"({cell}={formulas.text(level)})" for level in sorted(known.unique())]
            tests[f"This {name} was not tested. "] = "+".join(matches) + "=0"
    if total := model.domain.total:
        whole = "+".join(values[name] for name in total.names)
        text = f"{' + '.join(total.names)} is outside {total.low:g} to {total.high:g}. "
        low, high = number(total.low - total.slack), number(total.high + total.slack)
        tests[text] = f"OR({whole}<{low},{whole}>{high})"
    return [f'IF({test},{formulas.text(note)},"")' for note, test in tests.items()]
