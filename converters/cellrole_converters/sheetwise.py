"""Work on each sheet of a file, in a form that can be sent to another process."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from cellrole_converters.readers import read_workbook
from cellrole_converters.sheet import Sheet
from cellrole_converters.sources import Source

T = TypeVar("T")
SheetWork = Callable[[str, str, Sheet], T]  # of the file's name, its hash and the sheet


@dataclass(frozen=True)
class FileResult(Generic[T]):
    sheets: list[T]
    hidden_count: int


@dataclass(frozen=True)
class Sheetwise(Generic[T]):
    work: SheetWork[T]
    hidden: bool

    def __call__(self, source: Source) -> FileResult[T]:
        workbook = read_workbook(source.path, hidden=self.hidden)
        results = [self.work(source.name, workbook.sha256, sheet) for sheet in workbook.sheets]
        return FileResult(results, workbook.hidden_count)
