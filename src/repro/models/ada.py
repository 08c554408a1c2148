"""AdaBoost.R2: trees on samples that favour the hard rows, combined by a weighted median."""

from typing import Annotated, Any, Literal

from pydantic import Field

from repro.models import Integer, Real, Rows, Space
from repro.models.library import Borrowed
from repro.models.trees import Forest, nodes_of
from repro.settings import Count, Folds, Positive, Trees, setting


class AdaBoost(Borrowed):
    name = "ada"
    title = "adaptive boosting"
    reference = "Drucker 1997"
    ranges = Space(
        trees=Integer(10, 100, log=True), depth=Integer(2, 12), shrinkage=Real(0.05, 2, log=True)
    )
    budget = (6, 6)
    smoke = {"trees": 5}
    most_rows = 20_000

    trees: Trees = setting(50, "the most trees")
    depth: Count | None = setting(3, "the most splits from root to leaf")
    leaf: Count = setting(1, "the fewest rows in a leaf")
    split: Annotated[Count, Field(ge=2)] = setting(2, "the fewest rows in a node that is split")
    shrinkage: Positive = setting(1.0, "the learning rate")
    loss: Literal["linear", "square", "exponential"] = setting("linear", "how errors weight rows")
    folds: Folds = setting(3, "cross-validation folds within the training rows")

    def estimator(self, rows: Rows, seed: int) -> Any:
        from sklearn.ensemble import AdaBoostRegressor
        from sklearn.tree import DecisionTreeRegressor

        return AdaBoostRegressor(
            DecisionTreeRegressor(
                max_depth=self.depth, min_samples_leaf=self.leaf, min_samples_split=self.split
            ),
            n_estimators=self.trees,
            learning_rate=self.shrinkage,
            loss=self.loss,
            random_state=seed,
        )

    def form_of(self, model: Any) -> Forest:
        trees = [nodes_of(tree.tree_) for tree in model.estimators_]
        return Forest.of(trees, model.estimator_weights_[: len(trees)], median=True)
