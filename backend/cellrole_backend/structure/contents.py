"""What kind of thing a cell holds, whether it is stored as such or typed as text."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.grammar.dates import is_temporal
from cellrole_converters.grammar.footnotes import split_marks
from cellrole_converters.grammar.missing import is_missing
from cellrole_converters.grammar.numerals import numeral_of
from cellrole_converters.sheet import Indices, Kind, Sheet
from cellrole_converters.structure import NO_CELL

NOTHING, WORDS, NUMBER, MOMENT, TRUTH = range(5)  # a sign for a missing value is NOTHING too
SAMPLE = 60  # cells of a row or column that are enough to tell what it holds
_BY_KIND = {Kind.TEXT: WORDS, Kind.NUMBER: NUMBER, Kind.DATE: MOMENT, Kind.TIME: MOMENT, Kind.BOOLEAN: TRUTH}
_STORED = np.array([_BY_KIND.get(kind, NOTHING) for kind in sorted(Kind)], np.int8)


def contents_of(sheet: Sheet, cells: Indices) -> NDArray[np.int8]:
    """Tell what each cell holds, such as WORDS, in the shape of `cells`. NO_CELL holds NOTHING."""
    contents: NDArray[np.int8] = _STORED[sheet.kinds[cells]]
    contents[cells == NO_CELL] = NOTHING
    is_text = contents == WORDS
    contents[is_text] = list(map(_content_of_text, sheet.texts[cells[is_text]].tolist()))
    return contents


def sample(cells: Indices) -> Indices:
    """Pick at most SAMPLE evenly spread entries of a row or column, and none that is NO_CELL."""
    present: Indices = cells[cells != NO_CELL]
    return present[:: 1 + len(present) // SAMPLE]


def usual_content(sheet: Sheet, cells: Indices) -> tuple[int, float]:
    """Give the commonest content of a row or column, and its share of the cells that hold something."""
    counts: list[int] = np.bincount(contents_of(sheet, sample(cells)), minlength=1).tolist()
    counts[NOTHING] = 0
    return counts.index(max(counts)), max(counts) / sum(counts) if any(counts) else 1.0


@lru_cache(maxsize=1 << 14)
def _content_of_text(text: str) -> int:
    text = split_marks(text.strip()).text
    if numeral_of(text):
        return NUMBER
    if is_missing(text):
        return NOTHING
    if is_temporal(text):
        return MOMENT
    return TRUTH if text.lower() in ("true", "false") else WORDS
