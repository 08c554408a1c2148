"""Any set of regression trees as arrays of nodes, and what forests of bagged trees share."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from repro.models import Form, Integer, Real, Rows, Space
from repro.models.forms import in_blocks
from repro.models.grown import KEEP_DIRECTIONS, OF_A_FOREST, Criterion, Grown
from repro.models.leaves import leaves_of
from repro.models.library import passed, seed_from
from repro.settings import Folds, Portion, Trees, setting
from repro.steps import Steps, Term, term, vector

# By node: the column that it tests, its threshold or a leaf's value, and its children. A leaf has
# none, which is -1. A row goes left if it is not above the threshold.
Tree = tuple[Any, Any, Any, Any]
Array = np.ndarray
_LEAVES_AT_ONCE = 1_000_000  # one for each tree and row
_REMEMBERED_NUMBERS = 10_000_000  # a search forgets its forests when their predictions pass this


class Forest(Form):
    """`offset` plus the weighted sum of the trees, or their weighted median."""

    columns: np.ndarray
    numbers: np.ndarray
    left: np.ndarray  # counted from the tree's own root
    right: np.ndarray
    roots: np.ndarray
    weights: np.ndarray
    offset: float
    median: bool
    single_precision: bool  # whether rows are rounded to it first, as their library does

    @classmethod
    def of(
        cls,
        trees: Iterable[Tree],
        weights: Any = 1.0,
        offset: float = 0.0,
        median: bool = False,
        single_precision: bool = True,
    ) -> "Forest":
        parts = list(zip(*trees, strict=True))
        columns, numbers, left, right = map(np.concatenate, parts)
        roots = np.cumsum([0, *map(len, parts[0])])[:-1]
        columns, left, right = np.where(left < 0, -1, [columns, left, right]).astype(np.int64)
        weights = np.full(len(roots), weights, float)
        rule = (float(offset), median, single_precision)
        return cls(columns, numbers.astype(float), left, right, roots, weights, *rule)

    def predict(self, X: np.ndarray) -> np.ndarray:
        if self.single_precision:
            with np.errstate(over="ignore"):
                X = X.astype(np.float32)
        return self.offset + in_blocks(self._combined, X, 1 + _LEAVES_AT_ONCE // len(self.roots))

    def _combined(self, X: np.ndarray) -> np.ndarray:
        by_column = np.array(X.T, float, order="C")
        leaves = leaves_of(by_column, self.columns, self.numbers, self.left, self.right, self.roots)
        if not self.median:
            return self.weights @ leaves
        order = leaves.argsort(axis=0)
        total = self.weights[order].cumsum(axis=0)
        middle = (total >= total[-1] / 2).argmax(axis=0)
        return np.take_along_axis(leaves, order, 0)[middle, np.arange(len(X))]

    def add_steps(self, steps: Steps, inputs: list[Term]) -> Term:
        point = term("single", vector(inputs)) if self.single_precision else vector(inputs)
        leaves = steps.leaves(*self._splits_and_trees(), self.numbers[self.left < 0], point)
        weights = steps.column("The trees' weights", self.weights)
        total = term("median", leaves, weights) if self.median else term("sum", leaves * weights)
        return steps.add("trees", self.offset + total)

    def _splits_and_trees(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the two tables that `Steps.leaves` describes."""
        is_split = self.left >= 0
        splits_before: Array = np.cumsum(is_split) - is_split
        leaves_before = np.arange(len(is_split)) - splits_before
        root = np.repeat(self.roots, np.diff(self.roots, append=len(is_split)))
        places = np.where(
            is_split, splits_before - splits_before[root], leaves_before[root] - leaves_before - 1
        )
        thresholds = self.numbers[is_split]
        if self.single_precision:  # rounded down, they part such rows alike in half the digits
            rounded = thresholds.astype(np.float32)
            thresholds = np.where(rounded > thresholds, np.nextafter(rounded, -np.inf), rounded)
        children = [places[(root + side)[is_split]] for side in (self.left, self.right)]
        trees = np.column_stack([splits_before, leaves_before, places])[self.roots]
        return np.column_stack([self.columns[is_split], thresholds, *children]), trees


def nodes_of(tree: Any) -> Tree:
    """Copy the nodes out of the `tree_` of a scikit-learn model."""
    numbers = np.where(tree.children_left < 0, tree.value[:, 0, 0], tree.threshold)
    return tree.feature, numbers, tree.children_left, tree.children_right


