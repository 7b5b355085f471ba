"""Parting tables that lie side by side."""

import numpy as np

from cellrole_backend.structure.old_boxes.region import Region
from cellrole_converters.roles import HEADER
from cellrole_converters.sheet import Kind
from cellrole_converters.tables.figures import are_figures, is_mark

_WIDE_GAP_COLUMNS = 2  # more blank columns than these part tables that are not clearly one
_NEARBY = 6  # lines
_SAMPLE = 40  # cells


def cut_down(region: Region) -> list[Region]:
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
    ends_apart = all(abs(each.box.bottom - strip.box.bottom) > 1 for each in (first, last))
    if ends_apart and is_named and first.is_heading.any() and _has_words(strip) and _has_amounts(last):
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


def _has_words(strip: Region) -> bool:
    """Whether its records hold both words and figures, as those of a table of its own do."""
    cells = strip.cells[strip.is_value][:_SAMPLE]
    figures = are_figures(strip.sheet, cells)
    words = sum(len(text) > 1 and not is_mark(text) for text in strip.sheet.texts[cells[~figures]])
    return bool(10 * words > len(cells) and figures.any())


def _has_amounts(strip: Region) -> bool:
    cells = strip.cells[strip.columns > strip.box.left]
    cells = cells[:: 1 + len(cells) // _SAMPLE]
    return bool(3 * are_figures(strip.sheet, cells).sum() > len(cells))
