"""Other sheets that a labelled one might have been: restyled, cut down, spaced differently, or joined with another."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from cellrole_backend.experiments.starter.truth import Truth
from cellrole_backend.learning.edges import NO_TABLE
from cellrole_converters.features.grid import Grid, position_in_run, run_starts
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DATA, DERIVED, GROUP_HEADER, NOTE, OTHER, TITLE
from cellrole_converters.sheet import CELL_ARRAYS, Coordinates, Indices, Sheet, Style
from cellrole_converters.tasks.excerpt import NOTHING, Omissions, excerpt

_JOINED_SHARE, _SIDE_BY_SIDE_SHARE = 0.18, 0.35
_SURROUNDED_SHARE, _SWAPPED_SHARE = 0.6, 0.8
_MOST_JOINED_CELLS = 600
_FEWEST_RECORDS = 3
_UNCOPIED_SHARE = 0.7  # of the sheets that lose their merges, in which a merged cell's text stands only once
_MOST_COPIES = 20  # of a merged cell's text
_GAP_REACH = 1000  # rows or columns, past which blank ones are left alone
_GAPS_BETWEEN_ROLES = 0.7  # the share of sheets whose new blank rows go where the role changes
_WIDE_ROW = 0.5  # a row with more than this share of the longest row's cells


def variant_of(truth: Truth, others: Sequence[Truth], random: Generator) -> Truth:
    """Make a random variant whose labels still hold. It may take in one of the `others`."""
    truth = _changed(truth, random)
    other = others[int(random.integers(len(others)))]
    if _has_table(truth) and random.random() < _SURROUNDED_SHARE:
        donor = others[int(random.integers(len(others)))]
        if _has_table(donor):
            truth = _with_surroundings(
                truth, donor if truth.sheet.style_ids.any() else _unstyled(donor, random), random
            )
    can_join = truth.has_boxes and other.has_boxes and max(len(truth.sheet), len(other.sheet)) < _MOST_JOINED_CELLS
    if can_join and random.random() < _JOINED_SHARE:
        return _joined(truth, _changed(other, random), random)
    return truth


def _has_table(truth: Truth) -> bool:
    return bool((truth.table_of != NO_TABLE).any())


def _changed(truth: Truth, random: Generator) -> Truth:
    for change, chance in _CHANGES:
        if random.random() < chance and len((changed := change(truth, random)).sheet):
            truth = changed
    return truth


def _unstyled(truth: Truth, random: Generator) -> Truth:
    """Strip the sheet to what a CSV file holds, which sometimes repeats a merged cell's text."""
    sheet = truth.sheet
    blank = {name: np.zeros_like(getattr(sheet, name)) for name in ("flags", "style_ids")}
    plain = replace(sheet, styles=(Style(),), merges=sheet.merges[:0], references=sheet.references[:0], **blank)
    if not len(sheet.merges) or random.random() < _UNCOPIED_SHARE:
        return replace(truth, sheet=plain)
    copied = np.repeat(np.arange(len(sheet)), np.minimum(Grid.of(sheet).widths, _MOST_COPIES))
    columns = sheet.columns[copied] + position_in_run(run_starts(copied))[0].astype(np.int32)
    arrays: dict[str, Any] = {name: getattr(plain, name)[copied] for name in CELL_ARRAYS} | {"columns": columns}
    return truth.part(copied, replace(plain, **arrays))


def _without(truth: Truth, rows: NDArray[np.int32] | None = None, columns: NDArray[np.int32] | None = None) -> Truth:
    """Delete rows or columns, so that those after them move up."""
    omissions = [
        NOTHING if deleted is None else Omissions.of([(at, at + 1) for at in deleted.tolist()])
        for deleted in (rows, columns)
    ]
    sheet, cells = excerpt(replace(truth.sheet, column_widths={}), *omissions)
    return truth.part(cells, sheet)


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
    return _without(truth, rows=rows[random.random(len(rows)) < random.uniform(0.3, 1.2)])


def _fewer_columns(truth: Truth, random: Generator) -> Truth:
    """Titles and spanning names stand over few of their columns, so only columns without them go."""
    sheet, grid = truth.sheet, Grid.of(truth.sheet)
    if _has_total(truth, sheet.columns) or truth.table_of.max() > 0:
        return truth
    counts = np.diff(grid.row_starts, append=len(sheet))[grid.row_of]
    columns = _where_all(sheet.columns, (counts > _WIDE_ROW * counts.max()) & ~run_starts(sheet.rows))[1:]
    return _without(truth, columns=columns[random.random(len(columns)) < random.uniform(0.2, 0.9)])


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
    return _without(truth, rows=rows[random.random(len(rows)) < random.uniform(0.3, 1.3)])


def _fewer_gaps(truth: Truth, random: Generator) -> Truth:
    sheet = truth.sheet
    rows, columns = (np.setdiff1d(np.arange(min(used.max(), _GAP_REACH)), used) for used in (sheet.rows, sheet.columns))
    if truth.table_of.max() > 0:  # the last blank between two tables may be all that parts them
        rows, columns = (blank[1:][np.diff(blank) == 1] for blank in (rows, columns))
    share = random.uniform(0.3, 1.3)
    return _without(truth, *(blank[random.random(len(blank)) < share].astype(np.int32) for blank in (rows, columns)))


