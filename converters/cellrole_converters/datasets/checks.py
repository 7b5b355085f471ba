"""Holding each total that a sheet states against the sum of the rows that came out of it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.datasets.scopes import Floats, Sums, sum_parts
from cellrole_converters.datasets.sheets import Mask, TableView
from cellrole_converters.ranges import cell_name
from cellrole_converters.sheet import Indices
from cellrole_converters.tables.table import NUMERIC, Column, Type, text_column

CHECK_FIELDS = ("table", "file", "sheet", "cell", "label", "field", "stated", "sum", "rows", "difference", "verdict")
_WHOLES = (1, 100, 1000)  # that shares add up to, and those are always rounded
_DECIMALS = 6  # that are listed
_FEWEST_ROUNDED, _LEAST_ROUNDED = 3, 0.1  # near misses, and their share of a field's totals, that show it to be rounded


class Verdict(StrEnum):
    """How a total compares with the rows. Users see the values, so they never change."""

    AGREES = "agrees"
    ROUNDED = "rounded"  # it differs as little as rounding explains, and so do many others
    DIFFERS = "differs"


class Figures(NamedTuple):
    """The columns that one field's numbers come from, with their totals. The arrays are (n_records, n_columns)."""

    field: str
    positions: list[int]
    stated: Floats  # NaN for no value
    taken: Floats  # what came out, and NaN elsewhere
    is_withheld: Mask  # or, if it has a value in `taken`, left out on purpose
    total_columns: Sequence[int] = ()  # among these columns

    @classmethod
    def of_whole(cls, table: TableView) -> list["Figures"]:
        """Give each column of numbers, for a data set that has all the table's records."""
        is_total = table.is_total & ~table.is_like_total
        return [
            cls(
                each.name,
                [at],
                stated,
                np.where(is_total[:, None], np.nan, stated),
                withheld_cells(table, [at], stated),
            )
            for at, each in enumerate(table.columns)
            if at >= table.first_measure and each.type in NUMERIC and len(stated := each.values[:, None])
        ]


def withheld_cells(view: TableView, positions: list[int], stated: Floats) -> Mask:
    """Tell which cells of these columns have a sign in place of their value."""
    is_marked = np.zeros((len(view), len(positions)), bool)
    for at, position in enumerate(positions):
        is_marked[list(view.columns[position].marked), at] = True
    return is_marked & np.isnan(stated)


class Compared(NamedTuple):
    """Some totals of one field in one table. Their verdicts wait until the field's other totals are known."""

    table: str
    sheet_key: tuple[str, str]
    field: str
    cells: list[str]
    labels: list[str]
    sums: Sums


class Tally:
    """Counts how each field's totals came out, which tells whether it adds up at all and whether it is rounded."""

    def __init__(self) -> None:
        self._counts = defaultdict[str, Counter[Verdict]](Counter)

    def add(self, compared: Compared) -> None:
        """Count some totals."""
        self._counts[compared.field].update(_verdicts(compared.sums, is_rounded=True).tolist())

    def checks(self, compared: list[Compared]) -> dict[str, Column]:
        """Give the columns of checks.csv for one sheet's totals. The average below a column of prices is no check."""
        sums = Sums._make(map(np.concatenate, zip(*(each.sums for each in compared), strict=True)))
        owners = np.repeat(np.arange(len(compared)), [len(each.cells) for each in compared])
        counts = np.array([[self._counts[each.field][verdict] for verdict in Verdict] for each in compared])[owners]
        _, near, differing = counts.T
        verdicts = _verdicts(sums, near >= np.maximum(_FEWEST_ROUNDED, _LEAST_ROUNDED * counts.sum(axis=1)))
        is_average = sums.may_be_average & (verdicts == Verdict.DIFFERS) & (2 * differing > counts.sum(axis=1))
        table, file, sheet, field = np.array([(each.table, *each.sheet_key, each.field) for each in compared], object).T
        cells = [cell for each in compared for cell in each.cells]
        labels = [label for each in compared for label in each.labels]
        texts = (
            table[owners].tolist(),
            file[owners].tolist(),
            sheet[owners].tolist(),
            cells,
            labels,
            field[owners].tolist(),
        )
        figures = (sums.stated, sums.summed, sums.counts, np.where(sums.agrees, 0, sums.summed - sums.stated))
        columns = [*(text_column("", each) for each in texts), *map(_numbers, figures), Column("", Type.TEXT, verdicts)]
        named = zip(CHECK_FIELDS, columns, strict=True)
        return {name: Column(name, each.type, each.values[~is_average]) for name, each in named}


