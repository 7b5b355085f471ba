"""The sheets from which data sets are made. A file counts once, however many copies of it there are."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from cellrole_converters.datasets.data_set import HeldSheet, HeldTable, Keep, in_memory
from cellrole_converters.datasets.sheets import SheetView
from cellrole_converters.findings import Code, Finding
from cellrole_converters.grammar.periods import source_period
from cellrole_converters.tables.table import Column


class Collection:
    """Takes in sheets, and puts their values aside with `keep`."""

    def __init__(self, keep: Keep = in_memory) -> None:
        self.keep = keep
        self.copies: dict[HeldTable, HeldTable] = {}  # each with the table that it repeats, once `sheets` has run
        self._files = defaultdict[tuple[str, str], list[tuple[HeldSheet, str]]](list)

    def add(self, view: SheetView, names: Sequence[str], shaped: Sequence[list[Column]]) -> list[HeldTable]:
        """Take in a sheet, with the name and the columns of each of its tables."""
        tables = [
            HeldTable(name, table.source, self.keep(columns))
            for name, table, columns in zip(names, view.tables, shaped, strict=True)
        ]
        if tables:
            self._files[view.file, view.sha256].append((HeldSheet(view.file, tables, self.keep(view)), view.content))
        return tables

    def sheets(self) -> list[HeldSheet]:
        """Give the sheets in the order of their files' names, without those of copies. Call it once."""
        alike = defaultdict(list)
        for held in self._files.values():
            cells = tuple((content, *(table.source[1:3] for table in sheet.tables)) for sheet, content in held)
            alike[cells].append([sheet for sheet, _ in held])
        kept = [file for files in alike.values() for file in self._without_copies(files)]
        return [sheet for file in sorted(kept, key=lambda file: file[0].file.split("/")) for sheet in file]

    def _without_copies(self, files: list[list[HeldSheet]]) -> list[list[HeldSheet]]:
        """Keep the file with the shortest name. Files that are named for different periods are reports of their own."""
        originals: dict[str, list[HeldSheet]] = {}
        periods = {id(file): _period_of(file) if len(files) > 1 else "" for file in files}
        for file in sorted(files, key=lambda each: (not periods[id(each)], *_plainness(each[0].file))):
            period = periods[id(file)] or next(iter(originals), "")
            if (original := originals.setdefault(period, file)) is not file:
                tables = ([table for sheet in each for table in sheet.tables] for each in (file, original))
                for copy, table in zip(*tables, strict=True):
                    self.copies[copy] = table
                    copy.findings.append(Finding(Code.COPY, details=(table.source.file,)))
        return list(originals.values())


def _period_of(file: list[HeldSheet]) -> str:
    source = file[0].tables[0].source
    return source_period(source.file, source.sheet, source.title)


def _plainness(file: str) -> tuple[bool, int, int, str]:
    path = PurePosixPath(file)
    return "copy" in file.casefold(), len(path.parts), len(path.stem), file
