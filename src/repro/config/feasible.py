"""Whether a study can be run on its table, found out before any work."""

from importlib.util import find_spec

import numpy as np

from repro.config.schema import Backend, Model, Split, Study
from repro.data.names import match
from repro.data.split import fold_numbers, holdout
from repro.data.table import Table
from repro.errors import InputError, unknown
from repro.models.registry import estimator_class

_FEWEST_TRAINING_ROWS, _FEWEST_TRAINING_GROUPS = 5, 3


def split_groups(split: Split, table: Table) -> np.ndarray:
    return np.array(table.groups) if split.grouped else np.arange(len(table))


def held_out(split: Split, table: Table, seed: int, fold: int) -> np.ndarray:
    """A mask of the test rows. All models share it, so that comparisons are paired."""
    groups = split_groups(split, table)
    if split.folds:
        return fold_numbers(groups, split.folds, seed) == fold
    if split.test_share:
        return holdout(groups, split.test_share, seed)
    return np.isin(np.arange(len(table)), table.test_rows or [])


def too_large(model: Model, rows: int, default_limits: dict[str, int]) -> str | None:
    """Why the model is left out of a table with this many rows, if it is."""
    estimator = estimator_class(model.family, bool(model.optimizer))
    if estimator.most_rows and rows > estimator.most_rows:
        return f"it cannot scale to {rows:,} rows (its limit is {estimator.most_rows:,})"
    if rows > default_limits.get(model.family, rows):
        limit = default_limits[model.family]
        return f"it is slow above {limit} rows; name it in models= to run it all the same"
    return None


def check_feasible(study: Study, table: Table) -> None:
    _check_splits(study, table)
    for case in study.cases.values():
        for name in case.inputs or []:
            if not match(name, table.inputs):
                raise unknown("input of a case", name, table.inputs)
    if "shap" in study.analyses:
        require("shap", "shap", "The shap analysis")
    check_backend(study.backend)


def check_backend(backend: Backend) -> None:
    if backend.name == "dask":
        require("distributed", "dask", "backend=dask")


def require(module: str, extra: str, feature: str) -> None:
    try:
        found = find_spec(module)
    except ModuleNotFoundError:
        found = None
    if found is None:
        raise InputError(
            f'{feature} needs an extra. In the checkout, run: pip install ".[{extra}]"'
        )


def _check_splits(study: Study, table: Table) -> None:
    groups = split_groups(study.split, table)
    count = len(np.unique(groups))
    units = f"{count} groups ({table.grouping})" if study.split.grouped else f"{count} rows"
    if study.split.folds and study.split.folds > count:
        raise InputError(f"split.folds={study.split.folds} is more than the table's {units}.")
    neighbours = [
        model.settings_for(case).get("neighbours", 0)
        for model in study.models.values()
        for case in study.cases
    ]
    for seed in study.seed_numbers[:100]:
        for fold in range(study.split.folds or 1):
            training = ~held_out(study.split, table, seed, fold)
            rows, left = training.sum(), len(np.unique(groups[training]))
            if training.all():
                raise InputError("The split leaves no test rows.")
            if rows < _FEWEST_TRAINING_ROWS or left < _FEWEST_TRAINING_GROUPS:
                raise InputError(
                    f"Too few rows to train on: of the table's {units}, the split leaves {left}."
                )
            if max(neighbours) > rows:
                raise InputError(
                    f"model.neighbours={max(neighbours)} is more than the {rows} training rows."
                )
