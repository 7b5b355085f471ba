"""The lines of a printed report that a model easily misreads."""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple, TypeAlias

import numpy as np

from cellrole_backend.structure.contents import MOMENT, NUMBER, WORDS, contents_of, sample
from cellrole_backend.structure.grid import CellFacts, TableGrid
from cellrole_converters.ranges import Box, overlap
from cellrole_converters.roles import GROUP_HEADER, HEADER, TABLE_ROLES
from cellrole_converters.sheet import Indices

Build: TypeAlias = tuple[tuple[int, int, bool], ...]  # each cell's column and content, and whether it is no mere name

_PAGE_NUMBER = re.compile(
    r"(?:.*\s[-–|]\s+)?(?:page|seite|página)\s*:?\s*\d+(?:\s*(?:of|von|de|/)\s*\d+)?", re.IGNORECASE
)
_MOST_PAGE_CELLS = 3
_FEWEST_HEADINGS, _MOST_HEADING_CELLS = 3, 10


def page_lines(grid: TableGrid) -> list[int]:
    """Find the table's rows that only head or foot a page: a few texts beside a blank row, one of them its number."""
    counts = grid.filled.sum(axis=1)
    is_apart = grid.after_blank | np.append(grid.after_blank[1:], False)
    is_apart &= np.isin(grid.roles, TABLE_ROLES).any(axis=1)
    short = np.flatnonzero(is_apart & (counts <= _MOST_PAGE_CELLS) & (counts < counts.max())).tolist()
    numbered = (row for row in short if any(map(_PAGE_NUMBER.fullmatch, grid.texts(grid.cells[row]))))
    return [row for row in numbered if NUMBER not in contents_of(grid.sheet, grid.cells[row])]


class Listing(NamedTuple):
    """One row of names, and under it groups that each begin with a line such as an order's number, date and buyer."""

    box: Box
    headings: Indices  # cells
    parts: list[Box]  # the model's boxes that it takes the place of


def find_listing(known: CellFacts, boxes: Collection[Box]) -> Listing | None:
    """Find lines that recur in one build with other values. A model takes them for headers of further tables."""
    sheet = known.sheet
    is_naming = (known.roles == HEADER) | (known.roles == GROUP_HEADER)
    counts = np.bincount(sheet.rows)
    is_line = (2 * np.bincount(sheet.rows, is_naming[:-1]) > counts) & (counts > 1)
    if is_line.sum() <= _FEWEST_HEADINGS:
        return None
    starts = np.append(0, counts.cumsum())

    def cells_of(row: int) -> Indices:
        return np.arange(starts[row], starts[row + 1])

    short = sample(np.flatnonzero(is_line & (counts <= _MOST_HEADING_CELLS))).tolist()
    builds = Counter(filter(_is_of_heading, (_build_of(known, cells_of(row)) for row in short)))
    if not builds or builds[build := max(builds, key=builds.__getitem__)] < _FEWEST_HEADINGS:
        return None
    own = [row for row in np.flatnonzero(counts == len(build)).tolist() if _build_of(known, cells_of(row)) == build]
    cells = np.array(list(map(cells_of, own)))
    names = next((cells_of(row) for row in (own[0] - 1, own[0] - 2) if row >= 0 and is_line[row]), cells[0])
    is_named = len(names) > len(build) and not any(is_value for *_, is_value in _build_of(known, names))
    varying = sum(len(set(texts)) > 1 for texts in sheet.texts[cells].T.tolist())
    # Where most of them follow such a line, they are records, or part of the head of a form or of a header.
    is_line[own] = True
    if not is_named or varying < 2 or 2 * is_line[np.array(own) - 1].sum() > len(own) + 1:
        return None
    box = sheet.box_around(np.append(names, cells))._replace(bottom=own[-1] + 2)
    parts = [each for each in boxes if overlap(box, each)]
    if not parts or any(each.left < box.left or each.right > box.right for each in parts):
        return None
    box = box._replace(top=min(box.top, *(each.top for each in parts)), bottom=max(each.bottom for each in parts))
    is_free = not known.is_given[sheet.cells_in(box)].any() and sum(overlap(box, each) for each in boxes) == len(parts)
    return Listing(box, cells[sheet.rows[cells[:, 0]] < box.bottom].ravel(), parts) if is_free else None


def _build_of(known: CellFacts, cells: Indices) -> Build:
    contents, texts = contents_of(known.sheet, cells).tolist(), known.texts[cells].tolist()
    is_value = (content != WORDS or ":" in text for content, text in zip(contents, texts, strict=True))
    return tuple(zip(known.lefts[cells].tolist(), contents, is_value, strict=True))


def _is_of_heading(build: Build) -> bool:
    """A header has names alone, or a run of years or days. A heading mixes words with a date, a number or a key."""
    contents = [content for _, content, _ in build]
    is_mixed = WORDS in contents and max(contents.count(NUMBER), contents.count(MOMENT)) <= 1
    return is_mixed and any(is_value for *_, is_value in build)
