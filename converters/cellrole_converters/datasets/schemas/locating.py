"""Finding the records that example rows were taken from."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property
from itertools import product
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.datasets.data_set import HeldSheet
from cellrole_converters.datasets.schemas.examples import Example
from cellrole_converters.datasets.schemas.places import filled_down
from cellrole_converters.datasets.schemas.wanted import Wanted
from cellrole_converters.datasets.sheets import LONGEST_WHOLE, LineKind, Mask, SheetView, TableView
from cellrole_converters.datasets.values import MOMENTS
from cellrole_converters.grammar.periods import source_period
from cellrole_converters.tables.table import Type

Scores = NDArray[np.int8]
_MOST_LOCATIONS = 12  # of one row, as a zero has many
_WHOLE, _ROUNDED, _PART = 3, 2, 1  # what it counts for a record to have a value as a cell, nearly so, or within one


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
        self._in_lower_case = cache(lambda column: np.array([text.lower() for text in column.texts()], object))
        self._names = [*sheet.folders, PurePath(sheet.file).stem, sheet.name]

    @cached_property
    def _all_text(self) -> str:
        columns = (column for table in self._sheet.tables for column in table.columns if column.type == Type.TEXT)
        groups = (group for table in self._sheet.tables for group in table.groups)
        labels = (label for table in self._sheet.tables for level in table.levels for label in level)
        cells = (text for column in (*columns, *groups) for text in self._in_lower_case(column).tolist())
        return " ".join(
            " ".join({*self._names, *labels, *cells, *(line.text for line in self._sheet.lines)}).split()
        ).lower()

    def _excerpt(self, table: TableView, values: Collection[Wanted]) -> TableView:
        """Cut a long table down to the records that have most of the values as whole cells, which is quick to tell."""
        if len(table) <= LONGEST_WHOLE:
            return table
        counts = np.zeros(len(table))
        for wanted, column in product(values, (*table.columns, *table.groups)):
            if column.type == Type.TEXT:
                counts += self._in_lower_case(column) == wanted.text.lower()
            elif not wanted.period:
                counts += wanted.equals(column)
        return table.excerpt(np.argsort(-counts, kind="stable")[:_MOST_LOCATIONS].tolist())

    def may_hold(self, wanted: Wanted) -> bool:
        """Tell quickly whether the value may be here."""
        return not wanted.is_text or wanted.text.lower() in self._all_text

    def matches(self, example: Example) -> Iterator[tuple[int, list[int], Location]]:
        """Give each table's best records, with their score and the positions of the values that they lack."""
        values = {at: each.on(self._sheet) for at, each in enumerate(example.values) if each.text}
        lines = {at: [line for line in self._sheet.lines if each.spans_in(line.text)] for at, each in values.items()}
        for whole in filter(len, self._sheet.tables):
            table = _with_fitting_header(self._excerpt(whole, values.values()), values.values())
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
            texts = set(column.texts())
            if holding := {text for text in texts if wanted.spans_in(text, in_any_spelling=not column.letter)}:
                scores[[text in holding for text in column.texts()], at] = _PART
        is_spelled = not wanted.is_text and (column.type != Type.TEXT or column.is_figures or bool(wanted.period))
        if is_spelled or scores[:, at].any():
            scores[wanted.equals(column), at] = _ROUNDED
            scores[wanted.equals(column, may_be_rounded=False), at] = _WHOLE
        if at < table.first_measure:  # a label may be written only once
            scores[:, at] = np.where(column.missing, filled_down(scores[:, at] > 0, column.missing), scores[:, at])
    return scores


def _in_header(wanted: Wanted, table: TableView) -> Mask:
    holding = {label for level in table.levels for label in set(level) if wanted.spans_in(label)}
    return np.array([not holding.isdisjoint(table.labels_of(at)) for at in range(len(table.columns))], bool)
