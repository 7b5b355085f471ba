"""Holding each total that a sheet states against the sum of the rows that came out of it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import groupby, permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.datasets.sheets import Mask, TableView
from cellrole_converters.features.words import TOTAL, topics_of
from cellrole_converters.ranges import cell_name
from cellrole_converters.tables.table import NUMERIC

Floats = NDArray[np.float64]

_MOST_SCOPES = 100  # totals on each side, back to which a total may reach
_MOST_TERMS = 4  # of the totals before it, of which a total may be the difference
_FLOAT_ERROR = 1e-9  # of the figures' size
_MOST_DECIMALS = 6
_LARGEST_ROUNDING = 0.02  # of a total
_FEWEST_ROUNDED, _LEAST_ROUNDED = 3, 0.1  # near misses, and their share of a field's totals, that show it to be rounded
_MOST_INTERLEAVED = 0.6  # the share of the rows between its first and last part, if a total sums only every other one


class Verdict(StrEnum):
    """How a total compares with the rows. Users see the values, so they never change."""

    AGREES = "agrees"
    ROUNDED = "rounded"  # it differs as little as rounding explains, and so do many others
    DIFFERS = "differs"


class Check(NamedTuple):
    """One stated total, as checks.csv lists it."""

    table: str
    file: str
    sheet: str
    cell: str
    label: str
    field: str
    stated: float
    sum: float
    rows: int
    difference: float
    verdict: Verdict

    def spelled(self) -> tuple[object, ...]:
        """Give its row of checks.csv, with whole numbers as such."""
        return tuple(int(each) if isinstance(each, float) and each.is_integer() else each for each in self)


class Figures(NamedTuple):
    """The columns of a table that one field's numbers come from, with their totals. Arrays are (n_records, n_columns)."""

    field: str
    positions: list[int]
    stated: Floats  # NaN for no value
    taken: Floats  # what came out, and NaN elsewhere
    is_withheld: Mask  # or else left out on purpose
    total_columns: Sequence[int] = ()  # among these columns

    @classmethod
    def of_whole(cls, table: TableView) -> list["Figures"]:
        """Give each column of numbers, for a data set that has all the table's records."""
        return [
            cls(
                column.name,
                [at],
                column.values[:, None],
                np.where(table.is_total, np.nan, column.values)[:, None],
                marked_cells(table, [at]),
            )
            for at, column in enumerate(table.columns)
            if at >= table.first_measure and column.type in NUMERIC
        ]


class Compared(NamedTuple):
    """A check whose verdict may still change, once the other totals of its field are known."""

    check: Check
    may_be_average: bool


class Tally:
    """Counts each field's verdicts, which tell whether it adds up at all and whether it is rounded."""

    def __init__(self) -> None:
        self._counts = defaultdict[str, Counter[Verdict]](Counter)

    def add(self, compared: Iterable[Compared]) -> None:
        """Count some totals."""
        for check, _ in compared:
            self._counts[check.field][check.verdict] += 1

    def settled(self, compared: Iterable[Compared]) -> Iterator[Check]:
        """Give the final checks. The average below a column of prices is none."""
        for check, may_be_average in compared:
            counts = self._counts[check.field]
            if check.verdict == Verdict.ROUNDED:
                is_usual = counts[Verdict.ROUNDED] >= max(_FEWEST_ROUNDED, _LEAST_ROUNDED * counts.total())
                yield check if is_usual else check._replace(verdict=Verdict.DIFFERS)
            elif not (may_be_average and 2 * counts[Verdict.DIFFERS] > counts.total()):
                yield check


def compare_totals(tables: Iterable[tuple[str, TableView, list[Figures]]]) -> list[Compared]:
    """Compare the totals of one sheet's named tables. A total may reach back into like tables, as on earlier pages."""
    compared = []
    for _, run in groupby(tables, lambda each: (each[1].names, [figures.positions for figures in each[2]])):
        names, views, figures = zip(*run, strict=True)
        if figures[0] and any(view.is_total.any() for view in views):
            compared += _of_total_rows(names, views, figures)
        for name, view, own in zip(names, views, figures, strict=True):
            compared += (each for field in own if field.total_columns for each in _of_total_columns(name, view, field))
    return compared


