"""Turning a sheet and its Structure into tables."""

from typing import NamedTuple

import numpy as np

from cellrole_converters.roles import NOTE, TITLE
from cellrole_converters.sheet import Indices, Sheet
from cellrole_converters.structure import Structure
from cellrole_converters.tables.assembly import assemble_table
from cellrole_converters.tables.captions import attach_captions
from cellrole_converters.tables.footnotes import Footnotes
from cellrole_converters.tables.table import UNSAID, Caption, ExtractedTable, Spelling


class Extraction(NamedTuple):
    """What a sheet holds. Each cell is in exactly one table, is a title or a note, or is left over."""

    tables: list[ExtractedTable]  # one for each of the Structure's
    captions: list[Caption]
    leftovers: Indices


def extract_tables(sheet: Sheet, structure: Structure, spelling: Spelling = UNSAID) -> Extraction:
    """Build the tables that `structure` describes, and give them their titles and notes."""
    roles = structure.role_set.to_base(structure.roles)
    is_caption = (roles == TITLE) | (roles == NOTE)
    cells = np.flatnonzero(is_caption)
    notes = Footnotes(sheet.texts[cells].tolist())
    tables = [assemble_table(sheet, table, spelling, structure.is_labelled, notes) for table in structure.tables]
    is_free = np.ones(len(sheet), bool)
    for table in tables:
        is_free[table.cells] = False
    is_title = (roles[cells] == TITLE).tolist()
    owners = attach_captions(sheet, tables, cells, is_title) if tables else [None] * len(cells)
    captions = list(map(Caption, cells.tolist(), is_title, owners))
    return Extraction(tables, captions, leftovers=np.flatnonzero(is_free & ~is_caption))
