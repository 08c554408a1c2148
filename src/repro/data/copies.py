"""Given test rows that repeat a training row. A model earns no score by remembering a row."""

from dataclasses import replace

import numpy as np
import pandas as pd
import scipy

from repro.data.describe import resolution
from repro.data.table import Omission, Table, row_ranges
from repro.errors import InputError

FEWEST_TEST_ROWS = 2
_HALF_A_PLACE = 0.501  # what rounding can change, in units of the last decimal place
_REASON = "the inputs and result are those of a training row, so it would be no test"


def without_copies(table: Table, place: str = "") -> Table:
    """`place` follows the numbers of the rows that are left out, as in " of the test table"."""
    if not table.test_rows:
        return table
    is_test = np.isin(np.arange(len(table)), table.test_rows)
    is_copy = _copies(table.frame[[*table.sources(table.inputs), table.target]], is_test)
    if not is_copy.any():
        return table
    if (is_test & ~is_copy).sum() < FEWEST_TEST_ROWS:
        raise InputError(
            f"{is_copy.sum():,} of the {is_test.sum():,} test rows copy training rows, in their "
            "inputs and their result, so they can test no model. Give test rows that are new, or "
            "let the run draw its own."
        )
    sheet_rows, kept = np.array(table.sheet_rows), np.flatnonzero(~is_copy)
    copied = row_ranges(sheet_rows[is_copy].tolist()) + place
    return replace(
        table,
        frame=table.frame.iloc[kept].reset_index(drop=True),
        sheet_rows=sheet_rows[kept].tolist(),
        groups=np.array(table.groups)[kept].tolist(),
        test_rows=np.flatnonzero(is_test[kept]).tolist(),
        validation_rows=np.flatnonzero(np.isin(kept, table.validation_rows)).tolist(),
        omitted_rows=[*table.omitted_rows, Omission("rows", copied, _REASON, int(is_copy.sum()))],
    )


def _copies(rows: pd.DataFrame, is_test: np.ndarray) -> np.ndarray:
    """A mask of the copies. A copy may have been rounded, or have passed through other units."""
    points = np.column_stack([_in_last_places(column, is_test) for _, column in rows.items()])
    training = scipy.spatial.KDTree(points[~is_test])
    distances, _ = training.query(points, p=np.inf, distance_upper_bound=_HALF_A_PLACE)
    return is_test & np.isfinite(distances)


def _in_last_places(column: pd.Series, is_test: np.ndarray) -> np.ndarray:
    """The values, counted in the last decimal place of the side that is rounded more."""
    if column.dtype.kind != "f":
        return pd.factorize(column)[0]
    step = max(resolution(column[side].dropna().to_numpy()) for side in (is_test, ~is_test))
    steps = column / max(step, 1e-9 * column.abs().median())
    return steps.fillna(steps.min() - 1).fillna(0).to_numpy()
