"""Every feature of the default model is one byte. These functions put amounts on that scale."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Bytes: TypeAlias = NDArray[np.uint8]
Features: TypeAlias = dict[str, NDArray[Any]]  # by name: bytes or booleans

HALF = 128  # a share of one half, and the balance of equal amounts
HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio
_LOGARITHMS = np.round(255 * (np.log1p(np.arange(512)) / np.log(512)) ** 0.55).astype(np.uint8)


def amount(counts: NDArray[Any]) -> Bytes:
    """Put counts on a logarithmic scale, which is fine near 0 and ends at 511."""
    return np.asarray(_LOGARITHMS.take(counts, mode="clip"))


def share(fractions: NDArray[Any]) -> Bytes:
    """Put fractions from 0 to 1 on a linear scale. Values beyond those are clipped."""
    scaled = np.asarray(fractions * 255.0)
    scaled += 0.5  # so that the cast rounds to the nearest
    np.maximum(scaled, 0.0, out=scaled)
    np.minimum(scaled, 255.0, out=scaled)
    return scaled.astype(np.uint8)


def balance(first: NDArray[Any], second: NDArray[Any] | float) -> Bytes:
    """Compare two amounts. The result is 128 where they are equal, and more where the first is larger."""
    return share((first + 0.5) / (first + 1.0 + second))


def shifted(values: NDArray[Any], steps: int) -> NDArray[Any]:
    """Give each entry the value that lies `steps` further along the last axis, or 0 beyond the end."""
    result = np.zeros(values.shape, values.dtype)
    if steps > 0:
        result[..., :-steps] = values[..., steps:]
    else:
        result[..., -steps:] = values[..., :steps]
    return result
