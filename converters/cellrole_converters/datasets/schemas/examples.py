"""Reading a user's example rows, and finding the records that they were taken from."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.datasets.data_set import HeldSheet
from cellrole_converters.datasets.schemas.patterns import word_spans
from cellrole_converters.datasets.schemas.places import filled_down
from cellrole_converters.datasets.sheets import LineKind, Mask, SheetView, TableView
from cellrole_converters.datasets.values import MOMENTS, MONTH, QUARTER, period_in, readings_of
from cellrole_converters.defusing import undefuse
from cellrole_converters.errors import CellroleError
from cellrole_converters.grammar.numerals import numeral_of
from cellrole_converters.grammar.periods import period_of, source_period
from cellrole_converters.grammar.units import PERCENT
from cellrole_converters.labels import name_of
from cellrole_converters.readers import read_workbook
from cellrole_converters.readers.files import File
from cellrole_converters.sheet import Kind
from cellrole_converters.tables.settings import setting_texts
from cellrole_converters.tables.table import Column, Type

Scores = NDArray[np.int8]

MOST_EXAMPLES = 200
_FLOAT_ERROR = 1e-9
_MOST_LOCATIONS = 12  # of one row, as a zero has many
_MOST_WORDS = 6  # of a date or a number within a text
_LONGEST_SEARCHED = 300  # characters of a text in which those are looked for
_PERIOD = re.compile(r"\d{4}-(?:0[1-9]|1[0-2]|Q[1-4])")
_WHOLE, _ROUNDED, _PART = 3, 2, 1  # what it counts for a record to have a value as a cell, nearly so, or within one


@dataclass(frozen=True)
class Wanted:
    """One value of an example row, which the sheet may spell in another way."""

    text: str
    aliases: tuple[str, ...] = ()  # how one sheet shows this very date or number, as in Jan-25

    def on(self, sheet: SheetView) -> "Wanted":
        """Give the value with the ways in which this sheet shows it."""
        if self.is_text or not sheet.stored:
            return self
        texts, (types, values) = (
            np.array(list(sheet.stored), object),
            map(np.array, zip(*sheet.stored.values(), strict=True)),
        )
        aliases = (
            texts[types == each][self.equals(Column("", each, values[types == each]))]
            for each in (Type.NUMBER, Type.DATETIME)
        )
        return Wanted(self.text, tuple(text for each in aliases for text in each))

    @cached_property
    def period(self) -> str:
        """Its type if it is written like 2026-03 or 2026-Q1, and else nothing."""
        return (QUARTER if "Q" in self.text else MONTH) if _PERIOD.fullmatch(self.text) else ""

    @cached_property
    def is_text(self) -> bool:
        """Whether it can only be found as it is written."""
        return not self.period and not any(readings_of(self.text, each) for each in Type if each != Type.TEXT)

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        spellings = (r"\s+".join(map(re.escape, text.split())) for text in (self.text, *self.aliases))
        zeros = "0*" * self.text.isdigit()  # which a spreadsheet program drops when it saves the example
        return re.compile(zeros + "|".join(spellings), re.IGNORECASE)

    def equals(self, column: Column, *, may_be_rounded: bool = True) -> Mask:
        """Tell which of a column's values are this one. A number may be rounded, as the sheet shows it."""
        if not self.text:
            return column.missing
        if column.type == Type.TEXT:
            texts = column.texts()
            is_read = not self.is_text and (column.is_figures or not column.letter or bool(self.period))
            equal = {text for text in set(texts) if self._regex.fullmatch(text) or (is_read and self._means(text))}
            return np.array([text in equal for text in texts], bool)
        if self.period and column.type in MOMENTS:
            return np.array([self._means(text) for text in column.texts()], bool)
        is_equal = np.zeros(len(column.values), bool)
        for spelling, value in readings_of(self.text, column.type).items():
            is_equal |= np.abs(column.values - value) <= self._rounding(spelling) * may_be_rounded + _FLOAT_ERROR
        return is_equal

    def _rounding(self, spelling: str) -> float:
        numeral = numeral_of(self.text)
        if not numeral or spelling not in numeral.decimal_places:
            return 0
        return 10.0 ** -(numeral.decimal_places[spelling] + 2 * (numeral.unit == PERCENT)) / 2

    def _means(self, text: str) -> bool:
        if self.period:
            return period_in(text, self.period) == self.text
        readings = ((readings_of(self.text, each), readings_of(text, each)) for each in (Type.NUMBER, Type.DATETIME))
        return any(set(own.values()) & set(others.values()) for own, others in readings)

    def spans_in(self, text: str, *, in_any_spelling: bool = True) -> list[tuple[int, int]]:
        """Find where a text holds this value, as whole words."""
        found = [match.span() for match in self._regex.finditer(text)] if self.text else []
        is_spelled = in_any_spelling and not self.is_text and len(text) <= _LONGEST_SEARCHED
        if not found and not (is_spelled and any(map(str.isdigit, text))):
            return []
        words = word_spans(text)
        inner = {at for start, stop in words for at in range(start + 1, stop)}
        if found := [span for span in found if inner.isdisjoint(span)]:
            return found
        if self.period and self.text[2:4] not in text:
            return []
        windows = ((start, stop) for at, (start, _) in enumerate(words) for _, stop in words[at : at + _MOST_WORDS])
        spans = [(start, stop) for start, stop in windows if is_spelled and self._means(text[start:stop])]
        return sorted(spans, key=lambda span: span[1] - span[0])[: 1 if self.period else None]


