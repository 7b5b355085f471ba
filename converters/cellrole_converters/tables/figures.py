"""A quick look at whether cells hold figures, words or marks."""

import re
from collections.abc import Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.grammar.footnotes import SUPERSCRIPTS
from cellrole_converters.grammar.missing import is_missing
from cellrole_converters.sheet import Indices, Kind, Sheet

_FIGURE = re.compile(rf"[\W{SUPERSCRIPTS}]{{0,4}}\d[\d\W{SUPERSCRIPTS}]*(?:[eE][-+]\d+)?")
_COLUMN_NUMBER = re.compile(r"[(\[]?(\d{1,3})[)\]]?")
YEAR = re.compile(rf"(?:19|20)\d\d(?:\.0|(?:[^\w.,]|[{SUPERSCRIPTS}]).*)?", re.DOTALL)


def are_figures(sheet: Sheet, cells: Indices) -> NDArray[np.bool_]:
    """Numbers, dates and times, whether stored as such or as text."""
    kinds = sheet.kinds[cells]
    figures: NDArray[np.bool_] = kinds != Kind.TEXT
    is_text = ~figures
    figures[is_text] = [match is not None for match in map(_FIGURE.fullmatch, sheet.texts[cells[is_text]].tolist())]
    return figures


def is_mark(text: str) -> bool:
    """Whether a text stands in for a value that is missing."""
    return is_missing(text)


def numbers_columns(row: Sequence[str]) -> bool:
    """Whether a row only counts the columns: (1), (2), (3)."""
    texts = [text for text, _ in groupby(row)]  # a merged number counts once
    numbers = [int(match[1]) for match in map(_COLUMN_NUMBER.fullmatch, texts) if match]
    is_counting = len(numbers) >= max(3, sum(map(bool, texts)) - 1) and numbers == list(range(1, len(numbers) + 1))
    return is_counting and (texts[0] == "1" or any(text.startswith(("(", "[")) for text in texts))
