"""How much each non-empty row differs from the one before it."""

from collections.abc import Callable, Hashable, Iterator
from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features import words
from cellrole_converters.features.arithmetic import sums
from cellrole_converters.features.content import Content, Form, number_distinct
from cellrole_converters.features.grid import Grid
from cellrole_converters.ranges import MAX_COLUMNS
from cellrole_converters.sheet import Flag, Indices, Sheet, Style

Mask: TypeAlias = NDArray[np.bool_]

_RARE = 24  # a sign that so few rows show marks them out, however weak it is


class Difference(IntEnum):
    NONE = 0
    SLIGHT = 1  # as between the records of one table: a missing value, a mark in place of a number
    NOTABLE = 2  # a blank line, an indent, a border
    DECISIVE = 3  # as between a record and a total, a group header or a header


def row_differences(sheet: Sheet, content: Content) -> NDArray[np.uint8]:
    """A Difference for each non-empty row."""
    rows = _Rows(sheet, content)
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

    def __init__(self, sheet: Sheet, content: Content) -> None:
        self.sheet, self.content = sheet, content
        self.starts = np.flatnonzero(np.diff(sheet.rows, prepend=-1))
        self.sizes = np.diff(self.starts, append=len(sheet))
        places = np.repeat(np.arange(len(self.starts)), self.sizes) * MAX_COLUMNS + sheet.columns
        self.above = places.searchsorted(places - MAX_COLUMNS)
        self.has_above = places[self.above] == places - MAX_COLUMNS
        self.shared = self._count(self.has_above)
        self.is_number = (content.forms == Form.NUMBER) | (content.forms == Form.YEAR)
        self.wider = np.maximum(self.sizes, np.roll(self.sizes, 1))
        self.is_value = self.is_number | (content.forms == Form.DATE)
        self.is_words = content.forms == Form.WORDS

    def slight(self) -> Mask:
        moved: Mask = self.shared < self.wider
        return moved | self._differs(self.is_number) | self._differs(self.sheet.style_ids)

    def notable(self) -> Iterator[Mask]:
        sheet, content, stubs = self.sheet, self.content, self.starts
        gaps = np.diff(sheet.rows[stubs], prepend=-1)
        yield (gaps > 1) & (_changes(gaps) | _changes(gaps, -1))
        yield _changes(self._look(lambda style: style.indent)[stubs]) | _changes(content["leading_spaces"][stubs])
        yield _changes(sheet.columns[stubs]) | _changes(self.is_words[stubs])
        yield _changes((content["upper_case"][stubs] > 0) & self.is_words[stubs])
        yield _changes(content["ends_with_colon"][stubs])
        yield _changes(np.isin(sheet.rows[stubs], sheet.hidden_rows))
        yield self._mostly_differs(self._look(lambda style: (style.border_top, style.border_bottom)))
        yield self._marks_move((sheet.flags & Flag.FORMULA) > 0)
        yield self._marks_move((content["first_topics"] & words.STATISTIC) > 0)
        yield self.shared * 3 < self.wider * 2

    def decisive(self) -> Iterator[Mask]:
        yield self._emphasis_changes()
        yield self._shape_changes()
        yield self._merges_change()
        yield self._marks_move(self._names_a_total())
        yield self._ends_a_column()
        yield self._marks_move((self.sheet.flags & Flag.AGGREGATE) > 0)
        yield _both_sides(self._adds_up())
        yield self._repeats()

    def _count(self, cells: Mask) -> Indices:
        return np.add.reduceat(cells, self.starts, dtype=np.intp)

    def _differs(self, values: NDArray[Any]) -> Mask:
        return self._count(self.has_above & (values != values[self.above])) > 0

    def _look(self, aspect: Callable[[Style], Hashable]) -> Indices:
        return number_distinct(map(aspect, self.sheet.styles))[0][self.sheet.style_ids]

    def _mostly_differs(self, values: NDArray[Any]) -> Mask:
        return self._count(self.has_above & (values != values[self.above])) * 2 > self.shared

    def _emphasis_changes(self) -> Mask:
        """Fonts and colours, but for colours that alternate from row to row."""
        fonts = self._look(lambda style: (style.bold, style.italic, style.underline, style.size))
        colours = self._look(lambda style: (style.fill, style.colour))
        stubs = colours[self.starts]
        banded = _changes(stubs) & ~_changes(stubs, 2) & ~_changes(np.roll(stubs, 1), 2)
        return self._differs(fonts) | (_changes(stubs) | self._mostly_differs(colours)) & ~banded

    def _shape_changes(self) -> Mask:
        """Rows of a cell or two among full ones, and words or years in place of numbers."""
        worded = self.is_words & self.is_value[self.above] | self.is_value & self.is_words[self.above]
        valued = self._count(self.has_above & (self.is_value | self.is_value[self.above]))
        years = self._count(self.content.forms == Form.YEAR)
        return (
            _changes(self.sizes == 1)
            | (self.shared < 3) & (self.shared * 2 < self.wider)
            | (self._count(self.has_above & worded) * 2 > valued)
            | _changes((years > 1) & (years * 2 > self._count(self.is_number)))
        )

    def _names_a_total(self) -> Mask:
        content = self.content
        topics = np.where(content["tokens"] <= 4, content["topics"], content["first_topics"])
        named: Mask = (topics & words.TOTAL) > 0
        return named

    def _ends_a_column(self) -> Mask:
        """Rows with a column's first or last cell, without which the column could look blank."""
        columns, ends = self.sheet.columns, np.zeros(len(self.sheet), bool)
        ends[np.unique(columns, return_index=True)[1]] = True
        ends[::-1][np.unique(columns[::-1], return_index=True)[1]] = True
        return self._count(ends) > 0

    def _adds_up(self) -> Mask:
        """Rows whose numbers are sums of those above or below, with no formula or word to say so."""
        found = sums(self.content, Grid.of(self.sheet))
        summed = self._count(found["sum_of_above"] | found["sum_of_below"])
        return summed * 2 > self._count(self.content.forms == Form.NUMBER)

    def _marks_move(self, marked: Mask) -> Mask:
        """Whether the marked cells are in other columns than in the row before."""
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
        """A header that comes again, in a table that holds only text."""
        hashes = np.fromiter(map(hash, self.sheet.texts.tolist()), np.int64, len(self.sheet))
        lines = np.add.reduceat(hashes, self.starts)
        full = np.flatnonzero(self.sizes >= np.median(self.sizes))
        repeated: Mask = lines == lines[full[0]]
        return _both_sides(repeated) & _changes(lines)
