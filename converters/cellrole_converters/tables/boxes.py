"""Table boxes from cell roles."""

import numpy as np

from cellrole_converters.ranges import Box
from cellrole_converters.roles import DATA, DERIVED, GROUP_HEADER, HEADER, CellRoles
from cellrole_converters.sheet import Sheet
from cellrole_converters.tables.cuts import cut_across, cut_down
from cellrole_converters.tables.edges import extend, trim
from cellrole_converters.tables.region import Region

_LONGEST_FORM = 40  # rows


def find_tables(sheet: Sheet, roles: CellRoles) -> list[Box]:
    """Boxes that do not overlap, from the top. `roles` are positions in DEFAULT_NAMES."""
    in_tables = np.isin(roles, (HEADER, DATA, DERIVED, GROUP_HEADER))
    regions = [Region(sheet, roles, np.flatnonzero(in_tables))] if in_tables.any() else []
    for cut in (cut_across, cut_down, cut_across, cut_down):
        regions = [part for region in regions for part in (cut(region) if len(region.rows) > 1 else ())]
    regions = [region for region in map(trim, regions) if len(region.rows) > 1]
    return sorted(map(extend, list(filter(_is_table, regions)) or regions))


def _is_table(region: Region) -> bool:
    """Anything less, such as a list or a form, is a table only if the sheet has no better one."""
    labels = region.sheet.texts[region.cells[region.starts[:-1]]]
    is_form = len(labels) < _LONGEST_FORM and 2 * sum(label.rstrip().endswith(":") for label in labels) > len(labels)
    return bool(region.is_record.any() and (region.widths.max() > 1 or region.is_heading[0]) and not is_form)
