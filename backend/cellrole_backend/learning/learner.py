"""The interface between the active-learning cycle and a preset. The cycle knows nothing else of a preset's method."""

import hashlib
import heapq
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np

from cellrole_backend.learning.forest import Scores, Table
from cellrole_backend.learning.model import Model
from cellrole_backend.learning.samples import Digest, Lesson
from cellrole_backend.learning.strategies import Floats
from cellrole_converters.roles import CellRoles
from cellrole_converters.sheet import Indices, Sheet

# Gives Koci's features for a sheet's cells as a task stores them, which is as computed on the whole original.
StoredFeatures: TypeAlias = Callable[[], Table]


class Opinions(NamedTuple):
    """What a model and its committee say about some cells."""

    probabilities: Scores  # (cells, roles), by the model
    votes: Indices  # (members, cells): the role that each member of the committee gives
    table_votes: Sequence[Indices] = ()  # likewise, for each further question about the cell's table


class Shortlist(NamedTuple):
    """The unlabelled sheets that one round chooses from. A choice is a list of indices into `keys`, the best first."""

    keys: Sequence[int]
    digests: Sequence[Digest]  # one for each key
    scores: Floats  # one for each key; a larger one is more informative
    taken: Sequence[Digest]  # of other sheets, which are labelled or are being labelled
    seed: int

    def by_score(self) -> list[int]:
        """Choose all the sheets, from the highest score to the lowest."""
        indices: list[int] = np.argsort(-self.scores, kind="stable").tolist()
        return indices

    def at_random(self, count: int) -> list[int]:
        """Choose `count` sheets in a random order that depends only on the seed and on their keys."""

        def lot(index: int) -> bytes:
            return hashlib.sha256(f"{self.seed} {self.keys[index]}".encode()).digest()

        return heapq.nsmallest(count, range(len(self.keys)), key=lot)


class Committee(Protocol):
    """A model, together with the classifiers whose votes decide what it should learn next."""

    @property
    def model(self) -> Model:
        """The committee, or its first member, as a model."""

    def consider(self, table: Table, voting: bool) -> Opinions:
        """Judge cells from digests, given as (cells, features). Unless `voting`, the model may be the only member."""


class Learner(Protocol):
    """A preset's way to sample sheets, to learn from them, and to choose the next ones to label."""

    def digest(self, sheet: Sheet, stored_features: StoredFeatures | None = None) -> Digest:
        """Sample the cells by which an unlabelled sheet is ranked."""

    def lesson(self, sheet: Sheet, roles: CellRoles, stored_features: StoredFeatures | None = None) -> Lesson:
        """Sample the training examples of a labelled sheet. `roles` has an entry for each of its cells."""

    def fit(self, lessons: Sequence[Lesson]) -> Committee:
        """Train a model and its committee. There may be no lessons, but each one must have cells."""

    def choose_first(self, shortlist: Shortlist, count: int) -> list[int]:
        """Choose up to `count` sheets for the start set, which is labelled before the scores are trusted."""

    def choose_next(self, shortlist: Shortlist, count: int) -> list[int]:
        """Choose up to `count` sheets once the start set is labelled."""

    def sheet_uncertainty(self, uncertainties: Floats) -> float:
        """Sum up the uncertainties of a sheet's cells in the one figure that equation 5 looks at."""
