"""Which columns of a table are unpivoted. The others say what a record is about, and stay columns."""

import re

import numpy as np

from cellrole_converters.grammar.periods import period_of
from cellrole_converters.structure import TableStructure
from cellrole_converters.tables.long.column_levels import Path
from cellrole_converters.tables.table import NUMERIC, Column, Type

UNIT_NAME = re.compile(r"units? of measure(?:ment)?|unit|uom|einheit|unité|unidad", re.IGNORECASE)
_CODE_NAME = re.compile(r"(?:.* )?(?:code|id|fips|zip|naics|sic)|year", re.IGNORECASE)
_MOST_DESCRIBING = 2  # columns beside the figures of a cross table with a plain header


def find_measures(structure: TableStructure, columns: list[Column], paths: list[Path]) -> list[int]:
    """Give the positions of the columns whose cells are observations. A list of records has none."""
    if structure.is_key_value or not len(structure.rows):
        return []
    first_label = int(structure.is_label.argmax()) if structure.is_label.any() else -1
    dated = [at for at, path in enumerate(paths) if at != first_label and any(period_of(each.text) for each in path)]
    others = [at for at, column in enumerate(columns) if not structure.is_label[at] and not _describes(column)]
    figures = [at for at in others if columns[at].type in NUMERIC or columns[at].is_figures]
    if all(columns[at].missing.all() and not columns[at].marked for at in figures):
        return dated if len(dated) > 1 else []
    # A column of values that are all withheld, or that look like years, may have passed for labels.
    headed_alike = {paths[at][0].cell for at in figures if paths[at]}
    figures += [
        at
        for at, column in enumerate(columns)
        if at > first_label
        and (column.type in NUMERIC or column.is_figures or column.missing.all())
        and not _describes(column)
        and paths[at]
        and (paths[at][0].cell in headed_alike or period_of(paths[at][0].text))
    ]
    figures = sorted(set(figures))
    is_crossed = len(set(dated) & set(figures)) > 1 or any(each.is_shared for at in figures for each in paths[at][:-1])
    return figures if is_crossed or not _is_list(structure, columns, figures) else []


def _describes(column: Column) -> bool:
    return bool(UNIT_NAME.fullmatch(column.name) or _CODE_NAME.fullmatch(column.name))


def _is_list(structure: TableStructure, columns: list[Column], figures: list[int]) -> bool:
    """Whether, under a plain header, the columns are fields of a record and not the values of one variable."""
    describing = [columns[at] for at in sorted(set(range(len(columns))) - set(figures))]
    if len(describing) > _MOST_DESCRIBING:
        return not structure.derived_columns.any() or len(describing) >= len(figures)
    if len(describing) < _MOST_DESCRIBING or structure.groups or structure.derived_columns.any():
        return False
    is_nested = all(column.type in (Type.TEXT, Type.INTEGER) for column in describing) and _repeats(describing[0])
    return len(figures) == 1 or not is_nested


def _repeats(column: Column) -> bool:
    values = column.values[~column.missing]
    return bool(column.missing.any() or np.any(values[1:] == values[:-1]))
