"""Which columns of a table are unpivoted. These are its measures; the others say what a record is about."""

import re

import numpy as np

from cellrole_converters.grammar.missing import is_missing, is_surely_missing
from cellrole_converters.grammar.periods import period_of
from cellrole_converters.structure import TableStructure
from cellrole_converters.tables.long.column_levels import Path
from cellrole_converters.tables.long.units import UNIT_NAME
from cellrole_converters.tables.table import NUMERIC, Column, Type

_CODE_NAME = re.compile(r"(?:.* )?(?:code|id|fips|zip|naics|sic)|year", re.IGNORECASE)
_RANK_OR_CODE = re.compile(r"(?:.* )?(?:rank|code)", re.IGNORECASE)  # these only give a label once more
_MOST_DESCRIBING = 2  # columns beside the figures of a cross table with a plain header


def find_measures(structure: TableStructure, columns: list[Column], paths: list[Path]) -> list[int]:
    """Give the positions of the columns whose cells are observations. A list of records has none."""
    if structure.is_key_value or not len(structure.rows):
        return []
    first_label = int(structure.is_label.argmax()) if structure.is_label.any() else -1
    candidates = [
        index for index, column in enumerate(columns) if index != first_label and not _is_code_or_unit(column)
    ]
    dated = {index for index in candidates if any(period_of(label.text) for label in paths[index])}
    figures = {index for index in candidates if _holds_figures(columns[index])}
    measures = {index for index in figures if not (structure.is_label[index] or _may_be_categories(columns[index]))}
    if all(columns[index].missing.all() and not columns[index].marked for index in measures):
        return sorted(dated) if len(dated) > 1 else []
    # Values that are all withheld, or that look like years, may have passed for labels or categories.
    tops = {paths[index][0].cell for index in measures if paths[index]}
    measures |= {
        index
        for index in figures
        if index > first_label and paths[index] and (index in dated or paths[index][0].cell in tops)
    }
    is_spanned = any(label.is_shared for index in measures for label in paths[index][:-1])
    has_few_others = len(columns) - len(measures) <= len(measures) + _MOST_DESCRIBING
    is_crossed = len(dated & measures) > 1 or (has_few_others and (is_spanned or bool(dated & measures)))
    return sorted(measures) if is_crossed or not _is_list(structure, columns, measures) else []


def _is_code_or_unit(column: Column) -> bool:
    return bool(UNIT_NAME.fullmatch(column.name) or _CODE_NAME.fullmatch(column.name))


def _holds_figures(column: Column) -> bool:
    """Tell whether the column holds numbers, or only signs for missing values."""
    if column.type != Type.TEXT:
        return column.type in NUMERIC
    return column.is_figures or all(map(is_missing, column.values[~column.missing].tolist()))


def _may_be_categories(column: Column) -> bool:
    """Tell whether a text column has more kinds of words than of numbers, as names above filler zeros have."""
    texts = set(column.values[~column.missing].tolist()) if column.type == Type.TEXT else set()
    words = [text for text in texts if not (is_surely_missing(text) or any(map(str.isdecimal, text)))]
    return len(words) > sum(any(map(str.isdecimal, text)) for text in texts)


def _is_list(structure: TableStructure, columns: list[Column], measures: set[int]) -> bool:
    """Tell whether, under a plain header, the columns are fields of a record and not the values of one variable."""
    others = (columns[index] for index in sorted(set(range(len(columns))) - measures))
    describing = [column for column in others if not _RANK_OR_CODE.fullmatch(column.name)]
    is_log = any(column.type in (Type.DATE, Type.DATETIME, Type.TIME) for column in describing)
    if structure.column_parts and not is_log and len(describing) <= len(measures):
        return False  # figures that add up to a total are of one kind
    if len(measures) > 1 and not is_log and any(column.fills is not None for column in describing):
        return False  # labels that are merged or written once are nested, as in a cross table
    if len(describing) != _MOST_DESCRIBING:
        return len(describing) > _MOST_DESCRIBING
    if structure.groups:
        return False
    is_nested = all(column.type in (Type.TEXT, Type.INTEGER) for column in describing) and _repeats(describing[0])
    return len(measures) == 1 or not is_nested


def _repeats(column: Column) -> bool:
    values = column.values[~column.missing]
    return bool(column.missing.any() or np.any(values[1:] == values[:-1]))
