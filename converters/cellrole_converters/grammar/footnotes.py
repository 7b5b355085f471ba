"""Footnote marks. A Sheet holds raised text as Unicode superscripts, so that the mark in 415¹ is no digit."""

import re
from collections.abc import Callable, Iterable
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

_PLAIN = "0123456789+-=()abcdefghijklmnoprstuvwxyzABDEGHIJKLMNOPRTUVW"
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂ"
# Common fonts lack these capitals as superscripts, so the small letters stand in.
_RAISE = str.maketrans(_PLAIN + "CFSXYZ−–[]", SUPERSCRIPTS + "ᶜᶠˢˣʸᶻ⁻⁻⁽⁾")
_LOWER = str.maketrans(SUPERSCRIPTS, _PLAIN)
_WORD = re.compile(r"[^\W\d]{4}")
_LONGEST_MARK = 16  # characters; a longer raised run is small print
# The endings of 1st, 1er and XIXe, and the abbreviations Mme and No, are spelling.
_SPELLING = re.compile(
    r"""(?<=\d)(?:ˢᵗ|ⁿᵈ|ʳᵈ|ᵗʰ|ˢᵀ|ᴺᴰ|ᴿᴰ|ᵀᴴ)|(?<=\b[1I])(?:ᵉʳ|[èᵉ]?ʳᵉ)|(?<=[\dIVX])[èᵉ]ᵐᵉ
    |(?:(?<=\b\d)|(?<=\b\d\d)|(?<=[IVX]))ᵉ(?=\s[^\W\d])|(?<=\bM)(?:ᵐᵉ|ˡˡᵉ)|(?<=\b[Nn])ᵒ""",
    re.VERBOSE,
)

_SIGN = f"[{SUPERSCRIPTS.replace('⁺', '').replace('⁻', '').replace('⁼', '')}]"
# These are patterns, for use in others. Nothing but a footnote is written like a MARK.
RAISED_MARK = rf"{_SIGN}++(?:[,;/.]?\s?{_SIGN}++)*+[/)]?"
MARK = rf"(?:{RAISED_MARK}|[*＊]++|[†‡]++|\\\d++|\[(?i:(?:foot)?note)s?\s?\d++(?:,\s?\d++)*+\])"
_ENCLOSED = r"\\\d++(?:,\d++)*+\\"  # as in \2,3\
_MARKS = re.compile(rf"\s?(?:{_ENCLOSED}|\({MARK}\)|{MARK}(?:,?\s?{MARK})*+)")
# A mark that ends one of these is a power: m², 10³, s⁻¹, R².
_POWER = re.compile(
    r"""(?:(?<![^\W\d])(?:[kcdmhµμK]?[mM]|[NS]m|ft|in|yd|mi|[кс]?м|[Rrχxση]|[Cc]hi|/s)[²³]
    |(?<![\d.,])(?<!\w\s)10[⁰¹²³⁴⁵⁶⁷⁸⁹]+|[×x*]\s?10[⁰¹²³⁴⁵⁶⁷⁸⁹]+|\s10[³⁶⁹](?=\s\w)
    |[⁰¹²³⁴⁵⁶⁷⁸⁹]*[⁺⁻][⁰¹²³⁴⁵⁶⁷⁸⁹]*|ᵀᴹ)""",
    re.VERBOSE,
)
_ENDS_IN_ONE_CHARACTER = re.compile(r"(?<!\S)\w$")
MARK_SIGNS = rf"{SUPERSCRIPTS}*＊†‡\\\["  # every MARK has one of these, given as for a character class
_MAY_HAVE_MARK = re.compile(f"[{MARK_SIGNS}]")
_ELLIPSIS = "..."  # a leader has more dots than this
_KEY = re.compile(r"\d+|[^\W\d_]+|\*+|†+|‡+|#+")
_NOTE_WORD = re.compile("(?:foot)?notes?", re.IGNORECASE)


class Marked(NamedTuple):
    """A text without its footnote marks, and those marks."""

    text: str
    marks: tuple[str, ...]


def join_runs(runs: Iterable[tuple[str, bool]]) -> str:
    """Join the formatting runs of a cell, each given with whether it is raised. Raised marks become superscripts."""
    joined = [("".join([text for text, _ in group]), is_raised) for is_raised, group in groupby(runs, itemgetter(1))]
    pieces = [
        text.translate(_RAISE) if is_raised and len(text.strip()) <= _LONGEST_MARK and not _WORD.search(text) else text
        for text, is_raised in joined
    ]
    return _SPELLING.sub(lambda found: found[0].translate(_LOWER), "".join(pieces))


def split_marks(label: str, is_mark: Callable[[str], bool] = bool) -> Marked:
    """Take the footnote marks out of a label, or just those that `is_mark` accepts.

    `Exports¹ (m²)` gives `Exports (m²)` and `¹`. Powers, ordinals and the grade A* are left whole, and so is a label
    that is nothing but a mark. So are `(a)` and `(1)` in plain letters, since they may be units or numbering.
    """
    if not _MAY_HAVE_MARK.search(label):
        return Marked(label, ())
    # Powers and spelling are hidden from the search behind as many plain letters.
    searched = _SPELLING.sub(_as_letters, _POWER.sub(_as_letters, label))
    pieces, marks, done = [], [], 0
    for found in _MARKS.finditer(searched):
        mark, before, after = found[0].strip(), label[: found.start()], label[found.end() :]
        touches_next = after[:1].isalnum()
        ends_word = mark[0] in SUPERSCRIPTS and not found[0][0].isspace() and before[-1:].isalpha()
        if (ends_word or not touches_next) and not _is_plain_sign(found[0], before, after) and is_mark(mark):
            pieces += [label[done : found.start()], " " * touches_next]
            marks.append(mark)
            done = found.end()
    text = "".join([*pieces, label[done:]]).strip()
    return Marked(text, tuple(marks)) if marks and any(map(str.isalnum, text)) else Marked(label, ())


def _as_letters(found: re.Match[str]) -> str:
    return "x" * len(found[0])


def _is_plain_sign(sign: str, before: str, after: str) -> bool:
    """Tell whether an asterisk is no mark (A*, 4*, a * b, **bold**), or a backslash is part of a path."""
    if sign.strip().startswith("\\"):
        return not (sign[0].isspace() or (sign.endswith("\\") and "\\" not in before))
    is_product = sign[0].isspace() and bool(after.strip())
    is_emphasis = "*" in before[:1] or (not before and after.endswith("*"))
    return not sign.strip("* ") and (
        is_product or is_emphasis or _ENDS_IN_ONE_CHARACTER.search(before[-2:]) is not None
    )


def without_leader(text: str) -> str:
    """Drop the dots that lead the eye from a label to its values."""
    bare = text.rstrip(". …")
    dots = text[len(bare) :].replace("…", _ELLIPSIS).count(".")
    return bare if bare and dots > len(_ELLIPSIS) else text


def without_superscripts(text: str) -> str:
    """Put a space in place of each superscript, so that the text's words can be looked up."""
    return text if text.isascii() else re.sub(f"[{SUPERSCRIPTS}]", " ", text)


def mark_keys(marks: str) -> list[str]:
    """Give each mark in one spelling, however it is written: `¹`, `\\1`, `(1)` and `[note 1]` are all `1`."""
    return _KEY.findall(_NOTE_WORD.sub("", marks.translate(_LOWER).replace("＊", "*")))
