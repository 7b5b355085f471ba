"""Sorting a column's cells by what each holds: a stored value, a value written as text, a mark, or words.

A mark stands in for a value, as `n/a` and `..` do. The sorts that a column holds decide its type.
"""

import re
from enum import IntEnum
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features.content import number_distinct
from cellrole_converters.grammar.dates import is_temporal
from cellrole_converters.grammar.footnotes import split_marks
from cellrole_converters.grammar.missing import is_missing
from cellrole_converters.grammar.numerals import numeral_of
from cellrole_converters.grammar.shapes import shapes_of
from cellrole_converters.sheet import Flag, Indices, Kind, Sheet
from cellrole_converters.structure import NO_CELL
from cellrole_converters.tables.table import empty_texts

Mask: TypeAlias = NDArray[np.bool_]


class EntryKind(IntEnum):
    """The sorts of what a cell may hold. The first six equal the kinds of stored values."""

    UNSORTED = Kind.TEXT
    NUMBER = Kind.NUMBER
    DATE = Kind.DATE
    BOOLEAN = Kind.BOOLEAN
    ERROR = Kind.ERROR
    TIME = Kind.TIME
    WRITTEN_NUMBER = 6
    WRITTEN_DATE = 7  # or a time, or a period
    WRITTEN_BOOLEAN = 8
    BOUND = 9  # such as <5
    MARK = 10  # it stands in for a value
    WORD = 11  # text without a digit
    OTHER = 12
    EMPTY = 13


STORED = (EntryKind.NUMBER, EntryKind.DATE, EntryKind.BOOLEAN, EntryKind.TIME)
_VALUES = (*STORED, EntryKind.WRITTEN_NUMBER, EntryKind.WRITTEN_DATE)
_DATES = (EntryKind.DATE, EntryKind.WRITTEN_DATE)
_BOOLEAN = re.compile("true|false", re.IGNORECASE)
_FOOTNOTE = re.compile(r"\(\d\d?\)")
_NO_RECORDS = np.zeros(0, np.intp)
_LONGEST_STUDIED = 128  # bytes
_LONG_COLUMN = 20  # values
_VALUES_FOR_A_STRAY = 9  # stored ones, for each word that passes for a mark
_MOST_SET_PHRASES = 3
_MOST_WORDINGS = 30  # a column with more, beyond its strays, is text whatever else it holds
_LONGEST_CODE_LETTERS = 2
_LONGEST_RAISED_MARK = 4  # characters
_MOST_RAISED = 0.5  # the share of numbers in superscript, from which that is the style of the column


class Entries:
    """The cells of one column with their sorts, of which `found` has the distinct ones.

    Each array has the shape (n_records,).
    """

    def __init__(self, sheet: Sheet, cells: Indices) -> None:
        self.sheet = sheet
        self.cells = cells  # NO_CELL where the record has none
        self.texts = empty_texts(len(cells))  # of the cells that store text, without outer white space
        self.shapes = np.zeros(len(cells), np.intp)  # equal for texts that differ only in their digits
        self._sorts = sheet.kinds[cells]
        self._sorts[cells == NO_CELL] = EntryKind.EMPTY.value
        self.found = self._distinct_sorts()

    def at(self, *sorts: EntryKind) -> Indices:
        """Find the records whose entries are of these sorts."""
        return _NO_RECORDS if self.found.isdisjoint(sorts) else _table_of(sorts).take(self._sorts).nonzero()[0]

    def numbers(self, records: Indices) -> NDArray[np.float64]:
        """Give the stored numbers of these records."""
        return self.sheet.numbers[self.cells[records]]

    def sort_as(self, records: Indices | list[int], sorts: EntryKind | NDArray[np.uint8]) -> None:
        """Give these records another sort, or one each."""
        if len(records):
            self._sorts[records] = sorts
            self.found = self._distinct_sorts()

    def _distinct_sorts(self) -> set[int]:
        return set(np.bincount(self._sorts).nonzero()[0].tolist()) - {EntryKind.EMPTY}


def sort_entries(sheet: Sheet, cells: Indices, labels: list[bool], totals: Mask) -> list[Entries]:
    """Sort each column of `cells`, which has the shape (n_records, n_columns).

    `labels` tells the columns of row labels, and `totals` the derived records, where a word may stand among the values.
    """
    columns = [_sort_column(sheet, column, label, totals) for column, label in zip(cells.T, labels, strict=True)]
    if raised_styles := [style_id for style_id, style in enumerate(sheet.styles) if style.script > 0]:
        for entries in columns:
            _mark_raised_cells(entries, raised_styles)
    return columns


def _sort_column(sheet: Sheet, cells: Indices, is_label: bool, totals: Mask) -> Entries:
    entries = Entries(sheet, cells)
    if len(written := entries.at(EntryKind.UNSORTED)):
        texts = list(map(str.strip, sheet.texts[cells[written]].tolist()))
        shapes, distinct = number_distinct(shapes_of(texts))
        entries.texts[written], entries.shapes[written] = texts, shapes
        stray_count = np.count_nonzero(totals) + (len(cells) - len(written)) // _VALUES_FOR_A_STRAY
        entries.sort_as(written, _sort_shapes(distinct, _MOST_WORDINGS + int(stray_count))[shapes])
        if not entries.found.isdisjoint(_VALUES) and entries.found != {EntryKind.WRITTEN_NUMBER}:
            _mark_among_values(entries, is_label, totals)
    if EntryKind.NUMBER in entries.found and not entries.found.isdisjoint(_DATES):
        _mark_figures_of_totals(entries, totals)
    return entries


