"""Turns Koci's features into the columns that the paper's classifiers take."""

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.forest import Table
from cellrole_converters.features.koci import KOCI_CATEGORIES, KOCI_NAMES

_KOCI_CODES = [(KOCI_NAMES.index(name), code) for name, codes in KOCI_CATEGORIES.items() for code in range(codes)]
_KOCI_AMOUNTS = [column for column, name in enumerate(KOCI_NAMES) if name not in KOCI_CATEGORIES]
ONE_HOT_NAMES = (
    *(KOCI_NAMES[column] for column in _KOCI_AMOUNTS),
    *(f"{KOCI_NAMES[column]}={code}" for column, code in _KOCI_CODES),
)


def one_hot(koci: Table) -> NDArray[np.int16]:
    """Turn (cells, KOCI_NAMES) into (cells, ONE_HOT_NAMES), which has a column for each code of each category."""
    columns, codes = np.array(_KOCI_CODES).T
    return np.concatenate([koci[:, _KOCI_AMOUNTS], koci[:, columns] == codes], axis=1, dtype=np.int16)
