import csv

from cellrole_backend.learning.starter import load_model
from cellrole_backend.studio.export.sheets import SheetExporter
from cellrole_converters.labels import LabelledRange, Labels
from cellrole_converters.ranges import Box
from cellrole_converters.writers.options import OutputOptions
from tests.sheets import sheet_of
from tests.structure.test_reading import SALES, STOCK

SHEET = sheet_of([["Town", "Sum"], ["Oslo", 117], ["Rome", 245], ["Test", 0], ["Total", 362], [], ["Fig", "Plum"]])


def export(labels, boxes=(), no_table=False):
    seen = [LabelledRange(Box.from_a1(a1), label) for a1, label in labels.items()]
    settled = {("00", ""): Labels(seen, list(map(Box.from_a1, boxes)), no_table)}
    return SheetExporter(load_model(None), OutputOptions(), settled)("a.csv", "00", SHEET).tables


def test_peoples_roles_and_boxes_make_the_table():
    (table,) = export({"A1:B1": "header", "A2:B7": "data", "A4:B4": "other"}, ["A1:B7"]).tables
    records = list(csv.DictReader(table.content.decode().splitlines()))
    assert table.about.range == "A1:B7"
    assert [(each["Town"], each["is_derived"]) for each in records] == [
        (name, "False") for name in ("Oslo", "Rome", "Total", "Fig")
    ]


def test_a_sheet_marked_as_having_no_table_has_none():
    assert export({}, no_table=True).tables == []


def test_a_sheet_is_as_certain_as_its_least_certain_table():
    sheet = sheet_of([*SALES, [], *STOCK])
    exported = SheetExporter(load_model(None), OutputOptions())("a.csv", "00", sheet)
    first, second = (table.about.confidence for table in exported.tables.tables)
    assert exported.confidence == min(first, second) < 1
