"""Units: how they are spelled, and which one a cell, a label or a title states."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import PurePath
from typing import NamedTuple
from unicodedata import normalize

from cellrole_converters.grammar.currencies import COMMON_CODES, IN, SIGN, is_code, may_stand_for, with_codes
from cellrole_converters.grammar.words import folded

PERCENT, PER_CENT = "%", "per cent"  # the units of 0.12 and of 12, where both are shown as 12%
# These may follow a number in a cell. A single letter does so only after a space, since 1990s and 4g are no measures.
_SYMBOLS = """mg kg lb lbs oz mm cm km in ft yd mi ha m² m³ km² cm² cm³ ft² ml mL cl hl gal ms sec min hr hrs kW MW GW
    Wh kWh MWh GWh mV kV mA Hz kHz MHz GHz kB KB MB GB TB °C °F ° km/h mph m/s Pa hPa kPa bar psi kcal kJ ppm ‰ pcs ¢"""
SYMBOL = "|".join([*sorted(_SYMBOLS.split(), key=len, reverse=True), r"(?<=\s)[gtmlLshWV]"])
# Each line has a unit's name and then its other spellings. Babel has the remaining currencies.
_SCALES = """hundred hundreds
    thousand thousands tsd tausend milliers miles-de migliaia milhares duizend tusen тыс 000s '000 ’000 千 k 000 mille
    million millions mio mln millionen millones milioni milhoes miljoen млн 百万 mn mill mil
    billion billions bn mrd milliarden milliard milliards miliardi miljard млрд
    trillion trillions
    lakh lakhs
    crore crores
    万
    億 亿"""
_CURRENCIES = """EUR €
    USD u.s.-dollars
    $ dollar dollars
    GBP £ sterling pounds-sterling
    JPY yen 円
    ¥
    CNY yuan 元
    CAD c$
    AUD au$
    CHF francs franken
    INR rupees
    BRL reais
    PLN zł
    RUB ₽ руб
    kr kroner kronor
    cents ¢ pence ct"""
_MEASURES = """percent % per-cent pct percentage prozent pourcentage porcentaje
    kg kgs kilo kilos kilogram kilograms kilogramm
    tonnes tonne tonnen toneladas metric-tons t
    tons ton
    grams gram gramm g
    lb lbs pounds
    oz ounces
    litres litre liter liters l
    gallons gallon gal
    barrels barrel bbl
    km kilometres kilometers kilometre kilometer
    miles mile mi
    m metres meters metre meter
    m2 square-metres square-meters
    km2 square-kilometres square-kilometers
    feet ft
    inches in
    hectares hectare ha
    acres acre
    °C celsius
    °F fahrenheit
    hours hrs stunden heures horas h hr
    minutes mins min
    seconds sec s
    days tage jours"""
_SPELLED_ONE_WAY = "bushels weeks months TWh GJ TJ Btu MBtu MMBtu Dth Mcf MMcf Bcf cwt kt mt megalitres milliw milliwh"
# These are also words or initials, so a label must lead up to them. The next ones are units only in cells.
AMBIGUOUS = "[kmtglh]|000|m[nilmtsv]|mill?e?|ct|gal|meter|ft|h[alz]|sec|k[tv]|[kmgt]b|mph|psi|ppm|yd|btu|megalitres"
_ONLY_IN_CELLS = "in|min|s|hr|bar|[pm]a|cl|°|pcs|wh|km/h|m/s"
TIMES = {"hours", "minutes", "seconds", "days", "weeks", "months"}


def _names(lines: str) -> dict[str, str]:
    """Map each spelling to the name of its unit."""
    units = map(str.split, lines.splitlines())
    return {folded(spelling).replace("-", " "): unit[0] for unit in units for spelling in unit}


_SCALE_NAMES = _names(_SCALES)
_CURRENCY_NAMES = {each: name for each, name in _names(_CURRENCIES).items() if each.upper() not in COMMON_CODES}
_NAMES = {folded(each): normalize("NFKC", each) for each in reversed(f"{_SYMBOLS} {_SPELLED_ONE_WAY}".split())}
_NAMES |= _SCALE_NAMES | _CURRENCY_NAMES | _names(_MEASURES)
_IN_LABELS = sorted((each for each in _NAMES if not re.fullmatch(_ONLY_IN_CELLS, each)), key=len, reverse=True)
# The patterns are compiled when they are first used, so that a run that reads no labels' units does not wait for that.
_MONEY = r"[$£¥฿\u20a0-\u20c0]|[A-Z]{3,}"
_UNIT = (
    rf"(?:{_MONEY}|(?!(?<=[a-zа-я])[a-zа-я]|(?<=[\d,.])\d)(?:{'|'.join(map(re.escape, _IN_LABELS))})"
    r"(?!(?<=[a-zа-я\d])[a-zа-я\d]))"
)
# These are spelled out before units are looked for: kEUR, T€, $m, EUR m, x 1,000.
_SHORTHANDS = (
    (rf"(?<![a-z])(?:k ?|t)({_MONEY})(?![a-z])", r"thousand \1"),
    (rf"(?<![a-z])m ?({_MONEY})(?![a-z])", r"million \1"),
    (rf"(?<![a-z])({_MONEY})[ ']?(?:k|000s?)\b", r"\1 thousand"),
    (rf"(?<![a-z])({_MONEY})[ ']?(?:mm?|mn)\b", r"\1 million"),
    (rf"(?<![a-z])({_MONEY}) ?bn?\b", r"\1 billion"),
    (rf"(^|\(|\bx ?|{IN} |: |\bper )((?:{_MONEY}) ?)?1[,.' ]?000[,.' ]?000s?(?![,.]?\d)", r"\1\2 million"),
    (rf"(^|\(|\bx ?|{IN} |: |\bper )((?:{_MONEY}) ?)?1[,.' ]?000s?(?![,.]?\d)", r"\1\2 thousand"),
)
_LEADS_TO_UNIT = rf"(?:(?<!\w)[(\[]|[:,] |(?:{_UNIT}) ?[/ ]|{IN} |\b(?:per|square|cubic) )\s*$"
_NAME_GOES_ON = rf" (?!(?:{_UNIT}|of|per)(?![a-z]))[a-z]"  # as in "Depot: Mill Lane"
_LONGEST_LEAD = 24  # characters
_AMOUNT = (
    rf"(?:(?:{_MONEY}) ?\d[\d,.]*|(?<![\w.,/-])(?!(?:19|20)\d\d\b|0)\d[\d,.]*(?<![.,]))(?: ?(?:{_UNIT}))+"
    rf"|(?<!in )(?:{_MONEY}) ?(?!(?:19|20)\d\d\b)\.?\d[\d,.]*"
)
_NUMBER = r"(?<![\w,.$€£¥])(?!000)\d[\d,.]*"
NAMED_UNIT = r"\b(?:units?|einheit|unite|unidad|unita|currency|wahrung|devise|単位) ?: ?([^/;,.()]+)"
_STATEMENT = rf"(?:\(|{IN} |\bare )(?:\w+ )?(?:{_UNIT})(?:[ .]+\S+){{0,3}}"
_SHORT_NOTE = 6  # words; a unit in a longer note counts only where it is stated, as in `Amounts are in euros`
_STATED_TIME = rf"(?:\(|{IN} |: )(?:{_UNIT})"
_NEUTRAL = r"\b(?:in|of|current|constant|chained)\b|[^\w/]"
_LEFT_BY_UNIT = rf"(?:{IN}|\bx)?\s*\0(?:\s*(?:of|de)\b(?=\s*\0))?"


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
        return self.measure in (PERCENT, "percent")

    @property
    def varies(self) -> bool:
        """Whether the column's values are in several units."""
        return self.measure == VARYING.measure

    def completed_by(self, other: "Unit") -> "Unit":
        """Fill the empty parts from another unit. A sign such as `$` gives way to the code that it stands for."""
        is_vague = self.currency and other.currency and may_stand_for(self.currency, other.currency)
        currency = other.currency if is_vague else self.currency or other.currency
        return Unit(self.scale or other.scale, currency, self.measure or other.measure)

    def fits(self, other: "Unit") -> bool:
        """Tell whether the units agree in each part that both state. Money alone does not fit a measure alone."""
        whole = self.completed_by(other)
        are_unlike = whole.currency and whole.measure and not any(one.currency and one.measure for one in (self, other))
        return whole == other.completed_by(self) and (not are_unlike or whole.measure.startswith("per "))


