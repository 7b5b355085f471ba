"""CSV and TSV files. Text stays as typed."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain

from cellrole_converters.errors import CellroleError
from cellrole_converters.readers import limits
from cellrole_converters.readers.draft import Draft
from cellrole_converters.readers.encoding import decode
from cellrole_converters.readers.files import File
from cellrole_converters.readers.quotes import protect_loose_quotes
from cellrole_converters.readers.separators import Dialect, find_dialect

_SEPARATOR_LINE = re.compile(r'"?sep=([^"\r\n ])"?\1*(?:\r\n?|\n)', re.IGNORECASE)  # Excel obeys and hides it
_END = "\ufffe"  # not a character
_BLOCK_CHARACTERS = 1 << 20


def read(source: File, encoding: str | None) -> Iterator[Draft]:
    text, warnings, given = decode(source.read_bytes(), encoding)
    text = text.rstrip("\0\x1a")  # padding, and the end mark of DOS
    text = text.replace("\r\r\n", "\r\n")  # one line end, converted for Windows twice
    if stated := _SEPARATOR_LINE.match(text):
        text, dialect = text[stated.end() :], Dialect(stated[1])
    else:
        dialect = find_dialect(text)
    text = protect_loose_quotes(text, dialect)
    if len(text) > 2 * limits.MAX_CELLS:
        _check_cell_count(_records(text, dialect))
    draft = Draft(warnings=warnings, encoding=given)
    add_cell = draft.cells.extend
    for row, fields in enumerate(_records(text, dialect)):
        for column, field in enumerate(fields):
            if field:
                add_cell((row, column, 0, field))
    # The end mark is a record of its own, unless a quotation has swallowed it.
    if fields != [_END]:
        raise CellroleError(f"the quotation mark in row {row + 1} is never closed; the file may be truncated")
    del draft.cells[-4:]
    yield draft


def _records(text: str, dialect: Dialect) -> Iterator[list[str]]:
    csv.field_size_limit(limits.MAX_FILE_BYTES)
    lines = chain(chain.from_iterable(_blocks(text)), [_END])
    return csv.reader(lines, delimiter=dialect.separator, skipinitialspace=dialect.is_padded)


def _blocks(text: str) -> Iterator[io.StringIO]:
    """Whole lines. One StringIO for all would take four bytes a character."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK_CHARACTERS) + 1 or len(text)
        yield io.StringIO(text[start:end], newline="")
        start = end


def _check_cell_count(records: Iterator[list[str]]) -> None:
    """Counting is much quicker than keeping, so an oversized file is refused at once."""
    count = -1  # the end mark
    for fields in records:
        count += len(fields) - fields.count("")
        if count > limits.MAX_CELLS:
            break
    limits.check_cell_count(count)
