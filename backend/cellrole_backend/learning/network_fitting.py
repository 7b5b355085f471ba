"""Trains all of a model's weights together: the sheet network, its committee for roles, and its scorer of edges.

The starter's fitting and a team's training differ only in the weights that they start from, and in their schedule.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from cellrole_backend.learning.descent import Adam
from cellrole_backend.learning.network import Network, one_thread
from cellrole_backend.learning.scans import Activations
from cellrole_backend.learning.sheet_network import Lattice, Layers, Parameters
from cellrole_backend.learning.structure_model import (
    CONTEXT_SCALE,
    CONTEXT_ZERO,
    StructureModel,
    logistic,
    network_inputs,
)
from cellrole_backend.learning.truth import EncodedSheet
from cellrole_converters.features.description import FEATURE_COUNT
from cellrole_converters.roles import UNLABELLED, CellRoles
from cellrole_converters.sheet import Indices

_WARM_UP_STEPS = 20
_DECAY_SHARE = 0.7  # of the steps, in which the learning rate falls to zero
_SHARES_OF_ROWS = (1, 1, 1, 0.5, 0.2)  # whose labels are shown; one is drawn for each batch
_MASK_LENGTH = 1 << 20
_LOWEST_LOGIT = -20  # below the highest; this keeps clear of denormal numbers, which are very slow
_EDGE_WEIGHT = np.float32(0.5)  # in the loss, against 1 for the role
_HEADS = ("roles", "roles_out", "edges")


class Schedule(NamedTuple):
    """How long the network is trained, and with what learning rate and dropout."""

    steps: int
    batch_cells: int
    learning_rate: float
    sheet_dropout: float = 0
    input_dropout: float = 0
    hidden_dropout: float = 0
    weight_decay: float = 0
    labelled_share: float = 0  # of the sheets, which come with some of their labels


def fit_network(
    classifier: Network,
    structure: StructureModel,
    sheets: Sequence[EncodedSheet],
    chances: NDArray[np.float64],
    schedule: Schedule,
    random: Generator,
) -> tuple[Network, StructureModel]:
    """Train copies of these weights. `chances` says how often each sheet is to be drawn, and adds up to 1."""
    heads = _Heads(classifier, structure)
    parameters = {name: array.copy() for name, array in (structure.parameters | heads.parameters()).items()}
    # Each member of the committee keeps to its own share of the context and of the hidden units.
    is_connected = {name: parameters[name] != 0 for name in _HEADS}
    optimisers = {name: Adam(array, schedule.weight_decay) for name, array in parameters.items()}
    rates = schedule.sheet_dropout, schedule.input_dropout, schedule.hidden_dropout
    sheet_mask, input_mask, hidden_mask = (_dropout(rate, random) for rate in rates)
    batches = islice(_batches(sheets, chances, schedule.batch_cells, random), schedule.steps)
    with one_thread():
        for step, (batch, sheet_of) in enumerate(batches):
            shown = _shown_labels(batch, sheet_of, schedule.labelled_share, random)
            inputs = network_inputs(batch.features, structure.centre, shown)
            # A sheet loses the same features throughout, or each cell would get them back from its neighbours.
            of_sheets = sheet_mask(batch.features[: sheet_of[-1] + 1])
            inputs[:, :FEATURE_COUNT] *= of_sheets[sheet_of] * input_mask(batch.features)
            gradients: Parameters = {}
            layers = Layers(parameters, gradients, hidden_mask)
            context, backward = layers.context(inputs, Lattice.of(batch.rows, batch.columns, sheet_of))
            backward(heads.context_gradient(layers, context, batch))
            for name, connected in is_connected.items():
                gradients[name] *= connected
            rate_share = min(1, (step + 1) / _WARM_UP_STEPS, (1 - step / schedule.steps) / _DECAY_SHARE)
            for name, gradient in gradients.items():
                optimisers[name].step(gradient, schedule.learning_rate * rate_share)
    for name, connected in is_connected.items():
        parameters[name] *= connected
    return heads.with_parameters(parameters)


class _Heads(NamedTuple):
    """The classifier and the scorer of edges, as layers on the context. Their weights for plain features stay."""

    classifier: Network
    structure: StructureModel

    def parameters(self) -> Parameters:
        classifier, structure = self
        members, outputs, units = classifier.outer.shape
        inner = classifier.inner[:, FEATURE_COUNT:]
        outer = np.einsum("mou,mn->muno", classifier.outer, np.eye(members, dtype=np.float32))
        return {
            "roles": CONTEXT_SCALE * inner.T,
            "roles_bias": classifier.inner_bias[:, 0] + CONTEXT_ZERO * inner.sum(axis=1),
            "roles_out": outer.reshape(members * units, members * outputs),
            "roles_out_bias": classifier.outer_bias.ravel(),
            "edges": structure.edge_weights[FEATURE_COUNT:],
            "edges_bias": structure.edge_bias,
        }

    def with_parameters(self, parameters: Parameters) -> tuple[Network, StructureModel]:
        classifier, structure = self
        members, outputs, units = classifier.outer.shape
        inner = parameters["roles"].T / CONTEXT_SCALE
        return replace(
            classifier,
            inner=np.hstack([classifier.inner[:, :FEATURE_COUNT], inner]),
            inner_bias=(parameters["roles_bias"] - CONTEXT_ZERO * inner.sum(axis=1))[:, None],
            outer=np.einsum("mumo->mou", parameters["roles_out"].reshape(members, units, members, outputs)).copy(),
            outer_bias=parameters["roles_out_bias"].reshape(members, outputs, 1),
        ), replace(
            structure,
            parameters={name: parameters[name] for name in structure.parameters},
            edge_weights=np.vstack([structure.edge_weights[:FEATURE_COUNT], parameters["edges"]]),
            edge_bias=parameters["edges_bias"],
        )

    def context_gradient(self, layers: Layers, context: Activations, batch: EncodedSheet) -> Activations:
        """Give the gradient of the loss by the context.

        The loss is the members' mean of -log(the probability of the allowed roles), plus the cross entropy of each
        edge of a table's cells.
        """
        classifier, structure = self
        hidden, hidden_backward = layers.dense("roles", context)
        if classifier.first_input < FEATURE_COUNT:
            hidden += batch.features.astype(np.float32) @ classifier.inner[:, :FEATURE_COUNT].T
        logits, logits_backward = layers.dense("roles_out", np.maximum(hidden, 0))
        of_roles = _role_gradient(logits.reshape(len(logits), len(classifier.outer), -1), batch, classifier.role_of)
        edge_odds, edges_backward = layers.dense("edges", context)
        if structure.edge_weights[:FEATURE_COUNT].any():
            plain = network_inputs(batch.features, structure.centre, None)[:, :FEATURE_COUNT]
            edge_odds += plain @ structure.edge_weights[:FEATURE_COUNT]
        of_edges = (logistic(edge_odds) - batch.edges) * (_EDGE_WEIGHT * batch.weights * batch.has_edges)[:, None]
        return hidden_backward(logits_backward(of_roles) * (hidden > 0)) + edges_backward(of_edges)


def _role_gradient(logits: Activations, batch: EncodedSheet, role_of: CellRoles) -> Activations:
    """Give the gradient by logits of the shape (cells, members, outputs), as (cells, members * outputs)."""
    logits = np.ascontiguousarray(logits.transpose(2, 1, 0))  # NumPy is slow to reduce a short last axis
    odds = np.exp(np.maximum(logits - logits.max(axis=0), _LOWEST_LOGIT))
    wanted = odds * (batch.allowed | ~batch.allowed.any(axis=1, keepdims=True)).T[role_of, None]
    if batch.kept.any():
        of_roles = np.tensordot(role_of == role_of[:, None], odds, 1)  # several outputs may stand for one role
        wanted = np.where(batch.kept.any(axis=1), batch.kept.T[role_of, None] * odds / of_roles, wanted)
    gradient = (odds / odds.sum(axis=0) - wanted / wanted.sum(axis=0)) * (batch.weights / logits.shape[1])
    return np.asarray(gradient.transpose(2, 1, 0).reshape(len(batch.weights), -1))


def _batches(
    sheets: Sequence[EncodedSheet], chances: NDArray[np.float64], cells: int, random: Generator
) -> Iterator[tuple[EncodedSheet, Indices]]:
    """Join random sheets until they have so many cells, and tell which sheet each cell came from."""
    chosen: list[EncodedSheet] = []
    while True:
        for drawn in random.choice(len(sheets), len(sheets), p=chances).tolist():
            chosen.append(sheets[drawn])
            sizes = [len(each.rows) for each in chosen]
            if sum(sizes) >= cells:
                joined = EncodedSheet(*map(np.concatenate, zip(*chosen, strict=True)))
                yield joined, np.repeat(range(len(sizes)), sizes)
                chosen = []


def _shown_labels(batch: EncodedSheet, sheet_of: Indices, share: float, random: Generator) -> CellRoles:
    """Some sheets come with their labels, or those of some of their rows, as if from a person."""
    is_shown = (random.random(sheet_of[-1] + 1) < share)[sheet_of]
    is_shown &= random.random(batch.rows.max() + 1)[batch.rows] < random.choice(_SHARES_OF_ROWS)
    return np.where(is_shown, batch.roles, UNLABELLED)


def _dropout(rate: float, random: Generator) -> Callable[[NDArray[Any]], Activations]:
    """Drawing a new mask for each step would take longer than the step, so masks are cut from one long one."""
    masks: Activations = (random.random(_MASK_LENGTH, np.float32) >= rate).astype(np.float32) / (1 - rate)

    def mask(values: NDArray[Any]) -> Activations:
        nonlocal masks
        if len(masks) < values.size + _MASK_LENGTH:
            masks = np.resize(masks, values.size + _MASK_LENGTH)
        return masks[random.integers(_MASK_LENGTH) :][: values.size].reshape(values.shape)

    return mask
