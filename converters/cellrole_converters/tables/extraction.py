"""From a sheet and its roles to tables. Every cell lands in exactly one table, title or note, or is left over."""

from typing import NamedTuple

import numpy as np

from cellrole_converters.roles import GROUP_HEADER, HEADER, NOTE, TITLE
from cellrole_converters.sheet import Indices, Sheet
from cellrole_converters.structure import Structure
from cellrole_converters.tables.assembly import assemble
from cellrole_converters.tables.captions import attach
from cellrole_converters.tables.grid import Mask, Page
from cellrole_converters.tables.table import UNSAID, Caption, Spelling, Table

_TITLE_ROWS = 6


class Extraction(NamedTuple):
    tables: list[Table]
    captions: list[Caption]
    leftovers: Indices


def extract_tables(sheet: Sheet, structure: Structure, spelling: Spelling = UNSAID) -> Extraction:
    roles = structure.role_set.to_base(structure.roles)
    page = Page.of(sheet, roles)
    tables = []
    for box in structure.boxes:
        if (grid := page.grid(box)) and (table := assemble(grid, 0, spelling)) is not None:
            table.box = box
            tables.append(table)

    free = np.ones(len(sheet), bool)
    for table in tables:
        free[table.cells] = False
    is_title = (roles == TITLE) | _stray_titles(page, free, tables)
    is_caption = is_title | (roles == NOTE)
    cells = np.flatnonzero(free & is_caption)
    titles = is_title[cells].tolist()
    owners = attach(page, tables, cells, titles) if tables else [None] * len(cells)
    return Extraction(tables, list(map(Caption, cells.tolist(), titles, owners)), np.flatnonzero(free & ~is_caption))


def _stray_titles(page: Page, free: Mask, tables: list[Table]) -> Mask:
    """Words just above a table that were given a role in it, but name no column or group."""
    stray = np.zeros(len(free), bool)
    for box in (table.box for table in tables):
        cells = page.sheet.cells_in(box._replace(top=max(0, box.top - _TITLE_ROWS), bottom=box.top))
        rows = page.sheet.rows[cells]
        cells = cells[rows > rows[~free[cells]].max(initial=-1)]  # below the table before
        for cell in cells[~page.figures[cells]].tolist():
            stray[cell] = page.roles[cell] in (HEADER, GROUP_HEADER) and any(map(str.isalpha, page.texts[cell]))
    return stray
