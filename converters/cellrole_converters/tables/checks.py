"""Checks on a finished table, for totals that do not add up and for labels that come again."""

from collections import defaultdict
from collections.abc import Hashable
from itertools import compress

import numpy as np

from cellrole_converters.findings import Code
from cellrole_converters.structure import NO_CELL, TableStructure
from cellrole_converters.tables.table import Column, Type

_TOLERANCE = 0.01  # of a total; published figures are rounded or perturbed
_ROUNDING = 0.5  # what rounding to whole numbers may have added to each figure
_LEAST_AGREEING = 0.75  # the share of several totals that must agree for a column to be one that adds up
_MOST_REPEATED = 0.1  # the largest share of records that repeat a key by mistake
_RESTART_KEYS = 3  # keys in the same order, that show a table to start over
_MOST_KEYS = 5_000  # a longer table is a log, in which some labels meet by chance


def unbalanced_totals(columns: list[Column], parts: dict[int, list[int]]) -> list[int]:
    """Find the cells of totals that differ from the sum of their parts, in these columns of amounts.

    `parts` gives the records that each total sums. A rate or an average lies among its parts, and a withheld part may
    be any size, so neither counts.
    """
    if not columns or not parts:
        return []
    values = np.column_stack([column.values for column in columns])
    cells = np.column_stack([np.asarray(column.cells) for column in columns])
    is_withheld = np.isnan(values) & (cells != NO_CELL)
    amounts = np.nan_to_num(values)
    agrees, differs = np.zeros((2, len(parts), len(columns)), bool)
    for position, (total, records) in enumerate(parts.items()):
        stated, addends = values[total], amounts[records]
        rounding = _ROUNDING * (len(records) + 1) * (np.ptp(addends, axis=0) >= 1)
        agrees[position] = np.abs(stated - addends.sum(axis=0)) <= _TOLERANCE * np.abs(stated) + rounding
        are_several_positive = (addends.min(axis=0) >= 0) & (np.count_nonzero(addends, axis=0) > 1)
        exceeds_parts = are_several_positive & (stated > addends.max(axis=0))
        differs[position] = ~agrees[position] & exceeds_parts & ~is_withheld[records].any(axis=0)
    adds_up = (agrees.sum(axis=0) >= _LEAST_AGREEING * (len(parts) - 1)) | (len(parts) == 1)
    return sorted(cells[list(parts)][differs & adds_up].tolist())


def repeated_keys(structure: TableStructure, columns: list[Column]) -> dict[Code, list[int]]:
    """Find the records that repeat the key of an earlier one, and give their first cells by what that suggests.

    A record's key is its group and its labels. Where nearly all keys differ, a repeat with the same figures may have
    been entered twice, while one with other figures is a namesake. Where the first keys come again in their order after
    a gap, another group or table may begin. In a log, labels come again at random.
    """
    labels = [column for column, is_label in zip(columns, structure.is_label, strict=True) if is_label]
    if not labels or len(labels) == len(columns) or labels[0].type != Type.TEXT:
        return {}
    records = np.flatnonzero(~structure.derived_rows & ~labels[0].missing)
    if len(records) > _MOST_KEYS:
        return {}
    values = (np.where(column.missing, np.inf, column.values)[records].tolist() for column in labels)  # NaN != NaN
    keys = list(zip(structure.group_of[records].tolist(), *values, strict=True))
    firsts: dict[Hashable, int] = {}
    repeats = [position for position, key in enumerate(keys) if firsts.setdefault(key, position) != position]
    if not repeats:
        return {}
    cells, first = np.asarray(labels[0].cells)[records], repeats[0]
    if first >= _RESTART_KEYS and keys[first : first + _RESTART_KEYS] == keys[:_RESTART_KEYS]:
        steps = np.diff(structure.rows[records[: first + 1]])
        return {Code.LABELS_START_OVER: [cells[first]]} if steps[-1] > steps.min() else {}
    found = defaultdict(list)
    for position in repeats if len(repeats) <= _MOST_REPEATED * len(keys) else ():
        pairs = [column.texts([records[position], records[firsts[keys[position]]]]) for column in columns]
        has_figures = any(text.strip("0.") for text, _ in compress(pairs, ~structure.is_label))
        is_copy = has_figures and all(text == earlier for text, earlier in pairs)
        found[Code.REPEATED_RECORD if is_copy else Code.REPEATED_LABELS].append(cells[position])
    return found
