"""Which rows and columns the picture shows, folds or leaves out.

A fold is one stripe that stands for a run of like rows, or of blank rows or columns.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.sheet import Coordinates
from cellrole_converters.tasks.geometry import Band, Bands
from cellrole_converters.tasks.likeness import Difference

SHORT_SHEET = 100  # non-empty rows; up to this many are all shown
_LONG_BLANK = 5  # rows; so many blank ones are folded
_LONG_BLANK_COLUMNS = (10, 2)  # the second is for a sheet that does not fit otherwise
_TAIL_DIVISOR = 4  # if the middle is left out, a quarter of the bands shows the end


class _Plan(NamedTuple):
    tolerance: Difference  # what may lie between rows that count as alike
    context: int  # like rows that stay in view on each side of a fold
    least: int  # rows in the smallest fold


# From careful to bold. The first that fits the picture is taken.
_PLANS = (
    _Plan(Difference.NONE, context=5, least=12),
    _Plan(Difference.SLIGHT, context=4, least=8),
    _Plan(Difference.SLIGHT, context=2, least=3),
    _Plan(Difference.NOTABLE, context=4, least=8),
    _Plan(Difference.NOTABLE, context=2, least=3),
    _Plan(Difference.NOTABLE, context=1, least=2),
)


def fold_rows(filled: Coordinates, differences: NDArray[np.uint8], limit: int) -> Bands:
    """Give at most `limit` bands for the non-empty rows `filled`, from each one's difference from the one before."""
    bands = _bands(filled, np.zeros(len(filled), bool), _LONG_BLANK)
    if len(filled) <= SHORT_SHEET and len(bands.kinds) <= limit:
        return bands
    for plan in _PLANS:
        bands = _bands(filled, _inside_runs(differences, plan), _LONG_BLANK)
        if len(bands.kinds) <= limit:
            break
    return _without_middle(bands, limit)


def fold_columns(filled: Coordinates, limit: int) -> Bands:
    """Give at most `limit` bands for the non-empty columns `filled`."""
    for long_blank in _LONG_BLANK_COLUMNS:
        bands = _bands(filled, np.zeros(len(filled), bool), long_blank)
        if len(bands.kinds) <= limit:
            break
    return _without_middle(bands, limit)


def _inside_runs(differences: NDArray[np.uint8], plan: _Plan) -> NDArray[np.bool_]:
    """Mark the rows that the plan folds, which are those well inside a run of like rows."""
    starts = np.union1d([0], np.flatnonzero(differences > plan.tolerance))
    lengths = np.diff(starts, append=len(differences))
    position = np.arange(len(differences)) - np.repeat(starts, lengths)
    length = np.repeat(lengths, lengths)
    long_enough = length >= plan.least + 2 * plan.context
    inside: NDArray[np.bool_] = long_enough & (position >= plan.context) & (position < length - plan.context)
    return inside


def _bands(filled: Coordinates, folded: NDArray[np.bool_], long_blank: int) -> Bands:
    """Make one band for each row or column that is shown, each run of folded ones, and each long gap."""
    continues_fold = folded & np.append(False, folded[:-1])
    after_previous = np.insert(filled[:-1] + 1, 0, 0)
    gaps = np.where(continues_fold, 0, filled - after_previous)
    short = np.flatnonzero((gaps > 0) & (gaps < long_blank))
    short_blanks = [after_previous[short[gaps[short] > offset]] + offset for offset in range(long_blank - 1)]
    starts = {
        Band.SHOWN: np.concatenate([filled[~folded], *short_blanks]),
        Band.BLANK: after_previous[gaps >= long_blank],
        Band.ALIKE: filled[folded & ~continues_fold],
    }
    edges = np.concatenate(list(starts.values()))
    kinds = np.repeat(list(starts), [len(band_starts) for band_starts in starts.values()]).astype(np.uint8)
    order = np.argsort(edges)
    return Bands(np.append(edges[order], filled[-1] + 1).astype(np.int32), kinds[order])


def _without_middle(bands: Bands, limit: int) -> Bands:
    """Keep the start, where headers are, and the end, where totals and notes are."""
    if len(bands.kinds) <= limit:
        return bands
    head, tail = limit - 1 - limit // _TAIL_DIVISOR, len(bands.kinds) - limit // _TAIL_DIVISOR
    head -= int(bands.kinds[head - 1] == Band.ALIKE)  # a fold needs its like rows on both sides
    tail += int(bands.kinds[tail] == Band.ALIKE)
    kinds = np.concatenate([bands.kinds[:head], [Band.UNSEEN], bands.kinds[tail:]]).astype(np.uint8)
    return Bands(np.concatenate([bands.edges[: head + 1], bands.edges[tail:]]), kinds)
