"""Grow trees with scikit-learn, and keep them as plain arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.forest import LEAF, MAX_DEPTH, VOTE_SCALE, Forest, Scores, Table
from cellrole_converters.roles import CellRoles


def forest_of(trees: Sequence[Any], votes: Sequence[Scores]) -> Forest:
    """From scikit-learn's `tree_` objects, and the votes of each one's leaves."""
    sizes = np.array([tree.node_count for tree in trees])
    inner = np.concatenate([tree.children_left for tree in trees]) >= 0
    steps = np.concatenate([tree.children_right - np.arange(tree.node_count) for tree in trees])
    return Forest(
        (np.cumsum(sizes) - sizes).astype(np.int32),
        np.where(inner, np.concatenate([tree.feature for tree in trees]), LEAF).astype(np.int16),
        (inner * np.floor(np.concatenate([tree.threshold for tree in trees]))).astype(np.int16),
        (inner * steps).astype(np.int32),
        np.round(np.concatenate(votes) * VOTE_SCALE).astype(np.int8),
    )


def leaf_shares(tree: Any, classes: NDArray[Any], roles: int) -> Scores:
    """Each role's share of each leaf of a tree that has seen only `classes`."""
    leaves = tree.children_left < 0
    shares = np.zeros((leaves.sum(), roles), np.float32)
    shares[:, classes] = tree.value[leaves, 0]
    return shares


def grow_extra_trees(
    table: Table, roles: CellRoles, weights: NDArray[Any], carried: Scores, trees: int, seed: int
) -> Forest:
    """Trees that part the roles. A leaf votes what must be added to its cells' `carried` scores to get their roles."""
    from sklearn import config_context
    from sklearn.tree import ExtraTreeClassifier

    columns, random = np.asfortranarray(table, np.float32), np.random.RandomState(seed)
    grown = []
    with config_context(skip_parameter_validation=True, assume_finite=True):
        for _ in range(trees):
            tree = ExtraTreeClassifier(max_features=SPLITS, max_depth=MAX_DEPTH, random_state=random)
            grown.append(tree.fit(columns, roles, weights, check_input=False).tree_)
    lacking = (np.eye(carried.shape[1])[roles] - carried) * weights[:, None]
    votes = []
    for tree in grown:
        nodes, leaves = tree.apply(columns), tree.children_left < 0
        sums = np.array([np.bincount(nodes, column, tree.node_count)[leaves] for column in lacking.T])
        votes.append((sums / tree.weighted_n_node_samples[leaves]).T)
    return forest_of(grown, votes)


SPLITS = 30
