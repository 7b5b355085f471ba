"""Excel's binary workbooks ([MS-XLSB]): values, number formats, merges, outlines and hidden rows and columns.

python-calamine reads these too, but it allocates the whole used range and aborts the process on a far stray cell.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import count, pairwise
from struct import iter_unpack, pack, unpack, unpack_from
from typing import Any, TypeAlias

from cellrole_converters.ranges import Box
from cellrole_converters.readers import excel_styles
from cellrole_converters.readers.archive import Archive
from cellrole_converters.readers.choice import SheetChoice, is_chosen
from cellrole_converters.readers.draft import Draft
from cellrole_converters.readers.files import File
from cellrole_converters.readers.number_formats import BUILTIN_CODES
from cellrole_converters.readers.rich_text import RichText, flatten_runs
from cellrole_converters.readers.values import BOOLEANS, Value, coded_error, shared_string
from cellrole_converters.readers.xlsx.package import find_part, relationships
from cellrole_converters.sheet import Flag, Style


class Record(IntEnum):
    """The types of the records that are read, other than those of cells."""

    ROW = 0
    SHARED_STRING = 19
    FONT = 43
    FORMAT = 44
    STYLE = 47
    COLUMNS = 60
    CELLS_END = 146
    PROPERTIES = 153
    SHEET = 156
    MERGE = 176
    CELL_STYLES = 617


_WITH_FORMULA, _WITHOUT_COLUMN = range(8, 12), range(12, 19)  # types of cell records
# How each type of cell record stores its value.
_PLAIN = ("blank", "packed", "error", "boolean", "number", "text", "shared")
_STORAGE = {
    **dict(enumerate(_PLAIN, 1)),
    **dict(enumerate(("text", "number", "boolean", "error"), _WITH_FORMULA.start)),
    **dict(enumerate(_PLAIN, _WITHOUT_COLUMN.start)),
    62: "rich",
}
_HAS_RUNS, _HIDDEN_ROW, _HIDDEN_COLUMNS, _STRUCK = 0x01, 0x10, 0x01, 0x08  # bits of the records' flags
_OUTLINE_LEVEL = 0x07  # the bits that hold it
_ALIGNMENT, _ACROSS = 0x07, 6  # the bits of a style's horizontal alignment, and their value for `across`
_USUAL_VALUE_RECORD = re.compile(rb"(?:\x02\x0c|\x07\x0c|\x05\x10)..\0\0.{8}", re.DOTALL)  # packed, shared or number

_Runs: TypeAlias = list[tuple[str, dict[str, Any]]]  # each with the fields of a Style that its font gives


def read(source: File, sheets: SheetChoice) -> Iterator[Draft]:
    """Read each worksheet of the file. The draft of one that is not chosen stays empty."""
    with Archive(source) as archive:
        related = relationships(archive, "xl/workbook.bin")

        def records_of(kind: str, usual: str) -> Iterator[tuple[int, bytes]]:
            part = find_part(archive, related, kind, usual)
            return _records(archive.read(part)) if part else iter(())

        styles, fonts = _read_styles(records_of("styles", "xl/styles.bin"))
        shared = records_of("sharedstrings", "xl/sharedStrings.bin")
        strings = [_rich_text(data, 0, fonts) for kind, data in shared if kind == Record.SHARED_STRING]
        from_1904, positions = False, count()
        for kind, data in _records(archive.read("xl/workbook.bin")):
            if kind == Record.PROPERTIES:
                from_1904 = bool(data[0] & 1)
            elif kind == Record.SHEET and data[8:12] != b"\xff\xff\xff\xff":
                relationship = related[_text(data, 8)]
                name = _text(data, 12 + 2 * unpack_from("<I", data, 8)[0])
                if relationship.kind == "worksheet":
                    draft = Draft(name, bool(data[0]), styles, from_1904)
                    if is_chosen(sheets, next(positions), name):
                        part = relationship.part
                        archive.check_cell_count(part, lambda chunk: len(_USUAL_VALUE_RECORD.findall(chunk)))
                        _read_sheet(_records(archive.read(part)), strings, fonts, draft)
                    yield draft


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield each record's type and data. Type and size come first, in groups of seven bits."""
    position = 0
    while position < len(data):
        header = []
        for _ in ("type", "size"):
            number = shift = 0
            while data[position] & 0x80 and shift < 21:
                number, shift, position = number | (data[position] & 0x7F) << shift, shift + 7, position + 1
            header.append(number | data[position] << shift)
            position += 1
        yield header[0], data[position : position + header[1]]
        position += header[1]


def _text(data: bytes, start: int) -> str:
    (length,) = unpack_from("<I", data, start)
    return data[start + 4 : start + 4 + 2 * length].decode("utf-16-le", "replace")


