"""Table boxes from cell roles."""

import numpy as np

from cellrole_backend.structure.old_boxes.edges import trim
from cellrole_backend.structure.old_boxes.growth import grow
from cellrole_backend.structure.old_boxes.region import Region
from cellrole_backend.structure.old_boxes.side_by_side import cut_down
from cellrole_backend.structure.old_boxes.stacked import cut_across
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DATA, DERIVED, GROUP_HEADER, HEADER, CellRoles
from cellrole_converters.sheet import Sheet

_ROUNDS = 2
_LONGEST_FORM = 40  # rows


def find_tables(sheet: Sheet, roles: CellRoles) -> list[Box]:
    """Boxes that share no cell, from the top. `roles` are positions in DEFAULT_NAMES."""
    in_tables = (roles == HEADER) | (roles == DATA) | (roles == DERIVED) | (roles == GROUP_HEADER)
    regions = _separate(Region(sheet, roles, np.flatnonzero(in_tables)), _ROUNDS) if in_tables.any() else []
    regions = [region for region in map(trim, regions) if len(region.rows) > 1]
    tables = list(filter(_is_table, regions)) or regions
    taken = np.zeros(len(sheet), bool)
    for table in tables:
        taken[sheet.cells_in(table.box)] = True
    return sorted(grow(table, taken) for table in tables)


def _separate(region: Region, rounds: int) -> list[Region]:
    """A cut in one direction may open one in the other."""
    parts = [part for band in cut_across(region) if len(band.rows) > 1 for part in cut_down(band)]
    if parts == [region] or rounds == 1:
        return parts
    return [piece for part in parts for piece in _separate(part, rounds - 1)]


def _is_table(region: Region) -> bool:
    """A list, a form or cells strewn among notes are a table only if the sheet has no better one."""
    labels = region.sheet.texts[region.cells[region.starts[:-1]]]
    is_form = len(labels) < _LONGEST_FORM and 2 * sum(label.rstrip().endswith(":") for label in labels) > len(labels)
    is_patchy = 10 * len(region.cells) < 7 * len(region.sheet.cells_in(region.box))
    is_list = region.widths.max() == 1 and not region.is_heading[0]
    return bool(region.is_record.any() and not (is_form or is_patchy or is_list))
