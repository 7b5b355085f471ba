"""Numbers written as text. A column is read as a whole, and each pattern of digits is studied once."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

POINT, COMMA = "point", "comma"
_NINES = bytes.maketrans(b"012345678", b"9" * 9)
# Full-width, Arabic and Persian digits and signs
_TO_ASCII = str.maketrans("０１２３４５６７８９٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹．，％－＋٫٬٪", 3 * "0123456789" + ".,%-+.,%")
_SPACES, _CURRENCIES, _MINUSES = " \xa0\u202f\u2009", "$€£¥₹", "-−–"
_AROUND = re.compile(
    rf"""(?P<before>[-−–+(]?[{_SPACES}]*(?:[{_CURRENCIES}][{_SPACES}]*)?(?:[-−–+(][{_SPACES}]*)?)
    (?P<body>[.,]?9(?:[9.,'’{_SPACES}]*9)?)(?P<exponent>[eE][-+]9{{1,3}}|(?<=[.,]9)[eE]9{{1,2}})?
    (?P<after>\)?[{_SPACES}]*[%{_CURRENCIES}]?\)?)""",
    re.VERBOSE,
)
_BODIES = {
    POINT: re.compile(rf"(?:9*|9{{1,3}}([,'’{_SPACES}])999(?:\1 999)*|99?(?:,99)+,999)(?:\.9+)?", re.VERBOSE),
    COMMA: re.compile(rf"(?:9*|9{{1,3}}([.'’{_SPACES}])999(?:\1 999)*)(?:,9+)?", re.VERBOSE),
}
_COMMON = dict.fromkeys(f"{_SPACES}{_CURRENCIES}%)'’") | dict.fromkeys(f"{_MINUSES}(", "-")
_TO_PYTHON = {
    POINT: str.maketrans(_COMMON | {",": None}),
    COMMA: str.maketrans(_COMMON | {".": None, ",": "."}),
}
_CODE = re.compile(r"\n(?:[-+(]?0\d|\+\d{8})")  # a leading zero, or a telephone number
_NO_SECTION = re.compile(r"[^\d.\n]|\.0\d|\.\d{3}")
_BELOW_ONE = {POINT: re.compile(r"(?<![\d.,])0\."), COMMA: re.compile(r"(?<![\d.,])0,")}
_EXACT_DIGITS = 15


class _Pattern(NamedTuple):
    decimals: frozenset[str]  # the decimal signs under which it is a number
    separated: bool
    unit: str
    bracketed: bool
    minus: bool


class Numerals(NamedTuple):
    """Texts that are all numbers."""

    lines: str
    decimals: frozenset[str]  # the decimal signs that fit them all; both where the texts leave it open
    separated: bool  # whether the sign matters
    unit: str

    def values(self, decimal: str) -> NDArray[np.float64]:
        numbers = self.lines.translate(_TO_PYTHON[decimal]).split("\n")
        if self.unit == "%":  # shifting the exponent, unlike dividing, adds no rounding error
            numbers = [f"{number}e-2" for number in numbers]
        return np.array(numbers, np.float64)


def is_numeral(text: str) -> bool:
    return _study(_in_ascii(text).encode(errors="replace").translate(_NINES)) is not None


def read_numerals(texts: Sequence[str]) -> Numerals | None:
    """None unless every text is a number, under one decimal sign and in one unit."""
    if not is_numeral(texts[0]):
        return None
    lines = _in_ascii("\n".join(texts))
    shapes = lines.encode(errors="replace").translate(_NINES).split(b"\n")
    patterns = [pattern for shape in set(shapes) if (pattern := _study(shape))]
    if len(shapes) != len(texts) or len(patterns) < len(set(shapes)) or _CODE.search("\n" + lines):
        return None
    if _are_sections(lines):
        return None
    decimals = frozenset.intersection(*(pattern.decimals for pattern in patterns))
    if len(decimals) > 1:
        decimals = frozenset(sign for sign in decimals if _BELOW_ONE[sign].search(lines)) or decimals
    units = {pattern.unit for pattern in patterns}
    if not decimals or len(units if "%" in units else units - {""}) > 1:
        return None
    if any(pattern.bracketed for pattern in patterns) and not _brackets_mean_minus(texts, patterns):
        return None
    return Numerals(lines, decimals, any(pattern.separated for pattern in patterns), max(units))


def _in_ascii(text: str) -> str:
    return text if text.isascii() else text.translate(_TO_ASCII)


@lru_cache(maxsize=4096)
def _study(shape: bytes) -> _Pattern | None:
    match = _AROUND.fullmatch(shape.decode()) if len(shape) < 64 else None
    if not match:
        return None
    before, body, after = match["before"], match["body"], match["after"]
    signs = sum(map(before.count, f"{_MINUSES}+("))
    units = [each for each in before + after if each in f"%{_CURRENCIES}"]
    decimals = frozenset(sign for sign, pattern in _BODIES.items() if pattern.fullmatch(body))
    separated = "." in body or "," in body
    is_long_code = not separated and body.count("9") > _EXACT_DIGITS
    is_odd = signs > 1 or len(units) > 1 or before.count("(") != after.count(")") or (match["exponent"] and units)
    if not decimals or is_long_code or is_odd:
        return None
    return _Pattern(decimals, separated, "".join(units), "(" in before, any(sign in before for sign in _MINUSES))


def _are_sections(lines: str) -> bool:
    """Sections and versions go from 1.9 to 1.10, which is not 1.1. Amounts have as many decimals throughout."""
    if ".10" not in lines or _NO_SECTION.search(lines):
        return False
    texts = set(lines.split("\n"))
    return any(text.endswith(".10") and not texts.isdisjoint((text[:-1], f"{text[:-2]}9")) for text in texts)


def _brackets_mean_minus(texts: Sequence[str], patterns: list[_Pattern]) -> bool:
    """Accountants bracket losses. Statisticians bracket footnote numbers, and an error below each estimate."""
    bracketed = np.array(["(" in text for text in texts])
    has_currency = any(pattern.unit not in ("", "%") for pattern in patterns)
    alternates = len(texts) > 3 and bracketed[1::2].all() and not bracketed[::2].any()
    footnotes = all(len(text) == 3 for text in texts if "(" in text)
    if any(pattern.minus for pattern in patterns):
        return False
    return has_currency or not (bracketed.all() or alternates or footnotes)
