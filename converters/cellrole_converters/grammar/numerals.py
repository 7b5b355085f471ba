"""Recognising and reading numbers that are written as text, with their signs, units and footnote flags."""

import re
from collections.abc import Iterable
from functools import lru_cache
from operator import getitem
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.grammar.currencies import ADJECTIVES, COMMON_CODES, SIGN, has_other_meaning, is_code
from cellrole_converters.grammar.footnotes import MARK
from cellrole_converters.grammar.shapes import in_ascii, shape_of
from cellrole_converters.grammar.units import PERCENT, SYMBOL

POINT, COMMA = "point", "comma"
_SPACES, _MINUSES, _BOUNDS = " \xa0\u202f\u2009", "-−–", "<>≤≥~≈"
_CURRENCY = rf"{SIGN}|[A-Z]{{3}}"
# These are footnotes beside a number, though not in a label.
FLAG = rf"(?:{MARK}|[(\[](?:[^\W\d]{{1,2}}|\d\d?)[)\]])"
_NUMERAL = re.compile(
    rf"""\s*+(?P<lead>{FLAG}\s*|[pre]\s+)?(?P<bound>[{_BOUNDS}]=?\s*)?
    (?P<before>[-−–+(△▲]?\s*(?:(?P<currency>{_CURRENCY})\s*)?(?:[-−–+(]\s*)?)
    (?P<digits>(?P<body>[.,]?9(?:[9.,'’{_SPACES}]*9)?)(?P<exponent>[eE][-+]9{{1,3}}|(?:(?<=[.,]9)|(?<=[.,]99))[eE]99?)?)
    (?P<after>(?:[.,]-?|(?P<minus>(?:(?<=[.,]99)\s)?[-−]))?\)?
    (?:\s*(?:(?P<unit>%|{_CURRENCY})|(?P<measure>{SYMBOL}))(?P<last_minus>[-−])?)?\)?)
    (?P<trail>(?:,?\s*{FLAG})+|\s+[a-zA-Z]|[pre])?\s*""",
    re.VERBOSE,
)
_BODIES = {
    POINT: re.compile(
        rf"(?:9*|9{{1,3}}([,'’{_SPACES}])999(?:\1 999)*|99?(?:,99)+,999)(?:\.(?P<fraction>9+))?", re.VERBOSE
    ),
    COMMA: re.compile(rf"(?:9*|9{{1,3}}([.'’{_SPACES}])999(?:\1 999)*)(?:,(?P<fraction>9+))?", re.VERBOSE),
}
_GROUPING = dict.fromkeys(f"{_SPACES}'’")
_TO_PYTHON = {
    POINT: str.maketrans(_GROUPING | {",": None}),
    COMMA: str.maketrans(_GROUPING | {".": None, ",": "."}),
}
_DIGIT = re.compile(r"\d")
_EXACT_DIGITS = 15
_LONGEST = 64  # characters


class Numeral(NamedTuple):
    """How a number is written. This holds for all texts of one shape."""

    digits: slice  # where they stand in the text, with their separators and exponent
    decimal_places: dict[str, int]  # under each decimal sign that fits; 1,234 has 0 under a point and 3 under a comma
    is_separated: bool  # whether it has a point or a comma
    unit: str  # a currency, a measure or PERCENT
    is_measure: bool
    has_minus: bool
    is_bracketed: bool  # or it has the Japanese sign for a loss, as in △5
    ends_in_minus: bool  # as SAP writes a loss, and as others write an open class such as 65-
    flag: str  # the footnote marks or letters beside it, with the space that sets them off
    is_bound: bool  # such as <5
    is_exact: bool  # not a bound, a list's 1. or 1), or more digits than a number can hold

    @property
    def is_negative(self) -> bool:
        """Whether it has a minus, or one of the accountants' signs for a loss."""
        return self.has_minus or self.is_bracketed or self.ends_in_minus


def numeral_of(text: str) -> Numeral | None:
    """Tell how a text, or a shape, writes its number. Give None if it is no number."""
    return _study(shape_of(text)) if len(text) < _LONGEST and _DIGIT.search(text) else None


def magnitudes(texts: Iterable[str], digits: Iterable[slice], decimal: str, exponent: str = "") -> NDArray[np.float64]:
    """Read the numbers without their signs. `digits` has each text's `Numeral.digits`.

    An `exponent` such as `e-2` shifts them all, and unlike dividing adds no rounding error.
    """
    bare: Iterable[Any] = map(getitem, texts, digits)
    lines = f"{exponent}\n".join([*bare, ""])
    numbers = in_ascii(lines).translate(_TO_PYTHON[decimal]).split("\n")[:-1]
    return np.fromiter(map(float, numbers), np.float64, len(numbers))


@lru_cache(maxsize=4096)
def _study(shape: str) -> Numeral | None:
    match = _NUMERAL.fullmatch(shape)
    if not match:
        return None
    before, body, after = match["before"], match["body"], match["after"]
    bodies = {sign: pattern.fullmatch(body) for sign, pattern in _BODIES.items()}
    places = {sign: len(found["fraction"] or "") for sign, found in bodies.items() if found}
    units = [unit for unit in match.group("currency", "unit", "measure") if unit]
    last_signs = [sign for sign in match.group("minus", "last_minus") if sign]
    sign_count = sum(map(before.count, f"{_MINUSES}+(△▲")) + len(last_signs)
    if not places or sign_count > 1 or len(units) > 1 or (match["exponent"] and units == [PERCENT]):
        return None
    if (code := match["currency"] or match["unit"]) and _is_no_currency(code, shape, body):
        return None
    is_separated = "." in body or "," in body
    is_long_code = not is_separated and body.count("9") > _EXACT_DIGITS
    is_whole_amount = after.startswith((",-", ".-"))
    is_list_item = before.count("(") != after.count(")") or (after.startswith((".", ",")) and not is_whole_amount)
    return Numeral(
        digits=slice(*match.span("digits")),
        decimal_places=places,
        is_separated=is_separated,
        unit="".join(units),
        is_measure=bool(match["measure"]),
        has_minus=any(sign in before for sign in _MINUSES),
        is_bracketed=any(sign in before for sign in "(△▲"),
        ends_in_minus=bool(last_signs),
        flag=(match["lead"] or "") + (match["trail"] or ""),
        is_bound=bool(match["bound"]),
        is_exact=not (match["bound"] or is_long_code or is_list_item),
    )


def _is_no_currency(unit: str, shape: str, body: str) -> bool:
    """Tell whether three capitals make a part's code or a name, as in INV 12, KES123 and TOP 10."""
    if not re.fullmatch("[A-Z]{3}", unit) or unit in COMMON_CODES:
        return False
    if re.search("[.,]99$" if re.fullmatch(ADJECTIVES, unit) else "[.,]999?$", body):  # it is written like money
        return not is_code(unit)
    return not (re.search(rf"{unit}\s|\s{unit}", shape) and is_code(unit)) or has_other_meaning(unit)
