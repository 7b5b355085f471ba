"""Writes an export's files. With `files/` beside `labels.csv`, the folder is a corpus that `train` accepts."""

import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from cellrole_backend.learning.model import Model, first_model
from cellrole_backend.structure.reading import read_structure
from cellrole_backend.structure.teaching import TaughtSheet, Teacher
from cellrole_backend.studio.annotations.labelling import Vote
from cellrole_backend.studio.annotations.snapshot import Advance, Snapshot
from cellrole_backend.studio.export.holdings import Holdings
from cellrole_backend.studio.export.label_rows import LABEL_COLUMNS, label_lines, peoples_rows
from cellrole_backend.studio.export.settling import SettledLabels
from cellrole_backend.studio.export.sheets import ExportedSheet, SheetExporter
from cellrole_backend.studio.projects.project import repair_settings
from cellrole_backend.studio.sheets.holders import SheetKey
from cellrole_backend.studio.sheets.versions import read_later_version
from cellrole_converters.errors import CellroleError
from cellrole_converters.manifest import read_manifest
from cellrole_converters.output import staged_folder
from cellrole_converters.tasks.prediction import prediction_for
from cellrole_converters.tasks.task import open_task
from cellrole_converters.writers.csv import safe_lines
from cellrole_converters.writers.folder import TableWriter
from cellrole_converters.writers.options import OutputOptions

LABELS, MODEL_FILE, LEAST_CERTAIN, FILES = "labels.csv", "cellrole.model", "least-certain.csv", "files"
COMMAND = "export"  # in the folder's manifest
_LONGEST_STEM = 100  # characters, which leaves room for a hash in any file system


