"""Fits a starter: the sheet network, and a classifier that weighs its opinion against the cell's features."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.experiments.starter.pretraining import ROLES, EncodedSheet, Pretrained, Schedule, pretrain
from cellrole_backend.experiments.starter.training_data import TrainingSheet
from cellrole_backend.learning.default_learner import FULL_RATE, LIVE
from cellrole_backend.learning.descent import TrainingSet, descend, untrained
from cellrole_backend.learning.model import Model
from cellrole_backend.learning.network import Network
from cellrole_backend.learning.sheet_network import Size
from cellrole_backend.learning.structure_model import CONTEXT_SCALE, CONTEXT_ZERO
from cellrole_converters.roles import DEFAULT_ROLES

_CONTEXT_WEIGHT = 0.55  # of the sheet network's logits; those from the cell's features have the rest
_HOPELESS_LOGIT = 2.0  # below the mean of all roles
_CELLS_A_STEP = 100  # drawn for the classifier to learn from


def fit_starter(entries: Sequence[TrainingSheet], schedule: Schedule, size: Size) -> Model:
    """Fit a starter from nothing. The same entries always give the same model."""
    random = np.random.default_rng(0)
    encoded_sheets = [entry.encoded for entry in entries]
    chances = np.array([entry.weight for entry in entries])
    chances /= chances.sum()
    pretrained = pretrain(encoded_sheets, chances, size, schedule, random)
    # Each learns alone. Trained together, the classifier would only copy a network that knows these sheets by heart.
    examples = _drawn_cells(encoded_sheets, chances, schedule.steps * _CELLS_A_STEP, random)
    of_features = descend(untrained(ROLES, LIVE.units - ROLES, random), examples, schedule.steps, FULL_RATE, random)
    trained_on = frozenset(entry.sheet_hash for entry in entries) - {""}
    return Model(DEFAULT_ROLES, with_context(of_features, pretrained), trained_on, pretrained.structure)


def _drawn_cells(
    encoded_sheets: Sequence[EncodedSheet], chances: NDArray[np.float64], count: int, random: np.random.Generator
) -> TrainingSet:
    weights = [each.weights * each.allowed.any(axis=1) for each in encoded_sheets]
    shares = chances * [each.sum() for each in weights]
    tables, allowed = [], []
    counts = random.multinomial(count, shares / shares.sum())
    for encoded, of_cells, drawn in zip(encoded_sheets, weights, counts, strict=True):
        if drawn:
            cells = random.choice(len(of_cells), drawn, p=of_cells / of_cells.sum(dtype=float))
            tables.append(encoded.features[cells])
            allowed.append(encoded.allowed[cells])
    return TrainingSet(np.concatenate(tables), np.concatenate(allowed), np.ones(count))


def with_context(network: Network, pretrained: Pretrained) -> Network:
    """Give each member one more hidden unit for each role, which passes on the sheet network's logit for it.

    The members' logits are then weighted means of two opinions, and a team's labels go on to train both.
    """
    members, _, units = network.outer.shape
    features, width = network.inner.shape[1], len(pretrained.role_weights)
    # Logits count only by their differences. Centred, those that the unit cuts off at zero are of hopeless roles.
    weights = (pretrained.role_weights - pretrained.role_weights.mean(axis=1, keepdims=True)).T / CONTEXT_SCALE
    bias = pretrained.role_bias - pretrained.role_bias.mean() - CONTEXT_ZERO * weights.sum(axis=1) + _HOPELESS_LOGIT
    inner = np.zeros((members, units + ROLES, features + width), np.float32)
    inner[:, :units, :features] = network.inner.reshape(members, units, features)
    inner[:, units:, features:] = weights
    inner_bias = np.hstack([network.inner_bias.reshape(members, units), np.tile(bias, (members, 1))])
    passed_on = np.tile(_CONTEXT_WEIGHT * np.eye(ROLES, dtype=np.float32), (members, 1, 1))
    return replace(
        network,
        inner=inner.reshape(-1, features + width),
        inner_bias=inner_bias.reshape(-1, 1).astype(np.float32),
        outer=np.concatenate([network.outer * (1 - _CONTEXT_WEIGHT), passed_on], axis=2),
        outer_bias=network.outer_bias * (1 - _CONTEXT_WEIGHT),
    )
