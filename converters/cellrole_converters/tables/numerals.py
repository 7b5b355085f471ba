"""Reading the numbers that a column writes as text. They are read together, and only if that leaves no doubt."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.grammar.currencies import COMMON_CODES
from cellrole_converters.grammar.footnotes import MARK
from cellrole_converters.grammar.numerals import COMMA, POINT, Numeral, magnitudes, numeral_of
from cellrole_converters.grammar.shapes import in_ascii
from cellrole_converters.grammar.units import PERCENT
from cellrole_converters.sheet import Indices
from cellrole_converters.tables.entries import Entries, EntryKind, Mask

# A leading zero, a telephone number, a card's last digits behind stars, or 12E-3.
_CODE = re.compile(r"\n(?:[-+(*]*0\d|\+\d{8}|\*{3,}\d|\d\d+[eE][-+])")
_PREFIXED = re.compile(rf"(?:(?!(?:{'|'.join(COMMON_CODES)}) )[A-Z]{{3}}[- ]?\d++\n?)++")  # but EUR 5 is an amount
_NO_SECTION = re.compile(r"[^\d.\n]|\.0\d|\.\d{3}")
_BELOW_ONE = {POINT: re.compile(r"(?<![\d.,])0\."), COMMA: re.compile(r"(?<![\d.,])0,")}
_FOOTNOTES = re.compile(rf"(?:,?\s*{MARK})+\s*")
_FLAG_LETTERS = re.compile(rf"(?:,?\s*(?:{MARK}|[(\[]\w+[)\]]|[preEPR]))+\s*")
_POWER_OF_TEN = re.compile(r"^10[⁰¹²³⁴⁵⁶⁷⁸⁹]+$", re.MULTILINE)
_FOOTNOTE_NUMBER = len("(1)")
_LEAST_CODE = 1000  # whole numbers from here on that are all of one length may be years or codes
_GROUP = 3  # digits between two signs for thousands
_FEWEST_ALTERNATING = 4
_LEAST_FLAGGED = 1000  # a smaller whole number with a letter on it is more often pence or a house number
_LOWEST_GRADE, _HIGHEST_AGE = 10, 120
_LIKE_SIZE = 10  # times larger or smaller than the others, at most
_CURRENCIES_WITH_POINT = {"$", "£", "US$", "USD", "GBP", "¥", "￥", "円", "₹"}


@dataclass(frozen=True, eq=False)
class WrittenNumbers:
    """The numbers of one column that are written as text. Each array has one element for each text."""

    records: Indices
    texts: NDArray[np.object_]
    numerals: list[Numeral]  # one for each shape
    shapes: Indices  # each text's position in `numerals`

    @classmethod
    def of(cls, entries: Entries) -> Self:
        """Collect a column's written numbers, and study one text of each shape."""
        records = entries.at(EntryKind.WRITTEN_NUMBER)
        texts = entries.texts[records]
        shapes = entries.shapes[records]
        examples = np.full(shapes.max() + 1, -1)
        examples[shapes] = np.arange(len(records))
        is_used = examples >= 0
        numerals = [numeral for text in texts[examples[is_used]].tolist() if (numeral := numeral_of(text))]
        return cls(records, texts, numerals, (np.cumsum(is_used) - 1)[shapes])

    @cached_property
    def _joined_texts(self) -> str:
        return in_ascii("\n".join(self.texts.tolist()))

    @cached_property
    def decimals(self) -> frozenset[str]:
        """The decimal signs that fit all the texts. There are two where the texts leave it open."""
        signs = frozenset((POINT, COMMA)).intersection(*(numeral.decimal_places for numeral in self.numerals))
        if len(signs) > 1 and self.is_separated:
            return frozenset(sign for sign in signs if _BELOW_ONE[sign].search(self._joined_texts)) or signs
        return signs

    @cached_property
    def is_separated(self) -> bool:
        """Whether any text has a point or a comma."""
        return any(numeral.is_separated for numeral in self.numerals)

    @property
    def proven(self) -> str:
        """The decimal sign, if only one fits."""
        return min(self.decimals) if len(self.decimals) == 1 else ""

    @property
    def shows_grouping(self) -> bool:
        """Whether a text such as 1,234.5 or 1.234.567 shows the sign for thousands, which no version number does."""
        return bool(self.proven) and ("," if self.proven == POINT else ".") in self._joined_texts

    @property
    def only_separator(self) -> str:
        """The one sign, point or comma, that the texts hold where they leave its meaning open."""
        return COMMA if "," in self._joined_texts else POINT

    @property
    def has_hundreds(self) -> bool:
        """Whether there are whole numbers such as 567, which go with 1,234 as a thousand and more."""
        return any(not each.is_separated and each.digits.stop - each.digits.start == _GROUP for each in self.numerals)

    @property
    def is_in_dollars_or_the_like(self) -> bool:
        """Whether a text names a currency whose users write a decimal point."""
        return any(numeral.unit in _CURRENCIES_WITH_POINT for numeral in self.numerals)

    @property
    def units(self) -> NDArray[np.object_]:
        """The unit of each text, or "" where it has none."""
        return np.array([numeral.unit for numeral in self.numerals], object)[self.shapes]

    @cached_property
    def flagged(self) -> Mask:
        """Whether each text has a footnote mark or a letter beside its number."""
        return self._for_each_text([bool(numeral.flag) for numeral in self.numerals])

    def values(self, decimal: str) -> NDArray[np.float64]:
        """Read the texts under a decimal sign. Percentages become fractions of 1, as spreadsheets store them."""
        digits = np.array([numeral.digits for numeral in self.numerals], object)[self.shapes]
        exponents = ["e-2" if numeral.unit == PERCENT else "" for numeral in self.numerals]
        values = np.empty(len(self.texts))
        for exponent in set(exponents):
            chosen = self._for_each_text([each == exponent for each in exponents])
            values[chosen] = magnitudes(self.texts[chosen].tolist(), digits[chosen].tolist(), decimal, exponent)
        values[self._for_each_text([numeral.is_negative for numeral in self.numerals])] *= -1
        return values

    def are_codes(self) -> bool:
        """Tell whether the texts are codes such as 007 and CAD-101, or versions that go from 1.9 to 1.10."""
        if _CODE.search("\n" + self._joined_texts) or _PREFIXED.fullmatch(self._joined_texts):
            return True
        if ".10" not in self._joined_texts or _NO_SECTION.search(self._joined_texts):
            return False
        texts = set(self._joined_texts.split("\n"))
        return any(text.endswith(".10") and not texts.isdisjoint((text[:-1], f"{text[:-2]}9")) for text in texts)

    def brackets_are_doubtful(self, entries: Entries) -> bool:
        """Tell whether a number in brackets may be something other than a loss.

        Accountants bracket losses. Statisticians bracket footnote numbers, and an error below each estimate.
        """
        if not any(numeral.is_bracketed for numeral in self.numerals):
            return False
        if (
            any(numeral.has_minus for numeral in self.numerals)
            or (entries.numbers(entries.at(EntryKind.NUMBER)) < 0).any()
        ):
            return True
        if any(numeral.unit not in ("", PERCENT) for numeral in self.numerals):
            return False
        own = self._for_each_text([numeral.is_bracketed for numeral in self.numerals])
        bracketed = np.isin(entries.at(EntryKind.NUMBER, EntryKind.WRITTEN_NUMBER), self.records[own])
        alternate = len(bracketed) >= _FEWEST_ALTERNATING and bracketed[1::2].all() and not bracketed[::2].any()
        are_footnotes = all(len(text) == _FOOTNOTE_NUMBER and "(" in text for text in self.texts[own])
        return bool(bracketed.all() or alternate or are_footnotes)

    def flags_are_doubtful(self, stored: NDArray[np.float64], is_label: bool) -> bool:
        """Tell whether what stands beside a number may change it, as in 75p among pounds, 5 k, or 10³.

        A footnote's mark does not. A letter or a bracket does not if it flags a few among plain numbers of like size.
        """
        if self._minuses_are_doubtful(stored, is_label):
            return True
        if not self.flagged.any():
            return False
        if len(set(_POWER_OF_TEN.findall(self._joined_texts))) > 1:
            return True
        lettered = [bool(each.flag) and not _FOOTNOTES.fullmatch(each.flag) for each in self.numerals]
        if not any(lettered):
            return False
        sizes = np.abs(self.values(max(self.decimals)))
        plain = np.append(sizes[~self._for_each_text(lettered)], np.abs(stored))
        if (
            is_label
            or not len(plain)
            or not all(_FLAG_LETTERS.fullmatch(each.flag) for each in self.numerals if each.flag)
        ):
            return True
        is_whole = self._for_each_text([not numeral.is_separated for numeral in self.numerals])
        # A letter after a space makes a seat or a house too, unless decimals or footnotes show that these are figures.
        is_bare = is_whole.all() and not len(stored) and not re.search(MARK, self._joined_texts)
        flags = [numeral.flag.strip() if is_bare else numeral.flag for numeral in self.numerals]
        touches = self._for_each_text([len(flag) == 1 and flag in "preEPR" for flag in flags])
        may_be_pence = self._for_each_text(
            [numeral.flag.endswith("p") and not numeral.unit for numeral in self.numerals]
        )
        unlike = (sizes > _LIKE_SIZE * plain.max()) | (is_whole & (plain % 1 > 0).any()) | ("£" in self._joined_texts)
        return bool((touches & is_whole & (sizes < _LEAST_FLAGGED)).any() or (may_be_pence & unlike).any())

    def _minuses_are_doubtful(self, stored: NDArray[np.float64], is_label: bool) -> bool:
        """Tell whether a minus after numbers may be no loss: in classes (5-, 10-), a top class, a grade or a code."""
        own = self._for_each_text([numeral.ends_in_minus for numeral in self.numerals])
        if not own.any() or any(numeral.unit and not numeral.is_measure for numeral in self.numerals):
            return False
        sizes = np.append(np.abs(self.values(max(self.decimals))), np.abs(stored))
        are_all, are_ascending = own.all() and not len(stored), (np.diff(sizes) > 0).all()
        if any(numeral.is_separated and numeral.ends_in_minus for numeral in self.numerals):
            return bool(are_all and are_ascending)
        is_top = (sizes[: len(own)][own] == sizes.max()).all() and (are_ascending or sizes.max() <= _HIGHEST_AGE)
        are_codes = sizes.min() >= _LEAST_CODE and len({len(str(size)) for size in sizes.tolist()}) == 1
        return bool(is_label or are_all or is_top or are_codes or sizes.max() <= _LOWEST_GRADE)

    def _for_each_text(self, by_shape: list[bool]) -> Mask:
        return np.array(by_shape, bool)[self.shapes]
