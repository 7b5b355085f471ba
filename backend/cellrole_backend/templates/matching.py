"""Decides whether a sheet has a template's layout, and which of its labels then hold."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from cellrole_backend.templates.alignment import align
from cellrole_backend.templates.likeness import compare_rows, has_its_word
from cellrole_backend.templates.marks import Mask, SheetMarks
from cellrole_backend.templates.template import CORRECTED, NONE, Signature, Template, count_words
from cellrole_converters.roles import UNLABELLED, CellRoles, RoleSet
from cellrole_converters.sheet import Coordinates, Indices

WORD_SHARE = 0.7  # of a signature's words must stand in their columns
_FITTING_SHARE = 0.7  # of the sheet's rows must have a band, and of its cells a slot
_CLOSE_WORD_SHARE = 0.5  # of all the template's words; with fewer, the strict share holds
_STRICT_SHARE = 0.95
_BAND_SHARE = 0.5  # of the template's bands, and of its header rows, must have their like in the sheet


@dataclass(frozen=True, eq=False)
class TemplateMatch:
    """A sheet whose rows are aligned with the bands of a template."""

    template: Template
    marks: SheetMarks
    bands: Indices  # for each non-empty row, or NONE

    @cached_property
    def slots(self) -> Indices:
        """For each cell, its slot or NONE."""
        return self.template.slots_at(self.bands[self.marks.row_of], self.marks.columns)

    @cached_property
    def has_word(self) -> Mask:
        """For each cell, whether it has a word that the template has in its slot."""
        return has_its_word(self.template, self.slots, self.marks.words)

    @property
    def closeness(self) -> float:
        """The share of all the template's words that the sheet has in the same slots."""
        return float(np.isin(np.unique(self.template.word_keys), self.marks.keys[self.has_word]).mean())

    @property
    def is_convincing(self) -> bool:
        """Whether enough of the sheet's words, rows and cells fit for it to have the template's layout."""
        if not any(map(self._has_signature, self.template.signatures)):
            return False
        has_header = self.template.has_header
        if has_header.any() and self.is_found[has_header].mean() < _BAND_SHARE:
            return False
        fitting_share = min((self.bands != NONE).mean(), (self.slots != NONE).mean())
        if self.closeness < _CLOSE_WORD_SHARE:  # different reports can share a header, so all else must agree
            return bool(fitting_share >= _STRICT_SHARE and not len(self.changed_columns))
        return bool(fitting_share >= _FITTING_SHARE)

    @cached_property
    def changed_columns(self) -> Coordinates:
        """The columns whose header is not the template's. What stands below it may mean something else."""
        template, slots = self.template, self.slots
        is_name = template.is_header & template.has_header[template.slots["band"]]
        is_alike = template.field("kinds", slots) & self.marks.kinds > 0
        is_same = np.where(np.isin(slots, template.words["slot"]), self.has_word, is_alike)
        return np.unique(self.marks.columns[(slots != NONE) & is_name[slots] & ~is_same])

    def roles(self, role_set: RoleSet) -> CellRoles:
        """Give the roles that people gave the template's cells, for the cells that surely correspond to those."""
        template, slots = self.template, self.template.slots
        is_carried = slots["is_given"] > 0
        is_below_header = template.role_set.in_tables[slots["role"]] & ~template.is_header
        is_carried &= ~(is_below_header & np.isin(slots["column"], self.changed_columns))
        # A row that only its words tell from the records may be among them, under other words.
        rivals = np.where(self.is_found, NONE, template.bands["rival"])[slots["band"]]
        contested = template.slots_at(rivals, slots["column"])
        is_carried[contested[(contested != NONE) & (slots["role"][contested] != slots["role"])]] = False
        positions = [
            role_set.position(name if name in role_set.names else base)
            for name, base in zip(template.role_set.names, template.role_set.bases, strict=True)
        ]
        of_slots = np.where(is_carried, np.array(positions)[slots["role"]], UNLABELLED)
        return np.append(of_slots, UNLABELLED).astype(np.int8)[self.slots]

    @property
    def is_correction(self) -> Mask:
        """For each cell, whether the model had the template's cell wrong."""
        found: Mask = self.template.field("is_given", self.slots) == CORRECTED
        return found

    def without_other_tables(self, begins_table: Mask) -> Self:
        """Give up the records below each unknown row in which the model sees another table begin."""
        bands, rows = self.bands, np.arange(len(self.bands))
        is_single_row = (bands != NONE) & (self.template.bands["is_records"][bands] == 0)
        is_start = begins_table & (bands == NONE)
        last_start = np.maximum.accumulate(np.where(is_start, rows, NONE))
        last_single_row = np.maximum.accumulate(np.where(is_single_row, rows, NONE))
        return replace(self, bands=np.where(last_start > last_single_row, NONE, bands)) if is_start.any() else self

    @cached_property
    def is_found(self) -> Mask:
        """For each band, whether any row of the sheet belongs to it."""
        return np.isin(np.arange(len(self.template.bands)), self.bands)

    def _has_signature(self, signature: Signature) -> bool:
        shared = np.intersect1d(signature.keys, self.marks.keys[self.has_word])
        return len(shared) >= WORD_SHARE * len(signature.keys) and count_words(shared) >= signature.fewest


def match(template: Template, marks: SheetMarks) -> TemplateMatch | None:
    """Align a sheet with a template. Give None if the sheet does not have the template's layout."""
    marks = marks.on_columns(template.named_columns)
    if not (likeness := compare_rows(template, marks)):
        return None
    bands = align(template, likeness)
    # After a gap that the labelled records do not have, what looks like a record may be another table's header.
    rows = np.flatnonzero(bands != NONE)
    has_same_band = np.diff(bands[rows]) == 0
    is_after_gap = np.diff(np.cumsum(marks.follows_gap)[rows]) > 0
    resumed = rows[1:][has_same_band & is_after_gap]
    band = template.bands[bands[resumed]]
    bands[resumed[(band["is_records"] > 0) & (band["has_gaps"] == 0)]] = NONE
    found = TemplateMatch(template, marks, bands)
    could_be_found = found.is_found | likeness.fits.any(axis=1)  # like sections stand for one another
    return found if found.is_convincing and could_be_found.mean() >= _BAND_SHARE else None
