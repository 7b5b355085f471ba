"""Searches for rows that follow from other rows, level by level: first subtotals, then totals of those."""

from typing import NamedTuple

import numpy as np

from cellrole_converters.features.content import Content
from cellrole_converters.features.grid import Grid, run_starts
from cellrole_converters.features.sums import proposals
from cellrole_converters.features.sums.evidence import BEYOND_CHANCE, Candidates, SumEvidence, SumKind, joined, weigh
from cellrole_converters.features.sums.matrix import Mask, Matrix, Numbers, counted_cells
from cellrole_converters.features.sums.proposals import DOWN, UP, Proposers, Reach, best_of_each
from cellrole_converters.sheet import Indices, Sheet

_FEWEST_ROWS = 2
LIKELY = 6.0  # bits; the next level builds on sums of this strength
_SETTLED = 24.0  # bits; a row with a sum of this strength looks no further
_LEVELS = 5
_LONG = 2000  # a matrix of more rows is not searched for the rarer patterns
_FEWEST_OF_A_LEVEL = 3  # a total and two parts
_FIXED_SERIES = 6
# Each way to look for parts has a cost in bits, which is higher the rarer that layout is.
_WAYS_TO_SKIP = ((UP, 1, 3), (UP, 2, 4), (DOWN, 1, 4))  # the direction, the rows skipped and the cost
_EVERY_SECOND_COST, _EVERY_THIRD_COST = 4, 5
_OWN_LABEL_COST, _OWN_LOOK_COST, _NEXT_LOOK_COST = 2, 3, 2
_LEVEL_COSTS = (0.5, 1, 1)  # for the three series of `_runs_over_totals`
ADDS_UP = np.array([kind in (SumKind.SUM, SumKind.COPY) for kind in SumKind])


class Found(NamedTuple):
    """The candidates that have some evidence. A row may have several."""

    candidates: Candidates
    evidence: SumEvidence
    levels: Indices  # 0 for those that were found without the help of other sums


class SumSearch(NamedTuple):
    """The outcome of the search among all the rows of a sheet, or among all its columns."""

    sheet: Sheet
    of_columns: bool
    counted: Mask  # the cells that took part
    matrix: Matrix | None  # None if no cell did
    found: Found | None


def search_sheet(sheet: Sheet, *, of_columns: bool, studied: tuple[Content, Grid] | None = None) -> SumSearch:
    """Search all the rows of a sheet for sums, or all its columns. Its content and grid save time, if at hand."""
    content, grid = studied or (Content.of(sheet), Grid.of(sheet))
    counted = counted_cells(content, grid)
    matrix = Matrix.of(sheet, content, grid, counted, transposed=of_columns) if counted.any() else None
    del content, grid  # for a long table, they take more memory than the search
    return SumSearch(sheet, of_columns, counted, matrix, _search(matrix) if matrix else None)


def merits(kinds: Indices, strengths: Numbers) -> Numbers:
    """Give the scores by which a row's explanations compete. A sum that is beyond chance says more than any copy."""
    return np.where(kinds == SumKind.COPY, np.minimum(strengths, BEYOND_CHANCE), strengths)


