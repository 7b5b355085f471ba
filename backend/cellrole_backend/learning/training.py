"""Fit a model on labelled sheets, outside the live loop."""

from collections.abc import Iterable, Sequence

from cellrole_backend.learning.default_learner import LIVE, THOROUGH, DefaultLearner, Effort
from cellrole_backend.learning.learner import Committee, Learner
from cellrole_backend.learning.model import Model
from cellrole_backend.learning.paper_learner import PaperLearner
from cellrole_backend.learning.samples import Lesson
from cellrole_backend.learning.settings import Settings
from cellrole_converters.errors import CellroleError
from cellrole_converters.ranges import Box
from cellrole_converters.roles import CellRoles, RoleSet
from cellrole_converters.sheet import Sheet


def train(
    sheets: Iterable[tuple[Sheet, CellRoles] | tuple[Sheet, CellRoles, Sequence[Box]]],
    role_set: RoleSet,
    settings: Settings,
    starter: Model | None,
) -> Model:
    """Learn from sheets with their roles and any drawn boxes, in more steps than a round can afford."""
    learner = learner_for(role_set, settings, starter, THOROUGH)
    lessons = [learner.lesson(*labelled) for labelled in sheets]
    if not any(len(lesson.roles) for lesson in lessons):
        raise CellroleError("there are no labelled cells to learn from")
    return fit_in_order(learner, lessons).model


def learner_for(role_set: RoleSet, settings: Settings, starter: Model | None, effort: Effort = LIVE) -> Learner:
    if settings.is_paper:
        return PaperLearner(role_set, starter, settings.seed)
    return DefaultLearner(role_set, starter, settings.seed, effort)


def fit_in_order(learner: Learner, lessons: Iterable[Lesson]) -> Committee:
    """The same lessons give the same model, in whatever order they came."""
    return learner.fit(sorted((lesson for lesson in lessons if len(lesson.roles)), key=lambda lesson: lesson.order))
