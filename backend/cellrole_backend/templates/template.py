"""A labelled sheet's layout, without its text.

A template is a list of bands. A band is a run of like records, or one row of any other sort. It has a slot for each
column in which it has cells.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.templates.marks import Keys, Mask, keys_of
from cellrole_converters.ranges import MAX_COLUMNS
from cellrole_converters.roles import HEADER, RoleSet
from cellrole_converters.sheet import Coordinates, Indices

NONE = -1  # in place of a band, a slot or a box
MAX_BANDS = 1_000
MAX_PLACES = 1_000_000  # bands times columns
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
        ("is_given", "<i4"),  # by a person; any other role only describes the layout, and is not carried
        ("box", "<i4"),
    ]
)
SLOT_WORD = np.dtype([("slot", "<i4"), ("word", "<i4")])


class Signature(NamedTuple):
    """Words that a sheet of the layout must mostly have."""

    keys: Keys
    fewest: int  # different words


@dataclass(frozen=True, eq=False)
class Template:
    name: str  # of the labelled sheet
    sheet_hash: str
    role_set: RoleSet
    bands: NDArray[Any]
    slots: NDArray[Any]
    words: NDArray[Any]
    generation: int = 0  # labels that were given on top of a model come later than its own

    @cached_property
    def columns(self) -> Coordinates:
        return np.unique(self.slots["column"])

    @cached_property
    def is_header(self) -> Mask:
        """Tell this for each slot."""
        found: Mask = self.role_set.to_base(self.slots["role"]) == HEADER
        return found

    @cached_property
    def has_header(self) -> Mask:
        """Tell for each band whether it names columns."""
        found: Mask = (np.bincount(self.slots["band"], self.is_header) > 0) & (self.bands["is_records"] == 0)
        return found

    @cached_property
    def word_keys(self) -> Keys:
        return keys_of(self.slots["column"][self.words["slot"]], self.words["word"])

    @cached_property
    def signatures(self) -> list[Signature]:
        """A sheet is recognised by its header's words or, where those are few or vary, by all that are kept."""
        of_header = self.word_keys[self.is_header[self.words["slot"]]]
        both = Signature(np.unique(of_header), FEWEST_HEADER_WORDS), Signature(np.unique(self.word_keys), FEWEST_WORDS)
        return [each for each in both if count_words(each.keys) >= each.fewest]

    def slots_at(self, bands: Indices, columns: Coordinates) -> Indices:
        """Give the slot, or NONE, of each band in each column. The two broadcast, and a band may be NONE."""
        positions = self.columns.searchsorted(columns)
        is_known = np.append(self.columns, np.int32(NONE))[positions] == columns
        return self._slot_grid[bands, np.where(is_known, positions, NONE)]

    def field(self, name: str, slots: Indices, otherwise: int = 0) -> NDArray[np.int32]:
        """Give a field of these slots, and `otherwise` for NONE."""
        return np.append(self.slots[name], np.int32(otherwise))[slots]

    def is_sound(self) -> bool:
        """Tell whether every position points at something, as those of a damaged file may not."""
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
            and bands * len(self.columns) <= MAX_PLACES
        )

    @cached_property
    def _slot_grid(self) -> Indices:
        grid = np.full((len(self.bands) + 1, len(self.columns) + 1), NONE, np.intp)
        grid[self.slots["band"], self.columns.searchsorted(self.slots["column"])] = np.arange(len(self.slots))
        return grid


def count_words(keys: Keys) -> int:
    """Count a word once, in however many columns it stands."""
    return len(np.unique(keys.astype(np.int32)))
