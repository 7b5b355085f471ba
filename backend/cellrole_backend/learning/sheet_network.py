"""A network over a whole sheet, which sums up each cell's surroundings in a few numbers: its context.

Each block runs scans from cell to cell in all four directions, and over whole rows and whole columns. Every layer
returns its output together with the function that passes a gradient back through it, so NumPy alone runs and fits it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from cellrole_backend.learning.scans import Activations, Packing, scan
from cellrole_converters.features.grid import run_starts
from cellrole_converters.sheet import Indices

Backward: TypeAlias = Callable[[Activations], Activations]
Output: TypeAlias = tuple[Activations, Backward]
Parameters: TypeAlias = dict[str, Activations]  # a layer's matrix under its name, and its bias under NAME_bias

_AXES = ("rows", "columns")
_NORM_EPSILON = np.float32(1e-5)


class Size(NamedTuple):
    """The widths of the network's layers, and the number of its blocks."""

    width: int = 64  # of a cell's context
    hidden: int = 96
    cell_state: int = 24  # of a scan from cell to cell, in one direction
    axis_state: int = 24  # of a scan over whole rows or columns
    blocks: int = 3


class LatticeAxis(NamedTuple):
    """The rows, or the columns, of one or more sheets."""

    of_cell: Indices  # the row that each cell lies in
    order: Indices  # the cells, sorted by `of_cell`
    starts: Indices  # where each row begins in `order`
    shares: Activations  # (rows, 1): one over the number of its cells
    packing: Packing

    @classmethod
    def of(cls, positions: Indices, sheets: Indices) -> Self:
        """Make the axis from each cell's row, or column, and the sheet that it belongs to."""
        order = np.lexsort((positions, sheets))
        is_start = run_starts(positions[order]) | run_starts(sheets[order])
        of_cell, starts = np.empty_like(order), is_start.nonzero()[0]
        of_cell[order] = is_start.cumsum() - 1
        shares = (1 / np.bincount(of_cell)[:, None]).astype(np.float32)
        return cls(of_cell, order, starts, shares, Packing.both_ways([sheets[order[starts]]]))

    def sums(self, values: Activations) -> Activations:
        """Add up the cells of each row, from (cells, width) to (rows, width)."""
        return np.add.reduceat(values.take(self.order, axis=0), self.starts)


class Lattice(NamedTuple):
    """How cells lie among each other. The cells come sheet by sheet, each in row-major order."""

    axes: tuple[LatticeAxis, LatticeAxis]
    packing: Packing

    @classmethod
    def of(cls, rows: Indices, columns: Indices, sheets: Indices) -> Self:
        """Make the lattice from each cell's row, column and sheet."""
        axes = LatticeAxis.of(rows, sheets), LatticeAxis.of(columns, sheets)
        return cls(axes, Packing.both_ways([axis.of_cell for axis in axes]))


def layer_shapes(inputs: int, size: Size) -> dict[str, tuple[int, int]]:
    """Give the number of inputs and of outputs of every layer, by the layer's name."""
    width, hidden, cell_state, axis_state, blocks = size
    block = {
        "cells_gates": (width, 4 * cell_state),
        "cells_values": (width, 4 * cell_state),
        "cells_mix": (width + 4 * cell_state, hidden),
        "out": (hidden, width),
    }
    for axis in _AXES:
        block[f"{axis}_in"] = (width, width)
        block[f"{axis}_gates"] = block[f"{axis}_values"] = (width, 2 * axis_state)
        block[f"{axis}_mix"] = (width + 2 * axis_state, hidden)
    shapes = {"embedding": (inputs, hidden), "embedding_out": (hidden, width)}
    return shapes | {f"block{number}_{name}": shape for number in range(blocks) for name, shape in block.items()}


