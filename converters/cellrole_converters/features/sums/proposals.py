"""Proposes candidates for sums. A few cells of each row look for their parts by binary search in their columns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cellrole_converters.features.grid import run_starts
from cellrole_converters.features.sums.evidence import (
    NEARLY,
    NO_CANDIDATES,
    ROUNDED_AT_MOST,
    UNALLOCATED,
    Candidates,
    SumKind,
    prefix_sums,
    tolerances,
)
from cellrole_converters.features.sums.matrix import Mask, Matrix, Numbers
from cellrole_converters.sheet import Indices

UP, DOWN = -1, 1  # where the parts lie, seen from their total

_FEWEST_PROPOSERS, _MOST_PROPOSERS = 2, 6  # in each row
_ALL_PROPOSERS = 800  # in a matrix, if those bounds allow
_KEPT = 4  # of each row's proposals
_ODD_END = 4  # so many times less likely is a run that ends in the midst of like rows
_PAIR_COST = 4.0  # bits
_COPY_COST = 2.0
_COPIED_SHARE = 0.5  # of a row's proposers must repeat the row before
_AVERAGE_COST = 3.0
_FEWEST_GRAND_PARTS = 3
_COLUMN_SPACING = 4  # between columns that are stacked in one array, each scaled to lie from -1 to 1
_ROUNDING_SLACK = 1.01  # one unit of the last digit, and a little for floating point
_LONG_BITS = 4  # a number of fewer is the mean of others too often to propose one
# The ways to average the rows above: how many are skipped, and whether a block begins after a text or a blank row.
_SKIPPED_BY_AVERAGES, _AVERAGED_BLOCKS = np.array([(0, 0), (1, 0), (2, 0), (0, 1), (1, 1)]).T[:, :, None]


class Proposers(NamedTuple):
    """The cells that look for parts on behalf of their rows. None of them is 0."""

    rows: Indices
    columns: Indices
    values: Numbers
    roundings: Numbers
    bits: Numbers  # that their digits hold

    def take(self, chosen: Mask) -> "Proposers":
        """Give only the chosen proposers."""
        rows, columns, values, roundings, bits = self
        return Proposers(rows[chosen], columns[chosen], values[chosen], roundings[chosen], bits[chosen])


class Reach(NamedTuple):
    """One way in which every row looks for a run of parts."""

    series: Indices  # for each row, the series in which it looks
    direction: int
    skipped: int  # rows of the series between the total and its parts
    cost: float  # bits


def choose_proposers(matrix: Matrix) -> Proposers:
    """Choose a few cells that are spread evenly over each row."""
    filled = matrix.values != 0
    most = min(max(_ALL_PROPOSERS // len(filled), _FEWEST_PROPOSERS), _MOST_PROPOSERS)
    if filled.shape[1] > most:
        ranks = filled.cumsum(axis=1)
        counts = np.maximum(ranks[:, -1:], 1)
        filled &= ranks * most // counts > (ranks - 1) * most // counts
    values = matrix.values[filled]
    rows, columns = filled.nonzero()
    bits = np.log2(2 + np.abs(values) / matrix.precisions[filled])
    return Proposers(rows, columns, values, matrix.roundings[filled], bits)


def _nearest(keys: Numbers, wanted: Numbers, last_of_equals: Mask | bool) -> Indices:
    """Find the index of the key that is nearest to each wanted one."""
    order = keys.argsort(kind="stable")
    ordered = keys[order]
    firsts = run_starts(ordered).nonzero()[0]
    distinct, bounds = ordered[firsts], np.concatenate([firsts, [len(keys)]])
    found = ((distinct[1:] + distinct[:-1]) / 2).searchsorted(wanted)
    return np.asarray(order[bounds[found + last_of_equals] - last_of_equals])


def _tally(proposals: Indices, bits: Numbers) -> tuple[Indices, Numbers]:
    """Give one entry for each distinct proposal, and the total bits of all proposers that made it."""
    order = proposals.argsort(kind="stable")
    firsts = run_starts(proposals[order]).nonzero()[0]
    return order[firsts], np.add.reduceat(bits[order], firsts)


def best_of_each(rows: Indices, scores: Numbers, count: int) -> Indices:
    """Find the entries that have the `count` highest scores of their row, by row and then by falling score."""
    order = np.lexsort((-scores, rows))
    ordered = rows[order]
    return np.asarray(order[np.arange(len(rows)) - ordered.searchsorted(ordered) < count])


def runs(
    matrix: Matrix, proposers: Proposers, series: Indices, members: Indices, reaches: Sequence[Reach], breaks: Mask
) -> Candidates:
    """Propose totals of consecutive members of a series, which is some of the rows, such as those of one indent.

    Row `members[i]` belongs to `series[i]`. A run is expected to end at one of the `breaks`, which has an entry for
    the top edge of each row and one for the bottom edge of the last.
    """
    height, width = matrix.values.shape
    keys = np.sort(series * height + members)
    parts = keys % height
    wanted_series, directions, skipped, costs = (np.array(field) for field in zip(*reaches, strict=True))
    down = directions[:, None] > 0
    # Each of these has the shape (reaches, rows), and is a position in `parts`.
    positions = np.zeros((wanted_series.max() + 1, 2), np.intp)
    positions[:, 1] = np.bincount(series, minlength=len(positions))[: len(positions)].cumsum()
    positions[1:, 0] = positions[:-1, 1]
    limits = positions.take(2 * wanted_series + down)
    anchors = keys.searchsorted(wanted_series * height + np.arange(height) + down) + (directions * skipped)[:, None]
    rooms = (limits - anchors) * directions[:, None]

    # And these have the shape (reaches, proposers). The columns are stacked, so that one search serves them all.
    rows, columns, values = proposers.rows, proposers.columns, proposers.values
    addends = matrix.values[parts]
    scales = np.abs(addends).sum(axis=0) + matrix.largest
    stacked = (prefix_sums(addends) / scales + _COLUMN_SPACING * np.arange(width)).T.ravel()
    column_starts, scales = columns * (len(parts) + 1), scales[columns]
    anchor, room = anchors.take(rows, axis=1) + column_starts, rooms.take(rows, axis=1)
    wanted = stacked.take(anchor, mode="clip") + directions[:, None] * (values / scales)
    end = _nearest(stacked, wanted, ~down)
    lengths, errors = (end - anchor) * directions[:, None], np.abs(stacked[end] - wanted) * scales
    reach, proposer = ((lengths >= 2) & (lengths <= room) & (errors <= ROUNDED_AT_MOST * np.abs(values))).nonzero()
    if not len(reach):
        return NO_CANDIDATES

    rows, sizes, lengths = rows[proposer], np.abs(values[proposer]), lengths[reach, proposer]
    series_sizes = (positions[:, 1] - positions[:, 0])[wanted_series[reach, rows]]
    is_grand = (lengths >= np.maximum(series_sizes - 1, _FEWEST_GRAND_PARTS)) & (lengths == room[reach, proposer])
    allowed = np.maximum(tolerances(sizes, proposers.roundings[proposer], lengths), UNALLOCATED * is_grand * sizes)
    hits = (errors[reach, proposer] <= allowed).nonzero()[0]
    distinct, bits = _tally(((reach * height + rows) * (height + 1) + lengths)[hits], proposers.bits[proposer[hits]])
    hits = hits[distinct]
    reach, rows, lengths = reach[hits], rows[hits], lengths[hits]
    up = directions[reach] < 0
    starts = anchors[reach, rows] - up * lengths
    first_rows, last_rows = parts[starts], parts[starts + lengths - 1]
    breaks_so_far = breaks.cumsum()
    crossed = breaks_so_far[last_rows] - breaks_so_far[first_rows]
    ends_at_break = breaks[np.where(up, first_rows, last_rows + 1)]
    costs = costs[reach] + np.log2(np.where(ends_at_break, np.minimum(crossed + 1, lengths), _ODD_END * lengths))
    candidates = Candidates(
        rows, np.full(len(rows), SumKind.SUM), costs, is_grand[hits], starts, starts + lengths, parts
    )
    return candidates.take(best_of_each(rows, bits - costs, _KEPT))


# A row's neighbour at this step, times this sign, plus a row anywhere in the column times that sign, may give the row.
_STEPS, _NEAR_SIGNS, _FAR_SIGNS = np.array([(-1, 1, 1), (-2, 1, 1), (1, 1, 1), (-1, -1, 1), (-2, -1, 1), (-1, 1, -1)]).T


def pairs(matrix: Matrix, proposers: Proposers) -> Candidates:
    """Propose sums and differences of a row close by and one that may lie anywhere."""
    height, width = matrix.values.shape
    near_rows = proposers.rows + _STEPS[:, None]
    near = matrix.values[near_rows % height, proposers.columns]
    wanted = (proposers.values - _NEAR_SIGNS[:, None] * near) * _FAR_SIGNS[:, None]
    scales = 2 * matrix.largest
    stacked = (matrix.values / scales + _COLUMN_SPACING * np.arange(width)).T.ravel()
    stacked_wanted = wanted / scales[proposers.columns] + _COLUMN_SPACING * proposers.columns
    far_rows = _nearest(stacked, stacked_wanted, last_of_equals=False) % height
    hits = np.abs(matrix.values[far_rows, proposers.columns] - wanted) <= _ROUNDING_SLACK * proposers.roundings
    hits &= (near != 0) & (wanted != 0) & (near_rows >= 0) & (near_rows < height)
    is_sum = _NEAR_SIGNS == _FAR_SIGNS
    # A difference comes after both its terms, or every part of a sum would be one.
    hits &= np.where(is_sum[:, None], (far_rows != near_rows) & (far_rows != proposers.rows), far_rows < near_rows)
    way, proposer = hits.nonzero()
    if not len(way):
        return NO_CANDIDATES
    rows, far = proposers.rows[proposer], far_rows[hits]
    distinct, bits = _tally((way * height + rows) * height + far, proposers.bits[proposer])
    costs = _PAIR_COST + 2 * np.log2(np.abs(rows - far)[distinct])
    best = best_of_each(rows[distinct], bits - costs, _KEPT // 2)
    way, rows, far = way[distinct[best]], rows[distinct[best]], far[distinct[best]]
    near = rows + _STEPS[way]
    far_first = np.where(is_sum[way], far < near, _FAR_SIGNS[way] > 0)
    parts = np.where(far_first, (far, near), (near, far)).T.ravel()
    starts = 2 * np.arange(len(rows))
    kinds = np.where(is_sum[way], SumKind.SUM, SumKind.DIFFERENCE)
    return _candidates(rows, kinds, costs[best], starts, starts + 2, parts)


def copies(matrix: Matrix, proposers: Proposers) -> Candidates:
    """Propose rows that repeat the row before, as a total and its single part do. An indented repeat is the part."""
    errors = np.abs(matrix.values[proposers.rows - 1, proposers.columns] - proposers.values)
    repeats = proposers.rows[(errors <= NEARLY * np.abs(proposers.values)) & (proposers.rows > 0)]
    if not len(repeats):
        return NO_CANDIDATES
    height = len(matrix.rows)
    repeat_counts, proposer_counts = (np.bincount(each, minlength=height) for each in (repeats, proposers.rows))
    rows = (repeat_counts > _COPIED_SHARE * proposer_counts).nonzero()[0]
    is_child = matrix.indents[rows] > matrix.indents[rows - 1]
    originals = rows - ~is_child
    return _candidates(rows - is_child, SumKind.COPY, _COPY_COST, originals, originals + 1, np.arange(height))


def averages(matrix: Matrix, proposers: Proposers) -> Candidates:
    """Propose means of the rest of a block of rows, or of all of it but the nearest one or two, such as its total."""
    height = len(matrix.rows)
    positions = np.arange(height)
    begins = np.array([matrix.after_text, matrix.after_blank])
    tops = np.maximum.accumulate(begins * positions, axis=1)
    # Each of these has the shape (ways, rows).
    stops = np.maximum(positions - _SKIPPED_BY_AVERAGES, 0)
    starts = tops.take(stops - 1 + _AVERAGED_BLOCKS * height, mode="clip")
    bottoms = tops[0].searchsorted(tops[0].take(positions + 1, mode="clip"), side="right")
    starts, stops = np.concatenate([starts, [positions + 1]]), np.concatenate([stops, [bottoms]])
    sums, counts = prefix_sums(matrix.values), prefix_sums(matrix.cells >= 0)
    start, stop = (edges.take(proposers.rows, axis=1) * sums.shape[1] + proposers.columns for edges in (starts, stops))
    count = counts.take(stop) - counts.take(start)
    errors = np.abs(sums.take(stop) - sums.take(start) - count * proposers.values)
    way, proposer = ((errors <= count * proposers.roundings) & (count >= 2) & (proposers.bits > _LONG_BITS)).nonzero()
    if not len(way):
        return NO_CANDIDATES
    distinct, bits = _tally(proposers.rows[proposer] * len(starts) + way, proposers.bits[proposer])
    best = distinct[best_of_each(proposers.rows[proposer[distinct]], bits, 1)]
    way, rows = way[best], proposers.rows[proposer[best]]
    return _candidates(rows, SumKind.AVERAGE, _AVERAGE_COST, starts[way, rows], stops[way, rows], positions)


def _candidates(
    rows: Indices, kinds: Indices | int, costs: Numbers | float, starts: Indices, stops: Indices, parts: Indices
) -> Candidates:
    zeros = np.zeros(len(rows), np.intp)
    return Candidates(rows, zeros + kinds, np.full(len(rows), costs), zeros > 0, starts, stops, parts)
