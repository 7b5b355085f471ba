"""Recognising labels that name a stretch of time."""

import re
from enum import StrEnum
from functools import lru_cache

from cellrole_converters.grammar.dates import MONTHS, is_temporal


class Period(StrEnum):
    """The kinds of periods. Their values name the columns of long tables."""

    YEAR = "year"
    QUARTER = "quarter"
    MONTH = "month"
    OTHER = "period"


_YEAR = r"(?:1[89]|20)\d\d"
_QUARTER = re.compile(
    r"q[1-4]|[1-4]q|(?:[1-4]|1st|2nd|3rd|4th|first|second|third|fourth)\.? quarter|(?:quarter|qtr) ?[1-4]"
)
_HAS_YEAR = re.compile(rf"(?<![\d.,])(?:{_YEAR})(?!\d)")
_MOST_WORDS = 3  # beside a year, as in "1 January 2020" and "2019 (est.)"


@lru_cache(maxsize=4096)
def period_of(label: str) -> Period | None:
    """Tell what kind of period a label without footnote marks names, if it names one."""
    text = label.casefold().strip(" .")
    if re.fullmatch(_YEAR, text):
        return Period.YEAR
    if text in MONTHS:
        return Period.MONTH
    if _QUARTER.fullmatch(text):
        return Period.QUARTER
    is_dated = _HAS_YEAR.search(text) and len(text.split()) <= _MOST_WORDS
    return Period.OTHER if is_dated or is_temporal(text) else None
