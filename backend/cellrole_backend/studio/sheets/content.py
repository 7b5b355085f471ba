"""What a sheet is known by: its cells, however its file was saved and whatever it is called."""

import hashlib
import json
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.sheet import Flag, Kind, Sheet
from cellrole_converters.tasks.regions import in_place
from cellrole_converters.tasks.task import Task

# Programs save 15, 16 or 17 digits of a number. Far fewer are compared, but a cent always counts.
_COMPARED_BITS = 32
_COMPARED_BINARY_PLACES = 7
_SECONDS_A_DAY = 86_400
_END_ROWS = 2
_HASH_LENGTH = 20
_UNKNOWN = "?"


class Content(NamedTuple):
    """Hashes of a sheet's cells. Tasks and notes store them as one line, so how they are computed must not change."""

    values: str  # of all cells
    typed: str  # of the sheet's name and the cells without a formula
    filled: str  # of which cells are filled
    ends: str  # of the sheet's name and its first and last rows, which an excerpt has too
    results: str  # "saved", or "unsaved" if the file has formulas without their results

    @classmethod
    def of(cls, sheet: Sheet) -> Self:
        is_formula, rows = (sheet.flags & Flag.FORMULA) > 0, np.unique(sheet.rows)
        is_at_an_end = np.isin(sheet.rows, [*rows[:_END_ROWS], *rows[-_END_ROWS:]])
        is_unsaved = any(text.startswith("=") for text in sheet.texts[is_formula].tolist())
        values = cell_values(sheet)

        def cells_hash(name: str, is_chosen: NDArray[np.bool_]) -> str:
            positions = (each[is_chosen].astype("<i4").tobytes() for each in (sheet.rows, sheet.columns))
            return _hash(json.dumps([name, values[is_chosen].tolist()]).encode(), *positions)

        return cls(
            values=cells_hash("", np.ones(len(sheet), bool)),
            typed=cells_hash(sheet.name, ~is_formula),
            filled=_hash(sheet.rows.astype("<i4").tobytes(), sheet.columns.astype("<i4").tobytes()),
            ends=cells_hash(sheet.name, is_at_an_end & ~is_formula),
            results="unsaved" if is_unsaved else "saved",
        )

    @classmethod
    def in_task(cls, task: Task) -> Self:
        """For a task that does not state its content. An excerpt tells only the sheet's ends."""
        found = cls.of(in_place(task))
        return found if task.complete else found._replace(values=_UNKNOWN, typed=_UNKNOWN, filled=_UNKNOWN)

    @classmethod
    def parse(cls, line: object) -> Self | None:
        words = line.split() if isinstance(line, str) else []
        return cls(*words) if len(words) == len(cls._fields) else None

    @property
    def line(self) -> str:
        return " ".join(self)

    @property
    def is_whole(self) -> bool:
        return self.values != _UNKNOWN

    @property
    def keys(self) -> list[str]:
        """To file it under. The same sheet has one of them among its `wanted_keys`."""
        return [self.values, f"{self.typed} {self.results}"] if self.is_whole else []

    @property
    def wanted_keys(self) -> list[str]:
        """Libraries drop the results of formulas when they save a workbook, and spreadsheet programs add them."""
        other = "saved" if self.results == "unsaved" else "unsaved"
        return [self.values, f"{self.typed} {other}"] if self.is_whole else []

    def is_same(self, other: "Content") -> bool:
        return not set(self.wanted_keys).isdisjoint(other.keys)

    def is_unedited(self, earlier: "Content") -> bool:
        """Compare two states of one file. Opening it may give formulas such as TODAY() other results."""
        if not earlier.is_whole:
            return self.ends == earlier.ends
        is_recalculated = (self.typed, self.filled) == (earlier.typed, earlier.filled) and self.results == "saved"
        return is_recalculated or self.is_same(earlier)


def cell_values(sheet: Sheet) -> NDArray[np.object_]:
    """Each cell's text or number, without what saving the file again may change."""
    exponents = np.frexp(sheet.numbers)[1]
    places = np.maximum(_COMPARED_BITS - exponents, _COMPARED_BINARY_PLACES)
    with np.errstate(over="ignore"):
        numbers = np.ldexp(np.rint(np.ldexp(sheet.numbers, places)), -places)
    is_moment = np.isin(sheet.kinds, (Kind.DATE, Kind.TIME))
    numbers[is_moment] = np.rint(sheet.numbers[is_moment] * _SECONDS_A_DAY) / _SECONDS_A_DAY
    values: NDArray[np.object_] = (numbers + 0.0).astype(object)  # adding zero makes -0 into 0
    is_text = np.isnan(numbers)
    values[is_text] = [" ".join(text.split()) for text in sheet.texts[is_text].tolist()]
    return values


def _hash(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:_HASH_LENGTH]
