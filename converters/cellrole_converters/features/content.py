"""What cells hold. Texts that differ only in their digits have one shape, and each shape is studied once."""

import re
import struct
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from itertools import count
from typing import NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.features.words import topics_of
from cellrole_converters.sheet import Indices, Kind, Sheet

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


class Traits(NamedTuple):
    """What a shape tells. Only its first 255 characters are read."""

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
    topics: int
    first_topics: int


_STUDIED_LENGTH = 255
_PACKING = struct.Struct(f"{len(Traits._fields)}H")
_YEARS = (1900, 2060)
_NINES = bytes.maketrans(b"012345678", b"9" * 9)
_SIGNS = r"[-+−–(<>~≈$€£¥△▲ \xa0]"
_FORMS = re.compile(
    rf"""(?P<NUMBER>{_SIGNS}*(?:9{{1,3}}(?:[ ,'\xa0\u202f]999|\.999(?=[.,])|(?<=\.999)\.999)+|9+|(?=[.,]9))
        (?:[.,](?P<decimals>9*))?(?:e[-+]?9+)?[ \xa0]?[-%$€£)*]*(?:\ ?[(\[][a-z][)\]]|\ [a-z])?)
    |(?P<DATE>(?:9{{1,4}}[-/.]9{{1,2}}[-/.]9{{1,4}}|9999\ ?[-/–]\ ?9{{2,4}}|9{{1,2}}[/.]9999)(?:[ t]9+:[9:.+z ]+[apm]*)?
        |9{{1,2}}:99(?::99)?(?:\ ?[ap]m)?|(?:9{{1,2}}[-/ ])?[^\W\d]{{3}}[-/]99(?:99)?|9{{1,2}}-[^\W\d]{{3}}
        |9999[- ]?[qmt]9+|[qt]9[- ]9999)
    |(?P<BOOLEAN>true|false|yes|no|y|n)
    |(?P<MISSING>[-–—−－―.…_*:?/x×・†‡\# ]{{1,5}}|\$\ *-
        |[-(\[][a-z]{{1,2}}[-)\]]|n[./]?[adcsp]\.?|nan|null|none|\#[a-z/9]+[!?]?)
    |(?P<CODE>(?=.*9)\S+)""",
    re.VERBOSE | re.IGNORECASE,
)
_FORM_OF = {form.name: form.value for form in Form}
_SYMBOL = re.compile(r"[^\w\s.,;:!?]")
_PUNCTUATION = re.compile(r"[.,;!?]")
_FOOTNOTE_MARK = re.compile(r"[*†‡¹²³]|\\9|[(\[]?(?:99?|[a-z])[)\]/]\s*[^\W\d]|99?\.?\s+[^\W\d]")
_NOT_DIGITS = re.compile(r"[^0-9\n]+")
_FORM_OF_KIND = np.array([Form.WORDS, Form.NUMBER, Form.DATE, Form.BOOLEAN, Form.MISSING, Form.DATE], np.uint8)


def _study(shape: str) -> bytes:
    """The fields of Traits."""
    text = shape.strip() or shape or " "
    match = _FORMS.fullmatch(text)
    first, last = text[0], text[-1]
    return _PACKING.pack(
        _FORM_OF[match.lastgroup or ""] if match else Form.WORDS,
        len(text),
        len(text.split()),
        len(shape) - len(shape.lstrip()),
        text.count("9"),
        len(match["decimals"] or "") if match else 0,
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
        *topics_of(text),
    )


def number_distinct(keys: Iterable[Key]) -> tuple[Indices, list[Key]]:
    """Each key's position among the distinct keys, and those in order of appearance."""
    positions: defaultdict[Key, int] = defaultdict(count().__next__)
    return np.fromiter(map(positions.__getitem__, keys), np.intp), list(positions)


@dataclass(frozen=True, eq=False)
class Content:
    """One entry for each cell."""

    forms: NDArray[np.uint8]
    values: NDArray[np.float64]  # NaN where there is no number
    shapes: Indices  # equal for texts that differ only in their digits
    traits: NDArray[np.uint16]  # (fields of Traits, cells)

    @classmethod
    def of(cls, sheet: Sheet) -> Self:
        shapes, distinct = number_distinct(
            [text.encode(errors="replace").translate(_NINES) for text in sheet.texts.tolist()]
        )
        studied = b"".join([_study(shape.decode()[:_STUDIED_LENGTH]) for shape in distinct])
        traits = np.frombuffer(studied, np.uint16).reshape(-1, len(Traits._fields)).T.take(shapes, axis=1)
        is_text = sheet.kinds == Kind.TEXT
        forms = np.where(is_text, traits[0].astype(np.uint8), _FORM_OF_KIND[sheet.kinds])
        content = cls(forms, np.where(forms == Form.NUMBER, sheet.numbers, np.nan), shapes, traits)
        content._read_numbers(sheet, np.flatnonzero(is_text & (forms == Form.NUMBER)))
        sizes = np.where(content["bracketed"] > 0, -content.values, content.values)
        forms[(content["has_year"] > 0) & (content["decimals"] < 2) & (np.rint(np.clip(sizes, *_YEARS)) == sizes)] = (
            Form.YEAR
        )
        return content

    def __getitem__(self, trait: str) -> NDArray[np.uint16]:
        values: NDArray[np.uint16] = self.traits[Traits._fields.index(trait)]
        return values

    def _read_numbers(self, sheet: Sheet, cells: Indices) -> None:
        if len(cells):
            lines = "\n".join([text.strip()[:40] for text in sheet.texts[cells].tolist()])
            digits = np.array([line or "0" for line in _NOT_DIGITS.sub("", lines).split("\n")], np.float64)
            self.values[cells] = np.where(self["negative"][cells], -digits, digits) / 10.0 ** self["decimals"][
                cells
            ].astype(float)