VARYING = Unit(measure="several units")


@lru_cache(maxsize=4096)
def split_unit(name: str) -> tuple[str, Unit]:
    """Split a name into the rest of its words, as `spaced` gives them, and its unit."""
    return _split(_spelled_out(name))


def _split(text: str) -> tuple[str, Unit]:
    scales, currencies, measures = (dict[str, None]() for _ in Unit._fields)
    amounts = [match.span() for match in re.finditer(_AMOUNT, text)]  # as in "under 5 kg"

    def take(match: re.Match[str]) -> str:
        lead = text[: match.start()][-_LONGEST_LEAD:]
        is_word = re.fullmatch(AMBIGUOUS, match[0]) and (
            not re.search(_LEADS_TO_UNIT, lead)
            or (lead.endswith((": ", ", ")) and re.match(_NAME_GOES_ON, text[match.end() :]))
        )
        if is_word or any(start <= match.start() < stop for start, stop in amounts):
            return match[0]
        spelling = match[0].lower()
        name = _NAMES.get(spelling, match[0] if is_code(match[0]) else spelling)
        is_currency = spelling in _CURRENCY_NAMES or re.fullmatch(_MONEY, match[0])
        (scales if spelling in _SCALE_NAMES else currencies if is_currency else measures)[name] = None
        return "\0"

    rest = re.sub(_LEFT_BY_UNIT, " ", re.sub(_UNIT, take, text))
    return rest.lower(), Unit(" ".join(scales), "/".join(currencies), "/".join(measures))


