"""The paper preset: a random forest on Koci's features, and the paper's committee."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from cellrole_backend.learning.classes import draw, prepared_cells
from cellrole_backend.learning.forest import MAX_DEPTH, Table, forest_of
from cellrole_backend.learning.learner import Committee, Opinions, Shortlist, StoredFeatures
from cellrole_backend.learning.model import Model, first_model
from cellrole_backend.learning.samples import Digest, Lesson
from cellrole_backend.learning.strategies import Floats
from cellrole_backend.learning.views import one_hot
from cellrole_converters.features.bands import both_ends
from cellrole_converters.features.koci import koci_features
from cellrole_converters.identity import sheet_hash
from cellrole_converters.roles import CellRoles, RoleSet
from cellrole_converters.sheet import Indices, Sheet

_LESSON_CELLS = 5_000
_DIGEST_CELLS = 150
_FORESTS = 3  # in the committee


def _koci_of(sheet: Sheet, cells: Indices, stored_features: StoredFeatures | None) -> Table:
    """Give Koci's features of these cells. Stored ones are preferred, since the sheet may be only an excerpt."""
    return stored_features()[cells] if stored_features else koci_features(sheet.only(cells))


def digest_of_cells(koci: Table) -> Digest:
    """Make a digest of exactly these cells, which are given as (cells, Koci's features)."""
    profile = 255 * (one_hot(koci) > 0).sum(axis=0) // max(len(koci), 1)
    return Digest(np.ascontiguousarray(koci), np.ones(len(koci), np.float32), profile.astype(np.uint8))


@dataclass(frozen=True)
class _UntrainedCommittee:
    """With nothing learned, every role is as likely as another."""

    model: Model

    def consider(self, table: Table, voting: bool) -> Opinions:
        roles = len(self.model.role_set)
        return Opinions(np.full((len(table), roles), 1 / roles, np.float32), np.zeros((1, len(table)), np.intp))


class _PaperCommittee:
    """The members are three random forests, naive Bayes and a support vector machine. The first is the model."""

    def __init__(self, lessons: Sequence[Lesson], role_set: RoleSet, seed: int) -> None:
        self._table = one_hot(np.concatenate([lesson.table for lesson in lessons]))
        self._roles = np.concatenate([lesson.roles for lesson in lessons])
        self._seed = seed
        self._first_forest = self._forest(0)
        trained_on = frozenset(lesson.sheet_hash for lesson in lessons)
        self.model = Model(role_set, forest_of(self._first_forest, len(role_set)), trained_on)

    def consider(self, table: Table, voting: bool) -> Opinions:
        cells = one_hot(table)
        probabilities = np.zeros((len(cells), len(self.model.role_set)), np.float32)
        probabilities[:, self._first_forest.classes_] = self._first_forest.predict_proba(cells)
        others = [member.predict(cells) for member in self._other_members] if voting else []
        return Opinions(probabilities, np.array([probabilities.argmax(axis=1), *others]))

    @cached_property
    def _other_members(self) -> list[Any]:
        if len(self._first_forest.classes_) < 2:
            return []
        forests = [self._forest(number) for number in range(1, _FORESTS)]
        naive_bayes = BernoulliNB().fit(self._table, self._roles)
        svm = make_pipeline(StandardScaler(), SVC()).fit(self._table, self._roles)
        return [*forests, naive_bayes, svm]

    def _forest(self, number: int) -> Any:
        forest = RandomForestClassifier(max_depth=MAX_DEPTH, random_state=(_FORESTS * self._seed + number) % 2**32)
        return forest.fit(self._table, self._roles)


@dataclass(frozen=True)
class PaperLearner:
    """The `Learner` of the paper preset. It learns roles only, and trains from nothing each time."""

    role_set: RoleSet
    starter: Model | None  # gives the pre-labels until there is a lesson
    seed: int

    def digest(self, sheet: Sheet, stored_features: StoredFeatures | None = None) -> Digest:
        """Draw cells at random, since the paper's own choice of cells takes labels."""
        koci = _koci_of(sheet, both_ends(sheet), stored_features)
        return digest_of_cells(koci[draw(np.arange(len(koci)), _DIGEST_CELLS)])

    def lesson(self, sheet: Sheet, roles: CellRoles, stored_features: StoredFeatures | None = None) -> Lesson:
        """Keep the cells that the paper prepares for training."""
        cells = both_ends(sheet)
        chosen = draw(prepared_cells(roles[cells], self.role_set), _LESSON_CELLS)
        table = _koci_of(sheet, cells, stored_features)[chosen]
        return Lesson(sheet_hash(sheet), table, roles[cells[chosen]], np.ones(len(chosen), np.float32))

    def fit(self, lessons: Sequence[Lesson]) -> Committee:
        """Fit the first forest. The other members are fitted when they are first asked to vote."""
        if not lessons:
            return _UntrainedCommittee(first_model(self.role_set, self.starter))
        return _PaperCommittee(lessons, self.role_set, self.seed)

    def choose_first(self, shortlist: Shortlist, count: int) -> list[int]:
        """Draw the start set at random."""
        return shortlist.at_random(count)

    def choose_next(self, shortlist: Shortlist, count: int) -> list[int]:
        """Take the sheets with the highest scores."""
        return shortlist.by_score()[:count]

    def sheet_uncertainty(self, uncertainties: Floats) -> float:
        """Take the smallest uncertainty, as the paper does for a batch."""
        return float(uncertainties.min())
