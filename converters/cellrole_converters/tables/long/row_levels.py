"""The labels and attributes of each record, without their footnote marks."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from cellrole_converters.grammar.footnotes import Marked, without_leader
from cellrole_converters.sheet import Sheet
from cellrole_converters.structure import NO_GROUP, TableStructure
from cellrole_converters.tables.footnotes import Footnotes
from cellrole_converters.tables.headers import one_line
from cellrole_converters.tables.long.naming import with_typed_years
from cellrole_converters.tables.table import Column, Type, text_column

Keys: TypeAlias = dict[int, list[str]]  # the keys of the footnote marks of each record or column that has any
_UNNAMED = re.compile(r"column_\d+")


def row_levels(
    sheet: Sheet, structure: TableStructure, columns: list[Column], footnotes: Footnotes
) -> tuple[list[Column], Keys]:
    """Give the levels of row labels, and the keys of each record's footnote marks.

    `columns` are the wide table's groups and its columns that are not unpivoted. One that the sheet does not name gets
    an empty name.
    """
    keys = _marks_of_groups(sheet, structure, footnotes)
    levels = []
    for column in columns:
        name, name_marks = footnotes.split("" if _UNNAMED.fullmatch(column.name) else column.name)
        level = replace(column, name=name, marks=column.marks + name_marks)
        if column.type == Type.TEXT or column.marked:
            level = with_typed_years(_without_marks(sheet, level, footnotes, keys))
        levels.append(level)
    return levels, keys


def _marks_of_groups(sheet: Sheet, structure: TableStructure, footnotes: Footnotes) -> Keys:
    of_groups: Keys = {NO_GROUP: []}
    for number, (cells, parent) in enumerate(structure.groups):
        texts = (_as_written(sheet, cell).rstrip(" :：") for cell in cells)
        of_groups[number] = of_groups[parent] + [key for text in texts for key in footnotes.split(text).marks]
    records = enumerate(structure.group_of.tolist())
    return defaultdict(list, {record: list(of_groups[group]) for record, group in records if of_groups[group]})


def _without_marks(sheet: Sheet, column: Column, footnotes: Footnotes, keys: Keys) -> Column:
    """Take the marks out of a column's labels, and add them to `keys`.

    What the wide table gives only as a mark, as `Total` among dates, is a label here.
    """
    texts, cells = column.texts(), np.asarray(column.cells)
    for record in column.marked:
        bare, marks = footnotes.split(_as_written(sheet, cells[record]))
        keys[record] += marks
        if column.missing[record] or (column.type != Type.TEXT and not marks):
            texts[record] = bare
    # Among row labels, 19901 is more likely a postcode than a year with a mark.
    split = {text: Marked(text, ()) if text.isdecimal() else footnotes.split(one_line(text)) for text in set(texts)}
    for record, text in enumerate(texts):
        if split[text].marks:
            keys[record] += split[text].marks
    return replace(column, type=Type.TEXT, values=text_column("", [split[text].text for text in texts]).values)


def _as_written(sheet: Sheet, cell: int) -> str:
    return one_line(without_leader(sheet.texts[cell].strip()))
