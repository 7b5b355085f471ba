"""Reading a data set's rows of combined-columns.csv."""

from collections import defaultdict
from collections.abc import Iterable

from cellrole_converters.tables.combining import MappingRow


def combined_names(rows: Iterable[MappingRow]) -> dict[tuple[str, str, str], dict[str, str]]:
    """Give, by each table's file, sheet and range, what the data set calls its columns and their columns of units."""
    names = defaultdict[tuple[str, str, str], dict[str, str]](dict)
    for row in rows:
        own = names[row.file, row.sheet, row.range]
        own[row.column] = row.combined_column
        own.setdefault(f"{row.column} unit", f"{row.combined_column} unit")
    return names
