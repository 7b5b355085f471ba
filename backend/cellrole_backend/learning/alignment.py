"""Makes a stored classifier take today's features, matching them by name.

A feature that is newer than the classifier gets no weight. One that Cellrole has since dropped is held at the typical
value that `released_features.json` gives. One that Cellrole never had cannot be made up for, and is refused.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.forest import LEAF, Forest
from cellrole_backend.learning.network import Network, Weights
from cellrole_backend.learning.structure_model import StructureModel
from cellrole_converters.errors import CellroleError
from cellrole_converters.sheet import Indices

Classifier: TypeAlias = Network | Forest

_GONE = -1
_ALWAYS_RIGHT, _ALWAYS_LEFT = np.iinfo(np.int16).min, np.iinfo(np.int16).max  # as thresholds


def preset_of(classifier: Classifier) -> str:
    """Name the preset that trains such a classifier."""
    return "paper" if isinstance(classifier, Forest) else "default"


@cache
def released_features(preset: str) -> Mapping[str, int]:
    """Give the features of model files of version 1 in their order, with their typical values. These never change."""
    features: dict[str, int] = json.loads(Path(__file__).with_name("released_features.json").read_bytes())[preset]
    return features


def aligned(classifier: Classifier, stored: Sequence[str], wanted: Sequence[str]) -> Classifier:
    """Turn a classifier of the `stored` features into one of the `wanted` features."""
    column_of = {name: column for column, name in enumerate(wanted)}
    columns = np.array([column_of.get(name, _GONE) for name in stored], np.intp)
    if isinstance(classifier, Forest):
        used = np.isin(np.arange(len(stored)), classifier.features)
    else:
        used = np.asarray(classifier.inner.any(axis=0))
    retired = [stored[column] for column in np.flatnonzero(used & (columns == _GONE)).tolist()]
    known = released_features(preset_of(classifier))
    if unknown := [name for name in retired if name not in known]:
        raise CellroleError(
            f"needs the feature {unknown[0]!r}, which this Cellrole lacks; upgrade, or train it again from its labels"
        )
    typical = np.array([known.get(name, 0) for name in stored], np.int16)
    if isinstance(classifier, Forest):
        return _aligned_forest(classifier, columns, typical)
    return _aligned_network(classifier, columns, typical, len(wanted))


def aligned_structure(structure: StructureModel, stored: Sequence[str], wanted: Sequence[str]) -> StructureModel:
    """Turn a structure model of the `stored` features into one of the `wanted` features.

    Its inputs are centred, so leaving out a feature that is gone holds that feature at its mean.
    """
    row_of = {name: row for row, name in enumerate(stored)}
    rows = np.array([row_of.get(name, _GONE) for name in wanted], np.intp)

    def moved(array: Weights) -> Weights:
        of_features = array[rows]
        of_features[rows == _GONE] = 0
        return np.concatenate([of_features, array[len(stored) :]])

    parameters = structure.parameters | {"embedding": moved(structure.parameters["embedding"])}
    return StructureModel(parameters, moved(structure.centre), moved(structure.edge_weights), structure.edge_bias)


def _aligned_network(network: Network, columns: Indices, typical: NDArray[np.int16], width: int) -> Network:
    """What a constant feature adds to a hidden unit is part of that unit's bias."""
    gone = columns == _GONE
    inner = np.zeros((len(network.inner), width), np.float32)
    inner[:, columns[~gone]] = network.inner[:, ~gone]
    return replace(network, inner=inner, inner_bias=network.inner_bias + network.inner[:, gone] @ typical[gone, None])


def _aligned_forest(forest: Forest, columns: Indices, typical: NDArray[np.int16]) -> Forest:
    """A split on a constant feature always goes the same way."""
    splits = np.flatnonzero(forest.features != LEAF)
    stored = forest.features[splits]
    features, thresholds = forest.features.copy(), forest.thresholds.copy()
    fixed = np.where(typical[stored] > thresholds[splits], _ALWAYS_RIGHT, _ALWAYS_LEFT)
    thresholds[splits] = np.where(columns[stored] == _GONE, fixed, thresholds[splits])
    features[splits] = np.maximum(columns[stored], 0)
    return replace(forest, features=features, thresholds=thresholds)
