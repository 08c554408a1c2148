"""Scores, ranks and tests of the models."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import pandas as pd

from repro.analysis import scores
from repro.analysis.comparison import BEST, RANDOM, comparisons, is_tested
from repro.analysis.results import ENTRY, Results, of_entry, over_seeds
from repro.metrics import unambiguous
from repro.report.analyses.panels import case_title, looks, model_bars
from repro.report.exhibits import Chart, Exhibit, Panel, Tabular
from repro.report.figures import marks
from repro.report.figures.heat_map import heat_map
from repro.report.numbers import number, plus_minus
from repro.report.text import (
    axis_label,
    folds_remark,
    in_units,
    metric_label,
    on_scale,
    scale_phrase,
    subset_phrase,
    tidy,
)
from repro.wording import counted


def _with_sd(results: Results, table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    joined = {
        metric_label(results, n): [*map(plus_minus, table[n], table[f"{n}_sd"])] for n in names
    }
    return pd.DataFrame(joined, index=table.index).join(table.filter(["seeds", "folds"]))


def _meaning(results: Results, score_of_fit: str) -> str:
    if unambiguous(score_of_fit, results.study.metrics.r2) == "CC2":
        return f"{score_of_fit} is squared correlation."
    return f"{score_of_fit} is the coefficient of determination."


def main_table(results: Results) -> Tabular:
    """Test RMSE with its spread, one score of fit and the total rank score; best first."""
    fit, keys = results.study.fit_score, ["mean", "sd", "median", "won"]
    errors = scores.spread(results, "test", ["RMSE"]).droplevel("metric")
    totals = scores.total_score(scores.ranking(results)).query("subset == 'test'").set_index(ENTRY)
    table = (
        errors[keys]
        .add_prefix("RMSE_")
        .assign(
            **{fit: over_seeds(results.scores([fit], "test"))[fit]},
            total_score=totals["total_score"],
            seeds=errors["seeds"],
        )
    )
    table = table.loc[sorted(results.leaders, key=lambda entry: results.cases.index(entry[0]))]
    view = pd.DataFrame(
        {
            metric_label(results, "RMSE"): [*map(plus_minus, table["RMSE_mean"], table["RMSE_sd"])],
            "median": table["RMSE_median"],
            "seeds won": [f"{share:.0%}" for share in table["RMSE_won"]],
            fit: table[fit].map("{:z.4f}".format).replace("nan", "undefined"),
            "rank score": table["total_score"],
            "seeds": table["seeds"],
        }
    )
    caption = (
        f"Test scores: mean ± SD over {counted(results.study.seeds, 'seed')}."
        f"{folds_remark(results, 'test')} {_meaning(results, fit)}"
    )
    return on_scale(results, "summary", caption, table.reset_index(), view.reset_index())


def summary(results: Results) -> Iterator[Exhibit]:
    yield main_table(results)


def over_the_seeds(results: Results) -> Iterator[Exhibit]:
    """The first figure: the best case's models, best first."""
    case, errors = results.leaders[0][0], results.scores(["RMSE"], "test")["RMSE"]
    models = [model for own, model in results.leaders if own == case]
    samples = {model: of_entry(errors, (case, model)).to_numpy() for model in models}
    draw = partial(marks.boxes, samples=samples, styles=[*looks(results, models).values()])
    panel = Panel(draw, f"Test {axis_label(results, 'RMSE')}", title=case_title(results, case))
    caption = f"Test RMSE over {counted(results.study.seeds, 'seed')}, best model first."
    height = max(1.5, marks.rows_height(len(models)))
    yield Chart("scores_over_seeds", caption, [panel], height=height, share=0.5)


def score_boxes(results: Results) -> Iterator[Exhibit]:
    scores, panels = results.scores(results.study.metrics.names, "test"), []
    for case, name in product(results.cases, scores):
        samples = {m: of_entry(scores[name], (case, m)).to_numpy() for m in results.models(case)}
        draw = partial(marks.boxes, samples=samples, styles=[*looks(results, samples).values()])
        panels.append(Panel(draw, axis_label(results, name), title=case_title(results, case)))
    caption = "Each test score over the seeds: its median, its quartiles and its range."
    yield Chart("score_boxes", caption, panels, 2, marks.rows_height(len(results.study.models)))


