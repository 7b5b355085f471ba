"""Sums that hold up against chance, where little but arithmetic speaks for a total."""

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.structure.contents import NOTHING, NUMBER, WORDS, contents_of, sample
from cellrole_backend.structure.grid import Mask, TableGrid
from cellrole_backend.structure.wholes import figures_of
from cellrole_converters.features.sums import Sum, SumKind, find_sums
from cellrole_converters.features.sums.search import LIKELY
from cellrole_converters.features.words import TOTAL, topics_of
from cellrole_converters.sheet import Indices
from cellrole_converters.structure import NO_CELL

MOST_SEARCHED_RECORDS = 50_000  # a longer table is searched whole only if there is a sign of a sum
PROBED_RECORDS = 5_000  # the first records of such a table, which are always searched
_ROUNDING_SHARE = 0.01  # a column follows from others if they leave less than this share of it unexplained
_MOST_COMPARED_COLUMNS = 60  # no more can be told apart in a sample of the records
_LEAST_UNCROSSED = 0.75  # as a share of the sums that were found
_OVERWHELMING = 40.0  # bits
_EXACT = 1e-6  # the relative error of a sum that is exact but for floating point
_LEAST_AGREEING = 0.9  # the share of the records in which a derived column must equal its parts
_LEAST_DISTINCTIVE = 100  # a whole number below this is too often the sum of others to stand alone


def independent_sums(grid: TableGrid, records: Indices) -> list[Sum]:
    """Search the records for sums again, counting the columns that follow from each other only once.

    A price times a count agrees wherever the count does, and proves nothing more. A sum must hold in at least half
    of the other columns. Rows are positions in the grid.
    """
    sampled = sample(records)
    figures = np.nan_to_num(figures_of(grid, sampled.tolist())[0])
    # The shortest numbers come first, since they are the easiest to match by chance.
    lengths = [np.mean([*map(len, grid.texts(cells))]) for cells in grid.cells[sampled].T]
    figures /= np.abs(figures).max(axis=0) + _EXACT
    figures /= np.abs(figures).max(axis=1, keepdims=True) + _EXACT  # or a total would outweigh all its parts
    is_kept = np.ones(len(grid.columns), bool)
    sizes = np.linalg.norm(figures, axis=0)
    for column in np.argsort(lengths, kind="stable")[:_MOST_COMPARED_COLUMNS].tolist():
        rest = float(np.linalg.norm(figures[:, column]))
        if rest > _ROUNDING_SHARE * sizes[column]:
            direction = figures[:, column] / rest
            figures -= np.outer(direction, direction @ figures)
        else:
            is_kept[column] = not sizes[column]
    cells = grid.cells[records][:, is_kept]
    table = grid.sheet.only(np.sort(cells[cells != NO_CELL]))
    positions = dict(zip(grid.rows[records].tolist(), records.tolist(), strict=True))
    sums = [
        each._replace(total=positions[each.total], parts=tuple(positions[part] for part in each.parts))
        for each in find_sums(table, table.box_around(np.arange(len(table))), of_columns=grid.is_transposed)
        if each.strength >= LIKELY and each.kind not in (SumKind.DIFFERENCE, SumKind.COPY)
    ]
    stated = np.nan_to_num(figures_of(grid, [each.total for each in sums])[0][:, is_kept]) if sums else np.zeros((0, 0))
    n_stated = np.count_nonzero(stated, axis=1)
    return _uncrossed([each for each, n in zip(sums, n_stated, strict=True) if 2 * len(each.disagreeing) <= n])


def is_overwhelming(found: Sum) -> bool:
    """Tell whether a sum needs no other support. Two parts are too few, since a double portion is the sum of two."""
    return found.strength >= _OVERWHELMING and found.kind == SumKind.SUM and len(found.parts) > 2


def _uncrossed(sums: list[Sum]) -> list[Sum]:
    """Drop each sum that shares only some of its parts with a stronger one, or that one counts beside its parts.

    Real totals nest. If most sums cross, the numbers are such that chance makes many, and none is believed.
    """
    kept, summed = set[int](), set[int]()
    for each in sorted(sums, key=lambda each: -each.strength):
        is_second_total = summed >= set(each.parts) and each.total not in summed
        if summed.isdisjoint(each.parts) or is_second_total or is_overwhelming(each):
            kept.add(each.total)
            summed.update(each.parts)
    are_nested = len(kept) > _LEAST_UNCROSSED * len(sums)
    return [each for each in sums if is_overwhelming(each) or (are_nested and each.total in kept)]