def _of_total_rows(
    names: Sequence[str], views: Sequence[TableView], figures: Sequence[list[Figures]]
) -> Iterator[Compared]:
    stated = np.vstack([np.hstack([field.stated for field in own]) for own in figures])
    taken = np.vstack([np.hstack([field.taken for field in own]) for own in figures])
    columns = [(field.field, position) for field in figures[0] for position in field.positions]
    starts = np.cumsum([0, *map(len, views)]).tolist()
    totals, parts, labels = {}, {}, {}
    for number, (view, start) in enumerate(zip(views, starts, strict=False)):
        parts |= {start + total: [start + each for each in own] for total, own in view.row_parts.items()}
        for record, label in view.total_labels.items():
            totals[start + record], labels[start + record] = (number, record), label
    is_withheld = np.vstack([np.hstack([field.is_withheld for field in own]) for own in figures])
    for total, at, *outcome in _compare(stated, taken, is_withheld, labels, parts, starts):
        (number, record), (field, position) = totals[total], columns[at]
        (place,) = views[number].places_of(np.array([record]), np.array([position]))
        yield _compared(names[number], views[number], place, labels[total], field, *outcome)


def _of_total_columns(name: str, view: TableView, figures: Figures) -> Iterator[Compared]:
    own = {position: at for at, position in enumerate(figures.positions)}
    labels = {at: view.columns[figures.positions[at]].name for at in figures.total_columns}
    parts = {own[total]: each for total, each in view.column_parts.items() if total in own}
    # A total of columns that were not asked for says nothing about those that were.
    labels = {at: label for at, label in labels.items() if own.keys() >= set(parts.get(at, ()))}
    parts = {total: [own[position] for position in each] for total, each in parts.items() if total in labels}
    found = list(_compare(figures.stated.T, figures.taken.T, figures.is_withheld.T, labels, parts, [0, len(own)]))
    records, positions = (np.array(each, np.intp) for each in ([one[1] for one in found], [one[0] for one in found]))
    places = view.places_of(records, np.array(figures.positions)[positions])
    for (total, _, *outcome), place in zip(found, places, strict=True):
        yield _compared(name, view, place, labels[total], figures.field, *outcome)


def _compared(
    name: str,
    view: TableView,
    place: tuple[int, int],
    label: str,
    field: str,
    stated: float,
    summed: float,
    count: int,
    verdict: Verdict,
    may_be_average: bool,
) -> Compared:
    stated, summed = round(stated, _MOST_DECIMALS), round(summed, _MOST_DECIMALS)
    difference = 0.0 if verdict == Verdict.AGREES else round(summed - stated, _MOST_DECIMALS)
    check = Check(
        name, *view.source.sheet_key, cell_name(*place), label, field, stated, summed, count, difference, verdict
    )
    return Compared(check, may_be_average)


def marked_cells(view: TableView, positions: list[int]) -> Mask:
    """Tell which cells of these columns say more than their value, as the sign for a withheld one does."""
    is_marked = np.zeros((len(view), len(positions)), bool)
    for at, position in enumerate(positions):
        is_marked[list(view.columns[position].marked), at] = True
    return is_marked


def _compare(
    stated: Floats,
    taken: Floats,
    is_marked: Mask,
    labels: dict[int, str],
    parts: dict[int, list[int]],
    bounds: list[int],
) -> Iterator[tuple[int, int, float, float, int, Verdict, bool]]:
    """Compare the lines that `labels` names with those that they sum. A line is a row of the arrays.

    Give the line, the position along it, both figures, the count, the verdict, and whether it may be an average.
    """
    is_taken = ~np.isnan(taken)
    sums, counts = (np.insert(each.cumsum(axis=0), 0, 0, axis=0) for each in (np.nan_to_num(taken), is_taken))
    tolerance, is_used = _FLOAT_ERROR * np.nansum(np.abs(taken), axis=0), is_taken.any(axis=0)
    edges = np.unique([*bounds, *labels, *(total + 1 for total in labels)])
    earlier: list[int] = []
    follows_other = False  # the line before is derived, but no sum: a tax or a discount, say
    for total in sorted(labels):
        figures, leaves = np.where(is_used, stated[total], np.nan), _leaves(total, parts)
        scopes = _scopes(total, edges, leaves, counts)
        agreeing = (np.abs(sums[scopes[:, 1]] - sums[scopes[:, 0]] - figures) <= tolerance).sum(axis=1)
        is_sum = bool(agreeing.any())
        if len(scopes) and not is_sum:
            is_other = (follows_other and total - 1 in labels) or _is_difference(figures, stated[earlier], tolerance)
            is_sum = not is_other and (
                (total in parts and total - 1 not in labels) or bool(topics_of(labels[total])[0] & TOTAL)
            )
        earlier, follows_other = [*earlier[1 - _MOST_TERMS :], total], not is_sum
        if not is_sum:
            continue
        if agreeing.max() == is_used.sum():
            scope: slice | list[int] = slice(*scopes[agreeing.argmax()])
        else:
            scope = _likeliest_scope(figures, scopes, agreeing, sums, leaves)
        yield from ((total, *each) for each in _verdicts(figures, taken[scope], is_marked[scope], tolerance))