def with_ranks(results: Results, table: Tabular) -> Tabular:
    """A table of one subset's scores, with each mean beside its rank score."""
    subset, names = table.name.removeprefix("scores_"), results.study.metrics.names
    if subset not in results.study.metrics.subsets:
        return table
    ranks = scores.ranking(results).query("subset == @subset")
    totals, means = scores.total_score(ranks).set_index(ENTRY), table.frame.set_index(ENTRY)
    ranks = ranks.set_index(ENTRY).loc[means.index]
    view = pd.DataFrame(
        {n: means[n].map(number) + ranks[n].map(" ({:.0f})".format) for n in names}
        | {"total score": totals["total_score"], "rank": totals["rank"]}
    )
    caption = (
        f"Mean scores on {subset_phrase(subset)}, each with its rank score in brackets: the best "
        "of k models gets k."
    )
    return on_scale(results, table.name, caption, table.frame, view.loc[means.index].reset_index())


def score_tables(results: Results) -> Iterator[Exhibit]:
    metrics = results.study.metrics
    remark = f" {_meaning(results, 'R2')}" if "R2" in metrics.names else ""
    caption = f"Mean and SD over seeds of every score. Each row names its scale.{remark}"
    yield Tabular("scores", caption, scores.scores(results), on_page=False)
    for subset in metrics.subsets:
        table = scores.mean_and_sd(results, metrics.names, subset)
        view = _with_sd(results, table, metrics.names).reset_index()
        caption = (
            f"Scores on {subset_phrase(subset)}: mean ± SD over seeds."
            f"{folds_remark(results, subset)}{remark}"
        )
        yield on_scale(results, f"scores_{subset}", caption, table.reset_index(), view)
    caption = "Spread of every score over seeds, and the share of seeds won."
    yield on_scale(results, "score_spread", caption, scores.score_spread(results), on_page=False)


def fold_tables(results: Results) -> Iterator[Exhibit]:
    if not results.pools:
        return
    names, each = results.study.metrics.names, scores.by_fold(results)
    values = each.set_index(ENTRY)[names]
    table = over_seeds(values).join(over_seeds(values, "std").add_suffix("_sd"))
    table["folds"] = values.groupby(ENTRY).size()
    caption = (
        "Test scores of single folds: mean ± SD over the folds of all seeds. A small fold's score "
        "can be far from the pooled one, which is the one to report."
    )
    view = _with_sd(results, table, names).reset_index()
    yield on_scale(results, "scores_folds", caption, table.reset_index(), view)
    yield on_scale(results, "scores_by_fold", "Test scores of each fold.", each, on_page=False)


def rank_tables(results: Results) -> Iterator[Exhibit]:
    ranks = scores.ranking(results)
    totals = scores.total_score(ranks)
    caption = (
        "Rank score of each mean: the best of k models gets k, ties share, and undefined is last."
    )
    view = ranks.assign(total=totals["total_score"], rank=totals["rank"])
    yield on_scale(results, "ranking", caption, ranks, view)
    yield on_scale(
        results, "total_score", "Sum of the rank scores, and its rank.", totals, on_page=False
    )


def top_three(results: Results) -> Iterator[Exhibit]:
    table = scores.top_three(results)
    places = table.assign(
        text=[f"{m} ({v:.4g})" for m, v in zip(table["model"], table["value"], strict=True)]
    )
    keys = ["case", "subset", "metric"]
    view = (
        places.groupby(keys, sort=False)["text"].agg(", ".join).rename("best first").reset_index()
    )
    yield on_scale(results, "top_three", "The three best models by mean R2 and RMSE.", table, view)


def accuracy(results: Results) -> Iterator[Exhibit]:
    rule = "a score as a percentage of its ideal, and an error as 100(1 − |error|)"
    tables = {}
    for subset in ("train", "test"):
        tables[subset] = table = over_seeds(
            scores.accuracy(results, results.study.metrics.names, subset)
        )
        ends = (max(0.0, table.min().min()), 100.0)
        panels = [
            Panel(
                partial(heat_map, table=table.xs(case), label="Accuracy (%)", ends=ends),
                title=case_title(results, case),
            )
            for case in results.cases
        ]
        caption = f"Index scoring on {subset_phrase(subset)}: {rule}, {scale_phrase('normalised')}."
        yield Chart(
            f"accuracy_{subset}",
            caption,
            panels,
            1,
            marks.rows_height(len(results.study.models)) - 0.2,
        )
    whole = pd.concat(tables, names=["subset"]).reorder_levels([*ENTRY, "subset"]).reset_index()
    yield on_scale(
        results, "accuracy", f"Accuracy (%): {rule}.", whole, scale="normalised", on_page=False
    )


