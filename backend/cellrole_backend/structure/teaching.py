"""What a model learns from labelled sheets: new weights, and a template of each sheet."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from cellrole_backend.learning.model import Model, first_model
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.starter import scorer_of
from cellrole_backend.learning.training import train_classifier
from cellrole_backend.learning.truth import Truth
from cellrole_backend.learning.tuning import TuningSheet, tuned
from cellrole_backend.structure.clues import ModelReading
from cellrole_backend.structure.confidence import with_confidence
from cellrole_backend.structure.grid import Mask
from cellrole_backend.structure.reading import boxes_apart, read_alone, with_labels
from cellrole_backend.templates.drafting import draft_template
from cellrole_backend.templates.template import Template
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.errors import CellroleError
from cellrole_converters.features.bands import both_ends
from cellrole_converters.findings import LEAST_TRUSTED
from cellrole_converters.ranges import Box
from cellrole_converters.roles import UNLABELLED, CellRoles, RoleSet
from cellrole_converters.wording import place_name

_SURE_ROLE = 0.9  # a probability

Tracker: TypeAlias = Callable[[list[Any]], Iterable[Any]]  # yields the items, and may show how far it has come


class _Compared(NamedTuple):
    """A model's own reading of a labelled sheet, beside the labels as that model completes them."""

    guessed_roles: CellRoles
    guessed_boxes: list[Box]
    roles: CellRoles
    boxes: list[Box]
    is_unsure: Mask  # the cells on which the labels have no bearing, and which the model doubts

    @classmethod
    def of(cls, model: Model, taught: LabelledSheet, alone: ModelReading | None = None) -> "_Compared":
        sheet, labels, given = taught.sheet, taught.labels, taught.roles(model.role_set)
        alone = alone or read_alone(model, sheet)
        completed = with_labels(model, alone, given, labels.boxes, labels.no_table).structure
        own = with_confidence(scorer_of(model), alone)
        # Any label may tip a close call elsewhere in a table that it leaves alone. Nobody has said so.
        is_tipped = (completed.roles != own.roles) & (completed.confidence < _SURE_ROLE)
        is_bystander = np.zeros(len(sheet), bool)
        for cells in map(sheet.cells_in, {*own.boxes} & {*completed.boxes}):
            is_bystander[cells] = (given[cells] == UNLABELLED).all()
        is_tipped &= is_bystander
        is_untouched = (given == UNLABELLED) & ((completed.roles == own.roles) | is_tipped)
        is_unsure = is_untouched & ((own.confidence < _SURE_ROLE) | is_tipped)
        for table in own.tables:
            cells = sheet.cells_in(table.box)
            if table.confidence < LEAST_TRUSTED and table.box in {*completed.boxes} - {*labels.boxes}:
                is_unsure[cells] |= is_untouched[cells].all()
        return cls(own.roles, own.boxes, completed.roles, sheet.shrunk(completed.boxes), is_unsure)

    @property
    def is_corrected(self) -> bool:
        return set(self.boxes) != set(self.guessed_boxes) or bool(
            (self.roles != self.guessed_roles)[~self.is_unsure].any()
        )


