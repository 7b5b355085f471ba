"""Every feature of the default model is one byte. These put amounts on that scale."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Bytes: TypeAlias = NDArray[np.uint8]
Features: TypeAlias = dict[str, NDArray[Any]]  # by name: bytes or booleans

HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio
_LOGARITHMS = np.round(255 * (np.log1p(np.arange(512)) / np.log(512)) ** 0.55).astype(np.uint8)


def amount(counts: NDArray[Any]) -> Bytes:
    """Whole numbers from 0, finely near 0 and ever more coarsely above."""
    return np.asarray(_LOGARITHMS.take(counts, mode="clip"))


def share(fractions: NDArray[Any]) -> Bytes:
    return np.asarray(np.minimum(np.maximum(fractions, 0), 1) * 255 + 0.5, np.uint8)


def balance(first: NDArray[Any], second: NDArray[Any] | float) -> Bytes:
    """How two amounts compare: 128 where they are equal, more where the first is larger."""
    return share((first + 0.5) / (first + 1.0 + second))


def shifted(values: NDArray[Any], steps: int) -> NDArray[Any]:
    """Along the last axis, the value that lies `steps` further on, or 0."""
    result = np.zeros(values.shape, values.dtype)
    if steps > 0:
        result[..., :-steps] = values[..., steps:]
    else:
        result[..., -steps:] = values[..., :steps]
    return result
