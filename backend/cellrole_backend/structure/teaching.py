"""The templates that a model learns from labelled sheets, so that it can carry their labels to like sheets."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from cellrole_backend.learning.model import Model, sheet_hash
from cellrole_backend.structure.reading import PeoplesLabels, boxes_apart, read_structure
from cellrole_backend.templates.drafting import draft_template
from cellrole_backend.templates.library import NO_TEMPLATES
from cellrole_backend.templates.template import Template
from cellrole_converters.ranges import Box
from cellrole_converters.roles import UNLABELLED, CellRoles
from cellrole_converters.sheet import Sheet
from cellrole_converters.wording import place_name


def template_of(model: Model, file: str, sheet: Sheet, roles: CellRoles, boxes: Sequence[Box]) -> Template | None:
    """Make the template of a labelled sheet, or give None if it has no labels.

    Where the labels are partial, the model's reading of the other cells fills in the layout.
    """
    is_given = roles != UNLABELLED
    if not len(sheet) or not (is_given.any() or boxes):
        return None
    if not is_given.all():
        roles = read_structure(replace(model, templates=NO_TEMPLATES), sheet, PeoplesLabels(roles, boxes)).roles
    name = place_name(file, sheet.name)
    return draft_template(name, sheet_hash(sheet), sheet, model.role_set, roles, is_given, sorted(boxes_apart(boxes)))


def with_templates(model: Model, templates: Iterable[Template | None]) -> Model:
    """Give the model with these templates, which go before any that it has."""
    return replace(model, templates=model.templates.extended(templates))
