"""Settings outside the tables: keys with their values."""

import re
from itertools import pairwise

import numpy as np

from cellrole_backend.structure.contents import WORDS, contents_of
from cellrole_backend.structure.grid import Cells
from cellrole_converters.sheet import Indices, Kind
from cellrole_converters.structure import KEY_END, KeyValue

_WORD = re.compile(r"[^\W\d_]{2}|[^\W\d_\x00-\u2e7f]")
_LONGEST_KEY = 60  # characters
_WIDEST_GAP = 4  # blank columns between a key and its value
_MOST_CELLS = 12  # a row with more loose cells than this holds no settings


def find_key_values(known: Cells, cells: Indices) -> list[KeyValue]:
    """Pairs among `cells`, which are ascending.

    A pair needs a colon, a value that is not words, or another pair right above or below it.
    """
    if not len(cells):
        return []
    sheet = known.sheet
    starts = np.flatnonzero(np.diff(sheet.rows[cells], prepend=-1))
    counts = np.diff(starts, append=len(cells))
    has_text = np.logical_or.reduceat(sheet.kinds[cells] == Kind.TEXT, starts)
    is_searched = has_text & (counts <= _MOST_CELLS)  # for each row
    cells = cells[is_searched.repeat(counts)]
    texts = [text.strip() for text in known.texts[cells].tolist()]
    is_words = (contents_of(sheet, cells) == WORDS).tolist()
    gaps = (sheet.columns[cells[1:]] - known.rights[cells[:-1]]).tolist()
    candidates = []
    for start, stop in pairwise([0, *counts[is_searched].cumsum().tolist()]):
        row = slice(start, stop)
        candidates += _pairs_in_row(cells[row].tolist(), texts[row], is_words[row], gaps[start : stop - 1])
    places = [(int(sheet.rows[pair.key]), int(sheet.columns[pair.key])) for pair, _ in candidates]
    taken = set(places)
    return [
        pair
        for (pair, is_clear), (row, column) in zip(candidates, places, strict=True)
        if is_clear or (row - 1, column) in taken or (row + 1, column) in taken
    ]


def _pairs_in_row(
    cells: list[int], texts: list[str], is_words: list[bool], gaps: list[int]
) -> list[tuple[KeyValue, bool]]:
    """Give the pairs that a row could hold, each with whether it is clear on its own.

    `gaps` has the number of blank columns between each cell and the next.
    """
    gaps = [*gaps, _WIDEST_GAP + 1]
    has_colon = [text.endswith((":", "：", "=")) for text in texts]
    pairs, at = [], 0
    while at < len(cells):
        is_key = is_words[at] and len(texts[at]) <= _LONGEST_KEY and _WORD.search(texts[at])
        if is_key and gaps[at] <= _WIDEST_GAP and not has_colon[at + 1]:
            # A label before a series of figures, or in a row of other words, has no single value.
            is_last = at + 2 == len(cells) or has_colon[at + 2] or (gaps[at + 1] > 0 and is_words[at + 2])
            if is_last or (has_colon[at] and is_words[at + 1]) or (not is_words[at + 1] and is_words[at + 2]):
                pairs.append((KeyValue(cells[at], cells[at + 1]), has_colon[at] or not is_words[at + 1]))
                at += 2
                continue
            if is_words[at + 1] and is_words[at + 2] and not has_colon[at + 2]:
                break
        elif is_words[at] and 1 < len(KEY_END.split(texts[at])[0]) < min(_LONGEST_KEY, len(texts[at])):
            pairs.append((KeyValue(cells[at], cells[at]), False))
        at += 1
    return pairs
