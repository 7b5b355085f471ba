"""The tree of row labels, from group headers, indents, bold type, sums and labels that recur.

Each kind of evidence says which rows head others, and where their members stop. Rows are positions in the grid.
"""

import re
from typing import NamedTuple

import numpy as np

from cellrole_backend.structure.contents import WORDS, contents_of, sample, usual_content
from cellrole_backend.structure.grid import Mask, TableGrid
from cellrole_backend.structure.looks import BULLET
from cellrole_backend.structure.row_labels.body import DEEPEST_NESTING, Stops, TableBody
from cellrole_backend.structure.row_labels.headings import heads_by_headings
from cellrole_backend.structure.row_labels.record_heads import (
    heads_by_bold,
    heads_by_indent,
    heads_by_recurrence,
    heads_by_sums,
    is_only_picked_out,
)
from cellrole_backend.structure.row_labels.recurrence import heads_of_runs
from cellrole_converters.sheet import Indices
from cellrole_converters.structure import NO_CELL, NO_GROUP, Group

_TYPED_INDENT = re.compile(rf"\x00(?:\s\s|{BULLET.pattern})")  # in labels that each follow a NUL
_CARRIED = re.compile(
    r"\b(?:(?:carried|brought) (?:forward|fwd|over)|[bc]/f(?:wd)?|übertrag|à reporter|page total)\b", re.I
)
_MOST_LABEL_COLUMNS = 12  # only these first ones are searched for nested labels
_MOST_COMPARED_RECORDS = 5_000  # a longer table is a log, whose labels recur by chance
_LEAST_LABELLED_SHARE = 0.75  # of the records; a column with fewer labels does not nest them
_FEWEST_PADDINGS, _LEAST_ALIGNED = 3, 0.75  # different indents, and the share of the texts that they must line up


class RowTree(NamedTuple):
    """The groups of a table's rows, and the innermost group of each row."""

    groups: list[Group]
    group_of: Indices  # for each row of the grid
    childless: list[int]  # headings without a record below them
    guessed: tuple[int, ...] = ()


def nest_rows(
    grid: TableGrid,
    records: Indices,
    headings: dict[int, tuple[int, ...]],
    is_label: Mask,
    derived: Mask,
    parts: dict[int, list[int]],
) -> RowTree:
    """Sort the table's records into groups, by each kind of evidence in turn.

    `is_label` has an entry for each column of the grid and `derived` one for each row. `parts` gives the rows that a
    derived row sums, and `headings` the cells of each row that names a group.
    """
    totals = records[derived[records]].tolist()
    carried = {row for row in totals if _CARRIED.search(grid.known.texts[grid.first_cells[row]])}
    if carried and len(carried) < len(records):  # they only join the pages, and so neither head a group nor end one
        rest = {
            total: [row for row in own if row not in carried] for total, own in parts.items() if total not in carried
        }
        others = np.setdiff1d(records, list(carried))
        return nest_rows(grid, others, headings, is_label, derived, {total: own for total, own in rest.items() if own})
    labels = _nesting_labels(grid, records, is_label & (not grid.is_transposed))
    runs = _recurring_runs(grid, records, labels, headings) if is_label.sum() == 1 else {}
    has_total_on_top = any(total < min(its_parts) for total, its_parts in parts.items())
    is_headed = headings or runs or has_total_on_top
    if not is_headed and not _differ_in_rank(grid, labels) and not _may_be_led_by_bold(grid, labels):
        return RowTree([], np.full(len(grid.rows), NO_GROUP), [])
    body = TableBody(grid, records, headings, labels, derived)
    by_indent = heads_by_indent(body, parts)
    stops = by_indent | heads_by_sums(body, parts, by_indent)
    by_bold = heads_by_bold(body, parts, stops)
    if is_only_picked_out(body, parts, by_bold, stops):
        by_bold = {}
    guessed = [head for head in by_bold if len(by_bold) == 1 and head not in stops and not body.derived[head]]
    if guessed and grid.known.is_given[body.cells[guessed[0]][0]]:  # a person has called it a record like the others
        by_bold, guessed = {}, []
    stops |= by_bold
    unindented_runs = {head: last for head, last in runs.items() if head not in by_indent}
    stops |= heads_by_recurrence(body, parts, unindented_runs, stops)
    stops |= heads_by_headings(body, parts, stops)
    guessed += _lone_plain_heading(body)
    return _build_tree(body, stops)._replace(guessed=tuple(body.cells[head][0] for head in guessed))


