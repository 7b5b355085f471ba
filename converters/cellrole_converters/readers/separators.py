"""Finding the separator of a delimited file that may have titles, notes, several tables and decimal commas."""

import re
from itertools import pairwise
from typing import NamedTuple

_SEPARATORS = "\t;,|"  # the earlier wins a tie
_NO_SEPARATOR = "\uffff"  # not a character
_SAMPLE_CHARACTERS = 1 << 17
_SAMPLE_LINES = 500
_QUOTED_FIELD = re.compile(r'(?:^|(?<=[\t;,|\r\n]))( *)"(?:[^"]++|"")*+"(?= *(?:[\t;,|\r\n]|$))')
_NUMBER_WITH_COMMAS = r"\d+(?:[. \xa0]\d{3})*,\d+|\d{1,3}(?:,\d{3})+(?:\.\d+)?"
_NUMBER_FIELD = re.compile(rf"[-+−(€$£ ]*(?:{_NUMBER_WITH_COMMAS})(?:[Ee][-+]?\d+)?[%)€\xa0 ]*")
_BARE_SEPARATOR = re.compile(r"\t|[;,|](?! )")  # in prose, a space follows


class Dialect(NamedTuple):
    separator: str
    is_padded: bool = False  # a space follows every separator


def find_dialect(text: str) -> Dialect:
    sample = _QUOTED_FIELD.sub(r"\1Q", text[:_SAMPLE_CHARACTERS])
    lines = [line for line in re.split("[\r\n]+", sample, maxsplit=_SAMPLE_LINES)[:_SAMPLE_LINES] if line.strip(" ")]
    candidates = [mark for mark in _SEPARATORS if mark in sample and not _is_punctuation(mark, lines)]
    if not candidates:
        # A table may yet begin below a long preamble.
        return Dialect(_NO_SEPARATOR if any(mark in sample for mark in _SEPARATORS) else ",")
    separator = max(candidates, key=lambda mark: _score(mark, lines)) if candidates[1:] else candidates[0]
    return Dialect(separator, separator != "\t" and _is_always_padded(separator, lines))


def _is_always_padded(separator: str, lines: list[str]) -> bool:
    return all(line.count(separator) == (line + " ").count(separator + " ") for line in lines) and any(
        separator + " " in line for line in lines
    )


def _is_punctuation(mark: str, lines: list[str]) -> bool:
    """Whether this is a single column, in whose words or numbers the mark occurs."""
    counts = [line.count(mark) for line in lines]
    if mark == "\t" or (counts[0] and len(set(counts)) == 1):
        return False
    marked = [line for line in lines if mark in line]
    if all(_NUMBER_FIELD.fullmatch(line) for line in marked):
        return True
    agreeing = sum(first == second > 0 for first, second in pairwise(counts))
    if _is_always_padded(mark, marked):
        is_list_of_names = not counts[0] and not any(re.search(rf"[{mark}] [-\d.]+$", line) for line in marked)
        return 2 * agreeing < len(marked) or (is_list_of_names and max(counts) == 1)
    return mark != "," and not agreeing and 2 * len(marked) < len(lines)


def _score(separator: str, lines: list[str]) -> float:
    """A line counts if it splits, double if like the line before, and less if another separator may be at work."""
    score, previous_width = 0.0, 0
    for line in lines:
        fields = line.split(separator)
        if len(fields) > 1:
            is_prose = separator != "\t" and line.count(separator + " ") == len(fields) - 1
            has_rival = any(_BARE_SEPARATOR.search(field) and not _NUMBER_FIELD.fullmatch(field) for field in fields)
            score += (1 + (len(fields) == previous_width)) / (1 + is_prose) / (1 + has_rival)
        previous_width = len(fields)
    return score