class Bagged(Grown):
    """scikit-learn's trees, seeded and sampled as its forests do it, without their overhead."""

    library = "sklearn.tree"
    ranges = Space(
        trees=Integer(10, 200, log=True),
        depth=Integer(3, 20),
        leaf=Integer(1, 10, log=True),
        features=Real(0.3, 1),
    )
    budget = (8, 8)
    smoke = {"trees": 10}
    most_rows = 20_000  # a saved forest holds every node
    splitter: ClassVar[str]
    library_names = OF_A_FOREST

    trees: Trees = setting(100, "how many trees")
    features: Portion = setting(1.0, "the share of the inputs that each split tries")
    criterion: Criterion | None = passed("the error that a split lowers")
    bootstrap: bool = setting(True, "whether each tree sees rows drawn with replacement")
    max_samples: Annotated[int, Field(strict=True, ge=1)] | Portion | None = setting(
        None, "how many rows are so drawn: a count or a share"
    )
    folds: Folds = setting(3, "cross-validation folds within the training rows")

    def default_space(self, given: Collection[str] = ()) -> Space:
        return super().default_space([*given, "features"] if "max_features" in given else given)

    def keeps_directions(self, space: Space | None) -> bool:
        return self.is_always("criterion", KEEP_DIRECTIONS, space)

    def unread(self, space: Space | None) -> set[str]:
        unread = super().unread(space)
        if self.max_features is not None or "max_features" in (space or ()):
            unread |= {"features"}
        return (
            unread if self.bootstrap or "bootstrap" in (space or ()) else unread | {"max_samples"}
        )

    def fit(self, rows: Rows, rng: np.random.Generator) -> Forest:
        trees = islice(self._grown(rows, seed_from(rng)), self.trees)
        return Forest.of((nodes_of(tree.tree_) for tree in trees), 1 / self.trees)

    def _tried(self, rows: Rows) -> int:
        """Return how many inputs each split tries."""
        return max(1, int(self.features * rows.X.shape[1]))

    def _grown(self, rows: Rows, seed: int) -> Iterator[Any]:
        """Yield one estimator, refitted as tree after tree. A forest is the first so many."""
        from sklearn import config_context
        from sklearn.tree import DecisionTreeRegressor

        X, count = np.asfortranarray(rows.X, np.float32), len(rows.y)
        seed = seed if self.random_state is None else self.random_state
        seeds, luck = np.random.RandomState(seed), np.random.RandomState(seed)
        settings = {"max_features": self._tried(rows)} | self.of_a_tree()
        settings["monotonic_cst"] = rows.constraints
        model = DecisionTreeRegressor(splitter=self.splitter, random_state=luck, **settings)
        drawn = self.max_samples or count
        drawn = drawn if isinstance(drawn, int) else max(int(drawn * count), 1)
        while True:
            tree_seed, draws = seeds.randint(2**31 - 1), None
            if self.bootstrap:
                luck.seed(tree_seed)
                draws = np.bincount(luck.randint(0, count, drawn, np.int32), minlength=count)
            luck.seed(tree_seed)
            with config_context(assume_finite=True, skip_parameter_validation=True):
                model.fit(X, rows.y, draws, check_input=False)
            yield model

    def held_out_predictions(
        self, splits: list[tuple[Rows, Rows]], seed: int
    ) -> Callable[[Any], np.ndarray]:
        """Settings that differ only in the number of trees share one growing forest."""
        seed = seed_from(np.random.default_rng(seed))
        held = [np.ascontiguousarray(rows.X, np.float32) for _, rows in splits]
        forests: dict[Any, tuple[list[Iterator[Any]], list[np.ndarray]]] = {}

        def predicted(family: Bagged) -> np.ndarray:
            others = replace(family, trees=1, features=1.0)
            key = (others, *(family._tried(train) for train, _ in splits))
            if key not in forests:
                trees = sum(len(sums) for _, sums in forests.values())
                if trees * sum(map(len, held)) > _REMEMBERED_NUMBERS:
                    forests.clear()
                forests[key] = [family._grown(train, seed) for train, _ in splits], []
            growing, sums = forests[key]
            while len(sums) < family.trees:
                newest = zip(map(next, growing), held, strict=True)
                parts = [tree.predict(X, check_input=False) for tree, X in newest]
                sums.append(np.concatenate(parts) + (sums[-1] if sums else 0))
            return sums[family.trees - 1] / family.trees

        return predicted
