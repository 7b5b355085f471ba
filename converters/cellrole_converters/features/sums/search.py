"""The search for rows that follow from other rows, level by level."""

from typing import NamedTuple

import numpy as np

from cellrole_converters.features.sums import proposals
from cellrole_converters.features.sums.evidence import Candidates, Evidence, SumKind, joined, weigh
from cellrole_converters.features.sums.matrix import Mask, Matrix, Numbers
from cellrole_converters.features.sums.proposals import DOWN, UP, Proposers, Reach, best_of_each
from cellrole_converters.sheet import Indices

FEWEST_ROWS = 2
LIKELY = 6.0  # bits; the next level builds on sums of this strength
_LEVELS = 5
_ADDS_UP = np.array([kind in (SumKind.SUM, SumKind.COPY) for kind in SumKind])


class Found(NamedTuple):
    """The candidates that have some evidence. A row may have several."""

    candidates: Candidates
    evidence: Evidence
    levels: Indices  # 0 for those that were found without the help of other sums


def search(matrix: Matrix) -> Found:
    proposers = proposals.choose_proposers(matrix)
    breaks = np.append(matrix.after_blank | (matrix.looks != np.roll(matrix.looks, 1)), True)
    others = (propose(matrix, proposers) for propose in (proposals.pairs, proposals.averages, proposals.copies))
    candidates = joined([_first_runs(matrix, proposers, breaks), *others])
    is_total, is_part = np.zeros((2, len(matrix.rows)), bool)
    strengths = np.zeros(len(matrix.rows))
    levels: list[tuple[Candidates, Evidence]] = []
    while True:
        evidence = weigh(matrix, candidates)
        kept = evidence.strengths > strengths[candidates.totals]
        candidates, evidence = candidates.take(kept), Evidence(*(field[kept] for field in evidence))
        levels.append((candidates, evidence))
        likely = ((evidence.strengths >= LIKELY) & _ADDS_UP[candidates.kinds]).nonzero()[0]
        if len(levels) == _LEVELS or is_total[candidates.totals[likely]].all():
            break
        best = likely[best_of_each(candidates.totals[likely], evidence.strengths[likely], 1)]
        sums = candidates.take(best)
        is_total[sums.totals], strengths[sums.totals] = True, evidence.strengths[best]
        is_part |= count_as_part(sums, len(is_part)) > 0
        breaks[sums.totals] = breaks[sums.totals + 1] = True
        candidates = _runs_over_totals(matrix, proposers, breaks, is_total, is_part)
        if not len(candidates.totals):
            break
    groups, evidences = zip(*levels, strict=True)
    level_of = np.arange(len(groups)).repeat([len(group.totals) for group in groups])
    return Found(joined(groups), Evidence(*map(np.concatenate, zip(*evidences, strict=True))), level_of)


def count_as_part(sums: Candidates, height: int) -> Numbers:
    """Of how many of the sums each row is a part."""
    size = len(sums.parts) + 1
    covering = (np.bincount(sums.starts, minlength=size) - np.bincount(sums.stops, minlength=size)).cumsum()
    return np.asarray(np.bincount(sums.parts, covering[:-1], height), np.float64)


def _first_runs(matrix: Matrix, proposers: Proposers, breaks: Mask) -> Candidates:
    """Runs among all rows, rows of one look, rows of one label, and every second or third row."""
    height = len(matrix.rows)
    rows = np.arange(height)
    everyone, looks, labels = 0 * rows, matrix.looks + height, matrix.labels + 2 * height
    series = [everyone]
    reaches = [Reach(everyone, UP, skipped, cost) for skipped, cost in enumerate((0, 3, 4))]
    reaches += [Reach(everyone, DOWN, skipped, cost) for skipped, cost in enumerate((0, 4))]
    of_own = [(rows % 2 + 3 * height, 4), (rows % 3 + 4 * height, 5)]
    if 0 < matrix.labels.max() < height - 2:
        of_own.append((labels, 2))
    if matrix.looks.any():
        of_own.append((looks, 3))
        reaches += [Reach(looks.take(rows + side, mode="clip"), side, 0, 2) for side in (UP, DOWN)]
    for own, cost in of_own:
        series.append(own)
        reaches += [Reach(own, side, 0, cost) for side in (UP, DOWN)]
    return proposals.runs(matrix, proposers, np.concatenate(series), np.tile(rows, len(series)), reaches, breaks)


def _runs_over_totals(matrix: Matrix, proposers: Proposers, breaks: Mask, is_total: Mask, is_part: Mask) -> Candidates:
    """Runs that leave out the known parts, or the known totals, or all but the totals."""
    series, members = np.array([~is_part, ~is_total, is_total & ~is_part]).nonzero()
    reaches = [
        Reach(np.full(len(is_total), number), side, 0, cost)
        for number, cost in enumerate((0.5, 1, 1))
        for side in (UP, DOWN)
    ]
    return proposals.runs(matrix, proposers, series, members, reaches, breaks)
