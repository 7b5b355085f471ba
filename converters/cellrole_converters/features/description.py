"""A sheet as the default model sees it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features.cells import cell_features
from cellrole_converters.features.grid import Grid
from cellrole_converters.features.groups import group_cells
from cellrole_converters.features.guess import guess_roles
from cellrole_converters.features.lines import column_features, row_features
from cellrole_converters.features.marks import Cells
from cellrole_converters.features.scales import Bytes, Features
from cellrole_converters.sheet import Indices, Sheet

FEATURES_VERSION = 1  # a model file works only with the features that it was fitted on
FEATURE_COUNT = 278


@dataclass(frozen=True, eq=False)
class Description:
    names: tuple[str, ...]
    features: Bytes  # (groups, names)
    guesses: Indices  # each group's default role by rule of thumb
    group_of: Indices  # for each cell
    examples: Indices  # the cell that stands for each group
    families: Indices  # for each cell: words, numbers or times
    faces: Indices  # for each cell: its font and fill
    grid: Grid


def describe(sheet: Sheet) -> Description:
    """Describe a sheet that is not empty."""
    cells = Cells.of(sheet)
    rows, columns = row_features(cells), column_features(cells)
    group_of, examples = group_cells(cells, rows, columns)
    own = cell_features(cells, examples)
    names = (*own, *(f"row_{name}" for name in rows), *(f"column_{name}" for name in columns))
    table = np.concatenate(
        [
            _table(own),
            _table(rows).take(cells.grid.row_of[examples], axis=1),
            _table(columns).take(cells.grid.column_of[examples], axis=1),
        ]
    )
    guesses = guess_roles(dict(zip(names, table, strict=True)))
    features = np.ascontiguousarray(table.T)
    return Description(names, features, guesses, group_of, examples, cells.families, cells.faces, cells.grid)


def _table(features: Features) -> NDArray[np.uint8]:
    table = np.array(list(features.values()), np.uint8)
    table[[values.dtype == bool for values in features.values()]] *= 255
    return table
