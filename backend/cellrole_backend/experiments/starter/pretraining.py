"""Fit the sheet network to give every cell's role and edges."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from cellrole_backend.experiments.starter.truth import Truth
from cellrole_backend.learning.descent import Adam
from cellrole_backend.learning.edges import EDGE_NAMES, NO_TABLE, true_edges
from cellrole_backend.learning.network import one_thread
from cellrole_backend.learning.scans import Activations
from cellrole_backend.learning.sheet_network import Lattice, Layers, Parameters, Size, layer_shapes
from cellrole_backend.learning.structure_model import StructureModel, logistic, network_inputs
from cellrole_converters.features.description import describe
from cellrole_converters.features.scales import Bytes
from cellrole_converters.roles import DEFAULT_NAMES, UNLABELLED, CellRoles
from cellrole_converters.sheet import Indices

ROLES = len(DEFAULT_NAMES)
_HEAD = "head"  # the layer from a context to the logits of the roles and the edges
_WARM_UP_STEPS = 50
_DECAY_SHARE = 0.7  # of the steps, in which the learning rate falls to zero
_LABELLED_SHARE = 0.15  # of the sheets, which come with some of their labels
_SHARES_OF_ROWS = (1, 1, 1, 0.5, 0.2)  # whose labels are shown; one is drawn for each batch
_MASK_LENGTH = 1 << 23  # more than the inputs of any batch
_SMALL_SCALE = 0.3  # of the first weights of output layers and gates, against 1 for other layers
_GATE_SPREAD = 1.5  # of the gates' first biases
_LOWEST_LOGIT = -20  # below the highest; this keeps clear of denormal numbers, which are very slow
_EDGE_WEIGHT = np.float32(0.5)  # in the loss, against 1 for the role


class Schedule(NamedTuple):
    """How long the sheet network is trained, and with what learning rate and dropout."""

    steps: int = 8_000
    batch_cells: int = 1_500
    learning_rate: float = 0.005
    sheet_dropout: float = 0.45
    input_dropout: float = 0.15
    hidden_dropout: float = 0.1


class EncodedSheet(NamedTuple):
    """A training sheet as the network takes it. The arrays have one entry for each group of like cells."""

    features: Bytes
    rows: Indices
    columns: Indices
    roles: CellRoles
    allowed: NDArray[np.bool_]
    edges: NDArray[np.bool_]
    has_edges: NDArray[np.bool_]
    weights: Activations

    @classmethod
    def of(cls, truth: Truth) -> Self:
        """Work out a sheet's features, and the right answers for each of its groups."""
        description = describe(truth.sheet)
        cells = description.examples
        roles = truth.roles[cells]
        weights = np.bincount(roles - UNLABELLED)[roles - UNLABELLED] ** -0.5  # a sheet's rare roles count for more
        weights *= weights.sum() ** -0.5
        return cls(
            description.features,
            description.rows,
            description.columns,
            roles,
            truth.allowed[cells],
            true_edges(truth.sheet, truth.table_of)[cells],
            truth.table_of[cells] != NO_TABLE,
            weights.astype(np.float32),
        )


class Pretrained(NamedTuple):
    """A fitted structure model, with the layer that read roles off its context during the fitting."""

    structure: StructureModel
    role_weights: Activations  # (context, roles): the linear layer that gave the roles' logits
    role_bias: Activations


def pretrain(
    encoded_sheets: Sequence[EncodedSheet],
    chances: NDArray[np.float64],
    size: Size,
    schedule: Schedule,
    random: Generator,
) -> Pretrained:
    """Fit a network from nothing. `chances` says how often each sheet is to be drawn, and adds up to 1."""
    means = [each.features.mean(axis=0) for each in encoded_sheets]
    centre = np.average(means, axis=0, weights=chances).astype(np.float32)
    parameters = untrained(len(centre) + ROLES, size, random)
    optimisers = {name: Adam(array) for name, array in parameters.items()}
    rates = schedule.sheet_dropout, schedule.input_dropout, schedule.hidden_dropout
    sheet_mask, input_mask, hidden_mask = (_dropout(rate, random) for rate in rates)
    batches = _batches(encoded_sheets, chances, schedule.batch_cells, random)
    with one_thread():
        for step, (batch, sheets) in enumerate(islice(batches, schedule.steps)):
            inputs = network_inputs(batch.features, centre, _shown_labels(batch, sheets, random))
            # A sheet loses the same features throughout, or each cell would get them back from its neighbours.
            inputs[:, :-ROLES] *= sheet_mask(batch.features[: sheets[-1] + 1])[sheets] * input_mask(batch.features)
            gradients: Parameters = {}
            layers = Layers(parameters, gradients, hidden_mask)
            context, backward = layers.context(inputs, Lattice.of(batch.rows, batch.columns, sheets))
            logits, head_backward = layers.dense(_HEAD, context)
            backward(head_backward(_loss_gradient(logits, batch)))
            rate_share = min(1, (step + 1) / _WARM_UP_STEPS, (1 - step / schedule.steps) / _DECAY_SHARE)
            for name, gradient in gradients.items():
                optimisers[name].step(gradient, schedule.learning_rate * rate_share)
    head, bias = parameters.pop(_HEAD), parameters.pop(f"{_HEAD}_bias")
    # The edge scorer starts from the context alone. Drawn boxes may later give the plain features a weight.
    edge_weights = np.pad(head[:, ROLES:], ((len(centre), 0), (0, 0)))
    return Pretrained(StructureModel(parameters, centre, edge_weights, bias[ROLES:]), head[:, :ROLES], bias[:ROLES])