def _leaves(total: int, parts: dict[int, list[int]]) -> list[int]:
    """List the lines that a total is known to sum, through any subtotals."""
    leaves, waiting, met = [], [total] * (total in parts), {total}
    while waiting:
        for part in set(parts[waiting.pop()]) - met:
            met.add(part)
            (waiting if part in parts else leaves).append(part)
    return sorted(leaves)


def _scopes(total: int, edges: NDArray[np.intp], leaves: list[int], counts: NDArray[np.intp]) -> NDArray[np.intp]:
    """List the stretches of lines that a total may sum, as (n, 2), the likeliest first.

    A stretch holds all that came out between its ends, so that a subtotal which passed for a record is counted twice.
    """
    at = int(edges.searchsorted(total))
    above = [(start, total) for start in (*edges[:at][::-1][:_MOST_SCOPES], 0)]
    below = [(total, stop) for stop in (*edges[at + 2 :][:_MOST_SCOPES], edges[-1])]
    known = [(min(leaves[0], total), max(leaves[-1] + 1, total))] if leaves else []
    scopes = np.array([*known, *above, *below, (0, edges[-1])])
    has_rows: Mask = (counts[scopes[:, 1]] > counts[scopes[:, 0]]).any(axis=1)
    return scopes[has_rows]


def _likeliest_scope(
    figures: Floats, scopes: NDArray[np.intp], agreeing: NDArray[np.intp], sums: Floats, leaves: list[int]
) -> slice | list[int]:
    """Choose the lines of a total that does not agree throughout: those that agree most often, or come nearest."""
    if leaves and len(leaves) <= _MOST_INTERLEAVED * (leaves[-1] + 1 - leaves[0]) and not agreeing.any():
        return leaves
    gaps = np.nansum(np.abs(sums[scopes[:, 1]] - sums[scopes[:, 0]] - figures), axis=1)
    return slice(*scopes[np.lexsort((gaps, -agreeing))[0]])


def _is_difference(figures: Floats, earlier: Floats, tolerance: Floats) -> bool:
    pairs = permutations(earlier, 2)
    return any(((np.abs(one - other - figures) <= tolerance) & (other != 0)).any() for one, other in pairs)


def _verdicts(
    figures: Floats, taken: Floats, is_marked: Mask, tolerance: Floats
) -> Iterator[tuple[int, float, float, int, Verdict, bool]]:
    """A total is passed over if it differs and a part of it is withheld, since that part may be of any size."""
    is_taken = ~np.isnan(taken)
    summed, counts = np.nansum(taken, axis=0), is_taken.sum(axis=0)
    agrees = (np.abs(summed - figures) <= tolerance).tolist()
    outcomes = list(zip(figures.tolist(), summed.tolist(), counts.tolist(), strict=True))
    for at in np.flatnonzero(~np.isnan(figures)).tolist():
        stated, total, count = outcomes[at]
        if agrees[at]:
            yield at, stated, total, count, Verdict.AGREES, False
        elif not (is_marked[:, at] & ~is_taken[:, at]).any():
            own = taken[is_taken[:, at], at]
            places = next((n for n in range(_MOST_DECIMALS) if np.allclose(own, own.round(n), rtol=0)), _MOST_DECIMALS)
            step = 1.0 if stated.is_integer() else 10.0**-places
            is_near = abs(total - stated) <= min(step * (count + 1) / 2, max(step, _LARGEST_ROUNDING * abs(stated)))
            may_be_average = not count or own.min() <= stated <= own.max()
            yield at, stated, total, count, Verdict.ROUNDED if is_near else Verdict.DIFFERS, bool(may_be_average)
