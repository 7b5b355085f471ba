"""Parting tables that lie one above the other."""

from itertools import pairwise

import numpy as np

from cellrole_backend.structure.old_boxes.region import Region
from cellrole_converters.roles import DERIVED
from cellrole_converters.sheet import Indices
from cellrole_converters.tables.figures import YEAR, are_figures, is_mark

_WIDE_GAP_ROWS = 3  # more blank rows than these part tables that are not clearly one
_NEARBY = 6  # lines


def cut_across(region: Region) -> list[Region]:
    gaps = np.diff(region.rows, prepend=region.rows[0]) - 1
    records = np.flatnonzero(region.is_record)
    cuts = {line for line in np.flatnonzero(gaps > _WIDE_GAP_ROWS).tolist() if not _goes_on(region, line)}
    cuts |= {line for line in np.flatnonzero(gaps > 1).tolist() if _changes_shape(region, line, records)}
    has_header = bool(len(records) and region.is_heading[: records[0]].any())
    breaks = np.flatnonzero(np.diff(records) > 1)
    for above, below in zip(records[breaks].tolist(), records[breaks + 1].tolist(), strict=True):
        heading = next((line for line in range(above + 1, below) if region.names_columns(line)), None)
        if heading is None or _is_like_record(region, heading, below):
            continue
        before = gaps[above + 1 : heading + 1]
        # Straight after a record a header only repeats, unless that was a total or part of a preamble.
        if (
            before.any()
            or len(before) > 1
            or _is_total(region, above)
            or (not has_header and region.widths[heading] > region.widths[above])
        ):
            cuts.add(above + 1 + int(before.argmax()))
            has_header = True
    return [region.lines(start, stop) for start, stop in pairwise([0, *sorted(cuts), len(gaps)])]


def _changes_shape(region: Region, line: int, records: Indices) -> bool:
    """Whether a total is followed by a table without a header, whose records have words in other columns."""
    at = int(records.searchsorted(line))
    if not 1 < at < len(records) - 1 or not _is_total(region, line - 1):
        return False
    before, first, second = (_word_columns(region, records[each]) for each in (at - 2, at, at + 1))
    return first == second != before and region.line_columns(records[at]) != region.line_columns(records[at - 2])


def _is_total(region: Region, line: int) -> bool:
    return bool((region.roles[region.line_cells(line)] == DERIVED).all())


def _word_columns(region: Region, line: int) -> list[int]:
    sheet, cells = region.sheet, region.line_cells(line)
    return [sheet.columns[cell] for cell in cells[~are_figures(sheet, cells)] if not is_mark(sheet.texts[cell])]


def _is_like_record(region: Region, line: int, record: int) -> bool:
    """Whether a line of mixed roles has amounts where the next record has them."""
    if not region.value_counts[line]:
        return False
    amounts = [_amount_columns(region, each) for each in (line, record)]
    return len(amounts[0]) > 1 and amounts[0] == amounts[1]


def _amount_columns(region: Region, line: int) -> list[int]:
    sheet, cells = region.sheet, region.line_cells(line)
    return [sheet.columns[cell] for cell in cells[are_figures(sheet, cells)] if not YEAR.fullmatch(sheet.texts[cell])]


def _goes_on(region: Region, line: int) -> bool:
    """Whether the lines after a wide gap are the body of the header before it, or fill the same columns."""
    before = set().union(*map(region.line_columns, range(max(0, line - _NEARBY), line)))
    after = set().union(*map(region.line_columns, range(line, min(len(region.rows), line + _NEARBY))))
    header = np.arange(max(0, line - _NEARBY), line)
    if not region.is_record[header].any() and any(map(region.names_columns, header.tolist())):
        return len(before & after) > 1 and not (region.names_columns(line) and region.has_title_before(line))
    return 4 * len(before & after) >= 3 * len(before | after)
