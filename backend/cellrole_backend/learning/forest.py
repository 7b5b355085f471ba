"""Decision trees as plain arrays, which NumPy alone can run."""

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
VOTE_SCALE = 127
_WALKS_AT_ONCE = 1 << 15  # few enough to stay in the processor's cache
_STEPS_AT_ONCE = 4


@dataclass(frozen=True, eq=False)
class Forest:
    """The nodes of all trees, depth first, so that a node's left child is the next node."""

    roots: NDArray[np.int32]
    features: NDArray[np.int16]  # LEAF at a leaf
    thresholds: NDArray[np.int16]  # a larger value goes right
    right_steps: NDArray[np.int32]  # from a node to its right child
    votes: NDArray[np.int8]  # (leaves, roles), in units of 1 / VOTE_SCALE

    def is_sound(self, width: int) -> bool:
        """Whether every walk over `width` features stays within the arrays."""
        nodes, inner = len(self.features), self.features != LEAF
        if not nodes == len(self.thresholds) == len(self.right_steps) or len(self.votes) != nodes - inner.sum():
            return False
        rights = np.flatnonzero(inner) + self.right_steps[inner]
        return bool(
            ((self.features >= LEAF) & (self.features < width)).all()
            and ((self.right_steps[inner] > 0) & (rights < nodes)).all()
            and ((self.roots >= 0) & (self.roots < nodes)).all()
        )

    def scores(self, table: Table, teams: int = 1) -> Scores:
        """The mean vote of each of `teams` equal parts of the forest, as (teams, cells, roles)."""
        trees, roles = len(self.roots), self.votes.shape[1]
        scores = np.zeros((teams, len(table), roles), np.float32)
        if trees:
            step = max(_WALKS_AT_ONCE // trees, 1)
            for start in range(0, len(table), step):
                votes = self.votes.take(self.leaves(table[start : start + step]), axis=0)
                scores[:, start : start + step] = votes.reshape(teams, trees // teams, -1, roles).sum(1, np.int32)
            scores /= VOTE_SCALE * (trees // teams)
        return scores

    def leaves(self, table: Table) -> Indices:
        """The leaf that each cell reaches in each tree, as (trees, cells)."""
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


def no_trees(roles: int) -> Forest:
    steps, splits = np.zeros(0, np.int32), np.zeros(0, np.int16)
    return Forest(steps, splits, splits, steps, np.zeros((0, roles), np.int8))
