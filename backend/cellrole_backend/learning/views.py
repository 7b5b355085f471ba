"""Koci's features as the paper's classifiers take them."""

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.forest import Table
from cellrole_converters.features.koci import KOCI_CATEGORIES, KOCI_NAMES

_KOCI_CODES = [(KOCI_NAMES.index(name), code) for name, codes in KOCI_CATEGORIES.items() for code in range(codes)]
_KOCI_AMOUNTS = [place for place, name in enumerate(KOCI_NAMES) if name not in KOCI_CATEGORIES]
ONE_HOT_NAMES = (
    *(KOCI_NAMES[column] for column in _KOCI_AMOUNTS),
    *(f"{KOCI_NAMES[column]}={code}" for column, code in _KOCI_CODES),
)


def one_hot(koci: Table) -> NDArray[np.int16]:
    """Koci's features with a column for each code of each category."""
    places, codes = np.array(_KOCI_CODES).T
    return np.concatenate([koci[:, _KOCI_AMOUNTS], koci[:, places] == codes], axis=1, dtype=np.int16)
