"""Collecting what a workbook declares about ranges, in bounded memory. What makes no sense is passed over."""

from collections import defaultdict
from contextlib import suppress

from cellrole_converters.errors import CellroleError
from cellrole_converters.ranges import MAX_COLUMNS, MAX_ROWS, Box
from cellrole_converters.sheet import Declaration, DeclarationKind

MAX_OF_A_KIND = 5_000  # on one sheet; further ones are dropped
_DEEPEST_OUTLINE = 7  # levels, as in Excel
_LONGEST_NAME = 255  # characters, as in Excel
# A name that reaches across the sheet of Excel 2003, LibreOffice or Excel stands for whole rows or columns.
_SHEET_WIDTHS, _SHEET_HEIGHTS = (1 << 8, 1 << 10, 1 << 14), (1 << 14, 1 << 16, 1 << 20)
_BUILT_IN_NAMES = {
    "print_area": DeclarationKind.PRINT_AREA,
    "print_titles": DeclarationKind.PRINT_TITLES,
    "_filterdatabase": DeclarationKind.FILTER,
}


def whole_rows(top: float, bottom: float) -> Box:
    """Give the box of these rows."""
    return Box(int(top), 0, int(bottom), MAX_COLUMNS)


def whole_columns(left: float, right: float) -> Box:
    """Give the box of these columns."""
    return Box(0, int(left), MAX_ROWS, int(right))


def box_of(address: str | None) -> Box:
    """Read a range in A1 notation, or give an empty box, which covers nothing."""
    with suppress(CellroleError):
        return Box.from_a1(address or "")
    return Box(0, 0, 0, 0)


class Declared:
    """The declarations of one sheet, as its reader finds them."""

    def __init__(self) -> None:
        self._found: dict[DeclarationKind, list[Declaration]] = defaultdict(list)
        # The start and stop of each run, by whether it is of rows, and by its level.
        self._outlines: dict[tuple[bool, int], list[list[int]]] = defaultdict(list)

    def add(self, kind: DeclarationKind, box: Box, name: str = "") -> None:
        """Declare the part of a box that lies on the largest possible sheet, if there is one."""
        box = Box(max(box.top, 0), max(box.left, 0), min(box.bottom, MAX_ROWS), min(box.right, MAX_COLUMNS))
        if box.top < box.bottom and box.left < box.right and len(self._found[kind]) < MAX_OF_A_KIND:
            self._found[kind].append(Declaration(kind, box, name[:_LONGEST_NAME]))

    def add_table(self, kind: DeclarationKind, box: Box, name: str, header_rows: float, totals_rows: float = 0) -> None:
        """Declare a table or a pivot table, with its header and its totals."""
        self.add(kind, box, name)
        self.add(DeclarationKind.HEADER, box._replace(bottom=min(box.top + int(header_rows), box.bottom)))
        self.add(DeclarationKind.TOTALS, box._replace(top=max(box.bottom - int(totals_rows), box.top)))

    def add_name(self, name: str, box: Box, *, is_hidden: bool = False) -> None:
        """Declare a range of a defined name. Hidden names are the notes of charts, views and add-ins."""
        if box.left == 0 and box.right in _SHEET_WIDTHS:
            box = box._replace(right=MAX_COLUMNS)
        if box.top == 0 and box.bottom in _SHEET_HEIGHTS:
            box = box._replace(bottom=MAX_ROWS)
        if kind := _BUILT_IN_NAMES.get(name.lower()):
            self.add(kind, box)
        elif not is_hidden:
            self.add(DeclarationKind.NAME, box, name)

    def freeze(self, top: int, left: int, rows: float, columns: float) -> None:
        """Declare frozen panes. They begin at the cell that was in the window's corner, which need not be A1."""
        self.add(DeclarationKind.FROZEN, whole_rows(top, top + rows))
        self.add(DeclarationKind.FROZEN, whole_columns(left, left + columns))

    def outline(self, start: int, stop: int, depth: float, *, of_rows: bool) -> None:
        """Note how deep some rows, or columns, lie in the outline. They must come in ascending order."""
        for level in range(int(min(depth, _DEEPEST_OUTLINE))):
            runs = self._outlines[of_rows, level]
            if runs and runs[-1][1] == start:
                runs[-1][1] = stop
            elif len(runs) < MAX_OF_A_KIND:
                runs.append([start, stop])

    def finish(self) -> tuple[Declaration, ...]:
        """Give the declarations in the order of their kinds and boxes."""
        while self._outlines:
            of_rows, level = min(self._outlines)  # outer levels first, should there be too many
            for run in self._outlines.pop((of_rows, level)):
                self.add(DeclarationKind.OUTLINE, (whole_rows if of_rows else whole_columns)(*run))
        return tuple(each for kind in DeclarationKind for each in sorted(self._found[kind]))