def _search(matrix: Matrix) -> Found | None:
    """Weigh the candidates level by level. The result is None if no row has any evidence."""
    if len(matrix.rows) < _FEWEST_ROWS:
        return None
    proposers = proposals.choose_proposers(matrix)
    breaks = np.concatenate([matrix.after_blank | run_starts(matrix.looks), [True]])
    ways = [proposals.averages, proposals.copies]
    if len(matrix.rows) <= _LONG:
        ways.append(proposals.pairs)
    others = (propose(matrix, proposers) for propose in ways)
    candidates = joined([_first_runs(matrix, proposers, breaks), *others])
    is_total, is_part = np.zeros((2, len(matrix.rows)), bool)
    strengths = np.zeros(len(matrix.rows))
    levels: list[tuple[Candidates, SumEvidence]] = []
    while len(candidates.totals):
        evidence = weigh(matrix, candidates)
        kept = evidence.strengths > strengths[candidates.totals]
        candidates, evidence = candidates.take(kept), evidence.take(kept)
        levels.append((candidates, evidence))
        likely = ((evidence.strengths >= LIKELY) & ADDS_UP[candidates.kinds]).nonzero()[0]
        if len(levels) == _LEVELS or is_total[candidates.totals[likely]].all():
            break
        merit = merits(candidates.kinds, evidence.strengths)
        best = likely[best_of_each(candidates.totals[likely], merit[likely], 1)]
        sums = candidates.take(best)
        is_total[sums.totals], strengths[sums.totals] = True, merit[best]
        is_part |= count_as_part(sums, len(is_part)) > 0
        breaks[sums.totals] = breaks[sums.totals + 1] = True
        if np.count_nonzero(~is_part) < _FEWEST_OF_A_LEVEL and strengths[is_total].min() >= _SETTLED:
            break
        unsettled = proposers.take(strengths[proposers.rows] < _SETTLED)
        candidates = _runs_over_totals(matrix, unsettled, breaks, is_total, is_part)
    if not levels or not len(levels[0][0].totals):
        return None
    groups, evidences = zip(*levels, strict=True)
    level_of = np.arange(len(groups)).repeat([len(group.totals) for group in groups])
    return Found(joined(groups), SumEvidence(*map(np.concatenate, zip(*evidences, strict=True))), level_of)


def count_as_part(sums: Candidates, height: int) -> Indices:
    """Count for each row the sums that it is a part of."""
    size = len(sums.parts) + 1
    covering = (np.bincount(sums.starts, minlength=size) - np.bincount(sums.stops, minlength=size)).cumsum()
    return np.asarray(np.bincount(sums.parts, covering[:-1], height), np.intp)


def _first_runs(matrix: Matrix, proposers: Proposers, breaks: Mask) -> Candidates:
    """Propose runs among all rows, rows of one look, rows of one label, and every second or third row."""
    height = len(matrix.rows)
    rows = np.arange(height)
    # Series 0 is all rows, 1 and 2 are every second row, 3 to 5 every third, and the looks and labels follow.
    everyone, every_second, every_third = 0 * rows, rows % 2 + 1, rows % 3 + 3
    looks, labels = matrix.looks + _FIXED_SERIES, matrix.labels + _FIXED_SERIES + height
    series = [everyone]
    reaches, own_series = [Reach(everyone, side, skipped=0, cost=0) for side in (UP, DOWN)], []
    if height <= _LONG:
        reaches += [Reach(everyone, *way) for way in _WAYS_TO_SKIP]
        own_series += [(every_second, _EVERY_SECOND_COST), (every_third, _EVERY_THIRD_COST)]
    if 0 < matrix.labels.max() < height - 2:
        own_series.append((labels, _OWN_LABEL_COST))
    if matrix.looks.any():
        own_series.append((looks, _OWN_LOOK_COST))
        reaches += [Reach(looks.take(rows + side, mode="clip"), side, 0, _NEXT_LOOK_COST) for side in (UP, DOWN)]
    for own, cost in own_series:
        series.append(own)
        reaches += [Reach(own, side, 0, cost) for side in (UP, DOWN)]
    return proposals.runs(
        matrix, proposers, np.concatenate(series), np.concatenate([rows] * len(series)), reaches, breaks
    )


def _runs_over_totals(matrix: Matrix, proposers: Proposers, breaks: Mask, is_total: Mask, is_part: Mask) -> Candidates:
    """Propose runs that leave out the known parts, or the known totals, or all but the totals."""
    series, members = np.array([~is_part, ~is_total, is_total & ~is_part]).nonzero()
    reaches = [
        Reach(np.full(len(is_total), number), side, 0, cost)
        for number, cost in enumerate(_LEVEL_COSTS)
        for side in (UP, DOWN)
    ]
    return proposals.runs(matrix, proposers, series, members, reaches, breaks)
