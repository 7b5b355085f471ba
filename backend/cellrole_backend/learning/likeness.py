"""Which sheets are typical of a pool, and which are copies of one template."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.network import one_thread
from cellrole_backend.learning.samples import Digest

_COPY_DISTANCE = 0.06  # root mean square difference of two profiles, each entry from 0 to 1


def distances(first: Sequence[Digest], second: Sequence[Digest]) -> NDArray[np.float32]:
    """Between the profiles of each pair, as (first, second)."""
    if not first or not second:
        return np.zeros((len(first), len(second)), np.float32)
    left, right = (np.array([digest.profile for digest in side], np.float32) / 255 for side in (first, second))
    with one_thread():
        squares = (left**2).sum(axis=1)[:, None] + (right**2).sum(axis=1) - 2 * left @ right.T
    result: NDArray[np.float32] = np.sqrt(np.maximum(squares, 0) / left.shape[1])
    return result


def most_typical(pool: Sequence[Digest], known: Sequence[Digest], count: int) -> list[int]:
    """Greedy facility location: each next sheet brings the pool the closest to a sheet that is known or chosen.

    A template with many copies comes early, and once: a second copy would bring the pool no closer.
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


def copies_last(ranked: Sequence[Digest], taken: Sequence[Digest], count: int) -> list[int]:
    """The first `count` places of a ranking, where a copy of a better or a taken sheet waits for all others."""
    is_copy = (distances(ranked, taken) < _COPY_DISTANCE).any(axis=1)
    profiles = np.array([digest.profile for digest in ranked], np.float32) / 255
    chosen: list[int] = []
    while len(chosen) < count and not is_copy.all():
        chosen.append(int(is_copy.argmin()))
        is_copy |= ((profiles - profiles[chosen[-1]]) ** 2).mean(axis=1) < _COPY_DISTANCE**2
    return [*chosen, *sorted(set(range(len(ranked))) - set(chosen))][:count]
