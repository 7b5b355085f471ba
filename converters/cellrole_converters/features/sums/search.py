"""The search for rows that follow from other rows, level by level."""

from typing import NamedTuple

import numpy as np

from cellrole_converters.features.content import Content
from cellrole_converters.features.grid import Grid, run_starts
from cellrole_converters.features.sums import proposals
from cellrole_converters.features.sums.evidence import BEYOND_CHANCE, Candidates, Evidence, SumKind, joined, weigh
from cellrole_converters.features.sums.matrix import Mask, Matrix, Numbers, counted_cells
from cellrole_converters.features.sums.proposals import DOWN, UP, Proposers, Reach, best_of_each
from cellrole_converters.sheet import Indices, Sheet

_FEWEST_ROWS = 2
LIKELY = 6.0  # bits; the next level builds on sums of this strength
_SETTLED = 24.0  # bits; a row with a sum of this strength looks no further
_LEVELS = 5
_LONG = 2000  # a matrix of more rows is not searched for the rarer patterns
_FEWEST_OF_A_LEVEL = 3  # a total and two parts
ADDS_UP = np.array([kind in (SumKind.SUM, SumKind.COPY) for kind in SumKind])


class Found(NamedTuple):
    """The candidates that have some evidence. A row may have several."""

    candidates: Candidates
    evidence: Evidence
    levels: Indices  # 0 for those that were found without the help of other sums


class Search(NamedTuple):
    """The outcome of the search among all the rows of a sheet, or among all its columns."""

    sheet: Sheet
    of_columns: bool
    counted: Mask  # the cells that took part
    matrix: Matrix | None  # None if no cell did
    found: Found | None


def search_sheet(sheet: Sheet, content: Content, grid: Grid, *, of_columns: bool) -> Search:
    counted = counted_cells(content, grid)
    matrix = Matrix.of(sheet, content, grid, counted, transposed=of_columns) if counted.any() else None
    return Search(sheet, of_columns, counted, matrix, _search(matrix) if matrix else None)


def merits(kinds: Indices, strengths: Numbers) -> Numbers:
    """By these a row's explanations compete. A sum that is beyond chance says more than any copy."""
    return np.where(kinds == SumKind.COPY, np.minimum(strengths, BEYOND_CHANCE), strengths)


def _search(matrix: Matrix) -> Found | None:
    """None if no row has any evidence."""
    if len(matrix.rows) < _FEWEST_ROWS:
        return None
    proposers = proposals.choose_proposers(matrix)
    breaks = np.concatenate([matrix.after_blank | run_starts(matrix.looks), [True]])
    ways = [proposals.averages, proposals.copies] + [proposals.pairs] * (len(matrix.rows) <= _LONG)
    others = (propose(matrix, proposers) for propose in ways)
    candidates = joined([_first_runs(matrix, proposers, breaks), *others])
    is_total, is_part = np.zeros((2, len(matrix.rows)), bool)
    strengths = np.zeros(len(matrix.rows))
    levels: list[tuple[Candidates, Evidence]] = []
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
    return Found(joined(groups), Evidence(*map(np.concatenate, zip(*evidences, strict=True))), level_of)


def count_as_part(sums: Candidates, height: int) -> Indices:
    """Of how many of the sums each row is a part."""
    size = len(sums.parts) + 1
    covering = (np.bincount(sums.starts, minlength=size) - np.bincount(sums.stops, minlength=size)).cumsum()
    return np.asarray(np.bincount(sums.parts, covering[:-1], height), np.intp)


def _first_runs(matrix: Matrix, proposers: Proposers, breaks: Mask) -> Candidates:
    """Runs among all rows, rows of one look, rows of one label, and every second or third row."""
    height = len(matrix.rows)
    rows = np.arange(height)
    # Series 0 is all rows, 1 and 2 are every second row, and 3 to 5 every third.
    everyone, looks, labels = 0 * rows, matrix.looks + 6, matrix.labels + 6 + height
    series = [everyone]
    reaches, of_own = [Reach(everyone, UP, 0, 0), Reach(everyone, DOWN, 0, 0)], []
    if height <= _LONG:
        reaches += [Reach(everyone, UP, 1, 3), Reach(everyone, UP, 2, 4), Reach(everyone, DOWN, 1, 4)]
        of_own += [(rows % 2 + 1, 4), (rows % 3 + 3, 5)]
    if 0 < matrix.labels.max() < height - 2:
        of_own.append((labels, 2))
    if matrix.looks.any():
        of_own.append((looks, 3))
        reaches += [Reach(looks.take(rows + side, mode="clip"), side, 0, 2) for side in (UP, DOWN)]
    for own, cost in of_own:
        series.append(own)
        reaches += [Reach(own, side, 0, cost) for side in (UP, DOWN)]
    return proposals.runs(
        matrix, proposers, np.concatenate(series), np.concatenate([rows] * len(series)), reaches, breaks
    )


def _runs_over_totals(matrix: Matrix, proposers: Proposers, breaks: Mask, is_total: Mask, is_part: Mask) -> Candidates:
    """Runs that leave out the known parts, or the known totals, or all but the totals."""
    series, members = np.array([~is_part, ~is_total, is_total & ~is_part]).nonzero()
    reaches = [
        Reach(np.full(len(is_total), number), side, 0, cost)
        for number, cost in enumerate((0.5, 1, 1))
        for side in (UP, DOWN)
    ]
    return proposals.runs(matrix, proposers, series, members, reaches, breaks)
