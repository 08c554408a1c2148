"""A model that a run refitted on all its rows: predictions, with intervals and doubts."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from repro.data.matching import Matched
from repro.data.new_rows import rows_from_frame
from repro.data.table import Table
from repro.prediction.domain import Domain
from repro.prediction.intervals import TINY, Intervals
from repro.prediction.untested import Untested, untested
from repro.study.fit import Predictor
from repro.study.folder import SMOKE_NOTICE, RunFolder

USUAL_LEVEL = 0.9
_ROUNDING = 1e-9  # of a prediction: all the margin that an exact law has


@dataclass(frozen=True, eq=False, repr=False)
class SavedModel:
    name: str
    case: str
    inputs: list[str]
    predictor: Predictor
    intervals: Intervals
    floor: float | None  # 0 if the target is never negative
    table: Table
    test_rmse: float
    folder: RunFolder
    part: str  # of its paper, if it was picked from several
    _untested: dict[str, list[Untested]] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<{self.label} for {self.table.target}>"

    @property
    def label(self) -> str:
        among = [self.case if self.case != "all" else "", self.part and f"part {self.part}"]
        return f"{self.name} ({', '.join(filter(None, among))})" if any(among) else self.name

    @property
    def is_smoke(self) -> bool:
        return self.folder.study.is_smoke

    @cached_property
    def domain(self) -> Domain:
        return Domain(self.table.frame[self.inputs], np.array(self.table.groups))

    def untested(self, name: str) -> list[Untested]:
        """The stretches of an input's range in which the model can only guess."""
        if name not in self._untested:
            self._untested[name] = untested(self.domain.training, name, self._with_margins)
        return self._untested[name]

    def middle(self, rows: pd.DataFrame) -> np.ndarray:
        """The predictions on the intervals' scale."""
        return self.intervals.on_its_scale(self.floored(self.predictor.predict(rows)))

    def floored(self, values: np.ndarray) -> np.ndarray:
        return floored(values, self.floor)

    def _with_margins(self, rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        middle, tested = self.middle(rows), self.intervals.rows
        margins = self.intervals.margins(middle, min(USUAL_LEVEL, tested / (tested + 1)))
        return middle, np.maximum(margins, _ROUNDING * np.abs(middle) + TINY)

    def _doubts(self, rows: pd.DataFrame) -> list[str]:
        doubts = self.domain.doubts(rows)
        for name, column in rows.items():
            is_all_tested = column.isin(self.domain.training[name]).all()
            for stretch in [] if is_all_tested else self.untested(name):
                for position in np.flatnonzero(stretch.holds(column.to_numpy())):
                    doubts[position] = "; ".join(filter(None, [doubts[position], str(stretch)]))
        return doubts

    def predict(self, rows: pd.DataFrame, level: float = USUAL_LEVEL) -> pd.DataFrame:
        """`predicted`, `lower`, `upper`, `in_domain` and `note`. A row with a gap gets NaN.

        Parameters
        ----------
        rows : DataFrame
            New rows, with a column for each of `inputs`.
        level : float
            The share of results that the intervals are to cover.

        Examples
        --------
        >>> import pandas as pd, repro
        >>> run = repro.run(dataset="slump", model="mlr", seeds=2, analyses=[])
        >>> model = repro.load_model(run.path)
        >>> mix = pd.DataFrame([[250, 100, 150, 195, 8, 880, 730]], columns=model.inputs)
        >>> model.predict(mix)["predicted"].round().tolist()
        [38.0]
        """
        matched = rows_from_frame(rows, self.table, self.inputs)
        return self.predict_matched(matched, level).set_axis(rows.index)

    def predict_matched(self, rows: Matched, level: float) -> pd.DataFrame:
        """As `predict`, for rows in the model's names and units. See `attrs["notes"]` too."""
        inputs, gaps = rows.inputs, rows.inputs.isna()
        whole = ~gaps.any(axis=1).to_numpy()
        notes, raw = np.full(len(inputs), "", dtype=object), np.full(len(inputs), np.nan)
        notes[~whole] = [
            f"no value for {', '.join(inputs.columns[gap])}" for gap in gaps.to_numpy()[~whole]
        ]
        if whole.any():
            raw[whole] = self.predictor.predict(inputs[whole])
            notes[whole] = self._doubts(inputs[whole])
        notes[whole & np.isnan(raw)] = "a formula has no value here, as after a division by 0"
        if self.intervals.are_factors:
            notes[raw <= 0] = "the model gives no value above 0 here"
        for position, doubt in rows.doubts.items():
            notes[position] = "; ".join(filter(None, [doubt, notes[position]]))
        notes[list(rows.problems)] = list(rows.problems.values())

        predicted = self.floored(raw)
        lower, upper = self.intervals.ends(predicted, level)
        table = pd.DataFrame({"predicted": predicted, "lower": self.floored(lower), "upper": upper})
        table = table.assign(in_domain=notes == "", note=notes.tolist())
        table.attrs["notes"] = [*rows.notes, SMOKE_NOTICE] if self.is_smoke else list(rows.notes)
        if raised := int((raw < predicted).sum()):
            table.attrs["notes"].append(
                f"The model gave less than 0 for {raised:,} of the rows. The target is never "
                "negative, so 0 is shown."
            )
        return table


def floored(values: np.ndarray, floor: float | None) -> np.ndarray:
    return values if floor is None else np.maximum(values, floor)
