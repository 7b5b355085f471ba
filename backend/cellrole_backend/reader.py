"""A model together with a list of labels, as `extract` and `predict` use them."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Self

from cellrole_backend.assistant.answers import SourceSheets, read_answers, save_answers, saved_answers, sole_use
from cellrole_backend.assistant.client import Client
from cellrole_backend.assistant.consulting import Doubt, consult, find_doubt
from cellrole_backend.assistant.reading import SecondReader
from cellrole_backend.assistant.teaching import Teaching
from cellrole_backend.learning.model import Model, first_model
from cellrole_backend.learning.settings import Settings
from cellrole_backend.structure.reading import boxes_apart
from cellrole_backend.structure.teaching import Teacher
from cellrole_backend.templates.kinship import relatives
from cellrole_backend.templates.template import Template
from cellrole_converters.corpus import Input, LabelledSheet, OnError, read_label_list
from cellrole_converters.errors import CellroleError
from cellrole_converters.labels import LabelledRange, Labels, name_of, read_bases
from cellrole_converters.readers.files import File
from cellrole_converters.roles import DEFAULT_NAMES, TABLE, RoleSet, default_base
from cellrole_converters.sheet import Sheet
from cellrole_converters.sheetwise import SheetWork
from cellrole_converters.structure import Structure

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reader:
    """Finds the structure of sheets. A labelled sheet follows its labels, and teaches only the sheets related to it."""

    model: Model
    labels: Mapping[tuple[str, str, str], Labels] = field(default_factory=dict)  # by file, hash, sheet
    taught: Model | None = None  # `model` after training on the labels
    templates: Sequence[Template] = ()  # of the labelled sheets
    second: SecondReader = field(default_factory=SecondReader)

    @classmethod
    def of(
        cls, model: Model, labels: File | None, sources: Sequence[Input], on_error: OnError, encoding: str | None
    ) -> Self:
        """Read the list of labels, if there is one, and learn from it."""
        if labels is None:
            return cls(model)
        model, sheets = _in_the_same_roles(model, read_label_list(labels, sources, on_error, encoding), labels)
        for each in sheets:
            if empty := [box.a1 for box, _ in each.labels.rows if not len(each.sheet.cells_in(box))]:
                log.warning("%s: has labels for %s, where no cell is filled", each.file, ", ".join(empty))
            if replaced := [box.a1 for box in sorted({*each.labels.boxes} - {*boxes_apart(each.labels.boxes)})]:
                log.warning(
                    "%s: the table %s gives way to a later one that overlaps it", each.file, ", ".join(replaced)
                )
        answered = SourceSheets(sources, encoding).paired(read_answers(labels))
        return replace(cls.taught_by(model, sheets), second=Teaching(model, answered).trained_reader())

    @classmethod
    def taught_by(cls, model: Model, sheets: Sequence[LabelledSheet]) -> Self:
        """Teach labelled sheets to a copy of the model, which must have their roles."""
        teacher, taught = Teacher(model.role_set, Settings(), model), model
        if model.takes_context and any(map(teacher.learns_from, sheets)):
            taught = teacher.trained(sheets, is_for_relatives=True)
        by_sheet = {(each.file, each.sha256, each.sheet.name): each.labels for each in sheets}
        return cls(model, by_sheet, teacher.with_templates(taught, sheets), teacher.templates_of(sheets))

    def assisted(
        self,
        client: Client,
        saved_in: Path,
        sheets: SourceSheets,
        survey: Callable[[SheetWork[Doubt | None]], Iterable[Doubt | None]],
    ) -> Self:
        """Give a reader that has asked an assistant about its doubts. `survey` does some work on every sheet."""
        with sole_use(saved_in):
            known = [*self.second.answers.values(), *saved_answers(saved_in, [client.model])]
            teaching = Teaching(self.model, sheets.paired(known))
            consult(
                client,
                teaching,
                survey(partial(find_doubt, replace(self, second=SecondReader()).read)),
                load=lambda doubt: sheets.get(doubt.file, doubt.sheet),
                read_with=lambda second: replace(self, second=second).read,
                save=lambda answer: save_answers(saved_in, [answer]),
            )
        return replace(self, second=teaching.trained_reader())

    def read(self, file: str, sha256: str, sheet: Sheet) -> Structure:
        """Find one sheet's roles and tables. Its file's name and hash tell whether it has labels."""
        if self.taught is None or not len(sheet):
            return self.second.read(self.model, sheet)
        if (labels := self.labels.get((file, sha256, sheet.name))) is not None:
            return self.second.read(self.taught, sheet, labels)
        if not (related := relatives(self.templates, sheet)):
            return self.second.read(self.model, sheet)
        structure = self.second.read(self.taught, sheet)
        if structure.taught_by or self.taught.has_weights_of(self.model):
            return structure
        return replace(structure, taught_by=related[0].name)


def _in_the_same_roles(model: Model, sheets: list[LabelledSheet], path: File) -> tuple[Model, list[LabelledSheet]]:
    """Give the model the roles that the labels use and it lacks. The paper's forest takes them by their bases."""
    known, stated = model.role_set, read_bases(path)
    used = {label for each in sheets for _, label in each.labels.ranges} - {*known.names}
    bases = {label: stated.get(label, default_base(label)) for label in sorted(used)}
    for label, base in bases.items():
        if base not in DEFAULT_NAMES:
            raise CellroleError(
                f"{name_of(path)}: the label {label!r} is none of {', '.join((*known.names, TABLE))}; "
                "a role of your own needs a default role in a column named base"
            )
    if model.preset != "paper":
        wider = RoleSet((*known.names, *bases), (*known.bases, *bases.values()))
        return first_model(wider, model) if bases else model, sheets
    return model, [
        replace(each, labels=Labels.of(LabelledRange(box, bases.get(label, label)) for box, label in each.labels.rows))
        for each in sheets
    ]
