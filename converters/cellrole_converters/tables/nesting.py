"""Which rows head which, from group headers and from indented labels."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from cellrole_converters.roles import GROUP_HEADER
from cellrole_converters.tables.grid import Grid, Mask, Page
from cellrole_converters.tables.labels import is_total, mentions_total
from cellrole_converters.tables.lines import Line, Lines
from cellrole_converters.tables.table import NO_CELL

Paths: TypeAlias = list[tuple[int, ...]]  # for each line, the lines that head it, outermost first
_DEEPEST = 12
_SPACES_A_COLUMN = 100


class _Row(NamedTuple):
    line: int
    label: int  # a cell, or NO_CELL
    indent: int
    is_record: bool
    names_group: bool


@dataclass
class _Group:
    row: _Row
    look: tuple[object, ...] | None  # None for a record that heads others only by their indent
    members_indented: bool | None = None  # None until it has a member


class _OpenGroups(list[_Group]):
    def close_outdented(self, indent: int) -> None:
        for level, group in enumerate(self):
            if group.members_indented and indent <= group.row.indent:
                del self[level:]
                return

    def make_room(self, group: _Group, run: int) -> None:
        """Close the groups that `group` follows rather than lies in. It is the first of `run` group rows."""
        if not self or (self[-1].members_indented is None and not self[-1].row.is_record):
            return
        row, last = group.row, self[-1].row
        alike = [level for level, each in enumerate(self) if (each.row.indent, each.look) == (row.indent, group.look)]
        if alike:
            del self[alike[max(0, len(alike) - run)] :]
        elif row.indent <= last.indent and self[-1].members_indented is not None and row.is_record <= last.is_record:
            del self[max(0, len(self) - run) :]

    def admit(self, row: _Row) -> None:
        for group in self:
            if group.members_indented is None and (row.is_record or row.indent > group.row.indent):
                group.members_indented = row.indent > group.row.indent


def nest(grid: Grid, lines: Lines, label_place: int | None, derived: Mask) -> Paths:
    """`label_place` is the column whose labels may head the records below them."""
    texts, rows = grid.page.texts, _rows(grid, lines, label_place, derived)
    paths: Paths = [()] * len(lines)
    groups = _OpenGroups()
    for position, row in enumerate(rows):
        # A subtotal may stand level with its group's name.
        is_subtotal = derived[row.line] and not row.names_group and mentions_total(texts[row.label])
        if row.label != NO_CELL:
            groups.close_outdented(row.indent + int(is_subtotal and bool(groups) and not groups[-1].row.is_record))
        following = rows[position + 1 : position + _DEEPEST]
        opened = _group_of(grid.page, row, following)
        if opened and row.names_group:
            groups.make_room(opened, 1 if row.is_record else _count_group_rows([row, *following]))
        elif not following and _is_grand_total(grid, row.line, rows[position - 1].line, derived):
            groups.clear()
        if row.is_record:
            paths[row.line] = tuple(group.row.line for group in groups)
        groups.admit(row)
        if is_subtotal:
            groups.close_outdented(row.indent)
        if opened and len(groups) < _DEEPEST:
            groups.append(opened)
    return paths


def _rows(grid: Grid, lines: Lines, label_place: int | None, derived: Mask) -> list[_Row]:
    """The records and group rows; none if the table is flat."""
    page, place = grid.page, label_place or 0
    is_record, alone = lines == Line.RECORD, (lines == Line.GROUP) | (lines == Line.REPEAT_WITH_GROUP)
    if (lines == Line.REPEAT_WITH_GROUP).any():
        alone[np.flatnonzero((lines == Line.HEADER) & grid.filled[:, 0])[-1:]] = True
    labelled = is_record & grid.filled[:, place] & (label_place is not None)
    labels = np.where(labelled, grid.cells[:, place], np.where(alone, grid.first_cells, NO_CELL))
    named = labelled & (grid.roles[:, place] == GROUP_HEADER)
    for line in np.flatnonzero(named & ~derived).tolist():  # a record that is no total must look like a heading
        named[line] = line + 1 < len(labels) and labelled[line + 1] and page.outranks(labels[line], labels[line + 1])
    label_columns = grid.columns[place : place + 2].tolist()
    indents = [_indent(page, cell, label_columns) for cell in labels.tolist()]
    if not (alone | named).any() and len(set(indents) - {-1}) < 2:
        return []
    rows = map(_Row, range(len(lines)), labels.tolist(), indents, is_record.tolist(), (alone | named).tolist())
    return [row for row in rows if row.is_record or row.names_group]


def _indent(page: Page, cell: int, label_columns: list[int]) -> int:
    """A figure's leading spaces only align it. Labels may be staggered between the two `label_columns`."""
    if cell == NO_CELL:
        return -1
    column = int(page.sheet.columns[cell])
    steps = column - label_columns[0] if label_columns[0] < column < label_columns[-1] else 0
    is_aligned = page.figures[cell] or page.style(cell).horizontal == "right"
    return _SPACES_A_COLUMN * steps + (0 if is_aligned else page.indent(cell))


def _group_of(page: Page, row: _Row, following: list[_Row]) -> _Group | None:
    if row.names_group:
        style = page.style(row.label)
        font = style.bold, style.italic, style.underline, style.size
        return _Group(row, (row.is_record, page.sheet.columns[row.label], style.fill, font))
    is_parent = row.label != NO_CELL and following and following[0].indent > row.indent
    return (
        _Group(row, None, members_indented=True) if is_parent and not is_total(page.texts[following[0].label]) else None
    )


def _count_group_rows(rows: list[_Row]) -> int:
    return next((count for count, row in enumerate(rows) if row.is_record), 1)


def _is_grand_total(grid: Grid, line: int, before: int, derived: Mask) -> bool:
    """A last row that follows a subtotal, or is the only total."""
    return bool(is_total(grid.page.texts[grid.first_cells[line]]) and (derived[before] or derived.sum() == 1))
