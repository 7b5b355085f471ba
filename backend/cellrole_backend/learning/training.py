"""Fit a classifier on labelled sheets, outside the live loop."""

from collections.abc import Iterable
from typing import TypeAlias

from cellrole_backend.learning.default_learner import LIVE, THOROUGH, DefaultLearner, Effort
from cellrole_backend.learning.learner import Committee, Learner, StoredFeatures
from cellrole_backend.learning.model import Model
from cellrole_backend.learning.samples import Lesson
from cellrole_backend.learning.settings import Settings
from cellrole_converters.errors import CellroleError
from cellrole_converters.roles import CellRoles, RoleSet
from cellrole_converters.sheet import Sheet

# The arguments of `Learner.lesson`.
TrainingSheet: TypeAlias = tuple[Sheet, CellRoles] | tuple[Sheet, CellRoles, StoredFeatures | None]


def train_classifier(
    sheets: Iterable[TrainingSheet],
    role_set: RoleSet,
    settings: Settings,
    starter: Model | None,
) -> Model:
    """Learn the cells' roles from their features, in more steps than a round can afford."""
    learner = learner_for(role_set, settings, starter, THOROUGH)
    lessons = [learner.lesson(*labelled) for labelled in sheets]
    if not any(len(lesson.roles) for lesson in lessons):
        raise CellroleError("there are no labelled cells to learn from")
    return fit_in_order(learner, lessons).model


def learner_for(role_set: RoleSet, settings: Settings, starter: Model | None, effort: Effort = LIVE) -> Learner:
    """Make the learner of the preset that the settings name."""
    if settings.is_paper:
        from cellrole_backend.learning.paper_learner import PaperLearner  # scikit-learn is slow to import

        return PaperLearner(role_set, starter, settings.seed)
    return DefaultLearner(role_set, starter, settings.seed, effort)


def fit_in_order(learner: Learner, lessons: Iterable[Lesson]) -> Committee:
    """Fit the learner so that the same lessons give the same model, in whatever order they came."""
    with_cells = (lesson for lesson in lessons if len(lesson.roles))
    return learner.fit(sorted(with_cells, key=lambda lesson: lesson.order))
