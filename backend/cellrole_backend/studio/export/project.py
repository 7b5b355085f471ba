"""Writes an export's files. With `files/` beside `labels.csv`, the folder is a corpus that `train` accepts."""

import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from cellrole_backend.assistant.answers import Answer, save_answers
from cellrole_backend.assistant.client import Client
from cellrole_backend.assistant.consulting import Doubt, Read, consult, find_doubt
from cellrole_backend.assistant.reading import SecondReader
from cellrole_backend.learning.model import Model
from cellrole_backend.structure.survey import outlook_of
from cellrole_backend.studio.annotations.assisted import meta_of
from cellrole_backend.studio.annotations.snapshot import Advance, Snapshot
from cellrole_backend.studio.api.tasks import unless_deleted
from cellrole_backend.studio.export.holdings import Holdings
from cellrole_backend.studio.export.label_rows import LABEL_COLUMNS, LabelRow, label_lines, peoples_rows
from cellrole_backend.studio.export.sheets import ExportedSheet, SheetExporter
from cellrole_backend.studio.projects.project import repair_settings
from cellrole_backend.studio.sheets.holders import SheetKey
from cellrole_converters.doubted import SheetOrigin
from cellrole_converters.errors import CellroleError
from cellrole_converters.identity import wording_of
from cellrole_converters.labels import ASSISTANT
from cellrole_converters.manifest import read_manifest
from cellrole_converters.output import staged_folder
from cellrole_converters.sheet import Sheet
from cellrole_converters.tasks.prediction import prediction_for
from cellrole_converters.tasks.task import open_task
from cellrole_converters.writers.csv import safe_lines
from cellrole_converters.writers.folder import TableWriter
from cellrole_converters.writers.options import OutputOptions

LABELS, MODEL_FILE, FILES = "labels.csv", "cellrole.model", "files"
LEAST_CERTAIN, CHANGES, ALL_CHANGES = "least-certain.csv", "changes.csv", "all-changes.csv"
COMMAND = "export"  # in the folder's manifest
_LONGEST_STEM = 100  # characters, which leaves room for a hash in any file system


