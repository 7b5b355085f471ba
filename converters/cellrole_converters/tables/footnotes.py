"""Linking footnote marks to the notes that explain them. A mark's key is its plain spelling, such as 1 for ¹."""

import re
from collections.abc import Iterable

from cellrole_converters.grammar.footnotes import MARK, Marked, mark_keys, split_marks

_OPENING = re.compile(
    rf"""\s*(?P<mark>{MARK}|[(\[](?:\d\d?|[A-Za-z]{{1,2}})[)\]]|(?:\d\d?|[a-z])[)/](?!\d)|\#+(?=\s)
    |(?:\d\d?|[a-z])(?=[.:]?\s+[^\W\da-z]|[A-Z][a-z]|\s?[=:]\s)|\d\d?(?=\.\s)|[A-Z](?=\s?[=:]\s))[\s.:=]*""",
    re.VERBOSE,
)
# Within a note, only an unmistakable mark after the end of a sentence begins the next one.
_NEXT_NOTE = re.compile(rf"(?<=[.;:])\s+(?={MARK}\s?[^\W\d])")
_OTHER_NOTE = re.compile(r"(?:sources?|notes?|symbols?|footnotes?)\b", re.IGNORECASE)
# A mark in plain characters ends a label, or stands before the unit that ends it.
_PLAIN_MARK = re.compile(
    r"""(?:(?:\s?[(\[](?:\d\d?|[a-z])[)\]])+|(?:,?\s\d\d?[)/])+
    |(?:(?<=[^\W\d][a-zà-ÿ])(?<!\b[kcdm]m)(?<!\bft)|(?<=[A-Z]{3})|(?<=[)%])|(?<=^(?:19|20)\d\d)
    |(?<=^(?:19|20)\d\d[-–/](?!19|20)\d\d)|(?<=^(?:19|20)\d\d[-–/](?:19|20)\d\d)|(?<=[^\W\d])(?=\d\d?\)))
    \d\d?(?:,\s?\d\d?)*\)?)(?=$|\s?\([^()]+\)$|\s%$)""",
    re.VERBOSE,
)
_STARS = re.compile(r"[*＊]+|†+|‡+")
# A note explains a sign that it begins with, quotes, brackets, or sets equal to something.
_EXPLAINED = re.compile(
    r"""^\W{0,2}(\w{1,3})\b|["'‘“(\[]([\w ]{1,30})["'’”)\]]|\b(\w{1,30})\s?(?:[=:]|[-–—]\s)|\b([A-Z])[-–—]"""
)
_UNMISTAKABLE = re.compile(r"(?:(?<=[a-z]{3})(?:\(\d\))+|\s\d\))$")


def split_notes(text: str) -> list[tuple[str, str]]:
    """Give each note in a text with the key of the mark that it begins with, or with an empty one."""
    notes = []
    for note in _NEXT_NOTE.split(text):
        opening = _OPENING.match(note)
        notes.append((" ".join(mark_keys(opening["mark"])), note[opening.end() :]) if opening else ("", note))
    return notes


class Footnotes:
    """The notes of a table or a sheet, which can be looked up by the keys of their marks."""

    def __init__(self, notes: Iterable[str]) -> None:
        notes = list(notes)
        self._has_notes = bool(notes)
        self._signs = {"".join(groups) for note in notes for groups in _EXPLAINED.findall(note)}
        self._signs.update(mark_keys(" ".join(_STARS.findall(" ".join(notes)))))
        parts: dict[str, list[str]] = {}
        unfinished: list[str] | None = None
        for key, text in (note for paragraph in notes for note in split_notes(paragraph)):
            if key:
                unfinished = parts.setdefault(key, [])
            elif _OTHER_NOTE.match(text):
                unfinished = None
            if unfinished is not None:
                unfinished.append(text)
                unfinished = None if text.endswith(".") else unfinished
        self.texts = {key: " ".join(texts).strip() for key, texts in parts.items()}

    def explains(self, sign: str) -> bool:
        """Tell whether a note says what a sign or a word stands for, as in `F too unreliable` or `np = withheld`."""
        key = " ".join(mark_keys(sign))
        return key in self._signs or key in self.texts

    def is_mark(self, mark: str) -> bool:
        """Tell whether what looks like a mark is one. Codes have stars too, and a bare list has no footnotes."""
        return all(map(self.explains, stars)) if (stars := _STARS.findall(mark)) else self._has_notes

    def split(self, label: str) -> Marked:
        """Give a label without its marks, and their keys.

        What is typed in plain characters, as in `Exports (1)` and `Exports1`, is a mark only if a note explains it.
        `Exports(1)` and `Exports 1)` need none.
        """
        text, marks = split_marks(label, lambda mark: self.is_mark(mark) or not _STARS.search(mark))
        keys = [key for mark in marks for key in mark_keys(mark)]
        plain = _PLAIN_MARK.search(text)
        if plain and (before := text[: plain.start()]) and before.count("(") == before.count(")"):
            plain_keys = mark_keys(plain[0])
            if self.texts.keys() >= set(plain_keys) or _UNMISTAKABLE.search(text):
                text, keys = before + text[plain.end() :], keys + plain_keys
        return Marked(text, tuple(keys))

    def explain(self, keys: Iterable[str]) -> str:
        """Give the note of each key that has one, on a line of its own."""
        return "\n".join(f"{key}: {self.texts[key]}" for key in keys if key in self.texts)
