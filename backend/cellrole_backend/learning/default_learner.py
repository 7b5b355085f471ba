"""The default preset: a committee of networks on context features, which goes on from the starter if there is one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.corroboration import boldness, credit_of_cells
from cellrole_backend.learning.descent import BATCH_SIZE, Course, descend, gentle, untrained
from cellrole_backend.learning.edges import NO_TABLE, tables_of_cells, true_edges
from cellrole_backend.learning.forest import Table
from cellrole_backend.learning.learner import Opinions, StoredFeatures
from cellrole_backend.learning.model import Model, first_model, likeliest_roles, sheet_hash
from cellrole_backend.learning.network import Network, mean_opinion
from cellrole_backend.learning.samples import Digest, Lesson, stands_for, varied
from cellrole_backend.learning.starter import structure_of
from cellrole_backend.learning.structure_model import EdgeExamples, StructureModel
from cellrole_converters.features.bands import both_ends, part_of
from cellrole_converters.features.description import FEATURE_COUNT, Description, describe
from cellrole_converters.ranges import Box
from cellrole_converters.roles import MAX_ROLES, UNLABELLED, CellRoles, RoleSet
from cellrole_converters.sheet import Indices, Sheet

FULL_RATE = 0.015
_AGREEING_RATE, _CORRECTING_RATE = 0.25, 1.2  # of gentle steps from a starter
_OVERRULING_SHARE = 0.15  # of corrections among the cells drawn, at which the labels follow another convention
_FEWEST_TO_OVERRULE = 5  # sheets
_OVERRULING_RATE = 0.01
_DIGEST_CELLS = 40
_LESSON_CELLS = 64
_MOSTLY_OPEN = 0.5  # the share of unlabelled cells above which labels are only a fix


class Effort(NamedTuple):
    """What a fit may cost."""

    units: int  # of a member's hidden layer, unless a starter settles that
    steps_a_sheet: int
    steps: int
    batch_size: int = BATCH_SIZE


LIVE = Effort(units=32, steps_a_sheet=5, steps=200, batch_size=64)
THOROUGH = Effort(units=64, steps_a_sheet=10, steps=5_000)


@dataclass(frozen=True)
class NetworkCommittee:
    model: Model
    network: Network

    def consider(self, table: Table, voting: bool) -> Opinions:
        opinions = self.network.opinions(table)
        votes, role_set = opinions.argmax(axis=1), self.model.role_set
        in_table, is_total = role_set.in_tables[votes], (np.array(role_set.bases) == "derived")[votes]
        table_votes = [in_table.astype(np.intp), is_total.astype(np.intp)]
        if self.model.structure and self.network.takes_context:
            table_votes.append(self.model.structure.side_votes(np.asarray(table, np.uint8)) * in_table.any(axis=0))
        return Opinions(mean_opinion(opinions), votes, table_votes)


@dataclass(frozen=True)
class DefaultLearner:
    role_set: RoleSet
    starter: Model | None
    seed: int
    effort: Effort = LIVE

    uses_templates = True

    @cached_property
    def _first(self) -> Model:
        return first_model(self.role_set, self.starter)

    def digest(self, sheet: Sheet, stored_features: StoredFeatures | None = None) -> Digest:
        if not len(sheet):
            return Digest(self._no_cells, np.zeros(0, np.float32), np.zeros(FEATURE_COUNT, np.uint8))
        description = describe(part_of(sheet, both_ends(sheet)))
        return _digest_of(description, self._first.inputs(description))

    def lesson(
        self, sheet: Sheet, roles: CellRoles, boxes: Sequence[Box] = (), stored_features: StoredFeatures | None = None
    ) -> Lesson:
        cells = both_ends(sheet)
        if (roles[cells] == UNLABELLED).all():
            return Lesson(sheet_hash(sheet), self._no_cells, roles[:0], np.zeros(0, np.float32))
        description = describe(part := part_of(sheet, cells))
        table = structure_of(self._first).with_context(description) if boxes else self._first.inputs(description)
        inputs = table[:, : self._no_cells.shape[1]]
        lesson = _lesson_of(
            description, inputs, self._rounded_out(part, description, inputs, roles[cells]), sheet_hash(sheet)
        )
        if not boxes:
            return lesson
        return replace(lesson, boxes=_edge_examples(structure_of(self._first), part, description, table, boxes))

    def fit(self, lessons: Sequence[Lesson]) -> NetworkCommittee:
        first = self._first
        assert isinstance(first.classifier, Network)
        network = self._learn(first.classifier, lessons) if lessons else first.classifier
        drawn = [lesson.boxes for lesson in lessons if lesson.boxes]
        structure = structure_of(first).taught(drawn, np.random.default_rng(self.seed)) if drawn else first.structure
        trained_on = first.trained_on | {lesson.sheet_hash for lesson in lessons}
        return NetworkCommittee(Model(self.role_set, network, trained_on, structure, first.templates), network)

    @property
    def _no_cells(self) -> Table:
        assert isinstance(self._first.classifier, Network)
        return np.zeros((0, self._first.classifier.inner.shape[1]), np.uint8)

    def _rounded_out(self, sheet: Sheet, description: Description, inputs: Table, roles: CellRoles) -> CellRoles:
        """A fix of a few cells would teach that there is no other role, so the starter stands in for the others."""
        is_open = roles == UNLABELLED
        if not self.starter or is_open.mean() <= _MOSTLY_OPEN:
            return roles
        probabilities, group_of = self._first.probabilities(sheet, description, inputs)
        guessed = likeliest_roles(probabilities, self.role_set)[group_of]
        return np.where(is_open & ~np.isin(guessed, roles), guessed, roles)

    def _learn(self, first: Network, lessons: Sequence[Lesson]) -> Network:
        random = np.random.default_rng(self.seed)
        start = first if self.starter else untrained(len(self.role_set), self.effort.units, random)
        course = course_of(lessons, start.role_of == np.arange(len(self.role_set))[:, None])
        steps, batch_size = (
            min(40 + self.effort.steps_a_sheet * len(lessons), self.effort.steps),
            self.effort.batch_size,
        )
        if not self.starter:
            return descend(start, course, steps, FULL_RATE, random, batch_size)
        assert isinstance(self.starter.classifier, Network)
        known_outputs = len(self.starter.classifier.role_of)
        is_new_role = ~np.isin(np.arange(len(self.role_set)), start.role_of[:known_outputs])
        guessed = np.concatenate([self._starters_roles(lesson) for lesson in lessons])
        taught = np.concatenate([lesson.roles for lesson in lessons])
        credit = credit_of_cells([len(lesson.roles) for lesson in lessons], guessed, taught, is_new_role)
        weights = credit * course.weights
        corrections = weights * (guessed != taught) / weights.sum()
        if len(lessons) >= _FEWEST_TO_OVERRULE and corrections[~is_new_role[taught]].sum() >= _OVERRULING_SHARE:
            # The starter is no judge of another convention, so every label counts and every weight may change.
            return descend(start, course, steps, _OVERRULING_RATE, random, batch_size)
        course, corrected = course._replace(weights=weights), corrections.sum()
        rate = float(np.interp(corrected, (0, _OVERRULING_SHARE), (_AGREEING_RATE, _CORRECTING_RATE)))
        rate *= boldness(len(lessons))
        return descend(start, course, steps, rate, random, batch_size, gentle(known_outputs, batch_size))

    def _starters_roles(self, lesson: Lesson) -> CellRoles:
        if lesson not in self._guesses:
            self._guesses[lesson] = self._first.classifier.probabilities(lesson.table).argmax(axis=1).astype(np.int8)
        return self._guesses[lesson]

    @cached_property
    def _guesses(self) -> WeakKeyDictionary[Lesson, CellRoles]:
        """The starter's roles for each lesson's cells, kept from round to round."""
        return WeakKeyDictionary()


def course_of(lessons: Sequence[Lesson], outputs_of_role: NDArray[np.bool_]) -> Course:
    roles = np.concatenate([lesson.roles for lesson in lessons])
    weights = np.concatenate([lesson.weights for lesson in lessons])
    return Course(np.concatenate([lesson.table for lesson in lessons]), outputs_of_role[roles], weights)


def _digest_of(description: Description, inputs: Table) -> Digest:
    strata, sizes = _sorts(description), np.bincount(description.group_of)
    chosen = varied(strata, description.rows, _DIGEST_CELLS, np.random.default_rng(len(description.group_of)))
    profile = description.features[chosen].mean(axis=0).round().astype(np.uint8)
    return Digest(inputs[chosen], stands_for(strata, sizes, chosen), profile)


def _lesson_of(description: Description, inputs: Table, roles: CellRoles, name: str) -> Lesson:
    labelled = roles != UNLABELLED
    groups, taught = np.divmod(np.unique(description.group_of[labelled] * MAX_ROLES + roles[labelled]), MAX_ROLES)
    strata = _sorts(description)[groups] * MAX_ROLES + taught
    chosen = varied(strata, description.rows[groups], _LESSON_CELLS, np.random.default_rng(len(roles)))
    weights = np.bincount(taught[chosen])[taught[chosen]] ** -0.5  # a sheet's rare roles come up more often
    return Lesson(name, inputs[groups[chosen]], taught[chosen].astype(np.int8), weights.astype(np.float32))


def _edge_examples(
    structure: StructureModel, sheet: Sheet, description: Description, table: Table, boxes: Sequence[Box]
) -> EdgeExamples | None:
    """Choose cells from each kind of place in the boxes: corners, sides and the middle."""
    table_of = tables_of_cells(sheet, boxes)
    groups = np.flatnonzero(table_of[description.examples] != NO_TABLE)
    if not len(groups):
        return None
    edges = true_edges(sheet, table_of)[description.examples[groups]]
    strata = np.packbits(edges, axis=1)[:, 0].astype(np.intp)
    chosen = varied(strata, description.rows[groups], _LESSON_CELLS, np.random.default_rng(len(sheet)))
    cells = table[groups[chosen]].astype(np.uint8)
    return EdgeExamples(cells, edges[chosen], structure.edge_odds(cells) > 0)


def _sorts(description: Description) -> Indices:
    """Equal for groups that hold the same sort of content and look like the same role."""
    return description.guesses * 3 + description.families
