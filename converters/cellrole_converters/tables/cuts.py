"""Where one table ends and the next begins."""

from itertools import pairwise

import numpy as np

from cellrole_converters.roles import DERIVED, HEADER
from cellrole_converters.sheet import Kind
from cellrole_converters.tables.figures import YEAR, are_figures
from cellrole_converters.tables.region import Region

_WIDE_GAP_ROWS, _WIDE_GAP_COLUMNS = 3, 2  # more blank lines than these part tables that are not clearly one
_NEARBY = 6  # lines
_SAMPLE = 40  # cells


def cut_across(region: Region) -> list[Region]:
    """Tables one above the other."""
    gaps = np.diff(region.rows, prepend=region.rows[0]) - 1
    records = np.flatnonzero(region.is_record)
    cuts = {line for line in np.flatnonzero(gaps > _WIDE_GAP_ROWS).tolist() if not _goes_on(region, line)}
    has_header = bool(len(records) and region.is_heading[: records[0]].any())
    breaks = np.flatnonzero(np.diff(records) > 1)
    for above, below in zip(records[breaks].tolist(), records[breaks + 1].tolist(), strict=True):
        heading = next((line for line in range(above + 1, below) if region.names_columns(line)), None)
        if heading is None or _is_like_record(region, heading, below):
            continue
        before = gaps[above + 1 : heading + 1]
        # Straight after a record a header only repeats, unless that was a total or part of a preamble.
        after_total = (region.roles[region.line_cells(above)] == DERIVED).all()
        if (
            before.any()
            or len(before) > 1
            or after_total
            or (not has_header and region.widths[heading] > region.widths[above])
        ):
            cuts.add(above + 1 + int(before.argmax()))
            has_header = True
    return [region.lines(start, stop) for start, stop in pairwise([0, *sorted(cuts), len(gaps)])]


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


def cut_down(region: Region) -> list[Region]:
    """Tables side by side."""
    used, tops = np.unique(region.columns, return_index=True)
    top_lines = region.starts.searchsorted(tops, side="right") - 1
    has_low_header = (region.roles[region.cells[tops]] == HEADER) & (top_lines > region.is_record.argmax() + _NEARBY)
    starts = used[1:][(np.diff(used) > 1) | (has_low_header[1:] & (np.diff(top_lines) > _NEARBY))]
    if not len(starts):
        return [region]
    strip_of = starts.searchsorted(region.columns, side="right")
    order = strip_of.argsort(kind="stable")
    strips = [region.part(part) for part in np.split(order, np.bincount(strip_of).cumsum()[:-1])]
    tables = [[strips[0]]]
    for strip in strips[1:]:
        if _stands_alone(tables[-1][0], tables[-1][-1], strip):
            tables.append([])
        tables[-1].append(strip)
    if len(tables) == 1:
        return [region]
    return [Region(region.sheet, region.roles, np.sort(np.concatenate([s.cells for s in table]))) for table in tables]


def _stands_alone(first: Region, last: Region, strip: Region) -> bool:
    """Whether `strip` is no part of the table to its left, which runs from the strip `first` to `last`."""
    rows = np.union1d(first.rows, last.rows)
    shared = len(np.intersect1d(rows, strip.rows, assume_unique=True))
    is_far = strip.box.left - last.box.right > _WIDE_GAP_COLUMNS
    is_named = (strip.roles[strip.cells] == HEADER).any()
    if last is first and len(first.cells) == len(first.rows):  # row labels, set apart
        return is_far and 2 * shared < len(strip.rows)
    if 2 * shared < len(strip.rows) or (not is_named and first.is_heading.any() and 4 * len(strip.rows) < len(rows)):
        return True
    if strip.box.right - strip.box.left == 1:
        return is_far and 2 * shared < len(rows)
    if _has_labels(strip) and _has_amounts(last) and _has_amounts(strip):
        return True
    starts_lower = strip.is_heading[0] and strip.rows[0] > rows[min(len(rows) - 1, _NEARBY)]
    return bool(starts_lower or (is_far and 4 * shared < 3 * max(len(rows), len(strip.rows))))


def _has_labels(strip: Region) -> bool:
    """Whether its first column holds words or dates, and unlike a column of categories hardly repeats them."""
    cells = strip.cells[strip.columns == strip.box.left][-_SAMPLE:]
    is_date = strip.sheet.kinds[cells] == Kind.DATE
    texts = strip.sheet.texts[cells]
    labels = {text for text, date in zip(texts, is_date, strict=True) if date or sum(map(str.isalpha, text)) > 2}
    return 2 * len(labels) > len(cells)


def _has_amounts(strip: Region) -> bool:
    cells = strip.cells[strip.columns > strip.box.left]
    cells = cells[:: 1 + len(cells) // _SAMPLE]
    return bool(3 * are_figures(strip.sheet, cells).sum() > len(cells))
