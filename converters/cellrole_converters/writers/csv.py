"""Tables and lists as CSV files in UTF-8, in which no text can be run as a formula."""

import csv
from collections.abc import Iterable, Iterator
from io import StringIO
from typing import IO

from cellrole_converters.defusing import defuse_all
from cellrole_converters.tables.table import Column, Type

_CELLS_AT_A_TIME = 100_000  # a cell takes several times more memory as a string than in its column


def write(stream: IO[bytes], parts: Iterable[list[Column]]) -> None:
    """Write tables of the same names and types one below the other, under one header."""
    for position, columns in enumerate(parts):
        if position == 0:
            stream.write(safe_lines([[column.name for column in columns]]))
        stream.writelines(record_lines(columns))


def record_lines(columns: list[Column]) -> Iterator[bytes]:
    """Give the lines of a table's records, many at a time."""
    n_records = max(1, _CELLS_AT_A_TIME // len(columns))
    for start in range(0, len(columns[0].values), n_records):
        texts = [_safe_texts(column, slice(start, start + n_records)) for column in columns]
        rows = zip(*texts, strict=True)
        is_plain = len(columns) > 1 and not any(_needs_quotes(*each) for each in zip(columns, texts, strict=True))
        yield _plain_lines(rows) if is_plain else _lines(rows)


def safe_lines(rows: Iterable[Iterable[object]]) -> bytes:
    """Turn rows of any values into lines of CSV. None becomes an empty field."""
    return _lines(defuse_all(["" if value is None else str(value) for value in row]) for row in rows)


def _safe_texts(column: Column, records: slice) -> list[str]:
    texts = column.texts(records)
    return defuse_all(texts) if column.type == Type.TEXT else texts


def _needs_quotes(column: Column, texts: list[str]) -> bool:
    return column.type == Type.TEXT and any(map("".join(texts).__contains__, ',"\r\n'))


def _plain_lines(rows: Iterable[Iterable[str]]) -> bytes:
    """Join fields that need no quotes, which is several times faster than `csv.writer`."""
    return "\r\n".join([*map(",".join, rows), ""]).encode(errors="backslashreplace")


def _lines(rows: Iterable[Iterable[str]]) -> bytes:
    text = StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode(errors="backslashreplace")
