"""The default classifier: a committee of small neural networks, which NumPy alone runs and trains."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from cellrole_backend.learning.forest import Scores, Table
from cellrole_converters.features.description import FEATURE_COUNT
from cellrole_converters.roles import DEFAULT_NAMES, UNLABELLED, RoleSet

Weights: TypeAlias = NDArray[np.float32]

LARGEST_WEIGHT = 1e6  # of a model file that is not damaged
_CELLS_AT_ONCE = 512  # few enough to stay in the processor's cache
_NEWCOMER_HANDICAP = 3.0


@dataclass(frozen=True, eq=False)
class Network:
    """Each member has one hidden layer. Several outputs may stand for one role."""

    inner: Weights  # (members * units, features), for features from 0 to 255
    inner_bias: Weights  # (members * units, 1)
    outer: Weights  # (members, outputs, units)
    outer_bias: Weights  # (members, outputs, 1)
    role_of: NDArray[np.int8]  # for each output

    @property
    def takes_context(self) -> bool:
        """Whether a cell's context from the sheet network follows its features."""
        return bool(self.inner.shape[1] > FEATURE_COUNT)

    def is_sound(self, width: int, roles: int) -> bool:
        """Whether the arrays fit together, for `width` features."""
        members, outputs, units = self.outer.shape
        weights = (self.inner, self.inner_bias, self.outer, self.outer_bias)
        shapes = [(members * units, width), (members * units, 1), self.outer.shape, (members, outputs, 1)]
        return (
            [array.shape for array in weights] == shapes
            and all((np.abs(array) < LARGEST_WEIGHT).all() for array in weights)
            and 0 < members * units <= 4096
            and members * outputs <= 4096
            and self.role_of.shape == (outputs,)
            and set(self.role_of.tolist()) == set(range(roles))
        )

    def probabilities(self, table: Table) -> Scores:
        """As (cells, roles)."""
        return mean_opinion(self.opinions(table))

    def opinions(self, table: Table) -> Scores:
        """Each member's probabilities, as (members, roles, cells)."""
        merging = (self.role_of == np.arange(self.role_of.max() + 1)[:, None]).astype(np.float32)
        opinions = np.empty((len(self.outer), len(merging), len(table)), np.float32)
        width = self.inner.shape[1]  # the table may hold a context that this network does not take
        with one_thread():
            for cells in chunks(len(table)):
                opinions[:, :, cells] = merging @ self.forward(table[cells, :width].astype(np.float32))[1]
        return opinions

    def forward(self, inputs: Weights) -> tuple[Weights, Scores]:
        """The hidden units as (members, units, cells), and the outputs' probabilities as (members, outputs, cells)."""
        hidden = self.inner @ inputs.T
        hidden += self.inner_bias
        hidden = np.maximum(hidden, 0, out=hidden).reshape(len(self.outer), -1, len(inputs))
        logits = self.outer @ hidden + self.outer_bias
        # The floor keeps clear of denormal numbers, which are very slow.
        odds = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), -25))
        return hidden, odds / odds.sum(axis=1, keepdims=True)

    def onto(self, source: RoleSet, target: RoleSet) -> "Network":
        """The same network for other roles. A role that it lacks starts as an unlikely twin of its base."""
        role_of = np.array(_counterparts(source, target), np.int8)[self.role_of]
        new_roles = np.setdiff1d(np.arange(len(target), dtype=np.int8), role_of)
        kin = _counterparts(target, source)
        copied = [*range(len(role_of)), *(int(np.argmax(self.role_of == kin[role])) for role in new_roles)]
        outer_bias = self.outer_bias[:, copied]
        outer_bias[:, len(role_of) :] -= _NEWCOMER_HANDICAP
        return replace(self, outer=self.outer[:, copied], outer_bias=outer_bias, role_of=np.append(role_of, new_roles))


def chunks(cell_count: int) -> list[slice]:
    """Features as floats take much memory, so networks take the cells a few at a time."""
    return [slice(start, start + _CELLS_AT_ONCE) for start in range(0, cell_count, _CELLS_AT_ONCE)]


def mean_opinion(opinions: Scores) -> Scores:
    return np.ascontiguousarray(opinions.mean(axis=0).T)


def _counterparts(source: RoleSet, target: RoleSet) -> list[int]:
    """For each role, the nearest in `target`."""
    places = (
        [target.position(label) for label in (name, base, "note" if base == "other" else "data", "data")]
        for name, base in zip(source.names, source.bases, strict=True)
    )
    return [next((place for place in choices if place != UNLABELLED), 0) for choices in places]


def rule_of_thumb() -> Network:
    """A network that only repeats the guess among the features, whose first are that guess's."""
    roles = len(DEFAULT_NAMES)
    inner, outer = np.eye(roles, FEATURE_COUNT) / 255, 3 * np.eye(roles)[None]
    no_bias = np.zeros((roles, 1), np.float32)
    return Network(
        inner.astype(np.float32), no_bias, outer.astype(np.float32), no_bias[None], np.arange(roles, dtype=np.int8)
    )


def one_thread() -> AbstractContextManager[object]:
    """These matrices are so small that more threads only wait for each other, the longer the busier the machine."""
    pools = _thread_pools()
    return pools.limit(limits=1) if any(pool.num_threads != 1 for pool in pools.lib_controllers) else nullcontext()


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
