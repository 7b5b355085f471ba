"""How much each non-empty row differs from the one before it."""

from collections.abc import Callable, Hashable, Iterator
from enum import IntEnum
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features import words
from cellrole_converters.features.arithmetic import sum_marks
from cellrole_converters.features.content import Content, Form, number_distinct
from cellrole_converters.features.grid import Grid
from cellrole_converters.ranges import MAX_COLUMNS
from cellrole_converters.sheet import Coordinates, Flag, Indices, Sheet, Style

Mask: TypeAlias = NDArray[np.bool_]

_RARE = 24  # a sign that so few rows show marks them out, however weak it is
_BATCH_CELLS = 1 << 17
_SHORT_LABEL_WORDS = 4  # in a longer text, "total" counts only as the first word
_LEAST_SHARED_CELLS = 3  # a row that has this many cells below those of the row before is no lone heading
_USUAL_SHARED = 2 / 3  # of the columns that the longer of two like rows fills


class Difference(IntEnum):
    """How unlike a row is to the one before it. The smaller the difference, the sooner the row is folded."""

    NONE = 0
    SLIGHT = 1  # as between the records of one table: a missing value, a mark in place of a number
    NOTABLE = 2  # a blank line, an indent, a border
    DECISIVE = 3  # as between a record and a total, a group header or a header


class CellSigns(NamedTuple):
    """What the comparison of rows needs to know of the cells' texts. Each array has one entry for each cell."""

    forms: NDArray[np.uint8]
    leading_spaces: NDArray[np.uint16]
    is_upper_case: Mask
    ends_with_colon: Mask
    names_a_statistic: Mask
    names_a_total: Mask
    is_sum: Mask  # of the numbers above it or below it

    @classmethod
    def of(cls, sheet: Sheet) -> Self:
        """Study the cells in batches, since all the traits of a large sheet would take much memory."""
        starts = range(0, len(sheet), _BATCH_CELLS)
        batches = (sheet.only(np.arange(start, min(start + _BATCH_CELLS, len(sheet)))) for start in starts)
        by_batch = [cls._in(Content.of_shapes(batch)) for batch in batches]
        signs = cls(*map(np.concatenate, zip(*by_batch, strict=True)))
        signs._mark_years_and_sums(sheet)
        return signs

    def _mark_years_and_sums(self, sheet: Sheet) -> None:
        """Fill in what the shapes of the texts do not tell, by reading the numbers."""
        is_needed = self.forms == Form.NUMBER
        number_cells = np.flatnonzero(is_needed)
        # Of the other cells, only one that parts a number from the next number in its row matters.
        has_next_in_row = np.diff(sheet.rows[number_cells]) == 0
        is_needed[number_cells[:-1][has_next_in_row] + 1] = True
        cells = np.flatnonzero(is_needed)
        if len(cells):
            numbers = sheet.only(cells)
            content = Content.of(numbers)
            found = sum_marks(content, Grid.of(numbers))
            self.forms[cells] = content.forms
            self.is_sum[cells] = found["sum_of_above"] | found["sum_of_below"]

    @classmethod
    def _in(cls, content: Content) -> Self:
        topics = np.where(content["tokens"] <= _SHORT_LABEL_WORDS, content["topics"], content["first_topics"])
        return cls(
            forms=content.forms,
            leading_spaces=content["leading_spaces"].copy(),
            is_upper_case=content["upper_case"] > 0,
            ends_with_colon=content["ends_with_colon"] > 0,
            names_a_statistic=(content["first_topics"] & words.STATISTIC) > 0,
            names_a_total=(topics & words.TOTAL) > 0,
            is_sum=np.zeros(len(topics), bool),
        )


