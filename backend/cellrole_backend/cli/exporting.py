"""The course of `export`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from cellrole_backend.assistant.answers import SourceSheets, followed_answers
from cellrole_backend.assistant.client import Client
from cellrole_backend.cli.console import progress_bar, say
from cellrole_backend.cli.extract import report
from cellrole_backend.cli.files import Files
from cellrole_backend.studio.annotations.snapshot import Snapshot
from cellrole_backend.studio.api.client import Studio
from cellrole_backend.studio.export.changes import TableChange, changed_tables
from cellrole_backend.studio.export.extraction import Extraction
from cellrole_backend.studio.export.holdings import Holdings
from cellrole_backend.studio.export.project import (
    ALL_CHANGES,
    CHANGES,
    COMMAND,
    FILES,
    LABELS,
    LEAST_CERTAIN,
    MODEL_FILE,
    Export,
)
from cellrole_backend.studio.export.sheets import ExportedSheet
from cellrole_backend.studio.projects.added import ExtractionNotes, added_paths
from cellrole_converters.doubted import write_doubted
from cellrole_converters.errors import CellroleError
from cellrole_converters.labels import ANSWERS_FILE
from cellrole_converters.manifest import portable_path, read_manifest
from cellrole_converters.output import staged_folder
from cellrole_converters.run_record import RunRecord
from cellrole_converters.wording import counted, place_name, some_of
from cellrole_converters.writers.csv import safe_lines
from cellrole_converters.writers.folder import TableWriter, always_written, name_plan
from cellrole_converters.writers.options import OutputOptions
from cellrole_converters.writers.review.page import write_links

_LISTED = 5
# The options that can change a table's names or values.
_SHAPING_VALUES = ("shape", "keep", "orientation", "decimal", "dates", "encoding")


class ExportRun:
    """One export into a folder. It covers the project's sheets, and all of an extraction that the project corrects."""

    def __init__(
        self, studio: Studio, output: Path | None, given: Mapping[str, Any], paths: Sequence[Path], model: Path | None
    ) -> None:
        with progress_bar("Reading the project") as advance:
            snapshot = Snapshot.take(studio, advance)
        notes = ExtractionNotes(studio.home, snapshot.project)
        if (output := output or notes.latest) is None:
            raise CellroleError("name the folder to write, as in `cellrole export -o results`")
        self._output, self._extraction = output, (extraction := Extraction.for_output(output, notes))
        self._is_in_place = bool(extraction and extraction.is_replaced)
        self._given = _with_recorded(given, extraction.record.options if extraction else {})
        self._options = OutputOptions.of(self._given)
        added = list(map(Path, added_paths(studio.home).read()))
        self._held = held = Holdings.find(
            snapshot, [*paths, *(extraction.record.files.values() if extraction else ())], added, output / FILES
        )
        self.job = Export(snapshot, held, model, self._options)

        sources, missing = extraction.sources(held.paths) if extraction else ([], [])
        if missing:
            advice = "Name the new place, as in `cellrole export PATH`"
            problem = f"cannot find the extracted {some_of('file', missing)}. {advice}"
            if self._is_in_place:
                raise CellroleError(
                    f"{problem}, or another folder with -o. Nothing is written, since tables would be lost"
                )
            self.job.problems.append(f"Some tables are left out: {problem}.")
        hidden, encoding = bool(self._given.get("hidden")), self._given.get("encoding")
        self._extracted = Files(sources, hidden, encoding=encoding, sheets=self._given.get("sheets"))
        self._others = Files(
            [] if self._is_in_place else held.sources, True, encoding=given.get("encoding"), encodings=held.encodings
        )

    def write(self, assistant: Client | None) -> None:
        """Write the folder, and say what it holds."""
        job, output, options, after = self.job, self._output, self._options, "extract" * self._is_in_place
        earlier = RunRecord.read(output) or (self._extraction and self._extraction.record)
        paths = (*self._extracted.paths, *self._others.paths)
        inputs = [path for path in paths if not path.resolve().is_relative_to((output / FILES).resolve())]
        inputs += filter(None, [options.plan_file])
        names = [*always_written(options, output), LABELS, MODEL_FILE, LEAST_CERTAIN, CHANGES]
        # The stack closes last, so that it also sees a failure to put the staged files in place.
        with (
            ExitStack() as outermost,
            staged_folder(output, inputs, command=COMMAND, names=names, after=after) as staged,
        ):
            has_earlier_files = job.write_peoples_labels(output, inputs, after)
            outermost.enter_context(_reporting_gaps(job, output / LABELS, has_earlier_files))
            with progress_bar("Training"):
                _ = job.exporter
            known = followed_answers(self._extraction.folder, self._extraction.record) if self._extraction else []
            sheets = SourceSheets(self._extracted.sources, self._extracted.encoding)
            job.heed_assistant(sheets.paired(known), assistant, output / ANSWERS_FILE)
            by_name = {name: path for path, name in (*self._others.sources, *self._extracted.sources)}
            with TableWriter(staged, options, by_name, earlier.data_sets if earlier else None) as writer:
                job.write(staged, self._sheets(writer), writer)
                writer.add_unread(self._extracted.unread)
            name_plan(staged, options, output)
            self._write_records(staged, writer)
            changes = self._write_changes(staged / CHANGES, earlier or RunRecord(writer.summaries, self._given), writer)
            if extraction := self._extraction:
                self._write_changes(
                    staged / ALL_CHANGES, replace(extraction.record, sheets=extraction.first_tables), writer
                )

        for line in () if self._is_in_place else self._held.absent:
            say(f"{line}; using the copy in its tasks.")
        before = {origin.file: origin.sha256 for origin in (earlier.sheets if earlier and self._extraction else ())}
        for file in sorted(
            {each.file for each in writer.summaries if before.get(each.file, each.sha256) != each.sha256}
        ):
            say(f"{file}: has changed, and was read as it is now.")
        for line in job.problems:
            say(line)
        exported = counted(len(job.exported), "sheet")
        say(f"Wrote the labels of {exported} to {output / LABELS}, and {output / MODEL_FILE}.")
        report(writer, output)
        if earlier:
            say(f"Changed since the earlier output: {counted(changes, 'table')}; see {output / CHANGES}.")
        if job.least_certain:
            say(f"The least certain sheets (all are in {LEAST_CERTAIN}):")
        for confidence, file, sheet, link in job.least_certain[:_LISTED]:
            say(f"  {confidence:.2f}  {place_name(file, sheet)}  {link}".rstrip())

    def _sheets(self, writer: TableWriter) -> Iterator[ExportedSheet | None]:
        """The extraction's sheets come first, so that their tables keep their names."""
        job = self.job
        if self._extracted.sources:
            names = self._held.names
            by_name = {(names[sha256], sheet): each.labelled_sheet for (sha256, sheet), each in job.labellings.items()}
            yield from self._extracted.map_sheets(replace(job.exporter, by_name=by_name), "Exporting")
        extracted = self._extraction.record.sheets if self._extraction else {}
        hashes = {origin.file: origin.sha256 for origin in writer.summaries}  # of the files as they are now
        wanted = [key for key in job.tasks if hashes.get(self._held.names[key[0]], key[0]) == key[0]]
        if self._is_in_place:
            own = {(origin.sha256, origin.sheet) for origin in extracted}
            wanted = [key for key in wanted if key in own]
        exporter = replace(job.exporter, wanted=frozenset(wanted) - job.exported)
        if exporter.wanted:
            yield from self._others.map_sheets(exporter, "Exporting")
        yield from job.from_tasks(wanted)

    def _write_records(self, staged: Path, writer: TableWriter) -> None:
        output, sources = self._output, self._extracted.sources
        way = portable_path(self._extraction.folder, output) if self._extraction and not self._is_in_place else "."
        write_links(staged, way, self.job.links(writer.summaries))
        if not (self._extraction and self._is_in_place):
            RunRecord(writer.summaries, self._given, data_sets=writer.data_set_of).write(staged, output)
            return
        options = self._given | {"labels": output / LABELS}  # which a new project starts from
        files = {name: path for path, name in sources}
        RunRecord(writer.summaries, options, files, self._extraction.first_tables, writer.data_set_of).write(
            staged, output
        )
        write_doubted(staged, output, writer.doubted_sheets, sources)

    def _write_changes(self, file: Path, earlier: RunRecord, writer: TableWriter) -> int:
        others = [f"--{name}" for name in _SHAPING_VALUES if earlier.options.get(name) != self._given.get(name)]
        changes = list(changed_tables(earlier.sheets, writer.summaries, self.job.causes(writer), others))
        file.write_bytes(safe_lines([TableChange._fields, *changes]))
        return len(changes)


def _with_recorded(given: Mapping[str, Any], recorded: Mapping[str, Any]) -> dict[str, Any]:
    """Complete the options by those of the extraction. Examples or a schema exclude all else that shapes a data set."""
    by_schema, by_template = {"like", "schema"}, {"combine", "columns", "shape", "keep"}
    dropped = (
        by_schema | by_template if by_schema & given.keys() else by_schema if by_template & given.keys() else set()
    )
    return {name: value for name, value in recorded.items() if name not in dropped} | dict(given)


@contextmanager
def _reporting_gaps(job: Export, labels: Path, has_earlier_files: bool) -> Iterator[None]:
    """Whatever stops an export after people's labels are written, say what the folder then holds."""
    with_labels_only = read_manifest(labels.parent)
    try:
        yield
    except BaseException:
        if read_manifest(labels.parent) != with_labels_only:  # a signal has waited until all was in place
            raise
        for line in job.problems:
            say(line)
        say(f"Wrote people's labels of {counted(len(job.labellings), 'sheet')} to {labels}.")
        say("Not written: the model, its labels, the tables and their lists, and the copies of labelled files.")
        if has_earlier_files:
            say(f"The other files in {labels.parent} are from an earlier run, and may not match these labels.")
        raise
