"""Gated running means along rows and columns: the recurrence of a minimal GRU (Feng et al., 2024).

    state[t + 1] = state[t] + gate[t] * (value[t] - state[t]),   state[0] = 0

The gates do not depend on the state, so a step has no matrix product, and all sequences take each step together.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features.grid import occurrences
from cellrole_converters.sheet import Indices

Activations: TypeAlias = NDArray[np.float32]

_MOST_SINGLE_STEPS = 12  # more steps than these are quicker taken in pairs


class Leg(NamedTuple):
    """Consecutive steps in which equally many sequences take part. Both slices are of the packed entries."""

    sources: slice  # the entries that pass a state on
    targets: slice  # the entries that follow those, and receive it
    steps: int


@dataclass(frozen=True)
class Packing:
    """Sequences laid out step by step, the longest first, so that each step is one slice."""

    order: Indices  # positions in an array of (entries, directions), flattened
    inverse: Indices  # the permutation that undoes `order`
    legs: list[Leg]

    @classmethod
    def both_ways(cls, groupings: Sequence[Indices]) -> Self:
        """Pack sequences forwards and backwards. A grouping names every entry's sequence, and gives two directions."""
        directions = 2 * len(groupings)
        step_of, sequence_of = np.empty((2, len(groupings[0]), directions), np.intp)
        for position, sequences in enumerate(groupings):
            before = occurrences(sequences)
            after = np.bincount(sequences)[sequences] - before - 1
            for direction, steps in enumerate((before, after), 2 * position):
                step_of[:, direction], sequence_of[:, direction] = steps, sequences * directions + direction
        ranks = (-np.bincount(sequence_of.ravel())).argsort(kind="stable").argsort()
        sizes = np.bincount(step_of.ravel())
        starts = sizes.cumsum() - sizes
        inverse = (starts[step_of] + ranks[sequence_of]).ravel()
        order = np.empty_like(inverse)
        order[inverse] = np.arange(len(order))
        return cls(order, inverse, _legs(sizes.tolist()))

    def pack(self, array: Activations) -> Activations:
        """Rearrange (entries, directions * width) as (entries * directions, width), in the order of the steps."""
        return array.reshape(len(self.order), -1).take(self.order, axis=0)

    def unpack(self, packed: Activations, entries: int) -> Activations:
        """Undo `pack`."""
        return packed.take(self.inverse, axis=0).reshape(entries, -1)


def _legs(sizes: list[int]) -> list[Leg]:
    """Divide the steps into legs, given how many sequences reach each step."""
    legs, start, previous_size = [], 0, 0
    for size, equal_sizes in groupby(sizes):
        count = len(list(equal_sizes))
        if start:
            legs.append(Leg(slice(start - previous_size, start - previous_size + size), slice(start, start + size), 1))
        stop = start + count * size
        if count > _MOST_SINGLE_STEPS:
            legs.append(Leg(slice(start, stop - size), slice(start + size, stop), count - 1))
        else:
            legs += [Leg(slice(at - size, at), slice(at, at + size), 1) for at in range(start + size, stop, size)]
        start, previous_size = stop, size
    return legs


def scan(
    gate_logits: Activations, values: Activations, packing: Packing
) -> tuple[Activations, Callable[[Activations], tuple[Activations, Activations]]]:
    """Give each entry the state that reaches it from each direction. All arrays are (entries, directions * width).

    This also returns the function that takes the states' gradient to those of the two arguments.
    """
    entries = len(values)
    gates, values = packing.pack(gate_logits), packing.pack(values)
    np.tanh(gates, out=gates)  # the logistic function of twice the logit, which cannot overflow
    gates *= 0.5
    gates += 0.5
    kept, added = 1 - gates, gates * values
    states = np.zeros(values.shape, values.dtype)
    for sources, targets, steps in packing.legs:
        parts = kept[sources], added[sources], states[sources], states[targets]
        if steps == 1:
            _step(*parts)
        else:
            _many_steps(*(part.reshape(steps, -1) for part in parts))

    def backward(gradient: Activations) -> tuple[Activations, Activations]:
        direct, onward = packing.pack(gradient), np.zeros_like(states)
        for sources, targets, steps in reversed(packing.legs):
            parts = kept[targets], direct[targets], onward[targets], onward[sources]
            _many_steps(*(part.reshape(steps, -1)[::-1] for part in parts))
        onward *= gates
        return packing.unpack(2 * onward * kept * (values - states), entries), packing.unpack(onward, entries)

    return packing.unpack(states, entries), backward


def _step(kept: Activations, added: Activations, before: Activations, after: Activations) -> None:
    np.multiply(kept, before, out=after)
    after += added


def _many_steps(kept: Activations, added: Activations, before: Activations, after: Activations) -> None:
    """Take the steps that lie along the first axis in turn, where after[t] is a view of before[t + 1].

    Two steps make one of the same form, so many steps take few calls when they are paired up (Blelloch, 1990).
    """
    if len(kept) <= _MOST_SINGLE_STEPS:
        for parts in zip(kept, added, before, after, strict=True):
            _step(*parts)
        return
    first, second = slice(0, len(kept) - 1, 2), slice(1, None, 2)
    _many_steps(kept[first] * kept[second], kept[second] * added[first] + added[second], before[first], after[second])
    _step(kept[::2], added[::2], before[::2], after[::2])
