"""The default preset: extra trees on context features, which correct the starter."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cellrole_backend.learning.forest import Scores, Table, no_trees
from cellrole_backend.learning.growing import grow_extra_trees
from cellrole_backend.learning.learner import Opinions
from cellrole_backend.learning.model import Model, sheet_hash
from cellrole_backend.learning.samples import Digest, Lesson, stands_for, varied
from cellrole_backend.learning.stage import Stage, normalised, role_mapping
from cellrole_backend.learning.views import CONTEXTS, opinions_in, with_opinions
from cellrole_converters.features.bands import both_ends, part_of
from cellrole_converters.features.description import FEATURE_COUNT, Description, describe
from cellrole_converters.roles import MAX_ROLES, UNLABELLED, CellRoles, RoleSet
from cellrole_converters.sheet import Indices, Sheet

MEMBERS = 5
_DIGEST_CELLS = 48


class Effort(NamedTuple):
    """What a fit may cost."""

    trees: int
    cells_a_sheet: int
    cells: int


LIVE = Effort(trees=40, cells_a_sheet=80, cells=8_000)
THOROUGH = Effort(trees=100, cells_a_sheet=200, cells=100_000)


@dataclass(frozen=True)
class SplitForest:
    """A committee whose members are equal parts of the model's last forest."""

    model: Model

    def consider(self, table: Table, voting: bool) -> Opinions:
        scores = self.model.stages[-1].scores(table, MEMBERS)
        return Opinions(normalised(scores.mean(axis=0)), scores.argmax(axis=2))


@dataclass(frozen=True)
class DefaultLearner:
    role_set: RoleSet
    base: Model  # the starter, or else the rule of thumb
    seed: int
    effort: Effort = LIVE

    def digest(self, sheet: Sheet) -> Digest:
        if not len(sheet):
            return Digest(self._no_cells(), np.zeros(0, np.float32), np.zeros(FEATURE_COUNT, np.uint8))
        description = describe(part_of(sheet, both_ends(sheet)))
        table, strata = self._study(description)
        sizes, rows = np.bincount(description.group_of), description.grid.row_of[description.examples]
        chosen = varied(strata, rows, _DIGEST_CELLS, np.random.default_rng(len(sheet)))
        profile = description.features[chosen].mean(axis=0).round().astype(np.uint8)
        return Digest(table[chosen], stands_for(strata, sizes, chosen), profile)

    def lesson(self, sheet: Sheet, roles: CellRoles) -> Lesson:
        cells = both_ends(sheet)
        if (roles[cells] == UNLABELLED).all():
            return Lesson(sheet_hash(sheet), self._no_cells(), roles[:0], np.zeros(0, np.float32))
        return self.lesson_of(describe(part_of(sheet, cells)), roles[cells], sheet_hash(sheet))

    def lesson_of(self, description: Description, roles: CellRoles, name: str) -> Lesson:
        table, strata = self._study(description)
        labelled = roles != UNLABELLED
        pairs, sizes = np.unique(description.group_of[labelled] * MAX_ROLES + roles[labelled], return_counts=True)
        groups, taught = np.divmod(pairs, MAX_ROLES)
        strata, rows = strata[groups] * MAX_ROLES + taught, description.grid.row_of[description.examples[groups]]
        chosen = varied(strata, rows, self.effort.cells_a_sheet, np.random.default_rng(len(roles)))
        return Lesson(name, table[groups[chosen]], taught[chosen].astype(np.int8), stands_for(strata, sizes, chosen))

    def fit(self, lessons: Sequence[Lesson]) -> SplitForest:
        mapping = role_mapping(self.base.role_set, self.role_set)
        stage = self._correct(lessons, mapping) if lessons else Stage(no_trees(len(self.role_set)), mapping)
        trained_on = self.base.trained_on | {lesson.sheet_hash for lesson in lessons}
        return SplitForest(Model(self.role_set, (*self.base.stages, stage), trained_on))

    def _correct(self, lessons: Sequence[Lesson], mapping: Scores) -> Stage:
        each = max(self.effort.cells // len(lessons), 8)
        table = np.concatenate([lesson.table[:each] for lesson in lessons])
        roles = np.concatenate([lesson.roles[:each] for lesson in lessons])
        carry = mapping * np.float32(0.5)
        carried = opinions_in(table, len(carry)) @ carry
        return Stage(grow_extra_trees(table, roles, np.ones(len(roles)), carried, self.effort.trees, self.seed), carry)

    def _study(self, description: Description) -> tuple[Table, Indices]:
        """Each group's features, and a number that is equal for groups of one sort."""
        opinions = self.base.opinions(description)
        strata = opinions.argmax(axis=1) * 3 + description.families[description.examples]
        return with_opinions(description, opinions), strata

    def _no_cells(self) -> Table:
        return np.zeros((0, CONTEXTS * len(self.base.role_set) + FEATURE_COUNT), np.uint8)
