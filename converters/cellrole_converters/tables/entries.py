"""Sorting a column's cells by what each holds: a stored value, a value written as text, a mark, or words.

A mark stands in for a value, as `n/a` and `..` do. The sorts that a column holds decide its type.
"""

import re
from collections import Counter
from enum import IntEnum
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features.content import number_distinct
from cellrole_converters.grammar.dates import is_temporal
from cellrole_converters.grammar.footnotes import split_marks
from cellrole_converters.grammar.missing import is_missing, is_surely_missing
from cellrole_converters.grammar.numerals import numeral_of
from cellrole_converters.grammar.shapes import shapes_of
from cellrole_converters.sheet import Flag, Indices, Kind, Sheet
from cellrole_converters.structure import NO_CELL
from cellrole_converters.tables.footnotes import Footnotes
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
_VALUES_FOR_A_STRAY = 9  # stored ones, for each word that may prove to be a mark
_MOST_CATEGORIES = 10  # so few distinct values, that come again and again, may be codes and not figures
_MOST_SIGNS_A_FIGURE = 4
_KNOWN_LETTERS = {"F", "s", "so"}  # Canada's and France's statistics often leave these unexplained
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
        self.guessed: list[int] = []  # the records that are marks on less than certain evidence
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


def sort_entries(sheet: Sheet, cells: Indices, labels: list[bool], totals: Mask, notes: Footnotes) -> list[Entries]:
    """Sort each column of `cells`, which has the shape (n_records, n_columns).

    `labels` tells the columns of row labels, and `totals` the derived records, where a word may stand among the values.
    """
    columns = [_sort_column(sheet, column, totals) for column in cells.T]
    signs = [_signs_of(entries, label, totals) for entries, label in zip(columns, labels, strict=True)]
    _settle_signs(columns, signs, notes)
    for entries, label in zip(columns, labels, strict=True):
        _mark_among_values(entries, label, totals, notes)
        if EntryKind.NUMBER in entries.found and not entries.found.isdisjoint(_DATES):
            _mark_figures_of_totals(entries, totals)
    if raised_styles := [style_id for style_id, style in enumerate(sheet.styles) if style.script > 0]:
        for entries in columns:
            _mark_raised_cells(entries, raised_styles)
    return columns


def _sort_column(sheet: Sheet, cells: Indices, totals: Mask) -> Entries:
    entries = Entries(sheet, cells)
    if len(written := entries.at(EntryKind.UNSORTED)):
        texts = list(map(str.strip, sheet.texts[cells[written]].tolist()))
        shapes, distinct = number_distinct(shapes_of(texts))
        entries.texts[written], entries.shapes[written] = texts, shapes
        stray_count = np.count_nonzero(totals) + (len(cells) - len(written)) // _VALUES_FOR_A_STRAY
        if (sheet.flags[cells[written]] & Flag.QUOTED.value).any():
            entries.sort_as(written, EntryKind.OTHER)
            return entries
        entries.sort_as(written, _sort_shapes(distinct, _MOST_WORDINGS + int(stray_count))[shapes])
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


def _signs_of(entries: Entries, is_label: bool, totals: Mask) -> Indices:
    """Find the records whose text may stand in for a value, or may be one."""
    if is_label or entries.found.isdisjoint(_VALUES):
        return entries.at(EntryKind.MARK)
    words = entries.at(EntryKind.WORD)
    return np.concatenate([entries.at(EntryKind.MARK, EntryKind.BOUND), words[~totals[words]]])


def _settle_signs(columns: list[Entries], signs: list[Indices], notes: Footnotes) -> None:
    """Make marks of the signs for which the table gives evidence, and words of the others.

    A sign that is known, or that a note explains, must stand among values. If it may be a code, as in 1, X, 2, those
    must be figures or lie in several columns. Other letters must stand among the figures of several columns.
    """
    among_values, among_figures = Counter[str](), Counter[str]()
    with_signs = [(entries, records) for entries, records in zip(columns, signs, strict=True) if len(records)]
    for entries, records in with_signs:
        if len(values := entries.at(*_VALUES)):
            texts, count = set(entries.texts[records].tolist()), len(set(entries.sheet.texts[entries.cells[values]]))
            are_codes = count <= _MOST_CATEGORIES and 2 * count <= len(values)
            among_values.update(texts)
            among_figures.update(() if are_codes or len(records) > _MOST_SIGNS_A_FIGURE * len(values) else texts)
    for entries, records in with_signs:
        texts, words = entries.texts[records].tolist(), set(entries.texts[entries.at(EntryKind.WORD)].tolist())
        is_certain = {}  # by each text that is a mark
        for text in set(texts):
            is_known = text not in words or text in _KNOWN_LETTERS or notes.explains(text)
            may_be_code = any(map(str.isalnum, text))
            if is_surely_missing(text) or (is_known and (among_figures[text] or among_values[text] > may_be_code)):
                is_certain[text] = True
            elif among_figures[text] > 1 and len(text) <= _LONGEST_CODE_LETTERS:
                is_certain[text] = False
        entries.sort_as(records, np.where([text in is_certain for text in texts], EntryKind.MARK, EntryKind.WORD))
        entries.guessed += records[[is_certain.get(text) is False for text in texts]].tolist()


def _mark_among_values(entries: Entries, is_label: bool, totals: Mask, notes: Footnotes) -> None:
    """Make marks of formulas without a result, of the words that name a total, and of footnotes' numbers."""
    if entries.found.isdisjoint(_VALUES) or entries.found == {EntryKind.WRITTEN_NUMBER}:
        return
    texts, marks = entries.texts, unsaved_formulas(entries)
    if len(wordy := entries.at(EntryKind.WORD, EntryKind.OTHER)) and len(entries.at(*_VALUES)) > 1:
        marks += [record for record in wordy[totals[wordy]].tolist() if texts[record][:1].isalpha()]
    if EntryKind.NUMBER in entries.found and not is_label:  # among stored numbers, (1) is a footnote and no loss
        bracketed = [each for each in entries.at(EntryKind.WRITTEN_NUMBER).tolist() if _FOOTNOTE.fullmatch(texts[each])]
        entries.guessed += [record for record in bracketed if not notes.explains(texts[record])]
        marks += bracketed
    entries.sort_as(marks, EntryKind.MARK)


def unsaved_formulas(entries: Entries) -> list[int]:
    """Find the records that show a formula, because the file holds no result for it."""
    others = entries.at(EntryKind.WORD, EntryKind.OTHER, EntryKind.MARK)
    if not len(others):
        return []
    formulas = others[entries.sheet.flags[entries.cells[others]] & Flag.FORMULA.value > 0]
    return [record for record in formulas.tolist() if entries.texts[record].startswith("=")]


def _mark_raised_cells(entries: Entries, raised_styles: list[int]) -> None:
    """Make a mark of a short number that is all in superscript, among numbers that are not."""
    sheet, numbers = entries.sheet, entries.at(EntryKind.NUMBER, EntryKind.WRITTEN_NUMBER)
    raised = numbers[np.isin(sheet.style_ids[entries.cells[numbers]], raised_styles)]
    if 0 < len(raised) < _MOST_RAISED * len(numbers):
        is_short = [len(text.strip()) <= _LONGEST_RAISED_MARK for text in sheet.texts[entries.cells[raised]]]
        entries.sort_as(raised[is_short], EntryKind.MARK)
