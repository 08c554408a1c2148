"""Tables and figures of the data itself."""

from collections import Counter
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
from repro.report.text import tidy
from repro.wording import listing

MOST_DRAWN = 24
_FEWEST_FOR_CORRELATION = 4


def _numbers(results: Results) -> pd.DataFrame:
    return results.table.frame[[*results.table.numeric_inputs, results.table.target]]


def _drawn(results: Results) -> tuple[pd.DataFrame, str]:
    """As many columns as a page holds, and a remark if that is not all."""
    frame, target = _numbers(results), results.table.target
    if frame.shape[1] <= MOST_DRAWN:
        return frame, ""
    strongest = frame.corrwith(frame[target]).abs().nlargest(MOST_DRAWN).index
    return frame.loc[
        :, frame.columns.isin(strongest)
    ], f" Only the {MOST_DRAWN - 1} inputs most correlated with the target are drawn."


def _named(frame: pd.DataFrame, heading: str) -> pd.DataFrame:
    return frame.reset_index(names=heading, allow_duplicates=True)


def left_out(results: Results) -> Iterator[Exhibit]:
    rows = [asdict(omission) for omission in results.table.omissions]
    rows += [
        {"kind": "model", "what": name, "reason": why, "count": 1}
        for name, why in results.study.left_out.items()
    ]
    if rows:
        yield Tabular(
            "left_out",
            "What was left out, and why. Row numbers are the sheet's own.",
            pd.DataFrame(rows),
        )


def statistics(results: Results) -> Iterator[Exhibit]:
    table = describe(_numbers(results), results.table.target).rename(index=results.table.label)
    caption = (
        "Descriptive statistics, in each column's own units. SD and variance divide by n − 1, "
        "kurtosis is in excess of the normal, and correlation is with the target."
    )
    yield Tabular("statistics", caption, _named(table, "column"), scale="original")


def mixes(results: Results) -> Iterator[Exhibit]:
    table = results.table
    groups = table.frame[table.inputs].groupby(np.array(table.groups))
    fixed = [name for name in table.inputs if groups[name].nunique().max() <= 1]
    designs = groups[fixed].first().rename(columns=table.label)
    designs.insert(0, "rows", groups.size(), allow_duplicates=True)
    yield Tabular(
        "mixes",
        "Each group of rows, with the inputs that are fixed within it, in their own units.",
        _named(designs, "group"),
        scale="original",
    )


def by_category(results: Results) -> Iterator[Exhibit]:
    table = results.table
    if not (column := match(results.study.dataset.category or "", list(table.frame))):
        return
    parts = {
        name: describe(rows, table.target)
        for name, rows in _numbers(results).groupby(table.frame[column])
    }
    whole = pd.concat(parts, names=["category", "column"])
    ranges = whole[["n", "min", "mean", "max"]].rename(index=table.label, level="column")
    caption = f"Range and mean by {column}, in each column's own units."
    yield Tabular("statistics_by_category", caption, ranges.reset_index(), scale="original")
    enough = {
        name: part["correlation"].where(part["n"] >= _FEWEST_FOR_CORRELATION)
        for name, part in parts.items()
    }
    overall = describe(_numbers(results), table.target)["correlation"].rename("all rows")
    correlations = pd.concat([pd.DataFrame(enough), overall], axis=1).drop(table.target)
    caption = (
        f"Correlation with {table.target} by {column}; undefined for fewer than "
        f"{_FEWEST_FOR_CORRELATION} rows."
    )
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
        panels = [
            Panel(partial(marks.boxes, samples=samples), "Input, normalised"),
            Panel(partial(marks.bars, values=ranges), "Interquartile range, normalised"),
        ]
        yield Chart(
            "input_spread",
            f"Spread of the inputs.{remark}",
            panels,
            2,
            marks.rows_height(len(samples)),
        )


def target_distribution(results: Results) -> Iterator[Exhibit]:
    draw = partial(marks.histogram, values=results.observed, normal=True)
    panel = Panel(draw, results.table.label(results.table.target), "Rows")
    yield Chart(
        "target_distribution",
        "The target, with a normal curve of its mean and SD.",
        [panel],
        height=2.4,
    )


def input_scatter(results: Results) -> Iterator[Exhibit]:
    frame, remark = _drawn(results)
    scaled, target = min_max(frame), results.table.target
    panels = [
        Panel(
            partial(marks.density, x=column.to_numpy(), y=scaled[target].to_numpy()),
            f"{name}, normalised",
            f"{target}, normalised",
        )
        for name, column in scaled.items()
    ]
    caption = f"The target against each column, both normalised; brighter where rows crowd.{remark}"
    yield Chart("input_scatter", caption, panels, 4, 1.6)


