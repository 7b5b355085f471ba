"""Other sheets that a labelled one might have been: restyled, cut down, spaced differently, or joined with another."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from cellrole_backend.learning.edges import NO_TABLE
from cellrole_backend.learning.rearranging import cropped, overlaid, shifted, with_blank_rows, without
from cellrole_backend.learning.truth import Truth
from cellrole_converters.features.grid import Grid, position_in_run, run_starts
from cellrole_converters.ranges import MAX_COLUMNS, Box
from cellrole_converters.roles import DATA, DERIVED, GROUP_HEADER, HEADER, NOTE, OTHER, TITLE
from cellrole_converters.sheet import CELL_ARRAYS, Coordinates, Indices, Sheet, Style

_JOINED_SHARE, _SIDE_BY_SIDE_SHARE = 0.3, 0.5
_GAPS = (1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 6, 12)  # between joined sheets
_BARE_SHARE = 0.5  # of the sheets that are joined, which bring one table and nothing else
_COPY_SHARE = 0.15  # of the sheets that are put beside another, which are variants of that one
_SURROUNDED_SHARE, _SWAPPED_SHARE = 0.5, 0.8
_MOST_JOINED_CELLS = 2_000
_FEWEST_RECORDS = 3
_UNCOPIED_SHARE = 0.7  # of the sheets that lose their merges, in which a merged cell's text stands only once
_MOST_COPIES = 20  # of a merged cell's text
_GAP_REACH = 1000  # rows or columns, past which blank ones are left alone
_GAPS_BETWEEN_ROLES = 0.7  # the share of sheets whose new blank rows go where the role changes
_WIDE_ROW = 0.5  # a row with more than this share of the longest row's cells

Changes: TypeAlias = Sequence[tuple[Callable[[Truth, Generator], Truth], float]]  # each with its chance


def variant_of(truth: Truth, others: Sequence[Truth], random: Generator) -> Truth:
    """Make a random variant whose labels still hold. It may take in some of the `others`."""
    variant = _changed(truth, _CHANGES, random)
    donor = others[int(random.integers(len(others)))]
    if _has_table(variant) and _has_table(donor) and random.random() < _SURROUNDED_SHARE:
        variant = _with_surroundings(variant, _styled_like(donor, variant, random), random)
    while truth.has_boxes and len(variant.sheet) < _MOST_JOINED_CELLS and random.random() < _JOINED_SHARE:
        is_beside = random.random() < _SIDE_BY_SIDE_SHARE
        other = truth if is_beside and random.random() < _COPY_SHARE else others[int(random.integers(len(others)))]
        if other.has_boxes:
            if _has_table(other) and random.random() < _BARE_SHARE:
                other = _changed(_one_table(other, random), _REDUCTIONS, random)
            other = _styled_like(_changed(other, _CHANGES, random), variant, random)
            pair = (variant, other) if random.random() < 0.5 else (other, variant)
            variant = _joined(*pair, is_beside, random)
    return variant


def lookalike_of(truth: Truth, random: Generator) -> Truth:
    """Make a random variant that the same program might have written: shorter, narrower or with more empty cells."""
    return _changed(truth, _OF_ONE_LAYOUT, random)


def _has_table(truth: Truth) -> bool:
    return bool((truth.table_of != NO_TABLE).any())


def _has_several_tables(truth: Truth) -> bool:
    return len(np.unique(truth.table_of[truth.table_of != NO_TABLE])) > 1


def _styled_like(truth: Truth, model: Truth, random: Generator) -> Truth:
    return truth if model.sheet.style_ids.any() else _unstyled(truth, random)


def _changed(truth: Truth, changes: Changes, random: Generator) -> Truth:
    for change, chance in changes:
        if random.random() < chance and len((changed := change(truth, random)).sheet):
            truth = changed
    return truth


def _unstyled(truth: Truth, random: Generator) -> Truth:
    """Strip the sheet to what a CSV file holds, which sometimes repeats a merged cell's text."""
    sheet = truth.sheet
    blank = {name: np.zeros_like(getattr(sheet, name)) for name in ("flags", "style_ids")}
    blank |= {name: getattr(sheet, name)[:0] for name in ("merges", "references", "blanks", "declarations")}
    plain = replace(sheet, styles=(Style(),), **blank)
    if not len(sheet.merges) or random.random() < _UNCOPIED_SHARE:
        return replace(truth, sheet=plain)
    copied = np.repeat(np.arange(len(sheet)), np.minimum(Grid.of(sheet).widths, _MOST_COPIES))
    columns = sheet.columns[copied] + position_in_run(run_starts(copied))[0].astype(np.int32)
    arrays: dict[str, Any] = {name: getattr(plain, name)[copied] for name in CELL_ARRAYS} | {"columns": columns}
    return truth.part(copied, replace(plain, **arrays))


