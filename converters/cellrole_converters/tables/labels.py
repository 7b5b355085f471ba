"""Row labels: which columns hold them, and which rows each stands for."""

import re
from functools import lru_cache

import numpy as np

from cellrole_converters.features.words import TOTAL, topics_of
from cellrole_converters.roles import DATA, DERIVED, GROUP_HEADER, HEADER
from cellrole_converters.sheet import Indices, Kind
from cellrole_converters.tables.figures import YEAR
from cellrole_converters.tables.grid import Grid, Mask
from cellrole_converters.tables.lines import label_places
from cellrole_converters.tables.table import NO_CELL

_WORD = re.compile(r"[^\W\d_]{2,}")
_BESIDE_TOTAL = {"grand", "sub", "sous", "general", "général", "générale", "geral", "generale"}
_SAMPLE = 50
_MOST_STAGGERED = 4  # places from the left


@lru_cache(maxsize=1 << 14)
def mentions_total(text: str) -> bool:
    return bool(topics_of(text)[0] & TOTAL)


@lru_cache(maxsize=1 << 14)
def is_total(text: str) -> bool:
    """Whether a label says "total" and nothing else."""
    words = set(_WORD.findall(text.lower())) - _BESIDE_TOTAL
    return len(words) == 1 and mentions_total(words.pop())


def join_staggered(grid: Grid) -> Grid:
    """Labels that are indented by starting in another column, under one name, become one column."""
    place = 0
    while place + 1 < min(len(grid.columns), _MOST_STAGGERED):
        pair = slice(place, place + 2)
        if _are_staggered(grid, pair):
            cells = np.delete(grid.cells, place + 1, axis=1)
            cells[:, place] = grid.cells[:, pair].max(axis=1)
            grid = Grid(grid.page, grid.rows, np.delete(grid.columns, place + 1), cells)
        else:
            place += 1
    return grid


def _are_staggered(grid: Grid, pair: slice) -> bool:
    filled = grid.filled[:, pair]
    if filled.all(axis=1).any() or len(grid.columns) < 3:
        return False
    start = int(grid.has(DATA, DERIVED).any(axis=1).argmax())
    is_named = (grid.roles[:start, pair] == HEADER) & grid.has(HEADER)[:start, pair.stop :].any(axis=1, keepdims=True)
    samples = [texts[texts != ""][:_SAMPLE].tolist() for texts in grid.texts[start:, pair].T]
    are_words = all(2 * sum(_WORD.search(text) is not None for text in texts) > len(texts) for texts in samples)
    return are_words and not is_named.any(axis=0).all()


def count_label_places(grid: Grid, records: Indices) -> int:
    """How many columns on the left say what a row is about, in words, years or dates, perhaps after a number."""
    called_labels = label_places(grid)
    is_numbered = False
    for place in range(len(grid.columns)):
        cells = grid.cells[records, place]
        cells = cells[cells != NO_CELL]
        cells = cells[:: 1 + len(cells) // _SAMPLE]
        texts, figures = grid.page.texts[cells].tolist(), grid.page.figures[cells].tolist()
        is_label = (grid.page.sheet.kinds[cells] == Kind.DATE) | np.fromiter(map(_could_label, texts, figures), bool)
        if not called_labels[place] and 2 * is_label.sum() < len(cells):
            if place:
                return 0 if is_numbered and place == 1 else place
            is_numbered = True
    return len(grid.columns)


def _could_label(text: str, is_figure: bool) -> bool:
    return YEAR.fullmatch(text) is not None if is_figure else any(map(str.isalnum, text))


def fill_labels(grid: Grid, records: Indices, label_count: int, derived: Mask) -> Indices:
    """The records' cells, with each label repeated in the rows that it stands for. A merged value is not repeated."""
    page, rows = grid.page, grid.rows[records]
    cells = grid.cells[records]
    own = cells != NO_CELL
    lines = np.arange(len(grid.rows))
    for place in np.flatnonzero(~own.all(axis=0)).tolist():
        column = grid.cells[:, place]
        nearest = column[np.maximum.accumulate(np.where(column != NO_CELL, lines, 0))][records]
        reach = page.bottoms[nearest] > rows
        if (reach & ~own[:, place]).any():
            reach &= (nearest >= grid.first_cells[records[0]]) | ~page.figures[nearest] & (place < label_count)
            if place >= max(label_count, 1):
                reach &= ~page.figures[nearest]
        elif place < label_count and _is_written_once(grid, records, place, label_count, derived):
            reach = _stretch(own[:, : place + 1], derived[records]) & np.isin(nearest, cells[:, place])
        cells[reach, place] = nearest[reach]
    if label_count > 1 and 2 * page.figures[cells[:, 0]].sum() > len(cells):
        # "Total", merged across the rows' numbers and their labels, is a label.
        across = ~page.figures[cells[:, 0]] & (page.rights[cells[:, 0]] > grid.columns[1]) & (cells[:, 1] == NO_CELL)
        cells[across, :2] = cells[across, 1::-1]
    return cells


def _is_written_once(grid: Grid, records: Indices, place: int, label_count: int, derived: Mask) -> bool:
    """An outer label written only where it changes, as pivot tables and saved merges have it."""
    plain = records[~derived[records] | grid.filled[records, place : place + 2].all(axis=1)]
    filled = grid.filled[plain]
    own = filled[:, place]
    if not own.any() or place + 1 == len(grid.columns):
        return False
    if 2 * (grid.roles[plain[own], place] == GROUP_HEADER).sum() > own.sum():
        return True
    if not own[0] or 3 * own.sum() > 2 * len(own) or (place and filled[:, :place].all()):
        return False
    texts = grid.texts[plain[own], place]
    has_inner = filled[~own, place + 1 : max(label_count, place + 2)].any(axis=1).all()
    inner = grid.texts[plain, place + 1]
    goes_round = own.sum() > 1 and len(set(inner[own])) == 1
    if not has_inner or (texts[1:] == texts[:-1]).any():
        return False
    # A remark that few rows have, such as "Dr" or "VIP", stands alone or comes again. An outermost label does neither.
    is_remark = len(set(texts)) < max(2, len(texts)) and not place and not grid.figures[plain[0], place]
    return bool(goes_round or (place + 1 < label_count and (derived.any() or not is_remark)))


def _stretch(own: Mask, derived: Mask) -> Mask:
    """A label in the last column holds until one further out changes, and not for a closing total."""
    lines = np.arange(len(own))
    latest = np.maximum.accumulate(np.where(own, lines[:, None], -1))
    reach: Mask = latest[:, -1] == latest.max(axis=1)
    if derived[-1] and (derived.sum() == 1 or derived[-2]):
        reach[-1] = own[-1, -1]
    return reach
