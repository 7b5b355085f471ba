"""Finds long stretches of records that are all alike, so that a sample can be described in their place.

The sheet is cut into blocks of whole rows, and each is checked by the shapes of its texts, which is far quicker than
describing it. Anything that might be a header, a heading, a total or a table's end keeps a block out of a stretch.
Some of the blocks, the probes, are also searched for sums.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features import words
from cellrole_converters.features.content import FAMILY_OF_FORM, WORDY, Content, Form
from cellrole_converters.features.grid import run_starts
from cellrole_converters.features.sums.evidence import BEYOND_CHANCE, SumKind
from cellrole_converters.features.sums.search import search_sheet
from cellrole_converters.sheet import CELL_ARRAYS, Indices, Sheet

_BLOCK_CELLS = 10_000
_FEWEST_ROWS = 30  # in a block; fewer say too little about what is usual
_LEAST_FULLNESS = 0.5  # of a record, as a share of the block's columns
_OUTSIZED_DIGITS = 2  # a number with so many more digits than its column's mean may be a total with no label
_CENTURIES = ("19", "20")


class UniformStretch(NamedTuple):
    """The cells from `start` to `stop` are uniform records, and those before `sample_stop` are their sample."""

    start: int
    stop: int
    sample_stop: int
    stand_ins: Indices  # for each column of the sheet, a typical cell of the sample, counted from `start`


def uniform_stretches(sheet: Sheet, fewest_cells: int) -> Iterator[UniformStretch]:
    """Give the stretches of at least `fewest_cells` cells, in order.

    The first and last block of a run of like blocks are left out, so a stretch is never next to anything else.
    """
    if len(sheet) <= fewest_cells:
        return
    bounds = [*np.unique(sheet.rows.searchsorted(sheet.rows[::_BLOCK_CELLS])).tolist(), len(sheet)]

    # A stretch that is long enough holds one of the probes, so an irregular sheet costs only a few checks.
    stride = max(fewest_cells // _BLOCK_CELLS, 1)
    blocks, probes = range(len(bounds) - 1), range(stride // 2, len(bounds) - 1, stride)

    @cache
    def signature(block: int) -> bytes | None:
        if block not in blocks:
            return None
        start, stop = bounds[block : block + 2]
        found = _signature(sheet, start, stop)
        if found and block in probes and _sum_strengths(_block(sheet, start, stop)).max() >= BEYOND_CHANCE:
            return None
        return found

    last = -1
    for probe in probes:
        if probe <= last or signature(probe) is None:
            continue
        first = last = probe
        while signature(first - 1) == signature(probe):
            first -= 1
        while signature(last + 1) == signature(probe):
            last += 1
        start, stop = bounds[first + 1], bounds[last]
        if stop - start >= fewest_cells:
            sample_stop = bounds[first + 2]
            yield UniformStretch(start, stop, sample_stop, _stand_ins(_block(sheet, start, sample_stop)))


def _block(sheet: Sheet, start: int, stop: int) -> Sheet:
    """Give these cells as a sheet with no merges and no references."""
    return Sheet(styles=sheet.styles, **{name: getattr(sheet, name)[start:stop] for name in CELL_ARRAYS})


def _signature(sheet: Sheet, start: int, stop: int) -> bytes | None:
    """Say what each column of a block holds and how it looks, or give None unless all its rows are like records."""
    block = _block(sheet, start, stop)
    has_blank_row = np.diff(sheet.rows[max(start - 1, 0) : stop]).max(initial=0) > 1
    has_merge = ((sheet.merges[:, 0] <= block.rows[-1]) & (sheet.merges[:, 2] > block.rows[0])).any()
    if has_blank_row or has_merge or not _has_full_rows(block):
        return None
    content = Content.of_shapes(block)
    if _may_hold_total(block, content) or _may_hold_header(block, content):
        return None
    is_present = content.forms != Form.MISSING
    columns = block.columns[is_present]
    aspects = (FAMILY_OF_FORM[content.forms], block.style_ids, block.flags, content["leading_spaces"])
    of_cells = np.array([aspect[is_present] for aspect in aspects], np.int32)
    of_columns = np.full((len(aspects), block.columns.max() + 1), -1, np.int32)
    of_columns[:, columns] = of_cells
    if not np.array_equal(of_columns.take(columns, axis=1), of_cells):
        return None
    return of_columns.tobytes() + (np.bincount(block.columns) > 0).tobytes()


def _has_full_rows(block: Sheet) -> bool:
    """Tell whether there are many rows, which all begin in the same column and are fairly full."""
    row_starts = run_starts(block.rows).nonzero()[0]
    cell_counts, width = np.diff(row_starts, append=len(block)), np.count_nonzero(np.bincount(block.columns))
    is_flush = (block.columns[row_starts] == block.columns[0]).all()
    return bool(len(row_starts) >= _FEWEST_ROWS and is_flush and cell_counts.min() > _LEAST_FULLNESS * width)


def _may_hold_total(block: Sheet, content: Content) -> bool:
    if (content["topics"] & words.TOTAL).any() or (content["first_topics"] & (words.STATISTIC | words.RESULT)).any():
        return True
    is_number = content.forms == Form.NUMBER
    columns, digits = block.columns[is_number], content.whole_digits[is_number]
    mean_digits = np.bincount(columns, digits) / np.maximum(np.bincount(columns), 1)
    return bool((digits >= mean_digits[columns] + _OUTSIZED_DIGITS).any())


def _may_hold_header(block: Sheet, content: Content) -> bool:
    """Tell whether any row holds nothing but words, years and signs for missing values."""
    is_figure = (FAMILY_OF_FORM[content.forms] != WORDY) & (content.forms != Form.MISSING)
    may_be_year = (content.forms == Form.NUMBER) & (content["has_year"] > 0) & (content["decimals"] == 0)
    is_figure[may_be_year] = [not text.lstrip().startswith(_CENTURIES) for text in block.texts[may_be_year].tolist()]
    return not np.logical_or.reduceat(is_figure, run_starts(block.rows).nonzero()[0]).all()


def _sum_strengths(block: Sheet) -> NDArray[np.float64]:
    """Give each cell the evidence, in bits, that its row is computed from other rows. A mere repeat does not count."""
    search = search_sheet(block, of_columns=False)
    row_of = run_starts(block.rows).cumsum() - 1
    strengths = np.zeros(row_of[-1] + 1)
    if search.matrix and search.found:
        candidates, evidence, _ = search.found
        np.maximum.at(
            strengths, search.matrix.rows[candidates.totals], evidence.strengths * (candidates.kinds != SumKind.COPY)
        )
    return np.asarray(strengths[row_of])


def _stand_ins(sample: Sheet) -> Indices:
    """Choose a cell in each column that holds a value, looks least like a sum, and lies near the sample's middle."""
    from_middle = np.abs(np.arange(len(sample)) - len(sample) // 2)
    best_first = np.lexsort((from_middle, _sum_strengths(sample), Content.of_shapes(sample).forms == Form.MISSING))
    columns, firsts = np.unique(sample.columns[best_first], return_index=True)
    stand_ins = np.zeros(columns[-1] + 1, np.intp)
    stand_ins[columns] = best_first[firsts]
    return stand_ins
