"""What a sheet is known by: its cells, however its file was saved and whatever it is called."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.sheet import Flag, Kind, Sheet
from cellrole_converters.tasks.regions import in_place
from cellrole_converters.tasks.task import Task

CONTENT = "content"  # the key of a task's meta that holds `Content.line`

# Programs save 15, 16 or 17 digits of a number. Far fewer are compared, but a cent always counts.
_COMPARED_BITS = 32
_COMPARED_FRACTION_BITS = 7
_SECONDS_A_DAY = 86_400
_END_ROWS = 2
_HASH_LENGTH = 20
_UNKNOWN = "?"
_BATCH_CELLS = 1 << 16


class ContentHashes(NamedTuple):
    """Hashes of a sheet's cells. Tasks and notes store them as one line, so how they are computed must not change."""

    values: str  # of all cells
    typed: str  # of the sheet's name and the cells without a formula
    filled: str  # of which cells are filled
    ends: str  # of the sheet's name and its first and last rows, which an excerpt has too
    results: str  # "saved", or "unsaved" if the file has formulas without their results

    @classmethod
    def of(cls, sheet: Sheet) -> Self:
        """Hash a whole sheet."""
        is_formula, rows = (sheet.flags & Flag.FORMULA) > 0, sheet.filled_rows()
        is_at_an_end = np.isin(sheet.rows, [*rows[:_END_ROWS], *rows[-_END_ROWS:]])
        is_unsaved = any(text.startswith("=") for text in sheet.texts[is_formula].tolist())
        values = cell_values(sheet)
        all_cells_hash = _cells_hash(sheet, values, "", np.ones(len(sheet), bool))
        has_own_typed_hash = sheet.name or is_formula.any()
        return cls(
            values=all_cells_hash,
            typed=_cells_hash(sheet, values, sheet.name, ~is_formula) if has_own_typed_hash else all_cells_hash,
            filled=_hash([sheet.rows.astype("<i4").tobytes(), sheet.columns.astype("<i4").tobytes()]),
            ends=_cells_hash(sheet, values, sheet.name, is_at_an_end & ~is_formula),
            results="unsaved" if is_unsaved else "saved",
        )

    @classmethod
    def in_task(cls, task: Task) -> Self:
        """Hash the sheet of a task that does not state its content. An excerpt tells only the sheet's ends."""
        found = cls.of(in_place(task))
        return found if task.complete else found._replace(values=_UNKNOWN, typed=_UNKNOWN, filled=_UNKNOWN)

    @classmethod
    def parse(cls, line: object) -> Self | None:
        """Read what `line` wrote, or give None for anything else."""
        words = line.split() if isinstance(line, str) else []
        return cls(*words) if len(words) == len(cls._fields) else None

    @property
    def line(self) -> str:
        """The hashes as one line of text."""
        return " ".join(self)

    @property
    def is_whole(self) -> bool:
        """Whether all cells were hashed, and not only those of an excerpt."""
        return self.values != _UNKNOWN

    @property
    def keys(self) -> list[str]:
        """The keys to file this sheet under. The same sheet has one of them among its `wanted_keys`."""
        return [self.values, f"{self.typed} {self.results}"] if self.is_whole else []

    @property
    def wanted_keys(self) -> list[str]:
        """The keys to look this sheet up by. Saving a workbook may drop or add the results of its formulas."""
        other = "saved" if self.results == "unsaved" else "unsaved"
        return [self.values, f"{self.typed} {other}"] if self.is_whole else []

    def is_same(self, other: "ContentHashes") -> bool:
        """Tell whether both are one sheet, perhaps saved by different programs."""
        return not set(self.wanted_keys).isdisjoint(other.keys)

    def is_unedited(self, earlier: "ContentHashes") -> bool:
        """Compare two states of one file. Opening it may give formulas such as TODAY() other results."""
        if not earlier.is_whole:
            return self.ends == earlier.ends
        is_recalculated = (self.typed, self.filled) == (earlier.typed, earlier.filled) and self.results == "saved"
        return is_recalculated or self.is_same(earlier)


def cell_values(sheet: Sheet) -> NDArray[np.object_]:
    """Give each cell's text or number, without what saving the file again may change."""
    values = sheet.texts.copy()
    for start in range(0, len(values), _BATCH_CELLS):
        batch = slice(start, start + _BATCH_CELLS)
        if _has_odd_spaces(texts := values[batch].tolist()):
            values[batch] = [" ".join(text.split()) for text in texts]
    has_number = ~np.isnan(sheet.numbers)
    stored = sheet.numbers[has_number]
    bits = np.maximum(_COMPARED_BITS - np.frexp(stored)[1], _COMPARED_FRACTION_BITS)
    with np.errstate(over="ignore"):
        numbers = np.ldexp(np.rint(np.ldexp(stored, bits)), -bits)
    is_moment = np.isin(sheet.kinds[has_number], (Kind.DATE, Kind.TIME))
    numbers[is_moment] = np.rint(stored[is_moment] * _SECONDS_A_DAY) / _SECONDS_A_DAY
    values[has_number] = (numbers + 0.0).astype(object)  # adding zero makes -0 into 0
    return values


def _has_odd_spaces(texts: list[str]) -> bool:
    """Tell whether any text may have white space other than single spaces between its words."""
    joined = " ".join(["", *texts, ""])
    return "  " in joined or not joined.isprintable()  # of all white space, only the space counts as printable


def _cells_hash(sheet: Sheet, values: NDArray[np.object_], name: str, is_chosen: NDArray[np.bool_]) -> str:
    """Hash the JSON of `[name, chosen values]`, and then the chosen cells' rows and columns."""
    positions = (each[is_chosen].astype("<i4").tobytes() for each in (sheet.rows, sheet.columns))
    return _hash(chain(_json_in_pieces(name, values[is_chosen]), positions))


def _json_in_pieces(name: str, values: NDArray[np.object_]) -> Iterator[bytes]:
    yield f"[{json.dumps(name)}, [".encode()
    for start in range(0, len(values), _BATCH_CELLS):
        if start:
            yield b", "
        yield json.dumps(values[start : start + _BATCH_CELLS].tolist())[1:-1].encode()
    yield b"]]"


def _hash(parts: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()[:_HASH_LENGTH]
