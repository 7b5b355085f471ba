"""Showing a number that is not negative in a section of digit placeholders."""

import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from math import isfinite

from cellrole_converters.readers.number_formats.tokens import Token, TokenKind, literal_text

_POINT, _COMMA, _PERCENT = (Token(TokenKind.SYMBOL, symbol) for symbol in ".,%")
_UNFILLED = {"0": "0", "?": " ", "#": ""}
_GENERAL_WIDTH = 11  # characters
_SMALLEST_PLAIN, _LARGEST_PLAIN = 1e-4, 1e15  # General writes numbers outside these with an exponent
_RELATIVE_NOISE = 1e-12  # of floating-point arithmetic
_WIDE = Context(prec=700, rounding=ROUND_HALF_UP)


def general(number: float) -> str:
    """Show a number in the General format.

    It has eleven characters, as in Excel, except that whole numbers such as long codes keep their 15 digits.
    """
    if number.is_integer() and abs(number) < _LARGEST_PLAIN:
        return str(int(number))
    if _SMALLEST_PLAIN <= number < 1e10 and len(text := repr(number)) <= _GENERAL_WIDTH:
        return text
    if not isfinite(number):
        return "#NUM!"
    if number < 0:
        return "-" + general(-number)
    if _SMALLEST_PLAIN <= number < _LARGEST_PLAIN or _has_few_decimals(number):
        text = _rounded(number, max(0, _GENERAL_WIDTH - len(".") - len(str(int(number)))))
        return text.rstrip("0").rstrip(".") if "." in text else text
    mantissa, exponent = f"{number:.5E}".split("E")
    return f"{mantissa.rstrip('0').rstrip('.')}E{exponent}"


def _has_few_decimals(number: float) -> bool:
    """Tell whether a number below 1 fits the General format exactly, without an exponent."""
    return number < 1 and abs(round(number, _GENERAL_WIDTH - len("0.")) - number) < number * _RELATIVE_NOISE


def _rounded(number: float, decimals: int, grouping: str = "") -> str:
    """Excel keeps 15 significant digits and rounds halves up, so 2.675 gives 2.68, whatever its binary form."""
    if number < 10.0 ** (13 - decimals):
        return f"{number * (1 + 1e-15):{grouping}.{decimals}f}"
    return f"{Decimal(f'{number:.15g}').quantize(Decimal(1).scaleb(-decimals), context=_WIDE):{grouping}f}"


def number_pattern(tokens: list[Token]) -> Callable[[float], str]:
    """Make the function that shows a number in one section of a format code."""
    tokens = [
        Token(TokenKind.LITERAL, text) if part is TokenKind.CALENDAR else Token(part, text)
        for part, text in tokens
        if part not in (TokenKind.CONDITION, TokenKind.LOCALE)
    ]
    parts = [token.part for token in tokens]
    if TokenKind.GENERAL in parts:
        at = parts.index(TokenKind.GENERAL)
        before, after = literal_text(tokens[:at]), literal_text(tokens[at:])
        return (lambda number: before + general(number) + after) if before or after else general
    if TokenKind.DIGIT not in parts:
        return lambda _: literal_text(tokens)
    if TokenKind.EXPONENT in parts:
        return _scientific(tokens, parts.index(TokenKind.EXPONENT))
    return _fraction(tokens) or _Decimals(tokens).show


def _placeholders(tokens: list[Token]) -> str:
    return "".join(text for part, text in tokens if part is TokenKind.DIGIT)


def _fill_whole(tokens: list[Token], digits: str, grouping: str = "") -> str:
    """Deal the digits to the placeholders from the right. The first takes all that are left."""
    placeholders = _placeholders(tokens)
    if not placeholders:
        return literal_text(tokens) + digits
    digits = digits.zfill(len(placeholders.lstrip("#?")))
    slots = [digit + grouping * (place > 0 and place % 3 == 0) for place, digit in enumerate(reversed(digits))][::-1]
    surplus = len(slots) - len(placeholders)
    if surplus >= 0:
        slots[: surplus + 1] = ["".join(slots[: surplus + 1])]
    else:
        slots[:0] = [_UNFILLED[placeholder] for placeholder in placeholders[:-surplus]]
    return _interleave(tokens, slots)


def _fill_decimals(tokens: list[Token], digits: str) -> str:
    digits = digits.rstrip("0")
    return _interleave(tokens, [*digits, *(_UNFILLED[unused] for unused in _placeholders(tokens)[len(digits) :])])


