"""Finds the band of a template that each row of a sheet belongs to, by Viterbi's algorithm."""

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.templates.likeness import Likeness
from cellrole_backend.templates.template import NONE, Template
from cellrole_converters.sheet import Indices

# A row that matches nothing gains nothing. One jump pays for a row that fits, as when a section comes once more.
# A jump there and back pays only for a row that has the band's words.
_RECORD_GAIN = 1.0
_ROW_GAIN = 1.1
_WORDS_GAIN = 2.0
_JUMP_COST = 0.7
_SAME_WORDING = 0.5  # the share of a band's words by which a row is known
_RUN_ENDS = 6  # rows at each end of a run of like rows that are aligned one by one
_MAX_STEPS = 20_000


def align(template: Template, likeness: Likeness) -> Indices:
    """Give each non-empty row's band, or NONE."""
    is_records, has_rival = template.bands["is_records"] > 0, template.bands["rival"] != NONE
    is_worded = likeness.word_shares >= _SAME_WORDING
    is_no_record = ~is_records[:, None] & ~likeness.fits[is_records].any(axis=0)
    may_match = likeness.fits | (is_worded & is_no_record)
    may_match &= is_worded | ~has_rival[:, None]
    gains = np.where(is_records, _RECORD_GAIN, _ROW_GAIN)[:, None] + _WORDS_GAIN * likeness.word_shares
    gains = np.where(may_match, gains, -np.inf).T

    firsts: dict[bytes, int] = {}
    sorts = np.array([firsts.setdefault(each.tobytes(), sort) for sort, each in enumerate(gains)])[likeness.sort_of]
    is_step = _near_a_change(sorts)
    if np.count_nonzero(is_step) > _MAX_STEPS:
        return np.full(len(sorts), NONE)
    bands = _best_path(gains, sorts[is_step], is_records)[np.cumsum(is_step) - 1]
    bands[~is_step & ~is_records[bands]] = NONE
    is_sure = is_worded[bands, likeness.sort_of] | _is_in_its_place(template, bands)
    return np.where(is_sure, bands, NONE)


def _near_a_change(sorts: Indices) -> NDArray[np.bool_]:
    edges = np.flatnonzero(np.diff(sorts, prepend=NONE, append=NONE))
    lengths, rows = np.diff(edges), np.arange(len(sorts))
    distances: Indices = np.minimum(rows - np.repeat(edges[:-1], lengths), np.repeat(edges[1:], lengths) - rows - 1)
    is_near: NDArray[np.bool_] = distances < _RUN_ENDS
    return is_near


def _best_path(gains: NDArray[np.float64], sorts: Indices, is_records: NDArray[np.bool_]) -> Indices:
    """`gains` is (sorts, bands). A state is the band that matched last, counted from 1; 0 is the top of the sheet."""
    entering = np.pad(gains, ((0, 0), (1, 0)), constant_values=-np.inf)
    staying = np.where(np.append(False, is_records), np.maximum(entering, 0), 0)
    totals = np.full((len(sorts) + 1, entering.shape[1]), -np.inf)
    totals[0, 0] = 0
    for step, sort in enumerate(sorts.tolist()):
        before, after = totals[step], totals[step + 1]
        np.maximum(before[:-1], before.max() - _JUMP_COST, out=after[1:])
        np.maximum(after + entering[sort], before + staying[sort], out=after)

    def came_from(scores: NDArray[np.float64], neighbour: int) -> int:
        return neighbour if scores[neighbour] >= scores.max() - _JUMP_COST else int(scores.argmax())

    path, state = np.full(len(sorts), NONE), came_from(totals[-1], len(is_records))
    for step, sort in reversed(list(enumerate(sorts.tolist()))):
        has_stayed = totals[step + 1, state] == totals[step, state] + staying[sort, state]
        if not has_stayed or staying[sort, state]:
            path[step] = state - 1
        if not has_stayed:
            state = came_from(totals[step], state - 1)
    return path


def _is_in_its_place(template: Template, bands: Indices) -> NDArray[np.bool_]:
    """Without its words, a row is known by the bands on both sides. Among records one is enough, as sections vary."""
    count, slots = len(template.bands), template.slots
    follows = np.append(bands[0] == 0, (bands[:-1] == bands[1:] - 1) & (bands[:-1] != NONE))
    precedes = np.append(bands[1:], count) == bands + 1
    in_table = np.bincount(slots["band"], template.role_set.in_tables[slots["role"]], count) > 0
    is_record = (bands != NONE) & (template.bands["is_records"][bands] > 0)
    among_records = np.logical_or.accumulate(is_record) & np.logical_or.accumulate(is_record[::-1])[::-1]
    is_placed: NDArray[np.bool_] = np.where(in_table[bands] | among_records, follows | precedes, follows & precedes)
    is_placed &= follows | ~(template.has_header[bands] & among_records)  # a header comes again only with its words
    steps = np.diff(bands[bands != NONE])
    goes_on = (steps == 0) | (steps == 1)
    is_placed[bands != NONE] |= is_record[bands != NONE] & (np.append(False, goes_on) | np.append(goes_on, False))
    return is_placed
