"""The cells and layout of one worksheet. Its stated dimension is never trusted."""

from collections.abc import Iterator
from datetime import timedelta
from functools import lru_cache
from typing import IO
from xml.etree.ElementTree import Element

from cellrole_converters.findings import Code, Finding
from cellrole_converters.ranges import MAX_COLUMNS, MAX_ROWS, Box, column_index
from cellrole_converters.readers.declared import box_of, whole_rows
from cellrole_converters.readers.draft import Draft
from cellrole_converters.readers.formulas import Formula, parse_formula
from cellrole_converters.readers.iso_moments import iso_value
from cellrole_converters.readers.markup import attributes, is_true, stream, to_number
from cellrole_converters.readers.number_formats.dates import DAYS_TO_1904, EPOCH
from cellrole_converters.readers.values import BOOLEANS, Value, error_value, shared_string
from cellrole_converters.readers.xlsx.plain_cells import MARKER, PlainCell, PlainCells
from cellrole_converters.readers.xlsx.strings import Runs, SharedStrings, read_string, unescape
from cellrole_converters.readers.xlsx.styles import XlsxStyles
from cellrole_converters.sheet import DeclarationKind, Flag

_CONTAINERS = ("worksheet", "cols", "sheetData", "mergeCells", "hyperlinks", "rowBreaks")
_DIGITS = "0123456789"
_LONGEST_TARGET = 2083  # characters, as in Excel; each link to a place in it makes a copy
_MAX_OPEN_ARRAYS = 100  # side by side; the cells of further ones keep their values, but pass for constants
_PLACEHOLDER_WRITERS = ("124519", "999999")  # the calcId of XlsxWriter and its kin, and of PhpSpreadsheet


@lru_cache(maxsize=MAX_COLUMNS)
def _column_named(letters: str) -> int:
    """Give the column that the letters of a cell's name stand for, or -1 if they name none."""
    box = box_of(letters + "1")
    return box.left if box.right else -1


