"""Table boxes from cell roles."""

import numpy as np

from cellrole_converters.ranges import Box
from cellrole_converters.roles import DATA, DERIVED, GROUP_HEADER, HEADER, CellRoles
from cellrole_converters.sheet import Sheet
from cellrole_converters.tables.cuts import cut_across, cut_down
from cellrole_converters.tables.edges import trim
from cellrole_converters.tables.region import Region


def find_tables(sheet: Sheet, roles: CellRoles) -> list[Box]:
    """Boxes that do not overlap, from the top. `roles` are positions in DEFAULT_NAMES."""
    cells = np.flatnonzero(np.isin(roles, (HEADER, DATA, DERIVED, GROUP_HEADER)))
    regions = [Region(sheet, roles, cells)] if len(cells) else []
    for cut in (cut_across, cut_down, cut_across, cut_down):
        regions = [part for region in regions for part in cut(region)]
    regions = [trim(region) for region in regions]
    tables = [region for region in regions if _is_table(region)]
    return sorted(region.box for region in tables or regions if len(region.rows) > 1)


def _is_table(region: Region) -> bool:
    """Anything less is a table only if the sheet has no better one."""
    is_wide = region.widths.max() > 1
    return bool(len(region.rows) > 1 and region.is_record.any() and (is_wide or region.is_heading[0]))
