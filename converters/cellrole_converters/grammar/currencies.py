"""The world's currencies, as Babel knows them. It takes time to load, so the common ones are told without it."""

import re
from contextlib import suppress
from functools import cache, partial

from cellrole_converters.grammar.words import folded, spaced

_COMMON = """USD EUR GBP JPY CHF CAD AUD NZD CNY RMB INR SEK NOK DKK PLN CZK HUF RON RUB BRL MXN ZAR KRW SGD HKD SAR AED
    THB TRY ILS"""
COMMON_CODES = _COMMON.split()
SIGN = r"(?:US|AU|CA|NZ|HK|MX|NT|[ACRS])?[$＄]|[£¥฿\u20a0-\u20c0￡￥￦円元원]|kr\.?|zł|Kč|Ft|lei|Rs\.?|Rp|S?Fr\.|руб\.?"
CURRENCY = rf"(?:{SIGN}|{'|'.join(COMMON_CODES)})"
IN = r"\b(?:in|en|em|i|в)"
# Codes with other meanings. Capitals in brackets make a word a currency, but not initials, as in Madrid (MAD).
_WORDS = "COP|DOP|GEL|MNT|MOP|PEN|PHP|RON|SOS|TRY"
_INITIALS = "AMD|BAM|BOB|BSD|CDF|CRC|CUP|CVE|ERN|IRR|MAD|MDL|NAD|NPR|RSD|SAR|SCR|SDG|SLE|SRD|SSP|STN|TMT"
ADJECTIVES = "ALL|TOP"
_NEVER = r"(?:colon|cordoba|dong|dram|gold|kip|mark|real|sole|som|won|mil|tzar)s?"
_STATING = rf"(?:{IN}|currency|wahrung|devise|(?:thousand|[mb]illion)s?(?: of)?|mio)[ .:]+$"
_OF_AMOUNTS = r"(?:^[(\[]|\b(?:amount|price|cost|sale|revenue|value|total|income|profit|balance|\d{4})s?[ ,(\[]+)$"
_SCALE = r" ?(?:thousand|[mb]illion|(?:mio|mn|bn|m|k)\b|['’]?000)"
_OLDEST_YEAR = 1999  # currencies that were gone before the euro came are left out


@cache
def _codes() -> dict[str, bool]:
    """Map each currency's code to whether it is still in use."""
    from babel.core import get_global

    uses = [use for uses in get_global("territory_currencies").values() for use in uses]
    ends = [(code, end) for code, _, end, is_tender in uses if is_tender]
    gone = {code: False for code, end in ends if end and end[0] >= _OLDEST_YEAR}
    return gone | {code: True for code, end in ends if not end}


def is_code(text: str) -> bool:
    """Tell whether a text is a currency's code."""
    return text in COMMON_CODES or (re.fullmatch("[A-Z]{3}", text) is not None and text in _codes())


def has_other_meaning(code: str) -> bool:
    """Tell whether a code is more often something else, as ALL is, and ESP since the peseta went."""
    return _codes().get(code) is False or re.fullmatch(f"{_WORDS}|{_INITIALS}|{ADJECTIVES}", code) is not None


@cache
def _spellings() -> dict[str, str]:
    """Map the codes, English names and signs to the codes, longest first. A word such as `pesos` gives `PESO`."""
    from babel.numbers import get_currency_name, get_currency_symbol

    spellings = {"rmb": "CNY"}
    for code, is_in_use in _codes().items():
        one, many = (folded(get_currency_name(code, count, "en")).removesuffix("s") for count in (1, 2))
        if is_in_use:
            spellings.setdefault(noun := many.split()[-1], noun.upper())
        spellings |= dict.fromkeys((code.lower(), one, many, folded(get_currency_symbol(code, "en_001"))), code)
    return dict(sorted(spellings.items(), key=lambda pair: -len(pair[0])))


def with_codes(text: str, known: dict[str, str]) -> str:
    """Give the text as `spaced` does, but with each currency in capitals. Spellings that are `known` stay.

    A letter for a scale may touch a currency, as in kEUR.
    """
    result = spaced(text)
    for spelling in [each for each in _spellings() if each in result and not {each, f"{each}s"} & known.keys()]:
        pattern = rf"(?<![^\W\d])([ktm]?)({re.escape(spelling)}(?:(?<=\w{{4}})s)?)(k|mm?|mn|bn?|)(?![^\W\d])"
        result = re.sub(pattern, partial(_as_code, _spellings()[spelling], text), result)
    return result


def _as_code(code: str, original: str, match: re.Match[str]) -> str:
    """Give the code in place of its spelling, if the words around it show that the currency is meant."""
    before, after, marked = match.string[: match.start()], match.string[match.end() :], f"{match[1]}{code}{match[3]}"
    is_stated, is_bracketed = re.search(_STATING, before) or re.match(_SCALE, after), before.endswith(("(", "["))
    follows_amounts, is_in_capitals = re.search(_OF_AMOUNTS, before), marked in original
    is_meant: object
    if not match[2].startswith(code.lower()) or (code in COMMON_CODES and not has_other_meaning(code)):
        is_meant = True
    elif not is_code(code):  # trial is no thousand rials, and LIRAs are accounts
        is_meant = marked == code and (is_stated or follows_amounts or (is_bracketed and not is_in_capitals))
    elif not has_other_meaning(code):  # mars is no million ARS
        is_meant = is_in_capitals or (marked == code and (is_stated or follows_amounts or is_bracketed))
    elif re.fullmatch(ADJECTIVES, code):
        is_meant = is_in_capitals and is_stated and re.match(rf"{_SCALE}|(?! ?\w)", after)
    else:
        agreeing = any if re.fullmatch(_WORDS, code) else all
        is_set_off = is_bracketed or (before.endswith(", ") and not after)
        is_meant = is_in_capitals and (is_stated or marked != code or agreeing((follows_amounts, is_set_off)))
    return marked if is_meant and not re.fullmatch(_NEVER, match[0]) else match[0]


@cache
def may_stand_for(sign: str, code: str) -> bool:
    """Tell whether a sign or a word, such as `kr` or `peso`, is that of the currency with this code."""
    from babel import Locale, UnknownLocaleError
    from babel.numbers import get_currency_name, get_currency_symbol

    if is_code(sign) or not is_code(code):
        return False
    signs = folded(get_currency_name(code, 2, "en")).replace("dollars", "$").replace("rupees", "rs").split()
    with suppress(UnknownLocaleError):  # a code begins with that of its country, if it has one
        signs.append(folded(get_currency_symbol(code, Locale.parse(f"und_{code[:2]}"))))
    return any(each.startswith(folded(sign).rstrip(".")) for each in signs)
