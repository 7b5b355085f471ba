"""Gated running means along rows and columns: the recurrence of a minimal GRU (Feng et al., 2024).

    state[t + 1] = state[t] + gate[t] * (value[t] - state[t]),   state[0] = 0

The gates do not depend on the state, so a step has no matrix product, and all sequences take each step together.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features.grid import occurrences
from cellrole_converters.sheet import Indices

Activations: TypeAlias = NDArray[np.float32]


@dataclass(frozen=True)
class Packing:
    """Sequences laid out step by step, the longest first, so that each step is one slice."""

    order: Indices  # positions in an array of (entries, directions), flattened
    inverse: Indices
    steps: list[tuple[slice, slice]]  # for each step, the entries that have a successor, and those successors

    @classmethod
    def both_ways(cls, groupings: Sequence[Indices]) -> Self:
        """Each grouping names every entry's sequence, and gives two directions: forwards and backwards."""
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
        pairs = zip(starts.tolist(), starts[1:].tolist(), sizes[1:].tolist(), strict=False)
        return cls(order, inverse, [(slice(old, old + size), slice(new, new + size)) for old, new, size in pairs])

    def pack(self, array: Activations) -> Activations:
        return array.reshape(len(self.order), -1).take(self.order, axis=0)

    def unpack(self, packed: Activations, entries: int) -> Activations:
        return packed.take(self.inverse, axis=0).reshape(entries, -1)


def scan(
    gate_logits: Activations, values: Activations, packing: Packing
) -> tuple[Activations, Callable[[Activations], tuple[Activations, Activations]]]:
    """Give each entry the state that reaches it from each direction. All arrays are (entries, directions * width).

    Also returns the function that takes the states' gradient to those of the two arguments.
    """
    entries = len(values)
    gates, values = packing.pack(gate_logits), packing.pack(values)
    np.tanh(gates, out=gates)  # the logistic function of twice the logit, which cannot overflow
    gates *= np.float32(0.5)
    gates += np.float32(0.5)
    kept, added = 1 - gates, gates * values
    states = np.zeros(values.shape, values.dtype)
    for old, new in packing.steps:
        state = np.multiply(kept[old], states[old], out=states[new])
        state += added[old]

    def backward(gradient: Activations) -> tuple[Activations, Activations]:
        direct, onward = packing.pack(gradient), np.zeros_like(states)
        for old, new in reversed(packing.steps):
            passed = np.multiply(kept[new], onward[new], out=onward[old])
            passed += direct[new]
        onward *= gates
        return packing.unpack(2 * onward * kept * (values - states), entries), packing.unpack(onward, entries)

    return packing.unpack(states, entries), backward
