"""A sheet as the default model sees it."""

from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from cellrole_converters.features.cells import cell_features
from cellrole_converters.features.columns import column_features
from cellrole_converters.features.groups import Runs, group_cells, runs_of
from cellrole_converters.features.guess import guess_roles
from cellrole_converters.features.marks import Cells
from cellrole_converters.features.rows import row_features
from cellrole_converters.features.scales import Bytes, Features
from cellrole_converters.features.sums import Search
from cellrole_converters.roles import DEFAULT_NAMES
from cellrole_converters.sheet import Indices, Kind, Sheet


@dataclass(frozen=True, eq=False)
class Description:
    """Unless noted, an array has one entry for each group of like cells."""

    names: tuple[str, ...]
    features: Bytes  # (groups, names); the first are one for each role that may be guessed
    guesses: Indices  # a default role, by rule of thumb
    families: Indices  # words, numbers or times
    rows: Indices  # among those that are not empty
    columns: Indices
    examples: Indices  # the cell that stands for the group
    group_of: Indices  # for each cell
    across: Runs
    down: Runs
    searches: list[Search]  # for sums, among the rows and among the columns


class FeatureTable(NamedTuple):
    names: tuple[str, ...]
    features: Bytes  # (cells, names)
    guesses: Indices  # each cell's default role, by rule of thumb


def describe(sheet: Sheet) -> Description:
    """Describe a sheet that is not empty."""
    cells = Cells.of(sheet)
    rows = row_features(cells)
    columns = column_features(cells, rows)
    group_of, examples = group_cells(cells, rows, columns)
    table, runs = feature_table(cells, rows, columns, examples), runs_of(cells, group_of, examples)
    positions = cells.grid.row_of[examples], cells.grid.column_of[examples]
    return Description(*table, cells.families[examples], *positions, examples, group_of, *runs, cells.sums.searches)


def feature_table(cells: Cells, rows: Features, columns: Features, chosen: Indices) -> FeatureTable:
    """Every feature of the chosen cells: their own, their rows' and their columns'."""
    own = cell_features(cells, chosen)
    names = (*own, *(f"row_{name}" for name in rows), *(f"column_{name}" for name in columns))
    parts = [
        _table(own),
        _table(rows).take(cells.grid.row_of[chosen], axis=1),
        _table(columns).take(cells.grid.column_of[chosen], axis=1),
    ]
    guesses = guess_roles(dict(zip(names, chain(*parts), strict=True)))
    guessed: Features = {f"guessed_{name}": guesses == role for role, name in enumerate(DEFAULT_NAMES)}
    return FeatureTable((*guessed, *names), np.ascontiguousarray(np.concatenate([_table(guessed), *parts]).T), guesses)


def _table(features: Features) -> Bytes:
    arrays = list(features.values())
    table: Bytes = np.concatenate(arrays, dtype=np.uint8, casting="unsafe").reshape(len(arrays), -1)
    table *= np.array([255 if values.dtype.kind == "b" else 1 for values in arrays], np.uint8)[:, None]
    return table


def _feature_names() -> tuple[str, ...]:
    """Every sheet has the same features, so a sheet of one cell tells their names."""
    zero = np.zeros(1, np.int32)
    kinds, flags = np.full(1, Kind.NUMBER, np.uint8), np.zeros(1, np.uint8)
    cells = Cells.of(Sheet(zero, zero, np.array(["0"], object), kinds, np.zeros(1), flags, zero))
    rows = row_features(cells)
    return feature_table(cells, rows, column_features(cells, rows), np.arange(1)).names


FEATURE_NAMES = _feature_names()  # model files know features by these, so a name must keep its meaning
FEATURE_COUNT = len(FEATURE_NAMES)
