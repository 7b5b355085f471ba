"""The samples that are kept of a sheet: a digest to rank it by, and a lesson to learn from."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.forest import Table
from cellrole_converters.errors import CellroleError
from cellrole_converters.features.grid import occurrences
from cellrole_converters.roles import CellRoles
from cellrole_converters.sheet import Indices

_HEADER_BYTES = 16  # of a digest: four integers
_WEIGHT_BYTES = 4


@dataclass(frozen=True, eq=False)
class Digest:
    """A small sample of a sheet's cells, which stands for the sheet whenever it is ranked."""

    table: Table  # (cells, features) for a few cells, chosen without labels
    weights: NDArray[np.float32]  # how many cells each stands for
    profile: NDArray[np.uint8]  # mean features, which are close for sheets that look alike

    def to_bytes(self) -> bytes:
        """Pack the digest for a cache."""
        header = np.array([*self.table.shape, self.table.itemsize, len(self.profile)], "<i4")
        return b"".join(array.tobytes() for array in (header, self.weights, self.table, self.profile))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Unpack what `to_bytes` gave. The arrays share their memory with `data`."""
        try:
            cells, width, itemsize, length = np.frombuffer(data, "<i4", 4).tolist()
            table_start = _HEADER_BYTES + _WEIGHT_BYTES * cells
            profile_start = table_start + cells * width * itemsize
            if min(cells, width, length) < 0 or len(data) != profile_start + length:
                raise ValueError
            weights = np.frombuffer(data, np.float32, cells, _HEADER_BYTES)
            table = np.frombuffer(data, {1: np.uint8, 2: np.int16}[itemsize], cells * width, table_start)
            return cls(table.reshape(cells, width), weights, np.frombuffer(data, np.uint8, length, profile_start))
        except (ValueError, KeyError) as error:
            raise CellroleError("a sheet's digest is damaged") from error


@dataclass(frozen=True, eq=False)
class Lesson:
    """The training examples that one labelled sheet gives."""

    sheet_hash: str
    table: Table  # (cells, features)
    roles: CellRoles
    weights: NDArray[np.float32]  # how often training draws each cell

    @cached_property
    def order(self) -> tuple[str, int]:
        """A key to sort lessons by, which makes training independent of the order in which they came."""
        return self.sheet_hash, zlib.crc32(self.roles.tobytes() + self.table.tobytes())


def stratified_sample(strata: Indices, rows: Indices, limit: int, random: np.random.Generator) -> Indices:
    """Draw up to `limit` indices, from each stratum in turn, and within a stratum from each row in turn."""
    shuffled = random.permutation(len(strata))
    stratum_and_row = strata * (rows.max(initial=0) + 1) + rows
    order = shuffled[np.argsort(occurrences(stratum_and_row[shuffled]), kind="stable")]
    return order[np.argsort(occurrences(strata[order]), kind="stable")[:limit]]


def cells_represented(strata: Indices, sizes: NDArray[Any], chosen: Indices) -> NDArray[np.float32]:
    """Give the number of cells that each chosen group stands for, by sharing out the cells of its stratum."""
    totals, picked = np.bincount(strata, sizes), np.bincount(strata[chosen], sizes[chosen])
    weights: NDArray[np.float32] = (sizes[chosen] * totals[strata[chosen]] / picked[strata[chosen]]).astype(np.float32)
    return weights
