import csv
from collections.abc import Iterable
from io import StringIO
from typing import IO

from cellrole_converters.defusing import defuse
from cellrole_converters.tables.table import Column, Type


def write(stream: IO[bytes], parts: Iterable[list[Column]]) -> None:
    for position, columns in enumerate(parts):
        if position == 0:
            stream.write(safe_lines([[column.name for column in columns]]))
        texts = [list(map(defuse, each.texts())) if each.type == Type.TEXT else each.texts() for each in columns]
        stream.write(_lines(zip(*texts, strict=True)))


def safe_lines(rows: Iterable[Iterable[object]]) -> bytes:
    return _lines(["" if value is None else defuse(str(value)) for value in row] for row in rows)


def _lines(rows: Iterable[Iterable[str]]) -> bytes:
    text = StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode(errors="backslashreplace")
