"""The packaged starter's reading of sheets, alone and with people's labels."""

import numpy as np
import pytest

from benchmarks.tables import lost_cells
from cellrole_backend.learning.edges import tables_of_cells, true_edges
from cellrole_backend.learning.evidence import Evidence
from cellrole_backend.learning.model import Model, first_model
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.starter import load_starter
from cellrole_backend.structure.reading import _read, read_structure
from cellrole_backend.structure.teaching import Teacher
from cellrole_converters.findings import Code, warnings_of
from cellrole_converters.labels import LabelledRange, Labels
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DEFAULT_ROLES, NOTE, OTHER, PAPER_ROLES, TABLE_ROLES, UNLABELLED, RoleSet
from cellrole_converters.samples import generate_training_samples
from cellrole_converters.sheet import Style
from cellrole_converters.tables.extraction import extract_tables
from tests.sheets import labelled_cells, sheet_of

SALES = [
    ["Shop", "May", "June"],
    ["Leeds", 1021, 2143],
    ["York", 3217, 4409],
    ["Hull", 733, 519],
    ["Total", 4971, 7071],
]
STOCK = [["Product", "Price", "Quantity"], ["Fig", 2.5, 31], ["Plum", 1.2, 48], ["Pear", 0.9, 17]]
SAMPLES = generate_training_samples(80, seed=11)


def read(rows, labels=None, boxes=(), no_table=False, model=None):
    sheet, model = sheet_of(rows), model or load_starter()
    ranges = [LabelledRange(Box.from_a1(cells), label) for cells, label in (labels or {}).items()]
    given = Labels(ranges, [*map(Box.from_a1, boxes)], no_table)
    return read_structure(model, sheet, given)


def ranges_of(structure):
    return [box.a1 for box in structure.boxes]


def test_the_starter_finds_two_tables_and_a_total():
    structure = read([["Report for May"], [], *SALES, [], *STOCK, [], ["Source: the tills."]])
    assert ranges_of(structure) == ["A3:C7", "A9:C12"]
    assert [table.derived_rows.tolist() for table in structure.tables] == [[False] * 3 + [True], [False] * 3]


@pytest.mark.parametrize("cells", ["A5:C5", "A5", "B5"])
def test_a_row_that_a_person_calls_data_is_never_derived(cells):
    (table,) = read(SALES, {cells: "data"}).tables
    assert not table.derived_rows.any()
    assert "range A5:C5: the sum of other records, but not marked as derived" in warnings_of(table.findings)


def test_a_row_that_a_person_calls_derived_is_so_whatever_it_sums():
    assert read(STOCK, {"A3": "derived"}).tables[0].derived_rows.tolist() == [False, True, False]


@pytest.mark.parametrize("role", ["note", "other"])
def test_cells_that_a_person_puts_outside_leave_even_a_drawn_table(role):
    (table,) = read(SALES, {"A3:C3": role}, ["A1:C5"]).tables
    assert table.rows.tolist() == [1, 3, 4]


@pytest.mark.parametrize(
    ("drawn", "expected"),
    [
        (["A1:C10"], ["A1:C10"]),
        (["A1:B5"], ["A1:B5", "A7:C10"]),
        (["A1:C10", "A1:C3"], ["A1:C3", "A7:C10"]),
    ],
)
def test_a_drawn_box_is_one_table_and_leaves_the_others_alone(drawn, expected):
    assert ranges_of(read([*SALES, [], *STOCK], boxes=drawn)) == expected


def test_a_sheet_marked_as_having_no_table_has_none():
    structure = read(SALES, no_table=True)
    assert not structure.tables
    assert not np.isin(structure.roles, TABLE_ROLES).any()


def test_peoples_roles_alone_make_a_table_of_what_the_model_took_for_a_form():
    rows = [["Name:", "Ann Diaz"], ["Phone:", "555 0101"], ["Room:", "B12"], ["Since:", "May 2019"]]
    assert not read(rows).tables
    assert ranges_of(read(rows, {"A1:B4": "data"})) == ["A1:B4"]


