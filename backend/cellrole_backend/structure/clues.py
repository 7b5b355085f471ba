"""The clues that a table's confidence is worked out from: the close calls that were made in reading it."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.evidence import Evidence
from cellrole_backend.structure.boxes import CellRegion
from cellrole_backend.structure.grid import Mask
from cellrole_converters.ranges import Box
from cellrole_converters.sheet import Coordinates, Indices, Sheet
from cellrole_converters.structure import Structure

NEAR = 3  # a cell within this many rows or columns of a box is its neighbour
_LEAST_PROBABILITY = 1e-4  # it keeps log odds finite
_MARKED_SHARE = 0.5  # a row has a role if more than this share of its cells have it


class ModelReading(NamedTuple):
    """A sheet's Structure, with what it was read from."""

    sheet: Sheet
    structure: Structure
    evidence: Evidence
    regions: Mapping[Box, CellRegion]  # of the boxes that no person drew


class BoxClues(NamedTuple):
    """What speaks against a table's box."""

    weakest_side: float  # the log odds that the table does not end at one of the box's sides
    likeliest_seam: float  # the log odds that another table begins within the box
    weakest_border: float  # the log odds that the cells of its first or last row or column are misplaced
    likeliest_neighbour: float  # the probability that a cell in or near the box, which no table holds, belongs in one
    has_other_tables: bool


class RowClues(NamedTuple):
    """What speaks against the rows that were given one role, which is header or derived."""

    likeliest_missed: float  # the log odds that another row has the role, beyond what is usual in the table
    weakest_marked: float  # the probability that the cells of one of those rows are misjudged


class Clues(NamedTuple):
    """All the clues to one table. None stands for a part that people have settled."""

    box: BoxClues | None
    header: RowClues | None
    totals: RowClues | None


class _Belief(NamedTuple):
    """Whether each cell was given one of some roles, and how probable those are. People are certain."""

    is_marked: Mask
    probability: NDArray[np.float32]

    @classmethod
    def of(cls, reading: ModelReading, roles: Mask) -> Self:
        is_marked, evidence = roles[reading.structure.roles], reading.evidence
        probability = (evidence.probabilities @ roles)[evidence.group_of]
        return cls(is_marked, np.where(reading.structure.is_labelled, is_marked, probability))


def gather_clues(reading: ModelReading) -> Iterator[Clues]:
    """Give the clues for each table of the Structure."""
    sheet, tables, role_set = reading.sheet, reading.structure.tables, reading.structure.role_set
    bases = np.array(role_set.bases)
    header, derived = (_Belief.of(reading, bases == base) for base in ("header", "derived"))
    in_table = _Belief.of(reading, role_set.in_tables)
    left_out = in_table.probability * ~reading.structure.is_labelled
    for table in tables:
        left_out[table.cells] = 0
    for table in tables:
        cells = sheet.cells_in(table.box)
        box = _box_clues(reading, table.box, cells, in_table, left_out) if table.box in reading.regions else None
        if reading.structure.is_labelled[table.cells].all():
            yield Clues(box, None, None)
        else:
            rows = (sheet.columns if table.is_transposed else sheet.rows)[cells]
            yield Clues(box, _row_clues(rows, cells, header), _row_clues(rows, cells, derived))


def means_by(positions: Coordinates, *values: NDArray[Any]) -> list[NDArray[np.float64]]:
    """Give the mean of each array in each of the rows, or columns, that occur in `positions`.

    All arrays have one entry for each cell. Each result has one for each distinct position, ascending.
    """
    offsets = positions - positions.min()
    counts = np.bincount(offsets)
    used = counts.nonzero()[0]
    return [np.bincount(offsets, each)[used] / counts[used] for each in values]


def _box_clues(
    reading: ModelReading, box: Box, cells: Indices, in_table: _Belief, left_out: NDArray[np.float32]
) -> BoxClues:
    sheet, region = reading.sheet, reading.regions[box]
    errors = np.abs(in_table.probability[cells] - in_table.is_marked[cells])
    (by_row,), (by_column,) = means_by(sheet.rows[cells], errors), means_by(sheet.columns[cells], errors)
    near = sheet.cells_in(Box(box.top - NEAR, box.left - NEAR, box.bottom + NEAR, box.right + NEAR))
    return BoxClues(
        weakest_side=-min(region.side_odds),
        likeliest_seam=region.seam_odds,
        weakest_border=_log_odds(max(by_row[0], by_row[-1], by_column[0], by_column[-1])),
        likeliest_neighbour=float(left_out[near].max()),
        has_other_tables=len(reading.structure.tables) > 1,
    )


def _row_clues(rows: Coordinates, cells: Indices, belief: _Belief) -> RowClues:
    is_marked, probability = belief.is_marked[cells], belief.probability[cells]
    marked, probabilities, errors = means_by(rows, is_marked, probability, np.abs(probability - is_marked))
    # Smoothing lends each row some of its neighbours' role, and a column of totals adds to all rows alike.
    others = np.sort(probabilities[marked <= _MARKED_SHARE])
    excess = others[-1] - others[(len(others) - 1) // 2] if len(others) else 0
    return RowClues(_log_odds(excess), float(errors[marked > _MARKED_SHARE].max(initial=0)))


def _log_odds(probability: float) -> float:
    probability = min(max(probability, _LEAST_PROBABILITY), 1 - _LEAST_PROBABILITY)
    return math.log(probability / (1 - probability))
