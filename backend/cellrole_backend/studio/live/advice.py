"""What the screen shows beside a sheet that someone is correcting: its tables, and the model's suggestions."""

import heapq
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from cellrole_backend.learning.evidence import keep_description
from cellrole_backend.learning.model import Model
from cellrole_backend.structure.reading import read_alone, read_structure
from cellrole_backend.structure.suggestions import Change, Suggester
from cellrole_converters.findings import Code, warnings_of
from cellrole_converters.labels import Labels
from cellrole_converters.ranges import Box
from cellrole_converters.run_record import RECORD, RunRecord
from cellrole_converters.sheet import Sheet
from cellrole_converters.structure import NO_CELL
from cellrole_converters.tables.extraction import extract_tables
from cellrole_converters.tables.table import GROUPS, IS_DERIVED, TRAILING, ExtractedTable
from cellrole_converters.tables.turning import oriented
from cellrole_converters.tasks.regions import Marking, in_place, read_regions
from cellrole_converters.tasks.screen import from_the_script
from cellrole_converters.tasks.task import Task, open_task
from cellrole_converters.writers.options import OutputOptions
from cellrole_converters.writers.rendering import shaped
from cellrole_converters.writers.review.excerpt import cut

MOST_TABLES, MOST_COLUMNS = 30, 40  # that are shown; each table takes some milliseconds
_CAPTION_ROWS = 5  # above and below the shown tables, where a sheet has more
_FIRST_RECORDS, _MOST_GROUPS, _MOST_TOTALS = 4, 6, 6  # of a table, besides its last record
_MOST_ADVISED = 200  # tables; with more, suggestions take seconds and hold up the panel
_MOST_NOTES = 3
_OPEN_SHEETS = 16  # whose cells and features are kept between corrections
_SHAPING_OPTIONS = ("shape", "names", "decimal", "dates", "combine", "keep", "orientation")

_kept_reading = lru_cache(_OPEN_SHEETS)(read_alone)  # it is the same after each correction


@dataclass(frozen=True)
class OpenSheet:
    """A task, with the labels that Submit would store for it now."""

    model: Model
    task: Task
    marking: Marking

    @classmethod
    def of(cls, model: Model, data: Mapping[str, Any], result: list[dict[str, Any]]) -> Self:
        """Take a task's data, and an annotation's result as the script has it."""
        task, _ = _opened(*(str(data.get(name) or "") for name in ("payload", "file", "sheet", "sha256")))
        return cls(model, task, read_regions(task, from_the_script(task, result), model.role_set))

    def tables(self, options: OutputOptions, place: Box | None) -> dict[str, Any]:
        """Describe the tables as `export` would write them. An excerpt's totals and gaps tell nothing of its file."""
        sheet, labels = self.task.sheet if self.task.complete else in_place(self.task), self.marking.labels
        near = _nearest(labels.boxes, place)
        if others := set(labels.boxes) - set(near):
            is_kept = (min(near).top - _CAPTION_ROWS <= sheet.rows) & (sheet.rows < max(near).bottom + _CAPTION_ROWS)
            is_kept |= sheet.rows < min(labels.boxes).top  # the titles of the whole sheet
            for box in others:
                is_kept[sheet.cells_in(box)] = False
            sheet, labels = sheet.only(np.flatnonzero(is_kept)), replace(labels, boxes=near)
        structure = read_structure(self.model, sheet, labels, _kept_reading(self.model, sheet))
        structure = oriented(sheet, structure, options.orientation)
        found = extract_tables(sheet, structure, options.spelling)
        tables = (shaped(sheet, *pair, options) for pair in zip(structure.tables, found.tables, strict=True))
        lost = (each for each in structure.findings if each.code in (Code.EMPTY_BOX, Code.SPARSE_BOX))
        return {
            "tables": [_table_view(sheet, table, names, self.task.complete) for table, names in tables],
            "others": len(others),
            "lost": [(each.cells[0], each.words) for each in lost],
            "leftovers": 0 if others else len(found.leftovers),
            "isSample": not self.task.complete,
        }

    def suggestions(self, place: Box | None) -> dict[str, Any]:
        """Give what follows from the corrections, the other readings, and each cell's chance of each role."""
        shown, given = self.marking.shown, self.marking.given
        if not self.task.complete or given.no_table or not shown or len(shown.boxes) > _MOST_ADVISED:
            return {}
        said = replace(given, boxes=[box for box in given.boxes if box not in shown.boxes])
        suggester = Suggester(self.model, self.task.sheet, self.marking.labels, said)
        chances, kind_of = np.unique(np.round(suggester.chances.astype(float), 4), axis=0, return_inverse=True)
        following = suggester.following() if said else None
        return {
            "following": self._change_view(following) if following else None,
            "readings": list(map(self._change_view, suggester.other_readings(place))),
            "chances": chances.tolist(),
            "kindOf": kind_of.ravel().tolist(),
        }

    def _change_view(self, change: Change) -> dict[str, Any]:
        labels = Labels.of_cells(self.task.sheet, change.roles, self.model.role_set)
        return {"ranges": labels.ranges, "removed": change.removed, "added": change.added}


