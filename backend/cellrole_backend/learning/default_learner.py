"""The default preset's committee: small networks that learn in each round, and whose votes rank the sheets.

They take each cell's features and its context from the starter, so the pool need never be read again.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.descent import BATCH_SIZE, TrainingSet, descend, untrained
from cellrole_backend.learning.forest import Table
from cellrole_backend.learning.learner import Committee, Opinions, Shortlist, StoredFeatures
from cellrole_backend.learning.likeness import copies_last, most_typical
from cellrole_backend.learning.model import Model, first_model
from cellrole_backend.learning.network import Network, mean_opinion
from cellrole_backend.learning.samples import Digest, Lesson, cells_represented, stratified_sample
from cellrole_backend.learning.strategies import Floats
from cellrole_converters.features.bands import both_ends
from cellrole_converters.features.description import FEATURE_COUNT, Description, describe
from cellrole_converters.identity import sheet_hash
from cellrole_converters.roles import MAX_ROLES, UNLABELLED, CellRoles, RoleSet
from cellrole_converters.sheet import Indices, Sheet

_FULL_RATE, _STARTER_RATE = 0.015, 0.004  # learning rates from nothing, and from a starter
_FEWEST_STEPS = 40
_FAMILIES = 3  # the number of values in `Description.families`
_DIGEST_CELLS = 40
_LESSON_CELLS = 64


class Effort(NamedTuple):
    """The limits on what one training may cost."""

    units: int  # of a member's hidden layer, unless a starter settles that
    steps_a_sheet: int
    steps: int
    batch_size: int = BATCH_SIZE


LIVE = Effort(units=32, steps_a_sheet=5, steps=200, batch_size=64)
THOROUGH = Effort(units=64, steps_a_sheet=10, steps=5_000)


@dataclass(frozen=True)
class _NetworkCommittee:
    """The members vote on a cell's role, on whether it is in a table or is a total, and on its table's sides."""

    model: Model
    network: Network

    def consider(self, table: Table, voting: bool) -> Opinions:
        opinions = self.network.opinions(table)
        votes, role_set = opinions.argmax(axis=1), self.model.role_set
        in_table = role_set.in_tables[votes]
        is_total = (np.array(role_set.bases) == "derived")[votes]
        table_votes = [in_table.astype(np.intp), is_total.astype(np.intp)]
        if self.model.structure and self.network.takes_context:
            table_votes.append(self.model.structure.side_votes(np.asarray(table, np.uint8)) * in_table.any(axis=0))
        return Opinions(mean_opinion(opinions), votes, table_votes)


@dataclass(frozen=True)
class DefaultLearner:
    """The `Learner` of the default preset. It has features of its own, and does not use a task's stored ones."""

    role_set: RoleSet
    starter: Model | None
    seed: int
    effort: Effort = LIVE

    @cached_property
    def _first(self) -> Model:
        return first_model(self.role_set, self.starter)

    def digest(self, sheet: Sheet, stored_features: StoredFeatures | None = None) -> Digest:
        """Sample groups of like cells from every sort of content, without the help of labels."""
        if not len(sheet):
            return Digest(self._no_cells, np.zeros(0, np.float32), np.zeros(FEATURE_COUNT, np.uint8))
        description = describe(sheet.only(both_ends(sheet)))
        return _digest_of(description, self._first.inputs(description))

    def lesson(self, sheet: Sheet, roles: CellRoles, stored_features: StoredFeatures | None = None) -> Lesson:
        """Sample groups of like cells from every labelled role."""
        cells = both_ends(sheet)
        if (roles[cells] == UNLABELLED).all():
            return Lesson(sheet_hash(sheet), self._no_cells, roles[:0], np.zeros(0, np.float32))
        description = describe(sheet.only(cells))
        return _lesson_of(description, self._first.inputs(description), roles[cells], sheet_hash(sheet))

    def fit(self, lessons: Sequence[Lesson]) -> Committee:
        """Train the networks on the roles."""
        network = self._train(lessons) if lessons else self._first_network
        trained_on = self._first.trained_on | {lesson.sheet_hash for lesson in lessons}
        return _NetworkCommittee(replace(self._first, classifier=network, trained_on=trained_on), network)

    def choose_first(self, shortlist: Shortlist, count: int) -> list[int]:
        """Take the most typical sheets, since an untrained committee disagrees most on oddities."""
        return most_typical(shortlist.digests, shortlist.taken, count)

    def choose_next(self, shortlist: Shortlist, count: int) -> list[int]:
        """Take the sheets with the highest scores, but let near copies wait."""
        by_score = shortlist.by_score()
        ranked = [shortlist.digests[index] for index in by_score]
        return [by_score[rank] for rank in copies_last(ranked, shortlist.taken, count)]

    def sheet_uncertainty(self, uncertainties: Floats) -> float:
        """Take the mean, because the smallest uncertainty is 0 for nearly every sheet."""
        return float(uncertainties.mean())

    @property
    def _first_network(self) -> Network:
        assert isinstance(self._first.classifier, Network)
        return self._first.classifier

    @property
    def _no_cells(self) -> Table:
        return np.zeros((0, self._first_network.inner.shape[1]), np.uint8)

    def _train(self, lessons: Sequence[Lesson]) -> Network:
        random = np.random.default_rng(self.seed)
        n_roles, batch_size = len(self.role_set), self.effort.batch_size
        steps = min(_FEWEST_STEPS + self.effort.steps_a_sheet * len(lessons), self.effort.steps)
        start = self._first_network if self.starter else untrained(n_roles, self.effort.units, random)
        examples = _training_set(lessons, start.role_of == np.arange(n_roles)[:, None])
        return descend(start, examples, steps, _STARTER_RATE if self.starter else _FULL_RATE, random, batch_size)


def _training_set(lessons: Sequence[Lesson], outputs_of_role: NDArray[np.bool_]) -> TrainingSet:
    roles = np.concatenate([lesson.roles for lesson in lessons])
    weights = np.concatenate([lesson.weights for lesson in lessons])
    return TrainingSet(np.concatenate([lesson.table for lesson in lessons]), outputs_of_role[roles], weights)


def _digest_of(description: Description, inputs: Table) -> Digest:
    strata, sizes = _strata(description), np.bincount(description.group_of)
    random = np.random.default_rng(len(description.group_of))
    chosen = stratified_sample(strata, description.rows, _DIGEST_CELLS, random)
    profile = description.features[chosen].mean(axis=0).round().astype(np.uint8)
    return Digest(inputs[chosen], cells_represented(strata, sizes, chosen), profile)


def _lesson_of(description: Description, inputs: Table, roles: CellRoles, name: str) -> Lesson:
    labelled = roles != UNLABELLED
    groups, taught = np.divmod(np.unique(description.group_of[labelled] * MAX_ROLES + roles[labelled]), MAX_ROLES)
    strata = _strata(description)[groups] * MAX_ROLES + taught
    chosen = stratified_sample(strata, description.rows[groups], _LESSON_CELLS, np.random.default_rng(len(roles)))
    weights = np.bincount(taught[chosen])[taught[chosen]] ** -0.5  # a sheet's rare roles come up more often
    return Lesson(name, inputs[groups[chosen]], taught[chosen].astype(np.int8), weights.astype(np.float32))


def _strata(description: Description) -> Indices:
    """Give equal numbers to the groups that hold the same sort of content and look like the same role."""
    return description.guesses * _FAMILIES + description.families