def _where_all(positions: Coordinates, marked: NDArray[np.bool_]) -> Coordinates:
    """Give the rows, or the columns, in which every cell is marked."""
    return np.setdiff1d(positions[marked], positions[~marked])


def _has_total(truth: Truth, positions: Coordinates) -> bool:
    """Tell whether a row, or a column, is mostly derived. Deleting its parts would make that label false."""
    return bool((np.bincount(positions, (truth.roles == DERIVED) * 1.0 - (truth.roles == DATA)) > 0).any())


def _fewer_records(truth: Truth, random: Generator) -> Truth:
    if _has_total(truth, truth.sheet.rows) or (truth.roles == GROUP_HEADER).any():
        return truth
    rows = _where_all(truth.sheet.rows, (truth.roles == DATA) | (truth.roles == DERIVED))
    rows = rows[position_in_run(run_starts(rows - np.arange(len(rows))))[0] >= _FEWEST_RECORDS]
    return without(truth, rows=rows[random.random(len(rows)) < random.uniform(0.3, 1.2)])


def _fewer_columns(truth: Truth, random: Generator) -> Truth:
    """Titles and spanning names stand over few of their columns, so only columns without them go."""
    sheet, grid = truth.sheet, Grid.of(truth.sheet)
    if _has_total(truth, sheet.columns) or _has_several_tables(truth):
        return truth
    counts = np.diff(grid.row_starts, append=len(sheet))[grid.row_of]
    columns = _where_all(sheet.columns, (counts > _WIDE_ROW * counts.max()) & ~run_starts(sheet.rows))[1:]
    return without(truth, columns=columns[random.random(len(columns)) < random.uniform(0.2, 0.9)])


def _sparser(truth: Truth, random: Generator) -> Truth:
    if (truth.roles == DERIVED).any():
        return truth
    is_kept = random.random(len(truth.sheet)) < random.uniform(0.3, 0.9)
    return truth.part(np.flatnonzero((truth.roles != DATA) | run_starts(truth.sheet.rows) | is_kept))


def _emptier(truth: Truth, random: Generator) -> Truth:
    """Some records keep nothing but their first cell."""
    sheet = truth.sheet
    if np.isin(truth.roles, (DERIVED, GROUP_HEADER)).any():
        return truth
    rows = _where_all(sheet.rows, truth.roles == DATA)
    is_emptied = np.isin(sheet.rows, rows[random.random(len(rows)) < random.uniform(0.05, 0.3)])
    return truth.part(np.flatnonzero(~is_emptied | run_starts(sheet.rows)))


def _fewer_captions(truth: Truth, random: Generator) -> Truth:
    rows = _where_all(truth.sheet.rows, np.isin(truth.roles, (TITLE, NOTE, OTHER)))
    return without(truth, rows=rows[random.random(len(rows)) < random.uniform(0.3, 1.3)])


def _fewer_gaps(truth: Truth, random: Generator) -> Truth:
    sheet = truth.sheet
    rows, columns = (np.setdiff1d(np.arange(min(used.max(), _GAP_REACH)), used) for used in (sheet.rows, sheet.columns))
    if _has_several_tables(truth):  # the last blank between two tables may be all that parts them
        rows, columns = (blank[1:][np.diff(blank) == 1] for blank in (rows, columns))
    share = random.uniform(0.3, 1.3)
    return without(truth, *(blank[random.random(len(blank)) < share].astype(np.int32) for blank in (rows, columns)))


def _more_gaps(truth: Truth, random: Generator) -> Truth:
    """Blank rows go where the role changes, or anywhere."""
    sheet = truth.sheet
    changes = sheet.rows[run_starts(sheet.rows) & run_starts(truth.roles)]
    rows = random.choice(changes if random.random() < _GAPS_BETWEEN_ROLES else sheet.rows, random.integers(1, 4))
    return with_blank_rows(truth, np.sort(rows))


def _header_again(truth: Truth, random: Generator) -> Truth:
    """Say a plain list's header again here and there, as pasted exports do."""
    if not _is_plain_list(truth) or (truth.table_of == NO_TABLE).any() or len(truth.sheet.merges):
        return truth
    rows = np.unique(truth.sheet.rows)
    header = cropped(truth, Box(int(rows[0]), 0, int(rows[0]) + 1, MAX_COLUMNS))
    header = replace(header, sheet=replace(header.sheet, declarations=()))
    for row in np.unique(random.choice(rows[2:], random.integers(1, 5)))[::-1].tolist():
        gap = int(random.random() < _GAPS_BETWEEN_ROLES / 2)
        spaced = with_blank_rows(truth, np.full(1 + gap, row, np.int32))
        truth = overlaid(spaced, shifted(header, row + gap - int(rows[0]), 0))
    return replace(truth, table_of=np.zeros_like(truth.table_of))


