"""The little that is kept of a sheet: a digest to rank it by, and a lesson to learn from."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.forest import Table
from cellrole_backend.learning.structure_model import EdgeExamples
from cellrole_converters.errors import CellroleError
from cellrole_converters.features.grid import occurrences
from cellrole_converters.roles import CellRoles
from cellrole_converters.sheet import Indices


@dataclass(frozen=True, eq=False)
class Digest:
    table: Table  # a few cells, chosen without labels
    weights: NDArray[np.float32]  # how many cells each stands for
    profile: NDArray[np.uint8]  # close for sheets that look alike

    def to_bytes(self) -> bytes:
        header = np.array([*self.table.shape, self.table.itemsize, len(self.profile)], "<i4")
        return b"".join(array.tobytes() for array in (header, self.weights, self.table, self.profile))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            cells, width, itemsize, length = np.frombuffer(data, "<i4", 4).tolist()
            if min(cells, width, length) < 0 or len(data) != 16 + cells * (4 + width * itemsize) + length:
                raise ValueError
            table = np.frombuffer(data, {1: np.uint8, 2: np.int16}[itemsize], cells * width, 16 + 4 * cells)
            weights = np.frombuffer(data, np.float32, cells, 16)
            return cls(table.reshape(cells, width), weights, np.frombuffer(data, np.uint8, length, len(data) - length))
        except (ValueError, KeyError) as error:
            raise CellroleError("a sheet's digest is damaged") from error


@dataclass(frozen=True, eq=False)
class Lesson:
    sheet_hash: str
    table: Table
    roles: CellRoles
    weights: NDArray[np.float32]  # how often each cell is to come up
    boxes: EdgeExamples | None = None  # if people drew any

    @cached_property
    def order(self) -> tuple[str, int]:
        """Sorting by this makes training independent of the order of arrival."""
        arrays = self.roles, self.table, *(self.boxes or ())
        return self.sheet_hash, zlib.crc32(b"".join(array.tobytes() for array in arrays))


def varied(strata: Indices, rows: Indices, limit: int, random: np.random.Generator) -> Indices:
    """Up to `limit` entries, from each stratum in turn, and within a stratum from each row in turn."""
    shuffled = random.permutation(len(strata))
    order = shuffled[np.argsort(occurrences((strata * (rows.max(initial=0) + 1) + rows)[shuffled]), kind="stable")]
    return order[np.argsort(occurrences(strata[order]), kind="stable")[:limit]]


def stands_for(strata: Indices, sizes: NDArray[Any], chosen: Indices) -> NDArray[np.float32]:
    """Share each stratum's cells out among its chosen entries."""
    totals, picked = np.bincount(strata, sizes), np.bincount(strata[chosen], sizes[chosen])
    weights: NDArray[np.float32] = (sizes[chosen] * totals[strata[chosen]] / picked[strata[chosen]]).astype(np.float32)
    return weights
