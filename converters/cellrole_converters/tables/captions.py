"""Finding the table that a title or a note speaks of. Both are called captions."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.sheet import Coordinates, Indices, Sheet
from cellrole_converters.tables.headers import one_line
from cellrole_converters.tables.table import ExtractedTable

_NEIGHBOURS = 32  # tables that are looked at on each side of a cell
_CELLS_AT_A_TIME = 4096  # each is compared with all its neighbours at once
_MOST_SHARED = 20  # rows of titles and notes that every table of a sheet gets
# How much a row or a column between a caption and a table counts, where a row on the usual side counts 1.
_TITLE_BELOW_TABLE, _NOTE_ABOVE_TABLE, _BESIDE_TABLE = 1000, 2.5, 2


class _CaptionRow(NamedTuple):
    """The title cells, or the note cells, of one row that have the same nearest table."""

    row: int
    table: int
    is_title: bool


def attach_captions(
    sheet: Sheet, tables: Sequence[ExtractedTable], cells: Indices, is_title: Sequence[bool]
) -> list[int]:
    """Give the tables their titles and notes, and return the position of each cell's nearest table.

    The tables are sorted from the top. What stands above them all, or below them all, may be shared by all.
    """
    boxes = np.array([table.box for table in tables])
    rows, columns, titles = sheet.rows[cells], sheet.columns[cells], np.array(is_title, bool)
    nearest: list[int] = []
    for start in range(0, len(cells), _CELLS_AT_A_TIME):
        block = slice(start, start + _CELLS_AT_A_TIME)
        nearest += _nearest_tables(boxes, rows[block], columns[block], titles[block]).tolist()
    captions: dict[_CaptionRow, dict[str, None]] = defaultdict(dict)
    of_cells = map(_CaptionRow, rows.tolist(), nearest, is_title)
    for caption, text in zip(of_cells, sheet.texts[cells].tolist(), strict=True):
        captions[caption][text] = None  # a merge saved as CSV may repeat its text
    shared = _shared_rows(list(captions), int(boxes[:, 0].min()), int(boxes[:, 2].max()))
    given = set[tuple[int, str]]()
    for caption, texts in captions.items():
        text = one_line(" ".join(texts))
        for table in tables if caption in shared else [tables[caption.table]]:
            if (id(table), text) not in given:  # each printed page says it again
                given.add((id(table), text))
                (table.titles if caption.is_title else table.notes).append(text)
    return nearest


def _shared_rows(captions: list[_CaptionRow], top: int, bottom: int) -> set[_CaptionRow]:
    """Find the titles and notes of the whole sheet, given the rows that its tables span.

    If later tables have titles, the last title above the first table is its own. If notes stand among the tables, those
    at the bottom are not shared either.
    """
    have_own_notes = any(not caption.is_title and top <= caption.row < bottom for caption in captions)
    have_own_titles = any(caption.is_title and caption.table > 0 for caption in captions)
    last_title = max((caption.row for caption in captions if caption.is_title and caption.row < top), default=-1)

    def is_shared(caption: _CaptionRow) -> bool:
        if caption.is_title:
            return caption.table == 0 and caption.row < top and not (have_own_titles and caption.row == last_title)
        return caption.row >= bottom and not have_own_notes

    return set(islice(filter(is_shared, captions), _MOST_SHARED))


def _nearest_tables(boxes: Indices, rows: Coordinates, columns: Coordinates, is_title: NDArray[np.bool_]) -> Indices:
    """Give each cell's nearest table. A title belongs to a table below it, and a note rather to one above."""
    middles = boxes[:, 0].searchsorted(rows)
    first, last = np.maximum(0, middles - _NEIGHBOURS), np.minimum(middles + _NEIGHBOURS, len(boxes)) - 1
    offsets = np.arange(min(2 * _NEIGHBOURS, len(boxes)))[:, np.newaxis]
    top, left, bottom, right = boxes.T[:, np.minimum(first + offsets, last)]  # each is (n_neighbours, n_cells)
    above, below = np.maximum(0, top - rows), np.maximum(0, rows + 1 - bottom)
    aside = np.maximum(0, left - columns) + np.maximum(0, columns + 1 - right)
    distances = np.where(is_title, above + _TITLE_BELOW_TABLE * below, _NOTE_ABOVE_TABLE * above + below)
    nearest: Indices = first + (distances + _BESIDE_TABLE * aside).argmin(axis=0)
    return nearest
