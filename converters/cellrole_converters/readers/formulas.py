"""What a formula in A1 notation refers to, and whether it aggregates."""

import re
from typing import NamedTuple, TypeAlias

from cellrole_converters.ranges import MAX_COLUMNS, MAX_ROWS, Box, column_index, column_letters
from cellrole_converters.sheet import Flag

_COLUMN, _ROW = r"\$?[A-Za-z]{1,3}", r"\$?[0-9]{1,7}"
_RANGE = f"{_COLUMN}{_ROW}(?::{_COLUMN}{_ROW})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW}"
_LIST_OF_RANGES = re.compile(rf"=?\(?('(?:[^']|'')*+'!|[\w.]++!)(?:{_RANGE})(?:, ?\1(?:{_RANGE}))*\)?")
_TOKEN = re.compile(
    rf"""
      "[^"]*"
    | (?P<sheet>(?:'(?:[^']|'')*+'|(?:\[[^\[\]]*\])?[\w.]++(?::[\w.]++)?)?!)?
      (?P<range>{_RANGE})(?![\w.(\[!])
    | (?P<function>[\w.]++)\(
    | [\w.]++ | \[[^\[\]]*\] | '[^']*'
    """,
    re.VERBOSE,
)
_CORNER = re.compile(r"(?:(\$?)([A-Z]+))?(?:(\$?)([0-9]+))?")
_AGGREGATES = re.compile(
    r"(?:_XLFN\.)?(?:D?(?:SUM|AVERAGE|COUNT|MIN|MAX)(?:A|IFS?)?|SUMPRODUCT|SUBTOTAL|AGGREGATE|MEDIAN|GEOMEAN"
    r"|(?:STDEV|VAR)\.?[APS]?)"
)
_FUNCTION_PREFIX = re.compile(r"^(?:_xl(?:fn|ws|pm)\.)+")  # saved, but never shown
_LITERAL_LINK = re.compile(r'[=+\s]*HYPERLINK\(\s*"((?:[^"]|"")*+)"\s*[,;)]', re.IGNORECASE)
_MAX_LENGTH = 8192  # Excel's own limit
_MAX_RANGES = 64  # that are kept
_MAX_COPY_LENGTH = 255  # a copy costs a file a few bytes, however long it is
_ONLY_ADDITION = re.compile(r"[\s+()]*")
_PLAIN, _AGGREGATE, _HYPERLINK = int(Flag.FORMULA), int(Flag.AGGREGATE), int(Flag.HYPERLINK)

# A row and a column, each followed by 1 if it moves when the formula is copied.
_Corner: TypeAlias = tuple[int, int, int, int]


class Formula(NamedTuple):
    """A formula as written in the cell at `row` and `column`. Other cells may share it."""

    text: str
    row: int
    column: int
    flags: int
    ranges: list[tuple[_Corner, _Corner]]  # those on its own sheet
    target: str = ""  # see `link_target`

    def boxes_at(self, row: int, column: int) -> list[tuple[int, int, int, int]]:
        """Give the Box fields of each range, for a copy of the formula in the given cell."""
        down, across = row - self.row, column - self.column
        boxes = []
        for (top, top_moves, left, left_moves), (bottom, bottom_moves, right, right_moves) in self.ranges:
            top, bottom = top + top_moves * down, bottom + bottom_moves * down
            left, right = left + left_moves * across, right + right_moves * across
            if top > bottom:
                top, bottom = bottom, top
            if left > right:
                left, right = right, left
            boxes.append((top, left, bottom + 1, right + 1))
        return boxes

    def text_at(self, row: int, column: int) -> str:
        """Give the text that the formula bar shows for a copy of the formula in the given cell."""

        def move_corner(corner: re.Match[str]) -> str:
            column_lock, letters, row_lock, digits = corner.groups("")
            if letters and not column_lock:
                letters = column_letters(max(0, column_index(letters) + column - self.column) % MAX_COLUMNS)
            if digits and not row_lock:
                digits = str(int(digits) + row - self.row)
            return column_lock + letters + row_lock + digits

        def move(token: re.Match[str]) -> str:
            if not token["range"]:
                return _FUNCTION_PREFIX.sub("", token[0])
            return (token["sheet"] or "") + _CORNER.sub(move_corner, token["range"].upper())

        shown = self.text if (row, column) == (self.row, self.column) else self.text[:_MAX_COPY_LENGTH]
        return "=" + _TOKEN.sub(move, shown) + "…" * (shown != self.text)


def parse_formula(text: str, row: int, column: int, sheet_name: str) -> Formula:
    """Find a formula's flags, and the ranges that it refers to on its own sheet."""
    text = text.removeprefix("=")[:_MAX_LENGTH]
    flags, ranges, operands, has_other_terms = _PLAIN, [], 0, False
    for sheet, cells, function in _TOKEN.findall(text):
        if cells:
            operands += 1
            if not sheet or _sheet_name(sheet) == sheet_name.casefold():
                first, _, last = cells.upper().partition(":")
                ranges.append((_corner(first, 0, 0), _corner(last or first, MAX_ROWS - 1, MAX_COLUMNS - 1)))
            continue
        has_other_terms = True
        if _AGGREGATES.fullmatch(function := function.upper()):
            flags |= _AGGREGATE
        elif function == "HYPERLINK":
            flags |= _HYPERLINK
    if operands > 1 and not has_other_terms and _ONLY_ADDITION.fullmatch(_TOKEN.sub("", text)):
        flags |= _AGGREGATE
    return Formula(text, row, column, flags, ranges[:_MAX_RANGES], link_target(text) if flags & _HYPERLINK else "")


def fixed_ranges(text: str, *, may_move: bool = False) -> tuple[str, list[Box]]:
    """Give the casefolded sheet and the boxes of a formula that only lists ranges of one sheet, and else no boxes.

    A defined name without `$` moves with the cell that uses it, and counts only if it `may_move`.
    """
    if len(text) > _MAX_LENGTH or not (listed := _LIST_OF_RANGES.fullmatch(text)):
        return "", []
    formula = parse_formula(text, 0, 0, sheet := _sheet_name(listed[1]))
    is_fixed = may_move or formula.boxes_at(0, 0) == formula.boxes_at(1, 1)
    return sheet, [Box(*box) for box in formula.boxes_at(0, 0) if is_fixed]


def link_target(formula: str) -> str:
    """Give the target of a formula that is a HYPERLINK to a literal text, and "" for any other."""
    link = _LITERAL_LINK.match(formula)
    return link[1].replace('""', '"') if link else ""


def _sheet_name(prefix: str) -> str:
    name = prefix.removesuffix("!")
    return (name[1:-1].replace("''", "'") if name.startswith("'") else name).casefold()


def _corner(text: str, edge_row: int, edge_column: int) -> _Corner:
    """Read a corner such as `$B2`. That of a whole row or column lies on the given edge."""
    head = text.rstrip("0123456789")
    letters, digits = head.strip("$"), text[len(head) :]
    row, row_moves = (int(digits) - 1, not head.endswith("$")) if digits else (edge_row, False)
    column, column_moves = (column_index(letters), not head.startswith("$")) if letters else (edge_column, False)
    return row, row_moves, column, column_moves
