"""Reading a file of any format."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from cellrole_converters.errors import CellroleError
from cellrole_converters.readers.archive import DAMAGE
from cellrole_converters.readers.choice import SheetChoice, is_chosen
from cellrole_converters.readers.detection import detect_format
from cellrole_converters.readers.draft import Draft
from cellrole_converters.readers.encoding import check_encoding
from cellrole_converters.readers.files import File, InMemory
from cellrole_converters.readers.limits import check_file_cell_count, check_file_size
from cellrole_converters.sheet import Sheet
from cellrole_converters.sources import file_hash

DECO_LABEL_SHEET = "Range_Annotations_Data"
_DECO_SHEETS = (DECO_LABEL_SHEET, "Annotation_Status_Data")
_NEED_ENCODING = ("delimited", "html", "xls")  # the other formats always state theirs
_CAN_SKIP_SHEETS = ("xls", "xlsb", "xlsx")  # the others hold all their sheets in one stream


@dataclass(frozen=True)
class Workbook:
    """The sheets that were read from one file."""

    sheets: list[Sheet]  # none of them empty
    hidden_count: int  # non-empty hidden sheets that were left out
    sha256: str
    sheet_names: tuple[str, ...]  # of all worksheets, read or not


def read_workbook(
    source: File, *, hidden: bool = False, encoding: str | None = None, sheets: SheetChoice = None
) -> Workbook:
    """Read the non-empty sheets of a file, and hidden ones only on request. Errors do not name the file.

    `encoding` is that of a CSV, HTML or old xls file that is not in Unicode. Without it, a sheet warns of the guess.

    With `sheets`, just those are read, hidden or not, in the file's order. One that the file lacks is no error here,
    since another file may have it: see `check_choice`.
    """

    if encoding is not None:
        check_encoding(encoding)
    try:
        read, hidden_count, names = _finish(_drafts(source, encoding, sheets), hidden, sheets)
    except OSError as error:
        raise CellroleError(f"the file cannot be read: {error.strerror or 'it is damaged'}") from error
    except DAMAGE as error:
        # The error's own words may quote a cell.
        raise CellroleError(f"the file is damaged or truncated ({type(error).__name__})") from error
    if sheets is None and not (read or hidden_count):
        raise CellroleError("the file is empty: no cell has a value")
    return Workbook(read, hidden_count, file_hash(source), tuple(names))


def _drafts(source: File, encoding: str | None, sheets: SheetChoice) -> Iterable[Draft]:
    check_file_size(len(source.content) if isinstance(source, InMemory) else source.stat().st_size)
    if isinstance(source, Path) and not source.is_file():
        raise CellroleError("this is a folder, pipe or device, not a file")
    file_format = detect_format(source)
    options: dict[str, object] = {"encoding": encoding} if file_format in _NEED_ENCODING else {}
    if file_format in _CAN_SKIP_SHEETS:
        options["sheets"] = sheets
    # Importing on demand spares a file the start-up time of other formats' libraries.
    drafts: Iterable[Draft] = import_module(f"{__package__}.{file_format}").read(source, **options)
    return drafts


def _finish(drafts: Iterable[Draft], hidden: bool, sheets: SheetChoice) -> tuple[list[Sheet], int, list[str]]:
    """Give the wanted sheets that have a value, the number of hidden ones that were left out, and every name."""
    read, hidden_count, names, cell_count = [], 0, [], 0
    for position, draft in enumerate(drafts):
        names.append(draft.name)
        if not is_chosen(sheets, position, draft.name) or (sheets is None and draft.name in _DECO_SHEETS):
            continue
        if sheets is None and draft.hidden and not hidden:
            hidden_count += draft.has_value()
            continue
        sheet = draft.finish()
        cell_count += len(sheet) + len(sheet.attachments)
        check_file_cell_count(cell_count)
        if len(sheet):
            read.append(sheet)
    return read, hidden_count, names
