"""What a model learns from labelled sheets: new weights, and a template of each sheet."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from cellrole_backend.learning.learner import StoredFeatures
from cellrole_backend.learning.model import Model, first_model, sheet_hash
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.starter import scorer_of
from cellrole_backend.learning.training import train_classifier
from cellrole_backend.learning.truth import Truth
from cellrole_backend.learning.tuning import TRUSTED_SHEETS, TuningSheet, tuned
from cellrole_backend.structure.confidence import with_confidence
from cellrole_backend.structure.grid import Mask
from cellrole_backend.structure.reading import PeoplesLabels, boxes_apart, read_alone, with_labels
from cellrole_backend.templates.drafting import draft_template
from cellrole_backend.templates.template import Template
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.errors import CellroleError
from cellrole_converters.features.bands import both_ends
from cellrole_converters.findings import LEAST_TRUSTED
from cellrole_converters.labels import paint
from cellrole_converters.ranges import Box
from cellrole_converters.roles import UNLABELLED, CellRoles, RoleSet
from cellrole_converters.sheet import Sheet
from cellrole_converters.wording import place_name

_SURE_ROLE = 0.9  # a probability

Tracker: TypeAlias = Callable[[list[Any]], Iterable[Any]]  # yields the items, and may show how far it has come


@dataclass(frozen=True, eq=False)
class TaughtSheet:
    """A sheet with the roles and the boxes that people gave it. Either may be partial."""

    file: str
    sheet: Sheet
    roles: CellRoles
    boxes: Sequence[Box] = ()
    stored_features: StoredFeatures | None = None

    @classmethod
    def of(cls, labelled: LabelledSheet, role_set: RoleSet) -> Self:
        """Paint a sheet's labelled ranges on its cells."""
        return cls(labelled.file, labelled.sheet, paint(labelled.sheet, labelled.ranges, role_set), labelled.boxes)

    @cached_property
    def key(self) -> tuple[str, bytes, tuple[Box, ...], int]:
        """What the labels teach. Sorting by it makes a model independent of the order in which they came."""
        sheet = self.sheet
        arrays = sheet.style_ids, sheet.flags, sheet.merges, sheet.references, sheet.blanks
        looks = b"".join(array.tobytes() for array in arrays) + ascii((sheet.styles, sheet.declarations)).encode()
        return sheet_hash(sheet), self.roles.tobytes(), tuple(self.boxes), zlib.crc32(looks)

    @property
    def has_labels(self) -> bool:
        """Whether there is anything to learn."""
        return bool(len(self.sheet) and (self.boxes or (self.roles != UNLABELLED).any()))


class _Compared(NamedTuple):
    """A model's own reading of a labelled sheet, beside the labels as that model completes them."""

    guessed_roles: CellRoles
    guessed_boxes: list[Box]
    roles: CellRoles
    boxes: list[Box]
    is_unsure: Mask  # the cells on which the labels have no bearing, and which the model doubts

    @classmethod
    def of(cls, model: Model, taught: TaughtSheet) -> "_Compared":
        sheet, alone = taught.sheet, read_alone(model, taught.sheet)
        completed = with_labels(model, alone, PeoplesLabels(taught.roles, taught.boxes)).structure
        own = with_confidence(scorer_of(model), alone)
        is_untouched = (taught.roles == UNLABELLED) & (completed.roles == own.roles)
        is_unsure = is_untouched & (own.confidence < _SURE_ROLE)
        for table in own.tables:
            cells = sheet.cells_in(table.box)
            if table.confidence < LEAST_TRUSTED and table.box in {*completed.boxes} - {*taught.boxes}:
                is_unsure[cells] |= is_untouched[cells].all()
        return cls(own.roles, own.boxes, completed.roles, sheet.shrunk(completed.boxes), is_unsure)

    @property
    def is_corrected(self) -> bool:
        return set(self.boxes) != set(self.guessed_boxes) or bool((self.roles != self.guessed_roles).any())


class Teacher:
    """Makes a model from labelled sheets. It remembers what it worked out about them, so the next model is quicker."""

    def __init__(self, role_set: RoleSet, settings: Settings, starter: Model | None) -> None:
        self._role_set, self._settings, self._starter = role_set, settings, starter
        self._first = first_model(role_set, starter)
        self._studied: dict[object, tuple[bool, TuningSheet]] = {}

    def model_for(self, sheets: Sequence[TaughtSheet], track: Tracker = iter) -> Model:
        """Give the trained model with the sheets' templates. The paper preset makes none."""
        model = self.trained(sheets, track)
        return model if self._settings.is_paper else with_templates(model, map(self.template_of, sheets))

    def model_beside(self, committee: Model, sheets: Sequence[TaughtSheet]) -> Model:
        """Give the model of a backend that has caught up with these sheets, and whose committee has learned them."""
        if self._settings.is_paper:
            return committee
        if committee.takes_context and len(sheets) >= TRUSTED_SHEETS:
            return self.model_for(sheets)
        return with_templates(self._first if committee.takes_context else committee, map(self.template_of, sheets))

    def template_of(self, taught: TaughtSheet) -> Template | None:
        """Make a sheet's template, whose corrections are those of the starter's reading."""
        return template_of(self._first, taught)

    def trained(self, sheets: Iterable[TaughtSheet], track: Tracker = iter, is_for_relatives: bool = False) -> Model:
        """Train on from the starter, unless it reads all these sheets right. The same labels give the same model."""
        taught = sorted((each for each in sheets if each.has_labels), key=lambda each: each.key)
        if not taught:
            raise CellroleError("there are no labelled cells to learn from")
        model = first = self._first
        if self._settings.is_paper or not first.takes_context:
            examples = [(each.sheet, each.roles, each.stored_features) for each in taught]
            model = train_classifier(track(examples), self._role_set, self._settings, self._starter)
            track = iter
        if self._settings.is_paper:
            return model
        self._studied = {each.key: self._studied.get(each.key) or _study(first, each) for each in track(taught)}
        if any(is_corrected for is_corrected, _ in self._studied.values()):
            model = tuned(model, [sheet for _, sheet in self._studied.values()], self._settings.seed, is_for_relatives)
        return replace(model, trained_on=model.trained_on | {each.key[0] for each in taught})


def _study(model: Model, taught: TaughtSheet) -> tuple[bool, TuningSheet]:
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


def template_of(model: Model, taught: TaughtSheet) -> Template | None:
    """Make the template of a labelled sheet, or give None if it has no labels.

    Where the labels are partial, the model's reading of the other cells fills in the layout.
    """
    if not taught.has_labels:
        return None
    sheet, is_given, compared = taught.sheet, taught.roles != UNLABELLED, _Compared.of(model, taught)
    drawn = sorted(sheet.shrunk(boxes_apart(taught.boxes)))
    is_corrected = is_given & (compared.roles != compared.guessed_roles)
    name, roles = place_name(taught.file, sheet.name), np.where(is_given, taught.roles, compared.roles)
    template = draft_template(name, taught.key[0], sheet, model.role_set, roles, is_given, is_corrected, drawn)
    confirmed = tuple(number for number, box in enumerate(drawn) if box in compared.guessed_boxes)
    return template and replace(template, confirmed_boxes=confirmed)


def with_templates(model: Model, templates: Iterable[Template | None]) -> Model:
    """Give the model with these templates, which go before any that it has."""
    return replace(model, templates=model.templates.extended(templates))
