"""One sheet's part of an export: people's labels where they exist, the model's elsewhere, and the tables."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from cellrole_backend.assistant.reading import SecondReader
from cellrole_backend.learning.model import Model
from cellrole_backend.studio.export.label_rows import LabelRow
from cellrole_backend.studio.sheets.holders import SheetKey
from cellrole_converters.blocks import merge_into_blocks
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.findings import has_doubt, rounded_down
from cellrole_converters.identity import VERSION_SHARE, share_in_common, wording_of
from cellrole_converters.labels import ASSISTANT, MODEL, NO_LABELS, Labels
from cellrole_converters.roles import TABLE, UNLABELLED, CellRoles
from cellrole_converters.sheet import Sheet
from cellrole_converters.structure import Structure
from cellrole_converters.tasks.regions import in_place
from cellrole_converters.tasks.task import Task
from cellrole_converters.writers.folder import RenderedSheet
from cellrole_converters.writers.options import OutputOptions
from cellrole_converters.writers.rendering import render_sheet


class ExportedSheet(NamedTuple):
    """One sheet's tables and the model's labels of it, ready to be written."""

    file: str
    key: SheetKey
    guesses: list[LabelRow]
    tables: RenderedSheet | None
    confidence: float | None  # see `sheet_confidence`


@dataclass(frozen=True)
class SheetExporter:
    """Reads sheets with the model, within people's labels. It can be sent to a worker process."""

    model: Model
    options: OutputOptions
    labels: Mapping[SheetKey, Labels] = field(default_factory=dict)
    wordings: Mapping[SheetKey, int] = field(default_factory=dict)  # of the sheets that people saw whole
    earlier: Mapping[SheetKey, LabelledSheet] = field(default_factory=dict)  # of sheets that nobody has labelled
    by_name: Mapping[tuple[str, str], LabelledSheet] = field(default_factory=dict)  # for files that have changed
    wanted: Collection[SheetKey] | None = None  # all, if None
    second: SecondReader = field(default_factory=SecondReader)

    def __call__(self, file: str, sha256: str, sheet: Sheet) -> ExportedSheet | None:
        """Export a sheet of an original file. Give None if it is not wanted, or is left to `from_task`.

        That is so if it no longer reads as the sheet that was labelled, since a newer reader may have moved its rows.
        """
        key = sha256, sheet.name
        is_wanted = self.wanted is None or key in self.wanted
        if not is_wanted or (key in self.wordings and self.wordings[key] != wording_of(sheet)):
            return None
        return self._export(file, sha256, sheet, sheet, is_whole=True)

    def from_task(self, task: Task) -> ExportedSheet:
        """Export a sheet whose file is gone. A task that holds only an excerpt gives labels, but no tables."""
        return self._export(task.file, task.sha256, in_place(task), task.sheet, task.complete)

    def _before_its_change(self, file: str, sheet: Sheet) -> LabelledSheet | None:
        old = self.by_name.get((file, sheet.name))
        return old if old and share_in_common(old.sheet, sheet, is_same_file=True) > VERSION_SHARE else None

    def _export(self, file: str, sha256: str, sheet: Sheet, shown: Sheet, is_whole: bool) -> ExportedSheet:
        """`shown` has the same cells as `sheet`, without the gaps that an excerpt leaves."""
        role_set, key = self.model.role_set, (sha256, sheet.name)
        labels = self.labels.get(key, NO_LABELS)
        given = labels.roles(sheet, role_set)
        if labels:
            of_excerpt = (
                labels if is_whole else replace(Labels.of_cells(shown, given, role_set), no_table=labels.no_table)
            )
            structure = self.second.read(self.model, shown, of_excerpt)
        else:
            structure = self.second.read_unlabelled(
                self.model, shown, self.earlier.get(key) or self._before_its_change(file, sheet)
            )
        guessed = np.where(given == UNLABELLED, structure.roles, UNLABELLED)
        source = ASSISTANT if structure.assistant and not structure.taught_by else MODEL
        rows, tables = list(_guessed_rows(sheet, guessed, structure, source)), None
        if is_whole:
            tables = render_sheet(file, sha256, sheet, structure, self.options)
            rows += [LabelRow(box, TABLE, source, "") for box in structure.boxes if box not in labels.boxes]
        return ExportedSheet(file, key, rows, tables, sheet_confidence(structure, guessed, tables))


def sheet_confidence(structure: Structure, guessed: CellRoles, written: RenderedSheet | None = None) -> float | None:
    """Give the confidence of the least certain table, or else role. Give None if nothing was guessed."""
    roles = np.unique(guessed[guessed != UNLABELLED])
    if not len(roles):
        return None
    if has_doubt(structure.findings):  # a box gave no table
        return 0.0
    of_tables = [table.confidence for table in structure.tables]
    of_tables += (table.about.confidence or 0 for table in (written.tables if written else ()))  # lowered by doubts
    return rounded_down(min(of_tables or [float(structure.confidence[guessed == role].mean()) for role in roles]))


def _guessed_rows(sheet: Sheet, roles: CellRoles, structure: Structure, source: str) -> Iterator[LabelRow]:
    for box, role in merge_into_blocks(sheet, roles):
        cells = sheet.cells_in(box)
        confidence = structure.confidence[cells[roles[cells] == role]].mean()
        yield LabelRow(box, structure.role_set.names[role], source, f"{confidence:.2f}")
