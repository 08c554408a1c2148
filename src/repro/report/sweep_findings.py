"""Whether the points of a sweep differ by more than their seeds do."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from repro.analysis.results import Results, of_entry
from repro.analysis.significance import FEWEST_SEEDS, LEVEL, corrected_t_test, holm, paired
from repro.data.names import label as with_unit
from repro.report.conclusion import conclusion
from repro.report.exhibits import Chart, Panel
from repro.report.figures import marks
from repro.report.numbers import number, plus_minus
from repro.report.text import target_unit
from repro.wording import counted, listing

_MOST_DRAWN, _MOST_NAMED = 40, 5


@dataclass(frozen=True)
class Point:
    """All that is kept of a point, so that a long sweep's trials need not fit in memory."""

    errors: dict[str, pd.Series]  # each model's test RMSE by seed, best first
    conclusion: str
    unit: str
    test_over_train: float
    same_rows: bool
    is_synthetic: bool

    @classmethod
    def of(cls, run: Results) -> "Point":
        errors = {run.label(entry): of_entry(run.test_rmse, entry) for entry in run.leaders}
        of_the_split = (run.test_over_train, run.same_rows, run.study.provenance == "synthetic")
        return cls(errors, " ".join(conclusion(run)), target_unit(run), *of_the_split)


def _leading_errors(runs: dict[str, Point]) -> dict[str, pd.Series]:
    """Each point's test RMSE by seed, of the best model that the sweep changes at all."""
    errors = {name: run.errors for name, run in runs.items()}
    first = next(iter(errors.values()))
    same = [
        e for e in first if all(e in own and own[e].equals(first[e]) for own in errors.values())
    ]
    leaders = {name: [*(e for e in own if e not in same), *own][0] for name, own in errors.items()}
    return {f"{entry} at {name}": errors[name][entry] for name, entry in leaders.items()}


def spread(runs: dict[str, Point]) -> Chart:
    errors = _leading_errors(runs)
    best = sorted(errors, key=lambda name: errors[name].mean())[:_MOST_DRAWN]
    samples = {name: own.to_numpy() for name, own in errors.items() if name in best}
    label = with_unit("Test RMSE", next(iter(runs.values())).unit)
    caption = "Test RMSE over the seeds, of the best model that the swept keys change."
    caption += f" The best {_MOST_DRAWN} points are shown." * (len(errors) > _MOST_DRAWN)
    panel = Panel(partial(marks.boxes, samples=samples), label)
    return Chart("sweep_spread", caption, [panel], height=marks.rows_height(len(samples)) + 0.3)


def findings(runs: dict[str, Point]) -> list[str]:
    errors, first = _leading_errors(runs), next(iter(runs.values()))
    best, *others = sorted(errors, key=lambda name: errors[name].mean())
    amount = f"{plus_minus(errors[best].mean(), errors[best].std(), 3)} {first.unit}".strip()
    said = [
        f"Of the models that the sweep changes, {best} has the lowest mean test RMSE: {amount} "
        f"over {counted(len(errors[best]), 'seed')}."
    ]
    if not others:
        return said
    said.append(f"The highest is {number(errors[others[-1]].mean(), 3)}, of {others[-1]}.")
    if first.is_synthetic:
        return [*said, "On a stand-in, no difference is tested."]
    ratio = max(run.test_over_train for run in runs.values())
    p = np.array([corrected_t_test(paired(errors[o], errors[best]), ratio).p for o in others])
    if np.isnan(p).any():
        return [*said, f"With fewer than {FEWEST_SEEDS} shared seeds, no difference can be tested."]
    if any(run.same_rows for run in runs.values()):
        return [
            *said,
            "Every seed tests the same rows, so their spread leaves out those rows' luck.",
        ]
    level = [name for name, own in zip(others, holm(p), strict=True) if not own < LEVEL]
    if len(level) == len(others):
        return [*said, "No point is worse than the best by more than chance allows."]
    named = listing(level) if len(level) <= _MOST_NAMED else counted(len(level), "point")
    rest = f"{named} cannot be told from the best, and the rest are" if level else "All others are"
    return [*said, f"{rest} worse by more than chance allows."]
