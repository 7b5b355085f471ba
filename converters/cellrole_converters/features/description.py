"""Describes a sheet for the default model, as a table of features with one row for each group of like cells."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from cellrole_converters.features.cells import cell_features
from cellrole_converters.features.columns import column_features
from cellrole_converters.features.groups import group_cells
from cellrole_converters.features.guess import guess_roles
from cellrole_converters.features.marks import MarkedCells
from cellrole_converters.features.rows import row_features
from cellrole_converters.features.scales import Bytes, Features
from cellrole_converters.features.sums import SumSearch
from cellrole_converters.roles import DEFAULT_NAMES
from cellrole_converters.sheet import Indices, Kind, Sheet

_TRUE = 255  # as a feature


@dataclass(frozen=True, eq=False)
class Description:
    """What the default model knows of a sheet. Unless noted, an array has one entry for each group of like cells."""

    names: tuple[str, ...]
    features: Bytes  # (groups, names); the first are one for each role that may be guessed
    guesses: Indices  # a default role, by rule of thumb
    families: Indices  # words, numbers or times
    rows: Indices  # among those that are not empty
    columns: Indices
    examples: Indices  # the cell that stands for the group
    group_of: Indices  # for each cell
    searches: list[SumSearch]  # for sums, among the rows and among the columns


class FeatureTable(NamedTuple):
    """The features of some cells, with their names."""

    names: tuple[str, ...]
    features: Bytes  # (cells, names)
    guesses: Indices  # each cell's default role, by rule of thumb


def describe(sheet: Sheet) -> Description:
    """Group the cells of a sheet that is not empty, and give the features of each group."""
    cells = MarkedCells.of(sheet)
    rows = row_features(cells)
    columns = column_features(cells, rows)
    group_of, examples = group_cells(cells, rows, columns)
    table = feature_table(cells, rows, columns, examples)
    return Description(
        names=table.names,
        features=table.features,
        guesses=table.guesses,
        families=cells.families[examples],
        rows=cells.grid.row_of[examples],
        columns=cells.grid.column_of[examples],
        examples=examples,
        group_of=group_of,
        searches=cells.sums.searches,
    )


def feature_table(cells: MarkedCells, rows: Features, columns: Features, chosen: Indices) -> FeatureTable:
    """Gather every feature of the chosen cells: their own, their rows' and their columns'."""
    own = cell_features(cells, chosen)
    names, position_of = _names_of(tuple(own), tuple(rows), tuple(columns))
    table = np.concatenate(
        [
            np.zeros((len(DEFAULT_NAMES), len(chosen)), np.uint8),  # for the guesses, which need the rest
            _as_bytes(own),
            _as_bytes(rows).take(cells.grid.row_of[chosen], axis=1),
            _as_bytes(columns).take(cells.grid.column_of[chosen], axis=1),
        ]
    )
    guesses = guess_roles(lambda name: table[position_of[name]])
    table[guesses, np.arange(len(chosen))] = _TRUE
    return FeatureTable(names, np.ascontiguousarray(table.T), guesses)


@cache
def _names_of(
    own: tuple[str, ...], rows: tuple[str, ...], columns: tuple[str, ...]
) -> tuple[tuple[str, ...], dict[str, int]]:
    """Give the features' full names in their order, and the position of each."""
    prefixed = (("guessed_", DEFAULT_NAMES), ("", own), ("row_", rows), ("column_", columns))
    names = tuple(prefix + name for prefix, part in prefixed for name in part)
    return names, {name: position for position, name in enumerate(names)}


def _as_bytes(features: Features) -> Bytes:
    """Stack the features as (features, entries)."""
    arrays = list(features.values())
    table: Bytes = np.concatenate(arrays, dtype=np.uint8, casting="unsafe").reshape(len(arrays), -1)
    table *= np.array([_TRUE if values.dtype.kind == "b" else 1 for values in arrays], np.uint8)[:, None]
    return table


def _feature_names() -> tuple[str, ...]:
    """Every sheet has the same features, so a sheet of one cell tells their names."""
    zero = np.zeros(1, np.int32)
    kinds, flags = np.full(1, Kind.NUMBER, np.uint8), np.zeros(1, np.uint8)
    cells = MarkedCells.of(Sheet(zero, zero, np.array(["0"], object), kinds, np.zeros(1), flags, zero))
    rows = row_features(cells)
    return feature_table(cells, rows, column_features(cells, rows), np.arange(1)).names


FEATURE_NAMES = _feature_names()  # model files know features by these, so a name must keep its meaning
FEATURE_COUNT = len(FEATURE_NAMES)
