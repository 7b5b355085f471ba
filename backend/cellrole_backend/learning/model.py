"""The cell classifier."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.forest import Scores, no_trees
from cellrole_backend.learning.model_file import read_model, write_model
from cellrole_backend.learning.smoothing import smooth
from cellrole_backend.learning.stage import Stage, role_mapping
from cellrole_backend.learning.views import one_hot, rule_of_thumb, with_opinions
from cellrole_converters.features.bands import bands
from cellrole_converters.features.description import Description, describe
from cellrole_converters.features.koci import koci_features
from cellrole_converters.roles import DEFAULT_ROLES, CellRoles, RoleSet
from cellrole_converters.sheet import Kind, Sheet


class Prediction(NamedTuple):
    roles: CellRoles
    confidence: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Model:
    """Stages of trees. Each corrects the one before it, and the first corrects a rule of thumb.

    The paper's model has one stage, on Koci's features.
    """

    role_set: RoleSet
    stages: tuple[Stage, ...] = ()
    trained_on: frozenset[str] = frozenset()  # see `sheet_hash`
    preset: str = "default"

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(*read_model(Path(path)))

    def save(self, path: Path) -> None:
        write_model(Path(path), self.role_set, self.stages, self.trained_on, self.preset)

    def predict(self, sheet: Sheet) -> Prediction:
        roles, confidence = np.empty(len(sheet), np.int8), np.empty(len(sheet), np.float32)
        done = 0
        for part, own in bands(sheet):
            if self.preset == "paper":
                found = most_likely(self.stages[0].probabilities(one_hot(koci_features(part))))
            else:
                description = describe(part)
                found = predict_groups(description, self.opinions(description))
            cells = slice(done, done + own.stop - own.start)
            roles[cells], confidence[cells], done = found.roles[own], found.confidence[own], cells.stop
        return Prediction(roles, confidence)

    def opinions(self, description: Description) -> Scores:
        """Each group's probability of each role."""
        opinions = rule_of_thumb(description)
        for stage in self.stages:
            opinions = stage.probabilities(with_opinions(description, opinions))
        return opinions

    def onto(self, role_set: RoleSet) -> "Model":
        """The same model, answering in other roles."""
        if role_set == self.role_set:
            return self
        stage = Stage(no_trees(len(role_set)), role_mapping(self.role_set, role_set))
        return Model(role_set, (*self.stages, stage), self.trained_on)


RULE_OF_THUMB = Model(DEFAULT_ROLES)


def predict_groups(description: Description, opinions: Scores) -> Prediction:
    """From the last stage's opinion of each group to each cell's role."""
    roles, confidence = most_likely(smooth(description, opinions))
    return Prediction(roles[description.group_of], confidence[description.group_of])


def most_likely(probabilities: Scores) -> Prediction:
    return Prediction(probabilities.argmax(axis=1).astype(np.int8), probabilities.max(axis=1))


def sheet_hash(sheet: Sheet) -> str:
    """Tells sheets apart by their cells, whatever the file is called and however it shows its numbers."""
    found = hashlib.sha256(sheet.rows.astype("<i4").tobytes() + sheet.columns.astype("<i4").tobytes())
    found.update(sheet.numbers[sheet.kinds == Kind.NUMBER].astype("<f8").tobytes())
    found.update("".join("".join(sheet.texts[sheet.kinds == Kind.TEXT].tolist()).split()).encode(errors="replace"))
    return found.hexdigest()[:20]
