"""Making a whole model, with its templates, from labelled sheets, as `train` does."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from cellrole_backend.learning import training
from cellrole_backend.learning.model import Model, first_model
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.starter import load_starter
from cellrole_backend.structure.teaching import template_of, with_templates
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.labels import paint, role_set_for
from cellrole_converters.readers.files import File
from cellrole_converters.roles import PAPER_ROLES, RoleSet

Tracker: TypeAlias = Callable[[list[Any]], Iterable[Any]]  # yields the items, and may show how far it has come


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
    labels = {label for sheet in sheets for _, label in sheet.ranges}
    chosen = RoleSet.parse(roles) if roles else PAPER_ROLES if settings.is_paper else None
    role_set = role_set_for(labels, lists, chosen)
    examples = [(each.sheet, paint(each.sheet, each.ranges, role_set), each.boxes) for each in sheets]
    starter = load_starter() if with_starter and not settings.is_paper else None
    model = training.train(track(examples), role_set, settings, starter)
    if settings.is_paper:
        return model
    first = first_model(role_set, starter)
    templates = (template_of(first, each.file, *example) for each, example in zip(sheets, examples, strict=True))
    return with_templates(model, templates)