@pytest.mark.parametrize(
    "role_set", [DEFAULT_ROLES, PAPER_ROLES, RoleSet.parse("header,data"), RoleSet.parse("note,title")]
)
def test_accepting_the_prelabels_changes_no_table(role_set):
    model = first_model(role_set, load_starter())
    for sample in SAMPLES[:25]:
        own = read_structure(model, sample.sheet)
        accepted = read_structure(model, sample.sheet, Labels.of_cells(sample.sheet, own.roles, role_set))
        assert accepted.boxes == own.boxes
        for before, after in zip(own.tables, accepted.tables, strict=True):
            assert np.array_equal(after.body, before.body)
            # With no role for totals, a person has called them data.
            assert np.array_equal(after.derived_rows, before.derived_rows & ("derived" in role_set.bases))


def test_under_any_labels_people_win_and_no_cell_is_lost():
    random = np.random.default_rng(0)
    for sheet in (sample.sheet for sample in SAMPLES):
        by_row = np.where(
            random.random(sheet.rows[-1] + 1) < 0.3, random.integers(7, size=sheet.rows[-1] + 1), UNLABELLED
        )
        given = by_row[sheet.rows].astype(np.int8)
        corners = random.integers(6, size=(random.integers(3), 2)).tolist()
        boxes = [Box(top, left, top + 4, left + 3) for top, left in corners]
        structure = read_structure(load_starter(), sheet, labelled_cells(sheet, given, boxes).labels)
        assert (structure.roles == given)[given != UNLABELLED].all()
        assert not any(np.isin(given[table.cells], (NOTE, OTHER)).any() for table in structure.tables)
        assert lost_cells(sheet, extract_tables(sheet, structure)) == []


def half_years(seed):
    """One header over two blocks. This team wants them as two tables."""
    figures = np.random.default_rng(seed).integers(100, 9000, (9, 2)).tolist()
    records = [[f"Shop {seed}{row}", *pair] for row, pair in enumerate(figures)]
    return [["Shop", "May", "June"], *records[:4], [], *records[4:]]


@pytest.mark.parametrize("starter", [load_starter(), None], ids=["starter", "no starter"])
def test_drawn_boxes_teach_where_to_cut_and_a_model_file_keeps_that(starter, tmp_path):
    halves = ["A1:C5", "A7:C11"]
    assert ranges_of(read(half_years(9))) == ["A1:C11"]
    sheets = [sheet_of(half_years(seed)) for seed in range(5)]
    taught = [labelled_cells(sheet, (sheet.rows > 0).astype(np.int8), [*map(Box.from_a1, halves)]) for sheet in sheets]
    Teacher(DEFAULT_ROLES, Settings(), starter).trained(taught).save(tmp_path / "model")
    model = Model.load(tmp_path / "model")
    assert ranges_of(read(half_years(9), model=model)) == halves
    assert ranges_of(read(STOCK, model=model)) == ["A1:C4"]


def test_a_header_that_comes_again_starts_no_table_but_a_new_one_after_a_total_does():
    assert ranges_of(read([*STOCK, STOCK[0], ["Kiwi", 0.4, 12], ["Lime", 0.3, 70]])) == ["A1:C7"]
    assert ranges_of(read([*SALES, ["Depot", "July", "August"], *SALES[1:]])) == ["A1:C5", "A6:C10"]


def test_printed_pages_are_one_table_without_their_titles_and_footers():
    rows = []
    for page in range(3):
        records = [
            [f"K-{page}{at}", f"{name} {page}", 7 + 13 * at * page % 40]
            for at, name in enumerate(["Bolt", "Nut", "Pin", "Rod"])
        ]
        rows += [
            ["Parts in store"],
            [],
            ["Code", "Part", "Count"],
            *records,
            [],
            [None, None, f"Page {page + 1} of 3"],
            [],
        ]
    (table,) = read(rows).tables
    assert (table.box.a1, len(table.rows), table.groups) == ("A3:C27", 12, [])