class Export:
    """Writes one export. No model is loaded or trained until `model` or `exporter` is first used."""

    def __init__(self, snapshot: Snapshot, held: Holdings, model_file: Path | None, options: OutputOptions) -> None:
        self._snapshot, self._held, self._model_file, self._options = snapshot, held, model_file, options
        self.tasks = {key: entry.task for key, (entry, _) in held.current.items()}
        by_task = {each.record.id: each for each in snapshot.labellings if any(map(_says_something, each.votes))}
        self._labellings = {key: by_task[entry.task] for key, entry in held.every.items() if entry.task in by_task}
        self.settled = {key: SettledLabels.of(labelling) for key, labelling in self._labellings.items()}
        self.least_certain: list[tuple[float, str, str, str]] = []  # confidence, file, sheet and link
        self.problems = [
            f"Task {task} is damaged, so its annotations cannot be read and are not exported."
            for task in snapshot.unreadable
        ]

    @cached_property
    def model(self) -> Model:
        """The model that is trained on all the project's labels."""
        role_set, recipe = self._snapshot.project.role_set, self._snapshot.recipe
        starter = Model.load(self._model_file) if self._model_file else recipe.starter()
        if not (taught := [each.taught_sheet for each in self._snapshot.taught]):
            return first_model(role_set, starter)
        return Teacher(role_set, recipe.settings, starter).model_for(taught)

    @cached_property
    def exporter(self) -> SheetExporter:
        """What turns each sheet into its labels and tables."""
        return SheetExporter(self.model, self.settled, frozenset(self.tasks), self._options, self._earlier_versions)

    @cached_property
    def _earlier_versions(self) -> dict[SheetKey, TaughtSheet]:
        """The last labelled one of each sheet that nobody has labelled since it changed."""
        taught = {self._held.every[key].name: each for key, each in self._labellings.items() if each.teaches}
        return {
            key: taught[name].taught_sheet
            for key, (entry, _) in self._held.current.items()
            if key not in self.settled
            for name in reversed(entry.earlier)
            if name in taught
        }

    def write_peoples_labels(self, output: Path, inputs: Iterable[Path]) -> bool:
        """Replace `labels.csv` alone, and tell whether an earlier export's other files are still beside it."""
        kept = [output / name for name in read_manifest(output)[1] if name != LABELS]
        with (
            staged_folder(output, inputs, command=COMMAND, adding=True) as staged,
            (staged / LABELS).open("wb") as labels,
        ):
            labels.write(safe_lines([LABEL_COLUMNS]))
            labels.writelines(map(self._peoples_lines, self._labellings))
        return any(path.exists() for path in kept)

    def write(self, folder: Path, from_files: Iterable[ExportedSheet | None], tables: TableWriter) -> None:
        """Write the model, labels, tables and labelled files. Earlier versions give people's labels, but no tables."""
        self.model.save(folder / MODEL_FILE)
        exported = set()
        with (folder / LABELS).open("wb") as labels:
            labels.write(safe_lines([LABEL_COLUMNS]))
            for sheet in self._all_sheets(from_files):
                labels.write(sheet.labels)
                exported.add(sheet.key)
                if sheet.tables:
                    tables.add(sheet.tables)
                if sheet.confidence is not None and sheet.key not in self.settled:
                    link = self._snapshot.tasks.url(self.tasks[sheet.key])
                    self.least_certain.append((sheet.confidence, self._held.names[sheet.key[0]], sheet.key[1], link))
            labels.writelines(self._peoples_lines(key) for key in self._labellings if key not in exported)
        self.least_certain.sort()
        rows = [(file, sheet, f"{confidence:.2f}", link) for confidence, file, sheet, link in self.least_certain]
        (folder / LEAST_CERTAIN).write_bytes(safe_lines([("file", "sheet", "confidence", "task"), *rows]))
        self._copy_labelled_files(folder)

    def _copy_labelled_files(self, folder: Path) -> None:
        (folder / FILES).mkdir()
        for sha256 in sorted({sha256 for sha256, _ in self.settled} & self._held.paths.keys()):
            path = self._held.paths[sha256]
            copy = folder / FILES / path.name  # not the task's name for it, which anyone on the team can edit
            shutil.copyfile(
                path, copy.with_stem(f"{copy.stem[:_LONGEST_STEM]}-{sha256[:8]}") if copy.exists() else copy
            )

    def write_prelabels(self, advance: Advance) -> int:
        """Pre-label every open task, and give their number. Scores stay as they are, and with them the queue."""
        tasks, written = self._snapshot.tasks, 0
        repair_settings(tasks.studio, self._snapshot.project)  # Label Studio checks predictions against its config
        wanted = {stamp.id for stamp in self._snapshot.stamps if not stamp.annotations} & set(self.tasks.values())
        for written, (record, task) in enumerate(tasks.opened(wanted), 1):
            advance(written, len(wanted))
            if earlier := self._earlier_versions.get((task.sha256, task.sheet.name)):
                structure = read_later_version(self.model, earlier, task.sheet)
            else:
                structure = read_structure(self.model, task.sheet)
            tasks.prelabel(record, prediction_for(task, structure))
        return written

    def _peoples_lines(self, key: SheetKey) -> bytes:
        labelling, (sha256, name) = self._labellings[key], key
        rows = peoples_rows(labelling.task.sheet, self.settled[key], labelling.task.complete)
        return label_lines(self._held.names[sha256], sha256, name, rows, labelling.role_set)

    def _all_sheets(self, from_files: Iterable[ExportedSheet | None]) -> Iterator[ExportedSheet]:
        left = dict(self.tasks)
        for sheet in filter(None, from_files):
            del left[sheet.key]
            yield sheet
        keys_of = defaultdict(list)
        for key, task in left.items():
            keys_of[task].append(key)
        for record in self._snapshot.tasks.records(keys_of):
            try:
                copy = open_task(record.data)
            except CellroleError as error:
                self.problems.append(f"Task {record.id} is left out: {error}")
                continue
            for sha256, name in keys_of[record.id]:
                file = self._held.names[sha256]
                if self._held.current[sha256, name][1].has_own_results:
                    self.problems.append(f"{file}: no tables for {name!r}, whose task holds another file's results")
                    continue
                if not copy.complete:
                    self.problems.append(f"{file}: no tables for {name!r}, whose task holds only a part")
                yield self.exporter.from_task(
                    replace(copy, file=file, sha256=sha256, sheet=replace(copy.sheet, name=name))
                )


def _says_something(vote: Vote) -> bool:
    return bool(vote.reading.ranges or vote.reading.tables or vote.reading.no_table)
