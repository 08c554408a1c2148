"""XGBoost, on one thread of the processor."""

import json
from typing import Any

import numpy as np

from repro.models import Integer, Real, Rows, Space
from repro.models.library import Borrowed
from repro.models.trees import Forest, Tree
from repro.settings import Count, Folds, NonNegative, Portion, Positive, Trees, setting


class XGBoost(Borrowed):
    name = "xgb"
    title = "XGBoost"
    reference = "Chen and Guestrin 2016"
    library = "xgboost"
    ranges = Space(
        trees=Integer(50, 400, log=True),
        depth=Integer(2, 7),
        leaf=Integer(1, 10, log=True),
        shrinkage=Real(0.03, 0.3, log=True),
        subsample=Real(0.5, 1),
    )
    budget = (8, 6)
    smoke = {"trees": 10}

    trees: Trees = setting(100, "how many trees")
    depth: Count = setting(6, "the most splits from root to leaf")
    leaf: Count = setting(1, "the fewest rows in a leaf: min_child_weight")
    shrinkage: Positive = setting(0.3, "the learning rate")
    subsample: Portion = setting(1.0, "the share of the rows that each tree sees")
    features: Portion = setting(1.0, "the share of the inputs that each tree sees")
    l1: NonNegative = setting(0.0, "the lasso term on the leaves: reg_alpha")
    l2: NonNegative = setting(1.0, "the ridge term on the leaves: reg_lambda")
    gain: NonNegative = setting(0.0, "the least that a split must gain: gamma")
    folds: Folds = setting(3, "cross-validation folds within the training rows")

    def estimator(self, rows: Rows, seed: int) -> Any:
        from xgboost import XGBRegressor

        return XGBRegressor(
            n_estimators=self.trees,
            max_depth=self.depth,
            min_child_weight=self.leaf,
            learning_rate=self.shrinkage,
            subsample=self.subsample,
            colsample_bytree=self.features,
            reg_alpha=self.l1,
            reg_lambda=self.l2,
            gamma=self.gain,
            random_state=seed,
            n_jobs=1,
        )

    def form_of(self, model: Any) -> Forest:
        booster = json.loads(model.get_booster().save_raw("json"))["learner"]["gradient_booster"]
        return Forest.of(map(_nodes, booster["model"]["trees"]), offset=model.intercept_.item())


def _nodes(tree: dict[str, Any]) -> Tree:
    numbers, left = np.array(tree["split_conditions"], np.float32), np.array(tree["left_children"])
    # XGBoost sends a row left if it is below the threshold, and a `Forest` if it is not above.
    numbers = np.where(left < 0, numbers, np.nextafter(numbers, np.float32(-np.inf)))
    return tree["split_indices"], numbers, left, tree["right_children"]
