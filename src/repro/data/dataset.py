"""The `dataset.*` keys, and the table that they give."""

from collections.abc import Collection
from dataclasses import replace
from typing import Annotated, Literal, get_args

from pydantic import BeforeValidator, Field
from threadpoolctl import threadpool_limits

from repro.data.account import notes_on_split
from repro.data.assembly import assembled
from repro.data.copies import without_copies
from repro.data.external import with_test_table
from repro.data.reading.grids import TableSource
from repro.data.table import Table
from repro.errors import InputError
from repro.strict import Names, Strict, listed, one_of

Missing = Literal["drop", "impute", "zero"]
Slips = Literal["stop", "drop", "keep"]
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
    source: str | None = None  # the column that names each row's study, or "none"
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
    formulas: dict[str, str] = {}  # by label: an expression, or a column of its predictions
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
        """Read the table, and give its columns their roles. Doubts become `Table.questions`.

        Parameters
        ----------
        source, test_source
            A file or a DataFrame, and the one with the test rows if that is another.
        split_column
            The column that marks the test rows. "" means the one with train and test labels.
        optional_inputs
            Whether the table's own columns stand in unless all of `inputs` are present.
        needed, predictions, claimed
            Columns to carry along if present: those that formulas name, predictions to be scored,
            and those that a paper's claims name, which may have gaps.
        """
        ways = [way for way in (self.has_test_table, self.test_rows, split_column) if way]
        if len(ways) > 1:
            keys = "split.column, dataset.test_rows and dataset.test_path"
            raise InputError(f"Give the test rows by only one of {keys}.")
        split = None if self.gives_test_rows else split_column
        with threadpool_limits(1):  # on a busy computer, threads wait longer than small fits take
            table = assembled(source, self, split, optional_inputs, needed, predictions, claimed)
        if self.has_test_table:
            table = table if optional_inputs else table.with_units(self.units)
            table = with_test_table(table, source if test_source is None else test_source, self)
        if self.copies == "drop":
            table = without_copies(table, " of the test table" if self.has_test_table else "")
        return replace(table, notes=table.notes + notes_on_split(table))
