"""A model: the cell classifier, the structure model that goes with it, and the templates of labelled sheets."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.forest import Forest, Scores, Table
from cellrole_backend.learning.model_file import read_model, write_model
from cellrole_backend.learning.network import Network, rule_of_thumb
from cellrole_backend.learning.smoothing import smooth
from cellrole_backend.learning.structure_model import StructureModel
from cellrole_backend.learning.views import one_hot
from cellrole_backend.templates.library import NO_TEMPLATES, Library
from cellrole_converters.errors import CellroleError
from cellrole_converters.features.bands import band_cells, part_of
from cellrole_converters.features.description import Description, describe
from cellrole_converters.features.koci import koci_features
from cellrole_converters.roles import DEFAULT_ROLES, CellRoles, RoleSet
from cellrole_converters.sheet import Indices, Kind, Sheet

# A cell wrongly taken for `other` is lost to its table, which is worse than the reverse.
_OTHER_DISCOUNT = 0.15


class Prediction(NamedTuple):
    roles: CellRoles
    confidence: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Model:
    role_set: RoleSet
    classifier: Network | Forest  # of the default preset, or of the paper's
    trained_on: frozenset[str] = frozenset()  # see `sheet_hash`
    structure: StructureModel | None = None  # without one, the starter's finds the tables
    templates: Library = NO_TEMPLATES

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(*read_model(Path(path)))

    def save(self, path: Path) -> None:
        write_model(Path(path), self.role_set, self.classifier, self.trained_on, self.structure, self.templates)

    @property
    def preset(self) -> str:
        return "paper" if isinstance(self.classifier, Forest) else "default"

    @property
    def _takes_context(self) -> bool:
        return isinstance(self.classifier, Network) and self.classifier.takes_context

    def inputs(self, description: Description) -> Table:
        """Give what the default classifier takes for each group: its features, and its context if it uses that."""
        if self.structure and self._takes_context:
            return self.structure.with_context(description)
        return description.features

    def probabilities(self, sheet: Sheet, description: Description, table: Table) -> tuple[Scores, Indices]:
        """Give the roles' probabilities for groups of cells, and each cell's group. `table` holds the `inputs`."""
        if self.preset == "paper":
            return self.classifier.probabilities(one_hot(koci_features(sheet))), np.arange(len(sheet))
        # A context has already looked down the column, and a second look would drown each lone total or header.
        found = smooth(description, self.classifier.probabilities(table), down=not self._takes_context)
        return found, description.group_of

    def predict(self, sheet: Sheet) -> Prediction:
        """Give each cell its likeliest role by the classifier alone. Users see the roles of `read_structure`."""
        roles, confidence = [np.zeros(0, np.int8)], [np.zeros(0, np.float32)]
        for cells, own in band_cells(sheet):
            description = describe(part := part_of(sheet, cells))
            probabilities, group_of = self.probabilities(part, description, self.inputs(description))
            roles.append(likeliest_roles(probabilities, self.role_set)[group_of[own]])
            confidence.append(probabilities[group_of[own], roles[-1]])
        return Prediction(np.concatenate(roles), np.concatenate(confidence))


def likeliest_roles(probabilities: Scores, role_set: RoleSet) -> CellRoles:
    leaning = [_OTHER_DISCOUNT if base == "other" else 1 for base in role_set.bases]
    roles: CellRoles = (probabilities * leaning).argmax(axis=1).astype(np.int8)
    return roles


def first_model(role_set: RoleSet, starter: Model | None) -> Model:
    """The model before any lesson: the starter, or else a rule of thumb, answering in these roles."""
    base = starter or Model(DEFAULT_ROLES, rule_of_thumb())
    if not isinstance(base.classifier, Network):
        raise CellroleError("a model of the paper preset cannot be a starter")
    return replace(base, role_set=role_set, classifier=base.classifier.onto(base.role_set, role_set))


def sheet_hash(sheet: Sheet) -> str:
    """Tells sheets apart by their cells, whatever the file is called and however it shows its numbers."""
    found = hashlib.sha256(sheet.rows.astype("<i4").tobytes() + sheet.columns.astype("<i4").tobytes())
    found.update(sheet.numbers[sheet.kinds == Kind.NUMBER].astype("<f8").tobytes())
    found.update("".join("".join(sheet.texts[sheet.kinds == Kind.TEXT].tolist()).split()).encode(errors="replace"))
    return found.hexdigest()[:20]
