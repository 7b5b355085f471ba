"""Making a whole model, with its templates, from labelled sheets, as `train` does."""

from collections.abc import Iterable, Sequence

from cellrole_backend.learning.model import Model
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.starter import load_starter
from cellrole_backend.structure.teaching import Teacher, Tracker
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.labels import role_set_for
from cellrole_converters.readers.files import File
from cellrole_converters.roles import PAPER_ROLES, RoleSet


def train_model(
    sheets: Sequence[LabelledSheet],
    lists: Iterable[File],
    settings: Settings,
    roles: str | None,
    with_starter: bool,
    track: Tracker = iter,
) -> Model:
    """Fit a model on the sheets, and give it a template of each.

    `lists` are the sheets' lists of labels, which give the bases of a team's own roles unless `roles` does.
    """
    labels = {label for sheet in sheets for _, label in sheet.labels.ranges}
    chosen = RoleSet.parse(roles) if roles else PAPER_ROLES if settings.is_paper else None
    role_set = role_set_for(labels, lists, chosen)
    starter = load_starter() if with_starter and not settings.is_paper else None
    teacher = Teacher(role_set, settings, starter)
    return teacher.with_templates(teacher.trained(sheets, track), sheets)