def _lone_plain_heading(body: TableBody) -> list[int]:
    """Give the table's only heading if it stands amid the records and looks like them, as one without values would."""
    if len(body.headings) != 1:
        return []
    ((row, cells),) = body.headings.items()
    is_amid = row - 1 in body.records and not body.grid.after_blank[row] and not body.derived[row - 1]
    return [row] if is_amid and len(cells) == 1 and body.looks[row] == body.looks.get(row + 1) else []


def _nesting_labels(grid: TableGrid, records: Indices, is_label: Mask) -> Indices:
    """Give each record's cell in the first column of labels that nearly all of them have.

    A column of names is preferred to a column of codes before it.
    """
    positions = np.flatnonzero(is_label)[:_MOST_LABEL_COLUMNS].tolist()
    columns: list[Indices] = [grid.cells[records, each] for each in positions if not _is_padded(grid, records, each)]
    columns = [cells for cells in columns if (cells != NO_CELL).sum() > _LEAST_LABELLED_SHARE * len(cells)][:2]
    if len(columns) == 2 and not _differ_in_rank(grid, columns[0]):
        is_code = usual_content(grid.sheet, columns[0])[0] != WORDS
        if usual_content(grid.sheet, columns[1])[0] == WORDS and (is_code or _differ_in_rank(grid, columns[1])):
            return columns[1]
    return columns[0] if columns else np.full(len(records), NO_CELL)


def _is_padded(grid: TableGrid, records: Indices, column: int) -> bool:
    """Tell whether the spaces before a column's texts only line them up: at their ends, or after the texts before."""
    rows = sample(records[grid.filled[records, column]])
    texts = grid.known.texts[grid.cells[rows, column]].tolist()
    indents = np.array([len(text) - len(text.lstrip()) for text in texts])
    if len(set(indents.tolist())) < _FEWEST_PADDINGS:
        return False
    widths = [np.array([len(text.rstrip()) for text in texts])]
    if column:
        widths.append(indents + [len(text.strip()) for text in grid.known.texts[grid.cells[rows, column - 1]].tolist()])
    return any(np.bincount(each).max() > _LEAST_ALIGNED * len(rows) for each in widths)


def _differ_in_rank(grid: TableGrid, labels: Indices) -> bool:
    """Tell quickly whether any of the labels is indented, by its style, its column, spaces or a bullet."""
    sheet, labels = grid.sheet, labels[labels != NO_CELL]
    styles = [sheet.styles[style] for style in set(sheet.style_ids[labels].tolist())]
    return (
        len({style.indent for style in styles}) > 1
        or len(set(sheet.columns[labels].tolist())) > 1
        or _TYPED_INDENT.search("\0".join(["", *sheet.texts[labels].tolist()])) is not None
    )


def _may_be_led_by_bold(grid: TableGrid, labels: Indices) -> bool:
    """Tell whether some labels are bold and some not, and the first is bold or the last plain."""
    is_bold = grid.known.is_style_bold[grid.sheet.style_ids[labels[labels != NO_CELL]]]
    return bool(is_bold.any() and not is_bold.all() and (is_bold[0] or not is_bold[-1]))


def _recurring_runs(
    grid: TableGrid, records: Indices, labels: Indices, headings: dict[int, tuple[int, ...]]
) -> dict[int, int]:
    if len(records) > _MOST_COMPARED_RECORDS or (labels == NO_CELL).any():
        return {}
    if not (contents_of(grid.sheet, labels) == WORDS).any():  # numbers recur, but none is the parent of another
        return {}
    cells = dict(zip(records.tolist(), labels.tolist(), strict=True)) | {row: each[0] for row, each in headings.items()}
    return heads_of_runs({row: str(grid.known.texts[cells[row]]).strip() for row in sorted(cells)}, headings)


def _build_tree(body: TableBody, stops: Stops) -> RowTree:
    """Turn the heads into groups. A head without a record below it becomes none."""
    groups: list[Group] = []
    group_of = np.full(body.end, NO_GROUP)
    numbers: dict[int, int] = {}
    above: list[int] = []
    for row in body.rows:
        while above and stops[above[-1]] <= row:
            above.pop()
        if row in body.records and above:
            for parent, head in zip([-1, *above], above, strict=False):
                if head not in numbers:
                    numbers[head] = len(groups)
                    groups.append(Group(body.cells[head], numbers.get(parent, NO_GROUP)))
        group_of[row] = next((numbers[head] for head in reversed(above) if head in numbers), NO_GROUP)
        if row in stops and (len(above) < DEEPEST_NESTING or row in body.headings):
            if above and above[-1] in body.records and row in body.headings:
                stops[row] = min(stops[row], stops[above[-1]])
            above.append(row)
    return RowTree(groups, group_of, [row for row in body.headings if row not in numbers])
