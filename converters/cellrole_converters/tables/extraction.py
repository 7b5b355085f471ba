"""From a sheet and its roles to tables. Every cell lands in exactly one table, title or note, or is left over."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cellrole_converters.ranges import Box
from cellrole_converters.roles import GROUP_HEADER, HEADER, NOTE, TITLE, CellRoles
from cellrole_converters.sheet import Indices, Sheet
from cellrole_converters.tables.assembly import assemble
from cellrole_converters.tables.boxes import find_tables
from cellrole_converters.tables.captions import attach
from cellrole_converters.tables.grid import Mask, Page
from cellrole_converters.tables.lines import split_at_new_headers
from cellrole_converters.tables.table import UNSAID, Caption, Spelling, Table

_TITLE_ROWS = 6


class Extraction(NamedTuple):
    tables: list[Table]
    captions: list[Caption]
    leftovers: Indices


def extract_tables(
    sheet: Sheet,
    roles: CellRoles,
    drawn: Sequence[Box] = (),
    *,
    no_table: bool = False,
    spelling: Spelling = UNSAID,
) -> Extraction:
    """`roles` are positions in DEFAULT_NAMES. Boxes `drawn` by a person win over detected ones that they touch."""
    page = Page.of(sheet, roles)
    drawn = _apart(drawn)
    found = [] if no_table else [box for box in find_tables(sheet, roles) if not _touches(box, drawn)]
    parts = [(grid, 0) for box in ([] if no_table else drawn) if (grid := page.grid(box))]
    parts += [part for box in found if (grid := page.grid(box)) for part in split_at_new_headers(grid)]
    tables = [table for grid, borrowed in parts if (table := assemble(grid, borrowed, spelling)) is not None]
    tables.sort(key=lambda table: table.box)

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


def _touches(box: Box, others: Sequence[Box]) -> bool:
    return any(
        box.top < other.bottom and other.top < box.bottom and box.left < other.right and other.left < box.right
        for other in others
    )


def _apart(boxes: Sequence[Box]) -> list[Box]:
    """Where two overlap, the later one is a correction of the earlier."""
    kept: list[Box] = []
    for box in reversed(boxes):
        if not _touches(box, kept):
            kept.append(box)
    return kept
