"""Gradient-boosted trees on binned inputs, from scikit-learn."""

from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from repro.models.forms import Form
from repro.models.library import Borrowed
from repro.models.rows import Rows
from repro.models.space import Integer, Real, Space
from repro.models.trees import Forest
from repro.settings import Count, Folds, Positive, setting


class Boosting(Borrowed):
    name = "gb"
    title = "gradient boosting"
    reference = "Friedman 2001"
    citation = (
        "Friedman (2001). Greedy function approximation: a gradient boosting machine. Annals of "
        "Statistics 29(5), 1189–1232."
    )
    library = "sklearn.ensemble"
    ranges = Space(
        trees=Integer(30, 300, log=True),
        depth=Integer(2, 5),
        leaf=Integer(2, 20, log=True),
        shrinkage=Real(0.05, 0.3, log=True),
    )
    budget = (6, 5)
    smoke = {"trees": 20}

    trees: Count = setting(300, "how many trees")
    depth: Count = setting(4, "the most splits from root to leaf")
    leaf: Count = setting(5, "the fewest rows in a leaf")
    shrinkage: Positive = setting(0.05, "the learning rate")
    folds: Folds = setting(3, "of the training rows, for that validation")

    def estimator(self, rows: Rows, seed: int) -> Any:
        from sklearn.ensemble import HistGradientBoostingRegressor

        return HistGradientBoostingRegressor(
            max_iter=self.trees,
            max_depth=self.depth,
            max_leaf_nodes=None,  # scikit-learn's 31 would overrule the depth
            min_samples_leaf=self.leaf,
            learning_rate=self.shrinkage,
            early_stopping=False,
            random_state=seed,
        )

    def form_of(self, model: Any) -> Forest:
        # scikit-learn offers these trees by no public name. The contract test holds them to it.
        trees = [
            (
                nodes["feature_idx"],
                np.where(nodes["is_leaf"], nodes["value"], nodes["num_threshold"]),
                np.where(nodes["is_leaf"], -1, nodes["left"].astype(int)),
                nodes["right"].astype(int),
            )
            for (tree,) in model._predictors
            for nodes in [tree.nodes]
        ]
        return Forest.of(trees, offset=model._baseline_prediction.item(), single_precision=False)


class Refit(Form):
    """Format 1 stored no trees, only what grows them. They are grown as such a model is opened."""

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Forest:
        from sklearn.ensemble import HistGradientBoostingRegressor

        with threadpool_limits(1):
            model = HistGradientBoostingRegressor(**data["settings"]).fit(data["X"], data["y"])
        return Boosting().form_of(model)
