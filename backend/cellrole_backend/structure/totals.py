"""The derived rows and columns of a table, and what each of them sums."""

from typing import NamedTuple

import numpy as np

from cellrole_backend.structure.contents import sample
from cellrole_backend.structure.grid import Mask, TableGrid
from cellrole_backend.structure.proofs import (
    MOST_SEARCHED_RECORDS,
    PROBED_RECORDS,
    independent_sums,
    neighbouring_parts,
    says_total,
)
from cellrole_backend.structure.wholes import dwarfs_others
from cellrole_converters.features.sums import BEYOND_CHANCE, Sum, SumKind, find_sums
from cellrole_converters.features.words import TOTAL, topics_of
from cellrole_converters.grammar.shapes import shapes_of
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DATA, DERIVED
from cellrole_converters.sheet import Indices, Kind

_PLAUSIBLE_BITS = 3.0  # this much evidence is enough to name the parts of what its role already calls derived
_END_RECORDS = 5  # a grand total lies this near the top or the bottom


class Totals(NamedTuple):
    """The totals among the rows of a grid, or among its columns. Each is given by its position there."""

    is_derived: Mask
    parts: dict[int, list[int]]  # what each is worked out from, where that is known
    sums: dict[int, list[int]]  # those of `parts` that are added up
    unmarked: list[int]  # those that sum others beyond chance, and yet are not derived


def read_totals(
    grid: TableGrid, box: Box, records: Indices, is_label: Mask, has_derived_role: bool
) -> tuple[Totals, Totals]:
    """Find the totals among the rows, and those among the columns.

    Roles decide what is derived. If the project has no role for that, sums decide, but never against a person.
    """
    rows = np.zeros(len(grid.rows), bool)
    rows[records], columns = _by_role(grid, records, is_label)
    is_plain_log = has_derived_role and not rows.any() and _is_log_without_sums(grid, box, records)
    of_rows = [] if is_plain_log else _sums_among(grid, box, records, of_columns=False)
    values = np.flatnonzero(~is_label)
    of_columns = _sums_among(grid, box, values, of_columns=True) if columns.any() or not has_derived_role else []
    unmarked = {each.total: each for each in of_rows if _is_proven(each) and not rows[each.total]}
    if unmarked:  # nothing else speaks for these, so they must hold up when columns count only once
        proven = [each.total for each in independent_sums(grid, records) if _is_proven(each)]
        unmarked = {total: unmarked[total] for total in proven if total in unmarked}
    if not has_derived_role:
        is_given = grid.known.is_given[grid.cells]
        rows[list(unmarked)] = True
        columns[[each.total for each in of_columns if _is_proven(each)]] = True
        rows, columns = rows & ~is_given.any(axis=1), columns & ~is_given[records].any(axis=0)
    missed = [total for total, each in unmarked.items() if each.kind == SumKind.SUM and not rows[total]]
    by_row = _totals(rows, of_rows, missed)
    if rows.sum() == 1 < len(records) and not by_row.parts and rows[records[-1]] and says_total(grid, records[-1]):
        by_row.sums[int(records[-1])] = records[:-1].tolist()  # it ought to sum them, which the table will check
    by_column = _totals(columns, of_columns, [])
    by_column.sums.update(neighbouring_parts(grid, sample(records), is_label, columns))
    return by_row, by_column


def footing(grid: TableGrid, records: Indices, is_derived: Mask) -> Mask:
    """Mark the totals, and the records after the first total whose label stands amid the values as a total's does."""
    if not is_derived.any():
        return is_derived
    starts = grid.filled[records].argmax(axis=1)
    has_total_label = np.bincount(starts, is_derived) > 0  # for each column
    is_inset = (starts > 0) & has_total_label[starts] & (is_derived.cumsum() > 0)
    is_footing: Mask = is_derived | is_inset
    return is_footing


def unproven_totals(grid: TableGrid, records: Indices, is_derived: Mask) -> list[int]:
    """Find the labels that begin with a word for a total, of records that the model took for data."""
    labels = grid.first_cells[records[~is_derived]]
    labels = labels[(grid.sheet.kinds[labels] == Kind.TEXT) & ~grid.known.is_given[labels]]
    # Labels that differ only in their digits have one shape, so a column of codes is looked up once.
    shapes = shapes_of(grid.known.texts[labels].tolist())
    first_words = {shape: shape.decode().strip().partition(" ")[0] for shape in set(shapes)}
    total_words = {word for word in set(first_words.values()) if topics_of(word)[1] & TOTAL}
    return labels[[first_words[shape] in total_words for shape in shapes]].tolist() if total_words else []


