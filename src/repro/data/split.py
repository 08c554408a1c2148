"""Which rows a replicate holds out. A split depends on the seed and the groups alone."""

import numpy as np

# Separate streams, so that the validation rows do not mirror the test rows.
TEST, VALIDATION = 0, 1


def _shuffled_groups(groups: np.ndarray, seed: int, stream: int) -> np.ndarray:
    """Each row's group, renumbered at random from 0."""
    names, group = np.unique(groups, return_inverse=True)
    return np.random.default_rng([stream, seed]).permutation(len(names))[group]


def holdout(groups: np.ndarray, share: float, seed: int, stream: int = TEST) -> np.ndarray:
    """A mask of the first groups in a random order, as many as come nearest to `share` of the rows.

    Skipping a large group for small ones would come nearer, but test the small ones too often.
    """
    group = _shuffled_groups(groups, seed, stream)
    wanted = int(share * len(groups) + 0.5)
    return group <= np.abs(np.bincount(group).cumsum() - wanted).argmin()


def fold_numbers(groups: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Each row's fold. Groups go in random order, each to the fold that is smallest so far."""
    group = _shuffled_groups(groups, seed, TEST)
    filled, assigned = [0] * folds, []
    for size in np.bincount(group).tolist():
        assigned.append(filled.index(min(filled)))
        filled[assigned[-1]] += size
    return np.array(assigned)[group]
