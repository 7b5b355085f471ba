"""Sheets from literal rows."""

from random import Random

import numpy as np

from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.labels import Labels
from cellrole_converters.roles import DEFAULT_ROLES
from cellrole_converters.sheet import Kind, Sheet


def labelled_cells(sheet, roles, boxes=(), role_set=DEFAULT_ROLES, file=""):
    """A labelled sheet from a role for each of its cells."""
    return LabelledSheet(file, "", sheet, Labels.of_cells(sheet, np.asarray(roles, np.int8), role_set, boxes))


def sheet_of(rows, **fields):
    """A Sheet from lists of values; None and "" are empty cells."""
    cells = [(r, c, value) for r, row in enumerate(rows) for c, value in enumerate(row) if value not in (None, "")]
    values = [value for _, _, value in cells]
    arrays = {
        "rows": np.array([r for r, _, _ in cells], np.int32),
        "columns": np.array([c for _, c, _ in cells], np.int32),
        "texts": np.array([str(value) for value in values], object),
        "kinds": np.array([Kind.TEXT if isinstance(value, str) else Kind.NUMBER for value in values], np.uint8),
        "numbers": np.array([np.nan if isinstance(value, str) else value for value in values], np.float64),
        "flags": np.zeros(len(cells), np.uint8),
        "style_ids": np.zeros(len(cells), np.int32),
    }
    return Sheet(**arrays | fields)


def blocks(count):
    """Tables of one layout, each with a title and five records in an order of its own, nine rows apart."""
    random, rows = Random(count), []
    for number in range(count):
        fruits = random.sample(("Apples", "Pears", "Plums", "Figs", "Limes"), 5)
        rows += [[f"Sales of the branch in district {number + 1}"], ["Product", "Jan", "Feb", "Mar"]]
        rows += [*([fruit, *random.sample(range(100, 999), 3)] for fruit in fruits), [], []]
    return rows
