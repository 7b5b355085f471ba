"""Proposes candidates for sums. A few cells of each row look for their parts by binary search in their columns."""

from collections.abc import Sequence
from typing import NamedTuple, Self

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
_LOOKUPS_AT_ONCE = 200_000  # this bounds the memory that a long table needs
_KEPT = 4  # of each row's proposals
_ODD_END = 4  # so many times less likely is a run that ends in the midst of like rows
_PAIR_COST = 4.0  # bits
_COPY_COST = 2.0
_COPIED_SHARE = 0.5  # of a row's proposers must repeat the row before
_AVERAGE_COST = 3.0
_FEWEST_PARTS, _FEWEST_GRAND_PARTS = 2, 3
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


class _SortedKeys(NamedTuple):
    """Numbers that are made ready for finding the nearest."""

    order: Indices
    bounds: Indices  # where each distinct key begins in `order`, and then the end
    midpoints: Numbers  # between the distinct keys

    @classmethod
    def of(cls, keys: Numbers) -> Self:
        order = keys.argsort(kind="stable")
        ordered = keys[order]
        firsts = run_starts(ordered).nonzero()[0]
        distinct = ordered[firsts]
        return cls(order, np.concatenate([firsts, [len(keys)]]), (distinct[1:] + distinct[:-1]) / 2)

    def nearest(self, wanted: Numbers, last_of_equals: Mask | bool) -> Indices:
        """Find the index of the key that is nearest to each wanted one."""
        found = self.midpoints.searchsorted(wanted)
        return np.asarray(self.order[self.bounds[found + last_of_equals] - last_of_equals])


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


class _RunningSums(NamedTuple):
    """Each column's running sum along the members of some series, which are laid end to end."""

    keys: Indices  # of the members: the series times the matrix's height, plus the row; ascending
    rows: Indices  # of the members
    scales: Numbers  # what each column is divided by
    stacked: Numbers  # the sums of one column after another, so that one search serves all columns
    sorted_sums: _SortedKeys

    @classmethod
    def of(cls, matrix: Matrix, series: Indices, members: Indices) -> Self:
        height, width = matrix.values.shape
        keys = np.sort(series * height + members)
        rows = keys % height
        scales = np.abs(matrix.values[rows]).sum(axis=0) + matrix.largest
        stacked = (prefix_sums(matrix.values[rows]) / scales + _COLUMN_SPACING * np.arange(width)).T.ravel()
        return cls(keys, rows, scales, stacked, _SortedKeys.of(stacked))


class _Matches(NamedTuple):
    """Runs of members whose sum is a row's value, with one entry for each."""

    totals: Indices
    starts: Indices  # among the members
    lengths: Indices
    is_upward: Mask
    is_grand: Mask
    costs: Numbers  # of the reach
    bits: Numbers  # of the proposers that found it


def runs(
    matrix: Matrix, proposers: Proposers, series: Indices, members: Indices, reaches: Sequence[Reach], breaks: Mask
) -> Candidates:
    """Propose totals of consecutive members of a series, which is some of the rows, such as those of one indent.

    Row `members[i]` belongs to `series[i]`. A run is expected to end at one of the `breaks`, which has an entry for
    the top edge of each row and one for the bottom edge of the last.
    """
    if not len(proposers.rows):
        return NO_CANDIDATES
    sums, step = _RunningSums.of(matrix, series, members), max(_LOOKUPS_AT_ONCE // len(proposers.rows), 1)
    batches = (reaches[start : start + step] for start in range(0, len(reaches), step))
    found = [matches for batch in batches if (matches := _matching_runs(sums, proposers, batch))]
    if not found:
        return NO_CANDIDATES
    totals, starts, lengths, is_upward, is_grand, costs, bits = map(np.concatenate, zip(*found, strict=True))
    stops = starts + lengths
    first_rows, last_rows = sums.rows[starts], sums.rows[stops - 1]
    breaks_so_far = breaks.cumsum()
    crossed = breaks_so_far[last_rows] - breaks_so_far[first_rows]
    ends_at_break = breaks[np.where(is_upward, first_rows, last_rows + 1)]
    costs = costs + np.log2(np.where(ends_at_break, np.minimum(crossed + 1, lengths), _ODD_END * lengths))
    candidates = Candidates(totals, np.full(len(totals), SumKind.SUM), costs, is_grand, starts, stops, sums.rows)
    return candidates.take(best_of_each(totals, bits - costs, _KEPT))


def _matching_runs(sums: _RunningSums, proposers: Proposers, reaches: Sequence[Reach]) -> _Matches | None:
    """Let each proposer look, in each of these ways, for the run whose sum is nearest to its value."""
    series, directions, skipped, costs = (np.array(field) for field in zip(*reaches, strict=True))
    height, signs = series.shape[1], directions[:, None]
    is_downward = signs > 0
    # These are (reaches, rows). An anchor is where a run must begin among the members, and its room how far it may go.
    series_keys = series * height
    anchors = sums.keys.searchsorted(series_keys + np.arange(height) + is_downward) + signs * skipped[:, None]
    rooms = (sums.keys.searchsorted(series_keys + height * is_downward) - anchors) * signs

    # These are (reaches, proposers).
    rows, values, scales = proposers.rows, proposers.values, sums.scales[proposers.columns]
    anchor, room = anchors.take(rows, axis=1) + proposers.columns * (len(sums.rows) + 1), rooms.take(rows, axis=1)
    wanted = sums.stacked.take(anchor, mode="clip") + signs * (values / scales)
    end = sums.sorted_sums.nearest(wanted, ~is_downward)
    lengths, errors = (end - anchor) * signs, np.abs(sums.stacked[end] - wanted) * scales
    is_close = (lengths >= _FEWEST_PARTS) & (lengths <= room) & (errors <= ROUNDED_AT_MOST * np.abs(values))
    reach, proposer = is_close.nonzero()
    if not len(reach):
        return None

    # And these have one entry for each run that is close.
    rows, sizes, lengths = rows[proposer], np.abs(values[proposer]), lengths[is_close]
    own_keys = series_keys[reach, rows]
    series_sizes = sums.keys.searchsorted(own_keys + height) - sums.keys.searchsorted(own_keys)
    is_grand = (lengths >= np.maximum(series_sizes - 1, _FEWEST_GRAND_PARTS)) & (lengths == room[is_close])
    allowed = np.maximum(tolerances(sizes, proposers.roundings[proposer], lengths), UNALLOCATED * is_grand * sizes)
    hits = (errors[is_close] <= allowed).nonzero()[0]
    distinct, bits = _tally(((reach * height + rows) * (height + 1) + lengths)[hits], proposers.bits[proposer[hits]])
    hits = hits[distinct]
    reach, rows, lengths = reach[hits], rows[hits], lengths[hits]
    is_upward = directions[reach] < 0
    return _Matches(
        rows, anchors[reach, rows] - is_upward * lengths, lengths, is_upward, is_grand[hits], costs[reach], bits
    )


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
    far_rows = _SortedKeys.of(stacked).nearest(stacked_wanted, last_of_equals=False) % height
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
    way, proposer = (
        (errors <= count * proposers.roundings) & (count >= _FEWEST_PARTS) & (proposers.bits > _LONG_BITS)
    ).nonzero()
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
