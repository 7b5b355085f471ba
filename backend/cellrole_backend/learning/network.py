"""The default classifier: a committee of small neural networks, which NumPy alone runs and trains."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cache, cached_property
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
_NEW_ROLE_HANDICAP = 3.0  # log odds
_MOST_UNITS = 4096  # in one layer of a model file that is not damaged, over all members
_LOWEST_LOGIT = -25  # below the largest; this keeps clear of denormal numbers, which are very slow
_GUESS_LOGIT = 3  # how sure the rule of thumb is


@dataclass(frozen=True, eq=False)
class Network:
    """A committee whose members each have one hidden layer. Several outputs may stand for one role."""

    inner: Weights  # (members * units, features), for features from 0 to 255
    inner_bias: Weights  # (members * units, 1)
    outer: Weights  # (members, outputs, units)
    outer_bias: Weights  # (members, outputs, 1)
    role_of: NDArray[np.int8]  # for each output

    @property
    def takes_context(self) -> bool:
        """Tell whether a cell's context from the sheet network follows its features."""
        return bool(self.inner.shape[1] > FEATURE_COUNT)

    @cached_property
    def first_input(self) -> int:
        """The first input that has any weight. The starter's committee takes nothing but the context."""
        return int(self.inner.any(axis=0).argmax())

    def is_sound(self, width: int, roles: int) -> bool:
        """Tell whether the arrays fit together, for `width` features and so many roles."""
        members, outputs, units = self.outer.shape
        weights = (self.inner, self.inner_bias, self.outer, self.outer_bias)
        shapes = [(members * units, width), (members * units, 1), self.outer.shape, (members, outputs, 1)]
        return (
            [array.shape for array in weights] == shapes
            and all((np.abs(array) < LARGEST_WEIGHT).all() for array in weights)
            and 0 < members * units <= _MOST_UNITS
            and members * outputs <= _MOST_UNITS
            and self.role_of.shape == (outputs,)
            and set(self.role_of.tolist()) == set(range(roles))
        )

    def probabilities(self, table: Table) -> Scores:
        """Give the committee's probabilities, from (cells, features) to (cells, roles)."""
        return mean_opinion(self.opinions(table))

    def opinions(self, table: Table) -> Scores:
        """Give each member's probabilities, as (members, roles, cells)."""
        merging = (self.role_of == np.arange(self.role_of.max() + 1)[:, None]).astype(np.float32)
        opinions = np.empty((len(self.outer), len(merging), len(table)), np.float32)
        inputs = slice(self.first_input, self.inner.shape[1])  # the table may hold a context that this does not take
        narrowed = replace(self, inner=self.inner[:, inputs])
        with one_thread():
            for cells in chunks(len(table)):
                opinions[:, :, cells] = merging @ narrowed.forward(table[cells, inputs].astype(np.float32))[1]
        return opinions

    def forward(self, inputs: Weights) -> tuple[Weights, Scores]:
        """Give the hidden units as (members, units, cells), and the probabilities as (members, outputs, cells)."""
        hidden = self.inner @ inputs.T
        hidden += self.inner_bias
        hidden = np.maximum(hidden, 0, out=hidden).reshape(len(self.outer), -1, len(inputs))
        logits = self.outer @ hidden + self.outer_bias
        odds = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), _LOWEST_LOGIT))
        return hidden, odds / odds.sum(axis=1, keepdims=True)

    def onto(self, source: RoleSet, target: RoleSet) -> "Network":
        """Give the same network for other roles. A role that it lacks starts as a less likely copy of its base role."""
        role_of = np.array(_counterparts(source, target), np.int8)[self.role_of]
        new_roles = np.setdiff1d(np.arange(len(target), dtype=np.int8), role_of)
        nearest_source = _counterparts(target, source)
        copied = [*range(len(role_of)), *(int(np.argmax(self.role_of == nearest_source[role])) for role in new_roles)]
        outer_bias = self.outer_bias[:, copied]
        outer_bias[:, len(role_of) :] -= _NEW_ROLE_HANDICAP
        return replace(self, outer=self.outer[:, copied], outer_bias=outer_bias, role_of=np.append(role_of, new_roles))


def chunks(cell_count: int) -> list[slice]:
    """Cut the cells into slices. Features take much memory as floats, so networks take a few cells at a time."""
    return [slice(start, start + _CELLS_AT_ONCE) for start in range(0, cell_count, _CELLS_AT_ONCE)]


def mean_opinion(opinions: Scores) -> Scores:
    """Average the members' probabilities, from (members, roles, cells) to (cells, roles)."""
    return np.ascontiguousarray(opinions.mean(axis=0).T)


def _counterparts(source: RoleSet, target: RoleSet) -> list[int]:
    """Find the role in `target` that is nearest to each role of `source`."""
    counterparts = []
    for name, base in zip(source.names, source.bases, strict=True):
        choices = map(target.position, (name, base, "note" if base == "other" else "data", "data"))
        counterparts.append(next((role for role in choices if role != UNLABELLED), 0))
    return counterparts


def rule_of_thumb() -> Network:
    """Give a network that only repeats the guessed role, which the first features hold."""
    roles = len(DEFAULT_NAMES)
    inner, outer = np.eye(roles, FEATURE_COUNT) / 255, _GUESS_LOGIT * np.eye(roles)[None]
    no_bias = np.zeros((roles, 1), np.float32)
    return Network(
        inner.astype(np.float32), no_bias, outer.astype(np.float32), no_bias[None], np.arange(roles, dtype=np.int8)
    )


def one_thread() -> AbstractContextManager[object]:
    """Limit BLAS to one thread in a `with` block. The matrices are so small that more threads would only wait."""
    pools = _thread_pools()
    return pools.limit(limits=1) if any(pool.num_threads != 1 for pool in pools.lib_controllers) else nullcontext()


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