class Example(NamedTuple):
    """One row of the example."""

    number: int  # of its row in the file
    values: tuple[Wanted, ...]


class Examples(NamedTuple):
    """The example file."""

    file: str  # as messages call it
    stem: str
    names: list[str]
    rows: list[Example]


class Location(NamedTuple):
    """A record that holds all the values of an example row."""

    sheet: SheetView
    table: TableView
    record: int
    position: int | None  # of a column that has one of the values, and another in its header

    def __str__(self) -> str:
        return (
            f"{self.table.source}, {'column' if self.table.is_transposed else 'row'} {self.table.rows[self.record] + 1}"
        )


def read_examples(file: File) -> Examples:
    """Read the wanted columns and their rows from any spreadsheet. A title may stand above them."""
    try:
        sheets = read_workbook(file).sheets
    except CellroleError as error:
        raise CellroleError(f"{name_of(file)}: {error}") from None
    rows = defaultdict[int, dict[int, str]](dict)
    for sheet in sheets[:1]:
        if len(sheet.filled_rows()) > MOST_EXAMPLES + 1:
            raise CellroleError(f"{name_of(file)}: has more than {MOST_EXAMPLES} rows; a few are enough")
        texts = np.where(
            sheet.kinds == Kind.DATE, np.array(setting_texts(sheet, np.arange(len(sheet))), object), sheet.texts
        )
        for row, column, text in zip(sheet.rows.tolist(), sheet.columns.tolist(), texts, strict=True):
            rows[row + 1][column] = " ".join(undefuse(text).split())
    width = max(map(len, rows.values()), default=0)
    top = next((number for number, row in rows.items() if 2 * len(row) > width), 0)
    header = rows.pop(top, {})
    below = {number: row for number, row in rows.items() if number > top}
    if not below:
        raise CellroleError(f"{name_of(file)}: needs a row with the columns' names, and example rows below it")
    if unnamed := next((number for number, row in below.items() if not row.keys() <= header.keys()), None):
        raise CellroleError(f"{name_of(file)}: row {unnamed} has a value in a column without a name")
    if any(not Wanted(name).is_text and not period_of(name) for name in header.values()):
        raise CellroleError(f"{name_of(file)}: row {top} must hold the columns' names, and not values")
    if len({name.casefold() for name in header.values()}) < len(header):
        raise CellroleError(f"{name_of(file)}: two columns have the same name")
    examples = [Example(number, tuple(Wanted(row.get(at, "")) for at in header)) for number, row in below.items()]
    return Examples(name_of(file), PurePath(file.name).stem, list(header.values()), examples)


def locate(examples: Sequence[Example], sheets: Sequence[HeldSheet]) -> dict[Example, list[Location]]:
    """Find the records that best match each example. One that is nowhere is left out.

    Those that have one value fewer in their cells count too, since another record may have had that by chance.
    """
    best = defaultdict[Example, list[tuple[int, Location]]](list)
    for held in sheets:
        search = _Search(held.load())
        for example in examples:
            if all(map(search.may_hold, example.values)):
                found = ((score, place) for score, lacking, place in search.matches(example) if not lacking)
                best[example] = sorted([*best[example], *found], key=lambda each: -each[0])[:_MOST_LOCATIONS]
    return {
        each: [place for score, place in best[each] if score >= best[each][0][0] - _WHOLE]
        for each in examples
        if best[each]
    }


def nearest_miss(example: Example, sheets: Sequence[HeldSheet]) -> tuple[Location, list[int]] | None:
    """Find the record that has most of an example's values, and give the positions of those that it lacks."""
    matches = (each for held in sheets for each in _Search(held.load()).matches(example))
    nearest = min(matches, key=lambda each: (len(each[1]), -each[0]), default=None)
    return (nearest[2], nearest[1]) if nearest and 2 * len(nearest[1]) <= len(example.values) else None