def test_a_total_column_is_derived_with_one_part_with_zeros_and_in_several_groups():
    towns, counts = (
        ["Ashby", "Brough", "Colne", "Deal", "Ely"],
        [(0, 0, 0), (41, 7, 12), (93, 30, 4), (0, 0, 0), (18, 2, 9)],
    )
    rows = [[None, None, "Mayor", None, None, "Levy"], ["Ward", "Vane", "Total", "Yes", "No", "Total"]]
    rows += [[town, one, one, yes, no, yes + no] for town, (one, yes, no) in zip(towns, counts, strict=True)]
    (table,) = read(rows).tables
    assert (table.box.a1, table.columns[table.derived_columns].tolist()) == ("A1:F7", [2, 5])


def test_records_of_two_rows_of_the_same_types_are_told_by_their_codes():
    pairs = [[[f"CN-50{row}", "Hull", 6 + row], [firm, "Ghent", 2140.5 * row]] for row, firm in enumerate("ABC", 1)]
    rows = [
        ["Order", "Origin", "Pallets"],
        ["Carrier", "Destination", "Weight"],
        *(row for pair in pairs for row in pair),
    ]
    assert read(rows, {"A1:C2": "header", "A3:C8": "data"}).tables[0].rows.tolist() == [2, 4, 6]


def test_a_bold_parent_whose_parts_are_withheld_is_derived_like_its_siblings_or_named_in_a_doubt():
    rows = [["Area", "Homes", "People"]]
    for number, parts in enumerate(np.random.default_rng(0).integers(1000, 90_000, (4, 3, 2))):
        shown = [["np", "np"], *parts[1:].tolist()] if number == 2 else parts.tolist()
        rows += [[f"Region {number}", *parts.sum(axis=0).tolist()], *([f"Town {each[0]}", *each] for each in shown)]
    sheet = sheet_of(rows, styles=(Style(), Style(bold=True)))
    sheet.style_ids[(sheet.rows % 4 == 1) & (sheet.columns == 0)] = 1
    (table,) = read_structure(load_starter(), sheet).tables
    doubted = [
        box.top
        for each in table.findings
        if each.code == Code.UNSURE_ROW and table.confidence < 0.8
        for box in each.cells
    ]
    assert sorted({*table.rows[table.derived_rows].tolist(), *doubted}) == [1, 5, 9, 13]


def test_a_record_that_is_only_called_total_is_named_in_a_warning():
    (table,) = read([*SALES[:2], ["Total", 1500, 870], *SALES[2:4]]).tables
    assert not table.derived_rows.any()
    assert any(warning.startswith("cell A3: called a total") for warning in warnings_of(table.findings))


def test_a_long_label_that_reads_like_a_note_stays_in_its_record():
    sheet = sheet_of([*STOCK, ["Source: see below"]])
    probabilities = np.eye(len(DEFAULT_ROLES), dtype=np.float32)[[0] * 3 + [1] * 3 + [NOTE] + [1] * 5 + [NOTE]] + 0.01
    evidence = Evidence(
        probabilities,
        np.where(true_edges(sheet, tables_of_cells(sheet, [Box.from_a1("A1:C4")])), 4, -4).astype(np.float32),
        np.arange(len(sheet)),
    )
    structure = _read(load_starter(), sheet, evidence, np.full(len(sheet), UNLABELLED)).structure
    assert np.isin(structure.roles, TABLE_ROLES).tolist() == [True] * 12 + [False]


def test_a_total_in_one_table_does_not_mark_the_record_beside_it():
    longer = [*STOCK, ["Kiwi", 0.4, 12], ["Lime", 0.3, 70], ["Date", 5.1, 8]]
    structure = read([[*left, None, *right] for left, right in zip([*SALES, *[[None] * 3] * 2], longer, strict=True)])
    assert [table.rows[table.derived_rows].tolist() for table in structure.tables] == [[4], []]
