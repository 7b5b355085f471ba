"""Choosing the section of a format code that applies to a value."""

import operator
from collections.abc import Callable
from functools import lru_cache, partial
from math import isfinite
from typing import NamedTuple

from cellrole_converters.readers.number_formats.dates import DatePattern
from cellrole_converters.readers.number_formats.digits import general, number_pattern
from cellrole_converters.readers.number_formats.tokens import Token, TokenKind, literal_text, split_sections
from cellrole_converters.sheet import Kind

_MAX_CODE_LENGTH = 255  # Excel's own limit
_TEXT = Token(TokenKind.SYMBOL, "@")
# Each takes the bound first.
_COMPARISONS = {
    "<": operator.gt,
    "<=": operator.ge,
    ">": operator.lt,
    ">=": operator.le,
    "=": operator.eq,
    "<>": operator.ne,
}


class _Section(NamedTuple):
    applies: Callable[[float], bool]
    pattern: Callable[[float], str]
    shows_minus: bool
    zero: str  # Excel drops the sign of a number that rounds to this


class NumberFormat:
    """A parsed format code. Its sections, which semicolons part, are for positives, negatives, zero and text."""

    def __init__(self, code: str, from_1904: bool) -> None:
        sections = split_sections(code if 0 < len(code) <= _MAX_CODE_LENGTH else "General")[:4]
        self.around_text = ("", "")
        if _TEXT in sections[-1] or len(sections) == 4:
            self.around_text = _around_text(sections.pop())
        self._sections = _compile(sections, from_1904)
        self._is_general = not code
        dates = [section.pattern for section in self._sections if isinstance(section.pattern, DatePattern)]
        self.is_temporal = bool(dates)
        self.is_elapsed = any(pattern.is_elapsed for pattern in dates)
        self.is_clock = self.is_temporal and not self.is_elapsed and not any(pattern.has_date for pattern in dates)

    def show_all(self, numbers: list[float]) -> list[str]:
        """Give the text of each number."""
        return list(map(general if self._is_general else self.show, numbers))

    def show(self, number: float) -> str:
        """Give a number's text. One that its format hides or cannot show comes as General, so that it is not lost."""
        if not isfinite(number):
            return general(number)
        for applies, pattern, shows_minus, zero in self._sections:
            if not applies(number):
                continue
            if number >= 0:
                return pattern(number).strip() or general(number)
            if isinstance(pattern, DatePattern) and pattern.kind(number) is Kind.NUMBER:
                break
            if text := pattern(-number).strip():
                return "-" + text if shows_minus and text != zero else text
            break
        return general(number)

    def kind(self, number: float) -> Kind:
        """Tell whether the format shows this number as a date, a time or a number."""
        pattern = next((section.pattern for section in self._sections if section.applies(number)), None)
        return pattern.kind(number) if isinstance(pattern, DatePattern) else Kind.NUMBER


@lru_cache(maxsize=4096)
def parse_format(code: str, from_1904: bool = False) -> NumberFormat:
    """Parse a format code, or find it in the cache. `from_1904` tells which date system the workbook uses."""
    return NumberFormat(code, from_1904)


def _around_text(tokens: list[Token]) -> tuple[str, str]:
    if _TEXT not in tokens:
        return "", ""
    tokens = [token for token in tokens if token.part is not TokenKind.PADDING]
    at = tokens.index(_TEXT)
    return literal_text(tokens[:at]), literal_text([token for token in tokens[at:] if token != _TEXT]).rstrip()


def _compile(sections: list[list[Token]], from_1904: bool) -> list[_Section]:
    stated = [next((text for part, text in tokens if part is TokenKind.CONDITION), "") for tokens in sections]
    implied = {2: (">=0", "" if any(stated) else "<0"), 3: (">0", "<0", "")}.get(len(sections), ("",))
    conditions = [own or usual for own, usual in zip(stated, implied, strict=False)]
    compiled = []
    for tokens, condition in zip(sections, conditions, strict=True):
        is_temporal = _is_temporal(tokens)
        pattern = DatePattern(tokens, from_1904) if is_temporal else number_pattern(tokens)
        # A section that only negative numbers reach writes its own sign.
        only_negative = condition.startswith("<") and condition[1] != ">" and not _test(condition)(0.0)
        only_negative |= condition.startswith("=-") or (not condition and conditions in ([">=0", ""], [">0", ""]))
        has_number = is_temporal or any(part in (TokenKind.DIGIT, TokenKind.GENERAL) for part, _ in tokens)
        zero = pattern(0.0).strip() if has_number else ""
        compiled.append(
            _Section(_test(condition), pattern, not only_negative and (has_number or not any(stated)), zero)
        )
    return compiled


def _is_temporal(tokens: list[Token]) -> bool:
    """A date may hold zeros, as in `ss.00` or `20yy`. Letters that follow a number are its unit, as in `0.0 km`."""
    if any(part is TokenKind.GENERAL or (part is TokenKind.DIGIT and text != "0") for part, text in tokens):
        return False
    fields = [at for at, (part, text) in enumerate(tokens) if part is TokenKind.CALENDAR and text[0] not in "ebEB"]
    if not fields:
        return False
    lead = "".join(text for part, text in tokens[: fields[0]] if part is TokenKind.DIGIT or text in tuple("123456789:"))
    return not lead.startswith("0") or lead.endswith(":")


def _test(condition: str) -> Callable[[float], bool]:
    if not condition:
        return isfinite
    bound = condition.lstrip("<>=")
    return partial(_COMPARISONS[condition.removesuffix(bound)], float(bound))
