"""Recognising figures that are labels and not amounts: years, and the numbers of columns."""

import re
from collections.abc import Sequence
from itertools import groupby

from cellrole_converters.grammar.footnotes import SUPERSCRIPTS

_FEWEST_NUMBERED = 3  # columns
_COLUMN_NUMBER = re.compile(r"[(\[]?(\d{1,3})[)\]]?")
YEAR = re.compile(rf"(?:19|20)\d\d(?:\.0|(?:[^\w.,]|[{SUPERSCRIPTS}]).*)?", re.DOTALL)


def numbers_columns(row: Sequence[str]) -> bool:
    """Tell whether a row only counts the columns, as in (1), (2), (3)."""
    texts = [text for text, _ in groupby(row)]  # a merged number counts once
    numbers = [int(match[1]) for match in map(_COLUMN_NUMBER.fullmatch, texts) if match]
    n_filled = sum(map(bool, texts))  # of which one may be the row's label
    is_counting = len(numbers) >= max(_FEWEST_NUMBERED, n_filled - 1) and numbers == list(range(1, len(numbers) + 1))
    return is_counting and (texts[0] == "1" or any(text.startswith(("(", "[")) for text in texts))
