"""Figures that label something and are no amounts: years, and the numbers of columns."""

import re
from collections.abc import Sequence
from itertools import groupby

from cellrole_converters.grammar.footnotes import SUPERSCRIPTS

_COLUMN_NUMBER = re.compile(r"[(\[]?(\d{1,3})[)\]]?")
YEAR = re.compile(rf"(?:19|20)\d\d(?:\.0|(?:[^\w.,]|[{SUPERSCRIPTS}]).*)?", re.DOTALL)


def numbers_columns(row: Sequence[str]) -> bool:
    """Whether a row only counts the columns: (1), (2), (3)."""
    texts = [text for text, _ in groupby(row)]  # a merged number counts once
    numbers = [int(match[1]) for match in map(_COLUMN_NUMBER.fullmatch, texts) if match]
    is_counting = len(numbers) >= max(3, sum(map(bool, texts)) - 1) and numbers == list(range(1, len(numbers) + 1))
    return is_counting and (texts[0] == "1" or any(text.startswith(("(", "[")) for text in texts))
