"""CSV and TSV files. Text stays as typed."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from cellrole_converters.errors import CellroleError
from cellrole_converters.readers import limits
from cellrole_converters.readers.draft import Draft
from cellrole_converters.readers.encoding import decode
from cellrole_converters.readers.files import File
from cellrole_converters.readers.quotes import protect_loose_quotes
from cellrole_converters.readers.separators import Dialect, find_dialect
from cellrole_converters.sheet import Coordinates, Flag, Kind, Sheet

_SEPARATOR_LINE = re.compile(r'"?sep=([^"\r\n ])"?\1*(?:\r\n?|\n)', re.IGNORECASE)  # Excel obeys and hides it
_QUOTED = re.compile(r'="((?:[^"]|"")*+)"')  # a formula, by which exports keep Excel from making a number of a text
_END_MARK = "\ufffe"  # Unicode reserves this code, so no text holds it
_BATCH_FIELDS = 1 << 16
_BLOCK_CHARACTERS = 1 << 20


@dataclass
class _TextDraft(Draft):
    """A draft whose cells are unstyled texts that arrive in order, so that they need none of the usual cleaning."""

    batches: list[tuple[Coordinates, Coordinates, NDArray[np.object_]]] = field(default_factory=list)
    row_count: int = 0
    cell_count: int = 0
    may_be_quoted: bool = False

    def add_rows(self, fields: list[str], row_lengths: list[int]) -> None:
        """Add whole rows, given all their fields in one list and the number of fields in each row."""
        filled = np.flatnonzero(np.fromiter(map(str.strip, fields), bool, len(fields)))
        rows = np.repeat(np.arange(len(row_lengths)), row_lengths)[filled]
        columns = filled - np.cumsum([0, *row_lengths])[rows]
        rows += self.row_count
        self.row_count += len(row_lengths)
        self.cell_count += len(filled)
        limits.check_cell_count(self.cell_count)
        limits.check_positions(rows, columns)
        # Equal texts share one string, which about halves the memory of a typical file.
        distinct: dict[str, str] = {}
        texts = np.fromiter(map(distinct.setdefault, fields, fields), object, len(fields))
        self.batches.append((rows.astype(np.int32), columns.astype(np.int32), texts[filled]))

    def finish(self) -> Sheet:
        """Join the batches. A file cannot hold more characters than bytes, so its size has settled their limit."""
        rows, columns, texts = map(np.concatenate, zip(*self.batches, strict=True))
        self.batches.clear()
        flags = np.zeros(len(rows), np.uint8)
        for cell, text in enumerate(texts.tolist() if self.may_be_quoted else ()):
            if quoted := _QUOTED.fullmatch(text.strip()):
                texts[cell], flags[cell] = quoted[1].replace('""', '"'), Flag.QUOTED
        if flags.any():
            is_filled = np.fromiter(map(str.strip, texts), bool, len(texts))
            rows, columns, texts, flags = (each[is_filled] for each in (rows, columns, texts, flags))
        return Sheet(
            rows=rows,
            columns=columns,
            texts=texts,
            kinds=np.full(len(rows), Kind.TEXT, np.uint8),
            numbers=np.full(len(rows), np.nan),
            flags=flags,
            style_ids=np.zeros(len(rows), np.int32),
            findings=self.findings,
            encoding=self.encoding,
        )


def read(source: File, encoding: str | None) -> list[Draft]:
    """Read a delimited file as one sheet without a name."""
    text, findings, given = decode(source.read_bytes(), encoding)
    text = text.rstrip("\0\x1a")  # padding, and the end mark of DOS
    text = text.replace("\r\r\n", "\r\n")  # one line end, converted for Windows twice
    if stated := _SEPARATOR_LINE.match(text):
        text, dialect = text[stated.end() :], Dialect(stated[1])
    else:
        dialect = find_dialect(text)
    text = protect_loose_quotes(text, dialect)

    draft = _TextDraft(findings=findings, encoding=given, may_be_quoted='="' in text)
    fields: list[str] = []
    row_lengths: list[int] = []
    for record in _records(text, dialect):
        if len(fields) >= _BATCH_FIELDS:
            draft.add_rows(fields, row_lengths)
            fields, row_lengths = [], []
        fields += record
        row_lengths.append(len(record))
    # The end mark is a record of its own, unless a quotation has swallowed it.
    if record != [_END_MARK]:
        row_number = draft.row_count + len(row_lengths)
        raise CellroleError(f"the quotation mark in row {row_number} is never closed; the file may be truncated")
    draft.add_rows(fields[:-1], row_lengths[:-1])
    return [draft]


def _records(text: str, dialect: Dialect) -> Iterator[list[str]]:
    csv.field_size_limit(limits.MAX_FILE_BYTES)
    lines = chain(chain.from_iterable(_blocks(text)), [_END_MARK])
    return csv.reader(lines, delimiter=dialect.separator, skipinitialspace=dialect.is_padded)


def _blocks(text: str) -> Iterator[io.StringIO]:
    """Yield the text in blocks of whole lines. One StringIO for all would take four bytes a character."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK_CHARACTERS) + 1 or len(text)
        yield io.StringIO(text[start:end], newline="")
        start = end