def performance_score(results: Results) -> Iterator[Exhibit]:
    values = scores.performance_score(results)
    table = pd.DataFrame({"PS": over_seeds(values), "PS_sd": over_seeds(values, "std")})
    table["rank"] = table.groupby("case")["PS"].rank(
        method="min", ascending=False, na_option="bottom"
    )
    caption = (
        "Performance score, ideally 1: PFI over all rows, divided by AdjR2/R2 summed over "
        "training and test."
    )
    yield on_scale(results, "performance_score", caption, table.reset_index(), scale="normalised")
    sd = table["PS_sd"].fillna(0)
    ends = pd.DataFrame({"middle": table["PS"], "low": table["PS"] - sd, "high": table["PS"] + sd})
    panels = []
    for case in results.cases:
        draw = partial(
            marks.intervals,
            table=ends.xs(case),
            styles=[*looks(results, results.models(case)).values()],
        )
        panels.append(Panel(draw, "Performance score", title=case_title(results, case)))
    height = marks.rows_height(len(results.study.models))
    yield Chart(
        "performance_score", "Performance score: mean ± SD over seeds.", panels, height=height
    )


def wcb(results: Results) -> Iterator[Exhibit]:
    table = scores.wcb(results)
    view = table[table["scale"] == results.study.metrics.scale]
    caption = (
        "Uncertainty of the mean absolute test error. WCB is the width of the MAE's 95% "
        "confidence interval, lb to ub; it is not a band that holds 95% of errors. Each row names "
        "its scale."
    )
    yield Tabular(
        "wcb", caption, table, tidy(results, view), on_page="uncertainty" in results.study.analyses
    )


def uncertainty(results: Results) -> Iterator[Exhibit]:
    scale = results.study.metrics.scale
    table = scores.wcb(results).set_index(["scale", *ENTRY]).xs(scale)
    errors = model_bars(
        results, "", "", in_units(results, "MAE ± ME", scale), table["MAE"], table["ME"]
    )
    widths = model_bars(results, "", "", in_units(results, "WCB", scale), table["WCB"])
    caption = "Mean absolute test error with its 95% margin, and the width of that interval."
    columns = max(2, min(3, len(errors.panels)))
    yield Chart("uncertainty", caption, errors.panels + widths.panels, columns, errors.height)


def comparison(results: Results) -> Iterator[Exhibit]:
    if not is_tested(results) or (table := comparisons(results)).empty:
        return
    label = in_units(results, "Difference in test RMSE")
    caption = (
        f"{label}: the model's less the other's, with its 95% interval. The interval is for one "
        "comparison; the outcome follows the p-value after Holm's adjustment within each "
        "question."
    ) + " Each pair is compared on the seeds that both finished." * bool(results.failures)
    view = table.assign(**{p: table[p].map(_p_value) for p in ("p", "p_holm")})
    yield on_scale(results, "comparison", caption, table, view, "original", blank="")
    panels = []
    for (case, question), rows in table[table["question"].isin([BEST, RANDOM])].groupby(
        ["case", "question"], sort=False
    ):
        ends = rows.set_index("model").rename(columns={"difference": "middle"})[
            ["middle", "low", "high"]
        ]
        draw = partial(
            marks.intervals, table=ends, styles=[*looks(results, ends.index).values()], line_at=0
        )
        against = rows["against"].iloc[0] if question == BEST else RANDOM
        panels.append(Panel(draw, label, title=case_title(results, case, f"against {against}")))
    caption = (
        "Differences in test RMSE with 95% intervals that allow for shared rows. Right of 0 is "
        "worse."
    )
    yield Chart("comparison", caption, panels, 2, marks.rows_height(len(results.study.models)))


def _p_value(p: float) -> str:
    return "" if pd.isna(p) else "<0.001" if p < 0.001 else f"{p:.3f}"
