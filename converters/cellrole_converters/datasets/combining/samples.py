"""Summing up a column's values in a few numbers, by which it is compared with another."""

from collections.abc import Iterable
from heapq import nsmallest
from typing import NamedTuple
from zlib import crc32

import numpy as np

from cellrole_converters.tables.table import NUMERIC, Column, Type

_SAMPLE_SIZE = 64
_FEWEST_SHARED = 3
_LEAST_OVERLAP = 0.6  # of the smaller set of texts


class ValueSample(NamedTuple):
    """How large a column's figures are, or which texts it holds."""

    size: float = 0  # the median of the figures' sizes; 0 if there are none
    texts: frozenset[int] = frozenset()  # the smallest hashes, so that two samples draw the same texts
    labelled_texts: frozenset[int] = frozenset()  # the same, of each text together with its row's label


def sample_of(column: Column, row_labels: Column | None, records: list[int] | None = None) -> ValueSample:
    """Sum up the values of a column, or those of some of its records."""
    chosen = np.arange(len(column.values)) if records is None else np.array(records, np.intp)
    chosen = chosen[~column.missing[chosen]]
    values = column.values[chosen]
    if column.type in NUMERIC:
        sizes = np.abs(values[values != 0])
        return ValueSample(float(np.median(sizes)) if len(sizes) else 0)
    if column.type != Type.TEXT or row_labels is None:
        return ValueSample()
    pairs = set(zip(row_labels.values[chosen].tolist(), values.tolist(), strict=True))
    return ValueSample(0, _hashes({text for _, text in pairs}), _hashes(f"{label}\n{text}" for label, text in pairs))


def are_of_one_size(first: ValueSample, second: ValueSample, factor: float) -> bool:
    """Tell whether the figures differ by at most this factor. A column without figures fits any."""
    smaller, larger = sorted((first.size, second.size))
    return not smaller or larger <= factor * smaller


def overlap(first: frozenset[int], second: frozenset[int]) -> bool:
    """Tell whether most texts of one column are in the other, given the smallest hashes of each."""
    limit = min((max(each) for each in (first, second) if len(each) == _SAMPLE_SIZE), default=np.inf)
    fewer = min(sum(value <= limit for value in each) for each in (first, second))
    return len(first & second) >= max(_FEWEST_SHARED, _LEAST_OVERLAP * fewer)


def _hashes(texts: Iterable[str]) -> frozenset[int]:
    return frozenset(nsmallest(_SAMPLE_SIZE, {crc32(text.casefold().encode(errors="replace")) for text in texts}))
