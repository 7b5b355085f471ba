"""Reducing text to its words, so that spellings can be compared."""

import re
import unicodedata

_ACCENT = re.compile(r"(?<=[a-zA-Z])[\u0300-\u036f]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z]|ID\b)")
# Signs such as %, < and + change what a name means. So does the minus of a number, and its decimal point.
_WORD = re.compile(
    r"(?:(?<!\w)-)?\d+(?:[.,]\d+)*|(?<=\w)-$|(?<=[^\W\d])/(?=[^\W\d])|[^\s\d_.,:;!?'’\"()\[\]{}*/&–—%<>≤≥=+#-]+|[%<>≤≥=+#]"
)
_CONTINUED = re.compile(
    r"(?:[(\[](?:continued|cont(?:'?d)?\.?|fortsetzung|suite)[)\]]|(?:[-–—,:] ?| )(?:continued|cont'?d\.?))$", re.I
)


def without_continued(heading: str) -> str:
    """Drop the `(continued)` with which a printed page takes up the heading of the page before."""
    return _CONTINUED.sub("", heading).rstrip() or heading


def folded(text: str) -> str:
    """Put a text in lower case, without accents on Latin letters, and with plain forms for wide and raised signs."""
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text))).casefold()


def spaced(text: str) -> str:
    """Fold a text, and add spaces where `unit_price` and `UnitPrice` have none."""
    return folded(_CAMEL_HUMP.sub(" ", text)).replace("_", " ")


def words_of(spaced_text: str) -> tuple[str, ...]:
    """Split what `spaced` gives into words, numbers, and the signs that change a name's meaning."""
    return tuple(_WORD.findall(spaced_text))
