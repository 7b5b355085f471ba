"""Reading the dashes among figures as zeros, as accounts print them."""

import re
from dataclasses import replace

import numpy as np

from cellrole_converters.sheet import Sheet
from cellrole_converters.structure import TableStructure
from cellrole_converters.tables.entries import Mask
from cellrole_converters.tables.table import NUMERIC, Column, Type

_DASH = re.compile(r"\s*[$€£]?\s*[-‐–—―−－]{1,3}\s*[€£]?\s*")


def are_dashes(sheet: Sheet, structure: TableStructure, columns: list[Column]) -> Mask:
    """Tell which cells of the columns of figures hold a dash, as (n_records, n_columns)."""
    is_dash = np.zeros(structure.body.shape, bool)
    for at, column in enumerate(columns):
        if column.type == Type.TEXT and not structure.is_label[at]:
            dashes = list(filter(_DASH.fullmatch, set(column.texts())))
            is_dash[:, at] = np.isin(column.values, np.array(dashes, object))
        for record in column.marked if column.type in NUMERIC else ():
            is_dash[record, at] = bool(_DASH.fullmatch(sheet.texts[structure.body[record, at]]))
    return is_dash


def with_zeros(column: Column, is_dash: Mask) -> Column:
    """Give the column with 0 for these dashes. One of nothing else holds whole numbers."""
    if not is_dash.any():
        return column
    if (is_dash | column.missing).all():
        return replace(column, type=Type.INTEGER, values=np.where(is_dash, 0.0, np.nan))
    readings = {spelling: with_zeros(each, is_dash) for spelling, each in column.readings.items()}
    zero = "0" if column.type == Type.TEXT else 0.0
    return replace(column, values=np.where(is_dash, zero, column.values), readings=readings)