@lru_cache(maxsize=4096)
def unit_named(text: str) -> Unit:
    """Read a text that is known to be a unit, such as a cell's. Words that are not known belong to the measure."""
    if text == PERCENT:  # in a label it means hundredths
        return Unit(measure=text)
    rest, unit = split_unit(f"in {text}")
    if re.fullmatch(SIGN, text) and not unit.currency:
        return Unit(currency=text)
    words = [_NAMES.get(word, word) for word in re.sub(_NEUTRAL, " ", rest).split()]
    if not unit.is_stated:
        return Unit(measure=_NAMES.get(folded(text), text))
    return unit._replace(measure=" ".join([*words, unit.measure]).strip())


def unit_of_table(file: str, sheet: str, title: str, notes: Sequence[str]) -> Unit:
    """Find a table's unit in its title, then in its notes, and then in the names of its sheet and its file."""
    notes = [re.sub(_AMOUNT, "", _spelled_out(note)) for note in notes]
    stating = ([note] if len(note.split()) <= _SHORT_NOTE else re.findall(_STATEMENT, note) for note in notes)
    statements = " ; ".join(sorted(set().union(*stating)))
    unit = Unit()
    for text in (_spelled_out(title), statements, _spelled_out(sheet), _spelled_out(PurePath(file).stem)):
        found = _split(re.sub(_NUMBER, " ", text))[1]  # "EUR 11/2026" is no amount
        if found.measure in TIMES and not re.search(_STATED_TIME, text):
            found = found._replace(measure="")  # as in "three months ended"
        unit = unit.completed_by(found)
    named = re.search(NAMED_UNIT, " ; ".join([folded(title), *notes]))
    if named and not unit.currency and not unit.measure:
        return unit._replace(measure=" ".join(split_unit(named[1])[0].split()))
    return unit


def _spelled_out(text: str) -> str:
    """Fold a text, with its currencies in capitals and its scales as words."""
    text = re.sub(r"\bML\b", "megalitres", re.sub(r"\bm(?=Wh?\b)", "milli", text))  # only their case tells these apart
    text = with_codes(text, _NAMES)
    for pattern, words in _SHORTHANDS:
        text = re.sub(pattern, words, text)
    return text
