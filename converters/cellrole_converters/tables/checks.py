"""Whether a table's totals agree with their parts."""

import numpy as np

from cellrole_converters.structure import NO_CELL
from cellrole_converters.tables.table import Column

_TOLERANCE = 0.01  # of a total; published figures are rounded or perturbed
_ROUNDING = 0.5  # what rounding to whole numbers may have added to each figure
_RELIABLE = 0.75  # the share of several totals that must agree for a column to be one that adds up


def unbalanced_totals(columns: list[Column], parts: dict[int, list[int]]) -> list[int]:
    """The derived records that differ from the sum of their `parts` in some column of amounts.

    A rate or an average lies among its parts, and a withheld part may be any size, so neither counts.
    """
    if not columns or not parts:
        return []
    values = np.column_stack([column.values for column in columns])
    is_withheld = np.isnan(values) & (np.column_stack([np.asarray(column.cells) for column in columns]) != NO_CELL)
    amounts = np.nan_to_num(values)
    agrees, differs = np.zeros((2, len(parts), len(columns)), bool)
    for at, (total, records) in enumerate(parts.items()):
        own, each = values[total], amounts[records]
        rounding = _ROUNDING * (len(records) + 1) * (np.ptp(each, axis=0) >= 1)
        agrees[at] = np.abs(own - each.sum(axis=0)) <= _TOLERANCE * np.abs(own) + rounding
        exceeds_parts = (own > each.max(axis=0)) & (each.min(axis=0) >= 0) & (np.count_nonzero(each, axis=0) > 1)
        differs[at] = ~agrees[at] & exceeds_parts & ~is_withheld[records].any(axis=0)
    adds_up = (agrees.sum(axis=0) >= _RELIABLE * (len(parts) - 1)) | (len(parts) == 1)
    return [total for total, wrong in zip(parts, differs[:, adds_up], strict=True) if wrong.any()]
