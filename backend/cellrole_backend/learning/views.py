"""What a stage of a model is shown of a sheet."""

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.forest import Scores, Table
from cellrole_converters.features.description import Description
from cellrole_converters.features.koci import KOCI_CATEGORIES, KOCI_NAMES
from cellrole_converters.features.scales import Bytes, share
from cellrole_converters.roles import DEFAULT_NAMES

CONTEXTS = 9  # the cell, its row, the rows above and below, its column, and its four neighbours
_KOCI_CODES = [(KOCI_NAMES.index(name), code) for name, codes in KOCI_CATEGORIES.items() for code in range(codes)]
_KOCI_AMOUNTS = [place for place, name in enumerate(KOCI_NAMES) if name not in KOCI_CATEGORIES]
PAPER_WIDTH = len(_KOCI_CODES) + len(_KOCI_AMOUNTS)


def one_hot(koci: Table) -> NDArray[np.int16]:
    """Koci's features with a column for each code of each category."""
    places, codes = np.array(_KOCI_CODES).T
    return np.concatenate([koci[:, _KOCI_AMOUNTS], koci[:, places] == codes], axis=1, dtype=np.int16)


def rule_of_thumb(description: Description) -> Scores:
    return np.eye(len(DEFAULT_NAMES), dtype=np.float32)[description.guesses]


def with_opinions(description: Description, opinions: Scores) -> Bytes:
    """Each group's features, after what the stage before thinks of it and of its surroundings."""
    grid, examples = description.grid, description.examples
    own = share(opinions)
    of_cells = np.vstack([own, np.zeros_like(own[:1])]).take(np.append(description.group_of, -1), axis=0)
    rows = _means(of_cells[:-1], grid.row_starts)
    rows = np.vstack([rows, np.zeros_like(rows[:1])])
    columns = _means(of_cells.take(grid.by_column, axis=0), grid.column_starts)
    row_of = grid.row_of[examples]
    around = (rows[row_of], rows[row_of - 1], rows[row_of + 1], columns[grid.column_of[examples]])
    return np.concatenate([own, *around, *of_cells[grid.nearest[:, examples]], description.features], axis=1)


def opinions_in(table: Table, roles: int) -> Scores:
    """Read back the earlier stage's own opinion of each row of a table."""
    return table[:, :roles].astype(np.float32) / np.float32(255)


def _means(values: Bytes, starts: NDArray[np.intp]) -> Bytes:
    sums = np.add.reduceat(values, starts, dtype=np.int32)
    means: Bytes = (sums // np.diff(starts, append=len(values))[:, None]).astype(np.uint8)
    return means
