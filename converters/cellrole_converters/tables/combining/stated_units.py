"""Finding the unit that a column's name or format states, or that its table's title or notes do."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import PurePath
from typing import NamedTuple

from cellrole_converters.tables.combining.source import TableSource
from cellrole_converters.tables.combining.words import folded, spaced

# Each line has a unit's name and then its spellings. Those after a bar are also ordinary words or initials.
_SCALES = """
    hundred hundreds
    thousand thousands tsd tausend milliers miles-de migliaia milhares duizend tusen тыс 000s '000 ’000 千 | k 000 mille
    million millions mio mln millionen millones milioni milhoes miljoen млн 百万 | mn mill mil
    billion billions bn mrd milliarden milliard milliards miliardi miljard млрд
    trillion trillions
    lakh lakhs
    crore crores
    万
    億 亿"""
_CURRENCIES = """
    EUR € euro euros
    USD us$ us-dollars us-dollar u.s.-dollars
    $ dollar dollars
    GBP £ sterling pounds-sterling
    JPY yen 円
    ¥
    CNY rmb yuan 元
    CAD c$ ca$ canadian-dollars
    AUD a$ au$ australian-dollars
    CHF francs franken
    INR ₹ rupees
    BRL r$ reais
    PLN zł
    RUB ₽ руб
    KRW ₩
    kr kroner kronor
    cents ¢ pence | ct"""
_CURRENCY_CODES = "NZD SEK NOK DKK CZK HUF MXN ZAR SGD HKD AED THB ILS"
_MEASURES = """
    percent % per-cent pct percentage prozent pourcentage porcentaje
    ‰
    kg kgs kilo kilos kilogram kilograms kilogramm
    tonnes tonne tonnen toneladas metric-tons | t
    tons ton
    grams gram gramm | g
    lb lbs pounds
    oz ounces
    litres litre liter liters | l
    gallons gallon | gal
    barrels bbl
    bushels
    km kilometres kilometers
    miles | mi
    metres meters metre | meter
    feet | ft
    inches
    hectares | ha
    acres
    °C celsius
    °F fahrenheit
    hours hrs stunden heures horas | h
    minutes mins
    seconds | sec
    days tage jours
    weeks
    months"""
_SYMBOLS = "mg ml cm m2 m3 km2 kWh MWh GWh TWh kW MW GW GJ TJ MMBtu Dth Mcf MMcf Bcf cwt"
_SHORT_SYMBOLS = "m mm kt mt kB MB GB TB ms"
_FIRST_EAST_ASIAN = "\u3000"  # these scripts put no spaces between words
_TIMES = {"hours", "minutes", "seconds", "days", "weeks", "months"}


def _spellings(lines: str, *, are_ambiguous: bool) -> dict[str, str]:
    """Map each sure spelling, or each ambiguous one, to the name of its unit."""
    spellings = {}
    for line in lines.strip().splitlines():
        sure, _, ambiguous = line.partition("|")
        for spelling in (ambiguous if are_ambiguous else sure).split():
            spellings[folded(spelling).replace("-", " ")] = sure.split()[0]
    return spellings


_LINES = "\n".join([_SCALES, _CURRENCIES, _MEASURES, *_CURRENCY_CODES.split(), *_SYMBOLS.split()]).replace("\n\n", "\n")
_AMBIGUOUS = _spellings(_LINES, are_ambiguous=True) | {folded(symbol): symbol for symbol in _SHORT_SYMBOLS.split()}
_UNITS = _spellings(_LINES, are_ambiguous=False) | _AMBIGUOUS
_SCALE_NAMES = set(_spellings(_SCALES, are_ambiguous=False).values())
_CURRENCY_NAMES = {*_spellings(_CURRENCIES, are_ambiguous=False).values(), *_CURRENCY_CODES.split()}


def _any_of(spellings: Iterable[str]) -> str:
    """Make a pattern for the spellings. Words must stand alone, while signs and Chinese characters need not."""
    by_edges = defaultdict(list)
    for each in sorted(spellings, key=len, reverse=True):
        is_spaced = each[0] < _FIRST_EAST_ASIAN
        before = r"(?<![\d,.])" if each[0].isdigit() else ""
        if each[0].isalpha() and is_spaced:
            before = "(?<![a-zа-я])"
        after = r"(?![a-zа-я\d])" if each[-1].isalnum() and is_spaced else ""
        by_edges[before, after].append(re.escape(each))
    return "|".join(f"{before}(?:{'|'.join(texts)}){after}" for (before, after), texts in by_edges.items())


# The patterns are compiled when they are first used, so that a run without --combine does not wait for that.
_UNIT = _any_of(_UNITS)
_MONEY = r"[$€£¥]|eur|usd|gbp|chf|sek|nok|dkk"
_IN = r"\b(?:in|en|em|i|в)"
# These are spelled out before units are looked for: kEUR, T€, $m, EUR m, x 1,000.
_SHORTHANDS = (
    (rf"(?<![a-z])(?:k ?|t)({_MONEY})(?![a-z])", r"thousand \1"),
    (rf"(?<![a-z])m ?({_MONEY})(?![a-z])", r"million \1"),
    (rf"(?<![a-z])({_MONEY})[ ']?(?:k|000s?)\b", r"\1 thousand"),
    (rf"(?<![a-z])({_MONEY})[ ']?(?:mm?|mn)\b", r"\1 million"),
    (rf"(?<![a-z])({_MONEY}) ?bn?\b", r"\1 billion"),
    (rf"(^|\(|\bx ?|{_IN} |: |\bper )((?:{_MONEY}) ?)?1[,.' ]?000[,.' ]?000s?(?![,.]?\d)", r"\1\2 million"),
    (rf"(^|\(|\bx ?|{_IN} |: |\bper )((?:{_MONEY}) ?)?1[,.' ]?000s?(?![,.]?\d)", r"\1\2 thousand"),
)
_LEADS_TO_UNIT = rf"(?:(?<!\w)[(\[]|[:,] |(?:{_UNIT}) ?[/ ]|{_IN} |\bper )\s*$"
_LONGEST_LEAD = 24  # characters
_AMOUNT = (
    rf"(?:(?:{_MONEY}) ?\d[\d,.]*|(?<![\w.,/-])(?!(?:19|20)\d\d\b|0)\d[\d,.]*(?<![.,]))(?: ?(?:{_UNIT}))+"
    rf"|(?<!in )(?:{_MONEY}) ?(?!(?:19|20)\d\d\b)\.?\d[\d,.]*"
)
_NUMBER = r"(?<![\w,.$€£¥])(?!000)\d[\d,.]*"
_NAMED_UNIT = r"\b(?:units?|einheit|unite|unidad|unita|currency|wahrung|devise|単位) ?: ?([^/;,.()]+)"
_STATEMENT = rf"(?:\(|{_IN} |\bare )(?:\w+ )?(?:{_UNIT})(?:[ .]+\S+){{0,3}}"
_SHORT_NOTE = 6  # words; a unit in a longer note counts only where it is stated, as in `Amounts are in euros`
_STATED_TIME = rf"(?:\(|{_IN} |: )(?:{_UNIT})"
_LEFT_BY_UNIT = rf"(?:{_IN}|\bx)?\s*\0(?:\s*(?:of|de)\b(?=\s*\0))?"


class Unit(NamedTuple):
    """A unit in three parts, of which any may be empty: for example `thousand`, `EUR` and `kg`."""

    scale: str = ""
    currency: str = ""
    measure: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, self))

    @property
    def is_stated(self) -> bool:
        """Whether any part is known."""
        return any(self)

    @property
    def is_share(self) -> bool:
        """Whether the values are percentages."""
        return self.measure in ("%", "percent")

    @property
    def varies(self) -> bool:
        """Whether the column's values are in several units."""
        return self.measure == VARYING.measure

    def completed_by(self, other: "Unit") -> "Unit":
        """Fill the empty parts from another unit. A dollar sign gives way to the dollar that the other names."""
        is_vague = self.currency == "$" and other.currency.endswith("D")
        currency = other.currency if is_vague else self.currency or other.currency
        return Unit(self.scale or other.scale, currency, self.measure or other.measure)


