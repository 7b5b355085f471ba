"""Writing tables as JSON Lines: a line for each part, with all that it takes to read that part alone."""

import json
import re
from typing import Any

from cellrole_converters.tables.table import NUMERIC, Column, Type
from cellrole_converters.writers.parts import About, Part
from cellrole_converters.writers.unicode import encodable

_LINE_ENDS = re.compile(r"[\x85\u2028\u2029]")  # JSON allows them in a string, but some programs split lines there


def part_to_line(part: Part, about: About, text: str) -> str:
    """Give one part as a line of JSON, with its records both as objects and as the Markdown `text`."""
    names = [encodable(column.name) for column in part.columns]
    content = {
        "file": encodable(about.file),
        "sha256": about.sha256,
        "sheet": encodable(about.sheet),
        "range": about.range,
        "part": part.number,
        "parts": part.total,
        "part_range": part.range,
        "title": encodable(about.title),
        "notes": list(map(encodable, about.notes)),
        "warnings": list(map(encodable, about.warnings)),
        "confidence": about.confidence,
        "orientation": "columns" if part.is_turned else "rows",
        "columns": list(map(_describe, part.columns)),
        "records": [dict(zip(names, row, strict=True)) for row in zip(*map(_values, part.columns), strict=True)],
        "text": text,
    }
    line = json.dumps(content, ensure_ascii=False, allow_nan=False)
    return _LINE_ENDS.sub(lambda found: f"\\u{ord(found[0]):04x}", line) + "\n"


def _describe(column: Column) -> dict[str, object]:
    return {
        "name": encodable(column.name),
        "type": column.type.value,
        "unit": encodable(column.unit),
        "source_column": column.letter,
        "is_derived": column.derived,
        "header": list(map(encodable, column.header)),
        "marks": list(map(encodable, column.marks)),
    }


def _values(column: Column) -> list[Any]:
    is_native = column.type in (*NUMERIC, Type.BOOLEAN)
    values = column.typed().tolist() if is_native else map(encodable, column.texts())
    return [None if is_missing else value for value, is_missing in zip(values, column.missing.tolist(), strict=True)]