def is_sound(parameters: Parameters, inputs: int, width: int) -> bool:
    """Tell whether these are the layers of a network with so many inputs, and contexts of this width."""
    hidden, cell_states, axis_states = (
        parameters[name].shape[-1] for name in ("embedding", "block0_cells_gates", "block0_rows_gates")
    )
    shapes = layer_shapes(inputs, Size(width, hidden, cell_states // 4, axis_states // 2, _count_blocks(parameters)))
    biases = {f"{name}_bias": shape[1:] for name, shape in shapes.items()}
    return {name: array.shape for name, array in parameters.items()} == shapes | biases


def _count_blocks(parameters: Mapping[str, Activations]) -> int:
    return sum(name.endswith("_cells_mix") for name in parameters)


@dataclass(frozen=True)
class Layers:
    """One pass through the network. Backward functions leave the parameters' gradients in `gradients`."""

    parameters: Mapping[str, Activations]
    gradients: Parameters | None = None  # None when predicting, so that no layer's values are kept
    dropout: Callable[[Activations], Activations] | None = None  # gives a mask for the hidden units

    def context(self, inputs: Activations, lattice: Lattice) -> Output:
        """Run the whole network, from (cells, inputs) to (cells, width).

        The backward function does not compute the gradient of the inputs, which nothing needs.
        """
        return self._chain(inputs, self.embed, partial(self.relate, lattice))

    def embed(self, inputs: Activations) -> Output:
        """Run the first layers, which take each cell alone, from (cells, inputs) to (cells, width)."""
        first, second = partial(self.dense, "embedding", is_first=True), partial(self.dense, "embedding_out")
        return self._chain(inputs, first, self._rectify, second)

    def relate(self, lattice: Lattice, embedded: Activations) -> Output:
        """Run the other layers, which take the whole sheet. Both input and output are (cells, width)."""
        blocks = (partial(self._block, f"block{number}", lattice) for number in range(_count_blocks(self.parameters)))
        return self._chain(embedded, *blocks, _normalise)

    def dense(self, name: str, inputs: Activations, is_first: bool = False) -> Output:
        """Run a fully connected layer. The first layer skips the gradient of its inputs."""
        matrix = self.parameters[name]
        outputs = inputs @ matrix
        outputs += self.parameters[f"{name}_bias"]

        def backward(gradient: Activations) -> Activations:
            assert self.gradients is not None
            self.gradients[name] = inputs.T @ gradient
            self.gradients[f"{name}_bias"] = np.ones(len(gradient), gradient.dtype) @ gradient
            return gradient if is_first else gradient @ matrix.T

        return outputs, backward

    def _chain(self, values: Activations, *layers: Callable[[Activations], Output]) -> Output:
        backwards = []
        for layer in layers:
            values, layer_backward = layer(values)
            if self.gradients is not None:
                backwards.append(layer_backward)

        def backward(gradient: Activations) -> Activations:
            for each in reversed(backwards):
                gradient = each(gradient)
            return gradient

        return values, backward

    def _block(self, name: str, lattice: Lattice, inputs: Activations) -> Output:
        layers = (
            _normalise,
            partial(self._surroundings, name, lattice),
            self._rectify,
            partial(self.dense, f"{name}_out"),
        )
        change, backward = self._chain(inputs, *layers)
        return inputs + change, lambda gradient: gradient + backward(gradient)

    def _surroundings(self, name: str, lattice: Lattice, inputs: Activations) -> Output:
        """Add up what the cells on each side, the rows and the columns tell each cell."""
        total, cells_backward = self._scan_and_mix(f"{name}_cells", lattice.packing, inputs)
        backwards = []
        for axis_name, axis in zip(_AXES, lattice.axes, strict=True):
            of_axis, axis_backward = self._chain(
                axis.sums(inputs) * axis.shares,
                partial(self.dense, f"{name}_{axis_name}_in"),
                self._rectify,
                partial(self._scan_and_mix, f"{name}_{axis_name}", axis.packing),
            )
            total += of_axis.take(axis.of_cell, axis=0)
            backwards.append(axis_backward)

        def backward(gradient: Activations) -> Activations:
            result = cells_backward(gradient)
            for axis, axis_backward in zip(lattice.axes, backwards, strict=True):
                result += (axis_backward(axis.sums(gradient)) * axis.shares).take(axis.of_cell, axis=0)
            return result

        return total, backward

    def _scan_and_mix(self, name: str, packing: Packing, inputs: Activations) -> Output:
        (gates, gates_backward), (values, values_backward) = (
            self.dense(f"{name}_{part}", inputs) for part in ("gates", "values")
        )
        states, scan_backward = scan(gates, values, packing)
        mixed, mix_backward = self.dense(f"{name}_mix", np.concatenate([inputs, states], axis=1))

        def backward(gradient: Activations) -> Activations:
            direct, of_states = np.split(mix_backward(gradient), [inputs.shape[1]], axis=1)
            of_gates, of_values = scan_backward(of_states)
            return direct + gates_backward(of_gates) + values_backward(of_values)

        return mixed, backward

    def _rectify(self, inputs: Activations) -> Output:
        if not self.dropout:
            return np.maximum(inputs, 0), lambda gradient: gradient * (inputs > 0)
        mask = (inputs > 0) * self.dropout(inputs)
        return inputs * mask, lambda gradient: gradient * mask


def _normalise(inputs: Activations) -> Output:
    """Scale each cell's values to a root mean square of 1."""
    width = inputs.shape[1]
    scale = 1 / np.sqrt(np.einsum("ij,ij->i", inputs, inputs)[:, None] / width + _NORM_EPSILON)
    outputs = inputs * scale

    def backward(gradient: Activations) -> Activations:
        along = np.einsum("ij,ij->i", gradient, outputs)[:, None] / width
        return np.asarray((gradient - outputs * along) * scale)

    return outputs, backward
