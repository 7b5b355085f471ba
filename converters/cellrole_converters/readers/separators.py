"""Finding the separator of a delimited file that may have titles, notes, several tables and decimal commas."""

import re
from itertools import pairwise
from typing import NamedTuple

_SEPARATORS = "\t;,|"  # the earlier wins a tie
_NO_SEPARATOR = "\uffff"  # not a character
_SAMPLE_CHARACTERS = 1 << 17
_SAMPLE_LINES = 200  # from each end of those characters
_SAMPLE_FIELDS = 30
_SPACED_SHARE_OF_PROSE = 0.8  # of a mark's occurrences, a space follows more than this in prose
_MOST_WORDS_A_FIELD = 3  # on average; longer fields are parts of sentences
_PROSE_WEIGHT = 0.5
_FIELDS_EXPONENT = 0.25  # more fields count for a little more
_QUOTED_FIELD = re.compile(r'(?:^|(?<=[\t;,|\r\n]))( *)"(?:[^"]++|"")*+"(?= *(?:[\t;,|\r\n]|$))')
_NUMBER_WITH_COMMAS = r"\d+(?:[. \xa0]\d{3})*,\d+|\d{1,3}(?:,\d{3})+(?:\.\d+)?"
_NUMBER_FIELD = re.compile(rf"[-+−(€$£ ]*(?:{_NUMBER_WITH_COMMAS})(?:[Ee][-+]?\d+)?[%)€\xa0 ]*")
_BARE_SEPARATOR = re.compile(r"\t|[;,|](?! )")  # in prose, a space follows


class Dialect(NamedTuple):
    """How the fields of a delimited file are set apart."""

    separator: str
    is_padded: bool = False  # a space follows every separator


def find_dialect(text: str) -> Dialect:
    """Choose the separator from the start of the text. A file of one column gets one that never occurs."""
    sample = _QUOTED_FIELD.sub(r'\1"', text[:_SAMPLE_CHARACTERS])
    lines = [line for line in re.split("[\r\n]+", sample) if line.strip(" ")]
    # The later lines show a table that begins below a long preamble.
    lines = lines[:_SAMPLE_LINES] + lines[_SAMPLE_LINES:-1][-_SAMPLE_LINES:]
    candidates = [
        mark for mark in _SEPARATORS if any(mark in line for line in lines) and not _is_punctuation(mark, lines)
    ]
    if not candidates:
        return Dialect(_NO_SEPARATOR)
    separator = max(candidates, key=lambda mark: _score(mark, lines)) if candidates[1:] else candidates[0]
    return Dialect(separator, separator != "\t" and _is_always_padded(separator, lines))


def _is_always_padded(separator: str, lines: list[str]) -> bool:
    followers = {field[:1] for line in lines for field in line.split(separator)[1:]}
    return followers - {"", '"'} == {" "}


def _is_punctuation(mark: str, lines: list[str]) -> bool:
    """Tell whether the file is a single column, in whose words or numbers the mark occurs."""
    counts = [line.count(mark) for line in lines]
    marked = [line for line in lines if mark in line]
    has_empty_fields = any(line.startswith(mark) or 2 * mark in line for line in marked)
    if mark == "\t" or has_empty_fields or (counts[0] and len(set(counts)) == 1):
        return False
    if all(_NUMBER_FIELD.fullmatch(line) for line in marked):
        return True
    agreeing = sum(first == second > 0 for first, second in pairwise(counts))
    if sum(line.count(mark + " ") for line in marked) > _SPACED_SHARE_OF_PROSE * sum(counts):
        # Prose, unless most lines agree, and are more than names such as "Doe, Jane" below a heading.
        has_values = any(re.search(rf"[{mark}] [-\d.]+(?:[{mark}]|$)", line) for line in marked)
        has_sentences = sum(len(line.split()) for line in marked) > _MOST_WORDS_A_FIELD * (sum(counts) + len(marked))
        is_table = has_values or (not has_sentences and (counts[0] or max(counts) > 1))
        do_most_agree = agreeing + 1 >= len(lines) / 2
        return not (do_most_agree and is_table)
    is_in_few_lines = len(marked) < len(lines) / 2
    return mark != "," and not agreeing and is_in_few_lines


def _score(separator: str, lines: list[str]) -> float:
    """Weigh how well a separator splits the lines.

    A line counts by the fields that it splits into, and double if the line before has as many. It counts less if it
    reads like prose, or if another separator may be at work in it.
    """
    score, previous_count = 0.0, 0
    for line in lines:
        if count := line.count(separator):
            is_prose = separator != "\t" and line.count(separator + " ") == count
            fields = line.split(separator, _SAMPLE_FIELDS)[:_SAMPLE_FIELDS]
            has_rival = any(_BARE_SEPARATOR.search(field) and not _NUMBER_FIELD.fullmatch(field) for field in fields)
            weight = _PROSE_WEIGHT if is_prose else min(count, _SAMPLE_FIELDS) ** _FIELDS_EXPONENT
            score += weight * (1 + (count == previous_count)) / (1 + has_rival)
        previous_count = count
    return score
