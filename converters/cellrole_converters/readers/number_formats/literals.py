"""The text that a format code sets around a number."""

from itertools import pairwise
from typing import NamedTuple

from cellrole_converters.readers.number_formats.tokens import Token, TokenKind, split_sections

_POINT, _COMMA, _PERCENT = (Token(TokenKind.SYMBOL, symbol) for symbol in ".,%")


class Literals(NamedTuple):
    """The text around the number in one section of a format code, and how the section shows the number."""

    before: str
    after: str
    is_percentage: bool  # the number is shown times 100
    is_scaled: bool  # it is shown in thousands or millions
    is_amount: bool  # it has decimals or groups of thousands


def literals_of(code: str) -> list[Literals]:
    """Describe each section of a format code that shows a number."""
    found = []
    for tokens in split_sections(code):
        digits = [at for at, token in enumerate(tokens) if token.part in (TokenKind.DIGIT, TokenKind.GENERAL)]
        if digits:
            before, core, after = tokens[: digits[0]], tokens[digits[0] : digits[-1]], tokens[digits[-1] + 1 :]
            is_scaled = after[:1] == [_COMMA] or (_COMMA, _POINT) in pairwise(core)
            is_amount = _POINT in core or _COMMA in core
            found.append(Literals(_text(before), _text(after), _PERCENT in tokens, is_scaled, is_amount))
    return found


def _text(tokens: list[Token]) -> str:
    """Beside digits, the letters of dates are plain text, as in `0.0 km`."""
    return "".join(text for part, text in tokens if part in (TokenKind.LITERAL, TokenKind.CALENDAR) or text == "/")
