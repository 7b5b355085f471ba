"""One name for each column, from a header of any number of rows."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cellrole_converters.sheet import Indices
from cellrole_converters.tables.figures import numbers_columns
from cellrole_converters.tables.grid import Grid, Mask
from cellrole_converters.tables.table import NO_CELL

_BROKEN_WORD = re.compile(r"(?<=[^\W\d])[-\xad] *\r?\n\s*(?=[a-zà-ÿ])(?!(?:and|or|und|oder)\b)")
_WHOLE_YEAR = re.compile(r"(?:19|20)\d\d\.0")
_MOST_PLAIN_LEVELS = 4


class Heading(NamedTuple):
    name: str  # empty where the header gives none
    texts: tuple[str, ...]  # all that stands above the column


def one_line(text: str) -> str:
    return " ".join(_BROKEN_WORD.sub("", text).split())


def read_header(grid: Grid, lines: Indices, has_values: Mask, label_count: int) -> dict[int, Heading]:
    """The places that become columns, with their headings. The first `label_count` places hold row labels."""
    above = _spread(grid, lines, label_count)
    _hand_over(above, has_values)
    named_elsewhere = np.isin(above, above[:, has_values]) | (above == NO_CELL)
    places = np.flatnonzero(has_values | ~named_elsewhere.all(axis=0))
    above = above[:, places]
    texts = [[_tidy(text) for text in level] for level in grid.page.texts[above].tolist()]
    levels = _naming_levels(texts)
    headings = {}
    for position, place in enumerate(places.tolist()):
        name, separator, last = "", "", ""
        for level in levels:
            text = texts[level][position]
            if text and text != last and not (name and set(text) <= set("-–—_= ")):
                name, last = name + separator + text, text
                separator = " / " if texts[level][max(0, position - 1) : position + 2].count(text) > 1 else " "
        headings[place] = Heading(name, tuple(dict.fromkeys(filter(None, (level[position] for level in texts)))))
    return headings


def unique_names(names: Iterable[str], reserved: Iterable[str] = ()) -> list[str]:
    """Different even to a database that ignores case. A name that is free keeps its spelling."""
    names = list(names)
    taken = {name.casefold() for name in reserved}
    wanted = {name.casefold() for name in names}
    counts: dict[str, int] = {}
    unique = []
    for name in names:
        key, found = name.casefold(), name
        while found.casefold() in taken or (found != name and found.casefold() in wanted):
            counts[key] = counts.get(key, 1) + 1
            found = f"{name} ({counts[key]})"
        taken.add(found.casefold())
        unique.append(found)
    return unique


def _tidy(text: str) -> str:
    return text[:4] if _WHOLE_YEAR.fullmatch(text) else one_line(text)


def _spread(grid: Grid, lines: Indices, label_count: int) -> Indices:
    """For each level and place, the header cell that speaks for it."""
    own = grid.cells[lines]
    above = own.copy()
    levels, places = np.nonzero(own != NO_CELL)
    cells = own[levels, places]
    ends = grid.columns.searchsorted(grid.page.rights[cells])
    wide = ends > places + 1
    for level, place, end in zip(levels[wide], places[wide], ends[wide], strict=True):
        covered = above[level, place:end]
        covered[covered == NO_CELL] = own[level, place]
    # Whoever merges some header cells has merged all that span, or centred them across their neighbours.
    uses_merges = bool(wide.any())
    for level in range(len(lines) - 1):
        below = above[level + 1 :]
        lower = grid.page.texts[below[(below != NO_CELL).argmax(axis=0), np.arange(below.shape[1])]].tolist()
        texts = grid.page.texts[own[level]].tolist()
        starts = [at for at, text in enumerate(texts) if text and lower[at] and not text.endswith(("-", "/"))]
        spanning = [at for at in starts if grid.page.style(own[level, at]).horizontal == "across"]
        starts = [at for at in starts if at >= min(label_count, 1)]
        if starts and not uses_merges:
            done = _spread_over_cycles(above[level], lower, label_count)
            spanning += [at for at in _spanning(starts, texts, lower) if at not in done]
        for place in spanning:
            _spread_right(above[:, :label_count] if place < label_count else above, level, place, lower)
    return above


def _spread_over_cycles(level: Indices, lower: list[str], label_count: int) -> range:
    """Where the lower names go round (Men, Women, Men, Women), each round has the one name that stands over it.

    Returns the places that this settled.
    """
    first = next((text for text, count in Counter(lower[label_count:]).items() if text and count > 1), None)
    starts = [place for place, text in enumerate(lower) if text == first and place >= label_count]
    if not starts:
        return range(0)
    end = 2 * starts[-1] - starts[-2]
    rounds = [level[start:stop] for start, stop in pairwise([*starts, end])]
    if any((cells != NO_CELL).sum() != 1 for cells in rounds):
        return range(0)
    for cells in rounds:
        cells[:] = cells.max()
    return range(starts[0], end)


def _spanning(starts: list[int], texts: list[str], lower: list[str]) -> list[int]:
    """Which unmerged cells speak for the blanks to their right too, and are not just the first line of one name."""
    counts = Counter(lower)
    is_sparse = 2 * sum(after - before == 1 for before, after in pairwise(starts)) < len(starts)
    is_phrase = [texts[at][0].islower() or lower[at][0].islower() for at in starts]
    return [
        at for at, phrase in zip(starts, is_phrase, strict=True) if counts[lower[at]] > 1 or (is_sparse and not phrase)
    ]


def _spread_right(above: Indices, level: int, start: int, lower: list[str]) -> None:
    """As far as the last name below, before another cell of this level or a higher one begins."""
    end = start
    for place in range(start + 1, above.shape[1]):
        if above[level, place] != NO_CELL or (above[:level, place] != above[:level, start]).any():
            break
        end = place if lower[place] else end
    above[level, start : end + 1] = above[level, start]


def _hand_over(above: Indices, has_values: Mask) -> None:
    """A name over nothing, beside values without a name, is theirs."""
    named = (above != NO_CELL).any(axis=0)
    for place in np.flatnonzero(named[:-1] & ~has_values[:-1] & ~named[1:] & has_values[1:]).tolist():
        above[:, place + 1] = above[:, place]


def _naming_levels(texts: list[list[str]]) -> list[int]:
    """Leave out of the names a row that numbers the columns, and a long list of each column's attributes."""
    levels = [level for level, row in enumerate(texts) if level == 0 or not numbers_columns(row)]
    stubs = {texts[level][0] for level in levels} - {""}
    if len(stubs) > _MOST_PLAIN_LEVELS and len(texts[0]) > 1:
        for count in range(1, len(levels)):
            names = list(zip(*(texts[level][1:] for level in levels[:count]), strict=True))
            if len(set(names)) == len(names) and all(map(any, names)):
                return levels[:count]
        return [levels[0], levels[-1]]
    return levels
