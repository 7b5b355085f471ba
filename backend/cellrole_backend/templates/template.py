"""A labelled sheet's layout, without its text.

A template is a list of bands. A band is a run of like records, or a single other row, such as a title or a
header. A band has a slot for each column in which it has cells. The slot holds the role and the box of those cells.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.templates.marks import Keys, Mask, keys_of, sole_columns
from cellrole_converters.ranges import MAX_COLUMNS
from cellrole_converters.roles import HEADER, RoleSet
from cellrole_converters.sheet import Coordinates, Indices

NONE = -1  # in place of a band, a slot or a box
CORRECTED, CONFIRMED = 1, 2  # a label that the model had wrong, or right
MAX_BANDS = 1_000
_MAX_GRID_SIZE = 1_000_000  # bands times columns
FEWEST_HEADER_WORDS = 2
FEWEST_WORDS = 4

# Model files hold these three as they are.
BAND = np.dtype(
    [
        ("is_records", "<i4"),
        ("accents", "<i4"),
        ("fewest_cells", "<i4"),  # in any of its rows
        ("has_values", "<i4"),  # in each of its rows
        ("has_gaps", "<i4"),  # blank rows between its rows
        ("rival", "<i4"),  # the records with other roles that only its words tell it from, or NONE
    ]
)
SLOT = np.dtype(
    [
        ("band", "<i4"),
        ("column", "<i4"),
        ("kinds", "<i4"),
        ("leads", "<i4"),  # some row begins here
        ("role", "<i4"),
        ("is_given", "<i4"),  # CORRECTED or CONFIRMED by a person; any other role only describes the layout
        ("box", "<i4"),
    ]
)
SLOT_WORD = np.dtype([("slot", "<i4"), ("word", "<i4")])


class Signature(NamedTuple):
    """A set of words, each in its column, most of which a sheet of the layout must have."""

    keys: Keys
    fewest: int  # the number of different words that a sheet must share


@dataclass(frozen=True, eq=False)
class Template:
    """The layout and the labels of one sheet, as arrays of the types BAND, SLOT and SLOT_WORD."""

    name: str  # of the labelled sheet
    sheet_hash: str
    role_set: RoleSet
    bands: NDArray[Any]
    slots: NDArray[Any]
    words: NDArray[Any]
    generation: int = 0  # labels that were given on top of a model come later than its own
    confirmed_boxes: tuple[int, ...] = ()  # those that the model found by itself

    def is_of(self, sheet_hash: str) -> bool:
        """Tell whether it was made of this very sheet. An older model holds only the first half of the hash."""
        return sheet_hash.startswith(self.sheet_hash)

    @cached_property
    def columns(self) -> Coordinates:
        """The columns in which any band has a slot, ascending."""
        return np.unique(self.slots["column"])

    @cached_property
    def is_header(self) -> Mask:
        """For each slot, whether its role is a kind of header."""
        found: Mask = self.role_set.to_base(self.slots["role"]) == HEADER
        return found

    @cached_property
    def has_header(self) -> Mask:
        """For each band, whether it names columns."""
        found: Mask = (np.bincount(self.slots["band"], self.is_header) > 0) & (self.bands["is_records"] == 0)
        return found

    @cached_property
    def word_keys(self) -> Keys:
        """For each kept word, the key that joins it with its column."""
        return keys_of(self.slots["column"][self.words["slot"]], self.words["word"])

    @cached_property
    def signatures(self) -> list[Signature]:
        """The sets of words that identify the layout: the header's, and all that are kept, if each has enough."""
        of_header = self.word_keys[self.is_header[self.words["slot"]]]
        by_header = Signature(np.unique(of_header), FEWEST_HEADER_WORDS)
        by_all = Signature(np.unique(self.word_keys), FEWEST_WORDS)
        return [each for each in (by_header, by_all) if count_words(each.keys) >= each.fewest]

    @cached_property
    def named_columns(self) -> dict[int, int]:
        """The column of each word in the header's rows that stands in only one."""
        of_header = self.words[self.has_header[self.slots["band"][self.words["slot"]]]]
        return sole_columns(of_header["word"], self.slots["column"][of_header["slot"]])

    def insisting(self) -> "Template":
        """Give the same template with all its labels as corrections, for the very sheet that it was made of."""
        slots = self.slots.copy()
        slots["is_given"][slots["is_given"] == CONFIRMED] = CORRECTED
        return replace(self, slots=slots, confirmed_boxes=())

    def slots_at(self, bands: Indices, columns: Coordinates) -> Indices:
        """Give the slot, or NONE, of each band in each column. The two broadcast, and a band may be NONE."""
        positions = self.columns.searchsorted(columns)
        is_known = np.append(self.columns, np.int32(NONE))[positions] == columns
        return self._slot_grid[bands, np.where(is_known, positions, NONE)]

    def field(self, name: str, slots: Indices, otherwise: int = 0) -> NDArray[np.int32]:
        """Give the value of a field of SLOT for each of these slots, and `otherwise` for NONE."""
        return np.append(self.slots[name], np.int32(otherwise))[slots]

    def is_sound(self) -> bool:
        """Tell whether every index points at something, as those of a damaged file may not."""
        bands, slots = len(self.bands), len(self.slots)
        ranges = [
            (self.bands["rival"], NONE, bands),
            (self.slots["band"], 0, bands),
            (self.slots["column"], 0, MAX_COLUMNS),
            (self.slots["role"], 0, len(self.role_set)),
            (self.slots["box"], NONE, slots),
            (self.words["slot"], 0, slots),
        ]
        return (
            all(((low <= values) & (values < high)).all() for values, low, high in ranges)
            and 0 < len(np.unique(self.slots["band"])) == bands <= MAX_BANDS
            and bands * len(self.columns) <= _MAX_GRID_SIZE
        )

    @cached_property
    def _slot_grid(self) -> Indices:
        grid = np.full((len(self.bands) + 1, len(self.columns) + 1), NONE, np.intp)
        grid[self.slots["band"], self.columns.searchsorted(self.slots["column"])] = np.arange(len(self.slots))
        return grid


def count_words(keys: Keys) -> int:
    """Count the different words among keys. A word counts once, in however many columns it stands."""
    return len(np.unique(keys.astype(np.int32)))
