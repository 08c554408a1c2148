"""A table in one call, for scripts that have no `Dataset` at hand."""

from typing import Any

from repro.data.dataset import Dataset
from repro.data.reading.grids import TableSource
from repro.data.table import Table


def load_table(
    source: TableSource, target: str | None, split_column: str | None = None, **keys: Any
) -> Table:
    """Read a table and give its columns their roles. `keys` are those of `dataset.*`."""
    return Dataset(path="", target=target, **keys).table(source, split_column=split_column)
