"""What templates go by: where cells stand, their kinds, and hashes of their words."""

import re
from dataclasses import dataclass
from enum import IntFlag
from functools import cached_property, lru_cache
from hashlib import blake2b
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features.content import Content, Form, number_distinct
from cellrole_converters.features.words import TOTAL
from cellrole_converters.grammar.dates import MONTHS
from cellrole_converters.sheet import Coordinates, Flag, Indices, Sheet

Mask: TypeAlias = NDArray[np.bool_]
Keys: TypeAlias = NDArray[np.int64]

# Model files hold these values and `word_hash`, so they must keep their meaning.
NO_WORD = 0
WORD, NUMBER, DATE = 1, 2, 4  # kinds of cell, as bits
_HASHED_LENGTH = 200  # characters; a task's excerpt cuts longer texts short
_LETTERS = re.compile(r"[^\W\d_]+")
_ANY_MONTH = "*"
_KINDS = {Form.NUMBER: NUMBER, Form.YEAR: NUMBER, Form.DATE: DATE, Form.MISSING: WORD | NUMBER | DATE}
_KIND_OF_FORM = np.array([_KINDS.get(form, WORD) for form in Form], np.int32)


class Accent(IntFlag):
    """What sets a row apart from the records around it, though it has cells of the same kinds."""

    TOTAL_WORD = 1
    BOLD = 2
    SUMS = 4  # most of its numbers are aggregating formulas


@dataclass(frozen=True, eq=False)
class Marks:
    """The first four arrays have an entry for each cell, and the others for each non-empty row."""

    row_of: Indices  # among the non-empty rows
    columns: Coordinates
    kinds: NDArray[np.int32]
    words: NDArray[np.int32]
    starts: Indices  # the row's first cell
    sizes: Indices
    has_values: Mask
    follows_gap: Mask  # the row above is blank
    accents: NDArray[np.int32]

    @classmethod
    def of(cls, sheet: Sheet) -> Self:
        """The sheet must not be empty."""
        content = Content.of(sheet)
        kinds, words = _KIND_OF_FORM[content.forms], np.zeros(len(sheet), np.int32)
        wordy = np.flatnonzero(kinds == WORD)
        positions, texts = number_distinct(sheet.texts[wordy].tolist())
        words[wordy] = np.array([word_hash(text[:_HASHED_LENGTH]) for text in texts], np.int32)[positions]
        rows, starts, row_of, sizes = np.unique(sheet.rows, return_index=True, return_inverse=True, return_counts=True)

        def count(cells: Mask) -> Indices:
            return np.bincount(row_of[cells], minlength=len(starts))

        is_bold = np.array([style.bold for style in sheet.styles])[sheet.style_ids]
        accents = (
            Accent.TOTAL_WORD * (count(content["topics"] & TOTAL > 0) > 0)
            + Accent.BOLD * (2 * count(is_bold) > sizes)
            + Accent.SUMS * (2 * count(sheet.flags & Flag.AGGREGATE > 0) > count(kinds == NUMBER))
        )
        has_values, follows_gap = count(kinds != WORD) > 0, np.diff(rows, prepend=rows[0]) > 1
        return cls(row_of, sheet.columns, kinds, words, starts, sizes, has_values, follows_gap, accents)

    @cached_property
    def keys(self) -> Keys:
        return keys_of(self.columns, self.words)


def keys_of(columns: Coordinates, words: NDArray[np.int32]) -> Keys:
    """Give one number for each word in its column."""
    return columns.astype(np.int64) << 32 | words


@lru_cache(maxsize=1 << 14)
def word_hash(text: str) -> int:
    """Hash a text's letters to 31 bits. Digits, case and which month it names do not count: "May 7" is "JUNE 12"."""
    letters = "".join(_ANY_MONTH if word in MONTHS else word for word in _LETTERS.findall(text.casefold()))
    return int.from_bytes(blake2b(letters.encode(), digest_size=4).digest()) >> 1 if letters else NO_WORD
