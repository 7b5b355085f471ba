"""What the cycle asks of a preset."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, TypeAlias

from cellrole_backend.learning.forest import Scores, Table
from cellrole_backend.learning.model import Model
from cellrole_backend.learning.samples import Digest, Lesson
from cellrole_converters.ranges import Box
from cellrole_converters.roles import CellRoles
from cellrole_converters.sheet import Indices, Sheet

# Gives Koci's features for a sheet's cells as a task stores them, which is as computed on the whole original.
StoredFeatures: TypeAlias = Callable[[], Table]


class Opinions(NamedTuple):
    probabilities: Scores  # (cells, roles), by the model
    votes: Indices  # (members, cells): the role that each member of the committee gives
    table_votes: Sequence[Indices] = ()  # likewise, for each further question about the cell's table


class Committee(Protocol):
    """A model, and the members that vote on what it should learn next."""

    @property
    def model(self) -> Model: ...

    def consider(self, table: Table, voting: bool) -> Opinions:
        """Judge the cells of digests. Unless `voting`, the model may be the only member."""


class Learner(Protocol):
    @property
    def uses_templates(self) -> bool:
        """Whether the labels of a sheet are carried to other sheets of the same layout."""

    def digest(self, sheet: Sheet, stored_features: StoredFeatures | None = None) -> Digest: ...

    def lesson(
        self, sheet: Sheet, roles: CellRoles, boxes: Sequence[Box] = (), stored_features: StoredFeatures | None = None
    ) -> Lesson: ...

    def fit(self, lessons: Sequence[Lesson]) -> Committee:
        """Learn from lessons that are not empty, of which there may be none."""
