"""A sheet's reading once an assistant has had its say. People outrank the assistant, and both outrank the model."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.assistant.answers import Answer
from cellrole_backend.assistant.checking import unmarked_sums
from cellrole_backend.assistant.training import Trained
from cellrole_backend.learning.model import Model
from cellrole_backend.learning.starter import scorer_of
from cellrole_backend.structure import versions
from cellrole_backend.structure.clues import ModelReading
from cellrole_backend.structure.confidence import with_confidence
from cellrole_backend.structure.reading import carried_to, read_alone, read_structure, with_labels
from cellrole_backend.templates.carrying import carry, find_matches
from cellrole_backend.templates.kinship import relatives
from cellrole_backend.templates.library import NO_TEMPLATES, Library
from cellrole_backend.templates.template import Template
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.findings import LEAST_TRUSTED, Code, Finding
from cellrole_converters.identity import sheet_hash
from cellrole_converters.labels import NO_LABELS, Labels
from cellrole_converters.ranges import Box, overlap
from cellrole_converters.roles import UNLABELLED, CellRoles
from cellrole_converters.sheet import Sheet
from cellrole_converters.structure import Structure, TableStructure, differing_cells

# Caps on the confidence of a table that rests on an assistant's labels.
AGREED_CONFIDENCE = 0.9  # the model reads it the same way, or so did the assistant in two sheets of its layout
DISPUTED_CONFIDENCE = 0.7  # which leaves it in doubt
_MOST_OF_A_CELL, _DISPUTED_CELL = 0.99, 0.6  # the screen marks a cell of the latter
_NEAR = 2  # rows or columns


class _Said(NamedTuple):
    """The roles and boxes that someone gives a sheet."""

    roles: CellRoles
    boxes: list[Box]


@dataclass(frozen=True)
class SecondReader:
    """An assistant's answers, and what they have taught. It can be sent to a worker process."""

    answers: Mapping[str, Answer] = field(default_factory=dict)  # by `sheet_hash`
    templates: Library = NO_TEMPLATES
    trained: Trained | None = None

    @property
    def basis(self) -> object:
        """All that its readings depend on, in a form that prints the same in each run."""
        teachers = self.templates.templates, self.trained.templates if self.trained else ()
        answers = sorted((cells, each.model, each.fault, each.labels.rows) for cells, each in self.answers.items())
        return answers, [[(template.sheet_hash, template.name) for template in each] for each in teachers]

    def sources(self, cells: str, words: NDArray[np.int32]) -> list[object]:
        """Give all that can bear on the sheet with this hash and these words."""
        templates = self.templates.candidates(words, cells) if self.templates else ()
        return [self.answers.get(cells), self.trained, *(template.slots for template in templates)]

    def read_unlabelled(self, model: Model, sheet: Sheet, old: LabelledSheet | None) -> Structure:
        """Read a sheet that nobody has labelled. What people said of an `old` version of it leaves no say to others."""
        return versions.read_unlabelled(model, sheet, old) if old else self.read(model, sheet)

    def read(
        self, model: Model, sheet: Sheet, labels: Labels = NO_LABELS, alone: ModelReading | None = None
    ) -> Structure:
        """Do as `read_structure`, with the assistant's labels wherever people have given none."""
        if not self.answers or labels.no_table or not len(sheet):
            return read_structure(model, sheet, labels, alone)
        alone, cells = alone or read_alone(model, sheet), sheet_hash(sheet)
        own, answer = read_structure(model, sheet, labels, alone), self.answers.get(cells)
        people, best = _with_carried(model, alone, labels), own
        if (people.roles != UNLABELLED).all():
            return own
        if answer and answer.labels:
            said = _Said(answer.labels.roles(sheet, model.role_set), sheet.shrunk(answer.labels.boxes))
            return _assisted(model, alone, own, people, said, answer.model, is_direct=True)
        for said, teachers in self._taught(model, alone, own, cells):
            assistant = self.answers[teachers[0].sheet_hash].model
            read = _assisted(model, alone, own, people, said, assistant, is_direct=False)
            if unmarked_sums(read) <= unmarked_sums(own):
                names = [*own.taught_by.split("; "), *(template.name for template in teachers)]
                best = replace(read, taught_by="; ".join(dict.fromkeys(filter(None, names))))
                if not _is_in_doubt(best):
                    break
        if answer and answer.fault:
            return _with_finding(best, Finding(Code.ASSISTANT_FAILED, (), (answer.model, answer.fault)))
        return best

    def _taught(
        self, model: Model, alone: ModelReading, own: Structure, cells: str
    ) -> Iterator[tuple[_Said, list[Template]]]:
        """Yield what the answers about other sheets say of this one: by their templates, and then by training."""
        sheet = alone.sheet
        if matches := find_matches(self.templates, sheet, cells, is_labelled=True) if self.templates else []:
            carried = carry(matches, sheet, model.role_set, NO_LABELS.roles(sheet, model.role_set), (), alone.structure)
            if carried.taught_by and not carried.is_disputed.any():
                matched = (found.template for equals in matches for found in equals)
                yield _Said(carried.roles, carried.boxes), [each for each in matched if each.name in carried.taught_by]
        if self.trained and _is_in_doubt(own) and (related := relatives(self.trained.templates, sheet)):
            read = read_structure(self.trained.model, sheet)
            if read.tables and not _is_in_doubt(read):
                yield _Said(read.roles, read.boxes), related[:1]


