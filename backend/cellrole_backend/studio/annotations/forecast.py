"""How many of the tables on the unlabelled sheets should come out right, by their confidence on a sample."""

import heapq
import math
import zlib
from collections.abc import Collection, Iterable
from typing import NamedTuple, Self

from pydantic import BaseModel

from cellrole_backend.learning.model import Model
from cellrole_backend.structure.reading import read_structure
from cellrole_backend.studio.api.records import Stamp
from cellrole_backend.studio.sheets.holders import is_set_aside
from cellrole_converters.sheet import Sheet

SAMPLE_SIZE = 50


class RemainingTables(BaseModel):
    """How many tables the unlabelled sheets should hold, and how many of those should come out right."""

    tables: int
    right: int  # rounded down
    sampled_sheets: int

    @property
    def sentence(self) -> str:
        """The two counts as the banner states them."""
        return f"The model expects about {self.right:,} of the {self.tables:,} remaining tables to be right."


class Forecast(NamedTuple):
    """The number of sheets and tables in the sample, and the sum of the tables' confidences."""

    sheets: int
    tables: int
    right: float

    @classmethod
    def of(cls, confidences: Collection[list[float]]) -> Self:
        """Take the tables' confidences, sheet by sheet."""
        return cls(len(confidences), sum(map(len, confidences)), math.fsum(map(math.fsum, confidences)))

    def for_sheets(self, count: int) -> RemainingTables | None:
        """Scale the sample up to this many sheets. Give None if no table is expected."""
        if not (tables := round(self.tables * count / max(self.sheets, 1))):
            return None
        right = min(math.floor(tables * self.right / self.tables), tables - 1)  # no table is certain
        return RemainingTables(tables=tables, right=right, sampled_sheets=self.sheets)


def draw_sample(stamps: Iterable[Stamp], labelled: Collection[int]) -> list[int]:
    """Draw by the sheets' own names, so that the sample barely changes between rounds, or with a restore."""

    def lot(stamp: Stamp) -> int:
        return zlib.crc32(ascii((stamp.meta.get("sheet"), stamp.meta.get("sha256", stamp.id))).encode())

    unlabelled = (stamp for stamp in stamps if stamp.id not in labelled and not is_set_aside(stamp.meta))
    return [stamp.id for stamp in heapq.nsmallest(SAMPLE_SIZE, unlabelled, key=lot)]


def table_confidences(model: Model, sheet: Sheet | None) -> list[float]:
    """Give the confidence of each table. A task that cannot be read has no sheet, and gives no table."""
    return [] if sheet is None else [table.confidence for table in read_structure(model, sheet).tables]
