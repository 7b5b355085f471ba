"""Collections of drawn sheets, and the data set that examples or a schema make of them."""

from typing import NamedTuple

from cellrole_converters.datasets.collection import Collection
from cellrole_converters.datasets.making import Made, make_data_sets
from cellrole_converters.datasets.schemas.examples import read_examples
from cellrole_converters.datasets.schemas.schema import read_schema
from cellrole_converters.datasets.sheets import SheetView
from cellrole_converters.ranges import Box
from cellrole_converters.readers.files import InMemory
from cellrole_converters.tables.extraction import extract_tables
from tests.converters.tables.drawing import draw, structure_of


class Result(NamedTuple):
    rows: list[str]  # the fields' values, with commas between them
    made: Made
    checks: list[dict]

    @property
    def sources(self):
        return {field.name: " or ".join(map(str, field.sources)) for field in self.made.schema.fields}

    @property
    def misfits(self):
        return {str(table.source): reason for table, reason in self.made.misfits.items()}

    @property
    def findings(self):
        tables = (*self.made.tables, *self.made.copies)
        return [(table.source.file, each.code.name.lower()) for table in tables for each in table.findings]

    @property
    def verdicts(self):
        return [(check["cell"], check["sum"], check["verdict"]) for check in self.checks]


def collection_of(sheets):
    """`sheets` has a picture, or a picture and its boxes, for each `file` or `file!sheet`."""
    collection = Collection()
    for place, drawn in sheets.items():
        (file, _, name), (picture, *boxes) = place.partition("!"), [drawn] if isinstance(drawn, str) else drawn
        sheet, roles = draw(picture, name=name)
        structure = structure_of(sheet, roles, list(map(Box.from_a1, boxes)) or None)
        tables = extract_tables(sheet, structure).tables
        view = SheetView.of(file, file, sheet, structure, zip(structure.tables, tables, strict=True))
        collection.add(view, [str(table.source) for table in view.tables], [table.columns for table in tables])
    return collection


def result_of(sheets, plan):
    made = make_data_sets(collection_of(sheets), plan)
    checks = [
        dict(zip((column.name for column in part), row, strict=True))
        for part in made.checks()
        for row in zip(*(column.texts() for column in part), strict=True)
    ]
    columns = [column for each in made.data_sets for column in each.columns if not column.name.startswith("source_")]
    rows = list(map(",".join, zip(*(column.texts() for column in columns), strict=True))) if made.schema else []
    return Result(rows, made, checks)


def by_schema(sheets, text):
    return result_of(sheets, read_schema(InMemory("schema.toml", text.encode())))


def by_example(sheets, *lines):
    """The schema that was learned must give the same rows."""
    result = result_of(sheets, read_examples(InMemory("example.csv", "\n".join(lines).encode())))
    assert by_schema(sheets, result.made.schema.to_toml()).rows == result.rows
    return result