VARYING = Unit(measure="several units")


@lru_cache(maxsize=4096)
def split_unit(name: str) -> tuple[str, Unit]:
    """Split a name into the rest of its words, as `spaced` gives them, and its unit."""
    text, found = _spelled_out(name), []
    amounts = [match.span() for match in re.finditer(_AMOUNT, text)]  # as in "under 5 kg"

    def take(match: re.Match[str]) -> str:
        is_word = match[0] in _AMBIGUOUS and not re.search(_LEADS_TO_UNIT, text[: match.start()][-_LONGEST_LEAD:])
        if is_word or any(start <= match.start() < stop for start, stop in amounts):
            return match[0]
        found.append(_UNITS[match[0]])
        return "\0"

    rest = re.sub(_LEFT_BY_UNIT, " ", re.sub(_UNIT, take, text))
    units = list(dict.fromkeys(found))
    measures = [unit for unit in units if unit not in _SCALE_NAMES and unit not in _CURRENCY_NAMES]
    scales, currencies = ([unit for unit in units if unit in names] for names in (_SCALE_NAMES, _CURRENCY_NAMES))
    return rest, Unit(" ".join(scales), "/".join(currencies), "/".join(measures))


def unit_of_format(text: str) -> Unit:
    """Read a `Column.unit`. There `%` means fractions of 1, while in a name or title it means hundredths."""
    rest, unit = split_unit(f"({text})")
    return Unit(measure=text) if text == "%" or rest.strip("() /.") else unit


def unit_of_table(source: TableSource) -> Unit:
    """Find a table's unit in its title, then in its notes, and then in the names of its sheet and its file."""
    notes = [re.sub(_AMOUNT, "", _spelled_out(note)) for note in source.notes]
    stating = ([note] if len(note.split()) <= _SHORT_NOTE else re.findall(_STATEMENT, note) for note in notes)
    statements = " ; ".join(sorted(set().union(*stating)))
    unit = Unit()
    for text in (source.title, statements, source.sheet, PurePath(source.file).stem):
        found = split_unit(re.sub(_NUMBER, " ", _spelled_out(text)))[1]  # "EUR 11/2026" is no amount
        if found.measure in _TIMES and not re.search(_STATED_TIME, folded(text)):
            found = found._replace(measure="")  # as in "three months ended"
        unit = unit.completed_by(found)
    named = re.search(_NAMED_UNIT, " ; ".join([folded(source.title), *notes]))
    if named and not unit.currency and not unit.measure:
        return unit._replace(measure=" ".join(split_unit(named[1])[0].split()))
    return unit


def _spelled_out(text: str) -> str:
    text = spaced(text)
    for pattern, words in _SHORTHANDS:
        text = re.sub(pattern, words, text)
    return text
