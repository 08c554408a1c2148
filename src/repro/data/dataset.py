"""The `dataset.*` keys, and the table that they give."""

from collections.abc import Collection
from dataclasses import replace
from typing import Annotated, Literal, get_args

import numpy as np
from pydantic import BeforeValidator, Field

from repro.data.copies import without_copies
from repro.data.external import with_test_table
from repro.data.load import load_table
from repro.data.reading.grids import TableSource
from repro.data.table import Table
from repro.errors import InputError
from repro.strict import Names, Strict, listed, one_of

Missing = Literal["drop", "impute", "zero"]
Slips = Literal["stop", "drop", "keep"]
_OF_READING = {
    "target",
    "inputs",
    "sheet",
    "encoding",
    "group",
    "exclude",
    "missing",
    "slips",
    "derived",
    "rows",
    "skip_rows",
    "test_rows",
}


Picked = Annotated[str, BeforeValidator(lambda given: ", ".join(map(str, listed(given))))]


class Download(Strict):
    url: Annotated[str, Field(pattern="^https://")]
    checksum: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


class Dataset(Strict):
    about: str = ""
    path: str
    target: str | None = None
    inputs: Names | None = None
    sheet: str | None = None
    encoding: str | None = None
    group: Names = []
    exclude: Names = []
    include: Names = []  # inputs for sure, besides those that are found
    categories: Names = []  # their numbers are codes for kinds
    columns: Names = []  # the names for a file that has no header
    # What a gap in each of these columns means.
    gaps_zero: Names = []  # none was added
    gaps_unreported: Names = []  # nobody knows the value, and the row is still used
    gaps_drop: Names = []  # the row is left out
    missing: Annotated[Missing, one_of("choice", get_args(Missing))] = "drop"
    slips: Annotated[Slips, one_of("choice", get_args(Slips))] = "stop"
    derived: dict[str, str] = {}  # further inputs, each by its expression
    test_path: str | None = None  # another table, which holds the test rows
    test_sheet: str | None = None
    test_columns: dict[str, float | str] = {}  # its name for a column of ours, or its one value
    # Each is the sheet's own row numbers, or a condition.
    rows: Picked | None = None
    skip_rows: Picked | None = None
    test_rows: Picked | None = None
    copies: Literal["drop", "keep"] = "drop"  # given test rows that repeat a training row
    download: Download | None = None
    category: str | None = None  # a text column for tables by type; never an input
    units: dict[str, str] = {}
    original: bool = False  # the user's word that this is the paper's own table

    @property
    def has_test_table(self) -> bool:
        return bool(self.test_path or self.test_sheet)

    @property
    def gives_test_rows(self) -> bool:
        return self.has_test_table or bool(self.test_rows)

    def table(
        self,
        source: TableSource,
        test_source: TableSource | None = None,
        split_column: str | None = None,
        optional_inputs: bool = False,
        needed: Collection[str] = (),
        predictions: Collection[str] = (),
        claimed: Collection[str] = (),
    ) -> Table:
        """The arguments are those of `load_table`."""
        if sum(map(bool, [self.has_test_table, self.test_rows, split_column])) > 1:
            raise InputError(
                "Give the test rows by only one of split.column, dataset.test_rows and "
                "dataset.test_path."
            )
        table = load_table(
            source,
            **self.model_dump(include=_OF_READING),
            extra=[self.category] if self.category else [],
            split_column=None if self.gives_test_rows else split_column,
            optional_inputs=optional_inputs,
            needed=needed,
            predictions=predictions,
            claimed=claimed,
        )
        if self.has_test_table:
            table = with_test_table(
                table if optional_inputs else table.with_units(self.units),
                source if test_source is None else test_source,
                self.test_sheet,
                self.encoding,
                self.missing,
                self.slips,
                self.test_columns,
            )
        if self.copies == "drop":
            table = without_copies(table, " of the test table" if self.has_test_table else "")
        return replace(table, notes=table.notes + _notes_on_split(table))


def _notes_on_split(table: Table) -> list[str]:
    groups, tested = np.array(table.groups), table.test_rows or []
    shared = np.isin(groups[tested], np.delete(groups, tested)).sum()
    note = f"{shared} of the {len(tested)} test rows share a group with training rows."
    return [note] if shared else []