class Export:
    """Writes one export. No model is loaded or trained until `exporter` is first used."""

    def __init__(self, snapshot: Snapshot, held: Holdings, model_file: Path | None, options: OutputOptions) -> None:
        self._snapshot, self._held, self._model_file, self._options = snapshot, held, model_file, options
        self.tasks = {key: entry.task for key, (entry, _) in held.current.items()}
        by_task = {each.record.id: each for each in snapshot.labellings if any(vote.labels for vote in each.votes)}
        self.labellings = {key: by_task[entry.task] for key, entry in held.every.items() if entry.task in by_task}
        self.least_certain: list[tuple[float, str, str, str]] = []  # confidence, file, sheet and link
        self.exported: set[SheetKey] = set()
        self._assisted: set[SheetKey] = set()
        self.problems = [
            f"Task {task} is damaged, so its annotations cannot be read and are not exported."
            for task in snapshot.unreadable
        ]

    @cached_property
    def _starter(self) -> Model | None:
        return Model.load(self._model_file) if self._model_file else self._snapshot.recipe.starter()

    @cached_property
    def exporter(self) -> SheetExporter:
        """What turns each sheet into its labels and tables, with a model that is trained on all the labels."""
        snapshot, metas = self._snapshot, {stamp.id: stamp.meta for stamp in self._snapshot.stamps}
        return SheetExporter(
            snapshot.trained_model(self._starter),
            self._options,
            {key: each.labels for key, each in self.labellings.items()},
            {key: wording_of(each.task.sheet) for key, each in self.labellings.items() if each.task.complete},
            {key: earlier for key, task in self.tasks.items() if (earlier := snapshot.earlier_version(metas[task]))},
        )

    def heed_assistant(
        self, known: Iterable[tuple[Answer, Sheet | None]], client: Client | None, saved_in: Path
    ) -> None:
        """Have the exporter follow these answers and the tasks', and ask the client about the open sheets in doubt."""
        snapshot, exporter = self._snapshot, self.exporter
        tasks, task_of = snapshot.tasks, {key: task for key, task in self.tasks.items() if key not in self.labellings}
        teaching = snapshot.teaching(self._starter, known)

        def read_with(second: SecondReader) -> Read:
            return lambda _, sha256, sheet: second.read_unlabelled(
                exporter.model, sheet, exporter.earlier.get((sha256, sheet.name))
            )

        def doubts() -> Iterator[Doubt | None]:
            for record, task in tasks.opened(set(task_of.values())):
                task_of[task.sha256, task.sheet.name] = record.id
                if task.complete:
                    yield find_doubt(read_with(SecondReader()), task.file, task.sha256, task.sheet)

        def load(doubt: Doubt) -> Sheet | None:
            return next((task.sheet for _, task in tasks.opened([task_of[doubt.sha256, doubt.sheet]])), None)

        def save(answer: Answer) -> None:
            if answer.has_arrived:
                with unless_deleted():
                    tasks.update_meta(task_of[answer.sha256, answer.sheet], meta_of(answer))

        if client:
            consult(client, teaching, doubts(), load, read_with, save)
        if teaching.reader.answers:
            save_answers(saved_in, teaching.reader.answers.values())
        self.exporter = replace(exporter, second=teaching.trained_reader())

    def write_peoples_labels(self, output: Path, inputs: Iterable[Path], after: str = "") -> bool:
        """Replace `labels.csv` alone, and tell whether an earlier output's other files are still beside it."""
        kept = [output / name for name in read_manifest(output)[1] if name != LABELS]
        with (
            staged_folder(output, inputs, command=COMMAND, adding=True, after=after) as staged,
            (staged / LABELS).open("wb") as labels,
        ):
            labels.write(safe_lines([LABEL_COLUMNS]))
            labels.writelines(self._lines(self._held.names[key[0]], key) for key in self.labellings)
        return any(path.exists() for path in kept)

    def write(self, folder: Path, sheets: Iterable[ExportedSheet | None], tables: TableWriter) -> None:
        """Write the model, labels, tables and labelled files. Other labelled sheets give people's labels alone."""
        self.exporter.model.save(folder / MODEL_FILE)
        with (folder / LABELS).open("wb") as labels:
            labels.write(safe_lines([LABEL_COLUMNS]))
            for file, key, guesses, rendered, confidence in filter(None, sheets):
                labels.write(self._lines(file, key, guesses))
                self.exported.add(key)
                if any(row.source == ASSISTANT for row in guesses):
                    self._assisted.add(key)
                if rendered:
                    tables.add(rendered)
                if confidence is not None and key not in self.labellings:
                    self.least_certain.append((confidence, file, key[1], self._link(key)))
            labels.writelines(
                self._lines(self._held.names[key[0]], key) for key in self.labellings if key not in self.exported
            )
        self.least_certain.sort()
        rows = [(file, sheet, f"{confidence:.2f}", link) for confidence, file, sheet, link in self.least_certain]
        (folder / LEAST_CERTAIN).write_bytes(safe_lines([("file", "sheet", "confidence", "task"), *rows]))
        self._copy_labelled_files(folder)

    def links(self, sheets: Iterable[SheetOrigin]) -> dict[tuple[str, str], str]:
        """Give the address of each sheet's task, by its file and its name, where it has a task."""
        return {(file, sheet): link for file, sheet, sha256, _ in sheets if (link := self._link((sha256, sheet)))}

    def causes(self, tables: TableWriter) -> dict[SheetOrigin, str]:
        """Say whose labels each of the written sheets follows, if any."""
        causes = {origin: f"labels were carried from {teacher}" for origin, teacher in tables.taught_by.items()}
        for origin in tables.summaries:
            if labelling := self.labellings.get((origin.sha256, origin.sheet)):
                causes[origin] = f"labelled by {', '.join(labelling.labels.by) or 'an import'}"
            elif (origin.sha256, origin.sheet) in self._assisted:
                causes[origin] = "labelled by an assistant"
        return causes

    def _link(self, key: SheetKey) -> str:
        return self._snapshot.tasks.url(self.tasks[key]) if key in self.tasks else ""

    def _copy_labelled_files(self, folder: Path) -> None:
        (folder / FILES).mkdir()
        for sha256 in sorted({sha256 for sha256, _ in self.labellings} & self._held.paths.keys()):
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
            earlier = self._snapshot.earlier_version(record.meta)
            structure = self.exporter.second.read_unlabelled(self.exporter.model, task.sheet, earlier)
            tasks.prelabel(record, prediction_for(task, structure, outlook_of(task.sheet, structure).chance))
        return written

    def _lines(self, file: str, key: SheetKey, guesses: Iterable[LabelRow] = ()) -> bytes:
        given = peoples_rows(self.labellings[key]) if key in self.labellings else ()
        return label_lines(file, *key, [*guesses, *given], self._snapshot.project.role_set)

    def from_tasks(self, keys: Iterable[SheetKey]) -> Iterator[ExportedSheet]:
        """Export those of these sheets that no file has given, from the copies in their tasks."""
        keys_of = defaultdict(list)
        for key in keys:
            if key not in self.exported:
                keys_of[self.tasks[key]].append(key)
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
