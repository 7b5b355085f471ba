"""Work on each sheet of a file, in a form that can be sent to another process."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from cellrole_converters.findings import warnings_of
from cellrole_converters.readers import SheetChoice, read_workbook
from cellrole_converters.sheet import Sheet
from cellrole_converters.sources import Source

T = TypeVar("T")
SheetWork = Callable[[str, str, Sheet], T]  # called with the file's name, its hash and the sheet


@dataclass(frozen=True)
class FileResult(Generic[T]):
    """What the work gave for each sheet of one file, and what the user should hear about that file."""

    sha256: str
    sheets: list[T]
    hidden_count: int
    warnings: tuple[str, ...]  # of its sheets
    sheet_names: tuple[str, ...]  # of all worksheets, read or not


@dataclass(frozen=True)
class Sheetwise(Generic[T]):
    """A job that reads one file, and calls `work` on each of its sheets."""

    work: SheetWork[T]
    hidden: bool
    encoding: str | None = None
    encodings: Mapping[str, str] = field(default_factory=dict)  # of single files, by name
    sheets: SheetChoice = None

    def __call__(self, source: Source) -> FileResult[T]:
        encoding = self.encodings.get(source.name, self.encoding)
        workbook = read_workbook(source.path, hidden=self.hidden, encoding=encoding, sheets=self.sheets)
        results = [self.work(source.name, workbook.sha256, sheet) for sheet in workbook.sheets]
        warnings = warnings_of(finding for sheet in workbook.sheets for finding in sheet.findings if not finding.cells)
        return FileResult(workbook.sha256, results, workbook.hidden_count, tuple(warnings), workbook.sheet_names)
