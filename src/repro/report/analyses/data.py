"""Tables and figures of the data itself."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial

import numpy as np
import pandas as pd

from repro.analysis.results import Results
from repro.data.describe import cosine_amplitude, describe, min_max
from repro.data.names import match
from repro.data.projection import TITLES, Components
from repro.file_names import slug
from repro.report.exhibits import Chart, Exhibit, Panel, Tabular
from repro.report.figures import marks
from repro.report.figures.heat_map import heat_map
from repro.report.figures.styles import PLAIN, styles
from repro.report.text import input_sets, tidy
from repro.wording import listing

MOST_DRAWN = 24
_FEWEST_FOR_CORRELATION = 4
_signed_map = partial(heat_map, colours="RdBu", ends=(-1, 1))


def _numbers(results: Results) -> pd.DataFrame:
    return results.table.frame[[*results.table.numeric_inputs, results.table.target]]


def _drawn(results: Results) -> tuple[pd.DataFrame, str]:
    """As many columns as a page holds, and a remark if that is not all."""
    frame, target = _numbers(results), results.table.target
    if frame.shape[1] <= MOST_DRAWN:
        return frame, ""
    strongest = frame.corrwith(frame[target]).abs().nlargest(MOST_DRAWN).index
    remark = f" Only the {MOST_DRAWN - 1} inputs most correlated with the target are drawn."
    return frame.loc[:, frame.columns.isin(strongest)], remark


def _named(frame: pd.DataFrame, heading: str) -> pd.DataFrame:
    """The table with its index as a first column, under this heading."""
    return frame.reset_index(names=heading, allow_duplicates=True)


def left_out(results: Results) -> Iterator[Exhibit]:
    rows = [asdict(omission) for omission in results.table.omissions]
    for name, reason in results.study.left_out.items():
        rows.append({"kind": "model", "what": name, "reason": reason, "count": 1})
    if rows:
        caption = "What was left out, and why. Row numbers are the sheet's own."
        yield Tabular("left_out", caption, pd.DataFrame(rows))


def statistics(results: Results) -> Iterator[Exhibit]:
    table = describe(_numbers(results), results.table.target).rename(index=results.table.label)
    caption = (
        "Descriptive statistics, in each column's own units. SD and variance divide by n − 1, "
        "kurtosis is in excess of the normal, and correlation is with the target."
    )
    yield Tabular("statistics", caption, _named(table, "column"), scale="original")


def mixes(results: Results) -> Iterator[Exhibit]:
    """Each group of rows, such as one mix at several ages, with the inputs that it keeps fixed."""
    table = results.table
    groups = table.frame[table.inputs].groupby(np.array(table.groups))
    fixed = [name for name in table.inputs if groups[name].nunique().max() <= 1]
    designs = groups[fixed].first().rename(columns=table.label)
    designs.insert(0, "rows", groups.size(), allow_duplicates=True)
    caption = "Each group of rows, with the inputs that are fixed within it, in their own units."
    yield Tabular("mixes", caption, _named(designs, "group"), scale="original")


def by_category(results: Results) -> Iterator[Exhibit]:
    table = results.table
    if not (column := match(results.study.dataset.category or "", list(table.frame))):
        return
    categories = _numbers(results).groupby(table.frame[column])
    parts = {name: describe(rows, table.target) for name, rows in categories}
    whole = pd.concat(parts, names=["category", "column"])
    ranges = whole[["n", "min", "mean", "max"]].rename(index=table.label, level="column")
    caption = f"Range and mean by {column}, in each column's own units."
    yield Tabular("statistics_by_category", caption, ranges.reset_index(), scale="original")
    trusted = whole["correlation"].where(whole["n"] >= _FEWEST_FOR_CORRELATION)
    enough = {name: trusted.xs(name) for name in parts}
    overall = describe(_numbers(results), table.target)["correlation"].rename("all rows")
    correlations = pd.concat([pd.DataFrame(enough), overall], axis=1).drop(table.target)
    caption = f"Correlation with {table.target} by {column}; "
    caption += f"undefined for fewer than {_FEWEST_FOR_CORRELATION} rows."
    yield Tabular("correlation_by_category", caption, _named(correlations, "input"))


def histograms(results: Results) -> Iterator[Exhibit]:
    frame, remark = _drawn(results)
    panels = [
        Panel(partial(marks.histogram, values=column.to_numpy()), results.table.label(name), "Rows")
        for name, column in frame.items()
    ]
    columns = 3 if len(panels) in (3, 5, 6, 9) else 4
    yield Chart("histograms", f"Distribution of each column.{remark}", panels, columns, 1.7)


def spread(results: Results) -> Iterator[Exhibit]:
    frame, remark = _drawn(results)
    scaled = min_max(frame.drop(columns=results.table.target))
    if not scaled.empty:
        samples = {name: column.to_numpy() for name, column in scaled.items()}
        ranges = scaled.quantile(0.75) - scaled.quantile(0.25)
        boxes = Panel(partial(marks.boxes, samples=samples), "Input, normalised")
        bars = Panel(partial(marks.bars, values=ranges), "Interquartile range, normalised")
        height = marks.rows_height(len(samples))
        yield Chart("input_spread", f"Spread of the inputs.{remark}", [boxes, bars], 2, height)


def target_distribution(results: Results) -> Iterator[Exhibit]:
    draw = partial(marks.histogram, values=results.observed, normal=True)
    panel = Panel(draw, results.table.label(results.table.target), "Rows")
    caption = "The target, with a normal curve of its mean and SD."
    yield Chart("target_distribution", caption, [panel], height=2.4)


def input_scatter(results: Results) -> Iterator[Exhibit]:
    frame, remark = _drawn(results)
    scaled, target, panels = min_max(frame), results.table.target, []
    for name, column in scaled.items():
        draw = partial(marks.density, x=column.to_numpy(), y=scaled[target].to_numpy())
        panels.append(Panel(draw, f"{name}, normalised", f"{target}, normalised"))
    caption = f"The target against each column, both normalised; brighter where rows crowd.{remark}"
    yield Chart("input_scatter", caption, panels, 4, 1.6)


def profiles(results: Results) -> Iterator[Exhibit]:
    """The mean of one column against another, for each profile that the study asks for."""
    table, frame = results.table, _numbers(results)
    for profile in results.study.profiles:
        wanted = [profile.x, profile.y, *filter(None, [profile.by])]
        found = [name for typed in wanted if (name := match(typed, list(frame)))]
        if len(found) < len(wanted):
            continue
        x, y, *by = found
        parts = {"": frame}
        if by:
            parts = {f"{table.label(by[0])} {key:g}": rows for key, rows in frame.groupby(by[0])}
        if len(parts) > MOST_DRAWN:
            continue
        looks, lines = styles(parts) if by else {}, []
        for name, rows in parts.items():
            means, look = rows.groupby(x)[y].mean(), looks.get(name, PLAIN)
            lines.append(marks.Curve(means.index, means.to_numpy(), look, is_data=True))
        panel = Panel(partial(marks.curves, lines=lines), table.label(x), table.label(y))
        caption = f"Mean {y} by {listing([x, *by])}."
        yield Chart(f"profile_{slug(y)}_{slug(x)}", caption, [panel], height=2.8, legend=looks)


def correlation(results: Results) -> Iterator[Exhibit]:
    frame, remark = _drawn(results)
    whole = _named(_numbers(results).corr(), "column")
    yield Tabular("correlation", "Pearson correlation between the columns.", whole, on_page=False)
    panel = Panel(partial(_signed_map, table=frame.corr(), label="Pearson correlation"))
    height = 1.6 + 0.26 * frame.shape[1]
    yield Chart("correlation", f"Correlation matrix.{remark}", [panel], height=height)


def cosine(results: Results) -> Iterator[Exhibit]:
    """How closely each input follows the target, by cosine amplitude."""
    frame, target = _numbers(results), results.table.target
    normalise = results.study.cosine.normalise
    strength = cosine_amplitude(frame.drop(columns=target), frame[target], normalise)
    if strength.empty:
        return
    caption = "Cosine amplitude of each input with the target, over all rows, both "
    caption += "normalised." if normalise else "in their own units."
    table = strength.to_frame("cosine_amplitude")
    table["rank"] = strength.rank(method="min", ascending=False)
    scale = "normalised" if normalise else "original"
    yield Tabular("cosine_amplitude", caption, _named(table, "input"), scale=scale)
    shown = strength.head(MOST_DRAWN)
    panel = Panel(partial(marks.bars, values=shown), "Cosine amplitude")
    yield Chart("cosine_amplitude", caption, [panel], height=marks.rows_height(len(shown)))


def cases(results: Results) -> Iterator[Exhibit]:
    if list(results.study.cases) == ["all"]:
        return
    rows = []
    for case in results.cases:
        for inputs, count in input_sets(results, case).most_common():
            rows.append({"case": case, "inputs": ", ".join(inputs), "splits": count})
    caption = "The inputs of each case."
    if results.study.rules.learns_from == "training":
        caption += " They are ranked on each split's training rows."
    yield Tabular("cases", caption, tidy(results, pd.DataFrame(rows)))


def components(results: Results) -> Iterator[Exhibit]:
    """The principal components of the inputs: their variances, statistics and loadings."""
    inputs = _numbers(results).drop(columns=results.table.target)
    if inputs.shape[1] < 2:
        return
    X = inputs.fillna(inputs.median()).to_numpy()
    found = Components.of(X)
    numbers = np.arange(1, len(found.variances) + 1)
    names = [f"PC{k}" for k in numbers]
    share = 100 * found.variances / found.variances.sum()
    steps = results.study.preprocess
    kept = names[: found.kept(steps.components or len(names))]
    summary = pd.DataFrame({"component": names, "SD": np.sqrt(found.variances)})
    summary["variance (%)"], summary["cumulative (%)"] = share, share.cumsum()
    caption = "Principal components of the standardised inputs, over all rows."
    if steps.reduction == "pca":
        caption += f" The first {len(kept)} are kept."
    else:
        caption += f" The models use {TITLES[steps.reduction]} components instead."
    standardised = partial(Tabular, scale="standardised")
    yield standardised("components", caption, summary)
    scores = pd.DataFrame(found.scores(X), columns=names)[kept].assign(target=results.observed)
    described = describe(scores, "target").drop(index="target", columns=["n", "mean", "IQR"])
    caption = "Statistics of the kept components of the standardised inputs; each has mean 0."
    yield standardised("component_statistics", caption, _named(described, "component"))
    loadings = pd.DataFrame(found.loadings, inputs.columns, names)[kept]
    caption = "Loadings of the kept components on the standardised inputs."
    yield standardised("loadings", caption, _named(loadings, "input"))

    labels, panels = ("Eigenvalue", "Share of variance (%)", "Cumulative share (%)"), []
    for label, values in zip(labels, (found.variances, share, share.cumsum()), strict=True):
        line = marks.Curve(numbers, values, is_data=True)
        panels.append(Panel(partial(marks.curves, lines=[line], whole_x=True), "Component", label))
    yield Chart("scree", "Scree plot of the principal components.", panels)
    panel = Panel(partial(_signed_map, table=loadings.head(MOST_DRAWN), label="Loading"))
    height = marks.rows_height(min(len(loadings), MOST_DRAWN))
    yield Chart("loadings", "Loadings of the components that are kept.", [panel], height=height)
