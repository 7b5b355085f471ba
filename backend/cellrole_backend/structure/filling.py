"""The rows that each label stands for. A blank is filled only on the evidence of a merge or of a hierarchy."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from math import inf, lgamma, log, log2
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.structure.contents import NUMBER, WORDS, contents_of, usual_content
from cellrole_backend.structure.grid import Mask, TableGrid
from cellrole_converters.roles import DERIVED, GROUP_HEADER
from cellrole_converters.sheet import Indices
from cellrole_converters.structure import NO_CELL, Fill

_RECURRING = 0.6  # the share of the inner labels that must follow each other in the same way under another label
_MOST_REPEATS = 0.1  # the share of the inner labels that may come twice under one label
_CHANCE_OF_ORDER = 1e-4  # inner labels are sorted on purpose if chance would sort them less often than this
_LEAST_BITS, _SURE_BITS = 2.5, 6.0  # of evidence to fill blanks, as two runs of two give, and to do so without doubt
_FEWEST_LIKE_RUNS = 3  # fewer may begin or end with the same label by chance
_LONG_RUNS = 2.0  # the mean number of rows to a label from which blanks that were left empty are worth a warning


class Filling(NamedTuple):
    """A table's cells after filling. The arrays have the shape (n_records, n_columns), as in TableStructure."""

    body: Indices
    fills: NDArray[np.uint8]
    unfilled: list[int]  # columns that look like outer labels, but were left empty for want of evidence
    guessed: list[int]  # columns that were filled on evidence that may still be chance


def fill_labels(grid: TableGrid, records: Indices, is_label: Mask, derived: Mask, is_pivot: bool) -> Filling:
    """Give the records' cells, with each label repeated in the rows that it stands for.

    `is_label` has an entry for each column, and `derived` one for each record. A pivot table is always a hierarchy.
    """
    own = grid.cells[records]
    is_own = own != NO_CELL
    body, fills, unfilled, guessed = own.copy(), np.zeros(own.shape, np.uint8), [], []
    positions = np.arange(len(records))
    opens_section = np.diff(records, prepend=-2) > 1
    n_searched = 0
    for column in np.flatnonzero(is_own.any(axis=0) & ~is_own.all(axis=0)).tolist():
        sources = np.maximum.accumulate(np.where(is_own[:, column], positions, 0))
        nearest = own[sources, column]
        reach = ~is_own[:, column] & (grid.known.bottoms[nearest] > grid.rows[records])
        if reach.any():
            reason = Fill.MERGE
            if not is_label[column]:  # a merged amount would count twice in a sum
                reach[reach] = contents_of(grid.sheet, nearest[reach]) != NUMBER
        elif column + 1 < own.shape[1] and (is_label[column] or usual_content(grid.sheet, own[:, column])[0] == WORDS):
            reason = Fill.HIERARCHY
            # A label reaches down to the next one, a heading, or a new label in a filled column to its left.
            starts = is_own[:, column] | opens_section | (is_own & (fills != 0).any(axis=0))[:, :column].any(axis=1)
            reach = ~is_own[:, column] & (nearest != NO_CELL) & ~_grand_totals(derived, is_own[:, column])
            reach &= np.maximum.accumulate(np.where(starts, positions, 0)) == sources
            runs = _Runs(grid, records, column, is_own[:, column], reach, derived)
            if not runs.are_written_once():
                continue
            n_searched += 1
            bits = inf if is_pivot and is_label[column] else runs.evidence_of_hierarchy() - log2(n_searched)
            if bits < (_LEAST_BITS if is_label[column] else _SURE_BITS):
                unfilled += [column] if is_label[column] and runs.are_long() else []
                continue
            guessed += [column] if bits < _SURE_BITS else []
            n_searched -= 1  # the next level of a hierarchy is where one would look
        else:
            continue
        body[reach, column], fills[reach, column] = nearest[reach], reason
    return Filling(body, fills, unfilled, guessed)


def _grand_totals(derived: Mask, has_label: Mask) -> Mask:
    """Mark the grand totals, which are the derived records at the end beyond those that close any earlier run."""
    positions, starts = np.arange(len(derived)), np.flatnonzero(has_label)
    streaks = positions - np.maximum.accumulate(np.where(derived, -1, positions))
    most = streaks[starts[starts > 0] - 1].max(initial=0)
    last_plain = positions[-1] - streaks[-1]
    is_closing: Mask = (positions > last_plain + most) & (last_plain >= starts[-1])
    return is_closing