def _verdicts(sums: Sums, is_rounded: Mask | bool) -> NDArray[np.object_]:
    names = np.array([each.value for each in Verdict], object)
    is_rounded = is_rounded | (np.isin(sums.stated, _WHOLES) & (sums.summed != np.floor(sums.summed)))
    verdicts: NDArray[np.object_] = names[np.where(sums.agrees, 0, np.where(sums.is_near & is_rounded, 1, 2))]
    return verdicts


def _numbers(figures: NDArray[Any]) -> Column:
    values = figures.astype(float).round(_DECIMALS)
    is_whole = ((values == np.floor(values)) & (np.abs(values) < 2**53)).all()
    return Column("", Type.INTEGER if is_whole else Type.NUMBER, values)


def compare_totals(tables: Iterable[tuple[str, TableView, list[Figures]]]) -> list[Compared]:
    """Compare the totals of one sheet's named tables. A total may reach back into like tables, as on earlier pages."""
    compared = list[Compared]()
    for _, run in groupby(tables, lambda each: (each[1].names, [figures.positions for figures in each[2]])):
        names, views, figures = zip(*run, strict=True)
        if figures[0] and any(view.total_labels for view in views):
            compared += _of_total_rows(names, views, figures)
        for name, view, own in zip(names, views, figures, strict=True):
            compared += (_of_total_columns(name, view, field) for field in own if field.total_columns)
    return compared


def _of_total_rows(
    names: Sequence[str], views: Sequence[TableView], figures: Sequence[list[Figures]]
) -> Iterator[Compared]:
    stated, taken, is_withheld = (
        np.vstack([np.hstack([getattr(field, name) for field in own]) for own in figures])
        for name in ("stated", "taken", "is_withheld")
    )
    starts = np.cumsum([0, *map(len, views)]).tolist()
    parts, labels, bounds, alike = dict[int, list[int]](), dict[int, str](), [*starts], set[int]()
    for view, start in zip(views, starts, strict=False):
        parts |= {start + total: [start + each for each in own] for total, own in view.row_parts.items()}
        bounds += (start + record for record in view.group_starts)
        alike |= {start + record for record in np.flatnonzero(view.is_like_total).tolist()}
        labels |= {start + record: label for record, label in view.total_labels.items()}
    sums = sum_parts(stated, taken, is_withheld, labels, {total: [] for total in alike} | parts, bounds)
    positions = np.array([position for field in figures[0] for position in field.positions])
    fields = np.repeat(np.arange(len(figures[0])), [len(field.positions) for field in figures[0]])
    firsts = sums.lines.searchsorted(starts).tolist()
    for name, view, start, first, stop in zip(names, views, starts, firsts, firsts[1:], strict=False):
        for number in np.unique(fields[sums.places[first:stop]]).tolist():
            own = sums.only(first + np.flatnonzero(fields[sums.places[first:stop]] == number))
            cells, texts = _cells(view, own.lines - start, positions[own.places]), [labels[at] for at in own.lines]
            yield Compared(name, view.source.sheet_key, figures[0][number].field, cells, texts, own)


def _of_total_columns(name: str, view: TableView, figures: Figures) -> Compared:
    own = {position: at for at, position in enumerate(figures.positions)}
    parts = {own[total]: each for total, each in view.column_parts.items() if total in own}
    # A total of columns that were not asked for says nothing about those that were.
    totals = [at for at in figures.total_columns if own.keys() >= set(parts.get(at, ()))]
    labels = {at: view.columns[figures.positions[at]].name for at in totals}
    parts = {total: [own[position] for position in each] for total, each in parts.items() if total in labels}
    sums = sum_parts(figures.stated.T, figures.taken.T, figures.is_withheld.T, labels, parts, [0, len(own)])
    cells = _cells(view, sums.places, np.array(figures.positions)[sums.lines])
    return Compared(name, view.source.sheet_key, figures.field, cells, [labels[at] for at in sums.lines.tolist()], sums)


def _cells(view: TableView, records: Indices, positions: Indices) -> list[str]:
    return [cell_name(*place) for place in view.places_of(records, positions)]
