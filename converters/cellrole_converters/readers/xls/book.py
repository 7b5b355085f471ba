"""Reading the cells and layout of an xls file through xlrd."""

import io
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import xlrd

from cellrole_converters.errors import CellroleError
from cellrole_converters.findings import Code, Finding
from cellrole_converters.ranges import MAX_COLUMNS, MAX_ROWS, Box
from cellrole_converters.readers.archive import ENCRYPTED
from cellrole_converters.readers.choice import SheetChoice, is_chosen
from cellrole_converters.readers.declared import Declared, whole_rows
from cellrole_converters.readers.draft import Draft
from cellrole_converters.readers.files import File
from cellrole_converters.readers.formulas import Formula
from cellrole_converters.readers.limits import check_cell_count
from cellrole_converters.readers.rich_text import flatten_runs
from cellrole_converters.readers.values import BOOLEANS, coded_error
from cellrole_converters.readers.xls.counting import count_values
from cellrole_converters.readers.xls.formulas import EXCEL_97, read_formulas
from cellrole_converters.readers.xls.styles import read_styles, styled_runs
from cellrole_converters.sheet import AttachmentKind, DeclarationKind, Flag, Style

_WIDTH_UNITS = 256  # to a character
_COLUMN_PADDING = 0.7  # characters, which the default width leaves out
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")  # an encrypted xlsx file is a compound file like xls


def read(source: File, encoding: str | None, sheets: SheetChoice) -> list[Draft]:
    """Read each worksheet of the file. If xlrd rejects it, python-calamine is asked for its values."""
    data = source.read_bytes()
    # Both libraries meet damage with errors of every type, and a panic of calamine's is no Exception.
    try:
        return list(_read_with_xlrd(data, encoding, sheets))
    except (CellroleError, MemoryError):
        raise
    except Exception as error:
        if encoding and isinstance(error, UnicodeError) and getattr(error, "encoding", "") != "utf-16-le":
            raise CellroleError(f"the file is not in {encoding}; give its encoding with --encoding") from error
        if _ENCRYPTED_STREAM in data or str(error) == "Workbook is encrypted":
            raise CellroleError(ENCRYPTED) from error
    from cellrole_converters.readers.xls.values_only import read_values

    try:
        return read_values(data)
    except (KeyboardInterrupt, MemoryError):
        raise
    except BaseException as error:
        raise CellroleError("the file is damaged or truncated, or is a document but no workbook") from error


def _open(data: bytes, encoding: str | None = None) -> Any:
    return xlrd.open_workbook(
        file_contents=data,
        encoding_override=encoding,
        formatting_info=True,
        on_demand=True,
        ragged_rows=True,
        ignore_workbook_corruption=True,  # other producers' harmless overlap of streams
        logfile=io.StringIO(),
    )


def _read_with_xlrd(data: bytes, encoding: str | None, sheets: SheetChoice) -> Iterator[Draft]:
    book = _open(data)
    # Before Excel 97, texts were in a code page, which other producers often fail to name.
    lacks_encoding = book.biff_version < EXCEL_97 and book.codepage is None
    if lacks_encoding and encoding:
        book = _open(data, encoding)
    styles, named = read_styles(book), _read_names(book)
    for index, name in enumerate(book.sheet_names()):
        if not is_chosen(sheets, index, name):
            yield Draft(name)
            continue
        check_cell_count(count_values(book, index))
        sheet = book.sheet_by_index(index)
        draft = Draft(sheet.name, bool(sheet.visibility), styles, bool(book.datemode), declared=named[index])
        _read_cells(sheet, read_formulas(book, sheet), styles, draft)
        _read_layout(sheet, draft)
        _read_declarations(sheet, draft.declared)
        if lacks_encoding and encoding:
            draft.encoding = encoding
        elif lacks_encoding and not all(value.isascii() for value in draft.cells[3::4] if isinstance(value, str)):
            draft.findings = (Finding(Code.GUESSED_ENCODING, details=(book.encoding,)),)
        book.unload_sheet(index)
        yield draft


