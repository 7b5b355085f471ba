"""What cells hold. Texts that differ only in their digits have one shape, and each shape is studied once."""

import re
import struct
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import count
from typing import NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features.grid import ranks_of
from cellrole_converters.features.words import PAGE_NUMBER, PIVOT_CAPTION, topics_of
from cellrole_converters.grammar.dates import is_temporal
from cellrole_converters.grammar.footnotes import SUPERSCRIPTS, without_superscripts
from cellrole_converters.grammar.missing import is_missing
from cellrole_converters.grammar.numerals import COMMA, POINT, Numeral, magnitudes, numeral_of
from cellrole_converters.grammar.shapes import shapes_of
from cellrole_converters.sheet import Coordinates, Indices, Kind, Sheet

Key = TypeVar("Key", bound=Hashable)


class Form(IntEnum):
    """What a cell's content is, whether the file stores it typed or as text."""

    WORDS = 0
    CODE = 1  # one token of letters and digits
    NUMBER = 2
    YEAR = 3
    DATE = 4  # also times and periods
    BOOLEAN = 5
    MISSING = 6  # an error, or a sign that stands for no value


# A cell's family is its form, less finely told. A missing value counts as the number that it stands for.
WORDY, NUMERIC, TIMELY = range(3)
FAMILY_OF_FORM = np.array([WORDY, WORDY, NUMERIC, TIMELY, TIMELY, WORDY, NUMERIC], np.uint8)


class Traits(NamedTuple):
    """What the shape of a text tells. Only its first 255 characters are read."""

    form: int
    length: int
    tokens: int
    leading_spaces: int
    digits: int
    decimals: int
    negative: int
    starts_with_digit: int
    starts_with_symbol: int
    starts_lower: int
    title_case: int
    upper_case: int
    alphabetic: int
    has_symbol: int
    has_punctuation: int
    has_colon: int
    ends_with_colon: int
    ends_with_stop: int
    bracketed: int
    footnote_mark: int
    has_year: int
    has_percent: int
    numbers_page: int
    pivot_caption: int
    topics: int
    first_topics: int


_STUDIED_LENGTH = 255
_PACKING = struct.Struct(f"{len(Traits._fields)}H")
_ROW_OF_TRAIT = {name: row for row, name in enumerate(Traits._fields)}
_FIRST_YEAR, _LAST_YEAR = 1900, 2060
_MOST_DECIMALS_OF_A_YEAR = 1  # as in 2020.0
_BOOLEAN = re.compile("true|false|yes|no|y|n", re.IGNORECASE)
# Numbers like 1,234 have a decimal comma if the numbers that prove one are at least this share of them.
_LEAST_PROOF = 0.05
_SYMBOL = re.compile(r"[^\w\s.,;:!?]")
_PUNCTUATION = re.compile(r"[.,;!?]")
_FOOTNOTE_MARK = re.compile(rf"[*†‡{SUPERSCRIPTS}]|\\9|[(\[]?(?:99?|[a-z])[)\]/]\s*[^\W\d]|99?\.?\s+[^\W\d]")
_FORM_OF_KIND = np.array([Form.WORDS, Form.NUMBER, Form.DATE, Form.BOOLEAN, Form.MISSING, Form.DATE], np.uint8)


@lru_cache(maxsize=1 << 14)  # the sheets of a batch share many shapes
def _study(shape: str) -> bytes:
    """Give the Traits of a shape, packed as bytes so that those of many shapes join into one array."""
    text = shape.strip() or shape or " "
    numeral = numeral_of(text)
    first, last = text[0], text[-1]
    return _PACKING.pack(
        _form(text, numeral),
        len(text),
        len(text.split()),
        len(shape) - len(shape.lstrip()),
        text.count("9"),
        numeral.decimal_places[_usual_decimal(numeral)] if numeral else 0,
        first in "-−–(△▲",
        first.isdigit(),
        not first.isalnum(),
        first.islower(),
        text.istitle(),
        text.isupper(),
        text.replace(" ", "").isalpha(),
        _SYMBOL.search(text) is not None,
        _PUNCTUATION.search(text) is not None,
        ":" in text,
        last in ":：",
        last in ".。",
        first in "([（" and last in ")]）",
        _FOOTNOTE_MARK.match(text) is not None,
        "9999" in text and "99999" not in text,
        "%" in text,
        PAGE_NUMBER.search(text) is not None,
        PIVOT_CAPTION.match(text) is not None,
        *topics_of(without_superscripts(text)),
    )


def _form(shape: str, numeral: Numeral | None) -> Form:
    """Tell what a shape is. A letter or a measure that touches digits, as in 12e or 5m, more often makes a code."""
    if numeral and not (numeral.is_measure or (numeral.flag in ("p", "r", "e") and not numeral.is_separated)):
        return Form.NUMBER
    has_digit = "9" in shape
    if has_digit and is_temporal(shape):
        return Form.DATE
    if _BOOLEAN.fullmatch(shape):
        return Form.BOOLEAN
    if is_missing(shape):
        return Form.MISSING
    return Form.CODE if has_digit and len(shape.split()) == 1 else Form.WORDS


def _usual_decimal(numeral: Numeral) -> str:
    return POINT if POINT in numeral.decimal_places else COMMA


def number_distinct(keys: Iterable[Key]) -> tuple[Indices, list[Key]]:
    """Give each key's position among the distinct keys, and those keys in order of appearance."""
    positions: defaultdict[Key, int] = defaultdict(count().__next__)
    return np.fromiter(map(positions.__getitem__, keys), np.intp), list(positions)