class WorksheetReader:
    """Reads one worksheet's XML into a draft, with the strings and styles of its workbook."""

    def __init__(
        self, draft: Draft, strings: SharedStrings, styles: XlsxStyles, writer: str | None, targets: dict[str, str]
    ) -> None:
        self._targets = targets  # of its links, by their ids
        self._draft, self._strings, self._styles = draft, strings, styles
        self._plain_cells = PlainCells()
        self._row = -1
        self._shared: dict[str | None, Formula] = {}
        self._arrays: list[tuple[Box, Formula]] = []  # array formulas that reach the current row
        self._writer = writer  # the calcId of a workbook that asks to be calculated on loading, or else None
        # The formulas that may have 0 in place of a result, until one with another value shows that they do not.
        self._zeros: dict[int, Formula] | None = None if writer is None else {}  # by their positions in the draft

    def read(self, file: IO[bytes]) -> Iterator[None]:
        """Fill the draft, pausing after each row."""
        draft = self._draft
        for name, element in stream(self._plain_cells.take_from(file), _CONTAINERS):
            if name == "row":
                self._read_row(element)
                yield
            elif name == "col":
                self._read_columns(element)
            elif name == "sheetFormatPr":
                draft.column_widths.insert(0, (range(MAX_COLUMNS), to_number(element.get("defaultColWidth"))))
            elif name == "mergeCell":
                draft.merges.append(box_of(element.get("ref")))
            elif name == "hyperlink":
                own = attributes(element)
                target, place = self._targets.get(own.get("id", ""), ""), own.get("location")
                link = f"{target[:_LONGEST_TARGET]}#{place}" if place else target
                draft.hyperlinks.append((box_of(element.get("ref")), link))
            else:
                self._read_declaration(name, element)
        if self._zeros:
            self._settle_zeros(self._zeros)

    def _settle_zeros(self, zeros: dict[int, Formula]) -> None:
        """Show the formulas in place of their zeros if the writer never calculates, or if one of them is a total."""
        if self._writer in _PLACEHOLDER_WRITERS or any(formula.flags & Flag.AGGREGATE for formula in zeros.values()):
            for position, formula in zeros.items():
                self._draft.show_formula(position, formula)
        else:
            self._draft.findings += (Finding(Code.ZERO_RESULTS),)

    def _read_declaration(self, name: str, element: Element) -> None:
        declared = self._draft.declared
        if name == "autoFilter":
            declared.add(DeclarationKind.FILTER, box_of(element.get("ref")))
        elif name == "brk" and is_true(element.get("man")):
            row = to_number(element.get("id"), -1)
            declared.add(DeclarationKind.PAGE, whole_rows(row, row + 1))
        elif name == "sheetViews" and len(element):
            pane = element[0].find("{*}pane")  # of the first window
            if pane is not None and pane.get("state") in ("frozen", "frozenSplit"):
                top, left, _, _ = box_of(element[0].get("topLeftCell"))
                declared.freeze(top, left, to_number(pane.get("ySplit")), to_number(pane.get("xSplit")))

    def _read_columns(self, element: Element) -> None:
        first = to_number(element.get("min"), 1)
        left, right = (int(max(0, min(end, MAX_COLUMNS))) for end in (first - 1, to_number(element.get("max"), first)))
        width = to_number(element.get("width"), -1)
        if is_true(element.get("hidden")) or width == 0:
            self._draft.hidden_columns.append(range(left, right))
        if width > 0:
            self._draft.column_widths.append((range(left, right), width))
        self._draft.declared.outline(left, right, to_number(element.get("outlineLevel")), of_rows=False)
        if style_id := self._styles[element.get("style")]:
            self._draft.styled_areas.append((Box(0, left, MAX_ROWS, right), style_id))

    def _read_row(self, element: Element) -> None:
        stated = to_number(element.get("r")) or (len(element) and _row_number(element[0].get("r", "")))
        row = self._row = int(stated) - 1 if stated >= 1 else self._row + 1
        if is_true(element.get("hidden")) or element.get("ht") == "0":
            self._draft.hidden_rows.append(range(row, row + 1))
        if (depth := element.get("outlineLevel", "0")) != "0":
            self._draft.declared.outline(row, row + 1, to_number(depth), of_rows=True)
        if is_true(element.get("customFormat")):
            self._draft.styled_areas.append((Box(row, 0, row + 1, MAX_COLUMNS), self._styles[element.get("s")]))
        if self._arrays:
            self._arrays = [(box, formula) for box, formula in self._arrays if row < box.bottom]
        self._read_cells(element, row)

    def _read_plain_cells(self, cells: list[PlainCell], row: int) -> int:
        """Add a run of cells, and give its last column. Most of the time goes here, so the loop makes few calls."""
        styles, (texts, runs) = self._styles, self._strings
        add_cell, add_blank = self._draft.cells.extend, self._draft.blanks.extend
        for letters, style, number, string_index in cells:
            column = column_index(letters)
            if number:
                add_cell((row, column, styles[style], float(number)))
            elif not string_index:
                add_blank((row, column, styles[style]))
            elif (index := int(string_index)) < len(texts) and index not in runs:
                add_cell((row, column, styles[style], texts[index]))
            else:
                self._add(row, column, styles[style], shared_string(texts, index), runs.get(index, ()))
        return column

    def _read_cells(self, element: Element, row: int) -> None:
        """Read the cells that the parser found in a row. Bare numbers and strings need no further call."""
        namespace = element.tag.removesuffix("row")
        value_tag, inline_tag, text_tag = namespace + "v", namespace + "is", namespace + "t"
        styles, (texts, runs), arrays = self._styles, self._strings, self._arrays
        add_cell, add_blank = self._draft.cells.extend, self._draft.blanks.extend
        column = -1
        for cell in element.findall(namespace + "c"):
            if key := cell.get(MARKER):
                column = self._read_plain_cells(self._plain_cells.pop_run(key), row)
                continue
            name = cell.get("r")
            column = stated if name and (stated := _column_named(name.rstrip(_DIGITS))) >= 0 else column + 1
            style_id = styles[cell.get("s")]
            if not len(cell):
                add_blank((row, column, style_id))
                continue
            first, kind = cell[0], cell.get("t")
            value: Value | None = None
            if first.tag == value_tag and (stored := first.text):  # a formula would come first
                if kind is None or kind == "n":
                    try:
                        value = float(stored)
                    except ValueError:
                        value = stored
                elif kind == "s" and stored.isdecimal() and (index := int(stored)) < len(texts) and index not in runs:
                    value = texts[index]
            elif first.tag == inline_tag and len(first) == 1 and first[0].tag == text_tag:
                value = unescape(first[0].text or "")
            if value is None or arrays:
                self._read_cell(cell, row, column, style_id)
            else:
                add_cell((row, column, style_id, value))

    def _read_cell(self, cell: Element, row: int, column: int, style_id: int) -> None:
        namespace, kind = cell.tag.removesuffix("c"), cell.get("t")
        stored, inline = cell.findtext(namespace + "v"), cell.find(namespace + "is")
        value: Value
        if inline is not None:
            value, runs = read_string(inline)
        elif kind == "s" and stored and stored.strip():
            index = int(to_number(stored, len(self._strings.texts)))
            value, runs = shared_string(self._strings.texts, index), self._strings.runs.get(index, ())
        else:
            value, runs = self._value(kind, stored or "", style_id), ()
        formula = self._formula(cell.find(namespace + "f"), row, column)
        if formula and formula.text:
            # A formula may well give an empty string, which is saved as one.
            if value == "" and inline is None and (stored is None or kind not in ("str", "s")):
                value = formula.text_at(row, column)
            elif value != 0:
                self._zeros = None
            elif self._zeros is not None:
                self._zeros[len(self._draft)] = formula
        self._add(row, column, style_id, value, runs)
        if formula:
            self._draft.set_last_formula(formula, row, column)

    def _add(self, row: int, column: int, style_id: int, value: Value, runs: Runs) -> None:
        self._draft.add(row, column, *(self._styles.with_runs(style_id, runs) if runs else (value, style_id, "")))
        if len(runs) > 1:
            self._draft.flag_last(Flag.RICH_TEXT)

    def _value(self, kind: str | None, stored: str, style_id: int) -> Value:
        if kind in ("str", "inlineStr") or not stored.strip():
            return unescape(stored)
        if kind == "b":
            return BOOLEANS[is_true(stored.strip())]
        if kind == "e":
            return error_value(stored)
        try:
            if kind != "d":
                return float(stored)
            day_zero = EPOCH + timedelta(DAYS_TO_1904 * self._draft.from_1904)
            return iso_value(stored, self._draft.styles[style_id].number_format, day_zero)
        except ValueError:
            return stored

    def _formula(self, element: Element | None, row: int, column: int) -> Formula | None:
        if element is None or not element.text:
            if element is not None and element.get("t") == "shared" and element.get("si") in self._shared:
                return self._shared[element.get("si")]
            # Every cell of an array formula refers to the same ranges.
            array = next((formula for box, formula in self._arrays if box.left <= column < box.right), None)
            if array:
                return array._replace(row=row, column=column)
            if element is None:
                return None
        formula = parse_formula(element.text or "", row, column, self._draft.name)
        kind = element.get("t")
        if kind == "shared":
            self._shared[element.get("si")] = formula
        elif kind == "array" and ":" in element.get("ref", ""):
            self._arrays.append((box_of(element.get("ref")), formula))
            del self._arrays[:-_MAX_OPEN_ARRAYS]
        return formula


def _row_number(cell_name: str) -> float:
    return to_number(cell_name[len(cell_name.rstrip(_DIGITS)) :])
