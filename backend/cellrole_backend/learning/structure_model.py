"""The fitted parts that read a sheet as a whole: the sheet network, and the scorer of tables' edges."""

from dataclasses import dataclass

import numpy as np

from cellrole_backend.learning.edges import BOTTOM, EDGE_NAMES, LEFT, RIGHT, TOP
from cellrole_backend.learning.network import LARGEST_WEIGHT, chunks, one_thread
from cellrole_backend.learning.scans import Activations
from cellrole_backend.learning.sheet_network import Lattice, Layers, Parameters, is_sound
from cellrole_backend.learning.truth import EncodedSheet
from cellrole_converters.features.description import FEATURE_COUNT, Description
from cellrole_converters.features.scales import Bytes
from cellrole_converters.roles import DEFAULT_NAMES, CellRoles
from cellrole_converters.sheet import Indices

CONTEXT_SCALE, CONTEXT_ZERO = 32, 128  # a context is kept as bytes, like any other feature
FEATURE_SCALE = np.float32(1 / 128)
LABEL_INPUTS = tuple(f"labelled_{role}" for role in DEFAULT_NAMES)
_LABEL_SCALE = 4

_VOTING_THRESHOLDS = np.log([1 / 9, 3 / 7, 1, 7 / 3, 9])  # the log odds of 0.1, 0.3, 0.5, 0.7 and 0.9


@dataclass(frozen=True, eq=False)
class StructureModel:
    """The weights of the sheet network, and of the logistic regression that scores the edges of tables."""

    parameters: Parameters  # of the sheet network
    centre: Activations  # each feature's mean in that fitting
    edge_weights: Activations  # (features and context, EDGE_NAMES), for inputs as `_standardised` gives them
    edge_bias: Activations

    @property
    def context_names(self) -> tuple[str, ...]:
        """Name the numbers of a context, as a model file lists them after the features."""
        return tuple(f"context_{number}" for number in range(len(self.edge_weights) - len(self.centre)))

    def is_sound(self, features: int) -> bool:
        """Tell whether the arrays fit together, for so many features."""
        arrays = (*self.parameters.values(), self.centre, self.edge_weights, self.edge_bias)
        return (
            is_sound(self.parameters, features + len(LABEL_INPUTS), len(self.context_names))
            and (self.centre.shape, self.edge_weights.shape[1:]) == ((features,), (len(EDGE_NAMES),))
            and self.edge_bias.shape == (len(EDGE_NAMES),)
            and all((np.abs(array) < LARGEST_WEIGHT).all() for array in arrays)
        )

    def with_context(self, description: Description | EncodedSheet, labels: CellRoles | None = None) -> Bytes:
        """Give each group's features followed by its context. `labels` are people's default roles for the groups."""
        lattice = Lattice.of(description.rows, description.columns, np.zeros_like(description.rows))
        layers, features = Layers(self.parameters), description.features
        with one_thread():
            embedded = [
                layers.embed(network_inputs(features[cells], self.centre, None if labels is None else labels[cells]))[0]
                for cells in chunks(len(features))
            ]
            context, _ = layers.relate(lattice, np.concatenate(embedded))
        as_bytes = np.clip(np.rint(context * CONTEXT_SCALE + CONTEXT_ZERO), 0, 255).astype(np.uint8)
        return np.concatenate([description.features, as_bytes], axis=1)

    def edge_odds(self, table: Bytes) -> Activations:
        """Give the log odds of each edge, as (cells, EDGE_NAMES), supposing that the cell is in a table."""
        with one_thread():
            products = [self._standardised(table[cells]) @ self.edge_weights for cells in chunks(len(table))]
        return np.concatenate(products) + self.edge_bias

    def side_votes(self, table: Bytes) -> Indices:
        """Give the sides of its table on which each of five voters puts a cell, as bits, in (voters, cells).

        There is one scorer, so the voters differ in how likely a side must be.
        """
        odds = self.edge_odds(table)
        bits = ((odds[:, side] > _VOTING_THRESHOLDS[:, None]) << side for side in (TOP, BOTTOM, LEFT, RIGHT))
        return np.asarray(sum(bits))

    def _standardised(self, table: Bytes) -> Activations:
        inputs = table.astype(np.float32)
        features, context = inputs[:, :FEATURE_COUNT], inputs[:, FEATURE_COUNT:]
        features -= self.centre
        features *= FEATURE_SCALE
        context -= CONTEXT_ZERO
        context /= CONTEXT_SCALE
        return inputs


def network_inputs(features: Bytes, centre: Activations, labels: CellRoles | None) -> Activations:
    """Give the sheet network's inputs: the centred features, then one for each role that a person may have given."""
    inputs = np.zeros((len(features), len(centre) + len(LABEL_INPUTS)), np.float32)
    np.subtract(features, centre, out=inputs[:, : len(centre)])
    inputs *= FEATURE_SCALE
    if labels is not None:
        inputs[:, len(centre) :] = _LABEL_SCALE * (labels[:, None] == np.arange(len(LABEL_INPUTS)))
    return inputs


def logistic(odds: Activations) -> Activations:
    """Turn log odds into probabilities, in a way that cannot overflow."""
    return np.asarray(0.5 + 0.5 * np.tanh(odds / 2))
