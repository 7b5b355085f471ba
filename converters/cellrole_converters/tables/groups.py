"""Making columns of the groups that a table's records lie in."""

import numpy as np

from cellrole_converters.grammar.footnotes import split_marks, without_leader
from cellrole_converters.grammar.words import without_continued
from cellrole_converters.sheet import Sheet
from cellrole_converters.structure import NO_CELL, NO_GROUP, TableStructure
from cellrole_converters.tables.footnotes import Footnotes
from cellrole_converters.tables.headers import one_line
from cellrole_converters.tables.table import GROUPS, Column, Type


def read_groups(sheet: Sheet, table: TableStructure, notes: Footnotes) -> tuple[list[Column], dict[int, list[str]]]:
    """Give a column for each level of groups, and the footnoted group names of each record that has any.

    The last of the `GROUPS` columns also takes all deeper levels.
    """
    paths: list[tuple[int, ...]] = []  # of each group, outermost first
    names, marks = [], {}
    for number, (cells, parent) in enumerate(table.groups):
        paths.append((*(paths[parent] if parent != NO_GROUP else ()), number))
        text = " ".join(dict.fromkeys(one_line(without_leader(sheet.texts[cell].strip())) for cell in cells))
        text = without_continued(text)
        name, own_marks = split_marks(text.rstrip(" :：") or text, notes.is_mark)
        names.append(name.rstrip(" :：") or name)
        if own_marks:
            marks[number] = f"{GROUPS[min(len(paths[-1]), len(GROUPS)) - 1]}: {text}"
    paths.append(())  # for NO_GROUP
    columns = []
    for level, name in enumerate(GROUPS[: max(map(len, paths))]):
        stop = None if name == GROUPS[-1] else level + 1
        texts = np.array([" / ".join(names[group] for group in path[level:stop]) or None for path in paths], object)
        sources = np.array([table.groups[path[level]].cells[0] if level < len(path) else NO_CELL for path in paths])
        columns.append(Column(name, Type.TEXT, texts[table.group_of], sources[table.group_of]))
    marks_by_record = {}
    for record, innermost in enumerate(table.group_of.tolist() if marks else ()):
        if found := [marks[group] for group in paths[innermost] if group in marks]:
            marks_by_record[record] = found
    return columns, marks_by_record
