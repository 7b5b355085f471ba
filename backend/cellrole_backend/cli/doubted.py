"""`up --from`: finding the doubted sheets of an extraction, and adding just those to a project."""

import json
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from cellrole_backend.assistant.answers import Answer, followed_answers
from cellrole_backend.cli.adding import importing
from cellrole_backend.cli.console import say
from cellrole_backend.cli.files import Files
from cellrole_backend.studio.adding.new_tasks import NewTask, sheet_task
from cellrole_backend.studio.annotations.assisted import answer_in, meta_of
from cellrole_backend.studio.api.client import Studio
from cellrole_backend.studio.api.tasks import ProjectTasks
from cellrole_backend.studio.projects.added import ExtractionNotes
from cellrole_backend.studio.projects.project import Project
from cellrole_backend.studio.projects.recipe import Changes
from cellrole_backend.studio.sheets.catalogue import Catalogue
from cellrole_backend.studio.sheets.holders import Holder, SheetKey
from cellrole_converters.corpus import LabelledSheet, read_label_list
from cellrole_converters.doubted import SheetOrigin, read_doubted
from cellrole_converters.errors import CellroleError
from cellrole_converters.identity import sheet_hash
from cellrole_converters.labels import role_set_for
from cellrole_converters.manifest import find_inputs, read_manifest, real_path
from cellrole_converters.output import staged_folder
from cellrole_converters.run_record import RunRecord
from cellrole_converters.sheet import Sheet
from cellrole_converters.sources import Source, file_hash, hashed
from cellrole_converters.wording import counted, place_name
from cellrole_converters.writers.review.page import write_links


