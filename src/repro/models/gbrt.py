"""Gradient-boosted trees with exact thresholds: scikit-learn's GradientBoostingRegressor."""

from typing import Annotated, Any

from pydantic import Field

from repro.models import Integer, Real, Rows, Space
from repro.models.library import Borrowed
from repro.models.trees import Forest, nodes_of
from repro.settings import Count, Folds, Portion, Positive, Trees, Whole, setting


class ClassicBoosting(Borrowed):
    name = "gbrt"
    title = "classic gradient boosting"
    reference = "Friedman 2001"
    library = "sklearn.ensemble"
    ranges = Space(
        trees=Integer(30, 300, log=True),
        depth=Integer(2, 5),
        shrinkage=Real(0.05, 0.3, log=True),
        subsample=Real(0.5, 1),
    )
    budget = (6, 5)
    smoke = {"trees": 20}
    most_rows = 20_000

    trees: Trees = setting(100, "how many trees")
    depth: Count | None = setting(3, "the most splits from root to leaf")
    leaves: Annotated[Count, Field(ge=2)] | None = setting(None, "the most leaves in a tree")
    leaf: Count = setting(1, "the fewest rows in a leaf")
    shrinkage: Positive = setting(0.1, "the learning rate")
    subsample: Portion = setting(1.0, "the share of the rows that each tree sees")
    random_state: Annotated[Whole, Field(lt=2**32)] | None = setting(
        None, "a paper's own seed for scikit-learn, in place of the trial's"
    )
    folds: Folds = setting(3, "cross-validation folds within the training rows")

    def estimator(self, rows: Rows, seed: int) -> Any:
        from sklearn.ensemble import GradientBoostingRegressor

        return GradientBoostingRegressor(
            n_estimators=self.trees,
            max_depth=self.depth,
            max_leaf_nodes=self.leaves,
            min_samples_leaf=self.leaf,
            learning_rate=self.shrinkage,
            subsample=self.subsample,
            random_state=seed if self.random_state is None else self.random_state,
        )

    def form_of(self, model: Any) -> Forest:
        trees = [nodes_of(tree.tree_) for (tree,) in model.estimators_]
        return Forest.of(trees, self.shrinkage, model.init_.constant_.item())
