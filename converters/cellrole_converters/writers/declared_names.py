"""Finding the name that a workbook itself gives to a table."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from cellrole_converters.ranges import Box
from cellrole_converters.sheet import DeclarationKind, Sheet

_LEAST_SHARED = 0.8  # of the filled cells that lie in the table or in the named range
_MOST_COMPARED = 20  # ranges for each table, since each costs a pass over its rows


def declared_names(sheet: Sheet, tables: Sequence[Box]) -> Iterator[str]:
    """Yield each table's name, or "". An Excel Table or a pivot table goes before a defined name."""
    if not (named := [each for each in sheet.declarations if each.name]):
        yield from [""] * len(tables)
        return
    corners = np.array([each.box for each in named], np.int64).reshape(-1, 4)
    is_name = np.array([each.kind == DeclarationKind.NAME for each in named], bool)
    count = cache(lambda box: len(sheet.cells_in(box)))
    for table in tables:
        shared = np.hstack([np.maximum(corners[:, :2], table[:2]), np.minimum(corners[:, 2:], table[2:])])
        area = (shared[:, 2:] - shared[:, :2]).clip(0).prod(axis=1)
        near = np.flatnonzero(area >= _LEAST_SHARED * count(table))
        matches: list[tuple[bool, float, int, str]] = []
        for at in near[np.abs(corners[near] - table).sum(axis=1).argsort(kind="stable")][:_MOST_COMPARED].tolist():
            in_both = count(Box(*shared[at].tolist()))
            if (share := in_both / max(count(table) + count(named[at].box) - in_both, 1)) >= _LEAST_SHARED:
                matches.append((is_name[at], -share, len(matches), named[at].name))
        yield min(matches)[-1] if matches else ""
