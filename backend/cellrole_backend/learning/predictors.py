"""How each preset's classifier reads a sheet. A `Model` asks its predictor, whichever preset that belongs to."""

from dataclasses import dataclass
from typing import Protocol, TypeAlias

import numpy as np

from cellrole_backend.learning.forest import Forest, Scores, Table
from cellrole_backend.learning.network import Network
from cellrole_backend.learning.smoothing import smooth
from cellrole_backend.learning.structure_model import StructureModel
from cellrole_backend.learning.views import one_hot
from cellrole_converters.errors import CellroleError
from cellrole_converters.features.description import Description
from cellrole_converters.features.koci import koci_features
from cellrole_converters.roles import RoleSet
from cellrole_converters.sheet import Indices, Sheet

Classifier: TypeAlias = Network | Forest  # of the default preset, or of the paper's


class Predictor(Protocol):
    """A classifier, with the steps that lead from a sheet to its inputs and from its outputs to the cells."""

    @property
    def preset(self) -> str:
        """The name of the preset that trains such a classifier."""

    def inputs(self, description: Description) -> Table:
        """Give the table that `probabilities` takes, as (groups of like cells, inputs)."""

    def probabilities(self, sheet: Sheet, description: Description, table: Table) -> tuple[Scores, Indices]:
        """Give the probabilities as (groups, roles), and the group of each cell."""

    def as_starter(self, source: RoleSet, target: RoleSet) -> Network:
        """Give a network for the `target` roles from which training can go on, or raise a `CellroleError`."""


@dataclass(frozen=True)
class _NetworkPredictor:
    """The default preset classifies groups of like cells, and then smooths the answers of neighbours."""

    network: Network
    structure: StructureModel | None

    preset = "default"

    def inputs(self, description: Description) -> Table:
        if self.structure and self.network.takes_context:
            return self.structure.with_context(description)
        return description.features

    def probabilities(self, sheet: Sheet, description: Description, table: Table) -> tuple[Scores, Indices]:
        # A context has already looked down the column, and a second look would drown each lone total or header.
        smoothed = smooth(description, self.network.probabilities(table), down=not self.network.takes_context)
        return smoothed, description.group_of

    def as_starter(self, source: RoleSet, target: RoleSet) -> Network:
        return self.network.onto(source, target)


@dataclass(frozen=True)
class _ForestPredictor:
    """The paper preset classifies each cell by itself, from Koci's features, so each cell is a group of its own."""

    forest: Forest

    preset = "paper"

    def inputs(self, description: Description) -> Table:
        return description.features

    def probabilities(self, sheet: Sheet, description: Description, table: Table) -> tuple[Scores, Indices]:
        return self.forest.probabilities(one_hot(koci_features(sheet))), np.arange(len(sheet))

    def as_starter(self, source: RoleSet, target: RoleSet) -> Network:
        raise CellroleError("a model of the paper preset cannot be a starter")


def predictor_for(classifier: Classifier, structure: StructureModel | None = None) -> Predictor:
    """Give the predictor that runs this kind of classifier."""
    if isinstance(classifier, Forest):
        return _ForestPredictor(classifier)
    return _NetworkPredictor(classifier, structure)
