"""The starter's reading of reports that were made for paper."""

from random import Random

import pytest

from cellrole_backend.learning.starter import load_model
from cellrole_backend.structure.reading import read_structure
from cellrole_converters.labels import LabelledRange, Labels
from cellrole_converters.ranges import Box
from cellrole_converters.tables.extraction import extract_tables
from tests.sheets import sheet_of

NAMES = ["Line", "Item", "Description", "Qty", "Unit Price", "Line Total"]


def tables_of(rows, labels=()):
    sheet = sheet_of([[str(value) for value in row] for row in rows])
    return extract_tables(sheet, read_structure(load_model(None), sheet, Labels(list(labels)))).tables


def records_of(table, *names):
    columns = {column.name: column.texts() for column in table.columns}
    rows = zip(columns["is_derived"], *(columns[name] for name in names), strict=True)
    return [tuple(values) for is_derived, *values in rows if is_derived != "True"]


def orders(seed):
    random, rows, wanted = Random(seed), [["Orders"], [], NAMES], []
    for order in range(6):
        heading = [f"PO-{2400 + order}", f"2024-01-{10 + order}", random.choice(["Acme Supply", "Bay Fuel"])]
        rows.append([*heading, "", "Buyer: Ann Berg", "Open"])
        total = 0
        for line in range(1, random.randint(3, 5)):
            count, price = random.randint(2, 60), random.randint(3, 90)
            rows.append([line, f"K{random.randint(100, 999)}", "Hex bolts", count, price, count * price])
            wanted.append((heading[0], str(count)))
            total += count * price
        rows += [["", "", "", "", "Order total", total], []]
    return rows, wanted


@pytest.mark.parametrize("seed", range(4))
def test_lines_that_recur_with_other_values_head_the_groups_of_one_table(seed):
    rows, wanted = orders(seed)
    (table,) = tables_of(rows)
    assert [column.name for column in table.columns if column.letter] == NAMES
    assert [(group.split()[0], count) for group, count in records_of(table, "row_group", "Qty")] == wanted


def test_a_persons_header_is_not_made_a_heading():
    first, *_ = tables_of(orders(0)[0], [LabelledRange(Box.from_a1("A3:F4"), "header")])
    assert any("PO-2400" in column.name for column in first.columns)


def test_the_foot_of_a_page_neither_ends_a_group_nor_begins_one():
    def assets(*numbers):
        return [[f"FA{4000 + each}", "Loading dock", 1900 + 37 * each, 310 + 11 * each] for each in numbers]

    foot = [[], ["Asset register - Bristol", "", "", "Page 1"], []]
    rows = [["Asset", "Description", "Cost", "Value"], ["BUILDINGS"], *assets(1, 2, 3), ["VEHICLES"], *assets(4, 5)]
    (table,) = tables_of([*rows, *foot, *assets(6, 7, 8), ["PLANT"], *assets(9, 10)])
    assert records_of(table, "row_group") == [("BUILDINGS",)] * 3 + [("VEHICLES",)] * 5 + [("PLANT",)] * 2
