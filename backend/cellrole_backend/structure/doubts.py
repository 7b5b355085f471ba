"""Warnings about the close calls that a model made in a table."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.sheet import Sheet
from cellrole_converters.structure import TableStructure
from cellrole_converters.wording import some_of

_DOUBTFUL_BOX = 0.85  # the confidence below which most boxes of office sheets are wrong
_DOUBTFUL_ROW = 0.7  # the mean confidence in the roles of its cells


def close_calls(sheet: Sheet, table: TableStructure, confidence: NDArray[np.float32]) -> Iterator[str]:
    """`confidence` is that of each cell's role, and 1 where a person gave it."""
    if table.confidence < _DOUBTFUL_BOX:
        yield "it is unclear where the table begins or ends, or whether it is one table"
    offsets = sheet.rows[table.cells] - table.box.top
    rows = table.box.top + np.flatnonzero(np.bincount(offsets, confidence[table.cells] - _DOUBTFUL_ROW) < 0)
    if len(rows) and not table.is_transposed:
        yield f"{some_of('row', (rows + 1).tolist())}: a close call between header, record, total and group heading"