class _Runs:
    """The runs of one column, and the evidence for filling them. A run is a label with the blanks below it."""

    def __init__(
        self, grid: TableGrid, records: Indices, column: int, is_own: Mask, reach: Mask, derived: Mask
    ) -> None:
        # A total with a label of its own, and nothing below it, says nothing either way.
        is_counted = reach | (is_own & (~derived | np.append(reach[1:], False)))
        self._grid, self._column = grid, column
        self._rows, self._derived = records[is_counted], derived[is_counted]
        self._is_start = is_own[is_counted]
        self._starts = np.flatnonzero(self._is_start)
        self._lengths = np.diff(self._starts, append=len(self._rows))
        self._unreached = int((~is_counted & ~derived).sum())

    def are_written_once(self) -> bool:
        """Tell whether the labels stand only where they change, from the first record on."""
        if (self._is_start | self._derived).all() or self._unreached > _MOST_REPEATS * len(self._rows):
            return False
        labels = self._grid.texts(self._grid.cells[self._rows[self._starts], self._column])
        is_adjacent = (np.diff(self._rows[self._starts]) == self._lengths[:-1]).tolist()
        repeats = sum(near and a == b for near, (a, b) in zip(is_adjacent, pairwise(labels), strict=True))
        return repeats <= _MOST_REPEATS * len(labels)

    def are_long(self) -> bool:
        """Tell whether this is the first column, and its runs are long enough for blanks to deserve a warning."""
        return len(self._starts) > 1 and self._lengths.mean() >= _LONG_RUNS and self._column == 0

    def evidence_of_hierarchy(self) -> float:
        """Tell in bits how well roles, subtotals, gaps or the next columns show that each label stands for its run."""
        roles = self._grid.roles[self._rows[self._starts], self._column]
        if (roles == GROUP_HEADER).sum() > len(roles) / 2:
            return inf
        if len(self._starts) < 2:
            return 0
        if self._have_subtotals() or self._are_set_apart():
            return inf
        return max(map(_evidence_of_inner_labels, self._inner_labels()), default=0)

    def _have_subtotals(self) -> bool:
        """Tell whether most runs begin with a total, or are closed by one, which may have a label of its own."""
        ends = self._starts + self._lengths - 1
        following = np.minimum(self._rows[ends] + 1, len(self._grid.rows) - 1)
        is_followed = self._grid.known.roles[self._grid.first_cells[following]] == DERIVED
        is_followed &= ~np.isin(following, self._rows)
        is_long = self._lengths > 1
        return any(
            (each & is_long).sum() > 1 and (each & is_long).sum() >= _RECURRING * is_long.sum()
            for each in (self._derived[self._starts], self._derived[ends] | is_followed)
        )

    def _are_set_apart(self) -> bool:
        """Tell whether each label of the first column follows a blank row, and no other record does."""
        return self._column == 0 and bool((self._grid.after_blank[self._rows] == self._is_start)[1:].all())

    def _inner_labels(self) -> Iterator[list[list[str]]]:
        """Give the labels in each run of the next column with cells, and of the one after in case that holds codes."""
        filled = self._grid.filled[self._rows, self._column + 1 :]
        for column in self._column + 1 + np.flatnonzero(filled[~self._is_start].any(axis=0))[:2]:
            cells = self._grid.cells[self._rows, column]
            is_first = column == self._column + 1
            if is_first or usual_content(self._grid.sheet, cells)[0] == WORDS:
                texts = self._grid.texts(cells)
                bounds = pairwise([*self._starts.tolist(), len(texts)])
                yield [list(filter(None, texts[start:stop])) for start, stop in bounds]


def _evidence_of_inner_labels(runs: list[list[str]]) -> float:
    """Tell in bits how unlikely it is that blanks which are only missing values cut the inner labels like this."""
    distinct = [[text for text, _ in groupby(run)] for run in runs]
    steps = sum(len(run) - 1 for run in distinct if run)
    if steps < 2 or sum(len(run) - len(set(run)) for run in distinct) > _MOST_REPEATS * steps:
        return 0
    if _are_sorted(distinct):
        return inf
    # A value that is missing wherever another column says "no" leaves many runs of one row, and others of yes, no, no.
    is_skipped = distinct != runs and not any(run[0] == run[1] for run in runs if len(run) > 1)
    if is_skipped or sum(len(run) > 1 for run in runs) < len(runs) / 2 or not _recur(distinct, steps):
        return 0
    labels = Counter(text for run in runs for text in run)
    ((usual, count),) = Counter(map(tuple, distinct)).most_common(1)
    of_middles = (count - 1) * max(len(usual) - 2, 0)  # a bit for each further label that comes again in its place
    return of_middles + max(_evidence_of_ends([run[end] for run in runs if run], labels) for end in (0, -1))


def _evidence_of_ends(ends: list[str], labels: Counter[str]) -> float:
    """Give the bits against drawing the commonest of these `ends` so often, if they were drawn from all `labels`."""
    ((commonest, hits),) = Counter(ends).most_common(1)
    n_like, n_all = labels[commonest], labels.total()
    if hits * n_all <= n_like * len(ends):
        return 0
    ways = _log_ways(n_like, hits) + _log_ways(n_all - n_like, len(ends) - hits)
    return (_log_ways(n_all, len(ends)) - ways) / log(2)


def _log_ways(n: int, k: int) -> float:
    """Give the logarithm of the number of ways to choose k of n things."""
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)


def _recur(runs: list[list[str]], steps: int) -> bool:
    """Tell whether the inner labels come again in the same order, or always begin or end with the same one."""
    counts = Counter(step for run in runs for step in pairwise(run))
    firsts, lasts = {tuple(run[:1]) for run in runs}, {tuple(run[-1:]) for run in runs}
    if len(runs) >= _FEWEST_LIKE_RUNS and 1 in (len(firsts), len(lasts)):
        return True
    recurring_steps = sum(count for count in counts.values() if count > 1)
    return recurring_steps >= _RECURRING * steps


def _are_sorted(runs: list[list[str]]) -> bool:
    """Tell whether the inner labels are sorted under each label, as a pivot table has them, but not throughout."""
    keys = [[(len(text) * text.isdigit(), text.casefold()) for text in run] for run in runs if run]
    restarts = sum(before[-1] >= after[0] for before, after in pairwise(keys))
    is_unlikely = sum(lgamma(len(run) + 1) for run in keys) > -log(_CHANCE_OF_ORDER)
    mostly_restart = restarts > 0 and restarts >= (len(keys) - 1) / 2
    return is_unlikely and mostly_restart and all(run == sorted(run) for run in keys)
