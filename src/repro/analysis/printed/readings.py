"""Honest habits that a table may not mention, and that can make true numbers look false."""

from copy import deepcopy
from dataclasses import dataclass

from repro.analysis.printed.rows import Row

# Runs are supposed to differ with an SD of up to their mean error.
_WIDEST_SCATTER = 1.0


@dataclass(frozen=True)
class Reading:
    condition: str  # ends the sentence "It would fit if"
    cuts_off: bool = False
    averages: bool = False

    def applied(self, rows: list[Row]) -> list[Row]:
        """Copies of the rows, with their numbers read in this way."""
        rows = deepcopy(rows)
        for row in rows:
            if self.cuts_off:
                row.values = {name: span.or_cut_off() for name, span in row.values.items()}
                row.twice = [(name, span.or_cut_off()) for name, span in row.twice]
            if self.averages and not row.is_single:
                row.supposed_scatter = _WIDEST_SCATTER
        return rows


CUT_OFF = Reading("digits were cut off, not rounded", cuts_off=True)
AVERAGED = Reading("the scores are means over runs or folds", averages=True)
BOTH = Reading(f"{AVERAGED.condition}, and {CUT_OFF.condition}", cuts_off=True, averages=True)
