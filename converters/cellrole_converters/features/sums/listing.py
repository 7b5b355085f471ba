"""The sums of one table, as a list."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cellrole_converters.features.content import Content
from cellrole_converters.features.grid import Grid
from cellrole_converters.features.sums.evidence import SumKind
from cellrole_converters.features.sums.formulas import FORMULA_BITS, are_aggregates, spans
from cellrole_converters.features.sums.matrix import Matrix, counted_cells
from cellrole_converters.features.sums.proposals import best_of_each
from cellrole_converters.features.sums.search import merits, search
from cellrole_converters.ranges import Box
from cellrole_converters.sheet import Indices, Sheet


class Sum(NamedTuple):
    """A row that follows from other rows, or a column from other columns. Both are numbered as in the sheet."""

    of_columns: bool
    total: int
    parts: tuple[int, ...]  # ascending, but for a difference; a subtotal stands for its own parts
    kind: SumKind
    strength: float  # bits; compare with BEYOND_CHANCE
    disagreeing: tuple[int, ...] = ()  # the total's cells that do not add up, by column (or by row, if `of_columns`)


def find_sums(sheet: Sheet, box: Box) -> list[Sum]:
    """The best explanation of each row and column in `box` that has any, however weak. Rows come first, in order.

    Arithmetic cannot tell a parent of two parts from a difference: where A = B + C, both that and C = A - B are
    listed. A large table is checked in a sample of its cells, so `disagreeing` may be incomplete.
    """
    table = _cropped(sheet, sheet.cells_in(box))
    if not len(table):
        return []
    content, grid = Content.of(table), Grid.of(table)
    counted = counted_cells(content, grid)
    if not counted.any():
        return []
    sums: list[Sum] = []
    for transposed in (False, True):
        matrix = Matrix.of(table, content, grid, counted, transposed=transposed)
        numbering = table.columns[grid.by_column[grid.column_starts]] if transposed else table.rows[grid.row_starts]
        rows = numbering[matrix.rows].astype(np.intp)
        found = {one.total: one for one in _by_arithmetic(table, matrix, rows, transposed)}
        for written in _by_formula(table, rows, transposed):
            found[written.total] = _reconciled(written, found.get(written.total))
        sums += _with_subtotals(found)
    return sums


def _reconciled(written: Sum, computed: Sum | None) -> Sum:
    """Arithmetic knows the kind and checks every column, so it stands if the formula bears it out or it is stronger."""
    if computed is None or computed.kind == SumKind.COPY:
        return written
    if computed.strength > written.strength:
        return computed
    return computed._replace(strength=written.strength) if set(computed.parts) <= set(written.parts) else written


def _cropped(sheet: Sheet, cells: Indices) -> Sheet:
    references = sheet.references[np.isin(sheet.references[:, 0], cells)]
    references[:, 0] = cells.searchsorted(references[:, 0])
    fields = ("rows", "columns", "texts", "kinds", "numbers", "flags", "style_ids")
    return replace(sheet, references=references, **{name: getattr(sheet, name)[cells] for name in fields})


def _by_arithmetic(table: Sheet, matrix: Matrix, rows: Indices, transposed: bool) -> Iterator[Sum]:
    if not (found := search(matrix)):
        return
    (totals, kinds, _, _, starts, stops, parts), evidence, _ = found
    across = table.rows if transposed else table.columns
    for best in best_of_each(totals, merits(kinds, evidence.strengths), 1).tolist():
        yield Sum(
            transposed,
            int(rows[totals[best]]),
            tuple(rows[parts[starts[best] : stops[best]]].tolist()),
            SumKind(kinds[best]),
            float(evidence.strengths[best]),
            tuple(across[matrix.cells[totals[best], evidence.disagrees[best]]].tolist()),
        )


def _by_formula(table: Sheet, rows: Indices, transposed: bool) -> Iterator[Sum]:
    """What the first aggregate formula of each row refers to, among the `rows` that hold a number."""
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