def _mark_figures_of_totals(entries: Entries, totals: Mask) -> None:
    """Make a mark of a total's count or price under a column of dates, so that the dates stay dates."""
    numbers, dates = entries.at(EntryKind.NUMBER), entries.at(*_DATES)
    if totals[numbers].all() and len(dates) > len(numbers):
        entries.sort_as(numbers, EntryKind.MARK)


@lru_cache
def _table_of(wanted: tuple[EntryKind, ...]) -> Mask:
    """Make a mask that a sort can index, to tell whether it is wanted."""
    return np.isin(np.arange(max(EntryKind) + 1), wanted)


def _sort_shapes(shapes: list[bytes], most_wordings: int) -> NDArray[np.uint8]:
    """Sort each distinct shape. Once the column is plainly text, the remaining shapes are not studied."""
    sorts = np.full(len(shapes), EntryKind.OTHER.value, np.uint8)
    wordings = 0
    for position, shape in enumerate(shapes):
        sorts[position] = sort = _sort_shape(shape[:_LONGEST_STUDIED])
        wordings += sort in (EntryKind.WORD, EntryKind.OTHER)
        if wordings > most_wordings:
            break
    return sorts


@lru_cache(maxsize=4096)
def _sort_shape(encoded: bytes) -> EntryKind:
    shape = encoded.decode(errors="replace")
    if numeral := numeral_of(shape):
        if numeral.is_bound:
            return EntryKind.BOUND
        return EntryKind.WRITTEN_NUMBER if numeral.is_exact else EntryKind.OTHER
    if is_missing(shape):
        return EntryKind.MARK
    if not any(map(str.isdecimal, shape)):
        return EntryKind.WRITTEN_BOOLEAN if _BOOLEAN.fullmatch(shape) else EntryKind.WORD
    return EntryKind.WRITTEN_DATE if is_temporal(split_marks(shape).text) else EntryKind.OTHER


def _mark_among_values(entries: Entries, is_label: bool, totals: Mask) -> None:
    """Make marks of the texts that say why a value is missing, or that name a total."""
    texts, marks = entries.texts, unsaved_formulas(entries)
    stored_count, value_count = len(entries.at(*STORED)), len(entries.at(*_VALUES))
    if value_count > 1 and len(wordy := entries.at(EntryKind.WORD, EntryKind.OTHER)):
        marks += [record for record in wordy[totals[wordy]].tolist() if texts[record][:1].isalpha()]
    if not is_label:
        marks += entries.at(EntryKind.BOUND).tolist()
        if EntryKind.NUMBER in entries.found:  # among stored numbers, (1) is a footnote and no loss
            marks += [
                each for each in entries.at(EntryKind.WRITTEN_NUMBER).tolist() if _FOOTNOTE.fullmatch(texts[each])
            ]
    entries.sort_as(marks, EntryKind.MARK)
    words = entries.at(EntryKind.WORD)
    if len(words) and not is_label and _are_strays(texts[words].tolist(), stored_count, value_count):
        entries.sort_as(words, EntryKind.MARK)


def unsaved_formulas(entries: Entries) -> list[int]:
    """Find the records that show a formula, because the file holds no result for it."""
    others = entries.at(EntryKind.WORD, EntryKind.OTHER, EntryKind.MARK)
    if not len(others):
        return []
    formulas = others[entries.sheet.flags[entries.cells[others]] & Flag.FORMULA.value > 0]
    return [record for record in formulas.tolist() if entries.texts[record].startswith("=")]


def _are_strays(words: list[str], stored_count: int, value_count: int) -> bool:
    """Tell whether a column's words only stand in for missing values.

    A rare word among stored values does, such as "closed", and so does a set phrase in a long column of figures. One
    letter may stand for a suppressed value, but several, among a few numbers, are sizes or grades.
    """
    if _VALUES_FOR_A_STRAY * len(words) <= stored_count:
        return True
    distinct = set(words)
    phrases = {word for word in distinct if len(word) > _LONGEST_CODE_LETTERS or not word.isalpha()}
    if not phrases:
        return (len(distinct) == 1 or value_count >= _LONG_COLUMN) and len(words) < 4 * value_count
    return len(words) <= value_count and len(phrases) <= min(_MOST_SET_PHRASES, value_count // _LONG_COLUMN)


def _mark_raised_cells(entries: Entries, raised_styles: list[int]) -> None:
    """Make a mark of a short number that is all in superscript, among numbers that are not."""
    sheet, numbers = entries.sheet, entries.at(EntryKind.NUMBER, EntryKind.WRITTEN_NUMBER)
    raised = numbers[np.isin(sheet.style_ids[entries.cells[numbers]], raised_styles)]
    if 0 < len(raised) < _MOST_RAISED * len(numbers):
        is_short = [len(text.strip()) <= _LONGEST_RAISED_MARK for text in sheet.texts[entries.cells[raised]]]
        entries.sort_as(raised[is_short], EntryKind.MARK)
