"""Measuring, cutting and wrapping text for fonts with the metrics of Arial, Times and Courier."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple, Self

from cellrole_converters.sheet import Style

SANS, SERIF, MONO = (
    "Arial,Liberation Sans,Helvetica,sans-serif",
    "Times New Roman,Liberation Serif,serif",
    "Courier New,Liberation Mono,monospace",
)
_FAMILY_BY_NAME = {MONO: "courier|consol|mono|menlo", SERIF: "times|tms|georgia|garamond|cambria|book|(?<!sans.)serif"}
# At this scale, a digit of Arial is as wide as one of Calibri, by which column widths are set.
_PIXELS_PER_POINT = 1.15
_SMALLEST_SIZE, _LARGEST_SIZE = 10, 30  # pixels
_SCRIPT_SCALE = 0.8  # of superscripts and subscripts
_LINE_SPACING = 1.25
_LONGEST = 1000  # characters; no cell has room for more
_ELLIPSIS = "…"

# A character's advance is its width in ems. These are the regular and the bold advance of each group.
_ADVANCES = {
    "'ijl|": (0.23, 0.28),
    " ,./I\\": (0.28, 0.28),
    "!:;[]ft": (0.28, 0.33),
    "()-`": (0.33, 0.33),
    'r{}"*': (0.34, 0.4),
    "Jcksvxyz^": (0.5, 0.56),
    "#$€£–0123456789_ae": (0.56, 0.56),
    "?Lbdghnopqu+<=>~": (0.56, 0.61),
    "FTZ": (0.61, 0.61),
    "&ABEKPSVXY": (0.67, 0.7),
    "CDHNRUw": (0.72, 0.73),
    "GOQ": (0.78, 0.78),
    "Mm%": (0.85, 0.89),
    "W@…—": (1.0, 1.0),
}
_SYMBOL_ADVANCE, _WIDE_ADVANCE, _MONOSPACED_ADVANCE = 1.25, 1.02, 0.61
_CAPITAL_ADVANCE, _OTHER_ADVANCE, _BOLD_EXTRA = 0.76, 0.62, 0.05
_ADVANCE_OF = {character: pair for characters, pair in _ADVANCES.items() for character in characters}
# Control characters, which XML forbids, become their Unicode pictures.
_VISIBLE = {code: 0x2400 + code for code in range(32) if chr(code) not in "\n\r\t"} | {0x7F: 0x2421, 9: 32, 13: 10}
_UNSHOWABLE = re.compile("[\x80-\x9f\ud800-\udfff\ufffe\uffff]")
_BREAKABLE = re.compile(r"[\u2e80-\ud7a3]|[^ \u2e80-\ud7a3-]*[ -]*")


class _Advances(dict[str, float]):
    """The width of other scripts depends on the annotator's fonts, so the guesses are generous."""

    def __init__(self, bold: bool, monospaced: bool) -> None:
        self._bold, self._monospaced = bold, monospaced

    def __missing__(self, character: str) -> float:
        self[character] = self._measure(character)
        return self[character]

    def _measure(self, character: str) -> float:
        category = unicodedata.category(character)
        if category in ("Mn", "Me", "Cf"):
            return 0
        if category == "So":
            return _SYMBOL_ADVANCE
        if unicodedata.east_asian_width(character) in "WF":
            return _WIDE_ADVANCE
        if self._monospaced:
            return _MONOSPACED_ADVANCE
        if known := _ADVANCE_OF.get(unicodedata.normalize("NFKD", character)[0]):
            return known[self._bold]
        return (_CAPITAL_ADVANCE if category == "Lu" else _OTHER_ADVANCE) + _BOLD_EXTRA * self._bold


_advances = cache(_Advances)


class Font(NamedTuple):
    """A font as far as it decides how wide a text is."""

    family: str
    size: float  # pixels
    bold: bool

    @classmethod
    def of(cls, style: Style) -> Self:
        """Choose the family that is nearest to the style's font, in a size that can be read."""
        name = style.font.lower()
        family = next((family for family, names in _FAMILY_BY_NAME.items() if re.search(names, name)), SANS)
        size = style.size * _PIXELS_PER_POINT * (_SCRIPT_SCALE if style.script else 1)
        return cls(family, round(min(max(size, _SMALLEST_SIZE), _LARGEST_SIZE), 1), style.bold)

    @property
    def line_height(self) -> int:
        """The pixels from one line of text to the next."""
        return round(self.size * _LINE_SPACING)

    def width(self, text: str) -> float:
        """Measure a text in pixels."""
        return self.size * sum(map(_advances(self.bold, self.family == MONO).__getitem__, text))

    def cut(self, text: str, room: float) -> str:
        """Give the text if it fits in `room` pixels, or else as much of it as fits before an ellipsis."""
        if self.width(text) <= room:
            return text
        return text[: self._fitting(text, room - self.width(_ELLIPSIS))].rstrip() + _ELLIPSIS

    def wrap(self, text: str, room: float, most_lines: int) -> list[str]:
        """Break a text into lines of at most `room` pixels. If there are too many, the last ends in an ellipsis."""
        paragraphs = filter(str.strip, text.split("\n"))
        lines = [*islice((line for each in paragraphs for line in self._lines(each, room)), most_lines + 1)]
        if len(lines) > most_lines:
            lines[-2:] = [self.cut(lines[-2] + _ELLIPSIS, room)]
        return lines

    def _lines(self, paragraph: str, room: float) -> Iterator[str]:
        """Break a paragraph after the last word that fits, or inside a word that is longer than a line."""
        while paragraph:
            stop = max(self._fitting(paragraph, room), 1)
            if paragraph[stop : stop + 1].strip():
                *_, last_word = filter(None, _BREAKABLE.findall(paragraph[: stop + 1]))
                stop = stop + 1 - len(last_word) or stop
            yield paragraph[:stop].rstrip()
            paragraph = paragraph[stop:].lstrip()

    def longest_word(self, text: str) -> float:
        """Measure the widest part of a text that cannot be broken."""
        return max(self.width(word.rstrip()) for word in {*_BREAKABLE.findall(text.replace("\n", " "))})

    def _fitting(self, text: str, room: float) -> int:
        advances = _advances(self.bold, self.family == MONO)
        for count, character in enumerate(text):
            room -= self.size * advances[character]
            if room < 0:
                return count
        return len(text)


def showable(text: str, longest: int = _LONGEST) -> str:
    """Cut a very long text, and replace the characters that XML or a browser cannot show."""
    return _UNSHOWABLE.sub("\ufffd", text[:longest].translate(_VISIBLE)).rstrip()


def is_right_to_left(text: str) -> bool:
    """Tell whether a text's first letter is in a script such as Arabic or Hebrew."""
    if text.isascii():
        return False
    directions = (direction for direction in map(unicodedata.bidirectional, text) if direction in ("L", "R", "AL"))
    return next(directions, "L") != "L"
