"""Adding to a table the rows and labels next to it that a model took for titles, notes or other cells."""

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.structure.old_boxes.region import Region
from cellrole_converters.ranges import Box
from cellrole_converters.roles import NOTE
from cellrole_converters.sheet import Indices
from cellrole_converters.tables.figures import are_figures

_LONGEST_NAME = 40


def grow(region: Region, taken: NDArray[np.bool_]) -> Box:
    """`taken` tells the cells that lie in some table, and is kept up to date."""
    box, sheet = region.box, region.sheet

    def claim(cells: Indices, fits: bool) -> bool:
        if fits := fits and not taken[cells].any():
            taken[cells] = True
        return fits

    if box.left:
        cells = sheet.cells_in(box._replace(left=box.left - 1, right=box.left))
        if claim(cells, _are_labels(region, cells)):
            box = box._replace(left=box.left - 1)
    cells = sheet.cells_in(box._replace(top=box.top - 1, bottom=box.top))
    if claim(cells, _are_names(region, cells)):
        box = box._replace(top=box.top - 1)
    while True:
        cells = sheet.cells_in(box._replace(top=box.bottom, bottom=box.bottom + 1))
        if not claim(cells, _is_record(region, cells)):
            return box
        box = box._replace(bottom=box.bottom + 1)


def _are_labels(region: Region, cells: Indices) -> bool:
    """Words beside most records of a table that has none of its own."""
    records = region.rows[region.is_record]
    if not len(cells) or 4 * np.isin(records, region.sheet.rows[cells]).sum() < 3 * len(records):
        return False
    firsts = region.cells[region.starts[:-1][region.is_record]]
    return bool(are_figures(region.sheet, firsts).all() and not are_figures(region.sheet, cells).any())


def _are_names(region: Region, cells: Indices) -> bool:
    """Short, different texts over most columns of a table without a header."""
    texts = region.sheet.texts[cells].tolist()
    if region.is_heading[0] or len(set(texts)) < max(2, 0.75 * region.widths.max()):
        return False
    return max(map(len, texts)) <= _LONGEST_NAME and not texts[0].rstrip().endswith(":")


def _is_record(region: Region, cells: Indices) -> bool:
    """A row of notes that goes on like the last record."""
    sheet, last = region.sheet, region.line_cells(len(region.rows) - 1)
    if not len(cells) or (region.roles[cells] != NOTE).any():
        return False
    figure_columns = sheet.columns[last[are_figures(sheet, last)]]
    columns, figures = sheet.columns[cells], are_figures(sheet, cells)
    if len(figure_columns):
        return bool(2 * np.isin(columns[1:][figures[1:]], figure_columns).sum() >= len(figure_columns))
    is_in_text_columns = columns[0] > region.box.left and np.isin(columns, sheet.columns[last]).all()
    return bool(is_in_text_columns or (len(cells) > 1 and len(set(sheet.texts[cells])) == len(last)))