def _batches(
    encoded_sheets: Sequence[EncodedSheet], chances: NDArray[np.float64], cells: int, random: Generator
) -> Iterator[tuple[EncodedSheet, Indices]]:
    """Join random sheets until they have so many cells, and tell which sheet each cell came from."""
    chosen: list[EncodedSheet] = []
    while True:
        for drawn in random.choice(len(encoded_sheets), len(encoded_sheets), p=chances).tolist():
            chosen.append(encoded_sheets[drawn])
            sizes = [len(each.rows) for each in chosen]
            if sum(sizes) >= cells:
                joined = EncodedSheet(*map(np.concatenate, zip(*chosen, strict=True)))
                yield joined, np.repeat(range(len(sizes)), sizes)
                chosen = []


def _shown_labels(batch: EncodedSheet, sheets: Indices, random: Generator) -> CellRoles:
    """Some sheets come with their labels, or those of some of their rows, as if from a person."""
    is_shown = (random.random(sheets[-1] + 1) < _LABELLED_SHARE)[sheets]
    is_shown &= random.random(batch.rows.max() + 1)[batch.rows] < random.choice(_SHARES_OF_ROWS)
    return np.where(is_shown, batch.roles, UNLABELLED)


def untrained(inputs: int, size: Size, random: Generator) -> Parameters:
    """Draw random first weights for a sheet network that takes `inputs` numbers for each cell."""
    parameters = {}
    for name, shape in (layer_shapes(inputs, size) | {_HEAD: (size.width, ROLES + len(EDGE_NAMES))}).items():
        scale = _SMALL_SCALE if name.endswith(("_out", "_gates", _HEAD)) else 1.0
        parameters[name] = random.standard_normal(shape, np.float32) * np.float32(scale * shape[0] ** -0.5)
        parameters[f"{name}_bias"] = np.zeros(shape[1], np.float32)
        if name.endswith("_gates"):  # from long memories to that of the nearest cell alone
            parameters[f"{name}_bias"] += random.uniform(-_GATE_SPREAD, _GATE_SPREAD, shape[1])
    return parameters


def _loss_gradient(logits: Activations, batch: EncodedSheet) -> Activations:
    """Give the gradient of the loss by the logits, as (cells, roles and edges).

    The loss is -log(the probability of the allowed roles), plus the cross entropy of each edge of a table's cells.
    """
    of_roles, of_edges = np.split(logits, [ROLES], axis=1)
    odds = np.exp(np.maximum(of_roles - of_roles.max(axis=1, keepdims=True), _LOWEST_LOGIT))
    wanted = odds * (batch.allowed | ~batch.allowed.any(axis=1, keepdims=True))
    role_gradient = odds / odds.sum(axis=1, keepdims=True) - wanted / wanted.sum(axis=1, keepdims=True)
    edge_gradient = (logistic(of_edges) - batch.edges) * batch.has_edges[:, None]
    return np.concatenate([role_gradient, edge_gradient * _EDGE_WEIGHT], axis=1) * batch.weights[:, None]


def _dropout(rate: float, random: Generator) -> Callable[[NDArray[Any]], Activations]:
    """Drawing a new mask for each step would take longer than the step, so masks are cut from one long one."""
    masks: Activations = (random.random(_MASK_LENGTH, np.float32) >= rate).astype(np.float32) / (1 - rate)
    return lambda values: masks[random.integers(len(masks) - values.size) :][: values.size].reshape(values.shape)
