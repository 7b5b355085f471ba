"""Reading a file of any format."""

import struct
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from cellrole_converters.errors import CellroleError
from cellrole_converters.readers.detection import detect_format
from cellrole_converters.readers.draft import Draft
from cellrole_converters.readers.encoding import check_encoding
from cellrole_converters.readers.limits import check_file_cell_count, check_file_size
from cellrole_converters.sheet import Sheet
from cellrole_converters.sources import file_hash

DECO_LABEL_SHEET = "Range_Annotations_Data"
_DECO_SHEETS = (DECO_LABEL_SHEET, "Annotation_Status_Data")
_NEED_ENCODING = ("delimited", "html", "xls")  # the other formats always state theirs
# What zipfile, the XML parser and the conversion of a record's fields raise on a broken file.
_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, NotImplementedError, ParseError, RecursionError),
    *(struct.error, ValueError, LookupError, OverflowError),
)


@dataclass(frozen=True)
class Workbook:
    sheets: list[Sheet]  # none of them empty
    hidden_count: int  # non-empty hidden sheets that were left out
    sha256: str


class _Found(NamedTuple):
    """A non-empty sheet."""

    name: str
    hidden: bool
    sheet: Sheet | None  # if it was wanted


def read_workbook(path: Path, *, hidden: bool = False, encoding: str | None = None) -> Workbook:
    """The non-empty sheets of a file, hidden ones only on request. An error's message does not name the file.

    `encoding` is that of a CSV, HTML or old xls file that is not in Unicode. Without it, a sheet warns of the guess.
    """
    found = _read(path, encoding, lambda draft: draft.name not in _DECO_SHEETS and (hidden or not draft.hidden))
    sheets = [sheet for _, _, sheet in found if sheet is not None]
    hidden_count = sum(sheet is None and name not in _DECO_SHEETS for name, _, sheet in found)
    if not (sheets or hidden_count):
        raise CellroleError("the file is empty: no cell has a value")
    return Workbook(sheets, hidden_count, file_hash(path))


def read_every_sheet(path: Path, encoding: str | None = None) -> list[tuple[Sheet, bool]]:
    """Each non-empty sheet, with whether it is hidden."""
    return [(sheet, hidden) for _, hidden, sheet in _read(path, encoding, lambda _: True) if sheet is not None]


def _read(path: Path, encoding: str | None, is_wanted: Callable[[Draft], bool]) -> list[_Found]:
    if encoding is not None:
        check_encoding(encoding)
    try:
        return list(_read_sheets(path, encoding, is_wanted))
    except OSError as error:
        raise CellroleError(f"the file cannot be read: {error.strerror or 'it is damaged'}") from error
    except _DAMAGE as error:
        # The error's own words may quote a cell.
        raise CellroleError(f"the file is damaged or truncated ({type(error).__name__})") from error


def _read_sheets(path: Path, encoding: str | None, is_wanted: Callable[[Draft], bool]) -> Iterator[_Found]:
    check_file_size(path.stat().st_size)
    if not path.is_file():
        raise CellroleError("this is a folder, pipe or device, not a file")
    # Importing on demand spares a file the start-up time of other formats' libraries.
    file_format = detect_format(path)
    reader = import_module(f"{__package__}.{file_format}")
    drafts: Iterable[Draft] = reader.read(path, encoding) if file_format in _NEED_ENCODING else reader.read(path)
    cell_count = 0
    for draft in drafts:
        if not is_wanted(draft):
            if draft.has_value():
                yield _Found(draft.name, draft.hidden, None)
        elif len(sheet := draft.finish()):
            cell_count += len(sheet)
            check_file_cell_count(cell_count)
            yield _Found(draft.name, draft.hidden, sheet)
