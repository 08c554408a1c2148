"""SHAP values: how much each input moves each prediction."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from repro.analysis.results import Results
from repro.report.analyses.data import MOST_DRAWN
from repro.report.analyses.explanations import by_input, explained
from repro.report.analyses.panels import looks
from repro.report.exhibits import Chart, Exhibit, Panel
from repro.report.figures import marks
from repro.report.text import in_units, on_scale
from repro.study.fit import Predictor
from repro.study.shapley import shap_values
from repro.study.trial import as_explained

_MOST_ROWS, _BACKGROUND, _MOST_PANELS = 500, 20, 9


def shap(results: Results) -> Iterator[Exhibit]:
    yield from _over_seeds(results)
    entry, plain = explained(results), results.as_read
    final = next((f for f in plain.finals if (f.trial.case, f.trial.model) == entry), None)
    if final is None or final.predictor is None:
        return
    predictor, rows = as_explained(Predictor.from_data(final.predictor), plain.table)
    rng = np.random.default_rng(0)
    explained_rows = np.sort(rng.permutation(len(rows))[:_MOST_ROWS])
    background = np.sort(rng.permutation(len(rows))[:_BACKGROUND])
    base, effects, is_exact = shap_values(predictor, rows, explained_rows, background, rng)
    effects = effects.rename(columns=results.names)
    values = rows.iloc[explained_rows].rename(columns=results.names)

    label = in_units(results, "SHAP value")
    how = "exact for its trees" if is_exact else "sampled over orders of the inputs"
    whose = f"{len(explained_rows)} rows, by {results.label(entry)} fitted to all rows"
    table = effects.rename(columns="SHAP {}".format).reset_index(drop=True)
    table.insert(0, "sheet row", np.array(plain.table.sheet_rows)[explained_rows])
    table = table.assign(base=base, predicted=predictor.predict(rows.iloc[explained_rows]))
    caption = f"SHAP values of {whose}: {how}, against {len(background)} random rows."
    caption += " With the base, they add up to the prediction."
    yield on_scale(results, "shap_values", caption, table, scale="original", on_page=False)

    order = effects.abs().mean().sort_values(ascending=False, kind="stable").index
    ranks = values.select_dtypes(float).rank(pct=True).reindex(columns=order[:MOST_DRAWN])
    panel = Panel(partial(marks.swarm, effects=effects[ranks.columns], values=ranks), label)
    height = max(2.4, 1.4 * marks.rows_height(ranks.shape[1]))
    yield Chart("shap", f"SHAP values of {whose}. A category is grey.", [panel], height=height)
    panels, ends = [], (effects.min(axis=None), effects.max(axis=None))
    for name in order[:_MOST_PANELS]:
        x, look = values[name].to_numpy(), looks(results)[entry[1]]
        draw = partial(marks.dots, x=x, y=effects[name].to_numpy(), style=look, reaching=ends)
        axes = (results.table.label(name), label) if x.dtype.kind == "f" else (label, name)
        panels.append(Panel(draw, *axes))
    what = f"The SHAP values of the {len(panels)} strongest inputs against their own values"
    yield Chart("shap_dependence", f"{what}, in {whose}.", panels, height=1.9)


def _over_seeds(results: Results) -> Iterator[Exhibit]:
    """The SHAP values of every fit, which exist only if the run itself was asked for them."""
    rows = [
        (fit.trial.case, fit.trial.model, fit.trial.seed, name, float(np.abs(values).mean()))
        for fit in results.scored
        for name, values in fit.probes.get("shap", {"values": {}})["values"].items()
    ]
    caption = f"Mean absolute {in_units(results, 'SHAP value')} of each input on test rows."
    if rows:
        table = by_input(rows, "mean_abs_SHAP")
        yield on_scale(results, "shap", caption, table, scale="original", on_page=False)
