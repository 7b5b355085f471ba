"""Decides which answers may teach other sheets.

A cell's text can mislead an assistant about its own sheet. So an answer teaches only once something else bears it out:
the model's own reading, or the answers about other sheets.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from cellrole_backend.assistant.answers import AGENT, Answer
from cellrole_backend.assistant.checking import CARELESS, is_careless, share_overturned
from cellrole_backend.assistant.reading import SecondReader
from cellrole_backend.assistant.training import Correction, Trained, trained_on_borne_out
from cellrole_backend.learning.model import Model
from cellrole_backend.structure.reading import read_alone
from cellrole_backend.structure.teaching import template_of
from cellrole_backend.templates.kinship import are_related
from cellrole_backend.templates.library import NO_TEMPLATES, Library
from cellrole_backend.templates.marks import SheetMarks
from cellrole_backend.templates.template import Template
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.labels import NO_LABELS, Labels
from cellrole_converters.roles import DEFAULT_ROLES, UNLABELLED
from cellrole_converters.sheet import Sheet
from cellrole_converters.structure import same_tables

_TRAINED_AT = (4, 8, 16, 32)  # related corrections; training takes too long to do for each


class Teaching:
    """Takes answers in any order, and keeps the `reader` that follows from them."""

    def __init__(self, model: Model, answers: Iterable[tuple[Answer, Sheet | None]] = ()) -> None:
        self.model, self.reader = replace(model, templates=NO_TEMPLATES), SecondReader()
        self.overturned: dict[str, float] = {}  # by `sheet_hash`, like all below, for each answer whose sheet was given
        self.distrusted: set[str] = set()  # language models
        self._answers: dict[str, Answer] = {}
        self._corrections: dict[str, Correction] = {}
        self._teachers: dict[str, Template] = {}
        self._related_since: dict[str, str] = {}  # when a correction first had a related one
        self._trained_on: list[Correction] = []
        self._trained: Trained | None = None
        for answer, sheet in answers:
            self._take(answer, sheet)
        self._renew_reader()

    def add(self, answer: Answer, sheet: Sheet | None) -> None:
        """Take an answer in place of any earlier one. It can teach only if its sheet is given."""
        self._take(answer, sheet)
        self._renew_reader()

    def spreads(self, cells: str) -> bool:
        """Tell whether the answer about this sheet corrects the model in others of its layout too."""
        return cells in self._corrections and cells in self._teachers

    def training_due(self) -> list[Correction] | None:
        """Give the corrections to train on, if the weights are behind them."""
        related = [cells for cells in self._related_since if self.reader.answers[cells].labels]
        related.sort(key=lambda cells: (self._related_since[cells], cells))
        count = max((count for count in _TRAINED_AT if count <= len(related) and self.model.takes_context), default=0)
        due = [self._corrections[cells] for cells in related[:count]]
        return None if [*map(id, due)] == [*map(id, self._trained_on)] else due

    def take_trained(self, corrections: list[Correction], trained: Trained | None) -> None:
        """Take what `trained_on_borne_out` has made of these corrections."""
        self._trained_on, self._trained = corrections, trained
        self._renew_reader()

    def trained_reader(self) -> SecondReader:
        """Give the reader after any training that is due, which takes some seconds."""
        if (due := self.training_due()) is not None:
            self.take_trained(due, trained_on_borne_out(self.model, due))
        return self.reader

    def _take(self, answer: Answer, sheet: Sheet | None) -> None:
        cells, old = answer.sheet_hash, self._answers.get(answer.sheet_hash)
        if old and (not answer.has_arrived or (answer == old and cells in self.overturned)):
            return
        self._answers[cells] = answer
        for holder in (self.overturned, self._corrections, self._teachers, self._related_since):
            holder.pop(cells, None)
        if sheet and answer.labels:
            self._study(answer, sheet)

    def _renew_reader(self) -> None:
        by_model = defaultdict(list)
        for cells, share in self.overturned.items():
            by_model[self._answers[cells].model].append(share)
        # An agent's labels are corrections by their nature, and it sees what they lead to.
        self.distrusted = {name for name, shares in by_model.items() if name != AGENT and is_careless(shares)}
        answers = {
            cells: replace(each, labels=NO_LABELS, fault=CARELESS, has_arrived=False)
            if each.model in self.distrusted and each.labels
            else each
            for cells, each in self._answers.items()
        }
        templates = NO_TEMPLATES.extended(each for cells, each in self._teachers.items() if answers[cells].labels)
        self.reader = SecondReader(answers, templates, self._trained)

    def _study(self, answer: Answer, sheet: Sheet) -> None:
        cells, alone = answer.sheet_hash, read_alone(self.model, sheet)
        answered = SecondReader({cells: answer}).read(self.model, sheet, alone=alone)
        self.overturned[cells] = share_overturned(answered.role_set.to_base(answered.roles), alone)
        agrees = same_tables(alone.structure, answered)
        taught = alone.structure if agrees else answered  # so that nothing spreads from outside the tables either
        roles = np.where(answer.labels.roles(sheet, DEFAULT_ROLES) == UNLABELLED, UNLABELLED, taught.roles)
        boxes = [box for box in sheet.shrunk(answer.labels.boxes) if box in taught.boxes]
        labels = Labels.of_cells(sheet, roles, taught.role_set, boxes)
        labelled = LabelledSheet(answer.file, answer.sha256, sheet, labels)
        if labels and (template := template_of(self.model, labelled, alone)):
            if agrees:
                self._teachers[cells] = template
            else:
                self._seek_support(cells, Correction(labelled, template, answered))

    def _seek_support(self, cells: str, new: Correction) -> None:
        others = Library(tuple(each.template for each in self._corrections.values()))
        for template in others.candidates(SheetMarks.of(new.labelled.sheet).words, cells) if others else ():
            old = self._corrections[template.sheet_hash]
            is_open = not {cells, template.sheet_hash} <= self._teachers.keys()
            if is_open and self._predicts(old, new) and self._predicts(new, old):
                self._teachers |= {cells: new.template, template.sheet_hash: template}
        for other in (each.sheet_hash for each in others.templates if are_related(each, new.template)):
            since = max(self._answers[cells].asked_at, self._answers[other].asked_at)
            for each in (cells, other):
                self._related_since[each] = min(since, self._related_since.get(each, since))
        self._corrections[cells] = new

    def _predicts(self, first: Correction, second: Correction) -> bool:
        cells = first.template.sheet_hash
        reader = SecondReader({cells: self._answers[cells]}, Library((first.template,)))
        return same_tables(reader.read(self.model, second.labelled.sheet), second.structure)