def _one_table(truth: Truth, random: Generator) -> Truth:
    boxes = truth.boxes
    return cropped(truth, boxes[int(random.integers(len(boxes)))])


def _is_plain_list(truth: Truth) -> bool:
    """Tell whether the sheet's one table has a single row of names, and enough records, and nothing else."""
    if not _has_table(truth) or _has_several_tables(truth):
        return False
    roles, rows = truth.roles[truth.table_of != NO_TABLE], truth.sheet.rows[truth.table_of != NO_TABLE]
    return bool((roles == np.where(rows == rows[0], HEADER, DATA)).all() and len(np.unique(rows)) > _FEWEST_RECORDS)


def _one_column(truth: Truth, random: Generator) -> Truth:
    if not _is_plain_list(truth):
        return truth
    columns, in_table = truth.sheet.columns, truth.table_of != NO_TABLE
    kept = random.choice(columns[in_table & (truth.roles == HEADER)])
    is_kept = ~in_table | (columns == kept)
    return truth.part(np.flatnonzero(is_kept)) if (is_kept & in_table).sum() > _FEWEST_RECORDS else truth


def _only_header(truth: Truth, random: Generator) -> Truth:
    has_names = _is_plain_list(truth) and (truth.roles == HEADER).sum() > 1
    return truth.part(np.flatnonzero(truth.roles != DATA)) if has_names else truth


def _headerless(truth: Truth, random: Generator) -> Truth:
    if not _is_plain_list(truth):
        return truth
    truth = truth.part(np.flatnonzero(truth.roles != HEADER))
    return replace(truth, sheet=replace(truth.sheet, declarations=()))


def _joined(first: Truth, second: Truth, is_beside: bool, random: Generator) -> Truth:
    """Put the second sheet below the first, or to its right."""
    one, two = (each.sheet.box_around(np.arange(len(each.sheet))) for each in (first, second))
    first, second = (cropped(each, box) for each, box in ((first, one), (second, two)))
    gap, offset = int(random.choice(_GAPS)), int(random.choice((0, 0, 0, 0, 1, 2, 4)))
    top, left = (one.top + offset, one.right + gap) if is_beside else (one.bottom + gap, one.left + offset)
    return overlaid(first, shifted(second, top - two.top, left - two.left))


def _with_surroundings(truth: Truth, donor: Truth, random: Generator) -> Truth:
    """Swap what lies above the tables, below them or to their right for what lies there on another sheet."""
    own, theirs = (each.sheet.box_around(np.flatnonzero(each.table_of != NO_TABLE)) for each in (truth, donor))
    room = max(donor.sheet.rows[-1], donor.sheet.columns.max())
    truth, own = shifted(truth, room, room), Box(*(side + room for side in own))
    donor = replace(donor, sheet=replace(donor.sheet, blanks=donor.sheet.blanks[:0], declarations=()))
    down, across = own.top - theirs.top, own.left - theirs.left
    shifts = (down, across), (own.bottom - theirs.bottom, across), (down, own.right - theirs.right)
    for side, shift in enumerate(shifts):
        given = shifted(donor.part(np.flatnonzero(_sides(donor.sheet, theirs) == side)), *shift)
        given = given.part(np.flatnonzero(_sides(given.sheet, own) == side))
        if len(given.sheet) and random.random() < _SWAPPED_SHARE:
            given = cropped(given, given.sheet.box_around(np.arange(len(given.sheet))))
            truth = overlaid(truth.part(np.flatnonzero(_sides(truth.sheet, own) != side)), given)
    return truth


def _sides(sheet: Sheet, box: Box) -> Indices:
    """Give 0 for the cells above the box, 1 for those below it, 2 for those to its right, and 3 for the rest."""
    return np.select([sheet.rows < box.top, sheet.rows >= box.bottom, sheet.columns >= box.right], range(3), 3)


_OF_ONE_LAYOUT: Changes = ((_fewer_records, 0.5), (_fewer_columns, 0.5), (_sparser, 0.2), (_emptier, 0.15))
_REDUCTIONS: Changes = ((_one_column, 0.25), (_only_header, 0.12), (_headerless, 0.1))
_CHANGES: Changes = (
    (_unstyled, 0.3),
    *_OF_ONE_LAYOUT,
    *((reduction, chance / 4) for reduction, chance in _REDUCTIONS),
    (_fewer_captions, 0.4),
    (_header_again, 0.05),
    (_fewer_gaps, 0.3),
    (_more_gaps, 0.2),
)
