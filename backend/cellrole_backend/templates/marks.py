"""What a sheet is compared with a template by: where its cells stand, their kinds, and the hashes of their words."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import IntFlag
from functools import cached_property, lru_cache
from hashlib import blake2b
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features.content import Content, Form, number_distinct
from cellrole_converters.features.words import TOTAL
from cellrole_converters.grammar.dates import MONTHS
from cellrole_converters.ranges import MAX_COLUMNS
from cellrole_converters.sheet import Coordinates, Flag, Indices, Sheet

Mask: TypeAlias = NDArray[np.bool_]
Keys: TypeAlias = NDArray[np.int64]

# Model files hold these values and `word_hash`, so they must keep their meaning.
NO_WORD = 0
WORD, NUMBER, DATE = 1, 2, 4  # kinds of cell, as bits
_HASHED_LENGTH = 200  # characters; a task's excerpt cuts longer texts short
_LETTERS = re.compile(r"[^\W\d_]+")
_ANY_MONTH = "*"
_MAJORITY = 0.5
NO_COLUMN = MAX_COLUMNS  # for one that a template lacks
_KINDS = {Form.NUMBER: NUMBER, Form.YEAR: NUMBER, Form.DATE: DATE, Form.MISSING: WORD | NUMBER | DATE}
_KIND_OF_FORM = np.array([_KINDS.get(form, WORD) for form in Form], np.int32)


class Accent(IntFlag):
    """The signs that set a row apart from the records around it, though it has cells of the same kinds."""

    TOTAL_WORD = 1
    BOLD = 2
    SUMS = 4  # most of its numbers are aggregating formulas


@dataclass(frozen=True, eq=False)
class SheetMarks:
    """A sheet as templates see it.

    The first four arrays have an entry for each cell, and the others for each non-empty row.
    """

    row_of: Indices  # among the non-empty rows
    columns: Coordinates
    kinds: NDArray[np.int32]
    words: NDArray[np.int32]  # see `word_hash`
    starts: Indices  # the row's first cell
    sizes: Indices  # the row's number of cells
    has_values: Mask  # the row holds more than words
    follows_gap: Mask  # the row above is blank
    accents: NDArray[np.int32]

    @classmethod
    def of(cls, sheet: Sheet) -> Self:
        """Describe a sheet, which must not be empty."""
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
            + Accent.BOLD * (count(is_bold) > _MAJORITY * sizes)
            + Accent.SUMS * (count(sheet.flags & Flag.AGGREGATE > 0) > _MAJORITY * count(kinds == NUMBER))
        )
        has_values = count(kinds != WORD) > 0
        follows_gap = np.diff(rows, prepend=rows[0]) > 1
        return cls(row_of, sheet.columns, kinds, words, starts, sizes, has_values, follows_gap, accents)

    def on_columns(self, named: Mapping[int, int]) -> Self:
        """Renumber the columns so that these words stand in the columns that they name, as if none had been added.

        A column without such a word keeps its distance from the last with one, unless its place is taken.
        """
        is_named = np.isin(self.words, list(named))
        moves = sorted(
            {(at, named[word]) for word, at in sole_columns(self.words[is_named], self.columns[is_named]).items()}
        )
        own, wanted = np.array(moves, np.int32).reshape(-1, 2).T
        if (own == wanted).all() or not len(moves) == len(set(own.tolist())) == len(set(wanted.tolist())):
            return self
        last = np.maximum(own.searchsorted(self.columns, "right") - 1, 0)
        columns = self.columns + (wanted - own)[last]
        is_past_next = columns >= np.append(wanted[1:], NO_COLUMN)[last]
        is_new = (self.columns != own[last]) & (np.isin(columns, list(named.values())) | (columns < 0) | is_past_next)
        return replace(self, columns=np.where(is_new, np.int32(NO_COLUMN), columns))

    @cached_property
    def keys(self) -> Keys:
        """For each cell, the key that joins its word with its column."""
        return keys_of(self.columns, self.words)


def sole_columns(words: NDArray[np.int32], columns: Coordinates) -> dict[int, int]:
    """Give the column of each word that stands in only one."""
    pairs = set(zip(words.tolist(), columns.tolist(), strict=True))
    counts = Counter(word for word, _ in pairs)
    return {word: column for word, column in pairs if counts[word] == 1}


def keys_of(columns: Coordinates | Indices, words: NDArray[np.int32]) -> Keys:
    """Join each word's hash with its column, or with its slot, in one number that can be sorted and looked up."""
    return columns.astype(np.int64) << 32 | words


def concatenated_ranges(starts: Indices, lengths: Indices) -> Indices:
    """Give `lengths[0]` consecutive numbers from `starts[0]`, then those of the next range, and so on."""
    offsets = np.cumsum(lengths) - lengths
    return np.asarray(np.repeat(starts - offsets, lengths) + np.arange(lengths.sum()))


@lru_cache(maxsize=1 << 14)
def word_hash(text: str) -> int:
    """Hash a text's letters to 31 bits. Digits, case and which month it names do not count: "May 7" is "JUNE 12"."""
    letters = "".join(_ANY_MONTH if word in MONTHS else word for word in _LETTERS.findall(text.casefold()))
    return int.from_bytes(blake2b(letters.encode(), digest_size=4).digest()) >> 1 if letters else NO_WORD