def _rich_text(data: bytes, start: int, fonts: dict[int, dict[str, Any]]) -> str | _Runs:
    """Read a RichStr, which holds flags, the text, and then perhaps each run's first character and font."""
    if not data[start] & _HAS_RUNS:
        return _text(data, start + 1)
    (length,) = unpack_from("<I", data, start + 1)
    end = start + 5 + 2 * length
    (count,) = unpack_from("<I", data, end)
    runs = [(0, -1), *iter_unpack("<2H", data[end + 4 : end + 4 + 4 * count]), (length, -1)]
    characters = data[start + 5 : end]
    return [
        (characters[2 * first : 2 * stop].decode("utf-16-le", "replace"), fonts.get(font, {}))
        for (first, font), (stop, _) in pairwise(runs)
    ]


def _read_styles(records: Iterator[tuple[int, bytes]]) -> tuple[list[Style], dict[int, dict[str, Any]]]:
    """Give the cell styles, and by each font's position the fields of a Style that change what a text means."""
    codes = dict(BUILTIN_CODES)
    styles: list[Style] = []
    fonts: dict[int, dict[str, Any]] = {}
    for kind, data in records:
        if kind == Record.FORMAT:
            codes[unpack_from("<H", data)[0]] = _text(data, 2)
        elif kind == Record.FONT:
            options, script = unpack_from("<2xH2xH", data)
            fonts[len(fonts)] = {"script": excel_styles.SCRIPTS.get(script, 0), "strike": bool(options & _STRUCK)}
        elif kind == Record.CELL_STYLES:
            styles.clear()  # those so far were named styles
        elif kind == Record.STYLE:
            format_id, font, alignment = unpack_from("<2x2H6xB", data)
            code = excel_styles.number_format(codes.get(format_id, ""))
            horizontal = "across" * (alignment & _ALIGNMENT == _ACROSS)
            styles.append(Style(**fonts.get(font, {}), horizontal=horizontal, number_format=code))
    return styles or [Style()], fonts


def _read_sheet(
    records: Iterator[tuple[int, bytes]], strings: list[str | _Runs], fonts: dict[int, dict[str, Any]], draft: Draft
) -> None:
    row, column, is_complete = 0, -1, False
    flattened: dict[bytes, RichText] = {}  # by the style and value as stored, since many cells may share a text
    for kind, data in records:
        if kind in _STORAGE:
            column, start = (column + 1, 0) if kind in _WITHOUT_COLUMN else (unpack_from("<I", data)[0], 4)
            style_id = unpack_from("<I", data, start)[0] & 0xFFFFFF
            style_id *= style_id < len(draft.styles)
            value = _value(_STORAGE[kind], data, start + 4, strings, fonts)
            if isinstance(value, list):
                if data[start:] not in flattened:
                    runs = [(text, draft.styles[style_id]._replace(**font)) for text, font in value]
                    flattened[data[start:]] = flatten_runs(draft.styles, style_id, runs)
                draft.add(row, column, *flattened[data[start:]])
            elif value == "":
                draft.blanks.extend((row, column, style_id))
            else:
                draft.add(row, column, value, style_id)
                if kind in _WITH_FORMULA:
                    draft.flag_last(Flag.FORMULA)
        elif kind == Record.ROW:
            (row, options), column = unpack_from("<I7xB", data), -1
            if options & _HIDDEN_ROW:
                draft.hidden_rows.append(range(row, row + 1))
            draft.declared.outline(row, row + 1, options & _OUTLINE_LEVEL, of_rows=True)
            draft.check_size()
        elif kind == Record.COLUMNS:
            first, last, width, options, outline = unpack_from("<3I4x2B", data)
            draft.declared.outline(first, last + 1, outline & _OUTLINE_LEVEL, of_rows=False)
            draft.column_widths.append((range(first, last + 1), width / 256))
            if options & _HIDDEN_COLUMNS:
                draft.hidden_columns.append(range(first, last + 1))
        elif kind == Record.MERGE:
            top, last_row, left, last_column = unpack_from("<4I", data)
            draft.merges.append(Box(top, left, last_row + 1, last_column + 1))
        elif kind == Record.CELLS_END:
            is_complete = True
    if not is_complete:
        raise EOFError


def _value(
    storage: str, data: bytes, start: int, strings: list[str | _Runs], fonts: dict[int, dict[str, Any]]
) -> Value | _Runs:
    match storage:
        case "number":
            return float(unpack_from("<d", data, start)[0])
        case "packed":  # an integer or the upper half of a double, perhaps in hundredths
            (bits,) = unpack_from("<i", data, start)
            number = bits >> 2 if bits & 2 else unpack("<d", pack("<4xi", bits & ~3))[0]
            return float(number / 100 if bits & 1 else number)
        case "shared":
            return shared_string(strings, unpack_from("<I", data, start)[0])
        case "text":
            return _text(data, start)
        case "rich":
            return _rich_text(data, start, fonts)
        case "boolean":
            return BOOLEANS[bool(data[start])]
        case "error":
            return coded_error(data[start])
    return ""
