"""Makes the template of a labelled sheet."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.templates.likeness import compare_rows
from cellrole_backend.templates.marks import NO_WORD, Mask, SheetMarks
from cellrole_backend.templates.matching import match
from cellrole_backend.templates.template import BAND, CONFIRMED, CORRECTED, MAX_BANDS, NONE, SLOT, SLOT_WORD, Template
from cellrole_converters.ranges import MAX_COLUMNS, Box
from cellrole_converters.roles import DATA, HEADER, MAX_ROLES, UNLABELLED, CellRoles, RoleSet
from cellrole_converters.sheet import Indices, Sheet

_TELLING_HEADER = 3  # different words; with fewer, a layout is also known by its row labels
_KEPT_LABELS = 30  # of each run of records


def draft_template(
    name: str,
    sheet_hash: str,
    sheet: Sheet,
    role_set: RoleSet,
    roles: CellRoles,
    is_given: Mask,
    is_corrected: Mask,
    boxes: Sequence[Box],
) -> Template | None:
    """Make a sheet's template. Give None if it has too few words to know it by, or too many bands.

    Every cell needs a role in `roles`. `is_given` tells which of those a person gave, and only they are carried.
    `is_corrected` tells which of them the model had wrong.
    """
    marks, bases = SheetMarks.of(sheet), role_set.to_base(roles)
    box_of = np.full(len(sheet), NONE)
    for number, cells in enumerate(cells for cells in map(sheet.cells_in, boxes) if len(cells)):
        box_of[cells] = number
    is_record = np.logical_or.reduceat(bases == DATA, marks.starts)
    first_rows = _band_starts(marks, is_record, (box_of + 1) * MAX_ROLES + roles)
    heights = np.diff(first_rows, append=len(is_record))
    band_of = np.repeat(np.arange(len(first_rows)), heights)[marks.row_of]

    bands = _bands(marks, is_record, first_rows)
    _, examples, slot_of = np.unique(band_of * MAX_COLUMNS + sheet.columns, return_index=True, return_inverse=True)
    slots = np.zeros(len(examples), SLOT)
    for field, values in (("band", band_of), ("column", sheet.columns), ("role", roles), ("box", box_of)):
        slots[field] = values[examples]
    np.bitwise_or.at(slots["kinds"], slot_of, marks.kinds)
    slots["leads"][slot_of[marks.starts]] = True
    slots["is_given"][slot_of[is_given]] = CONFIRMED
    slots["is_given"][slot_of[is_corrected]] = CORRECTED

    template = Template(name, sheet_hash, role_set, bands, slots, np.zeros(0, SLOT_WORD))
    if not template.is_sound() or not (likeness := compare_rows(template, marks)):
        return None
    bands["rival"] = _rivals(template, likeness.fits[:, likeness.pattern_of[first_rows]], heights)

    is_kept = _cells_with_kept_words(marks, bases, bands, first_rows, band_of)
    words = np.zeros(np.count_nonzero(is_kept), SLOT_WORD)
    words["slot"], words["word"] = slot_of[is_kept], marks.words[is_kept]
    template = replace(template, words=np.unique(words))
    if not template.signatures or not (found := match(template, marks)):
        return None
    # What would be carried wrongly to this very sheet is not carried at all.
    carried = found.roles(role_set)
    slots["is_given"][found.slots[(carried != UNLABELLED) & (carried != roles)]] = False
    if (template.field("box", found.slots, NONE) != box_of)[found.slots != NONE].any():
        slots["box"] = NONE
    return template


def _bands(marks: SheetMarks, is_record: Mask, first_rows: Indices) -> NDArray[Any]:
    """Describe the bands that begin at these rows. None has a rival yet."""
    bands = np.zeros(len(first_rows), BAND)
    bands["is_records"] = is_record[first_rows]
    bands["accents"] = marks.accents[first_rows]
    bands["fewest_cells"] = np.minimum.reduceat(marks.sizes, first_rows)
    bands["has_values"] = np.logical_and.reduceat(marks.has_values, first_rows)
    bands["has_gaps"] = np.add.reduceat(marks.follows_gap, first_rows) > marks.follows_gap[first_rows]
    bands["rival"] = NONE
    return bands


def _cells_with_kept_words(
    marks: SheetMarks, bases: CellRoles, bands: NDArray[Any], first_rows: Indices, band_of: Indices
) -> Mask:
    """Of records, no more words are kept than it takes to know the layout and to tell its bands apart."""
    heights = np.diff(first_rows, append=len(marks.starts))
    has_word = marks.words != NO_WORD
    is_kept: Mask = has_word & (heights[band_of] == 1) & (bases != DATA)
    is_kept &= (bases == HEADER) | ~np.isin(marks.keys, marks.keys[bases == DATA])  # these would tell nothing apart
    header_is_telling = len(np.unique(marks.words[is_kept & (bases == HEADER)])) >= _TELLING_HEADER

    worded = np.flatnonzero(has_word)
    row_labels = worded[np.unique(marks.row_of[worded], return_index=True)[1]]  # the first word of each row
    their_bands = bands[band_of[row_labels]]
    is_near_top = marks.row_of[row_labels] - first_rows[band_of[row_labels]] < _KEPT_LABELS
    is_needed = (their_bands["rival"] != NONE) | (not header_is_telling)
    is_kept[row_labels[(their_bands["is_records"] > 0) & is_near_top & is_needed]] = True
    return is_kept


def _band_starts(marks: SheetMarks, is_record: Mask, meanings: NDArray[Any]) -> Indices:
    """Give each band's first row. Records go on while they have one accent, and each column keeps its meaning."""
    by_column = np.argsort(marks.columns, kind="stable")
    changes = (np.diff(marks.columns[by_column]) == 0) & (np.diff(meanings[by_column]) != 0)
    last_unlike = np.full(len(is_record), NONE)  # the nearest row above in which one of its columns meant otherwise
    np.maximum.at(last_unlike, marks.row_of[by_column[1:][changes]], marks.row_of[by_column[:-1][changes]])
    must_start = np.append(True, ~is_record[1:] | ~is_record[:-1] | (np.diff(marks.accents) != 0))
    starts: list[int] = []
    for row in np.flatnonzero(must_start | (last_unlike != NONE)).tolist():
        if must_start[row] or last_unlike[row] >= starts[-1]:
            starts.append(row)
        if len(starts) > MAX_BANDS:
            break
    return np.array(starts)


def _rivals(template: Template, fits: Mask, heights: Indices) -> Indices:
    """Find the bands that would pass for the records beside them. `fits` compares each band with each's first row."""
    slots, is_records = template.slots, template.bands["is_records"] > 0
    runs, rivals = np.flatnonzero(is_records), np.full(len(heights), NONE)
    for band in np.flatnonzero(fits[runs].any(axis=0)).tolist():
        own = slots["band"] == band
        if template.is_header[own].all() and not (band and is_records[band - 1]):
            continue  # a header is known by standing above the records
        for run in (*runs[runs > band][:1], *runs[runs < band][-1:]):
            theirs = template.field("role", template.slots_at(run, slots["column"][own]), NONE)
            is_lesser = not is_records[band] or (heights[band], run) < (heights[run], band)
            if fits[run, band] and is_lesser and ((theirs != NONE) & (theirs != slots["role"][own])).any():
                rivals[band] = run
    return rivals
