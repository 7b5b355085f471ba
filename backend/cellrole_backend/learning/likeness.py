"""Finds the sheets that are typical of a pool, and those that are near copies of one another."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.network import one_thread
from cellrole_backend.learning.samples import Digest
from cellrole_backend.learning.strategies import Floats

_COPY_DISTANCE = 0.06  # root mean square difference of two profiles, each entry from 0 to 1
_PROBABLY_WRONG = 0.5
_SETTLED_SHARE = 0.5  # of the wrong copies of a sheet that is fixed


def distances(first: Sequence[Digest], second: Sequence[Digest]) -> NDArray[np.float32]:
    """Give the root mean square difference between the profiles of each pair of sheets, as (first, second)."""
    if not first or not second:
        return np.zeros((len(first), len(second)), np.float32)
    left, right = (np.array([digest.profile for digest in side], np.float32) / 255 for side in (first, second))
    with one_thread():
        squares = (left**2).sum(axis=1)[:, None] + (right**2).sum(axis=1) - 2 * left @ right.T
    result: NDArray[np.float32] = np.sqrt(np.maximum(squares, 0) / left.shape[1])
    return result


def most_typical(pool: Sequence[Digest], known: Sequence[Digest], count: int) -> list[int]:
    """Give the indices of the `count` most typical sheets of the pool, by greedy facility location.

    Each next sheet brings the pool the closest to a sheet that is known or chosen. So a layout with many copies comes
    early, and once, because a second copy would bring the pool no closer.
    """
    apart = distances(pool, pool)
    nearest = distances(pool, known).min(axis=1, initial=1)
    chosen: list[int] = []
    for _ in range(min(count, len(pool))):
        remaining = np.minimum(apart, nearest).sum(axis=1)
        remaining[chosen] = np.inf
        chosen.append(int(remaining.argmin()))
        nearest = np.minimum(nearest, apart[chosen[-1]])
    return chosen


def sheets_settled(pool: Sequence[Digest], risks: Floats) -> Floats:
    """Give the number of wrong sheets that checking each one should put right: itself, and some of its near copies.

    `risks` has each sheet's chance of being wrong. Only a wrong sheet has a fix to pass on. Copies that are
    probably right do not count, since their rare mistakes are each their own.
    """
    shared = np.where(risks >= _PROBABLY_WRONG, risks, 0)
    of_copies: Floats = (distances(pool, pool) < _COPY_DISTANCE) @ shared - shared
    return np.asarray(risks * (1 + _SETTLED_SHARE * of_copies))


def copies_last(ranked: Sequence[Digest], taken: Sequence[Digest], count: int) -> list[int]:
    """Give the first `count` indices of a ranking in which a copy of a better or a taken sheet waits for all others."""
    is_copy = (distances(ranked, taken) < _COPY_DISTANCE).any(axis=1)
    profiles = np.array([digest.profile for digest in ranked], np.float32) / 255
    chosen: list[int] = []
    while len(chosen) < count and not is_copy.all():
        chosen.append(int(is_copy.argmin()))
        is_copy |= ((profiles - profiles[chosen[-1]]) ** 2).mean(axis=1) < _COPY_DISTANCE**2
    return [*chosen, *sorted(set(range(len(ranked))) - set(chosen))][:count]