def _by_role(grid: TableGrid, records: Indices, is_label: Mask) -> tuple[Mask, Mask]:
    """Tell which records and which columns are derived, by their cells' roles.

    A column of totals does not make its records totals, nor the other way round.
    """
    roles = grid.roles[records]
    is_derived, is_data = roles == DERIVED, roles == DATA
    if not is_derived.any():
        return np.zeros(len(records), bool), np.zeros(len(grid.columns), bool)
    is_plain = is_data[:, ~is_label].any(axis=1)
    is_plain = is_plain if is_plain.any() else ~is_derived[:, is_label].any(axis=1) & is_label.any()
    columns = ~is_label & (is_derived[is_plain].sum(axis=0) > is_data[is_plain].sum(axis=0))
    # A record's values decide, and its labels only where the values do not.
    votes = is_derived.astype(np.int8) - is_data
    by_values, by_labels = votes[:, ~is_label & ~columns].sum(axis=1), votes[:, is_label].sum(axis=1)
    # Where a person labelled only part of a record, that part outweighs all that the model says of the rest.
    is_given = grid.known.is_given[grid.cells[records]]
    by_people = (votes * is_given)[:, ~columns].sum(axis=1) * (grid.filled[records] & ~is_given).any(axis=1)
    return np.select([by_people != 0, by_values != 0], [by_people, by_values], by_labels) > 0, columns


def _is_log_without_sums(grid: TableGrid, box: Box, records: Indices) -> bool:
    """Tell whether a very long table shows no sign of a sum, which saves searching all its rows for one.

    Subtotals would show among its first records, and a grand total at either end would dwarf the other figures.
    """
    if len(records) <= MOST_SEARCHED_RECORDS or grid.is_transposed:
        return False
    ends = [*records[:_END_RECORDS], *records[-_END_RECORDS:]]
    if dwarfs_others(grid, ends, sample(records[_END_RECORDS:-_END_RECORDS]).tolist()):
        return False
    top = box._replace(bottom=int(grid.rows[records[PROBED_RECORDS]]))
    return not any(map(_is_proven_sum, _sums_among(grid, top, records[:PROBED_RECORDS], of_columns=False)))


def _sums_among(grid: TableGrid, box: Box, allowed: Indices, *, of_columns: bool) -> list[Sum]:
    """Find the sums among the `allowed` rows of the grid, or columns, and number them as the grid does."""
    sums = find_sums(grid.sheet, box, of_columns=of_columns != grid.is_transposed, earlier=grid.known.searches)
    coordinates = grid.columns if of_columns else grid.rows
    positions = dict(zip(coordinates[allowed].tolist(), allowed.tolist(), strict=True)) if sums else {}
    return [
        each._replace(total=positions[each.total], parts=parts)
        for each in sums
        if each.total in positions and (parts := tuple(positions[part] for part in each.parts if part in positions))
    ]


def _is_proven(found: Sum) -> bool:
    return found.strength >= BEYOND_CHANCE and found.kind in (SumKind.SUM, SumKind.AVERAGE, SumKind.FORMULA)


def _is_proven_sum(found: Sum) -> bool:
    return found.kind == SumKind.SUM and _is_proven(found)


def _totals(is_derived: Mask, sums: list[Sum], unmarked: list[int]) -> Totals:
    # Where A = B + C, arithmetic also says that C = A - B. A true difference follows both its parts.
    sums = [each for each in sums if each.kind != SumKind.DIFFERENCE or max(each.parts) < each.total]
    sums = [each for each in sums if is_derived[each.total] and each.strength >= _PLAUSIBLE_BITS]
    # Nor is it a difference if A heads it, as the sum of the rows from B on.
    heads = {each.total: each.parts for each in sums if each.kind == SumKind.SUM and each.total < min(each.parts)}
    sums = [
        each for each in sums if each.kind != SumKind.DIFFERENCE or each.total not in heads.get(min(each.parts), ())
    ]
    parts = {each.total: sorted(each.parts) for each in sums}
    added_up = {each.total: parts[each.total] for each in sums if each.kind == SumKind.SUM}
    return Totals(is_derived, parts, added_up, unmarked)
