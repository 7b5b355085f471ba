"""One sheet's part of an export: people's labels where they exist, the model's elsewhere, and the tables."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cellrole_backend.learning.model import Model, Prediction
from cellrole_backend.studio.export.settling import Settled
from cellrole_backend.studio.labelling import heed_no_table
from cellrole_converters.blocks import merge_into_blocks
from cellrole_converters.labels import COLUMNS, MODEL, paint
from cellrole_converters.ranges import Box
from cellrole_converters.roles import TABLE, UNLABELLED, CellRoles
from cellrole_converters.sheet import Sheet
from cellrole_converters.tasks.geometry import without
from cellrole_converters.tasks.regions import in_place
from cellrole_converters.tasks.task import Task
from cellrole_converters.writers.csv import safe_lines
from cellrole_converters.writers.folder import OutputOptions, RenderedSheet
from cellrole_converters.writers.rendering import render_sheet

LABEL_COLUMNS = (*COLUMNS, "source", "confidence", "base", "sha256")
PERSON, FOLD = "person", "fold"
_NOTHING = Settled([], [], [], no_table=False)

SheetKey = tuple[str, str]  # the file's hash and the sheet's name


class Row(NamedTuple):
    box: Box
    label: str
    source: str
    confidence: str


class ExportedSheet(NamedTuple):
    key: SheetKey
    labels: bytes  # lines of CSV
    tables: RenderedSheet | None
    confidence: float | None  # the model's, averaged by role; None if people labelled every cell


@dataclass(frozen=True)
class SheetExporter:
    model: Model
    settled: Mapping[SheetKey, Settled]
    wanted: frozenset[SheetKey]
    options: OutputOptions

    def __call__(self, file: str, sha256: str, sheet: Sheet) -> ExportedSheet | None:
        """From the original file, whose other sheets may not be in the project."""
        is_wanted = (sha256, sheet.name) in self.wanted
        return self._export(file, sha256, sheet, self.model.predict(sheet), is_whole=True) if is_wanted else None

    def from_task(self, task: Task) -> ExportedSheet:
        """Without the original. A task that holds only an excerpt gives labels, but no tables."""
        return self._export(task.file, task.sha256, in_place(task), self.model.predict(task.sheet), task.complete)

    def _export(self, file: str, sha256: str, sheet: Sheet, predicted: Prediction, is_whole: bool) -> ExportedSheet:
        role_set, settled = self.model.role_set, self.settled.get((sha256, sheet.name), _NOTHING)
        given = paint(sheet, [*settled.seen, *settled.folded], role_set)
        guessed = np.where(given == UNLABELLED, heed_no_table(predicted.roles, settled.no_table, role_set), UNLABELLED)
        rows = [*self._model_rows(sheet, guessed, predicted), *_peoples_rows(sheet, settled, is_whole)]
        tables = None
        if is_whole:
            roles = np.where(given == UNLABELLED, guessed, given)
            tables = render_sheet(file, sha256, sheet, roles, role_set, self.options, settled.tables, settled.no_table)
            detected = (box for box in tables.boxes if without(box, settled.tables) == [box])
            rows += [Row(box, TABLE, MODEL, "") for box in detected]
        bases = dict(zip(role_set.names, role_set.bases, strict=True))
        lines = safe_lines(
            (file, sheet.name, box.a1, label, source, confidence, bases.get(label, ""), sha256)
            for box, label, source, confidence in rows
        )
        by_role = [predicted.confidence[guessed == role].mean() for role in np.unique(guessed[guessed != UNLABELLED])]
        return ExportedSheet((sha256, sheet.name), lines, tables, float(np.mean(by_role)) if by_role else None)

    def _model_rows(self, sheet: Sheet, roles: CellRoles, predicted: Prediction) -> Iterator[Row]:
        for box, role in merge_into_blocks(sheet, roles):
            cells = sheet.cells_in(box)
            confidence = predicted.confidence[cells[roles[cells] == role]].mean()
            yield Row(box, self.model.role_set.names[role], MODEL, f"{confidence:.2f}")


def _peoples_rows(sheet: Sheet, settled: Settled, is_whole: bool) -> Iterator[Row]:
    for source, ranges in ((PERSON, settled.seen), (FOLD, settled.folded)):
        yield from (Row(box, label, source, "1") for box, label in ranges if not is_whole or len(sheet.cells_in(box)))
    yield from (Row(box, TABLE, PERSON, "1") for box in settled.tables)
