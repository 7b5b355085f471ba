"""Runs a command's work over the user's files, and reports those that cannot be read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import typer

from cellrole_backend.cli.console import counted, say, tracked
from cellrole_converters.batch import Failure, map_sources
from cellrole_converters.manifest import find_inputs
from cellrole_converters.sheetwise import Sheetwise, SheetWork
from cellrole_converters.sources import Source

T = TypeVar("T")


@dataclass
class Files:
    sources: list[Source]
    hidden: bool = False
    scheduler: str | None = None
    failures: int = 0

    @classmethod
    def at(cls, paths: Sequence[Path], hidden: bool = False, scheduler: str | None = None) -> "Files":
        return cls(find_inputs(paths), hidden, scheduler)

    @property
    def paths(self) -> list[Path]:
        return [source.path for source in self.sources]

    def map_files(self, work: SheetWork[T], description: str) -> Iterator[list[T]]:
        """`work`'s results for the sheets of each file, in order."""
        results = map_sources(Sheetwise(work, self.hidden), self.sources, scheduler=self.scheduler)
        hidden_count = 0
        for source, result in tracked(results, len(self.sources), description):
            if isinstance(result, Failure):
                self.report(f"{source.name}: {result.cause}")
                continue
            if not result.sheets:
                say(f"{source.name}: every {'visible ' if result.hidden_count else ''}sheet is empty")
            hidden_count += result.hidden_count
            yield result.sheets
        if hidden_count:
            say(f"Left out {counted(hidden_count, 'hidden sheet')}; --hidden takes them in.")

    def map_sheets(self, work: SheetWork[T], description: str) -> Iterator[T]:
        return (result for results in self.map_files(work, description) for result in results)

    def report(self, failure: object) -> None:
        say(str(failure))
        self.failures += 1

    def exit_if_any_failed(self) -> None:
        if self.failures:
            if len(self.sources) > 1:
                say(f"Left out {counted(self.failures, 'file')} that could not be read.")
            raise typer.Exit(1)
