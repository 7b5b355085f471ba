"""A huge sheet is studied a band of rows at a time, which bounds the memory needed."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cellrole_converters.sheet import Indices, Sheet

BAND_CELLS = 200_000
CELL_ARRAYS = ("rows", "columns", "texts", "kinds", "numbers", "flags", "style_ids")
_MARGIN = 5_000


def part_of(sheet: Sheet, cells: Indices) -> Sheet:
    """The sheet with only these cells, which are ascending."""
    if len(cells) == len(sheet):
        return sheet
    places = cells.searchsorted(sheet.references[:, 0])
    kept = np.append(cells, -1)[places] == sheet.references[:, 0]
    references = sheet.references[kept]
    references[:, 0] = places[kept]
    return replace(sheet, references=references, **{name: getattr(sheet, name)[cells] for name in CELL_ARRAYS})


def both_ends(sheet: Sheet) -> Indices:
    """Every cell, or of a huge sheet a band's worth from its top and bottom."""
    if len(sheet) <= BAND_CELLS:
        return np.arange(len(sheet))
    return np.append(np.arange(BAND_CELLS // 2), np.arange(len(sheet) - BAND_CELLS // 2, len(sheet)))


def band_cells(sheet: Sheet) -> Iterator[tuple[Indices, slice]]:
    """Give the cells of each band, with the slice of them that is its own. The rest is there as context."""
    size = len(sheet)
    for start in range(0, size, BAND_CELLS):
        stop = min(start + BAND_CELLS, size)
        first, last = max(start - _MARGIN, 0), min(stop + _MARGIN, size)
        top = min(_MARGIN, first)
        cells = np.r_[:top, first:last, max(size - _MARGIN, last) : size]
        yield cells, slice(top + start - first, top + stop - first)