def profiles(results: Results) -> Iterator[Exhibit]:
    table, frame = results.table, _numbers(results)
    for profile in results.study.profiles:
        wanted = [profile.x, profile.y, *filter(None, [profile.by])]
        found = [name for typed in wanted if (name := match(typed, list(frame)))]
        if len(found) < len(wanted):
            continue
        x, y, *by = found
        parts = (
            {f"{table.label(by[0])} {key:g}": rows for key, rows in frame.groupby(by[0])}
            if by
            else {"": frame}
        )
        if len(parts) > MOST_DRAWN:
            continue
        looks = styles(parts) if by else {}
        means = {name: rows.groupby(x)[y].mean() for name, rows in parts.items()}
        lines = [
            marks.Curve(m.index, m.to_numpy(), looks.get(name, PLAIN), is_data=True)
            for name, m in means.items()
        ]
        panel = Panel(partial(marks.curves, lines=lines), table.label(x), table.label(y))
        yield Chart(
            f"profile_{slug(y)}_{slug(x)}",
            f"Mean {y} by {listing([x, *by])}.",
            [panel],
            height=2.8,
            legend=looks,
        )


def correlation(results: Results) -> Iterator[Exhibit]:
    frame, remark = _drawn(results)
    whole = _named(_numbers(results).corr(), "column")
    yield Tabular("correlation", "Pearson correlation between the columns.", whole, on_page=False)
    draw = partial(
        heat_map,
        table=frame.corr(),
        label="Pearson correlation",
        colours="RdBu",
        ends=(-1, 1),
    )
    yield Chart(
        "correlation",
        f"Correlation matrix.{remark}",
        [Panel(draw)],
        height=1.6 + 0.26 * frame.shape[1],
    )


def cosine(results: Results) -> Iterator[Exhibit]:
    frame, target, normalise = (
        _numbers(results),
        results.table.target,
        results.study.cosine.normalise,
    )
    strength = cosine_amplitude(frame.drop(columns=target), frame[target], normalise)
    if strength.empty:
        return
    caption = (
        "Cosine amplitude of each input with the target, over all "
        f"rows, both {'normalised' if normalise else 'in their own units'}."
    )
    table = strength.to_frame("cosine_amplitude").assign(
        rank=strength.rank(method="min", ascending=False)
    )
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
        fits = results.by_entry[case, results.models(case)[0]]
        for inputs, count in Counter(tuple(fit.inputs) for fit in fits).most_common():
            rows.append({"case": case, "inputs": ", ".join(inputs), "splits": count})
    caption = "The inputs of each case." + " They are ranked on each split's training rows." * (
        results.study.rules.learns_from == "training"
    )
    yield Tabular("cases", caption, tidy(results, pd.DataFrame(rows)))


def components(results: Results) -> Iterator[Exhibit]:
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
    summary = {
        "component": names,
        "SD": np.sqrt(found.variances),
        "variance (%)": share,
        "cumulative (%)": share.cumsum(),
    }
    caption = "Principal components of the standardised inputs, over all rows. " + (
        f"The first {len(kept)} are kept."
        if steps.reduction == "pca"
        else f"The models use {TITLES[steps.reduction]} components instead."
    )
    yield Tabular("components", caption, pd.DataFrame(summary), scale="standardised")
    scores = pd.DataFrame(found.scores(X), columns=names)[kept].assign(target=results.observed)
    described = describe(scores, "target").drop(index="target", columns=["n", "mean", "IQR"])
    yield Tabular(
        "component_statistics",
        "Statistics of the kept components of the standardised inputs; each has mean 0.",
        _named(described, "component"),
        scale="standardised",
    )
    loadings = pd.DataFrame(found.loadings, inputs.columns, names)[kept]
    yield Tabular(
        "loadings",
        "Loadings of the kept components on the standardised inputs.",
        _named(loadings, "input"),
        scale="standardised",
    )
    series = {
        "Eigenvalue": found.variances,
        "Share of variance (%)": share,
        "Cumulative share (%)": share.cumsum(),
    }
    panels = [
        Panel(
            partial(marks.curves, lines=[marks.Curve(numbers, values, is_data=True)], whole_x=True),
            "Component",
            label,
        )
        for label, values in series.items()
    ]
    yield Chart("scree", "Scree plot of the principal components.", panels)
    draw = partial(
        heat_map,
        table=loadings.head(MOST_DRAWN),
        label="Loading",
        colours="RdBu",
        ends=(-1, 1),
    )
    yield Chart(
        "loadings",
        "Loadings of the components that are kept.",
        [Panel(draw)],
        height=marks.rows_height(min(len(loadings), MOST_DRAWN)),
    )