def shaping_options(extraction: Path | None) -> OutputOptions:
    """Give those options of the extraction that a project corrects which change a table's names or values."""
    return _options_in(extraction, (extraction / RECORD).stat().st_mtime_ns) if extraction else OutputOptions()


@lru_cache
def _options_in(extraction: Path, changed_at: int) -> OutputOptions:
    given = (RunRecord.read(extraction) or RunRecord()).options
    return OutputOptions.of({name: given[name] for name in _SHAPING_OPTIONS if name in given})


@lru_cache(_OPEN_SHEETS)
def _opened(payload: str, file: str, sheet: str, sha256: str) -> tuple[Task, object]:
    task = open_task({"payload": payload, "file": file, "sheet": sheet, "sha256": sha256})
    return task, keep_description(task.sheet) if task.complete else None


def _nearest(boxes: Sequence[Box], place: Box | None) -> list[Box]:
    row = place.top if place else 0
    return heapq.nsmallest(MOST_TABLES, boxes, lambda box: max(box.top - row, row - box.bottom, 0))


def _table_view(sheet: Sheet, table: ExtractedTable, names: Mapping[str, str], has_findings: bool) -> dict[str, Any]:
    """Show the first records and the last, and the first few that begin a group or are totals."""
    is_derived = next(column for column in table.columns if column.name == IS_DERIVED).typed()
    columns = [column for column in table.columns if column.letter or column.name not in TRAILING]
    begins_group = np.zeros(len(table), bool)
    for column in columns:
        if column.name in GROUPS and not column.letter:
            begins_group[1:] |= column.values[1:] != column.values[:-1]
    everyone = np.arange(len(table))
    parts = everyone[:_FIRST_RECORDS], everyone[begins_group][:_MOST_GROUPS], everyone[is_derived][:_MOST_TOTALS]
    records = np.unique(np.concatenate([*parts, everyone[-1:]]))
    return {
        "box": table.box,
        "title": cut(table.title),
        "notes": list(map(cut, table.notes[:_MOST_NOTES])),
        "size": (len(table), len(columns), int(is_derived.sum())),
        "records": records.tolist(),
        "derived": is_derived[records].tolist(),
        "columns": [
            {
                "name": cut(names.get(column.name, column.name)),
                "type": column.type,
                "isDerived": column.derived,
                "texts": list(map(cut, column.texts(records))),
                "cells": [
                    None if cell == NO_CELL else (int(sheet.rows[cell]), int(sheet.columns[cell]))
                    for cell in ([] if column.cells is None else column.cells[records])
                ],
            }
            for column in columns[:MOST_COLUMNS]
        ],
        "warnings": warnings_of(table.findings) if has_findings else [],
    }
