"""Rows and columns that derive from others, and would count twice in a sum.

Roles decide first. Words and arithmetic add the totals that a set of roles without `derived` cannot mark.
"""

from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features.words import STATISTIC, topics_of
from cellrole_converters.roles import DERIVED
from cellrole_converters.sheet import Indices
from cellrole_converters.tables.grid import Grid, Mask, Page
from cellrole_converters.tables.labels import is_total, mentions_total

_MOST_LABELS = 4
_ROUNDING = 0.002  # published figures are rounded, so their parts need not add up exactly


def derived_by_role(grid: Grid, records: Indices) -> tuple[Mask, Mask]:
    """For each line and each place. A column of totals does not make its rows totals, nor the other way round."""
    called = grid.has(DERIVED)[records]
    counted = called | grid.figures[records]
    lines = np.zeros(len(grid.rows), bool)
    places = 4 * called.sum(axis=0) > 3 * counted.sum(axis=0)
    lines[records] = 2 * called[:, ~places].sum(axis=1) >= np.maximum(1, counted[:, 1:][:, ~places[1:]].sum(axis=1))
    if lines[records].all():
        lines[:] = False
    plain = ~lines[records]
    return lines, 2 * called[plain].sum(axis=0) > counted[plain].sum(axis=0)


class TotalLabels:
    """The labels that hold the word "total". They are sought once, and looked up before and after labels are filled."""

    def __init__(self, grid: Grid, label_count: int) -> None:
        self._grid, self._places = grid, slice(max(1, min(label_count, _MOST_LABELS)))
        words = grid.texts[:, self._places][~grid.figures[:, self._places]]
        self._mentions = set(filter(mentions_total, dict.fromkeys(words.tolist())))

    def lines(self, records: Indices, cells: Indices) -> tuple[Mask, Mask]:
        """The lines with a label among the records' `cells` that says only "total", and those that hold the word."""
        page = self._grid.page
        said, mentioning = np.zeros((2, len(self._grid.rows)), bool)
        for place, column in enumerate(cells[:, self._places].T):
            labels = page.texts[column].tolist()
            mentions = self._mentions.intersection(labels)
            totals = set(filter(is_total, mentions))
            if totals and place and _is_attribute(page, cells[:, 0], sum(label in totals for label in labels)):
                totals.clear()
            for lines, texts in ((said, totals), (mentioning, mentions)):
                if texts and not texts.issuperset(labels):
                    lines[records] |= [label in texts for label in labels]
        return said, mentioning


def _is_attribute(page: Page, keys: Indices, count: int) -> bool:
    """Where each row has a name of its own, a "Total" that comes again is a value, such as a kind of cover."""
    names = set(page.texts[keys[~page.figures[keys]]].tolist()) - {""}
    return count > 1 and len(names) == len(keys)


def closing_statistics(grid: Grid, records: Indices, values: NDArray[np.float64], derived: Mask) -> Mask:
    """The last lines whose label begins with "average", "max" or the like, and whose `values` are just that."""
    found = np.zeros(len(derived), bool)
    closing = takewhile(lambda line: derived[line] or _names_statistic(grid, line), records[:0:-1].tolist())
    if lines := [line for line in closing if not derived[line]]:
        plain = values[: lines[-1]][~derived[: lines[-1]]]
        varies = np.fmin.reduce(plain, initial=np.inf) < np.fmax.reduce(plain, initial=-np.inf)
        if varies.any():
            statistics = [each(plain[:, varies], axis=0) for each in (np.nanmean, np.nanmedian, np.nanmin, np.nanmax)]
            found[lines] = [any(_agrees(values[line, varies], each) for each in statistics) for line in lines]
    return found


def _names_statistic(grid: Grid, line: int) -> bool:
    return bool(topics_of(grid.page.texts[grid.first_cells[line]])[1] & STATISTIC)


def summing_lines(values: NDArray[np.float64], derived: Mask, suspects: Mask, parts: dict[int, Indices]) -> Mask:
    """`derived`, with the lines that add up their `parts`, and the suspects that add up the lines next to them.

    `values` has a row for each line, NaN where there is no number.
    """
    derived = derived.copy()
    for head, lines in parts.items():
        derived[head] |= _agrees(values[head], np.nansum(values[lines], axis=0))
    if (suspects & ~derived).any():
        stops = np.flatnonzero(derived | suspects | np.isnan(values).all(axis=1))
        plain = np.nan_to_num(values)
        plain[stops] = 0
        sums = np.vstack([np.zeros(values.shape[1]), plain.cumsum(axis=0)])
        edges = [0, *stops.tolist(), len(values)]
        for earlier_stops, (before, line, after) in enumerate(zip(edges, edges[1:], edges[2:], strict=False)):
            runs = [sums[line] - sums[before], sums[after] - sums[line], sums[-1]]
            runs += [sums[line]] if line - earlier_stops > 1 else []  # all above, past any subtotals
            derived[line] |= suspects[line] and any(_agrees(values[line], run) for run in runs)
    return derived


def _agrees(total: NDArray[np.float64], sums: NDArray[np.float64]) -> bool:
    known = np.abs(total) > 0
    agree = np.abs(total[known] - sums[known]) <= _ROUNDING * np.abs(total[known])
    return bool(agree.any() and 2 * agree.sum() >= known.sum())
