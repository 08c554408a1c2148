"""Rows of a sheet, picked by their numbers or by a condition."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from repro.data.derived import columns_of, levels_of
from repro.data.reading.sheet import Sheet
from repro.data.reading.values import values_of
from repro.errors import InputError
from repro.expressions import Expression

_RANGE = r"\s*(\d+)\s*(?:-\s*(\d+)\s*)?"


def picked(sheet: Sheet, key: str, text: str) -> np.ndarray:
    """A mask by position. `text` is the sheet's own row numbers, as in `4, 7-9`, or a condition."""
    if re.fullmatch(rf"{_RANGE}(?:,{_RANGE})*", text):
        rows, mask = np.array(sheet.rows), np.zeros(len(sheet.rows), bool)
        for first, last in re.findall(_RANGE, text):
            if int(first) not in sheet.rows or not int(first) <= int(last or first) <= rows[-1]:
                raise InputError(
                    f"{key}: {'-'.join(filter(None, [first, last]))} is not among the rows of data "
                    f"in {sheet.source}, which a spreadsheet numbers {rows[0]} to {rows[-1]}."
                )
            mask |= (rows >= int(first)) & (rows <= int(last or first))
        return mask
    expression = Expression(text)
    names = columns_of(expression, expression.names, sheet.names, target="")
    columns = {name: values_of(sheet, heading) for name, heading in names.items()}
    expression.check_text(levels_of(columns))
    return holds(expression, columns, len(sheet.rows))


def holds(condition: Expression, columns: Mapping[str, pd.Series], rows: int) -> np.ndarray:
    """A mask of the rows that meet the condition. A row that lacks one of its columns does not."""
    values = condition(columns) + np.zeros(rows)
    if not np.isin(values, (0, 1)).all():
        raise condition.fault(0, "it is no condition, such as Age == 28")
    return np.all([values == 1, *(column.notna() for column in columns.values())], axis=0)
