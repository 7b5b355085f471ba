"""The paper's three classes, and its preparation of a labelled sheet."""

import numpy as np

from cellrole_converters.roles import CellRoles, RoleSet
from cellrole_converters.sheet import Indices

HEADER_CLASS, DATA_CLASS, METADATA_CLASS, UNCOUNTED = range(4)  # the first three are positions in PAPER_ROLES
DATA_CAP = 100

# For each default role, and last for an unlabelled cell.
_CLASS_OF_BASE = np.array([HEADER_CLASS, *[DATA_CLASS] * 3, *[METADATA_CLASS] * 2, *[UNCOUNTED] * 2], np.int8)


def classes_of(roles: CellRoles, role_set: RoleSet) -> CellRoles:
    """Give the class of each role: header, data, metadata, or UNCOUNTED for `other` and for no label."""
    return _CLASS_OF_BASE[role_set.to_base(roles)]


def prepared_cells(roles: CellRoles, role_set: RoleSet) -> Indices:
    """Give the cells that the paper keeps: at most 100 data cells, drawn at random, and none that is `other`."""
    classes = classes_of(roles, role_set)
    kept = (classes != DATA_CLASS) & (classes != UNCOUNTED)
    kept[draw(np.flatnonzero(classes == DATA_CLASS), DATA_CAP)] = True
    return np.flatnonzero(kept)


def draw(cells: Indices, limit: int) -> Indices:
    """Draw at most `limit` of the cells, at random but the same every time."""
    if len(cells) <= limit:
        return cells
    return np.sort(np.random.default_rng(len(cells)).choice(cells, limit, replace=False))
