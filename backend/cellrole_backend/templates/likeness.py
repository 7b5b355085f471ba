"""Compares each row of a sheet with each band of a template."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.templates.marks import NO_COLUMN, Mask, SheetMarks, concatenated_ranges, keys_of
from cellrole_backend.templates.template import Template
from cellrole_converters.sheet import Indices

_RECORD_SHARE = 0.7  # of a record's cells must be of a kind that the band has in their column
_SHORTEST_RECORD = 0.5  # as a share of the band's shortest row
_ROW_OVERLAP = 0.6  # Dice's coefficient of the cells of any other row and its band
_MAX_COMPARISONS = 20_000_000  # bands times cells


class Likeness(NamedTuple):
    """How well the rows fit the bands. Rows that the template cannot tell apart have the same pattern."""

    pattern_of: Indices  # for each non-empty row
    fits: Mask  # (bands, patterns): by the cells' columns and kinds
    word_shares: NDArray[np.float64]  # (bands, patterns): how much of the band's wording the row has


def compare_rows(template: Template, marks: SheetMarks) -> Likeness | None:
    """Compare every pattern of row with every band. Give None if the sheet is too large and varied for that."""
    pattern_of, examples = _row_patterns(marks, np.isin(marks.keys, template.word_keys))
    sizes, bands = marks.sizes[examples], template.bands[:, None]
    if len(bands) * sizes.sum() > _MAX_COMPARISONS:
        return None
    starts = np.cumsum(sizes) - sizes
    cells = concatenated_ranges(marks.starts[examples], sizes)
    slots = template.slots_at(np.arange(len(bands))[:, None], marks.columns[cells])

    def count(chosen: Mask) -> Indices:
        return np.add.reduceat(chosen, starts, axis=1, dtype=np.intp)

    is_alike = template.field("kinds", slots) & marks.kinds[cells] > 0
    alike = count(is_alike)
    has_accents = marks.accents[examples] == bands["accents"]
    as_record = (
        (alike >= _RECORD_SHARE * sizes)
        & (sizes >= _SHORTEST_RECORD * bands["fewest_cells"])
        & (marks.has_values[examples] >= bands["has_values"])
        & has_accents
    )
    mean_sizes = (sizes + bands["fewest_cells"]) / 2
    as_row = alike >= _ROW_OVERLAP * mean_sizes
    fits = np.where(bands["is_records"], as_record, as_row)
    fits &= (template.field("leads", slots[:, starts]) > 0) | (marks.columns[cells[starts]] == NO_COLUMN)

    # A row that can be a record is a total or a heading only if it is also set apart like one.
    is_header = template.has_header[:, None]
    can_be_record = fits[template.bands["is_records"] > 0].any(axis=0)
    fits &= ~can_be_record | is_header | has_accents

    worded = np.bincount(template.slots["band"][np.unique(template.words["slot"])], minlength=len(bands))
    shared = count(has_its_word(template, slots, marks.words[cells]))
    return Likeness(pattern_of, fits, shared / np.maximum(worded, 1)[:, None])


def has_its_word(template: Template, slots: Indices, words: NDArray[np.int32]) -> Mask:
    """Tell for each cell whether the template has the cell's word in the cell's slot."""
    known = keys_of(template.words["slot"], template.words["word"])
    return np.isin(keys_of(slots, words), known)


def _row_patterns(marks: SheetMarks, is_known: Mask) -> tuple[Indices, Indices]:
    """Give the number of each row's pattern, and one row of each pattern."""
    # Each cell's word, column and kind are packed into one number. A word that the template lacks counts as none.
    described = np.where(is_known, marks.words, 0).astype(np.int64) << 24 | marks.columns << 3 | marks.kinds
    # The multiplier is splitmix64's. Mixed like this, the sums of different rows differ.
    mixed = described.astype(np.uint64)
    for _ in range(2):
        mixed *= np.uint64(0xBF58476D1CE4E5B9)
        mixed ^= mixed >> np.uint64(31)
    sums = np.add.reduceat(mixed, marks.starts) + marks.accents.astype(np.uint64)
    _, examples, pattern_of = np.unique(sums, return_index=True, return_inverse=True)
    return pattern_of, examples
