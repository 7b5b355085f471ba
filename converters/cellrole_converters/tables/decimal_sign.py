"""Deciding whether 1,234 is above a thousand or a little over one, where a column's own texts do not prove it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.grammar.numerals import COMMA, POINT
from cellrole_converters.tables.numerals import WrittenNumbers

_LIKE_SIZE = 30  # times larger or smaller, at most: less than half the way between the two readings
_OTHER = {POINT: COMMA, COMMA: POINT}


class DecimalVerdict(NamedTuple):
    """The decimal sign under which a column is read."""

    decimal: str
    is_assumed: bool = False  # so that the user is told


def settle_decimal(
    numbers: WrittenNumbers, stored: NDArray[np.float64], others: Sequence[WrittenNumbers]
) -> DecimalVerdict | None:
    """Choose a column's decimal sign by the numbers around it, or give None if they leave it open.

    `stored` has the column's stored numbers, and `others` the written ones of every column of the table. Another
    column's 1.5 may be a version or a section, so it never makes 1.234 a fraction. It only supports the reading of
    1,234 as thousands, which is the usual one.
    """
    as_thousands = _OTHER[numbers.only_separator]
    by_size, are_whole = _fitting_stored(numbers, stored), not (stored % 1).any()
    if by_size == as_thousands or (by_size and not are_whole):
        return DecimalVerdict(by_size)
    proven = {other.proven for other in others if other.proven}
    if len(proven) == 1 and any(other.shows_grouping for other in others):
        return DecimalVerdict(proven.pop())
    if len(stored) and are_whole:  # a program that expects other signs stores 567, and leaves 1,234 as text
        return DecimalVerdict(as_thousands, is_assumed=True)
    if proven == {as_thousands}:
        return DecimalVerdict(as_thousands, is_assumed=not (numbers.has_hundreds or numbers.is_in_dollars_or_the_like))
    if not proven and as_thousands == POINT and (numbers.has_hundreds or numbers.is_in_dollars_or_the_like):
        return DecimalVerdict(as_thousands)
    return None


def _fitting_stored(numbers: WrittenNumbers, stored: NDArray[np.float64]) -> str | None:
    """Give the one sign that makes the texts as large as the stored numbers. The two lie a thousandfold apart."""
    sizes = np.abs(stored[stored != 0])
    if not len(sizes):
        return None
    largest = {sign: np.abs(numbers.values(sign)).max() for sign in numbers.decimals}
    fitting = [sign for sign, size in largest.items() if sizes.min() / _LIKE_SIZE < size < sizes.max() * _LIKE_SIZE]
    return fitting[0] if len(fitting) == 1 else None
