"""A huge sheet is described one band of rows at a time, which bounds the memory needed."""

from collections.abc import Iterator

import numpy as np

from cellrole_converters.features.uniform import uniform_stretches
from cellrole_converters.sheet import Indices, Sheet

BAND_CELLS = 200_000
_MARGIN = 5_000  # cells of context on each side of a band, and from each end of the sheet


def both_ends(sheet: Sheet) -> Indices:
    """Give every cell, or for a huge sheet a band's worth of cells from its top and bottom."""
    if len(sheet) <= BAND_CELLS:
        return np.arange(len(sheet))
    return np.append(np.arange(BAND_CELLS // 2), np.arange(len(sheet) - BAND_CELLS // 2, len(sheet)))


def band_cells(sheet: Sheet) -> Iterator[tuple[Indices, slice | Indices]]:
    """Give the cells to describe for each band, and which of them answer for the band's own cells, in order.

    The other cells are there as context. In a long stretch of uniform records, only a sample is described, and one
    cell of the sample answers for its whole column.
    """
    done = 0
    for stretch in uniform_stretches(sheet, BAND_CELLS):
        yield from _full_bands(done, stretch.start, len(sheet))
        cells, sample = _with_context(stretch.start, stretch.sample_stop, len(sheet))
        yield cells, (sample.start + stretch.stand_ins)[sheet.columns[stretch.start : stretch.stop]]
        done = stretch.stop
    yield from _full_bands(done, len(sheet), len(sheet))


def _full_bands(start: int, stop: int, cell_count: int) -> Iterator[tuple[Indices, slice]]:
    for band_start in range(start, stop, BAND_CELLS):
        yield _with_context(band_start, min(band_start + BAND_CELLS, stop), cell_count)


def _with_context(start: int, stop: int, cell_count: int) -> tuple[Indices, slice]:
    """Give the cells from `start` to `stop` together with their context, and the slice that leaves the context out."""
    first, last = max(start - _MARGIN, 0), min(stop + _MARGIN, cell_count)
    top = min(_MARGIN, first)
    cells = np.concatenate(
        [np.arange(top), np.arange(first, last), np.arange(max(cell_count - _MARGIN, last), cell_count)]
    )
    return cells, slice(top + start - first, top + stop - first)
