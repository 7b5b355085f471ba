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
_JUMP_AMONG_RECORDS = 0.01  # more, so that a block too many is made up for between blocks, and not within one
_SAME_WORDING = 0.5  # the share of a band's words by which a row is known
_RUN_ENDS = 6  # rows at each end of a run of like rows that are aligned one by one
_MAX_STEPS = 20_000


def align(template: Template, likeness: Likeness) -> Indices:
    """Give the band of each non-empty row of the sheet, or NONE for a row that has none."""
    is_records, has_rival = template.bands["is_records"] > 0, template.bands["rival"] != NONE
    is_worded = likeness.word_shares >= _SAME_WORDING
    is_no_record = ~is_records[:, None] & ~likeness.fits[is_records].any(axis=0)
    may_match = likeness.fits | (is_worded & is_no_record)
    may_match &= is_worded | ~has_rival[:, None]
    gains = np.where(is_records, _RECORD_GAIN, _ROW_GAIN)[:, None] + _WORDS_GAIN * likeness.word_shares
    gains = np.where(may_match, gains, -np.inf).T

    # Patterns with equal gains count as one, so that more rows form a run, whose middle need not be aligned.
    firsts: dict[bytes, int] = {}
    first_equal = np.array([firsts.setdefault(row.tobytes(), pattern) for pattern, row in enumerate(gains)])
    patterns = first_equal[likeness.pattern_of]
    is_step = _near_a_change(patterns)
    if np.count_nonzero(is_step) > _MAX_STEPS:
        return np.full(len(patterns), NONE)
    bands = _best_path(gains, patterns[is_step], is_records)[np.cumsum(is_step) - 1]
    bands[~is_step & ~is_records[bands]] = NONE
    is_sure = is_worded[bands, likeness.pattern_of] | _is_in_sequence(template, bands)
    return np.where(is_sure, bands, NONE)


def _near_a_change(patterns: Indices) -> NDArray[np.bool_]:
    """Tell for each row whether it is near the start or the end of its run of one pattern."""
    edges = np.flatnonzero(np.diff(patterns, prepend=NONE, append=NONE))
    lengths, rows = np.diff(edges), np.arange(len(patterns))
    from_start = rows - np.repeat(edges[:-1], lengths)
    from_end = np.repeat(edges[1:], lengths) - rows - 1
    is_near: NDArray[np.bool_] = np.minimum(from_start, from_end) < _RUN_ENDS
    return is_near


def _best_path(gains: NDArray[np.float64], patterns: Indices, is_records: NDArray[np.bool_]) -> Indices:
    """Give the band of each row on the path with the highest total gain. `gains` has the shape (patterns, bands).

    A state is the band that matched last, counted from 1. State 0 is the top of the sheet.
    """
    entering = np.pad(gains, ((0, 0), (1, 0)), constant_values=-np.inf)
    staying = np.where(np.append(False, is_records), np.maximum(entering, 0), 0)
    totals = np.full((len(patterns) + 1, entering.shape[1]), -np.inf)
    totals[0, 0] = 0
    costs = _JUMP_COST + _JUMP_AMONG_RECORDS * np.append(is_records, False)  # of a jump to each band, and to the end
    for step, pattern in enumerate(patterns.tolist()):
        before, after = totals[step], totals[step + 1]
        np.maximum(before[:-1], before.max() - costs[:-1], out=after[1:])
        np.maximum(after + entering[pattern], before + staying[pattern], out=after)

    def came_from(scores: NDArray[np.float64], neighbour: int) -> int:
        return neighbour if scores[neighbour] >= scores.max() - costs[neighbour] else int(scores.argmax())

    path, state = np.full(len(patterns), NONE), came_from(totals[-1], len(is_records))
    for step, pattern in reversed(list(enumerate(patterns.tolist()))):
        has_stayed = totals[step + 1, state] == totals[step, state] + staying[pattern, state]
        if not has_stayed or staying[pattern, state]:
            path[step] = state - 1
        if not has_stayed:
            state = came_from(totals[step], state - 1)
    return path


def _is_in_sequence(template: Template, bands: Indices) -> NDArray[np.bool_]:
    """Tell for each row whether the bands around it vouch for its own, as they must if it lacks the band's words.

    That takes the bands on both sides. Among records one side is enough, since sections vary.
    """
    n_bands, slots = len(template.bands), template.slots
    follows = np.append(bands[0] == 0, (bands[:-1] == bands[1:] - 1) & (bands[:-1] != NONE))
    precedes = np.append(bands[1:], n_bands) == bands + 1
    in_table = np.bincount(slots["band"], template.role_set.in_tables[slots["role"]], n_bands) > 0
    is_record = (bands != NONE) & (template.bands["is_records"][bands] > 0)
    among_records = np.logical_or.accumulate(is_record) & np.logical_or.accumulate(is_record[::-1])[::-1]
    needs_one_side = in_table[bands] | among_records
    is_in_sequence: NDArray[np.bool_] = np.where(needs_one_side, follows | precedes, follows & precedes)
    # A header comes again only with its words.
    is_in_sequence &= follows | ~(template.has_header[bands] & among_records)
    steps = np.diff(bands[bands != NONE])
    goes_on = (steps == 0) | (steps == 1)
    has_neighbour = np.append(False, goes_on) | np.append(goes_on, False)
    is_in_sequence[bands != NONE] |= is_record[bands != NONE] & has_neighbour
    return is_in_sequence
