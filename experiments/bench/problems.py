"""The tables and budgets that both sides of each benchmark share. Needs only NumPy."""

from pathlib import Path

import numpy as np

DATASETS = Path(__file__).resolve().parents[2] / "datasets"
Row = tuple[str, str, str, str]  # the work, ours, the other side, the ratio
HIDDEN, AGENTS, ITERATIONS = 18, 50, 500
ANN_AGENTS, ANN_GENERATIONS = 150, 100
# Agents and iterations, by table and rows.
SVR_BUDGETS = {("slump", 77): (20, 50), ("concrete", 300): (10, 20), ("concrete", 824): (10, 20)}
FOREST_AGENTS, FOREST_ITERATIONS, FOREST_FOLDS = 8, 8, 3


def _scaled(name: str, columns: list[int], rows: int) -> tuple[np.ndarray, np.ndarray]:
    table = np.loadtxt(DATASETS / name, delimiter=",", skiprows=1, usecols=columns)
    table = np.random.default_rng(0).permutation((table - table.min(0)) / np.ptp(table, axis=0))
    return np.ascontiguousarray(table[:rows, :-1]), table[:rows, -1].copy()


def elm_table(rows: int = 289, inputs: int = 5) -> tuple[np.ndarray, np.ndarray]:
    """Every row differs. Real tables repeat mixes, which our kernel merges and so runs faster."""
    rng = np.random.default_rng(0)
    X = rng.random((rows, inputs))
    signal = np.sin(np.pi * X[:, 0] * X[:, 1]) + 2 * (X[:, 2] - 0.5) ** 2 + X[:, 3] + X[:, 4] / 2
    y = signal + 0.1 * rng.normal(size=rows)
    return X, (y - y.min()) / np.ptp(y)


def ann_table() -> tuple[np.ndarray, np.ndarray]:
    X, y = _scaled("eggshell_synthetic.csv", [1, 2, 3, 4, 5], 67)
    return 2 * X - 1, 2 * y - 1


def real_table(name: str, rows: int) -> tuple[np.ndarray, np.ndarray]:
    columns = {"slump": [1, 2, 3, 4, 5, 6, 7, 10], "concrete": list(range(9))}
    return _scaled(f"{name}.csv", columns[name], rows)


def forest_tables() -> dict[str, tuple[np.ndarray, np.ndarray]]:
    return {"slump": real_table("slump", 77), "concrete": real_table("concrete", 824)}


def rmse(errors: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(errors))))
