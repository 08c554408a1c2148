"""Runs with made-up predictions, and their scores by scikit-learn and SciPy."""

from dataclasses import replace

import numpy as np
import pandas as pd
import yaml
from helpers import keys_for, mixes
from scipy import stats
from sklearn import metrics

from repro.analysis.results import Results
from repro.config.resolve import build
from repro.config.typed import parse
from repro.report.exhibits import Chart, Tabular
from repro.study.fit import Fit, Trial

# The SD of each model's errors on training and on test rows. KNN fits best and tests badly.
NOISE = {
    "ELM-GWO": (2, 2.4),
    "ELM-RANDOM": (3, 4.5),
    "KNN": (0.5, 7),
    "GP": (1, 2),
    "MEAN": (11, 12),
}
MODELS, SEEDS, INPUTS = list(NOISE), range(6), 4


def made_up(folder, *words, noise=NOISE, paper=None):
    """A run whose predictions are the observations with noise. `paper` adds a paper file's keys."""
    keys = keys_for(mixes().assign(Set=["train"] * 60 + ["test"] * 30), folder / "t.csv")
    if paper is not None:
        own = {"dataset": {"path": "t.csv", "target": "fc"}, "models": MODELS}
        own["metrics"] = {"names": ["R2", "MAE"]}
        (folder / "p.yaml").write_text(yaml.safe_dump(own | paper))
        keys = [f"paper={folder}/p.yaml"]
    roster = [f"models=[{','.join(noise)}]", "seeds=6", "metrics.names=[R2,MAE]"]
    study, data = build(parse([*keys, *roster, *words]))
    table, rng, found = data.table, np.random.default_rng(1), []
    for model, (on_training, on_test) in noise.items():
        for seed in study.seed_numbers:
            for fold in range(study.split.folds or 1):
                test = study.split.subsets(table, seed, fold) == 2
                spread = np.where(test, on_test, on_training)
                fit = Fit(
                    Trial("all", model, seed, fold),
                    inputs=table.inputs,
                    tuned={"hidden": seed**2} if model == "ELM-GWO" else {},
                    seconds=seed + on_test,
                    subsets=2 * test.astype(np.int8),
                    predicted=table.observed + spread * rng.normal(0.2, 1, len(table)),
                    target_range=(10, 60),
                    history=np.array([9, 5, 2]) * (1 + seed**2),
                    evaluations=np.array([10, 20, 40]),
                    probes={"importance": {"Age": on_test + seed, "Sand": 0.1}},
                )
                found.append(fit)
    return Results(study, table, found)


def with_test_errors(run, **errors):
    """The run with only these models, whose test RMSE in each seed is as given."""
    chosen = [
        replace(fit, predicted=run.observed + errors[fit.trial.model][fit.trial.seed])
        for fit in run.fits
        if fit.trial.model in errors and fit.trial.seed < len(errors[fit.trial.model])
    ]
    return replace(run, fits=chosen)


def pairs(run, model, subset):
    """Observed and predicted values by seed, with a seed's folds laid end to end."""
    found = []
    for seed in SEEDS:
        own = [f for f in run.fits if (f.trial.model, f.trial.seed) == (model, seed)]
        keep = {"train": [0], "test": [2], "total": [0, 2]}[subset]
        parts = [np.array([run.observed, f.predicted])[:, np.isin(f.subsets, keep)] for f in own]
        found.append(np.hstack(parts))
    return found


def each(run, formula, model, subset="test"):
    return np.array([formula(*pair) for pair in pairs(run, model, subset)])


def means(run, formula, subset="test"):
    return pd.Series({model: each(run, formula, model, subset).mean() for model in MODELS})


def r2(observed, predicted):
    return ns(observed, predicted)


def pearson(observed, predicted):
    return stats.pearsonr(observed, predicted)[0]


rmse, mae, ns = metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score


def table_of(analysis, run, name=None):
    made = [e for e in analysis(run) if isinstance(e, Tabular) and name in (None, e.name)]
    return made[0].labelled


def drawn(analysis, run, name):
    """What each panel is given to draw."""
    (chart,) = [e for e in analysis(run) if isinstance(e, Chart) and e.name == name]
    return {panel.title: panel.draw.keywords for panel in chart.panels}


def by_model(table, query="model == model"):
    return table.query(query).set_index("model").loc[MODELS]
