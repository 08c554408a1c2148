"""Which differences in test RMSE are more than the luck of the split."""

import numpy as np
import pandas as pd

from repro.analysis.results import Entry, Results, of_entry
from repro.analysis.significance import (
    LEVEL,
    Difference,
    corrected_t_test,
    fixed_split_test,
    holm,
    paired,
)

BEST, MEAN, RANDOM = "best model", "training mean", "random search"
_COLUMNS = ["case", "question", "model", "against", "difference", "low", "high", "p"]


def comparisons(results: Results) -> pd.DataFrame:
    """`difference` is the model's RMSE less the other's. Holm adjusts within each question."""
    rows = []
    for case in results.cases:
        models = [model for own, model in results.leaders if own == case]
        questions = {
            BEST: [(model, models[0]) for model in models],
            MEAN: [(model, "MEAN") for model in models],
            RANDOM: [
                (model, f"{spec.family.upper()}-RANDOM")
                for model in models
                if (spec := results.study.models[model]).optimizer
            ],
        }
        for question, pairs in questions.items():
            for model, against in pairs:
                if against != model and against in models:
                    found = _difference(results, (case, model), (case, against))
                    rows.append(
                        (case, question, model, against, found.mean, found.low, found.high, found.p)
                    )
    table = pd.DataFrame(rows, columns=_COLUMNS).astype({"p": float, "difference": float})
    table["p_holm"] = table.groupby(["case", "question"])["p"].transform(
        lambda p: holm(p.to_numpy())
    )
    outcomes = {
        "too few seeds": table["p"].isna(),
        "cannot be told apart": ~(table["p_holm"] < LEVEL),
        "better": table["difference"] < 0,
    }
    return table.assign(outcome=np.select([*outcomes.values()], [*outcomes], "worse"))


def _difference(results: Results, first: Entry, second: Entry) -> Difference:
    if results.study.split.kind != "column":
        gaps = paired(of_entry(results.test_rmse, first), of_entry(results.test_rmse, second))
        return corrected_t_test(gaps, results.test_over_train)
    errors = [
        {
            fit.trial.seed: results.sample(fit, "test", "original").error
            for fit in results.by_entry[entry]
        }
        for entry in (first, second)
    ]
    seeds = [seed for seed in errors[0] if seed in errors[1]]
    if not seeds:
        return Difference(np.nan)
    ours, theirs = (np.array([by_seed[seed] for seed in seeds]) for by_seed in errors)
    return fixed_split_test(
        ours, theirs, np.array(results.table.groups)[results.fits[0].rows("test")]
    )
