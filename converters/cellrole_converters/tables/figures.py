"""A quick look at whether cells hold figures or words."""

import re

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.sheet import Indices, Kind, Sheet

_FIGURE = re.compile(r"\W{0,4}\d[\d\W]*(?:[eE][-+]\d+)?")
YEAR = re.compile(r"(?:19|20)\d\d(?:\.0|\W.*)?", re.DOTALL)


def are_figures(sheet: Sheet, cells: Indices) -> NDArray[np.bool_]:
    """Numbers, dates and times, whether stored as such or as text."""
    kinds = sheet.kinds[cells]
    figures: NDArray[np.bool_] = kinds != Kind.TEXT
    is_text = ~figures
    figures[is_text] = [match is not None for match in map(_FIGURE.fullmatch, sheet.texts[cells[is_text]].tolist())]
    return figures
