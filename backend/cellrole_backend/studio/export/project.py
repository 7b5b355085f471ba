"""Writes an export's files. With `files/` beside `labels.csv`, the folder is a corpus that `train` accepts."""

import shutil
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath

from cellrole_backend.learning.model import Model, first_model
from cellrole_backend.learning.training import train
from cellrole_backend.structure.teaching import with_templates
from cellrole_backend.studio.export.label_rows import LABEL_COLUMNS, label_lines, peoples_rows
from cellrole_backend.studio.export.originals import Originals
from cellrole_backend.studio.export.settling import Settled
from cellrole_backend.studio.export.sheets import ExportedSheet, SheetExporter, SheetKey
from cellrole_backend.studio.live.pool import annotated_template
from cellrole_backend.studio.live.queue import prelabels
from cellrole_backend.studio.new_tasks import sheet_key
from cellrole_backend.studio.snapshot import Advance, Snapshot
from cellrole_backend.studio.tasks import known_sheets
from cellrole_converters.errors import CellroleError
from cellrole_converters.manifest import read_manifest, write_manifest
from cellrole_converters.output import staged_folder
from cellrole_converters.tasks.task import open_task
from cellrole_converters.writers.csv import safe_lines
from cellrole_converters.writers.folder import OutputOptions, TableWriter

LABELS, MODEL_FILE, LEAST_CERTAIN, FILES = "labels.csv", "cellrole.model", "least-certain.csv", "files"
COMMAND = "export"  # in the folder's manifest


class Export:
    """No model is loaded or trained until `model` or `exporter` is first used."""

    def __init__(self, snapshot: Snapshot, model_file: Path | None, options: OutputOptions) -> None:
        self._snapshot, self._model_file, self._options = snapshot, model_file, options
        self.tasks: dict[SheetKey, int] = {}
        self.names: dict[str, str] = {}  # of files, by hash
        given: dict[str, str] = {}
        for task, fields in known_sheets(snapshot.tasks, snapshot.stamps):
            self.tasks.setdefault(key := sheet_key(fields), task)
            self.names.setdefault(key[0], str(fields.get("file")))
            if "encoding" in fields:
                given.setdefault(key[0], str(fields["encoding"]))
        self.names = _told_apart(self.names)
        self.encodings = {self.names[sha256]: encoding for sha256, encoding in given.items()}  # by the file's name
        self._labellings = {sheet_key(each.record.data): each for each in snapshot.labellings if each.votes}
        self.settled = {key: Settled.of(labelling) for key, labelling in self._labellings.items()}
        self.least_certain: list[tuple[float, str, str, str]] = []  # confidence, file, sheet and link
        self.problems = [
            f"Task {task} is damaged, so its annotations cannot be read and are not exported."
            for task in snapshot.unreadable
        ]

    @cached_property
    def model(self) -> Model:
        role_set, recipe = self._snapshot.project.role_set, self._snapshot.recipe
        starter = Model.load(self._model_file) if self._model_file else recipe.starter()
        first, taught = first_model(role_set, starter), self._snapshot.taught
        if not taught:
            return first
        model = train(
            [(each.task.sheet, each.roles, each.boxes) for each in taught], role_set, recipe.settings, starter
        )
        if recipe.settings.is_paper:
            return model
        return with_templates(model, (annotated_template(first, each) for each in taught))

    @cached_property
    def exporter(self) -> SheetExporter:
        return SheetExporter(self.model, self.settled, frozenset(self.tasks), self._options)

    def write_peoples_labels(self, output: Path, inputs: Iterable[Path]) -> bool:
        """Replace `labels.csv` alone. Gives whether an earlier export's other files are still beside it."""
        earlier = {name: sha256 for name, sha256 in read_manifest(output)[1].items() if name != LABELS}
        kept = [output / name for name in earlier]
        with (
            staged_folder(output, [*inputs, *kept], command=COMMAND) as staged,
            (staged / LABELS).open("wb") as labels,
        ):
            labels.write(safe_lines([LABEL_COLUMNS]))
            for (sha256, name), labelling in self._labellings.items():
                task = labelling.task
                rows = peoples_rows(task.sheet, self.settled[sha256, name], task.complete)
                labels.write(label_lines(self.names.get(sha256, task.file), sha256, name, rows, labelling.role_set))
        write_manifest(output, COMMAND, earlier | read_manifest(output)[1])  # so that a whole export may replace them
        return any(path.exists() for path in kept)

    def write(self, folder: Path, from_files: Iterable[ExportedSheet | None], tables: TableWriter) -> None:
        self.model.save(folder / MODEL_FILE)
        with (folder / LABELS).open("wb") as labels:
            labels.write(safe_lines([LABEL_COLUMNS]))
            for sheet in self._all_sheets(from_files):
                labels.write(sheet.labels)
                if sheet.tables:
                    tables.add(sheet.tables)
                if sheet.confidence is not None and sheet.key not in self.settled:
                    link = self._snapshot.tasks.url(self.tasks[sheet.key])
                    self.least_certain.append((sheet.confidence, self.names[sheet.key[0]], sheet.key[1], link))
        self.least_certain.sort()
        rows = [(file, sheet, f"{confidence:.2f}", link) for confidence, file, sheet, link in self.least_certain]
        (folder / LEAST_CERTAIN).write_bytes(safe_lines([("file", "sheet", "confidence", "task"), *rows]))

    def copy_labelled_files(self, folder: Path, originals: Originals) -> None:
        (folder / FILES).mkdir()
        for sha256 in sorted({sha256 for sha256, _ in self.settled} & originals.found.keys()):
            path = originals.found[sha256].path
            copy = folder / FILES / path.name  # not the task's name for it, which anyone on the team can edit
            shutil.copyfile(path, copy.with_stem(f"{copy.stem[:100]}-{sha256[:8]}") if copy.exists() else copy)

    def write_prelabels(self, advance: Advance) -> int:
        """For every open task. Scores stay as they are, and with them the queue."""
        tasks, written = self._snapshot.tasks, 0
        wanted = {stamp.id for stamp in self._snapshot.stamps if not stamp.annotations} & set(self.tasks.values())
        for done, record in enumerate(tasks.records(wanted)):
            advance(done, len(wanted))
            try:
                result = prelabels(self.model, open_task(record.data))
            except CellroleError:
                continue
            tasks.prelabel(record, result)
            written += 1
        return written

    def _all_sheets(self, from_files: Iterable[ExportedSheet | None]) -> Iterator[ExportedSheet]:
        left = dict(self.tasks)
        for sheet in filter(None, from_files):
            del left[sheet.key]
            yield sheet
        for record in self._snapshot.tasks.records(left.values()):
            try:
                task = open_task(record.data | {"file": self.names.get(sheet_key(record.data)[0])})
            except CellroleError as error:
                self.problems.append(f"Task {record.id} is left out: {error}")
                continue
            if not task.complete:
                self.problems.append(f"{task.file}: no tables for {task.sheet.name!r}, whose task holds only a part")
            yield self.exporter.from_task(task)


def _told_apart(names: dict[str, str]) -> dict[str, str]:
    """Two versions of a file share a name, but their labels must not mix."""
    first = {name: sha256 for sha256, name in reversed(names.items())}
    return {
        sha256: name if first[name] == sha256 else str(PurePosixPath(sha256[:8]) / name.lstrip("/"))
        for sha256, name in names.items()
    }
