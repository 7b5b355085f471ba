"""How like each band of a template a sheet's rows are."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.templates.marks import Marks, Mask
from cellrole_backend.templates.template import Template
from cellrole_converters.sheet import Indices

_RECORD_SHARE = 0.7  # of a record's cells must be of a kind that the band has in their column
_SHORTEST_RECORD = 0.5  # as a share of the band's shortest row
_ROW_OVERLAP = 0.6  # Dice's coefficient of the cells of any other row and its band
_MAX_COMPARISONS = 20_000_000  # bands times cells


class Likeness(NamedTuple):
    """Rows that a template cannot tell apart are of one sort."""

    sort_of: Indices  # for each non-empty row
    fits: Mask  # (bands, sorts): by the cells' columns and kinds
    word_shares: NDArray[np.float64]  # (bands, sorts): how much of the band's wording the row has


def compare_rows(template: Template, marks: Marks) -> Likeness | None:
    """Give None if the sheet is too large and varied to compare."""
    sort_of, examples = _sorts(marks, np.isin(marks.keys, template.word_keys))
    sizes, bands = marks.sizes[examples], template.bands[:, None]
    if len(bands) * sizes.sum() > _MAX_COMPARISONS:
        return None
    starts = np.cumsum(sizes) - sizes
    cells = np.repeat(marks.starts[examples] - starts, sizes) + np.arange(sizes.sum())
    slots = template.slots_at(np.arange(len(bands))[:, None], marks.columns[cells])

    def count(chosen: Mask) -> Indices:
        return np.add.reduceat(chosen, starts, axis=1, dtype=np.intp)

    is_alike = template.field("kinds", slots) & marks.kinds[cells] > 0
    alike = count(is_alike)
    as_record = (
        (alike >= _RECORD_SHARE * sizes)
        & (sizes >= _SHORTEST_RECORD * bands["fewest_cells"])
        & (marks.has_values[examples] >= bands["has_values"])
        & (marks.accents[examples] == bands["accents"])
    )
    as_row = 2 * alike >= _ROW_OVERLAP * (sizes + bands["fewest_cells"])
    fits = np.where(bands["is_records"], as_record, as_row) & (template.field("leads", slots[:, starts]) > 0)

    # A row that can be a record is a total or a heading only if it is also set apart like one.
    is_header = template.has_header[:, None]
    fits &= (
        ~fits[template.bands["is_records"] > 0].any(axis=0) | is_header | (marks.accents[examples] == bands["accents"])
    )

    worded = np.bincount(template.slots["band"][np.unique(template.words["slot"])], minlength=len(bands))
    shared = count(has_its_word(template, slots, marks.words[cells]))
    return Likeness(sort_of, fits, shared / np.maximum(worded, 1)[:, None])


def has_its_word(template: Template, slots: Indices, words: NDArray[np.int32]) -> Mask:
    """Tell for each cell whether its slot knows its word."""
    known = template.words["slot"].astype(np.int64) << 32 | template.words["word"]
    return np.isin(slots.astype(np.int64) << 32 | words, known)


def _sorts(marks: Marks, is_known: Mask) -> tuple[Indices, Indices]:
    """Give each row's sort, and a row of each sort."""
    described = np.where(is_known, marks.words, 0).astype(np.int64) << 24 | marks.columns << 3 | marks.kinds
    # The multiplier is splitmix64's. Mixed like this, the sums of different rows differ.
    mixed = described.astype(np.uint64)
    for _ in range(2):
        mixed *= np.uint64(0xBF58476D1CE4E5B9)
        mixed ^= mixed >> np.uint64(31)
    sums = np.add.reduceat(mixed, marks.starts) + marks.accents.astype(np.uint64)
    _, examples, sort_of = np.unique(sums, return_index=True, return_inverse=True)
    return sort_of, examples