def _read_cells(sheet: Any, formulas: dict[tuple[int, int], Formula], styles: list[Style], draft: Draft) -> None:
    is_uncalculated = _is_uncalculated(sheet, formulas)
    for row in range(sheet.nrows):
        if not sheet.row_len(row):
            continue
        for column, (kind, value) in enumerate(zip(sheet.row_types(row), sheet.row_values(row), strict=True)):
            if kind == xlrd.XL_CELL_EMPTY:
                continue
            style_id = sheet.cell_xf_index(row, column)
            if style_id >= len(draft.styles):
                style_id = 0
            if kind == xlrd.XL_CELL_BLANK:
                draft.blanks.extend((row, column, style_id))
                continue
            formula = formulas.get((row, column))
            if formula and formula.text and is_uncalculated:
                value = formula.text_at(row, column)
            elif kind == xlrd.XL_CELL_BOOLEAN:
                value = BOOLEANS[bool(value)]
            elif kind == xlrd.XL_CELL_ERROR:
                value = coded_error(value)
            elif kind != xlrd.XL_CELL_TEXT:
                value = float(value)
            if fonts := kind == xlrd.XL_CELL_TEXT and sheet.rich_text_runlist_map.get((row, column)):
                runs = styled_runs(sheet.book, styles[style_id], value, fonts)
                draft.add(row, column, *flatten_runs(styles, style_id, runs))
            else:
                draft.add(row, column, value, style_id)
            if formula:
                draft.set_last_formula(formula, row, column)
            if fonts:
                draft.flag_last(Flag.RICH_TEXT)
        draft.check_size()


def _is_uncalculated(sheet: Any, formulas: dict[tuple[int, int], Formula]) -> bool:
    """Libraries that write formulas without calculating them save an empty string for each, even for arithmetic."""
    return all(sheet.cell_value(*position) == "" for position in formulas) and any(
        '"' not in formula.text and (formula.flags & Flag.AGGREGATE or set(formula.text) & set("+-*/"))
        for formula in formulas.values()
    )


def _read_names(book: Any) -> dict[int, Declared]:
    """Begin the declarations of each sheet, by its position, with the names that are fixed ranges of it alone."""
    by_sheet: dict[int, Declared] = defaultdict(Declared)
    for name in book.name_obj_list:
        ranges = name.result.value if name.result and name.result.kind == xlrd.oREF else None
        if ranges and {each.coords[:2] for each in ranges} == {(ranges[0].shtxlo, ranges[0].shtxlo + 1)}:
            for sheet, _, top, bottom, left, right in (each.coords for each in ranges):
                by_sheet[sheet].add_name(name.name, Box(top, left, bottom, right), is_hidden=name.hidden)
    return by_sheet


def _read_declarations(sheet: Any, declared: Declared) -> None:
    for row, _, _ in sheet.horizontal_page_breaks:
        declared.add(DeclarationKind.PAGE, whole_rows(row, row + 1))
    if sheet.panes_are_frozen:
        declared.freeze(sheet.first_visible_rowx, sheet.first_visible_colx, sheet.horz_split_pos, sheet.vert_split_pos)
    for of_rows, infos in ((True, sheet.rowinfo_map), (False, sheet.colinfo_map)):
        for index in sorted(index for index, info in infos.items() if info.outline_level):
            declared.outline(index, index + 1, infos[index].outline_level, of_rows=of_rows)


def _read_layout(sheet: Any, draft: Draft) -> None:
    draft.merges = [Box(top, left, bottom, right) for top, bottom, left, right in sheet.merged_cells]
    for link in sheet.hyperlink_list:
        path = link.url_or_path or ""  # bytes, if it is a file's short name
        address = path.decode("latin-1") if isinstance(path, bytes) else path
        target = f"{address}#{link.textmark}" if link.textmark else address
        draft.hyperlinks.append((Box(link.frowx, link.fcolx, link.lrowx + 1, link.lcolx + 1), target))
    for (row, column), note in sheet.cell_note_map.items():
        draft.attach(row, column, AttachmentKind.COMMENT, note.text)
    if sheet.standardwidth or sheet.defcolwidth:
        draft.column_widths.append(
            (range(MAX_COLUMNS), (sheet.standardwidth or 0) / _WIDTH_UNITS or sheet.defcolwidth + _COLUMN_PADDING)
        )
    for column, info in sheet.colinfo_map.items():
        draft.column_widths.append((range(column, column + 1), info.width / _WIDTH_UNITS))
        if info.hidden or not info.width:
            draft.hidden_columns.append(range(column, column + 1))
        if 0 <= info.xf_index < len(draft.styles):
            draft.styled_areas.append((Box(0, column, MAX_ROWS, column + 1), info.xf_index))
    for row, info in sheet.rowinfo_map.items():
        if info.hidden:
            draft.hidden_rows.append(range(row, row + 1))
        if info.has_default_xf_index and 0 <= info.xf_index < len(draft.styles):
            draft.styled_areas.append((Box(row, 0, row + 1, MAX_COLUMNS), info.xf_index))
