"""Splitting a format code into sections of tokens."""

import re
from enum import Enum, auto
from typing import NamedTuple


class TokenKind(Enum):
    """What a token of a format code stands for."""

    LITERAL = auto()
    PADDING = auto()  # room that only aligns a column
    DIGIT = auto()  # 0, # or ?
    SYMBOL = auto()  # . , / % or @, whose meaning depends on their place
    EXPONENT = auto()
    GENERAL = auto()
    CALENDAR = auto()  # a field of a date or time
    CONDITION = auto()
    LOCALE = auto()


class Token(NamedTuple):
    """One piece of a format code, such as `0`, `yyyy` or a quoted text."""

    part: TokenKind
    text: str


HIJRI_PREFIX = "b2"
_TOKEN = re.compile(
    r"""
      "(?P<quoted>[^"]*)"? | \\(?P<escaped>.)
    | (?P<PADDING>_.)
    | (?P<GENERAL>general|g/標準|g/通用格式|g/표준|standard)
    | (?P<EXPONENT>e[+-](?=[0\#?]))
    | (?P<CALENDAR>am/pm|a/p|上午/下午|y+|m+|d+|h+|s+|e+|g+|a{3,4}|b{2,4}|\[(?:h+|m+|s+)\])
    | \[(?P<CONDITION>(?:<=|>=|<>|[<>=])\ *[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?)\ *\]
    | \[\$(?P<currency>[^\]-]*)-?(?P<LOCALE>[^\]]*)\]
    | (?P<hijri>b2)
    | (?P<ignored>\[[^\]]*\]|b1|\*.)  # colours, the Gregorian calendar, and what fills the column
    | (?P<DIGIT>[0\#?])
    | (?P<SYMBOL>[.,/%@])
    | (?P<separator>;)
    | (?P<LITERAL>.)
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL | re.ASCII,
)


def split_sections(code: str) -> list[list[Token]]:
    """Give the tokens of each section of a format code. Colours and fill characters are dropped."""
    sections: list[list[Token]] = [[]]
    for match in _TOKEN.finditer(code):
        name = str(match.lastgroup)
        if name == "separator":
            sections.append([])
        elif name == "LOCALE":
            sections[-1] += [Token(TokenKind.LITERAL, match["currency"]), Token(TokenKind.LOCALE, match[name].lower())]
        elif name == "hijri":
            sections[-1].append(Token(TokenKind.LOCALE, HIJRI_PREFIX))
        elif name != "ignored":
            sections[-1].append(Token(TokenKind.__members__.get(name, TokenKind.LITERAL), match[name]))
    return sections


def literal_text(tokens: list[Token]) -> str:
    """Give what the tokens show whatever the value is."""
    return "".join(
        " " if part is TokenKind.PADDING else text
        for part, text in tokens
        if part in (TokenKind.LITERAL, TokenKind.PADDING, TokenKind.SYMBOL)
    )
