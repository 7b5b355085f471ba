"""Carries the labels of a sheet's earlier version over to it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np

from cellrole_backend.learning.model import Model
from cellrole_backend.structure.credit import credited
from cellrole_backend.structure.reading import read_structure
from cellrole_backend.templates.carrying import Carried
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.identity import VERSION_SHARE, cell_values, share_of_values
from cellrole_converters.labels import Labels
from cellrole_converters.ranges import Box
from cellrole_converters.roles import UNLABELLED
from cellrole_converters.sheet import Flag, Sheet
from cellrole_converters.structure import Structure
from cellrole_converters.wording import place_name

_FARTHEST_SHIFT = 50  # rows

_Cells = dict[int, dict[int, object]]  # values by row and column, or the other way round


def read_unlabelled(model: Model, sheet: Sheet, old: LabelledSheet | None) -> Structure:
    """Read a sheet that may have a labelled `old` version. Cells that correspond keep their roles, as carried ones."""
    if old is None:
        return read_structure(model, sheet)
    columns = _match_columns(_cells(old.sheet, by_row=False), _cells(sheet, by_row=False))
    rows = _match_rows(_cells(old.sheet, by_row=True), _cells(sheet, by_row=True), columns)
    old_cells = zip(
        old.sheet.rows.tolist(), old.sheet.columns.tolist(), old.roles(model.role_set).tolist(), strict=True
    )
    known = {(rows.get(row), columns.get(column)): role for row, column, role in old_cells}
    cells = zip(sheet.rows.tolist(), sheet.columns.tolist(), strict=True)
    roles = np.array([known.get(cell, UNLABELLED) for cell in cells], np.int8)
    boxes = []
    for box in old.labels.boxes:
        down = _span(box.top, box.bottom, rows, set(sheet.rows.tolist()))
        across = _span(box.left, box.right, columns, set(sheet.columns.tolist()))
        if down and across:
            boxes.append(Box(down[0], across[0], down[1], across[1]))
    title = place_name(old.file, old.sheet.name)
    carried = Carried(roles, boxes, [title], roles != UNLABELLED, np.zeros(len(sheet), bool))
    labels = replace(Labels.of_cells(sheet, roles, model.role_set, boxes), no_table=old.labels.no_table)
    return credited(read_structure(model, sheet, labels), sheet, carried)


def _cells(sheet: Sheet, *, by_row: bool) -> _Cells:
    """A formula's result may change with any other cell, so all formulas are alike."""
    values = np.where(sheet.flags & Flag.FORMULA, "=", cell_values(sheet))
    outer, inner = (sheet.rows, sheet.columns) if by_row else (sheet.columns, sheet.rows)
    cells: _Cells = {key: {} for key in np.unique(outer).tolist()}
    for first, second, value in zip(outer.tolist(), inner.tolist(), values.tolist(), strict=True):
        cells[first][second] = value
    return cells


def _match_columns(old: _Cells, new: _Cells) -> dict[int, int]:
    """Each old column's new one. A column goes by its first words, or else by having most of the same values."""

    def heads(cells: _Cells) -> dict[int, object]:
        return {column: next(iter(values.values())) for column, values in cells.items()}

    return _match(heads(old), heads(new), old, new)


def _match_rows(old: _Cells, new: _Cells, columns: dict[int, int]) -> dict[int, int]:
    """Each old row's new one, by the columns that both versions have."""

    def keys(cells: _Cells, chosen: Iterable[int]) -> dict[int, object]:
        order = list(chosen)
        return {row: tuple(map(values.get, order)) for row, values in cells.items()}

    return _match(keys(old, columns), keys(new, columns.values()), old, new)


def _match(old_keys: dict[int, object], new_keys: dict[int, object], old: _Cells, new: _Cells) -> dict[int, int]:
    """Match rows, or columns, that have the same key. Between those, match the edited ones in their order."""
    before, after, matched = list(old_keys), list(new_keys), dict[int, int]()
    changes = SequenceMatcher(None, list(old_keys.values()), list(new_keys.values())).get_opcodes()
    for change, old_start, old_stop, new_start, new_stop in changes:
        pairs = before[old_start:old_stop], after[new_start:new_stop]
        matched |= dict(zip(*pairs, strict=True)) if change == "equal" else _match_edited(*pairs, old, new)
    return matched


def _match_edited(before: Sequence[int], after: Sequence[int], old: _Cells, new: _Cells) -> dict[int, int]:
    """An edited row keeps its first value or most others. It is sought only as far away as rows were added."""
    matched, start = {}, 0
    reach = min(_FARTHEST_SHIFT, max(0, len(after) - len(before))) + 1
    for key in before:
        values = list(old[key].values())
        for position in range(start, min(start + reach, len(after))):
            others = list(new[after[position]].values())
            if values[0] == others[0] or share_of_values(values, others) > VERSION_SHARE:
                matched[key], start = after[position], position + 1
                break
        else:
            start += len(before) == len(after)  # it was rewritten in its place
    return matched


def _span(start: int, stop: int, matched: dict[int, int], filled: set[int]) -> tuple[int, int] | None:
    """Where a box's rows, or columns, are now, with those that were added right after them."""
    inside = [new for old, new in matched.items() if start <= old < stop]
    if not inside:
        return None
    added, first, last = filled - set(matched.values()), min(inside), max(inside)
    while last + 1 in added:
        last += 1
    while first - 1 in added and start not in matched:  # its first row was rewritten
        first -= 1
    return first, last + 1
