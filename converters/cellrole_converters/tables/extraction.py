"""Turning a sheet and its Structure into tables."""

import re
from typing import NamedTuple

import numpy as np

from cellrole_converters.grammar.units import NAMED_UNIT, split_unit
from cellrole_converters.grammar.words import folded
from cellrole_converters.roles import NOTE, TITLE
from cellrole_converters.sheet import Indices, Sheet
from cellrole_converters.structure import Structure
from cellrole_converters.tables.assembly import assemble_table
from cellrole_converters.tables.captions import attach_captions
from cellrole_converters.tables.footnotes import Footnotes
from cellrole_converters.tables.listing import list_key_values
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
    for table, read in zip(tables, structure.tables, strict=True):
        # Only a pivot table's corner says what its values are, as in "Sum of Sales".
        corners = (span.cell for span in read.column_labels if span.is_caption and span.level == span.start == 0)
        table.titles += [sheet.texts[cell].strip() for cell in corners if len(read.header_rows) > 1]
    loose = [pair for pair in structure.key_values if not is_caption[pair.key]]
    settings = (f"{key}: {value}" for key, value, *_ in list_key_values(sheet, loose))
    for setting in filter(_states_unit, settings):  # it holds for every table, as a note would
        for table in tables:
            table.notes.append(setting)
    captions = list(map(Caption, cells.tolist(), is_title, owners))
    return Extraction(tables, captions, leftovers=np.flatnonzero(is_free & ~is_caption))


def _states_unit(setting: str) -> bool:
    """Tell whether a setting is like `Currency: RON`. A form's `Unit: Ward 4` is not."""
    return re.match(NAMED_UNIT, folded(setting)) is not None and split_unit(setting)[1].is_stated
