"""A sheet as the default model sees it."""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from cellrole_converters.features.cells import cell_features
from cellrole_converters.features.columns import column_features
from cellrole_converters.features.groups import Runs, group_cells, runs_of
from cellrole_converters.features.guess import guess_roles
from cellrole_converters.features.marks import Cells
from cellrole_converters.features.rows import row_features
from cellrole_converters.features.scales import Bytes, Features
from cellrole_converters.roles import DEFAULT_NAMES
from cellrole_converters.sheet import Indices, Sheet

FEATURES_VERSION = 4  # a model file works only with the features that it was fitted on
FEATURE_COUNT = 370


@dataclass(frozen=True, eq=False)
class Description:
    """Unless noted, an array has one entry for each group of like cells."""

    names: tuple[str, ...]
    features: Bytes  # (groups, names); the first are one for each role that may be guessed
    guesses: Indices  # a default role, by rule of thumb
    families: Indices  # words, numbers or times
    rows: Indices
    group_of: Indices  # for each cell
    across: Runs
    down: Runs


def describe(sheet: Sheet) -> Description:
    """Describe a sheet that is not empty."""
    cells = Cells.of(sheet)
    rows = row_features(cells)
    columns = column_features(cells, rows)
    group_of, examples = group_cells(cells, rows, columns)
    own, row_of = cell_features(cells, examples), cells.grid.row_of[examples]
    names = (*own, *(f"row_{name}" for name in rows), *(f"column_{name}" for name in columns))
    parts = [
        _table(own),
        _table(rows).take(row_of, axis=1),
        _table(columns).take(cells.grid.column_of[examples], axis=1),
    ]
    guesses = guess_roles(dict(zip(names, chain(*parts), strict=True)))
    guessed: Features = {f"guessed_{name}": guesses == role for role, name in enumerate(DEFAULT_NAMES)}
    features = np.ascontiguousarray(np.concatenate([_table(guessed), *parts]).T)
    runs = runs_of(cells, group_of, examples)
    return Description((*guessed, *names), features, guesses, cells.families[examples], row_of, group_of, *runs)


def _table(features: Features) -> Bytes:
    table = np.array(list(features.values()), np.uint8)
    table[[values.dtype == bool for values in features.values()]] *= 255
    return table
