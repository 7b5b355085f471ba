"""Candidates for sums. A few cells of each row propose them, by binary search within their columns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cellrole_converters.features.grid import run_starts
from cellrole_converters.features.sums.evidence import Candidates, SumKind, prefix_sums, tolerances
from cellrole_converters.features.sums.matrix import Mask, Matrix, Numbers
from cellrole_converters.sheet import Indices

UP, DOWN = -1, 1  # where the parts lie, seen from their total

_PROPOSERS = 6  # in each row
_LONG = 2000  # in a matrix of more rows,
_PROPOSERS_IF_LONG = 2  # each has only these
_KEPT = 4  # of each row's proposals
_ODD_END = 4  # so many times less likely is a run that ends in the midst of like rows
_PAIR_COST = 4.0  # bits
_COPY_COST = 2.0
_AVERAGE_COST = 3.0


class Proposers(NamedTuple):
    """Cells that are not 0."""

    rows: Indices
    columns: Indices
    values: Numbers
    roundings: Numbers
    bits: Numbers  # that their digits hold


class Reach(NamedTuple):
    """One way in which every row looks for a run of parts."""

    series: Indices  # for each row, the series in which it looks
    direction: int
    skipped: int  # rows of the series between the total and its parts
    cost: float  # bits


def choose_proposers(matrix: Matrix) -> Proposers:
    """Cells that are spread evenly over each row."""
    filled = matrix.values != 0
    most = _PROPOSERS if len(filled) <= _LONG else _PROPOSERS_IF_LONG
    if filled.shape[1] > most:
        ranks = filled.cumsum(axis=1)
        counts = np.maximum(ranks[:, -1:], 1)
        filled &= ranks * most // counts > (ranks - 1) * most // counts
    values = matrix.values[filled]
    rows, columns = filled.nonzero()
    bits = np.log2(2 + np.abs(values) / matrix.grains[filled])
    return Proposers(rows, columns, values, matrix.roundings[filled], bits)


def _nearest(keys: Numbers, wanted: Numbers, last_of_equals: Mask | bool) -> Indices:
    """The index of the key that is nearest to each wanted one."""
    order = keys.argsort(kind="stable")
    ordered = keys[order]
    firsts = run_starts(ordered).nonzero()[0]
    distinct, bounds = ordered[firsts], np.append(firsts, len(keys))
    found = ((distinct[1:] + distinct[:-1]) / 2).searchsorted(wanted)
    return np.asarray(order[bounds[found + last_of_equals] - last_of_equals])


def _tally(proposals: Indices, bits: Numbers) -> tuple[Indices, Numbers]:
    """One entry for each distinct proposal, and the bits of all that made it."""
    order = proposals.argsort(kind="stable")
    firsts = run_starts(proposals[order]).nonzero()[0]
    return order[firsts], np.add.reduceat(bits[order], firsts)


def best_of_each(rows: Indices, scores: Numbers, count: int) -> Indices:
    """The entries that have the `count` highest scores of their row, by row and then by falling score."""
    order = np.lexsort((-scores, rows))
    ordered = rows[order]
    return np.asarray(order[np.arange(len(rows)) - ordered.searchsorted(ordered) < count])


def runs(
    matrix: Matrix, proposers: Proposers, series: Indices, members: Indices, reaches: Sequence[Reach], breaks: Mask
) -> Candidates:
    """Totals of consecutive members of a series, which is some of the rows, such as those of one indent.

    Row `members[i]` belongs to `series[i]`. A run is expected to end at one of the `breaks`, which has an entry for
    the top edge of each row and one for the bottom edge of the last.
    """
    height, width = matrix.values.shape
    keys = np.sort(series * height + members)
    series, parts = np.divmod(keys, height)
    wanted_series, directions, skipped, costs = (np.array(field) for field in zip(*reaches, strict=True))
    down = directions[:, None] > 0
    # Each of these has the shape (reaches, rows), and is a position in `parts`.
    lowest, highest = keys.searchsorted(wanted_series * height), keys.searchsorted((wanted_series + 1) * height)
    anchors = keys.searchsorted(wanted_series * height + np.arange(height) + down) + (directions * skipped)[:, None]
    has_room = np.where(down, highest - anchors, anchors - lowest) >= 2
    reach, proposer = has_room[:, proposers.rows].nonzero()
    rows, columns, values = proposers.rows[proposer], proposers.columns[proposer], proposers.values[proposer]
    anchor, direction = anchors[reach, rows], directions[reach]

    # One sorted array serves all columns: each is scaled to lie within 1 of its own multiple of 4.
    addends = matrix.values[parts]
    sums, scales = prefix_sums(addends), np.abs(addends).sum(axis=0) + np.abs(matrix.values).max(axis=0) + 1e-30
    wanted = sums[anchor, columns] + direction * values
    placed = (sums / scales + 4 * np.arange(width)).T.ravel()
    end = _nearest(placed, wanted / scales[columns] + 4 * columns, direction < 0) % len(sums)
    lengths = (end - anchor) * direction
    allowed = tolerances(np.abs(values), proposers.roundings[proposer], np.abs(lengths))
    hits = ((np.abs(sums[end, columns] - wanted) <= allowed) & (lengths >= 2)).nonzero()[0]
    hits = hits[(lowest[reach[hits], rows[hits]] <= end[hits]) & (end[hits] <= highest[reach[hits], rows[hits]])]

    distinct, bits = _tally(((reach * height + rows) * len(sums) + end)[hits], proposers.bits[proposer[hits]])
    hits = hits[distinct]
    rows, starts, stops = rows[hits], np.minimum(anchor, end)[hits], np.maximum(anchor, end)[hits]
    far_edges = np.where(direction[hits] < 0, parts[starts], parts[stops - 1] + 1)
    breaks_so_far = breaks.cumsum()
    crossed = breaks_so_far[parts[stops - 1]] - breaks_so_far[parts[starts]]
    choices = np.where(breaks[far_edges], np.minimum(crossed + 1, stops - starts), _ODD_END * (stops - starts))
    costs = costs[reach[hits]] + np.log2(choices)
    candidates = Candidates(rows, np.full(len(rows), SumKind.SUM), costs, starts, stops, parts)
    return candidates.take(best_of_each(rows, bits - costs, _KEPT))


# A row's neighbour at this step, times this sign, plus a row anywhere in the column times that sign, may give the row.
_STEPS, _NEAR_SIGNS, _FAR_SIGNS = np.array([(-1, 1, 1), (-2, 1, 1), (1, 1, 1), (-1, -1, 1), (-2, -1, 1), (-1, 1, -1)]).T


def pairs(matrix: Matrix, proposers: Proposers) -> Candidates:
    """Sums and differences of a row close by and one that may lie anywhere."""
    height, width = matrix.values.shape
    near_rows = proposers.rows + _STEPS[:, None]
    near = matrix.values[near_rows % height, proposers.columns]
    wanted = (proposers.values - _NEAR_SIGNS[:, None] * near) * _FAR_SIGNS[:, None]
    scales = 2 * np.abs(matrix.values).max(axis=0) + 1e-30
    placed = (matrix.values / scales + 4 * np.arange(width)).T.ravel()
    far_rows = _nearest(placed, wanted / scales[proposers.columns] + 4 * proposers.columns, False) % height
    hits = np.abs(matrix.values[far_rows, proposers.columns] - wanted) <= 1.01 * proposers.roundings
    hits &= (near != 0) & (wanted != 0) & (near_rows >= 0) & (near_rows < height)
    is_sum = _NEAR_SIGNS == _FAR_SIGNS
    # A difference comes after both its terms, or every part of a sum would be one.
    hits &= np.where(is_sum[:, None], (far_rows != near_rows) & (far_rows != proposers.rows), far_rows < near_rows)
    way, proposer = hits.nonzero()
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
    return Candidates(rows, kinds, costs[best], starts, starts + 2, parts)


def copies(matrix: Matrix, proposers: Proposers) -> Candidates:
    """Rows that repeat the row before, as the total of a single part does."""
    repeats = (matrix.values[proposers.rows - 1, proposers.columns] == proposers.values) & (proposers.rows > 0)
    height = len(matrix.rows)
    counts = np.bincount(proposers.rows, minlength=height)
    rows = (2 * np.bincount(proposers.rows[repeats], minlength=height) > counts).nonzero()[0]
    kinds, costs = np.full(len(rows), SumKind.COPY), np.full(len(rows), _COPY_COST)
    return Candidates(rows, kinds, costs, rows - 1, rows, np.arange(height))


def averages(matrix: Matrix, proposers: Proposers) -> Candidates:
    """Means of all the rows since a text or a blank row, but for one or two just before, such as their total."""
    positions = np.arange(len(matrix.rows))
    sums, counts = prefix_sums(matrix.values), prefix_sums(matrix.values != 0)
    tops = np.maximum.accumulate(np.array([matrix.after_text, matrix.after_blank]) * positions, axis=1)
    stops = np.maximum(positions - np.arange(3)[:, None], 0)
    starts, stops = tops[:, stops - 1].reshape(6, -1), np.concatenate([stops, stops])
    start, stop = ((edges[:, proposers.rows], proposers.columns) for edges in (starts, stops))
    count = counts[stop] - counts[start]
    errors = np.abs((sums[stop] - sums[start]) / np.maximum(count, 1) - proposers.values)
    way, proposer = ((errors <= proposers.roundings) & (count >= 2)).nonzero()
    distinct, bits = _tally(proposers.rows[proposer] * len(starts) + way, proposers.bits[proposer])
    best = distinct[best_of_each(proposers.rows[proposer[distinct]], bits, 1)]
    way, rows = way[best], proposers.rows[proposer[best]]
    kinds, costs = np.full(len(rows), SumKind.AVERAGE), np.full(len(rows), _AVERAGE_COST)
    return Candidates(rows, kinds, costs, starts[way, rows], stops[way, rows], positions)
