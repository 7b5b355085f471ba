"""Reducing text to its words, so that spellings can be compared."""

import re
import unicodedata

from cellrole_converters.grammar.dates import MONTHS as _MONTHS_OF_DATES

_ACCENT = re.compile(r"(?<=[a-zA-Z])[\u0300-\u036f]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z]|ID\b)")
# Signs such as %, < and + change what a name means. So does the minus of a number, and its decimal point.
_WORD = re.compile(
    r"(?:(?<!\w)-)?\d+(?:[.,]\d+)*|(?<=\w)-$|(?<=[^\W\d])/(?=[^\W\d])|[^\s\d_.,:;!?'’\"()\[\]{}*/&–—%<>≤≥=+#-]+|[%<>≤≥=+#]"
)
# Dutch, Nordic, Polish, Turkish and Russian, and short forms that are too rare for the dates in cells.
_MORE_MONTHS = """
    januari jänner styczeń stycznia ocak январь января
    februari fev luty lutego şubat февраль февраля
    maart marts mrz mär mrt maerz marzec marca mart март марта
    kwiecień kwietnia nisan апрель апреля
    mei maj maja mayıs май мая
    czerwiec czerwca haziran июнь июня
    lipiec lipca temmuz июль июля
    augustus augusti sierpień sierpnia ağustos август августа
    wrzesień września eylül сентябрь сентября
    październik października ekim октябрь октября
    listopada kasım ноябрь ноября
    desember grudzień grudnia aralık декабрь декабря"""


def folded(text: str) -> str:
    """Put a text in lower case, without accents on Latin letters, and with plain forms for wide and raised signs."""
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text))).casefold()


def spaced(text: str) -> str:
    """Fold a text, and add spaces where `unit_price` and `UnitPrice` have none."""
    return folded(_CAMEL_HUMP.sub(" ", text)).replace("_", " ")


def words_of(spaced_text: str) -> tuple[str, ...]:
    """Split what `spaced` gives into words, numbers, and the signs that change a name's meaning."""
    return tuple(_WORD.findall(spaced_text))


MONTHS = {folded(name): month for name, month in _MONTHS_OF_DATES.items()} | {
    folded(name): month for month, line in enumerate(_MORE_MONTHS.split("\n")) for name in line.split()
}


def undated(words: tuple[str, ...]) -> tuple[str, ...]:
    """Drop the numbers and months, which change from one report to the next."""
    return tuple(word for word in words if word not in MONTHS and word != "q" and not word[-1].isdigit())
