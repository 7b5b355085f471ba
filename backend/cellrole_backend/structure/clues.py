"""The clues that a table's confidence is worked out from: the close calls that were made in reading it."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.evidence import Evidence
from cellrole_backend.structure.boxes import ChosenBox
from cellrole_converters.ranges import Box
from cellrole_converters.sheet import Coordinates, Indices, Sheet
from cellrole_converters.structure import Structure

_LEAST_PROBABILITY = 1e-3  # it keeps log odds finite

TableClues: TypeAlias = dict[str, dict[str, float]]  # by name, for each part of a table that people have not settled


class ModelReading(NamedTuple):
    """A sheet's Structure, with what it was read from."""

    sheet: Sheet
    structure: Structure
    evidence: Evidence  # in which people's labels are certain
    chosen: Mapping[Box, ChosenBox]  # the boxes that no person drew


def gather_clues(reading: ModelReading) -> Iterator[TableClues]:
    """Give the clues for each table of the Structure."""
    structure = reading.structure
    for table in structure.tables:
        clues: TableClues = {}
        if chosen := reading.chosen.get(table.box):
            clues["box"] = {"odds": chosen.odds, "rival_odds": chosen.rival_odds}
        if not structure.is_labelled[table.cells].all():
            cells = reading.sheet.cells_in(table.box)
            clues["header"], clues["totals"] = (_line_clues(reading, cells, base) for base in ("header", "derived"))
        yield clues


def means_by(positions: Coordinates, values: NDArray[Any]) -> NDArray[np.float64]:
    """Give the mean of the cells' values in each of the rows, or columns, that occur in `positions`, ascending."""
    offsets = positions - positions.min()
    counts = np.bincount(offsets)
    return np.asarray(np.bincount(offsets, values)[counts > 0] / counts[counts > 0])


def _line_clues(reading: ModelReading, cells: Indices, base: str) -> dict[str, float]:
    """Say how far the model is from sure which rows and columns have this role."""
    structure, evidence, sheet = reading.structure, reading.evidence, reading.sheet
    has_base = np.array(structure.role_set.bases) == base
    is_marked = has_base[structure.roles[cells]]
    probability = (evidence.probabilities @ has_base)[evidence.group_of[cells]]
    errors = np.abs(probability - is_marked) * ~structure.is_labelled[cells]
    rows, columns = means_by(sheet.rows[cells], errors), means_by(sheet.columns[cells], errors)
    return {
        "worst_row": _log_odds(rows.max()),
        "worst_column": _log_odds(columns.max()),
        "all_rows": math.log1p(rows.sum()),
        "is_absent": float(not is_marked.any()),
    }


def _log_odds(probability: float) -> float:
    probability = min(max(probability, _LEAST_PROBABILITY), 1 - _LEAST_PROBABILITY)
    return math.log(probability / (1 - probability))
