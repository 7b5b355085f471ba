"""Features of cells, rows and columns from the search for sums."""

from typing import NamedTuple

import numpy as np

from cellrole_converters.features.content import Content
from cellrole_converters.features.grid import Grid
from cellrole_converters.features.scales import Bytes, Features, amount, share
from cellrole_converters.features.sums.evidence import SumKind
from cellrole_converters.features.sums.formulas import FORMULA_BITS, are_aggregates, spans
from cellrole_converters.features.sums.matrix import Mask, Matrix, Numbers
from cellrole_converters.features.sums.proposals import best_of_each
from cellrole_converters.features.sums.search import ADDS_UP, LIKELY, Found, SumSearch, count_as_part, search_sheet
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
    """The features that the search for sums gives to every cell, every row and every column."""

    cells: Features
    rows: Features
    columns: Features
    searches: list[SumSearch]  # that the features come from


def strength_byte(bits: Numbers) -> Bytes:
    """Put bits of evidence on the scale of a feature: 6 give 70, 12 give 109, and 48 give 191."""
    return share(bits / (bits + _HALF_SCALE))


LIKELY_BYTE = int(strength_byte(np.array(LIKELY)))
_FORMULA_BYTE = int(strength_byte(np.array(FORMULA_BITS)))


def sum_features(sheet: Sheet, content: Content, grid: Grid) -> SumFeatures:
    """Search the sheet for sums of rows and for sums of columns, and turn what is found into features."""
    searches = [search_sheet(sheet, of_columns=of_columns, studied=(content, grid)) for of_columns in (False, True)]
    (rows, down), (columns, across) = (_along(search, grid) for search in searches)
    cells = {f"{name}_down": values for name, values in down.items()}
    return SumFeatures(cells | {f"{name}_across": values for name, values in across.items()}, rows, columns, searches)


def _along(search: SumSearch, grid: Grid) -> tuple[Features, Features]:
    """Give the features of the rows, or of the columns, and those of their cells."""
    sheet, transposed, counted, matrix, found = search
    row_of, height = (grid.column_of, len(grid.column_starts)) if transposed else (grid.row_of, len(grid.row_starts))
    table = np.zeros((len(_STRENGTHS) + len(_DETAILS), height), np.uint8)
    of_cells, derives = np.zeros(len(sheet), np.uint8), np.zeros(len(sheet), bool)
    if matrix and found:
        totals, kinds, _, _, starts, _, parts = found.candidates
        # A repeated row may be a duplicate record, so it counts only if its indent marks it as a total.
        is_derived = (kinds != SumKind.COPY) | (matrix.indents[totals] < matrix.indents[parts[starts]])
        strengths = strength_byte(found.evidence.strengths)
        table[:, matrix.rows] = np.concatenate(
            [_strengths(matrix, found, is_derived), _details(matrix, found, is_derived)]
        )
        # A cell that was not sampled, or is 0 like its parts, goes with its row.
        of_cells = table[_BEST, row_of] * counted
        cells = matrix.cells[totals]
        of_cells[cells[found.evidence.disagrees & is_derived[:, None]]] = 0
        candidate, column = (found.evidence.agrees & is_derived[:, None]).nonzero()
        np.maximum.at(of_cells, cells[candidate, column], strengths[candidate])
    if len(sheet.references):
        formulas, _, _ = spans(sheet, transposed=transposed)
        derives[formulas] = True
        aggregates = formulas[are_aggregates(sheet, formulas)]
        table[_BEST, row_of[aggregates]] = np.maximum(table[_BEST, row_of[aggregates]], _FORMULA_BYTE)
        of_cells[aggregates] = np.maximum(of_cells[aggregates], _FORMULA_BYTE)
    return dict(zip((*_STRENGTHS, *_DETAILS), table, strict=True)), {
        "sum_strength": of_cells,
        "formula_of_cells": derives,
    }


def _strengths(matrix: Matrix, found: Found, is_derived: Mask) -> Bytes:
    """Give each row's best evidence of each kind, as (_STRENGTHS, rows)."""
    totals, kinds, _, _, _, stops, parts = found.candidates
    bits, lasts = found.evidence.strengths, parts[stops - 1]
    table = np.zeros((len(_STRENGTHS), len(matrix.rows)))
    sorts, is_copy = _STRENGTH_OF_KIND[kinds], kinds == SumKind.COPY
    sorts[is_copy & is_derived] = _AFTER
    sorts[(sorts == _AFTER) & (lasts > totals)] = _BEFORE
    np.maximum.at(table, (sorts, totals), bits)
    # The last part of a parent may as well be what is left of it, as a net income is of a revenue.
    ending = is_copy | (sorts == _BEFORE)
    np.maximum.at(table, (np.where(is_copy, _COPIED, _ENDS_PARTS)[ending], lasts[ending]), bits[ending])
    table[_BEST] = table[:_COPY].max(axis=0)
    return strength_byte(table)


def _details(matrix: Matrix, found: Found, is_derived: Mask) -> Bytes:
    """Say what each row's best sum is like, and of how many likely sums the row is a part, as (_DETAILS, rows)."""
    candidates, evidence, levels = found
    best = is_derived.nonzero()[0]
    best = best[best_of_each(candidates.totals[best], evidence.strengths[best], 1)]
    totals, kinds, _, _, starts, stops, parts = sums = candidates.take(best)
    hits, misses = evidence.agrees[best].sum(axis=1), evidence.disagrees[best].sum(axis=1)
    distances = np.minimum(np.abs(parts[starts] - totals), np.abs(parts[stops - 1] - totals))
    table = np.zeros((len(_DETAILS), len(matrix.rows)), np.uint8)
    table[0, totals] = share(hits / (hits + misses))
    table[1:-1, totals] = amount(np.array([hits, stops - starts, levels[best] + 1, distances]))
    likely = sums.take(ADDS_UP[kinds] & (evidence.strengths[best] >= LIKELY))
    table[-1] = amount(count_as_part(likely, len(matrix.rows)))
    return table
