"""From a sheet and its Structure to tables. Every cell lands in exactly one table, title or note, or is left over."""

from typing import NamedTuple

import numpy as np

from cellrole_converters.roles import NOTE, TITLE
from cellrole_converters.sheet import Indices, Sheet
from cellrole_converters.structure import Structure
from cellrole_converters.tables.assembly import assemble
from cellrole_converters.tables.captions import attach
from cellrole_converters.tables.table import UNSAID, Caption, Spelling, Table


class Extraction(NamedTuple):
    tables: list[Table]  # one for each of the Structure's
    captions: list[Caption]
    leftovers: Indices


def extract_tables(sheet: Sheet, structure: Structure, spelling: Spelling = UNSAID) -> Extraction:
    tables = [assemble(sheet, table, spelling) for table in structure.tables]
    is_free = np.ones(len(sheet), bool)
    for table in tables:
        is_free[table.cells] = False
    roles = structure.role_set.to_base(structure.roles)
    is_caption = (roles == TITLE) | (roles == NOTE)
    cells = np.flatnonzero(is_caption)
    is_title = (roles[cells] == TITLE).tolist()
    owners = attach(sheet, tables, cells, is_title) if tables else [None] * len(cells)
    return Extraction(
        tables, list(map(Caption, cells.tolist(), is_title, owners)), np.flatnonzero(is_free & ~is_caption)
    )
