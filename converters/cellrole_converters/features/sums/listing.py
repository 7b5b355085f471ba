"""Lists the sums of one table."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cellrole_converters.features.sums.evidence import SumKind
from cellrole_converters.features.sums.formulas import FORMULA_BITS, are_aggregates, spans
from cellrole_converters.features.sums.matrix import Mask
from cellrole_converters.features.sums.proposals import best_of_each
from cellrole_converters.features.sums.search import SumSearch, merits, search_sheet
from cellrole_converters.ranges import Box
from cellrole_converters.sheet import Coordinates, Indices, Sheet


class Sum(NamedTuple):
    """A row that follows from other rows, or a column from other columns. Both are numbered as in the sheet."""

    of_columns: bool
    total: int
    parts: tuple[int, ...]  # ascending, but for a difference; a subtotal stands for its own parts
    kind: SumKind
    strength: float  # bits; compare with BEYOND_CHANCE
    disagreeing: tuple[int, ...] = ()  # the total's cells that do not add up, by column (or by row, if `of_columns`)


def find_sums(sheet: Sheet, box: Box, *, of_columns: bool, earlier: Sequence[SumSearch] = ()) -> list[Sum]:
    """List the best explanation of each row in `box` that has any, however weak, or of each column, in order.

    Arithmetic cannot tell a parent of two parts from a difference: where A = B + C, both that and C = A - B are
    listed. A large table is checked in a sample of its cells, so `disagreeing` may be incomplete. The `earlier`
    searches of the whole sheet save a new one, where they can.
    """
    cells = sheet.cells_in(box)
    if not len(cells):
        return []
    table = sheet.only(cells)
    search = next((each for each in earlier if each.of_columns == of_columns and _serves(each, box, cells)), None)
    search = search or search_sheet(table, of_columns=of_columns)
    if not search.matrix:
        return []
    rows = search.matrix.coordinates
    is_inside = _crosses(rows, box, of_columns)
    found = {one.total: one for one in _by_arithmetic(search, is_inside)}
    for written in _by_formula(table, rows[is_inside], of_columns):
        found[written.total] = _reconciled(written, found.get(written.total))
    return _with_subtotals(found)


def _serves(search: SumSearch, box: Box, cells: Indices) -> bool:
    """Tell whether a search of the whole sheet saw the table's rows as a search of the table would.

    No other numbers may lie in those rows, and other rows must not have crowded its columns out of a sample.
    """
    if not search.matrix:
        return True
    rows = (search.sheet.columns if search.of_columns else search.sheet.rows)[search.counted]
    own = np.count_nonzero(search.counted[cells])
    is_whole = np.count_nonzero(search.matrix.cells >= 0) == len(rows)
    return bool(own == len(rows) or (is_whole and own == _crosses(rows, box, search.of_columns).sum()))


def _crosses(rows: Coordinates | Indices, box: Box, of_columns: bool) -> Mask:
    start, stop = (box.left, box.right) if of_columns else (box.top, box.bottom)
    return np.asarray((start <= rows) & (rows < stop))


def _reconciled(written: Sum, computed: Sum | None) -> Sum:
    """Choose between a formula's sum and the one found by arithmetic.

    Arithmetic knows the kind and checks every column, so it stands if the formula bears it out or it is stronger.
    """
    if computed is None or computed.kind == SumKind.COPY:
        return written
    if computed.strength > written.strength:
        return computed
    return computed._replace(strength=written.strength) if set(computed.parts) <= set(written.parts) else written


def _by_arithmetic(search: SumSearch, is_inside: Mask) -> Iterator[Sum]:
    """Give the sums that keep within the marked rows of the matrix."""
    sheet, of_columns, _, matrix, found = search
    if not (matrix and found):
        return
    (totals, kinds, _, _, starts, stops, parts), evidence, _ = found
    rows, across = matrix.coordinates, sheet.rows if of_columns else sheet.columns
    inside = (is_inside[totals] & is_inside[parts[starts]] & is_inside[parts[stops - 1]]).nonzero()[0]
    for best in inside[best_of_each(totals[inside], merits(kinds, evidence.strengths)[inside], 1)].tolist():
        yield Sum(
            of_columns,
            int(rows[totals[best]]),
            tuple(rows[parts[starts[best] : stops[best]]].tolist()),
            SumKind(kinds[best]),
            float(evidence.strengths[best]),
            tuple(across[matrix.cells[totals[best], evidence.disagrees[best]]].tolist()),
        )


def _by_formula(table: Sheet, rows: Indices, transposed: bool) -> Iterator[Sum]:
    """Give what the first aggregate formula of each row refers to, among the `rows` that hold a number."""
    cells, tops, bottoms = spans(table, transposed=transposed)
    totals = (table.columns if transposed else table.rows)[cells]
    first_cells = np.full(totals.max(initial=0) + 1, len(table))
    aggregates = are_aggregates(table, cells)
    np.minimum.at(first_cells, totals[aggregates], cells[aggregates])
    chosen = cells == first_cells[totals]
    parts: defaultdict[int, set[int]] = defaultdict(set)
    starts, stops = rows.searchsorted([tops[chosen], bottoms[chosen]])
    for total, start, stop in zip(totals[chosen].tolist(), starts, stops, strict=True):
        parts[total].update(rows[start:stop].tolist())
    for total, referred in parts.items():
        if referred - {total}:
            yield Sum(transposed, total, tuple(sorted(referred - {total})), SumKind.FORMULA, FORMULA_BITS)


def _with_subtotals(found: dict[int, Sum]) -> list[Sum]:
    """Let each subtotal that lies within a sum stand for its parts there."""
    settled: dict[int, Sum] = {}
    adding = (one for one in found.values() if one.kind == SumKind.SUM)
    by_first_part: defaultdict[int, list[Sum]] = defaultdict(list)
    for outer in sorted(adding, key=lambda one: max(one.total, *one.parts) - min(one.total, *one.parts)):
        parts, waiting = set(outer.parts), list(outer.parts)
        low, high = min(outer.total, outer.parts[0] - 1), max(outer.total, outer.parts[-1] + 1)
        while waiting:
            for inner in by_first_part.get(waiting.pop(), ()):
                if low <= inner.total <= high and inner.total not in parts and parts > set(inner.parts):
                    parts = parts.difference(inner.parts) | {inner.total}
                    waiting.append(inner.total)
        settled[outer.total] = outer._replace(parts=tuple(sorted(parts)))
        by_first_part[min(parts)].append(settled[outer.total])
    return [settled.get(total, found[total]) for total in sorted(found)]