def _more_gaps(truth: Truth, random: Generator) -> Truth:
    """Blank rows go where the role changes, or anywhere."""
    sheet = truth.sheet
    changes = sheet.rows[run_starts(sheet.rows) & run_starts(truth.roles)]
    rows = random.choice(changes if random.random() < _GAPS_BETWEEN_ROLES else sheet.rows, random.integers(1, 4))
    return replace(truth, sheet=_moved(sheet, np.sort(rows), rows[:0]))


def _moved(sheet: Sheet, blank_rows: Coordinates, blank_columns: Coordinates) -> Sheet:
    """Insert a blank before each of these rows and columns, which are ascending."""

    def moved(positions: Coordinates, blanks: Coordinates, is_end: bool = False) -> Coordinates:
        return (positions + blanks.searchsorted(positions, "left" if is_end else "right")).astype(np.int32)

    def boxes(corners: Coordinates) -> Coordinates:
        blanks = blank_rows, blank_columns
        return np.column_stack([moved(side, blanks[at % 2], at > 1) for at, side in enumerate(corners.T)])

    return replace(
        sheet,
        rows=moved(sheet.rows, blank_rows),
        columns=moved(sheet.columns, blank_columns),
        merges=boxes(sheet.merges),
        references=np.column_stack([sheet.references[:, 0], boxes(sheet.references[:, 1:])]),
    )


def _shifted(truth: Truth, down: int, across: int) -> Truth:
    sheet, step = truth.sheet, np.array([0, down, across, down, across], np.int32)
    positions = {"rows": sheet.rows + step[1], "columns": sheet.columns + step[2]}
    references = np.maximum(sheet.references + step, 0)
    return replace(
        truth, sheet=replace(sheet, merges=np.maximum(sheet.merges + step[1:], 0), references=references, **positions)
    )


def _joined(first: Truth, second: Truth, random: Generator) -> Truth:
    """Put the second sheet below the first, or to its right."""
    one, two = (each.sheet.box_around(np.arange(len(each.sheet))) for each in (first, second))
    gap = int(random.choice((1, 1, 2, 3)))
    if random.random() < _SIDE_BY_SIDE_SHARE:
        top, left = one.top + int(random.choice((0, 0, 1, 3))), one.right + gap
    else:
        top, left = one.bottom + gap, one.left
    return _overlaid(first, _shifted(second, top - two.top, left - two.left))


def _with_surroundings(truth: Truth, donor: Truth, random: Generator) -> Truth:
    """Swap what lies above the tables, below them or to their right for what lies there on another sheet."""
    own, theirs = (each.sheet.box_around(np.flatnonzero(each.table_of != NO_TABLE)) for each in (truth, donor))
    room = max(donor.sheet.rows[-1], donor.sheet.columns.max())
    truth, own = _shifted(truth, room, room), Box(*(side + room for side in own))
    down, across = own.top - theirs.top, own.left - theirs.left
    shifts = (down, across), (own.bottom - theirs.bottom, across), (down, own.right - theirs.right)
    for side, shift in enumerate(shifts):
        given = _shifted(donor.part(np.flatnonzero(_sides(donor.sheet, theirs) == side)), *shift)
        given = given.part(np.flatnonzero(_sides(given.sheet, own) == side))
        if len(given.sheet) and random.random() < _SWAPPED_SHARE:
            truth = _overlaid(truth.part(np.flatnonzero(_sides(truth.sheet, own) != side)), given)
    return truth


def _sides(sheet: Sheet, box: Box) -> Indices:
    """Give 0 for the cells above the box, 1 for those below it, 2 for those to its right, and 3 for the rest."""
    return np.select([sheet.rows < box.top, sheet.rows >= box.bottom, sheet.columns >= box.right], range(3), 3)


def _overlaid(first: Truth, second: Truth) -> Truth:
    """Make one sheet of two, which must not both have a cell at the same row and column."""
    one, two = first.sheet, replace(second.sheet, style_ids=second.sheet.style_ids + len(first.sheet.styles))
    arrays = {name: np.concatenate([getattr(one, name), getattr(two, name)]) for name in CELL_ARRAYS}
    order = np.lexsort((arrays["columns"], arrays["rows"]))
    references = np.concatenate([one.references, two.references])
    references[len(one.references) :, 0] += len(one)
    references[:, 0] = np.argsort(order)[references[:, 0]]
    sorted_arrays: dict[str, Any] = {name: array[order] for name, array in arrays.items()}
    sheet = replace(
        one,
        styles=one.styles + two.styles,
        merges=np.concatenate([one.merges, two.merges]),
        references=references,
        **sorted_arrays,
    )
    later_tables = np.where(second.table_of == NO_TABLE, NO_TABLE, second.table_of + first.table_of.max() + 1)
    pairs: Any = (first.roles, second.roles), (first.allowed, second.allowed), (first.table_of, later_tables)
    roles, allowed, table_of = (np.concatenate(pair)[order] for pair in pairs)
    return Truth(sheet, roles, allowed, table_of, has_boxes=True)


# Each change, with its chance.
_CHANGES: tuple[tuple[Callable[[Truth, Generator], Truth], float], ...] = (
    (_unstyled, 0.4),
    (_fewer_records, 0.5),
    (_fewer_columns, 0.5),
    (_sparser, 0.2),
    (_emptier, 0.15),
    (_fewer_captions, 0.4),
    (_fewer_gaps, 0.35),
    (_more_gaps, 0.3),
)
