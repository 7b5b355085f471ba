"""Patterns such as `Branch: {}`, which choose texts and cut a part out of them.

Braces mark the part. `*` stands for as little text as possible, `**` for as much as possible, and `#` for digits.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import product

from cellrole_converters.grammar.dates import MONTHS
from cellrole_converters.grammar.periods import period_of

ANY_PERIOD = "{period}"
_SIGNS = re.compile(r"\{\}|\*\*|[ \t]+|.", re.DOTALL)
_MEANINGS = {"**": ".*", "*": ".*?", "#": r"\d+", "{": "(", "}": ")"}
_WELL_FORMED = re.compile(r"[^{}]*(?:\{[^{}]*\}[^{}]*)?")
# Scripts that are written without spaces have a word in each character.
_WORD = r"\d+|[^\W\d_\u2e80-\U0010ffff]+|[^\W\d_]"
_LONGEST_TEXT = 1000  # characters; the time to match grows faster than the text
_LONGEST_LITERAL = 40


def is_well_formed(pattern: str) -> bool:
    """Tell whether a pattern has at most one pair of braces."""
    return _WELL_FORMED.fullmatch(pattern) is not None


def has_words(pattern: str) -> bool:
    """Tell whether a text must have certain words to match."""
    return pattern != ANY_PERIOD and any(map(str.isalpha, pattern))


@lru_cache(maxsize=1 << 16)
def part_of(text: str, pattern: str) -> str | None:
    """Give the part that a pattern marks, or None if the text does not match. Without braces, that is all of it.

    A pattern with words may also match any one line of the text.
    """
    if not pattern or pattern == ANY_PERIOD:
        return text if not pattern or period_of(text) else None
    lines = text.split("\n") if has_words(pattern) and "\n" in text else []
    for each in (*lines, text) if len(text) <= _LONGEST_TEXT else ():
        if match := _compiled(pattern).fullmatch(each):
            return match[match.lastindex or 0].strip() or None
    return None


@lru_cache(maxsize=4096)
def _compiled(pattern: str) -> re.Pattern[str]:
    signs = _SIGNS.findall(pattern)
    pieces = []
    for position, sign in enumerate(signs):
        if sign == "{}":  # it takes what the next star leaves
            following = next((each for each in signs[position:] if each in ("*", "**")), "")
            pieces.append("(.+)" if following == "*" else "(.+?)")
        else:
            pieces.append(r"\s+" if sign[0] in " \t" else _MEANINGS.get(sign) or re.escape(sign))
    return re.compile("".join(pieces), re.DOTALL | re.IGNORECASE)


def word_spans(text: str) -> list[tuple[int, int]]:
    """Give where each word or number of a text starts and stops."""
    return [match.span() for match in re.finditer(_WORD, text)]


def plain(text: str) -> str:
    """Make the pattern of a text. A sign that has a meaning in patterns becomes a star."""
    return re.sub(r"[*#{}]+", "*", text)


def literal(text: str) -> str:
    """Make the pattern of a text and of those that differ from it only in their numbers and months."""
    undated = re.sub(
        _WORD, lambda word: "#" if word[0].isdigit() else "*" if word[0].lower() in MONTHS else word[0], plain(text)
    )
    return re.sub(r"\*+", "*", undated)


def patterns_for(text: str, start: int, stop: int) -> set[str]:
    """List the patterns, from strict to loose, that cut `text[start:stop]` out of this text."""
    part = text[start:stop]
    holes = ["{}"]
    if any(map(str.isdigit, part)):
        holes.append("{" + re.sub(r"[^\W\d_](?:[^\d]*[^\W\d_])?", "*", literal(part)).replace("**", "*") + "}")
    first, last = text.rfind("\n", 0, start) + 1, (text + "\n").index("\n", stop)
    found = set()
    for before, after in {(text[:start], text[stop:]), (text[first:start], text[stop:last])}:
        found |= set(map("".join, product(_sides(before, is_before=True), holes, _sides(after, is_before=False))))
    found |= {each.replace("\n", " ") for each in found}  # a space stands for a line break too
    return {"" if each == "{}" else each for each in found if part_of(text, each) == part}


def _sides(text: str, *, is_before: bool) -> Iterator[str]:
    """Give the patterns for what stands on one side of a part: all of it, its nearest or its farthest word, or none."""
    spans = word_spans(text)
    if len(text) <= _LONGEST_LITERAL:
        yield literal(text)
    if not spans:
        return
    near, far = (spans[-1], spans[0]) if is_before else (spans[0], spans[-1])
    gap, with_word = (text[near[1] :], text[near[0] :]) if is_before else (text[: near[0]], text[: near[1]])
    end = literal(text[: far[1]] if is_before else text[far[0] :])
    forms = [("", "*", literal(gap)), ("", "**", literal(gap))]
    if len(spans) > 1:
        forms += [("", "**", literal(with_word)), (end, "*", literal(gap)), (end, "**", literal(gap))]
    for form in forms:
        yield re.sub(r"\*{3,}", "**", "".join(form if is_before else form[::-1]))
