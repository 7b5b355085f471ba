"""Decides which answers may teach the sheets of their layout.

A cell's text can mislead an assistant about its own sheet. So an answer teaches only once something else bears it out:
the model's own reading, or the answer about another sheet of the layout.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from cellrole_backend.assistant.answers import Answer
from cellrole_backend.assistant.reading import SecondReader, same_tables
from cellrole_backend.learning.model import Model
from cellrole_backend.learning.settings import Settings
from cellrole_backend.structure.reading import read_structure
from cellrole_backend.structure.teaching import Teacher
from cellrole_backend.templates.library import NO_TEMPLATES, Library
from cellrole_backend.templates.marks import SheetMarks
from cellrole_backend.templates.template import Template
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.labels import Labels
from cellrole_converters.sheet import Sheet
from cellrole_converters.structure import Structure


class _Correction(NamedTuple):
    """An answer that differs from the model's reading."""

    template: Template
    sheet: Sheet
    structure: Structure  # as answered


class Teaching:
    """Takes answers as they come, and keeps the `reader` that follows from them, whatever their order."""

    def __init__(self, model: Model, answers: Iterable[tuple[Answer, Sheet | None]] = ()) -> None:
        self.model, self.reader = replace(model, templates=NO_TEMPLATES), SecondReader()
        self.studied: set[str] = set()  # the hashes of the answered sheets that have been seen
        self._teacher = Teacher(model.role_set, Settings(), self.model)
        self._corrections: dict[str, _Correction] = {}
        self._teachers: dict[str, Template] = {}
        for answer, sheet in answers:
            self.add(answer, sheet)

    def add(self, answer: Answer, sheet: Sheet | None) -> None:
        """Take an answer, which can teach only if its sheet is given."""
        cells = answer.sheet_hash
        if not answer.has_arrived and cells in self.reader.answers:
            return
        self.reader = replace(self.reader, answers={**self.reader.answers, cells: answer})
        self._corrections.pop(cells, None)
        was_teaching = self._teachers.pop(cells, None) is not None
        if sheet and answer.labels:
            self._study(answer, sheet)
        if was_teaching or cells in self._teachers:
            self.reader = replace(self.reader, templates=NO_TEMPLATES.extended(self._teachers.values()))

    def _study(self, answer: Answer, sheet: Sheet) -> None:
        self.studied.add(cells := answer.sheet_hash)
        own, answered = read_structure(self.model, sheet), SecondReader({cells: answer}).read(self.model, sheet)
        agrees = same_tables(own, answered)
        taught = own if agrees else answered  # so that nothing spreads from outside the tables either
        labels = Labels.of_cells(sheet, taught.roles, taught.role_set, taught.boxes)
        for template in self._teacher.templates_of([LabelledSheet(answer.file, answer.sha256, sheet, labels)]):
            self.reader = replace(self.reader, model_of={**self.reader.model_of, template.name: answer.model})
            if agrees:
                self._teachers[cells] = template
            else:
                self._seek_support(cells, _Correction(template, sheet, answered))

    def _seek_support(self, cells: str, new: _Correction) -> None:
        others = Library(tuple(each.template for each in self._corrections.values()))
        for template in others.candidates(SheetMarks.of(new.sheet).words, cells) if others else ():
            old = self._corrections[template.sheet_hash]
            is_open = not {cells, template.sheet_hash} <= self._teachers.keys()
            if is_open and self._predicts(old, new) and self._predicts(new, old):
                self._teachers |= {cells: new.template, template.sheet_hash: template}
        self._corrections[cells] = new

    def _predicts(self, first: _Correction, second: _Correction) -> bool:
        reader = SecondReader({}, Library((first.template,)), self.reader.model_of)
        return same_tables(reader.read(self.model, second.sheet), second.structure)