def row_differences(sheet: Sheet, signs: CellSigns) -> NDArray[np.uint8]:
    """Give a Difference for each non-empty row. The first row is compared with the last."""
    rows = _Rows(sheet, signs)
    differences = np.zeros(len(rows.starts), np.uint8)
    differences[rows.slight()] = Difference.SLIGHT
    for sign in rows.notable():
        weight = Difference.NOTABLE if sign.sum() > _RARE else Difference.DECISIVE
        differences[sign] = np.maximum(differences[sign], weight)
    for sign in rows.decisive():
        differences[sign] = Difference.DECISIVE
    return differences


def _changes(values: NDArray[Any], distance: int = 1) -> Mask:
    changed: Mask = values != np.roll(values, distance)
    return changed


def _both_sides(rows: Mask) -> Mask:
    """Set these rows off from the one before and the one after."""
    return rows | np.roll(rows, 1)


class _Rows:
    """Compares each cell with the one above it in the previous non-empty row. Methods give one value for each row."""

    def __init__(self, sheet: Sheet, signs: CellSigns) -> None:
        self.sheet, self.signs = sheet, signs
        self.starts = np.flatnonzero(np.diff(sheet.rows, prepend=np.int32(-1)))  # each row's first cell
        self.sizes = np.diff(self.starts, append=len(sheet))
        positions = np.repeat(np.arange(len(self.starts)) * MAX_COLUMNS, self.sizes) + sheet.columns
        positions_above = positions - MAX_COLUMNS
        self.above = positions.searchsorted(positions_above)
        self.has_above = positions[self.above] == positions_above
        self.shared = self._count(self.has_above)
        self.is_number = (signs.forms == Form.NUMBER) | (signs.forms == Form.YEAR)
        self.longer_size = np.maximum(self.sizes, np.roll(self.sizes, 1))
        self.is_value = self.is_number | (signs.forms == Form.DATE)
        self.is_words = signs.forms == Form.WORDS

    def slight(self) -> Mask:
        """Mark the rows that fill other columns than the row before, or differ from it in a type or a style."""
        moved: Mask = self.shared < self.longer_size
        return moved | self._differs(self.is_number) | self._differs(self.sheet.style_ids)

    def notable(self) -> Iterator[Mask]:
        """Yield a mask of rows for each sign that may part two tables, or two groups of records."""
        sheet, signs, first_cells = self.sheet, self.signs, self.starts
        gaps = np.diff(sheet.rows[first_cells], prepend=-1)
        yield (gaps > 1) & (_changes(gaps) | _changes(gaps, -1))
        indents = self._style_aspect(lambda style: style.indent)
        yield _changes(indents[first_cells]) | _changes(signs.leading_spaces[first_cells])
        yield _changes(sheet.columns[first_cells]) | _changes(self.is_words[first_cells])
        yield _changes(signs.is_upper_case[first_cells] & self.is_words[first_cells])
        yield _changes(signs.ends_with_colon[first_cells])
        yield _changes(np.isin(sheet.rows[first_cells], sheet.hidden_rows))
        yield self._mostly_differs(self._style_aspect(lambda style: (style.border_top, style.border_bottom)))
        yield self._marks_move((sheet.flags & Flag.FORMULA) > 0)
        yield self._marks_move(signs.names_a_statistic)
        yield self.shared / self.longer_size < _USUAL_SHARED

    def decisive(self) -> Iterator[Mask]:
        """Yield a mask of rows for each sign that their cells have other roles than those above."""
        yield self._emphasis_changes()
        yield self._shape_changes()
        yield self._merges_change()
        yield self._marks_move(self.signs.names_a_total)
        yield self._ends_a_column()
        yield self._marks_move((self.sheet.flags & Flag.AGGREGATE) > 0)
        yield _both_sides(self._adds_up())
        yield self._repeats()

    def _count(self, cells: Mask) -> Indices:
        return np.add.reduceat(cells, self.starts, dtype=np.intp)

    def _differs(self, values: NDArray[Any]) -> Mask:
        return self._count_changes(values) > 0

    def _count_changes(self, values: NDArray[Any]) -> Indices:
        """Count the cells of each row whose value differs from that of the cell above."""
        if values.min() == values.max():  # as all styles are in a CSV file
            return np.zeros(len(self.starts), np.intp)
        return self._count(self.has_above & (values != values[self.above]))

    def _style_aspect(self, aspect: Callable[[Style], Hashable]) -> Coordinates:
        """Give each cell a number that is equal for cells whose styles agree in one aspect."""
        return number_distinct(map(aspect, self.sheet.styles))[0].astype(np.int32)[self.sheet.style_ids]

    def _mostly_differs(self, values: NDArray[Any]) -> Mask:
        return self._count_changes(values) * 2 > self.shared

    def _emphasis_changes(self) -> Mask:
        """Mark changes of font and colour, except for colours that alternate from row to row."""
        fonts = self._style_aspect(lambda style: (style.bold, style.italic, style.underline, style.size))
        colours = self._style_aspect(lambda style: (style.fill, style.colour))
        leading = colours[self.starts]
        banded = _changes(leading) & ~_changes(leading, 2) & ~_changes(np.roll(leading, 1), 2)
        return self._differs(fonts) | (_changes(leading) | self._mostly_differs(colours)) & ~banded

    def _shape_changes(self) -> Mask:
        """Mark rows of a cell or two among full ones, and words or years in place of numbers."""
        worded = self.is_words & self.is_value[self.above] | self.is_value & self.is_words[self.above]
        valued = self._count(self.has_above & (self.is_value | self.is_value[self.above]))
        years = self._count(self.signs.forms == Form.YEAR)
        return (
            _changes(self.sizes == 1)
            | (self.shared < _LEAST_SHARED_CELLS) & (self.shared * 2 < self.longer_size)
            | (self._count(self.has_above & worded) * 2 > valued)
            | _changes((years > 1) & (years * 2 > self._count(self.is_number)))
        )

    def _ends_a_column(self) -> Mask:
        """Mark the rows with a column's first or last cell, without which the column could look blank."""
        columns, cells = self.sheet.columns, np.arange(len(self.sheet), dtype=np.int32)
        last_cells = np.full(columns.max() + 1, -1, np.int32)
        np.maximum.at(last_cells, columns, cells)
        first_cells = last_cells.copy()
        np.minimum.at(first_cells, columns, cells)
        is_end = np.zeros(len(cells), bool)
        is_end[first_cells] = is_end[last_cells] = True  # a blank column's -1 marks the last cell, which is an end too
        return self._count(is_end) > 0

    def _adds_up(self) -> Mask:
        """Mark the rows in which most numbers are sums of those above or below."""
        return self._count(self.signs.is_sum) > self._count(self.signs.forms == Form.NUMBER) / 2

    def _marks_move(self, marked: Mask) -> Mask:
        """Mark the rows whose marked cells are in other columns than those of the row before."""
        if not marked.any():
            return np.zeros(len(self.starts), bool)
        counts, kept = self._count(marked), self._count(marked & self.has_above & marked[self.above])
        moved: Mask = (kept < counts) | (kept < np.roll(counts, 1))
        return moved

    def _merges_change(self) -> Mask:
        merges = self.sheet.merges.astype(np.int64)
        tops = self.sheet.rows[self.starts]
        on_row = np.isin(merges[:, 0], tops)
        top, left, bottom, right = merges[on_row].T
        shapes = ((bottom - top) * MAX_COLUMNS + right - left) * (left + 1) * (right + 1)
        return _changes(np.bincount(tops.searchsorted(top), shapes, len(tops)))

    def _repeats(self) -> Mask:
        """Mark where the first full row comes again, as a header does in a table that holds only text."""
        hashes = np.fromiter(map(hash, self.sheet.texts.flat), np.int64, len(self.sheet))
        row_hashes = np.add.reduceat(hashes, self.starts)
        full = np.flatnonzero(self.sizes >= np.median(self.sizes))
        repeated: Mask = row_hashes == row_hashes[full[0]]
        return _both_sides(repeated) & _changes(row_hashes)
