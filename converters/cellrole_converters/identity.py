"""When two sheets count as the same, or as versions of one. Only their cells tell, and never a file's bytes.

| Question | Answer |
|---|---|
| Has a model seen this sheet? | `sheet_hash`, which model files store |
| Does a project hold it, perhaps as another program saved it? | `ContentHashes`, which tasks store |
| Is it a later version of another? | `share_in_common` |
| Do labels that were drawn on one still fit the other? | `wording_of` |
"""

import hashlib
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple, Self
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.sheet import AttachmentKind, Flag, Kind, Sheet

CONTENT = "content"  # the key of a task's meta that holds `ContentHashes.line`
VERSION_SHARE = 0.5  # two versions have more than this in common
HASH_DIGITS = 20

# Programs save 15, 16 or 17 digits of a number. Far fewer are compared, but a cent always counts.
_COMPARED_BITS = 32
_COMPARED_FRACTION_BITS = 7
_SECONDS_A_DAY = 86_400
_END_ROWS = 2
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
    def of(cls, sheet: Sheet, is_whole: bool = True) -> Self:
        """Hash a sheet. An excerpt, whose cells must lie where the original has them, tells only the sheet's ends."""
        is_formula, rows = (sheet.flags & Flag.FORMULA) > 0, sheet.filled_rows()
        is_at_an_end = np.isin(sheet.rows, [*rows[:_END_ROWS], *rows[-_END_ROWS:]])
        is_unsaved = any(text.startswith("=") for text in sheet.texts[is_formula].tolist())
        values = cell_values(sheet)
        all_cells_hash = _cells_hash(sheet, values, "", np.ones(len(sheet), bool))
        has_own_typed_hash = sheet.name or is_formula.any()
        found = cls(
            values=all_cells_hash,
            typed=_cells_hash(sheet, values, sheet.name, ~is_formula) if has_own_typed_hash else all_cells_hash,
            filled=_hash([sheet.rows.astype("<i4").tobytes(), sheet.columns.astype("<i4").tobytes()]),
            ends=_cells_hash(sheet, values, sheet.name, is_at_an_end & ~is_formula),
            results="unsaved" if is_unsaved else "saved",
        )
        return found if is_whole else found._replace(values=_UNKNOWN, typed=_UNKNOWN, filled=_UNKNOWN)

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

    def is_same(self, earlier: "ContentHashes | None", *, is_same_file: bool = False) -> bool:
        """Tell whether both are one sheet, perhaps saved by different programs.

        Of two states of one file less is asked, since opening it may give formulas such as TODAY() other results.
        """
        if earlier is None:
            return False
        if is_same_file and not earlier.is_whole:
            return self.ends == earlier.ends
        is_recalculated = (self.typed, self.filled) == (earlier.typed, earlier.filled) and self.results == "saved"
        return (is_same_file and is_recalculated) or not set(self.wanted_keys).isdisjoint(earlier.keys)


def sheet_hash(sheet: Sheet) -> str:
    """Identify a sheet by its cells, whatever its file is called, however it shows its values and spaces its words.

    The first half covers only the cells' places, the numbers and the run of all texts. Older models hold no more.
    """
    is_number, is_text = sheet.kinds == Kind.NUMBER, sheet.kinds == Kind.TEXT
    places = sheet.rows.astype("<i4").tobytes() + sheet.columns.astype("<i4").tobytes()
    first = places + sheet.numbers[is_number].astype("<f8").tobytes() + _unspaced(sheet.texts[is_text], "")
    # Programs differ in the last digits of a date or a time, so those count to the second.
    is_worded = is_text | (sheet.kinds == Kind.ERROR)
    seconds = np.rint(sheet.numbers[~is_number & ~is_worded] * _SECONDS_A_DAY).astype("<f8")
    second = sheet.kinds.tobytes() + seconds.tobytes() + _unspaced(sheet.texts[is_worded], "\0")
    return _hash([first]) + _hash([second])


def share_in_common(old: Sheet, new: Sheet, *, is_same_file: bool) -> float:
    """Give the share of the smaller sheet's typed values that the other has too, wherever they stand.

    Different reports can share all their words, so unless the file is known to be the same, so must the figures be.
    """
    typed = [cell_values(sheet)[(sheet.flags & Flag.FORMULA) == 0].tolist() for sheet in (old, new)]
    figures = [[value for value in values if not any(map(str.isalpha, str(value)))] for values in typed]
    return (
        share_of_values(*typed)
        if is_same_file or not any(figures)
        else min(share_of_values(*typed), share_of_values(*figures))
    )


def share_of_values(first: Iterable[object], second: Iterable[object]) -> float:
    """Give the share of the shorter list's values that the other has too."""
    ours, theirs = Counter(first), Counter(second)
    return (ours & theirs).total() / max(1, min(ours.total(), theirs.total()))


def wording_of(sheet: Sheet) -> int:
    """Give a checksum of which letters are typed in which cell. How numbers and marks are shown does not count."""
    is_text = (sheet.kinds == Kind.TEXT) & ((sheet.flags & Flag.FORMULA) == 0)
    places = zip(sheet.rows[is_text].tolist(), sheet.columns[is_text].tolist(), strict=True)
    texts = dict(zip(places, sheet.texts[is_text].tolist(), strict=True))
    # An older task has a cell's struck-out parts in its text.
    texts |= {(row, column): text for row, column, kind, text in sheet.attachments if kind == AttachmentKind.STRUCK}
    # Beyond ASCII only their number counts, so that labels still fit when the user corrects a guessed encoding.
    in_ascii = ((place, normalize("NFKC", texts[place]).encode("ascii", "replace")) for place in sorted(texts))
    cells = [(place, re.sub(rb"[^A-Za-z?]", b"", text)) for place, text in in_ascii]
    return zlib.crc32(ascii([cell for cell in cells if cell[-1] not in (b"", b"?")]).encode())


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


def _unspaced(texts: NDArray[np.object_], separator: str) -> bytes:
    return "".join(separator.join(texts.tolist()).split()).encode(errors="replace")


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
    return digest.hexdigest()[:HASH_DIGITS]
