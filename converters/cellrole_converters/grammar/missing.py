"""Recognising the signs that stand in for a value."""

import re

from cellrole_converters.grammar.footnotes import MARK

_ERROR = r"\#(?:N/A|NAME\?|NV|GETTING_DATA|[A-ZÀ-Þ¡¿/\d]{3,12}[!?])|Err:\d{3}"
_MISSING = re.compile(
    rf"""(?:[$€£]?\s*[-‐–—―−－ー─.…‥·•・_*＊:?/\#†‡\s]{{1,12}}(?:[€£]|(?<=-)\s?%)?|[x×ｘ]{{1,3}}
    |[(\[]\s*(?:[a-z]{{1,2}}\.?|n[./]?[a-z]{{1,2}}\.?|low|[-*–†\#.]+|\\\d+)\s*[)\]]
    |n[./]?\s?[acdpsr]\.?|-[a-z]{{1,2}}-|n\.?[ye]\.?[as]\.?|s\.o\.?|k\.\s?a\.|nan|null|none|nil|{_ERROR}
    |not\ (?:available|applicable))(?:\s?{MARK})?|{MARK}""",
    re.VERBOSE | re.IGNORECASE,
)
# Nothing but a missing value is written like these, whatever else its column holds.
_SURELY_MISSING = re.compile(
    rf"""[$€£]?\s*[-‐–—―−－ー─.…‥:?\s]+[€£%]?|n[./]?\s?a\.?|nan|null|{_ERROR}|missing|unknown|unavailable|no\ data
    |not\ (?:available|applicable|reported|stated|known)|suppressed|withheld|confidential""",
    re.VERBOSE | re.IGNORECASE,
)
_ERRORS = re.compile(
    r"""\#(?:N/A|NAME\?|NV|GETTING_DATA|[¡¿]?(?:DIV/0|NULL?|NULO|NUM|REF|VALUE|SPILL|CALC|FIELD|ERROR|WERT|BEZUG|ZAHL
    |VALEUR|NOMBRE|NOME?|NÚM|VALORE?|RIF|WAARDE|VERW|NAAM|GETAL|DEEL/0)[!?])|Err:5\d\d""",
    re.VERBOSE,
)


def is_missing(text: str) -> bool:
    """Tell whether a text, or its shape, stands for a missing number: `..`, `n/a`, `(D)`, or a footnote alone."""
    return _MISSING.fullmatch(text) is not None


def is_surely_missing(text: str) -> bool:
    """Tell whether a text can mean nothing but a missing value. `x`, `(P)` and `none` may be categories."""
    return _SURELY_MISSING.fullmatch(text) is not None


def is_error(text: str) -> bool:
    """Tell whether a text is a formula's error, as a CSV file holds it. Unlike `NA`, that is never a word."""
    return _ERRORS.fullmatch(text) is not None
