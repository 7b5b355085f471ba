"""Runs a command's work over the user's files, and reports those that cannot be read."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import typer

import cellrole_backend
import cellrole_converters
from cellrole_backend.cli.console import say, tracked
from cellrole_converters.batch import Failure, map_sources
from cellrole_converters.errors import CellroleError
from cellrole_converters.kept_results import KeptResults, code_version
from cellrole_converters.manifest import find_inputs
from cellrole_converters.readers import check_choice
from cellrole_converters.readers.encoding import check_encoding
from cellrole_converters.sheetwise import Sheetwise, SheetWork
from cellrole_converters.sources import Source, without
from cellrole_converters.wording import counted
from cellrole_converters.writers.outcomes import FileEntry, Outcome

if TYPE_CHECKING:
    from cellrole_backend.reader import Reader

T = TypeVar("T")


@dataclass
class Files:
    """The files that a command was given, how to read them, and how many of them have failed so far."""

    sources: list[Source]
    hidden: bool = False
    scheduler: str | None = None
    encoding: str | None = None
    encodings: Mapping[str, str] = field(default_factory=dict)  # of single files, by name
    sheets: Sequence[str] | None = None  # the names of the only sheets to read
    failures: int = 0
    unread: list[FileEntry] = field(default_factory=list)  # those of which no sheet was read
    has_unused_labels: bool = False
    kept: KeptResults | None = None

    @classmethod
    def at(
        cls,
        paths: Sequence[Path],
        hidden: bool = False,
        scheduler: str | None = None,
        encoding: str | None = None,
        sheets: Sequence[str] | None = None,
    ) -> "Files":
        """Find the spreadsheets at these paths. An unknown encoding is refused before any file is read."""
        if encoding is not None:
            check_encoding(encoding)
        return cls(find_inputs(paths), hidden, scheduler, encoding, sheets=sheets or None)

    @property
    def paths(self) -> list[Path]:
        """The files' paths, which no output may overwrite."""
        return [source.path for source in self.sources]

    def reader(self, model: Path | None, labels: Path | None) -> "Reader":
        """Load the model and the labels. The list of labels is not read as a spreadsheet, wherever it lies."""
        from cellrole_backend.learning.starter import load_model
        from cellrole_backend.reader import Reader

        def report(error: CellroleError) -> None:
            say(f"{error}; its labels are not used.")
            self.has_unused_labels = True

        self.sources = without(self.sources, labels)
        reader = Reader.of(load_model(model), labels, self.sources, report, self.encoding)
        if labels:
            answers = f", and an assistant's of {len(reader.second.answers):,}" * bool(reader.second.answers)
            say(f"Read the labels of {counted(len(reader.labels), 'sheet')}{answers}.")
        return reader

    def keep_results(self, earlier: Path, staged: Path, settings: object) -> None:
        """From now on, take what unchanged files gave from an earlier output. `settings` are those of the work."""
        code = code_version(*(Path(each.__path__[0]) for each in (cellrole_converters, cellrole_backend)))
        self.kept = KeptResults(earlier, staged, (code, self.hidden, self.encoding, self.sheets, settings))

    def map_files(self, work: SheetWork[T], description: str) -> Iterator[list[T]]:
        """Yield, for each file that can be read, a list of `work`'s results for its sheets.

        Failures are reported as they come, and warnings at the end. `description` names the progress bar.
        """
        job = Sheetwise(work, self.hidden, self.encoding, self.encodings, self.sheets)
        read = partial(map_sources, job, scheduler=self.scheduler)
        results = self.kept.results(self.sources, read) if self.kept else read(self.sources)
        hidden_count = lacking_count = 0
        sheet_names: dict[tuple[str, ...], None] = {}
        files_by_warning = defaultdict(list)
        for source, result in tracked(results, len(self.sources), description):
            if isinstance(result, Failure):
                self.report(f"{source.name}: {result.cause}")
                self.unread.append(FileEntry(source.name, Outcome.FAILED, reason=result.cause))
                continue
            if self.sheets:
                sheet_names[result.sheet_names] = None
            if self.sheets and set(self.sheets).isdisjoint(result.sheet_names):
                lacking_count += 1
                self.unread.append(FileEntry(source.name, Outcome.PASSED_OVER, reason="it has none of the sheets"))
            elif not result.sheets:
                which = "chosen " if self.sheets else "visible " if result.hidden_count else ""
                say(f"{source.name}: every {which}sheet is empty")
                self.unread.append(FileEntry(source.name, Outcome.NO_TABLE, reason=f"every {which}sheet is empty"))
            hidden_count += result.hidden_count
            for warning in result.warnings:
                files_by_warning[warning].append(source.name)
            yield result.sheets
        if sheet_names:
            check_choice(self.sheets, sheet_names)
        if lacking_count:
            say(f"Passed over {counted(lacking_count, 'file')} without a sheet that --sheet names.")
        for warning, (first, *others) in files_by_warning.items():
            more = f" and {counted(len(others), 'other file')}" if others else ""
            say(f"{first}{more}: {warning}")
        if hidden_count:
            say(f"Left out {counted(hidden_count, 'hidden sheet')}; --hidden takes them in.")

    def map_sheets(self, work: SheetWork[T], description: str) -> Iterator[T]:
        """Yield `work`'s result for one sheet after another."""
        return (result for results in self.map_files(work, description) for result in results)

    def survey(self, work: SheetWork[T]) -> Iterator[T]:
        """Do as `map_sheets` ahead of the real work, which will report the files that fail."""
        job = Sheetwise(work, self.hidden, self.encoding, self.encodings, self.sheets)
        results = map_sources(job, self.sources, scheduler=self.scheduler)
        for _, result in tracked(results, len(self.sources), "Finding the sheets in doubt"):
            yield from () if isinstance(result, Failure) else result.sheets

    def report(self, failure: object) -> None:
        """Tell the user of a file that cannot be used, and count it."""
        say(str(failure))
        self.failures += 1

    def exit_if_any_failed(self) -> None:
        """End the command with status 1 if a file or its labels could not be used."""
        if self.failures and len(self.sources) > 1:
            say(f"Left out {counted(self.failures, 'file')} that could not be read.")
        if self.failures or self.has_unused_labels:
            raise typer.Exit(1)
