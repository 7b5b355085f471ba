"""The cell classifier."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.forest import Forest, Scores
from cellrole_backend.learning.model_file import read_model, write_model
from cellrole_backend.learning.network import Network, rule_of_thumb
from cellrole_backend.learning.smoothing import smooth
from cellrole_backend.learning.views import one_hot
from cellrole_converters.errors import CellroleError
from cellrole_converters.features.bands import bands
from cellrole_converters.features.description import Description, describe
from cellrole_converters.features.koci import koci_features
from cellrole_converters.roles import DEFAULT_ROLES, CellRoles, RoleSet
from cellrole_converters.sheet import Kind, Sheet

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

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(*read_model(Path(path)))

    def save(self, path: Path) -> None:
        write_model(Path(path), self.role_set, self.classifier, self.trained_on)

    @property
    def preset(self) -> str:
        return "paper" if isinstance(self.classifier, Forest) else "default"

    def predict(self, sheet: Sheet) -> Prediction:
        roles, confidence = np.empty(len(sheet), np.int8), np.empty(len(sheet), np.float32)
        done = 0
        for part, own in bands(sheet):
            if self.preset == "paper":
                probabilities = self.classifier.probabilities(one_hot(koci_features(part)))
                found = Prediction(probabilities.argmax(axis=1).astype(np.int8), probabilities.max(axis=1))
            else:
                description = describe(part)
                found = self.decide(description, self.classifier.probabilities(description.features))
            cells = slice(done, done + own.stop - own.start)
            roles[cells], confidence[cells], done = found.roles[own], found.confidence[own], cells.stop
        return Prediction(roles, confidence)

    def decide(self, description: Description, probabilities: Scores) -> Prediction:
        """From the network's probabilities for each group to each cell's role."""
        smoothed = smooth(description, probabilities)
        leaning = [_OTHER_DISCOUNT if base == "other" else 1 for base in self.role_set.bases]
        roles = (smoothed * leaning).argmax(axis=1)
        confidence = smoothed[np.arange(len(roles)), roles]
        return Prediction(roles.astype(np.int8)[description.group_of], confidence[description.group_of])


def first_model(role_set: RoleSet, starter: Model | None) -> Model:
    """The model before any lesson: the starter, or else a rule of thumb, answering in these roles."""
    base = starter or Model(DEFAULT_ROLES, rule_of_thumb())
    if not isinstance(base.classifier, Network):
        raise CellroleError("a model of the paper preset cannot be a starter")
    return Model(role_set, base.classifier.onto(base.role_set, role_set), base.trained_on)


def sheet_hash(sheet: Sheet) -> str:
    """Tells sheets apart by their cells, whatever the file is called and however it shows its numbers."""
    found = hashlib.sha256(sheet.rows.astype("<i4").tobytes() + sheet.columns.astype("<i4").tobytes())
    found.update(sheet.numbers[sheet.kinds == Kind.NUMBER].astype("<f8").tobytes())
    found.update("".join("".join(sheet.texts[sheet.kinds == Kind.TEXT].tolist()).split()).encode(errors="replace"))
    return found.hexdigest()[:20]