class _Search:
    """Looks for values on one sheet."""

    def __init__(self, sheet: SheetView) -> None:
        self._sheet = sheet
        self._names = [*sheet.folders, PurePath(sheet.file).stem, sheet.name]

    @cached_property
    def _all_text(self) -> str:
        columns = (column for table in self._sheet.tables for column in table.columns if column.type == Type.TEXT)
        groups = (group for table in self._sheet.tables for group in table.groups)
        labels = (label for table in self._sheet.tables for level in table.levels for label in level)
        cells = (text for column in (*columns, *groups) for text in column.texts())
        return " ".join(
            " ".join({*self._names, *labels, *cells, *(line.text for line in self._sheet.lines)}).split()
        ).lower()

    def may_hold(self, wanted: Wanted) -> bool:
        """Tell quickly whether the value may be here."""
        return not wanted.is_text or wanted.text.lower() in self._all_text

    def matches(self, example: Example) -> Iterator[tuple[int, list[int], Location]]:
        """Give each table's best records, with their score and the positions of the values that they lack."""
        values = {at: each.on(self._sheet) for at, each in enumerate(example.values) if each.text}
        lines = {at: [line for line in self._sheet.lines if each.spans_in(line.text)] for at, each in values.items()}
        for table in (_with_fitting_header(each, values.values()) for each in self._sheet.tables if len(each)):
            in_cells = {at: _cell_scores(each, table) for at, each in values.items()}
            in_header = {at: _in_header(each, table) for at, each in values.items()}
            is_around = {
                at: self._is_in_names(values[at], table) or any(_is_outside(line.kind, line.row, table) for line in own)
                for at, own in lines.items()
            }
            scores = np.array([each.max(axis=1) for each in in_cells.values()]).reshape(len(values), len(table))
            is_elsewhere = np.array([[is_around[at] or in_header[at].any()] for at in values], bool)
            ranks = scores.sum(axis=0) - _WHOLE * len(values) * ((scores == 0) & ~is_elsewhere).sum(axis=0)
            good = np.flatnonzero((ranks >= ranks.max() - _WHOLE) & (scores >= _ROUNDED).any(axis=0))
            for record in good[np.argsort(-ranks[good], kind="stable")][:_MOST_LOCATIONS].tolist():
                own = np.array([each[record, : len(table.columns)] for each in in_cells.values()])
                for position, found in _best_columns(own, scores[:, record], np.array(list(in_header.values()))):
                    lacking = [at for at, score in zip(values, found, strict=True) if not (score or is_around[at])]
                    yield int(found.sum()), lacking, Location(self._sheet, table, record, position)

    def _is_in_names(self, wanted: Wanted, table: TableView) -> bool:
        if any(wanted.spans_in(name) for name in self._names):
            return True
        path = "/".join((*self._sheet.folders, PurePath(self._sheet.file).name))
        return not wanted.is_text and bool(wanted.spans_in(source_period(path, self._sheet.name, table.source.title)))


def _with_fitting_header(table: TableView, values: Collection[Wanted]) -> TableView:
    """Keep the rows of a header apart if the example has two of them as values, though they look like one name."""
    if len(table.header_rows) <= len(table.levels):
        return table
    counts = [sum(any(each.spans_in(label) for label in set(level)) for each in values) for level in table.header_rows]
    return table.by_header_rows if sum(map(bool, counts)) > len(table.levels) else table


def _best_columns(cells: Scores, scores: Scores, is_label: Mask) -> list[tuple[int | None, Scores]]:
    """Find a record's columns that hold one value and have others as labels, each with the values' scores then.

    `cells` and `is_label` are (n_values, n_columns), and `scores` has each value's best cell.
    """
    labelled = np.where(is_label, _WHOLE, scores[:, None])
    sums = labelled.sum(axis=0) * (is_label.any(axis=0) & ((cells >= _ROUNDED) & ~is_label).any(axis=0))
    best = np.flatnonzero((sums == sums.max()) & (sums > 0))[:_MOST_LOCATIONS].tolist()
    return [(at, labelled[:, at]) for at in best] or [(None, scores)]


def _is_outside(kind: LineKind, row: int, table: TableView) -> bool:
    return kind != LineKind.RECORD or not table.box.top <= row < table.box.bottom


def _cell_scores(wanted: Wanted, table: TableView) -> Scores:
    """Tell how each cell of each record holds a value. The table's groups come after its columns."""
    scores = np.zeros((len(table), len(table.columns) + len(table.groups)), np.int8)
    for at, column in enumerate((*table.columns, *table.groups)):
        if column.type == Type.TEXT or (column.type in MOMENTS and wanted.text.isdigit()):
            texts = column.texts()
            holding = {text for text in set(texts) if wanted.spans_in(text, in_any_spelling=not column.letter)}
            scores[[text in holding for text in texts], at] = _PART
        if column.type == Type.TEXT or not wanted.is_text:
            scores[wanted.equals(column), at] = _ROUNDED
            scores[wanted.equals(column, may_be_rounded=False), at] = _WHOLE
        if at < table.first_measure:  # a label may be written only once
            scores[:, at] = np.where(column.missing, filled_down(scores[:, at] > 0, column.missing), scores[:, at])
    return scores


def _in_header(wanted: Wanted, table: TableView) -> Mask:
    holding = {label for level in table.levels for label in set(level) if wanted.spans_in(label)}
    return np.array([not holding.isdisjoint(table.labels_of(at)) for at in range(len(table.columns))], bool)
