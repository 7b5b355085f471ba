"""Finding the lines that each total sums, and adding them up. A line is a row of the arrays."""

import re
from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.datasets.sheets import Mask
from cellrole_converters.features.words import TOTAL, topics_of
from cellrole_converters.sheet import Indices

Floats = NDArray[np.float64]

_MOST_SCOPES = 100  # totals on each side, back to which a total may reach
_MOST_TERMS = 4  # of the totals before it, of which a total may be the difference
_RELATIVE = re.compile(r"%|\b(?:per ?cent(?:age)?|share|average|mean|per)\b", re.IGNORECASE)
_FLOAT_ERROR = 1e-12  # of the sum of the figures' sizes
_STEPS = 10.0 ** -np.arange(7)  # to which figures may be rounded
_LARGEST_ROUNDING = 0.02  # of a total
_MOST_INTERLEAVED = 0.6  # the share of the lines between its first and last part, if a total sums only every other one


class Sums(NamedTuple):
    """Stated totals beside the sums of their parts, with an entry for each in the order of their lines."""

    lines: Indices
    places: Indices  # along the line
    stated: Floats
    summed: Floats
    counts: Indices  # of the parts
    agrees: Mask
    is_near: Mask  # it differs by no more than rounding explains
    may_be_average: Mask  # it lies among its parts

    def only(self, chosen: Indices) -> "Sums":
        """Give some of the entries."""
        return Sums._make(each[chosen] for each in self)


_NO_SUMS = Sums._make(np.zeros(0, kind) for kind in (int, int, float, float, int, bool, bool, bool))


def sum_parts(
    stated: Floats,
    taken: Floats,
    is_withheld: Mask,
    labels: dict[int, str],
    parts: dict[int, list[int]],
    bounds: list[int],
) -> Sums:
    """Add up what was `taken` for each derived line that `labels` names and that is a sum.

    `parts` has the lines that totals are known to sum, and `bounds` where tables and groups begin and end.
    """
    is_taken, sizes = ~np.isnan(taken), np.where(np.isnan(taken), 0, taken)
    running = np.vstack([np.zeros(taken.shape[1]), sizes.cumsum(axis=0)])
    lines_taken = np.append(0, is_taken.any(axis=1).cumsum())
    tolerance, is_used = _FLOAT_ERROR * np.abs(sizes).sum(axis=0), is_taken.any(axis=0)
    edges = np.unique([*bounds, *labels, *(total + 1 for total in labels)])
    found, earlier = [_NO_SUMS], list[int]()
    follows_other = False  # the line before is derived, but no sum: a tax or a discount, say
    for total in sorted(labels):
        figures, leaves = np.where(is_used, stated[total], np.nan), _leaves(total, parts)
        scopes = _scopes(total, edges, lines_taken, may_be_empty=not np.nan_to_num(figures).any())
        gaps = np.abs(running[scopes[:, 1]] - running[scopes[:, 0]] - figures)
        agreeing = (gaps <= tolerance).sum(axis=1)
        is_sum, is_in_foot = bool(agreeing.any()), total - 1 in labels
        if len(scopes) and not is_sum and not (follows_other and is_in_foot):
            is_total = (total in parts and not is_in_foot) or _names_a_sum(labels[total])
            is_sum = is_total and not _is_difference(figures, stated[earlier], tolerance)
        earlier, follows_other = [*earlier[1 - _MOST_TERMS :], total], not is_sum
        if is_sum:
            is_interleaved = leaves and len(leaves) <= _MOST_INTERLEAVED * (leaves[-1] + 1 - leaves[0])
            likeliest = np.lexsort((np.where(gaps > tolerance, gaps, 0).sum(axis=1), -agreeing))[0]
            scope = leaves if is_interleaved and not agreeing.any() else slice(*scopes[likeliest])
            found.append(_sums(total, figures, taken[scope], is_withheld[scope], tolerance))
    return Sums._make(map(np.concatenate, zip(*found, strict=True)))


def _names_a_sum(label: str) -> bool:
    return bool(topics_of(label)[0] & TOTAL) and not _RELATIVE.search(label)


def _leaves(total: int, parts: dict[int, list[int]]) -> list[int]:
    """List the lines that a total is known to sum, through any subtotals."""
    leaves, waiting, met = list[int](), [total] * (total in parts), {total}
    while waiting:
        for part in set(parts[waiting.pop()]) - met:
            met.add(part)
            (waiting if part in parts else leaves).append(part)
    return sorted(leaves)


def _scopes(total: int, edges: Indices, lines_taken: Indices, *, may_be_empty: bool) -> Indices:
    """List the stretches of lines that a total may sum, as (n, 2), the likeliest first.

    A stretch holds all that came out between its ends, so that a subtotal which passed for a record is counted twice.
    """
    at = int(edges.searchsorted(total))
    above = [(start, total) for start in (*edges[:at][::-1][:_MOST_SCOPES].tolist(), 0)]
    below = [(total, stop) for stop in (*edges[at + 2 :][:_MOST_SCOPES].tolist(), edges[-1])]
    scopes = np.array([*above, *below, (0, edges[-1]), *[(total, total)] * may_be_empty])
    has_lines: Mask = lines_taken[scopes[:, 1]] > lines_taken[scopes[:, 0]]
    has_lines |= may_be_empty & (scopes[:, 0] == scopes[:, 1])
    return scopes[has_lines]


def _is_difference(figures: Floats, earlier: Floats, tolerance: Floats) -> bool:
    pairs = permutations(earlier, 2)
    return any(((np.abs(one - other - figures) <= tolerance) & (other != 0)).any() for one, other in pairs)


def _sums(line: int, figures: Floats, taken: Floats, is_withheld: Mask, tolerance: Floats) -> Sums:
    """A total is passed over if a part was left out on purpose, or if it differs and a part is withheld."""
    is_taken = ~np.isnan(taken)
    summed, counts = np.where(is_taken, taken, 0).sum(axis=0), is_taken.sum(axis=0)
    gaps = np.abs(summed - figures)
    agrees, is_near, is_amid = gaps <= tolerance, *np.zeros((2, len(gaps)), bool)
    is_checked = agrees | (~np.isnan(figures) & ~(is_withheld & ~is_taken).any(axis=0))
    is_checked &= ~(is_withheld & is_taken).any(axis=0)
    for at in np.flatnonzero(is_checked & ~agrees).tolist():
        own = np.append(taken[is_taken[:, at], at], figures[at])
        step = next((each for each in _STEPS if np.allclose(own / each, np.rint(own / each), rtol=0, atol=1e-4)), 0)
        step = 1 if figures[at].is_integer() else step  # a sheet may show more digits than its total has
        is_near[at] = gaps[at] <= tolerance[at] + min(step * len(own) / 2, max(step, _LARGEST_ROUNDING * abs(own[-1])))
        is_amid[at] = not counts[at] or own[:-1].min() <= figures[at] <= own[:-1].max()
    places = np.arange(len(figures))
    sums = Sums(np.full(len(figures), line), places, figures, summed, counts, agrees, is_near, is_amid)
    return sums.only(places[is_checked])