def _is_in_doubt(structure: Structure) -> bool:
    return any(table.confidence < LEAST_TRUSTED for table in structure.tables)


def _with_carried(model: Model, alone: ModelReading, labels: Labels) -> _Said:
    """Give what people have said of a sheet, and of other sheets of its layout."""
    own = _Said(labels.roles(alone.sheet, model.role_set), list(labels.boxes))
    carried = carried_to(model, alone, own.roles, labels)
    return _Said(carried.roles, own.boxes or carried.boxes) if carried else own


def _beneath(people: _Said, said: _Said, sheet: Sheet, own: Structure) -> _Said:
    """Complete people's labels by an assistant's. Its box goes if they take cells out of it, or add some beside it."""
    role_set, is_given = own.role_set, people.roles != UNLABELLED
    # An assistant knows only the default roles, so a team's own role stays where it has the right base.
    roles = np.where(role_set.to_base(said.roles) == role_set.to_base(own.roles), own.roles, said.roles)
    is_theirs_in, is_said_in = role_set.in_tables[people.roles], role_set.in_tables[roles]
    is_moved = is_given & (roles != UNLABELLED) & (is_theirs_in != is_said_in)

    def holds(box: Box) -> bool:
        inside = sheet.cells_in(box)
        around = sheet.cells_in(Box(box.top - _NEAR, box.left - _NEAR, box.bottom + _NEAR, box.right + _NEAR))
        is_cut, is_grown = (is_moved & is_said_in)[inside], (is_moved & is_theirs_in)[np.setdiff1d(around, inside)]
        return not (is_cut.any() or is_grown.any() or any(overlap(box, drawn) for drawn in people.boxes))

    boxes = list(filter(holds, said.boxes))
    for drawn in people.boxes:
        cells = sheet.cells_in(drawn)
        roles[cells[~role_set.in_tables[roles[cells]] & role_set.in_tables[own.roles[cells]]]] = UNLABELLED
    return _Said(np.where(is_given, people.roles, roles), [*boxes, *people.boxes])


def _assisted(
    model: Model, alone: ModelReading, own: Structure, people: _Said, said: _Said, assistant: str, is_direct: bool
) -> Structure:
    """Read the sheet within what people and then an assistant have said. Only people's labels stay certain."""
    said = _beneath(people, said, alone.sheet, own)
    sheet, read = alone.sheet, with_confidence(scorer_of(model), with_labels(model, alone, *said))
    differs, own_tables = differing_cells(own, read), {table.box: table for table in own.tables}
    is_said = (said.roles != UNLABELLED) & (people.roles == UNLABELLED)

    def weighed(table: TableStructure) -> TableStructure:
        cells, before = sheet.cells_in(table.box), own_tables.get(table.box)
        findings, differing = [Finding(Code.ASSISTED, (), (assistant,)), *table.findings], cells[differs[cells]]
        confidence = min(table.confidence, AGREED_CONFIDENCE)
        if before and not len(differing):
            is_vouched_for = table.box in said.boxes or is_said[cells].any()
            if before.confidence >= confidence or not is_vouched_for:
                return before
            return replace(table, confidence=confidence, findings=findings)
        if not is_direct:
            return replace(table, confidence=confidence, findings=findings)
        where = sheet.box_around(differing) if before else table.box
        findings[0] = Finding(Code.ASSISTANT_DISAGREES, (where,), (assistant,))
        return replace(table, confidence=min(confidence, DISPUTED_CONFIDENCE), findings=findings)

    dropped = tuple(box for box in own.boxes if is_direct and not any(overlap(box, each) for each in read.boxes))
    of_cells = np.where(differs & is_direct, _DISPUTED_CELL, np.maximum(own.confidence, AGREED_CONFIDENCE))
    of_cells = np.where(people.roles == UNLABELLED, np.minimum(of_cells, _MOST_OF_A_CELL), own.confidence)
    return replace(
        read,
        confidence=np.where(said.roles != UNLABELLED, of_cells, read.confidence).astype(np.float32),
        tables=list(map(weighed, read.tables)),
        findings=[*read.findings, *[Finding(Code.ASSISTANT_DISAGREES, dropped, (assistant,))] * bool(dropped)],
        is_labelled=own.is_labelled,
        taught_by=own.taught_by,
        assistant=assistant,
    )


def _with_finding(structure: Structure, finding: Finding) -> Structure:
    """Give a finding to the least certain table, or to the sheet if it has none."""
    if not structure.tables:
        return replace(structure, findings=[*structure.findings, finding])
    least = min(structure.tables, key=lambda table: table.confidence)
    tables = [replace(each, findings=[*each.findings, finding]) if each is least else each for each in structure.tables]
    return replace(structure, tables=tables)