def _interleave(tokens: list[Token], slots: list[str]) -> str:
    filled = iter(slots)
    return "".join(next(filled) if token.part is TokenKind.DIGIT else literal_text([token]) for token in tokens)


class _Decimals:
    """A section such as `#,##0.00`, `0.0,,"M"` or `000-0000`."""

    def __init__(self, tokens: list[Token]) -> None:
        self._scale = 100.0 ** min(tokens.count(_PERCENT), 10)
        self._grouping = ""
        tokens = self._without_commas(tokens)
        at = tokens.index(_POINT) if _POINT in tokens else len(tokens)
        self._whole, self._point, self._decimals = tokens[:at], "." * (at < len(tokens)), tokens[at + 1 :]
        self.whole_places = len(_placeholders(self._whole))
        self.decimal_places = len(_placeholders(self._decimals))
        # Most sections are text around a number that Python's own formatting can write.
        places = [position for position, token in enumerate(tokens) if token.part is TokenKind.DIGIT] or [0]
        core = "".join(
            text if part is not TokenKind.LITERAL else "'" for part, text in tokens[places[0] : places[-1] + 1]
        )
        self._is_plain = bool(re.fullmatch(r"#*0(\.0+)?", core)) and ("." in core) == bool(self._point)
        self._before, self._after = literal_text(tokens[: places[0]]), literal_text(tokens[places[-1] + 1 :])

    def _without_commas(self, tokens: list[Token]) -> list[Token]:
        """A comma between digits groups thousands, one after them divides by a thousand, and any other is text."""
        kept: list[Token] = []
        for position, token in enumerate(tokens):
            if token != _COMMA or not kept or not (kept[-1].part is TokenKind.DIGIT or kept[-1] == _POINT):
                kept.append(token)
            elif next((later.part for later in tokens[position:] if later != _COMMA), None) is not TokenKind.DIGIT:
                self._scale /= 1000
            elif _POINT not in kept:
                self._grouping = ","
        return kept

    def show(self, number: float) -> str:
        number *= self._scale
        if not isfinite(number):
            return ""
        if self._is_plain:
            return self._before + _rounded(number, self.decimal_places, self._grouping) + self._after
        whole, _, decimals = _rounded(number, self.decimal_places).partition(".")
        whole = _fill_whole(self._whole, whole.lstrip("0"), self._grouping)
        return whole + self._point + _fill_decimals(self._decimals, decimals)


def _scientific(tokens: list[Token], at: int) -> Callable[[float], str]:
    mantissa = _Decimals(tokens[:at])
    letter, sign = tokens[at].text[0], tokens[at].text[1]
    step = max(mantissa.whole_places, 1)  # `##0.0E+0` keeps exponents to multiples of three

    def show(number: float) -> str:
        exact = Decimal(f"{number:.15g}")
        exponent = (exact.adjusted() + (not mantissa.whole_places)) // step * step if number else 0
        if float(_rounded(float(exact.scaleb(-exponent)), mantissa.decimal_places)) >= 10**mantissa.whole_places:
            exponent += step
        prefix = letter + ("-" if exponent < 0 else sign.strip("-"))
        return (
            mantissa.show(float(exact.scaleb(-exponent))) + prefix + _fill_whole(tokens[at + 1 :], str(abs(exponent)))
        )

    return show


def _fraction(tokens: list[Token]) -> Callable[[float], str] | None:
    """Make the function for a section such as `# ?/?`, `??/??` or `# ?/16`, or give None for any other section."""
    outline = "".join(
        text if part in (TokenKind.DIGIT, TokenKind.SYMBOL) or text in tuple("123456789") else " "
        for part, text in tokens
    )
    match = re.search(r"([0#?]+)/([1-9][0-9]*|[0#?]+)", outline)
    if not match:
        return None
    grouping = "," * (_COMMA in tokens[: match.start()])
    before = [token for token in tokens[: match.start()] if token != _COMMA]
    after = literal_text(tokens[match.end() :])
    fixed = 0 if match[2][0] in _UNFILLED else int(match[2])

    def show(number: float) -> str:
        exact = Fraction(number)
        denominator = fixed or exact.limit_denominator(10 ** len(match[2]) - 1).denominator
        numerator = int(exact * denominator + Fraction(1, 2))
        if not _placeholders(before):
            return f"{literal_text(before)}{numerator}/{denominator}{after}"
        whole, numerator = divmod(numerator, denominator)
        if not numerator:
            return _fill_whole(before, str(whole), grouping).rstrip() + after
        return f"{_fill_whole(before, str(whole or ''), grouping)}{numerator}/{denominator}{after}"

    return show
