"""CSV and TSV files. Text stays as typed."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

from cellrole_converters.readers.draft import Draft
from cellrole_converters.readers.encoding import decode
from cellrole_converters.readers.separators import find_separator


def read(path: Path) -> Iterator[Draft]:
    text = decode(path.read_bytes())
    draft = Draft()
    csv.field_size_limit(1 << 30)
    for row, fields in enumerate(csv.reader(io.StringIO(text, newline=""), delimiter=find_separator(text))):
        for column, field in enumerate(fields):
            if field:
                draft.add(row, column, field)
    yield draft
