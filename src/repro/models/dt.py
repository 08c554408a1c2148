"""One regression tree."""

from typing import Any

from repro.models import Integer, Rows, Space
from repro.models.library import Borrowed
from repro.models.trees import Forest, nodes_of
from repro.settings import Count, setting


class DecisionTree(Borrowed):
    name = "dt"
    title = "decision tree"
    reference = "Breiman et al. 1984"
    ranges = Space(depth=Integer(2, 20), leaf=Integer(1, 20, log=True))

    depth: Count | None = setting(None, "the most splits from root to leaf")
    leaf: Count = setting(1, "the fewest rows in a leaf")

    def estimator(self, rows: Rows, seed: int) -> Any:
        from sklearn.tree import DecisionTreeRegressor

        return DecisionTreeRegressor(
            max_depth=self.depth, min_samples_leaf=self.leaf, random_state=seed
        )

    def form_of(self, model: Any) -> Forest:
        return Forest.of([nodes_of(model.tree_)])
