"""A table's first and last rows, where a model errs most."""

import numpy as np

from cellrole_converters.roles import GROUP_HEADER, TITLE
from cellrole_converters.tables.figures import are_figures
from cellrole_converters.tables.region import Region

_SENTENCE = 50  # characters


def trim(region: Region) -> Region:
    """Without the titles above and the notes below that were taken for part of the table."""
    start, stop = _first_line(region), len(region.rows)
    while stop - 1 > start and _is_note(region, stop - 1):
        stop -= 1
    return region if stop - start == len(region.rows) else region.lines(start, stop)


def _first_line(region: Region) -> int:
    headings = [line for line in range(region.is_record.argmax()) if region.names_columns(line)]
    if not headings:
        return 0
    widest = max(headings, key=lambda line: region.widths[line])
    return next((line + 1 for line in range(widest - 1, -1, -1) if _is_preamble(region, line, widest)), 0)


def _is_preamble(region: Region, line: int, heading: int) -> bool:
    """Whether a line above the main row of the header is no level of that header."""
    texts, columns = set(region.line_texts(line)), region.line_columns(line)
    top, bottom = region.rows[line], region.rows[line + 1]
    if 2 * region.widths[line] <= region.widths[heading] or len(texts) == 1:
        between = region.sheet.cells_in(region.box._replace(top=top + 1, bottom=bottom))
        if (region.roles[between] == TITLE).any():
            return True
    if len(texts) > 1 or min(columns) > region.box.left:
        return False
    is_group = not region.is_heading[:line].any() and region.roles[region.line_cells(line)[0]] == GROUP_HEADER
    is_apart = bottom > top + 1 and region.box.left in region.line_columns(heading)
    return bool(is_group or is_apart or len(texts.pop()) > _SENTENCE)


def _is_note(region: Region, line: int) -> bool:
    if len(set(region.line_texts(line))) > 1 or are_figures(region.sheet, region.line_cells(line)).any():
        return False
    is_apart = region.rows[line] > region.rows[line - 1] + 1
    return bool(is_apart and np.median(region.widths[-20:]) > 1)