@dataclass(frozen=True)
class DoubtedSheets:
    """The sheets that `extract` was unsure of, with the files that still hold them."""

    sheets: dict[SheetKey, SheetOrigin]  # least certain first
    sources: dict[str, Source]  # by hash
    folder: Path
    record: RunRecord | None  # which the output of an earlier release lacks
    paths: Sequence[Path]  # to which files have moved
    first: SheetKey | None  # the sheet that the user has asked for

    @classmethod
    def find(cls, extraction: Path, paths: Sequence[Path], to_fix: Sequence[str] = ()) -> Self:
        """Look for each file where it was, and then under `paths`. Only a file with the same hash counts.

        The sheets that `to_fix` names come first, whether they are in doubt or not.
        """
        doubted, record = read_doubted(extraction), RunRecord.read(extraction)
        named = {origin: path for name in to_fix for origin, path in _named(name, record, extraction).items()}
        former_paths = named | doubted
        names = {origin.sha256: origin.file for origin in reversed(former_paths)}
        sources = _unmoved(former_paths)
        if paths and names.keys() - sources.keys():
            for sha256, path in hashed(each.path for each in find_inputs(paths)):
                if sha256 in names and sha256 not in sources:
                    say(f"{names[sha256]}: has moved to {path}")
                    sources[sha256] = Source(path, names[sha256])
        absent = {origin.file: path for origin, path in former_paths.items() if origin.sha256 not in sources}
        for name, path in absent.items():
            say(f"{name}: {'has changed since it was extracted' if path.is_file() else f'is no longer at {path}'}")
        if absent:
            advice = (
                "name the place of moved files, as in `cellrole up --from TABLES PATH`, or extract changed ones again"
            )
            if not sources:
                raise CellroleError(f"found none of the files in doubt; {advice}")
            say(f"Leaving out {counted(len(absent), 'file')}; {advice}.")
        sheets = {(origin.sha256, origin.sheet): origin for origin in former_paths if origin.sha256 in sources}
        first = next(((origin.sha256, origin.sheet) for origin in named if origin.sha256 in sources), None)
        return cls(sheets, sources, extraction, record, paths, first)

    def with_options(self, changes: Changes) -> Changes:
        """Begin with checking, and go on from the extraction's model, unless the user says otherwise."""
        values: dict[str, Any] = {"strategy": "checking"}
        if self.record and "model" in self.record.options:
            values["model_file"] = str(self.record.options["model"])
        return replace(changes, values={name: values[name] for name in values.keys() - changes.reset} | changes.values)

    @property
    def is_corrected(self) -> bool:
        """Whether `export` has written the folder, so that its sheets are in a project already."""
        return read_manifest(self.folder)[0] == "export"

    @property
    def labels(self) -> Path | None:
        """The list of labels that the extraction followed."""
        return self.record.options.get("labels") if self.record else None

    @property
    def answers(self) -> dict[str, Answer]:
        """What an assistant said in the extraction, by `sheet_hash`."""
        return {each.sheet_hash: each for each in (followed_answers(self.folder, self.record) if self.record else ())}

    def add_to(self, studio: Studio, project: Project) -> str:
        """Add these sheets, and those that the extraction had labels for. Give the page on which to begin.

        No file is noted as added in full, so its other sheets can still be added later.
        """
        notes, sources = ExtractionNotes(studio.home, project), list(self.sources.values())
        is_known = real_path(self.folder) in notes.folders and self.is_corrected
        labelled, labelled_sources = ([], []) if is_known else self._labelled_sheets()
        role_set_for({label for sheet in labelled for _, label in sheet.labels.ranges}, (), project.role_set)
        paths = [*(source.path for source in (*sources, *labelled_sources)), *self.paths]
        with importing(studio, project, [*sources, *labelled_sources], paths) as importer:
            importer.add_labelled(labelled)
            with_labels, held = importer.added, importer.sheet_count
            missing = [key for key in self.sheets if not importer.has(key)]
            importer.add_single(self.new_tasks(missing))
        if importer.labelled:
            say(f"Took over the labels of {counted(importer.labelled, 'sheet')} from {self.labels}.")
        added, present = importer.added - with_labels, len(self.sheets) - len(missing) + importer.repeated
        others = max(0, held - present - len(importer.versions))
        say(
            f"Added {counted(added, 'sheet')} {'to check' if self.first else 'in doubt'}"
            + (f"; {present:,} already there, or the same as another." if present else ".")
        )
        if others and real_path(self.folder) not in notes.folders:
            say(f"The project also holds {counted(others, 'other sheet')}. To label these alone, give a new --home.")
        if self.record:
            notes.add(self.folder)
        else:
            say(f"{self.folder} is from an earlier release. Extract again, or `export` covers only these sheets.")
        tasks = ProjectTasks(studio, project.id)
        stamps = {stamp.id: stamp for stamp in tasks.stamps()}
        task_of = {
            each.key: entry.task for entry in Catalogue(tasks).entries([*stamps.values()]) for each in entry.holders
        }
        for answer in self.answers.values():  # of sheets that were there already
            if (task := task_of.get((answer.sha256, answer.sheet))) and not answer_in(stamps[task].meta):
                tasks.update_meta(task, meta_of(answer))
        self._link({key: tasks.url(task) for key, task in task_of.items()})
        return f"/projects/{project.id}/data?" + (
            f"task={task_of[self.first]}" if self.first in task_of else "labeling=1"
        )

    def _labelled_sheets(self) -> tuple[list[LabelledSheet], list[Source]]:
        if not (self.record and self.labels):
            return [], []
        sources = [Source(path, name) for name, path in self.record.files.items() if path.is_file()]
        encoding = self.record.options.get("encoding")
        sheets = read_label_list(
            self.labels, sources, lambda error: say(f"{error}; its labels are not used."), encoding
        )
        return sheets, [source for source in sources if source.name in {sheet.file for sheet in sheets}]

    def _link(self, urls: Mapping[SheetKey, str]) -> None:
        """Give the review page the sheets' tasks. It does without them if the folder cannot be written."""
        sheets = self.record.sheets if self.record else {}
        links = {(file, sheet): urls[sha256, sheet] for file, sheet, sha256, _ in sheets if (sha256, sheet) in urls}
        if links:
            command = read_manifest(self.folder)[0]
            with suppress(CellroleError), staged_folder(self.folder, command=command, adding=True) as staged:
                write_links(staged, ".", links)

    def new_tasks(self, keys: Sequence[SheetKey]) -> Iterator[NewTask]:
        """Give the tasks in the order of `keys`. Each file is read once, so they wait in a temporary file."""
        sources = {sha256: self.sources[sha256] for sha256, _ in keys}
        encodings = {sources[key[0]].name: encoding for key in keys if (encoding := self.sheets[key].encoding)}
        files = Files(list(sources.values()), hidden=True, encodings=encodings)
        with tempfile.TemporaryFile() as spool:
            offsets, work = {}, partial(_task_if_wanted, frozenset(keys), self.answers)
            for task in filter(None, files.map_sheets(work, "Adding sheets")):
                offsets[Holder.of(task["meta"]).key] = spool.tell()
                spool.write(json.dumps(task).encode() + b"\n")
            for key in keys:
                if key in offsets:  # or else its file could not be read, which has been reported
                    spool.seek(offsets[key])
                    yield json.loads(spool.readline())


def _named(name: str, record: RunRecord | None, folder: Path) -> dict[SheetOrigin, Path]:
    """Find the sheets that a name means: a file's, one as `FILE / SHEET`, or that of a table."""
    found = {
        origin: record.files[origin.file]
        for origin, tables in (record.sheets.items() if record else ())
        if record and origin.file in record.files
        if name in (origin.file, place_name(origin.file, origin.sheet), *(table.name for table in tables))
    }
    if not found:
        raise CellroleError(
            f"{folder} has no file, sheet or table {name!r}; its review.html gives each sheet's command"
        )
    return found


def _unmoved(former_paths: dict[SheetOrigin, Path]) -> dict[str, Source]:
    sources = {}
    for (name, sha256), path in {(origin.file, origin.sha256): path for origin, path in former_paths.items()}.items():
        with suppress(OSError):
            if sha256 not in sources and path.is_file() and file_hash(path) == sha256:
                sources[sha256] = Source(path, name)
    return sources


def _task_if_wanted(
    wanted: frozenset[SheetKey], answers: Mapping[str, Answer], file: str, sha256: str, sheet: Sheet
) -> NewTask | None:
    if (sha256, sheet.name) not in wanted:
        return None
    task, answer = sheet_task(file, sha256, sheet), answers.get(sheet_hash(sheet)) if answers else None
    return task | {"meta": task["meta"] | meta_of(answer)} if answer else task
