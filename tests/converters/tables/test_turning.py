import random

import pytest

from cellrole_converters.findings import Code
from cellrole_converters.tables.extraction import extract_tables
from cellrole_converters.tables.long import long_table
from cellrole_converters.tables.turning import oriented
from tests.converters.tables.drawing import draw, structure_of


def shapes_of(picture, *orientations, merges=()):
    sheet, roles = draw(picture, merges)
    structure = structure_of(sheet, roles)
    for orientation in orientations:
        structure = oriented(sheet, structure, orientation)
    (wide,) = extract_tables(sheet, structure).tables
    return wide, long_table(sheet, structure.tables[0], wide)


def texts(table):
    return {column.name: ",".join(column.texts()) for column in table.columns}


def test_labels_become_names_and_totals_change_sides():
    table, _ = shapes_of("H Town|In|Out|All\nOslo|1|2|=:3\nRome|4|7|=:11\nS Total|5|9|14", "columns")
    assert texts(table) == {
        "Town": "In,Out,All",
        "Oslo": "1,2,3",
        "Rome": "4,7,11",
        "Total": "5,9,14",
        "is_derived": "False,False,True",
        "source_row": "2,3,4",
    }
    assert [(each.letter, each.derived) for each in table.columns[2:4]] == [("3", False), ("4", True)]
    assert (table.orientation, table.warnings) == ("columns", [])


def test_header_rows_become_labels_and_groups_a_header_row():
    picture = "H |2023||2024\nH |In|Out|In\ng:North\nOslo|1|2|4\nAlta|8|16|32\ng:South\nRome|3|9|27\nPisa|5|25|125"
    found = texts(shapes_of(picture, "columns", merges=["B1:C1"])[0])
    assert list(found)[2:6] == ["North / Oslo", "North / Alta", "South / Rome", "South / Pisa"]
    assert list(found.values())[:3] == ["2023,2023,2024", "In,Out,In", "1,2,4"]


def test_a_table_that_was_turned_unasked_stays_or_is_turned_back():
    picture = "h:Name|Ann|Bo|Cy\nh:Born|2001-01-02|2002-03-04|2003-05-06\nh:Size|1|2|4"
    assert texts(shapes_of(picture, "columns")[0])["Size"] == "1,2,4"
    assert list(texts(shapes_of(picture, "rows")[0]))[:4] == ["Name", "Ann", "Bo", "Cy"]


def test_records_of_two_rows_are_not_turned_and_say_so():
    records = (f"Item {number}|{number}0|{number}1\nnote {number}|red|big" for number in range(1, 7))
    table, _ = shapes_of("\n".join(["H Item|In|Out\nH Note|Colour|Size", *records]), "columns")
    assert (table.orientation, table.findings[1].code) == ("rows", Code.NOT_TURNED)


@pytest.mark.parametrize("seed", range(10))
def test_turning_keeps_each_observation_and_twice_gives_the_table_back(seed):
    chance = random.Random(seed)
    has_levels, towns = chance.random() < 0.5, chance.sample(["Oslo", "Rome", "Bonn", "Pisa"], chance.randint(2, 4))
    lines = ["H |2023||2024", "H Town|In|Out|In|Out"] if has_levels else ["H Town|A|B|C|D"]
    lines += ["|".join([town, *(str(chance.randint(1, 9999)) for _ in range(4))]) for town in towns]
    picture, merges = "\n".join(lines), ["B1:C1", "D1:E1"] * has_levels
    plain, once, twice = (shapes_of(picture, *each, merges=merges) for each in ([], ["columns"], ["columns", "rows"]))

    def observations(table):
        columns = {column.name: column.texts() for column in table.columns}
        labels = list(columns.values())[: list(columns).index("value")]
        rows = zip(columns["source_cell"], columns["value"], *labels, strict=True)
        return {cell: (value, set(own)) for cell, value, *own in rows}

    assert texts(twice[0]) == texts(plain[0])
    assert observations(once[1]) == observations(plain[1])
