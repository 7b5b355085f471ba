"""A model: the cell classifier, the sheet network below it, the scorer of tables, and labelled sheets' templates."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.alignment import Classifier, preset_of
from cellrole_backend.learning.forest import Forest, Scores, Table
from cellrole_backend.learning.model_file import read_model, write_model
from cellrole_backend.learning.network import rule_of_thumb
from cellrole_backend.learning.structure_model import StructureModel
from cellrole_backend.learning.table_scorer import TableScorer
from cellrole_backend.learning.views import one_hot
from cellrole_backend.templates.library import NO_TEMPLATES, Library
from cellrole_converters.errors import CellroleError
from cellrole_converters.features.bands import band_cells
from cellrole_converters.features.description import Description, describe
from cellrole_converters.features.koci import koci_features
from cellrole_converters.identity import HASH_DIGITS
from cellrole_converters.roles import DEFAULT_ROLES, CellRoles, RoleSet
from cellrole_converters.sheet import Indices, Sheet


class Prediction(NamedTuple):
    """The role of each cell of a sheet, and the probability of that role."""

    roles: CellRoles
    confidence: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Model:
    """All that is learned from labels. A model never changes; training makes a new one."""

    role_set: RoleSet
    classifier: Classifier
    trained_on: frozenset[str] = frozenset()  # see `sheet_hash` and `was_trained_on`
    structure: StructureModel | None = None  # without one, the starter's finds the tables
    templates: Library = NO_TEMPLATES
    scorer: TableScorer | None = None  # without one, the starter's judges the tables

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a model file of any released version."""
        return cls(*read_model(Path(path)))

    def save(self, path: Path) -> None:
        """Write the model as a file of today's version."""
        parts = self.role_set, self.classifier, self.trained_on, self.structure, self.templates, self.scorer
        write_model(Path(path), *parts)

    @property
    def preset(self) -> str:
        """The name of the preset that trained the classifier."""
        return preset_of(self.classifier)

    @property
    def takes_context(self) -> bool:
        """Whether the classifier reads the sheet network's context, so that the two learn together."""
        return not isinstance(self.classifier, Forest) and self.classifier.takes_context

    def has_weights_of(self, other: "Model") -> bool:
        """Tell whether both have the same sheet network. Training that changes anything changes that."""
        if self.structure is None or other.structure is None:
            return self.structure is other.structure
        return np.array_equal(self.structure.parameters["embedding"], other.structure.parameters["embedding"])

    def was_trained_on(self, sheet_hash: str) -> bool:
        """Tell whether the sheet with this hash is in `trained_on`, by its whole hash or an older model's half."""
        return sheet_hash in self.trained_on or sheet_hash[:HASH_DIGITS] in self.trained_on

    def inputs(self, description: Description) -> Table:
        """Give the table that `probabilities` takes, as (groups of like cells, inputs)."""
        if self.structure and self.takes_context:
            return self.structure.with_context(description)
        return description.features

    def probabilities(self, sheet: Sheet, description: Description, table: Table) -> tuple[Scores, Indices]:
        """Give the probabilities as (groups, roles), and the group of each cell. `table` holds the `inputs`."""
        if isinstance(self.classifier, Forest):  # it classifies each cell by itself, from Koci's features
            return self.classifier.probabilities(one_hot(koci_features(sheet))), np.arange(len(sheet))
        return self.classifier.probabilities(table), description.group_of

    def predict(self, sheet: Sheet) -> Prediction:
        """Give each cell its likeliest role by the classifier alone. Users see the roles of `read_structure`."""
        roles, confidence = [np.zeros(0, np.int8)], [np.zeros(0, np.float32)]
        for cells, own in band_cells(sheet):
            description = describe(part := sheet.only(cells))
            probabilities, group_of = self.probabilities(part, description, self.inputs(description))
            roles.append(probabilities.argmax(axis=1).astype(np.int8)[group_of[own]])
            confidence.append(probabilities[group_of[own], roles[-1]])
        return Prediction(np.concatenate(roles), np.concatenate(confidence))


def first_model(role_set: RoleSet, starter: Model | None) -> Model:
    """Give the model before any training: the starter, or else a rule of thumb, answering in these roles."""
    base = starter or Model(DEFAULT_ROLES, rule_of_thumb())
    if isinstance(base.classifier, Forest):
        raise CellroleError("a model of the paper preset cannot be a starter")
    return replace(base, role_set=role_set, classifier=base.classifier.onto(base.role_set, role_set))
