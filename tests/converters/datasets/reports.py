"""Reports drawn as text, and what combining makes of them."""

from cellrole_converters.datasets.combining.combiner import combine_tables
from cellrole_converters.datasets.data_set import HeldTable, in_memory
from cellrole_converters.datasets.source import TableSource
from cellrole_converters.tables.extraction import extract_tables
from cellrole_converters.tables.long import long_table
from tests.converters.tables.drawing import draw, structure_of

TOWNS = ("Oslo", "Rome", "Pisa", "Graz")


def report(header, title="Town report", note="", labels=TOWNS, scale=1):
    """The first column holds `labels`. The values of the others follow from their positions."""
    count = header.count("|")
    rows = [
        "|".join([label, *(str((11 + 3 * row + 7 * column) * scale) for column in range(count))])
        for row, label in enumerate(labels)
    ]
    return "\n".join([*[f"t:{title}"] * bool(title), f"H {header}", *rows, *[f"n:{note}"] * bool(note)])


def sourced(pictures, *, long=False):
    """The files are called a.xlsx, b.xlsx and so on."""
    for position, picture in enumerate(pictures):
        sheet, roles = draw(picture)
        structure = structure_of(sheet, roles)
        (table,) = extract_tables(sheet, structure).tables
        source = TableSource(f"{chr(ord('a') + position)}.xlsx", "S", table.box.a1, table.title, table.notes)
        columns = (long_table(sheet, structure.tables[0], table) if long else table).columns
        yield HeldTable(str(source), source, in_memory(columns))


def combined(*pictures, column_map=None, long=False):
    return list(combine_tables(sourced(pictures, long=long), column_map))


def values(data_set):
    """The texts of each column that came from the sheets."""
    added = ("source_", "is_derived", "cell_marks")
    return {column.name: column.texts() for column in data_set.columns if not column.name.startswith(added)}
