"""Finding the separator of a delimited file that may have titles, notes and several tables."""

import csv
import io
import re
from itertools import islice

_SEPARATORS = "\t;,|"  # the earlier wins a tie
_SAMPLE_CHARACTERS = 1 << 17
_SAMPLE_ROWS = 400
_QUOTED = re.compile(r'(?:^|(?<=[\t;,|\r\n])) ?"(?:[^"]|"")*+"(?= ?[\t;,|\r\n]|$)')


def find_separator(text: str) -> str:
    sample = text[:_SAMPLE_CHARACTERS]
    lines = [line for line in re.split("[\r\n]+", _QUOTED.sub("Q", sample)) if line.strip()][:_SAMPLE_ROWS]
    return max(_SEPARATORS, key=lambda separator: _score(lines, separator))


def _score(lines: list[str], separator: str) -> float:
    counts = [line.count(separator) for line in lines]
    return sum(1 + (count == previous) for count, previous in zip(counts, [0, *counts], strict=False) if count) + (
        separator == ","
    ) * 0.5 * (not any(counts))
