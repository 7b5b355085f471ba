"""One value of an example row, and the ways in which a sheet may spell it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cellrole_converters.datasets.schemas.patterns import plain, word_spans
from cellrole_converters.datasets.sheets import Mask, SheetView
from cellrole_converters.datasets.values import MOMENTS, MONTH, QUARTER, period_in, readings_of
from cellrole_converters.grammar.numerals import numeral_of
from cellrole_converters.grammar.units import PERCENT
from cellrole_converters.tables.table import Column, Type

_FLOAT_ERROR = 1e-9
_MOST_WORDS = 6  # of a date or a number within a text
_LONGEST_SEARCHED = 300  # characters of a text in which those are looked for
_PERIOD = re.compile(r"\d{4}-(?:0[1-9]|1[0-2]|Q[1-4])")


@dataclass(frozen=True)
class Wanted:
    """One value of an example row, which the sheet may spell in another way."""

    text: str
    aliases: tuple[str, ...] = ()  # how one sheet shows this very date or number, as in Jan-25

    def on(self, sheet: SheetView) -> "Wanted":
        """Give the value with the ways in which this sheet shows it."""
        if self.is_text or not sheet.stored:
            return self
        stored = (
            (text, Column("", held, np.array([value])))
            for text, (held, value) in sheet.stored.items()
            if self._may_be(value)
        )
        return Wanted(self.text, tuple(text for text, column in stored if self.equals(column)[0]))

    @cached_property
    def _values(self) -> list[float]:
        return [value for each in (Type.NUMBER, Type.DATETIME) for value in readings_of(self.text, each).values()]

    @property
    def is_zero(self) -> bool:
        """Whether it is the number 0, for which a report may print a dash."""
        return 0 in self._values

    def _may_be(self, value: float) -> bool:
        return bool(self.period) or any(abs(value - each) < 1 for each in self._values)

    @cached_property
    def period(self) -> str:
        """Its type if it is written like 2026-03 or 2026-Q1, and else nothing."""
        return (QUARTER if "Q" in self.text else MONTH) if _PERIOD.fullmatch(self.text) else ""

    @cached_property
    def is_text(self) -> bool:
        """Whether it can only be found as it is written."""
        return not self.period and not any(readings_of(self.text, each) for each in Type if each != Type.TEXT)

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        spellings = (r"\s+".join(map(re.escape, text.split())) for text in (self.text, *self.aliases))
        zeros = "0*" * self.text.isdigit()  # which a spreadsheet program drops when it saves the example
        return re.compile(zeros + "|".join(spellings), re.IGNORECASE)

    def equals(self, column: Column, *, may_be_rounded: bool = True) -> Mask:
        """Tell which of a column's values are this one. A number may be rounded, as the sheet shows it."""
        if not self.text:
            return column.missing
        if column.type == Type.TEXT:
            texts = column.texts()
            is_read = not self.is_text and (column.is_figures or not column.letter or bool(self.period))
            equal = {text for text in set(texts) if self._regex.fullmatch(text) or (is_read and self._means(text))}
            return np.array([text in equal for text in texts], bool)
        if self.period and column.type in MOMENTS:
            return np.array([self._means(text) for text in column.texts()], bool)
        is_equal = np.zeros(len(column.values), bool)
        for spelling, value in readings_of(self.text, column.type).items():
            is_equal |= np.abs(column.values - value) <= self._rounding(spelling) * may_be_rounded + _FLOAT_ERROR
        return is_equal

    def _rounding(self, spelling: str) -> float:
        numeral = numeral_of(self.text)
        if not numeral or spelling not in numeral.decimal_places:
            return 0
        return 10.0 ** -(numeral.decimal_places[spelling] + 2 * (numeral.unit == PERCENT)) / 2

    def _means(self, text: str) -> bool:
        if self.period:
            return period_in(text, self.period) == self.text
        readings = ((readings_of(self.text, each), readings_of(text, each)) for each in (Type.NUMBER, Type.DATETIME))
        return any(set(own.values()) & set(others.values()) for own, others in readings)

    def spans_in(self, text: str, *, in_any_spelling: bool = True) -> list[tuple[int, int]]:
        """Find where a text holds this value, as whole words."""
        found = [match.span() for match in self._regex.finditer(text)] if self.text else []
        is_spelled = in_any_spelling and not self.is_text and len(text) <= _LONGEST_SEARCHED
        if not found and not (is_spelled and any(map(str.isdigit, text))):
            return []
        words = word_spans(text)
        inner = {at for start, stop in words for at in range(start + 1, stop)}
        if found := [span for span in found if inner.isdisjoint(span)]:
            return found
        if self.period and self.text[2:4] not in text:
            return []
        windows = ((start, stop) for at, (start, _) in enumerate(words) for _, stop in words[at : at + _MOST_WORDS])
        spans = [(start, stop) for start, stop in windows if is_spelled and self._means(text[start:stop])]
        return sorted(spans, key=lambda span: span[1] - span[0])[: 1 if self.period else None]


def without_values(text: str, values: Sequence[Wanted]) -> str:
    """Make a pattern of a text, in which these values may be any others."""
    pattern = plain(" ".join(text.split()))
    for wanted in values:
        for start, stop in wanted.spans_in(pattern)[:1]:
            pattern = f"{pattern[:start]}*{pattern[stop:]}"
    return re.sub(r"\*+", "*", pattern)
