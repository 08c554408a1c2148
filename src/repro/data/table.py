"""A study's table as it was read: the usable rows, each column's role, and what was left out."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from repro.data.names import label


@dataclass(frozen=True)
class Omission:
    kind: str  # "rows" or "column"
    what: str  # the sheet's own row numbers ("5, 9-12"), or the column's name
    reason: str
    count: int = 1


@dataclass(frozen=True, eq=False)
class Table:
    # Rows numbered from 0. Numbers are float64 and categories are text; a gap is NaN.
    frame: pd.DataFrame
    target: str
    inputs: list[str]
    sheet_rows: list[int]
    groups: list[int]  # rows with one number stay on one side of a grouped split
    grouping: str  # how the groups were formed, in words
    test_rows: list[int] | None = None  # marked by the user's own column
    units: dict[str, str] = field(default_factory=dict)
    omissions: list[Omission] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def observed(self) -> np.ndarray:
        return self.frame[self.target].to_numpy(float)

    @property
    def numeric_inputs(self) -> list[str]:
        return [name for name in self.inputs if self.frame[name].dtype.kind == "f"]

    def label(self, name: str) -> str:
        return label(name, self.units.get(name, ""))

    def to_data(self) -> dict[str, Any]:
        columns = {
            name: {
                "text": column.dtype.kind != "f",
                "values": [None if pd.isna(value) else value for value in column.tolist()],
            }
            for name, column in self.frame.items()
        }
        return vars(self) | {"frame": columns, "omissions": [asdict(o) for o in self.omissions]}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Table":
        columns = {
            name: pd.Series(column["values"], dtype=object if column["text"] else float)
            for name, column in data["frame"].items()
        }
        omissions = [Omission(**omission) for omission in data["omissions"]]
        restored: dict[str, Any] = {"frame": pd.DataFrame(columns), "omissions": omissions}
        return cls(**data | restored)
