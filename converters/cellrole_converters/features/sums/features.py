"""Features of cells, rows and columns from the search for sums."""

from typing import NamedTuple

import numpy as np

from cellrole_converters.features.content import Content
from cellrole_converters.features.grid import Grid
from cellrole_converters.features.scales import Bytes, Features, amount, share
from cellrole_converters.features.sums.evidence import SumKind
from cellrole_converters.features.sums.formulas import FORMULA_BITS, are_aggregates, spans
from cellrole_converters.features.sums.matrix import Mask, Matrix, Numbers, counted_cells
from cellrole_converters.features.sums.proposals import best_of_each
from cellrole_converters.features.sums.search import FEWEST_ROWS, LIKELY, count_as_part, search
from cellrole_converters.sheet import Sheet

_HALF_SCALE = 16.0  # bits
_STRENGTHS = (
    *("sum_after_parts", "sum_before_parts", "difference_strength", "average_strength", "copy_strength"),
    *("ends_parts", "copied_strength", "sum_strength"),
)
_AFTER, _BEFORE, _DIFFERENCE, _AVERAGE, _COPY, _ENDS_PARTS, _COPIED, _BEST = range(len(_STRENGTHS))
_STRENGTH_OF_KIND = np.array([_AFTER, _DIFFERENCE, _AVERAGE, _COPY])
_DETAILS = ("sum_agreement", "sum_agreeing", "sum_parts", "sum_level", "sum_distance", "part_of_sums")


class SumFeatures(NamedTuple):
    cells: Features
    rows: Features
    columns: Features


def strength_byte(bits: Numbers) -> Bytes:
    """Bits as a feature: 6 give 70, 12 give 109, and 48 give 191."""
    return share(bits / (bits + _HALF_SCALE))


LIKELY_BYTE = int(strength_byte(np.array(LIKELY)))


def sum_features(sheet: Sheet, content: Content, grid: Grid) -> SumFeatures:
    counted = counted_cells(content, grid)
    rows, down = _along(sheet, content, grid, counted, transposed=False)
    columns, across = _along(sheet, content, grid, counted, transposed=True)
    cells = {f"{name}_down": values for name, values in down.items()}
    return SumFeatures(cells | {f"{name}_across": values for name, values in across.items()}, rows, columns)


def _along(sheet: Sheet, content: Content, grid: Grid, counted: Mask, *, transposed: bool) -> tuple[Features, Features]:
    """The features of the rows, or of the columns if `transposed`, and those of their cells."""
    row_of, height = (grid.column_of, len(grid.column_starts)) if transposed else (grid.row_of, len(grid.row_starts))
    strengths, details = np.zeros((len(_STRENGTHS), height)), np.zeros((len(_DETAILS), height), np.uint8)
    of_cells, derives = np.zeros(len(sheet), np.uint8), np.zeros(len(sheet), bool)
    matrix = Matrix.of(sheet, content, grid, counted, transposed=transposed) if counted.any() else None
    if matrix and len(matrix.rows) >= FEWEST_ROWS:
        candidates, evidence, levels = search(matrix)
        totals, kinds, _, starts, stops, parts = candidates
        if len(totals):
            rows, firsts, lasts = matrix.rows[totals], parts[starts], parts[stops - 1]
            is_sum = kinds == SumKind.SUM
            leads = is_sum & (lasts > totals)
            np.maximum.at(strengths, (np.where(leads, _BEFORE, _STRENGTH_OF_KIND[kinds]), rows), evidence.strengths)
            # The last part of a parent may as well be what is left of it, as a net income is of a revenue.
            np.maximum.at(strengths[_ENDS_PARTS], matrix.rows[lasts[leads]], evidence.strengths[leads])
            strengths[_COPIED, matrix.rows[:-1]] = strengths[_COPY, matrix.rows[1:]]
            strengths[_BEST] = strengths[:_COPY].max(axis=0)

            real = (kinds != SumKind.COPY).nonzero()[0]
            best = real[best_of_each(totals[real], evidence.strengths[real], 1)]
            hits, misses = evidence.agrees[best].sum(axis=1), evidence.disagrees[best].sum(axis=1)
            distances = np.minimum(np.abs(firsts - totals), np.abs(lasts - totals))[best]
            counts = amount(np.array([hits, (stops - starts)[best], levels[best] + 1, distances]))
            details[0, rows[best]], details[1:-1, rows[best]] = share(hits / (hits + misses)), counts
            likely = candidates.take(best[is_sum[best] & (evidence.strengths[best] >= LIKELY)])
            details[-1, matrix.rows] = amount(count_as_part(likely, len(matrix.rows)).astype(np.intp))

            # A cell that was not sampled, or is 0 like its parts, goes with its row.
            of_cells = strength_byte(strengths[_BEST])[row_of] * counted
            cells = matrix.cells[totals[real]]
            of_cells[cells[evidence.disagrees[real]]] = 0
            candidate, column = evidence.agrees[real].nonzero()
            np.maximum.at(of_cells, cells[candidate, column], strength_byte(evidence.strengths[real])[candidate])
    if len(sheet.references):
        formulas, _, _ = spans(sheet, transposed=transposed)
        derives[formulas] = True
        aggregates = formulas[are_aggregates(sheet, formulas)]
        strengths[_BEST, row_of[aggregates]] = np.maximum(strengths[_BEST, row_of[aggregates]], FORMULA_BITS)
        of_cells[aggregates] = np.maximum(of_cells[aggregates], strength_byte(np.array(FORMULA_BITS)))
    features: Features = dict(zip((*_STRENGTHS, *_DETAILS), (*strength_byte(strengths), *details), strict=True))
    return features, {"sum_strength": of_cells, "formula_of_cells": derives}