def closing_totals(grid: TableGrid, records: Indices, is_derived: Mask) -> list[int]:
    """Find the rows without a label that give, in every column, the exact sum of the lines above them.

    Those lines reach back to a blank row, a heading or an earlier total. In a journal they may be just a debit and a
    credit. Few rows lack a label, so chance has few tries. `is_derived` has an entry for each row of the grid.
    """
    lacks_label = ~grid.filled[records, 0]
    if not lacks_label.any() or len(records) > MOST_SEARCHED_RECORDS:
        return []
    contents = contents_of(grid.sheet, grid.cells[records[lacks_label]])
    is_bare = (contents == NUMBER).any(axis=1) & ~(contents == WORDS).any(axis=1)
    bare = set(records[lacks_label][is_bare].tolist())
    if not bare or len(bare) > len(records) / 2:
        return []
    figures = figures_of(grid, records.tolist())[0]
    opens = (np.diff(records, prepend=-2) > 1) | grid.after_blank[records]
    closing, start = [], 0
    for position, row in enumerate(records.tolist()):
        if row in bare and is_exact_sum(figures[position], figures[start:position]):
            closing.append(position)
        if row in bare or is_derived[row]:  # a total that is off ends its block too
            start = position + 1
        elif opens[position]:
            start = position
    if len(closing) <= len(bare) / 2:
        return []
    if len(closing) == 1:  # with no others like it, it must end a block, and be a figure that chance seldom gives
        stated = np.nan_to_num(figures[closing[0]])
        ends_block = np.append(opens, True)[closing[0] + 1]
        is_distinctive = (np.abs(stated) >= _LEAST_DISTINCTIVE) | (stated % 1 > 0)
        if not (ends_block and is_distinctive.any()):
            return []
    totals: list[int] = records[closing].tolist()
    return totals


def neighbouring_parts(grid: TableGrid, records: Indices, is_label: Mask, is_derived: Mask) -> dict[int, list[int]]:
    """Give each derived column the longest run of plain columns beside it that it equals the sum of.

    Its role or name vouches for it, so one part is enough, and so are zeros, which prove nothing against chance.
    """
    if not is_derived.any():
        return {}
    numbers, found = figures_of(grid, records.tolist())[0], {}
    figures, has_figures = np.nan_to_num(numbers), np.isfinite(numbers).sum(axis=0) > 0
    bounds = [-1, *np.flatnonzero(is_label | is_derived).tolist(), len(is_label)]
    for before, total, after in zip(bounds, bounds[1:], bounds[2:], strict=False):
        telling = figures[figures[:, total] != 0] if figures[:, total].any() else figures
        for run in (range(total - 1, before, -1), range(total + 1, after)) if is_derived[total] else ():
            agrees = np.isclose(telling[:, run].cumsum(axis=1), telling[:, [total]])
            holds = np.flatnonzero(agrees.mean(axis=0) >= _LEAST_AGREEING)
            if parts := sorted(column for column in run[: holds.max(initial=-1) + 1] if has_figures[column]):
                found[total] = parts
                break
    return found


def named_total_columns(grid: TableGrid, header: Indices, records: Indices) -> dict[int, list[int]]:
    """Find the columns whose own name says that they are a total, and that equal their neighbours. Give their parts."""
    names = grid.known.texts[grid.cells[header].max(axis=0)]  # the lowest of each column
    is_named = np.array([bool(topics_of(name)[0] & TOTAL) for name in names.tolist()])
    if not is_named.any():
        return {}
    contents = contents_of(grid.sheet, grid.cells[sample(records)])
    n_figures = (contents == NUMBER).sum(axis=0)
    is_label = 2 * n_figures < (contents != NOTHING).sum(axis=0)
    return neighbouring_parts(grid, sample(records), is_label, is_named & ~is_label & (n_figures > 0))


def ends_in_total_of_one(grid: TableGrid, records: Indices) -> bool:
    """Tell whether the last record is called a total, and equals the only one above it that is not all zeros.

    The search for sums takes that for a copy, so the model has no sign of it.
    """
    if not 2 < len(records) <= PROBED_RECORDS or not says_total(grid, records[-1]):
        return False
    figures = np.nan_to_num(figures_of(grid, records.tolist())[0])
    parts = figures[:-1][figures[:-1].any(axis=1)]
    return len(parts) == 1 and np.array_equal(parts[0], figures[-1])


def says_total(grid: TableGrid, row: int) -> bool:
    """Tell whether the row's label begins with a word for a total."""
    return bool(topics_of(grid.known.texts[grid.first_cells[row]])[1] & TOTAL)


def is_exact_sum(total: NDArray[np.float64], lines: NDArray[np.float64]) -> bool:
    """Tell whether all of a row's figures are the sums of at least two lines. NaN stands for no figure."""
    is_stated = np.isfinite(total)
    parts = np.nan_to_num(lines[:, is_stated])
    return bool(parts.any(axis=1).sum() > 1 and np.allclose(total[is_stated], parts.sum(axis=0), rtol=_EXACT))
