"""Prints how long ELM-GWO takes, by names that every release has."""

from timeit import repeat

import problems

from repro import HybridELM

if __name__ == "__main__":
    X, y = problems.elm_table()
    budget = {"population": problems.AGENTS, "iterations": problems.ITERATIONS}
    model = HybridELM(hidden=problems.HIDDEN, alpha=0, random_state=0, scale=False, **budget)
    print(min(repeat(lambda: model.fit(X, y), number=1, repeat=10)))
