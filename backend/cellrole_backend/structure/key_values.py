"""Settings outside the tables: keys with their values."""

import re
from itertools import pairwise

import numpy as np

from cellrole_backend.structure.contents import WORDS, contents_of
from cellrole_backend.structure.grid import CellFacts
from cellrole_converters.roles import OTHER
from cellrole_converters.sheet import Indices, Kind
from cellrole_converters.structure import KEY_END, KeyValue

_WORD = re.compile(r"[^\W\d_]{2}|[^\W\d_\x00-\u2e7f]")
_LONGEST_KEY = 60  # characters
_WIDEST_GAP = 4  # blank columns between a key and its value
_MOST_CELLS = 12  # a row with more loose cells than this holds no settings


def find_key_values(known: CellFacts, cells: Indices) -> list[KeyValue]:
    """Find keys with their values among `cells`, which are ascending.

    A pair needs a colon, a value that is not words, or another pair right above or below it. A pair within one
    cell needs that neighbour, or the role `other`.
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
    key_positions = [(int(sheet.rows[pair.key]), int(sheet.columns[pair.key])) for pair, _ in candidates]
    taken = set(key_positions)
    return [
        pair
        for (pair, is_clear), (row, column) in zip(candidates, key_positions, strict=True)
        if is_clear
        or (pair.key == pair.value and known.roles[pair.key] == OTHER)
        or (row - 1, column) in taken
        or (row + 1, column) in taken
    ]


def _pairs_in_row(
    cells: list[int], texts: list[str], is_words: list[bool], gaps: list[int]
) -> list[tuple[KeyValue, bool]]:
    """Give the pairs that a row could hold, each with whether it is clear on its own.

    `gaps` has the number of blank columns between each cell and the next.
    """
    gaps = [*gaps, _WIDEST_GAP + 1]
    has_colon = [text.endswith((":", "：", "=")) for text in texts]
    pairs, index = [], 0
    while index < len(cells):
        is_key = is_words[index] and len(texts[index]) <= _LONGEST_KEY and _WORD.search(texts[index])
        if (
            is_key
            and gaps[index] <= _WIDEST_GAP
            and not has_colon[index + 1]
            and (has_colon[index] or not KEY_END.search(texts[index + 1]))
        ):
            # A label before a series of figures, or in a row of other words, has no single value.
            is_last = index + 2 == len(cells) or has_colon[index + 2] or (gaps[index + 1] > 0 and is_words[index + 2])
            if (
                is_last
                or (has_colon[index] and is_words[index + 1])
                or (not is_words[index + 1] and is_words[index + 2])
            ):
                pairs.append((KeyValue(cells[index], cells[index + 1]), has_colon[index] or not is_words[index + 1]))
                index += 2
                continue
            if is_words[index + 1] and is_words[index + 2] and not has_colon[index + 2]:
                break
        elif is_words[index] and 1 < len(KEY_END.split(texts[index])[0]) < min(_LONGEST_KEY, len(texts[index])):
            pairs.append((KeyValue(cells[index], cells[index]), False))
        index += 1
    return pairs
