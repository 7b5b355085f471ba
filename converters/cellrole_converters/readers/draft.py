"""What a reader has found on a sheet, and the Sheet that it makes. Every format's records are cleaned up here."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import cast

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.findings import Finding
from cellrole_converters.ranges import MAX_COLUMNS, MAX_ROWS, Box
from cellrole_converters.readers import layout
from cellrole_converters.readers.declared import Declared
from cellrole_converters.readers.formulas import Formula
from cellrole_converters.readers.limits import check_cell_count, check_positions, check_text_length
from cellrole_converters.readers.values import Value, resolve
from cellrole_converters.sheet import Attachment, AttachmentKind, Coordinates, Flag, Sheet, Style

_MAX_BLANKS = 5_000_000  # further styled blanks are dropped
_MAX_REFERENCES = 2_000_000  # further formulas are only marked


@dataclass
class Draft:
    """A sheet as its reader finds it, which `finish` turns into a Sheet.

    Cells may come in any order, blank, under a merge, or more than once, in which case the last counts. A cell's
    position is the number of cells that were added before it.
    """

    name: str = ""
    hidden: bool = False
    styles: list[Style] = field(default_factory=lambda: [Style()])
    from_1904: bool = False
    findings: tuple[Finding, ...] = ()
    encoding: str = ""
    # Row, column, style id and value of one cell after another: a flat list is the quickest to fill, and is small.
    cells: list[int | Value] = field(default_factory=list)
    blanks: "array[int]" = field(default_factory=lambda: array("i"))  # likewise row, column and style id
    styled_areas: list[tuple[Box, int]] = field(default_factory=list)  # beneath `blanks`; a later one wins
    merges: list[Box] = field(default_factory=list)
    hyperlinks: list[tuple[Box, str]] = field(default_factory=list)  # with their targets
    attachments: list[Attachment] = field(default_factory=list)
    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    column_widths: list[tuple[range, float]] = field(default_factory=list)
    declared: Declared = field(default_factory=Declared)
    # A reader may leave its work here, a row for each step, so that a sheet nobody wants costs little.
    unread_rows: Iterator[None] = field(default_factory=lambda: iter(()))
    _flags: "array[int]" = field(default_factory=lambda: array("i"))  # a cell's position and a Flag
    _references: "array[int]" = field(default_factory=lambda: array("i"))  # a cell's position and a Box

    def __len__(self) -> int:
        return len(self.cells) // 4

    def add(self, row: int, column: int, value: Value, style_id: int = 0, struck: str = "") -> None:
        """Add a cell. Its `style_id` is a position in `styles`, and `struck` is as in RichText."""
        self.cells += (row, column, style_id, value)
        if struck:
            self.attach(row, column, AttachmentKind.STRUCK, struck)

    def attach(self, row: int, column: int, kind: AttachmentKind, text: str) -> None:
        """Give a cell an attachment, unless its text is blank."""
        if (text := text.strip()) and 0 <= row < MAX_ROWS and 0 <= column < MAX_COLUMNS:
            self.attachments.append(Attachment(row, column, kind, text))
            check_cell_count(len(self.attachments))

    def show_formula(self, position: int, formula: Formula) -> None:
        """Give the cell at this position its formula's text as its value."""
        row, column = cast(list[int], self.cells[4 * position : 4 * position + 2])
        self.cells[4 * position + 3] = formula.text_at(row, column)

    def flag_last(self, flag: Flag) -> None:
        """Set a flag on the cell that was added last."""
        self._flags.extend((len(self) - 1, flag))

    def set_last_formula(self, formula: Formula, row: int, column: int) -> None:
        """Give a formula to the cell that was added last, with its ranges as seen from `row` and `column`."""
        position = len(self) - 1
        self._flags.extend((position, formula.flags))
        if formula.target:
            self.attach(cast(int, self.cells[-4]), cast(int, self.cells[-3]), AttachmentKind.LINK, formula.target)
        if len(self._references) < 5 * _MAX_REFERENCES:
            for box in formula.boxes_at(row, column):
                self._references.extend((position, *box))

    def check_size(self) -> None:
        """Refuse a sheet with too many cells. Readers call this as they go, before the memory fills up."""
        check_cell_count(len(self))
        del self.blanks[3 * _MAX_BLANKS :]

    def has_value(self) -> bool:
        """Tell whether any cell has a value. The later rows are not read, so the draft cannot be finished."""
        unread_rows, self.unread_rows, seen = self.unread_rows, iter(()), 0
        for _ in chain(unread_rows, [None]):
            if any(type(value) is not str or value.strip() for value in self.cells[seen + 3 :: 4]):
                return True
            seen = len(self.cells)
            self.check_size()
        return False

    def finish(self) -> Sheet:
        """Read the remaining rows, and make the Sheet. This empties the draft."""
        for _ in chain(self.unread_rows, [None]):
            self.check_size()
        rows, columns, style_ids = (np.fromiter(self.cells[offset::4], np.int32, len(self)) for offset in range(3))
        stored = np.fromiter(self.cells[3::4], object, len(self))
        self.cells.clear()
        check_positions(rows, columns)

        kept = layout.last_at_each_position(rows, columns)
        is_blank = np.array([type(value) is str and not value.strip() for value in stored[kept].tolist()], bool)
        emptied, kept = kept[is_blank], kept[~is_blank]
        merges, covered = layout.settle_merges(self.merges, rows[kept], columns[kept])
        kept = kept[~covered]
        blanks = np.concatenate([_table(self.blanks, 3), np.stack([rows, columns, style_ids], 1)[emptied]])
        new_positions = np.full(len(rows), -1, np.int32)
        new_positions[kept] = np.arange(len(kept))

        rows, columns, style_ids = rows[kept], columns[kept], style_ids[kept]
        merges, bottom, right = layout.clip_to_use(merges, rows, columns)
        blanks = layout.visible_blanks(blanks, self.styled_areas, self.styles, rows, columns, bottom, right)
        styles, new_ids = _styles_in_use(self.styles, style_ids, blanks[:, 2])
        style_ids, blanks[:, 2] = new_ids[style_ids], new_ids[blanks[:, 2]]
        texts, kinds, numbers = resolve(stored[kept], style_ids, styles, self.from_1904)
        sheet = Sheet(
            *(rows, columns, texts, kinds, numbers, self._cell_flags(new_positions, len(kept)), style_ids),
            name=self.name,
            styles=styles,
            merges=merges,
            references=self._references_within(new_positions, bottom, right),
            blanks=blanks,
            column_widths=layout.widths_before(self.column_widths, right),
            hidden_rows=layout.indices_before(self.hidden_rows, bottom),
            hidden_columns=layout.indices_before(self.hidden_columns, right),
            from_1904=self.from_1904,
            declarations=self.declared.finish(),
            findings=self.findings,
            encoding=self.encoding,
        )
        self._link_cells(sheet)
        check_text_length(sum(map(len, texts.tolist())) + sum(len(each.text) for each in self.attachments))
        return replace(sheet, attachments=tuple(sorted(self.attachments, key=lambda each: each[:3])))

    def _link_cells(self, sheet: Sheet) -> None:
        """Flag the cells that hyperlinks cover, and attach to each the target of its last."""
        targets = np.empty(len(sheet) if self.hyperlinks else 0, object)
        for box, target in layout.limit_tall_links(self.hyperlinks):
            cells = sheet.cells_in(box)
            sheet.flags[cells] |= np.uint8(Flag.HYPERLINK)
            targets[cells] = target
        for cell in np.flatnonzero(targets).tolist():
            self.attach(int(sheet.rows[cell]), int(sheet.columns[cell]), AttachmentKind.LINK, targets[cell])

    def _cell_flags(self, new_positions: Coordinates, count: int) -> NDArray[np.uint8]:
        flags = np.zeros(count, np.uint8)
        marks = _renumber(_table(self._flags, 2), new_positions)
        np.bitwise_or.at(flags, marks[:, 0], marks[:, 1].astype(np.uint8))
        return flags

    def _references_within(self, new_positions: Coordinates, bottom: int, right: int) -> Coordinates:
        references = _renumber(_table(self._references, 5), new_positions)
        references[:, 1:] = references[:, 1:].clip(0, [bottom, right, bottom, right])
        references = references[(references[:, 1:3] < references[:, 3:]).all(axis=1)]
        return references[references[:, 0].argsort(kind="stable")]


def _table(flat: "array[int]", width: int) -> Coordinates:
    return np.array(flat, np.int32).reshape(-1, width)


def _renumber(table: Coordinates, new_positions: Coordinates) -> Coordinates:
    """Point the first column at the cells that were kept, and drop the rows of the others."""
    table[:, 0] = new_positions[table[:, 0]]
    kept: Coordinates = table[table[:, 0] >= 0]
    return kept


def _styles_in_use(styles: Sequence[Style], *style_ids: Coordinates) -> tuple[tuple[Style, ...], Coordinates]:
    """Give the distinct styles in use, after the file's default, and each old id's position among them."""
    distinct = {styles[0]: 0}
    new_ids = np.zeros(len(styles), np.int32)
    for old_id in np.flatnonzero(np.bincount(np.concatenate(style_ids))).tolist():
        new_ids[old_id] = distinct.setdefault(styles[old_id], len(distinct))
    return tuple(distinct), new_ids