class Teacher:
    """Makes a model from labelled sheets. It remembers what it worked out about them, so the next model is quicker."""

    def __init__(self, role_set: RoleSet, settings: Settings, starter: Model | None) -> None:
        self._role_set, self._settings, self._starter = role_set, settings, starter
        self.first = starter if starter and starter.preset == "paper" else first_model(role_set, starter)
        self._templates: WeakKeyDictionary[LabelledSheet, Template | None] = WeakKeyDictionary()
        self._studied: dict[object, tuple[bool, TuningSheet]] = {}

    def model_for(self, sheets: Sequence[LabelledSheet], track: Tracker = iter) -> Model:
        """Give the model that has learned these sheets, with their templates. With no labels, that is the first."""
        has_labels = any(map(self.learns_from, sheets))
        return self.with_templates(self.trained(sheets, track), sheets) if has_labels else self.first

    def with_templates(self, weights: Model, sheets: Iterable[LabelledSheet]) -> Model:
        """Give the model with these sheets' templates, which go before any that it has. The paper preset makes none."""
        return replace(weights, templates=weights.templates.extended(self.templates_of(sheets)))

    def templates_of(self, sheets: Iterable[LabelledSheet]) -> list[Template]:
        """Give the sheets' templates, whose corrections are those of the first model's reading."""
        taught = [] if self._settings.is_paper else list(sheets)
        for each in taught:
            if each not in self._templates:
                self._templates[each] = template_of(self.first, each) if self.learns_from(each) else None
        return list(filter(None, map(self._templates.get, taught)))

    def learns_from(self, labelled: LabelledSheet) -> bool:
        """Tell whether the labels say anything of the sheet's cells or tables."""
        labels = labelled.labels
        is_said = bool(labels.boxes) or labels.no_table or (labelled.roles(self._role_set) != UNLABELLED).any()
        return bool(len(labelled.sheet) and is_said)

    def trained(self, sheets: Iterable[LabelledSheet], track: Tracker = iter, is_for_relatives: bool = False) -> Model:
        """Train on from the starter, unless it reads all these sheets right. The same labels give the same model."""
        taught = sorted(filter(self.learns_from, sheets), key=lambda each: each.key)
        if not taught:
            raise CellroleError("there are no labelled cells to learn from")
        model = first = self.first
        if self._settings.is_paper or not first.takes_context:
            examples = [(each.sheet, each.roles(self._role_set), each.stored_features) for each in taught]
            model = train_classifier(track(examples), self._role_set, self._settings, self._starter)
            track = iter
        if self._settings.is_paper:
            return model
        self._studied = {each.key: self._studied.get(each.key) or _study(first, each) for each in track(taught)}
        if any(is_corrected for is_corrected, _ in self._studied.values()):
            model = tuned(model, [sheet for _, sheet in self._studied.values()], self._settings.seed, is_for_relatives)
        return replace(model, trained_on=model.trained_on | {each.key[0] for each in taught})


def _study(model: Model, taught: LabelledSheet) -> tuple[bool, TuningSheet]:
    """The model's own reading stands in for what people left open, or a small fix would teach that there is no more.

    Its doubtful readings are left out, since they may be the very mistake that the fix is meant to teach away.
    """
    compared, role_set, sheet = _Compared.of(model, taught), model.role_set, taught.sheet
    roles, guessed = (
        np.where(compared.is_unsure, UNLABELLED, each) for each in (compared.roles, compared.guessed_roles)
    )
    boxes, guessed_boxes = (
        [box for box in each if not compared.is_unsure[sheet.cells_in(box)].all()]
        for each in (compared.boxes, compared.guessed_boxes)
    )
    truth = Truth.of(sheet, role_set, roles, boxes, has_boxes=True)
    return compared.is_corrected, TuningSheet.of(truth, role_set.to_base(guessed)[both_ends(sheet)], guessed_boxes)


def template_of(model: Model, taught: LabelledSheet, alone: ModelReading | None = None) -> Template | None:
    """Make a sheet's template. The model's reading fills in the layout where the labels are partial."""
    sheet, given, compared = taught.sheet, taught.roles(model.role_set), _Compared.of(model, taught, alone)
    is_given = given != UNLABELLED
    drawn = sorted(sheet.shrunk(boxes_apart(taught.labels.boxes)))
    is_corrected = is_given & (compared.roles != compared.guessed_roles)
    name, roles = place_name(taught.file, sheet.name), np.where(is_given, given, compared.roles)
    template = draft_template(name, taught.key[0], sheet, model.role_set, roles, is_given, is_corrected, drawn)
    confirmed = tuple(number for number, box in enumerate(drawn) if box in compared.guessed_boxes)
    return template and replace(template, confirmed_boxes=confirmed)
