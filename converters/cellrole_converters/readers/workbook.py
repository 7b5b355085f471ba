"""Reading a file of any format."""

import struct
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from cellrole_converters.errors import CellroleError
from cellrole_converters.readers.detection import detect_format
from cellrole_converters.readers.draft import Draft
from cellrole_converters.readers.limits import check_file_cell_count, check_file_size
from cellrole_converters.sheet import Sheet
from cellrole_converters.sources import file_hash

DECO_LABEL_SHEET = "Range_Annotations_Data"
_DECO_SHEETS = (DECO_LABEL_SHEET, "Annotation_Status_Data")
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


def read_workbook(path: Path, *, hidden: bool = False) -> Workbook:
    """The non-empty sheets of a file, hidden ones only on request. An error's message does not name the file."""
    found = [(sheet, is_hidden) for sheet, is_hidden in read_every_sheet(path) if sheet.name not in _DECO_SHEETS]
    if not found:
        raise CellroleError("the file is empty: no cell has a value")
    sheets = [sheet for sheet, is_hidden in found if hidden or not is_hidden]
    return Workbook(sheets, len(found) - len(sheets), file_hash(path))


def read_every_sheet(path: Path) -> list[tuple[Sheet, bool]]:
    """Each non-empty sheet, with whether it is hidden."""
    try:
        return list(_read_sheets(path))
    except OSError as error:
        raise CellroleError(f"the file cannot be read: {error.strerror or 'it is damaged'}") from error
    except _DAMAGE as error:
        # The error's own words may quote a cell.
        raise CellroleError(f"the file is damaged or truncated ({type(error).__name__})") from error


def _read_sheets(path: Path) -> Iterator[tuple[Sheet, bool]]:
    check_file_size(path.stat().st_size)
    if not path.is_file():
        raise CellroleError("this is a folder, pipe or device, not a file")
    # Importing on demand spares a file the start-up time of other formats' libraries.
    drafts: Iterable[Draft] = import_module(f"{__package__}.{detect_format(path)}").read(path)
    cell_count = 0
    for draft in drafts:
        cell_count += len(draft)
        check_file_cell_count(cell_count)
        if len(sheet := draft.finish()):
            yield sheet, draft.hidden
