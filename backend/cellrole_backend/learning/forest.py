"""Decision trees as plain arrays that NumPy alone can run: the paper's random forest, and the scorer of boxes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.sheet import Indices

Table: TypeAlias = NDArray[np.integer[Any]]  # (cells, features), of one or two bytes each
Scores: TypeAlias = NDArray[np.float32]  # (..., roles)

LEAF = -1
MAX_DEPTH = 96
_MAX_TREES = 2_000
_WALKS_AT_ONCE = 1 << 15  # few enough to stay in the processor's cache
_STEPS_AT_ONCE = 4


@dataclass(frozen=True, eq=False)
class Forest:
    """A fitted forest. The arrays hold the nodes of all trees depth first, so a node's left child is the next node."""

    roots: NDArray[np.int32]
    features: NDArray[np.int16]  # LEAF at a leaf
    thresholds: NDArray[Any]  # a larger value goes right
    right_steps: NDArray[np.int32]  # from a node to its right child
    shares: NDArray[Any]  # (leaves, outputs): a forest's votes for each role in 255ths, or boosted trees' log odds

    def is_sound(self, width: int, roles: int) -> bool:
        """Tell whether every walk over `width` features stays within the arrays, as in a damaged file it may not."""
        nodes, inner = len(self.features), self.features != LEAF
        leaves = nodes - inner.sum()
        if not nodes == len(self.thresholds) == len(self.right_steps) or self.shares.shape != (leaves, roles):
            return False
        rights = np.flatnonzero(inner) + self.right_steps[inner]
        return bool(
            0 < len(self.roots) <= _MAX_TREES
            and ((self.features >= LEAF) & (self.features < width)).all()
            and ((self.right_steps[inner] > 0) & (rights < nodes)).all()
            and ((self.roots >= 0) & (self.roots < nodes)).all()
        )

    def probabilities(self, table: Table) -> Scores:
        """Give the probabilities as (cells, roles), for a table of (cells, features)."""
        sums = self.sums(table)
        probabilities: Scores = sums / np.maximum(sums.sum(axis=1, keepdims=True), 1)
        return probabilities

    def sums(self, table: NDArray[Any]) -> Scores:
        """Add up the leaves that each row of the table reaches, as (rows, outputs)."""
        sums = np.empty((len(table), self.shares.shape[1]), np.float32)
        step = _WALKS_AT_ONCE // len(self.roots)
        for start in range(0, len(table), step):
            sums[start : start + step] = self.shares.take(self._leaves(table[start : start + step]), axis=0).sum(axis=0)
        return sums

    def _leaves(self, table: NDArray[Any]) -> Indices:
        """Give the leaf that each cell reaches in each tree, as (trees, cells)."""
        features, children, leaf_of = self._walking_arrays
        values = table.ravel()
        nodes = np.repeat(self.roots.astype(np.intp), len(table))
        offsets = np.tile(np.arange(len(table)) * table.shape[1], len(self.roots))
        reached, walking = np.empty_like(nodes), np.arange(len(nodes))
        for _ in range(MAX_DEPTH // _STEPS_AT_ONCE):
            for _ in range(_STEPS_AT_ONCE):
                right = values.take(offsets + features.take(nodes)) > self.thresholds.take(nodes)
                nodes = children.take(nodes + nodes + right)
            reached[walking] = nodes
            going_on = np.flatnonzero(self.features.take(nodes) != LEAF)
            if not len(going_on):
                break
            nodes, offsets, walking = nodes.take(going_on), offsets.take(going_on), walking.take(going_on)
        leaves: Indices = leaf_of.take(reached).reshape(len(self.roots), len(table))
        return leaves

    @cached_property
    def _walking_arrays(self) -> tuple[NDArray[Any], ...]:
        """A leaf leads to itself, so that walks of different lengths can go in step."""
        inner, nodes = self.features != LEAF, np.arange(len(self.features))
        children = np.stack([nodes + inner, nodes + inner * self.right_steps], axis=1).ravel()
        return np.maximum(self.features, 0).astype(np.intp), children, np.maximum(np.cumsum(~inner) - 1, 0)


def forest_of(fitted: Any, roles: int) -> Forest:
    """Convert a fitted forest of scikit-learn's, which need not have seen all of the `roles` roles."""
    trees = [estimator.tree_ for estimator in fitted.estimators_]
    sizes = np.array([tree.node_count for tree in trees])
    inner = np.concatenate([tree.children_left for tree in trees]) >= 0
    steps = np.concatenate([tree.children_right - np.arange(tree.node_count) for tree in trees])
    shares = np.zeros(((~inner).sum(), roles), np.uint8)
    shares[:, fitted.classes_] = np.round(255 * np.concatenate([tree.value[:, 0] for tree in trees])[~inner])
    return Forest(
        (np.cumsum(sizes) - sizes).astype(np.int32),
        np.where(inner, np.concatenate([tree.feature for tree in trees]), LEAF).astype(np.int16),
        (inner * np.floor(np.concatenate([tree.threshold for tree in trees]))).astype(np.int16),
        (inner * steps).astype(np.int32),
        shares,
    )