@dataclass(frozen=True, eq=False)
class Content:
    """What each cell of a sheet holds. `content["length"]` gives one of the Traits for every cell."""

    forms: NDArray[np.uint8]
    values: NDArray[np.float64]  # NaN where there is no number
    shapes: Indices  # equal for texts that differ only in their digits
    traits: NDArray[np.uint16]  # (fields of Traits, cells)

    @classmethod
    def of(cls, sheet: Sheet) -> Self:
        """Study every cell of the sheet."""
        content = cls.of_shapes(sheet)
        content._read_numbers(sheet, ((sheet.kinds == Kind.TEXT) & (content.forms == Form.NUMBER)).nonzero()[0])
        content._find_years()
        return content

    @classmethod
    def of_shapes(cls, sheet: Sheet) -> Self:
        """Study only the shapes, which is quicker. Numbers that are written as text stay NaN, and years are numbers."""
        shapes, distinct = number_distinct(shapes_of(sheet.texts.tolist()))
        studied = b"".join([_study(shape.decode()[:_STUDIED_LENGTH]) for shape in distinct])
        traits = np.frombuffer(studied, np.uint16).reshape(-1, len(Traits._fields)).T.take(shapes, axis=1)
        forms = np.where(sheet.kinds == Kind.TEXT, traits[0].astype(np.uint8), _FORM_OF_KIND[sheet.kinds])
        return cls(forms, np.where(forms == Form.NUMBER, sheet.numbers, np.nan), shapes, traits)

    def __getitem__(self, trait: str) -> NDArray[np.uint16]:
        values: NDArray[np.uint16] = self.traits[_ROW_OF_TRAIT[trait]]
        return values

    @property
    def whole_digits(self) -> NDArray[np.int16]:
        """Count each cell's digits before the decimal sign."""
        return np.subtract(self["digits"], self["decimals"], dtype=np.int16, casting="unsafe")

    def _find_years(self) -> None:
        cells = ((self["has_year"] > 0) & (self["decimals"] <= _MOST_DECIMALS_OF_A_YEAR)).nonzero()[0]
        # Brackets make a number negative, but they leave a year as it is.
        values = np.where(self["bracketed"][cells], -self.values[cells], self.values[cells])
        self.forms[cells[(values >= _FIRST_YEAR) & (values <= _LAST_YEAR) & (np.rint(values) == values)]] = Form.YEAR

    def _read_numbers(self, sheet: Sheet, cells: Indices) -> None:
        """Read the numbers that are written as text. A percentage keeps the size that it shows."""
        if not len(cells):
            return
        texts = sheet.texts[cells]
        example_of_shape = np.full(self.shapes.max() + 1, -1)
        example_of_shape[self.shapes[cells]] = cells
        used, shapes = ranks_of(self.shapes[cells])
        numerals = [_numeral_in(text) for text in sheet.texts[example_of_shape[used]].tolist()]
        digits = np.array([numeral.digits for numeral in numerals], object)[shapes]
        decimals = np.array([[each.decimal_places.get(sign, -1) for each in numerals] for sign in (POINT, COMMA)])
        point_decimals, comma_decimals = decimals[:, shapes]

        has_comma = point_decimals < 0
        values = np.empty(len(cells))

        def read(chosen: NDArray[np.bool_], sign: str) -> None:
            if chosen.any():
                values[chosen] = magnitudes(texts[chosen].tolist(), digits[chosen].tolist(), sign)

        read(~has_comma, POINT)
        read(has_comma, COMMA)
        is_ambiguous = ~has_comma & (comma_decimals >= 0) & (comma_decimals != point_decimals)
        if is_ambiguous.any():
            # 0,125 is below one, since no number begins with a group of zeros.
            is_below_one = is_ambiguous & (values < np.where(point_decimals > 0, 1, 1000))
            votes = np.where(
                is_below_one, np.sign(comma_decimals - point_decimals), 1 * has_comma - (comma_decimals < 0)
            )
            by_neighbours = _favours_comma(votes, sheet.columns[cells], is_ambiguous)
            takes_comma = is_ambiguous & np.where(is_below_one, votes > 0, by_neighbours)
            read(takes_comma, COMMA)
            self["decimals"][cells[takes_comma]] = comma_decimals[takes_comma]
        signs = np.array([-1.0 if numeral.is_negative else 1.0 for numeral in numerals])[shapes]
        self.values[cells] = signs * np.minimum(values, np.finfo(np.float64).max)


def _numeral_in(text: str) -> Numeral:
    """Give the numeral of a text whose form is NUMBER, however much white space surrounds it."""
    numeral = numeral_of(text[:_STUDIED_LENGTH].strip())
    assert numeral is not None
    indent = len(text) - len(text.lstrip())
    return numeral._replace(digits=slice(numeral.digits.start + indent, numeral.digits.stop + indent))


def _favours_comma(
    votes: NDArray[np.int64], columns: Coordinates, is_ambiguous: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Tell for each number whether its column writes a decimal comma or, if that does not show, its sheet does.

    A vote is 1 for a number that proves a comma and -1 for one that proves a point. Features may guess like this, while
    tables may not.
    """
    column_votes = np.bincount(columns, votes)[columns]
    return np.where(column_votes != 0, column_votes > 0, votes.sum() > _LEAST_PROOF * is_ambiguous.sum())
