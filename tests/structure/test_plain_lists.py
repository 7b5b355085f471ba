"""A clean list comes out as it went in, while what the sheet proves is still found. The starter reads them all."""

from random import Random

import numpy as np
import pytest

from cellrole_backend.learning.model import first_model
from cellrole_backend.learning.starter import load_starter
from cellrole_backend.structure.grid import CellFacts
from cellrole_backend.structure.reading import read_structure
from cellrole_backend.structure.revision import revise
from cellrole_converters.findings import LEAST_TRUSTED, Code
from cellrole_converters.labels import LabelledRange, Labels
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DATA, DEFAULT_ROLES, DERIVED, HEADER, PAPER_ROLES
from cellrole_converters.sheet import Declaration, DeclarationKind
from cellrole_converters.tables.extraction import extract_tables
from tests.sheets import sheet_of
from tests.structure.flat_lists import flat_list

TOWNS = [
    f"{name} {kind}"
    for kind in ("Hall", "Park", "Quay", "Yard")
    for name in ["Ash", "Bro", "Col", "Deal", "Ely", "Fro", "Goo"]
]


def table_of(rows, labels=None, role_set=DEFAULT_ROLES):
    sheet = sheet_of([[str(value) for value in row] for row in rows])
    ranges = [LabelledRange(Box.from_a1(cells), role) for cells, role in (labels or {}).items()]
    given = Labels(ranges)
    (table,) = extract_tables(sheet, read_structure(first_model(role_set, load_starter()), sheet, given)).tables
    return table


def columns_of(table):
    return {column.name: column.texts() for column in table.columns}


def derived_rows(table):
    columns = columns_of(table)
    return [int(row) for row, flag in zip(columns["source_row"], columns["is_derived"], strict=True) if flag == "True"]


def is_intact(rows, table):
    """Whether the table has the names of the rows, their gaps and no others, and neither a total nor a group."""
    columns = columns_of(table)
    gaps = [[not text for text in column] for column in zip(*rows[1:], strict=True)]
    has_names = list(columns) == [*rows[0], "is_derived", "source_row"]
    return has_names and not derived_rows(table) and [[not text for text in columns[name]] for name in rows[0]] == gaps


def test_random_flat_lists_come_out_intact_and_nearly_never_damaged_without_a_doubt():
    lists = [flat_list(seed) for seed in range(5000, 5200)]
    damaged = [table for rows in lists if not is_intact(rows, table := table_of(rows))]
    assert len(damaged) <= 1
    assert [table.box.a1 for table in damaged if table.confidence >= LEAST_TRUSTED] == []


@pytest.mark.parametrize("role_set", [DEFAULT_ROLES, PAPER_ROLES], ids=["by roles", "by sums alone"])
@pytest.mark.parametrize("prices", [(12.5,), (12.37, 14.72, 2.35)])
def test_columns_that_follow_from_a_count_do_not_prove_its_chance_sums(prices, role_set):
    for seed in range(15):
        counts = Random(seed).choices(range(5, 61), k=len(TOWNS))
        rows = [[town, n, *(f"{n * price:.2f}" for price in prices)] for town, n in zip(TOWNS, counts, strict=True)]
        table = table_of([["Venue", "Tickets", "Net", "Gross", "Tax"][: 2 + len(prices)], *rows], role_set=role_set)
        assert derived_rows(table) == [], seed
        assert Code.UNMARKED_SUM not in [finding.code for finding in table.findings], seed


def test_a_total_with_no_word_for_it_is_found_if_it_sums_the_list():
    random = Random(1)
    rows = [[town, random.randint(100, 900), random.randint(1000, 9000)] for town in TOWNS[:9]]
    whole = ["Wessex", *(sum(row[column] for row in rows) for column in (1, 2))]
    assert derived_rows(table_of([["Venue", "Visits", "Takings"], *rows, whole])) == [11]


def test_a_doubted_record_is_not_made_a_total_because_most_rows_are_totals():
    sheet = sheet_of([["Venue", "Visits"], *([town, str(100 + 7 * n * n)] for n, town in enumerate(TOWNS[:9]))])
    roles = np.select([sheet.rows == 0, (sheet.rows <= 5) & (sheet.columns > 0)], [HEADER, DERIVED], DATA)
    known = CellFacts.of(sheet, roles.astype(np.int8), np.zeros(len(sheet), bool))
    doubts = np.where(roles == DATA, 0.3 * (sheet.rows == 7), 1).astype(np.float32)
    revised = revise(known, [Box.from_a1("A1:B10")], [], doubts).roles[sheet.rows == 7]
    assert revised[0] == DATA
    assert revised[1] != DERIVED


def test_a_row_that_a_person_calls_a_total_is_one_in_any_list():
    rows = [["Venue", "Visits"], *([town, 100 + 7 * n] for n, town in enumerate(TOWNS))]
    assert derived_rows(table_of(rows, {"A9:B9": "derived"})) == [9]


def test_measurements_that_recur_are_no_groups_and_missing_ones_are_not_filled():
    rows = [["score", "mark"], *zip([580, 520, 640, 610, 550, 640, 610, 700, 490], range(31, 40), strict=True)]
    assert is_intact(rows, table_of(rows))
    random = Random(3)
    rows = [[random.choice([*range(20, 26), ""]), random.choice(["younger"] * 4 + ["older"]), n] for n in range(300)]
    rows = [["age", "mother", "weight"], *([str(value) for value in row] for row in rows)]
    assert is_intact(rows, table_of(rows))


def test_a_name_that_is_missing_wherever_another_column_says_so_is_not_filled():
    random = Random(2)
    married = ["yes", *random.choices(["yes", "no"], k=len(TOWNS) - 1)]
    rows = [
        [town * (answer == "yes"), answer, random.randint(20, 80)] for town, answer in zip(TOWNS, married, strict=True)
    ]
    rows = [["spouse", "married", "age"], *rows]
    assert is_intact(rows, table_of(rows))


def test_records_with_nearly_all_values_missing_stay_records():
    rows = [["id", "age", "weight", "score"], *([n, 20 + n % 31, 55 + n % 17, n % 5] for n in range(1, 200))]
    rows += [["", "", "", 0]] * 20
    assert len(table_of(rows)) == 219


@pytest.mark.parametrize("above", [[], [["Open orders"], []]], ids=["alone", "below a title"])
def test_a_header_without_records_gives_an_empty_table(above):
    table = table_of([*above, ["Order", "Customer", "Date", "Amount"]])
    assert columns_of(table) == {
        name: [] for name in ("Order", "Customer", "Date", "Amount", "is_derived", "source_row")
    }
    assert Code.NO_RECORDS in [finding.code for finding in table.findings]


@pytest.mark.parametrize("rule", [["-" * 30], ["------", "--------", "-----"], ["=" * 12]])
def test_a_line_of_signs_is_neither_a_group_nor_a_record(rule):
    rows = [[town, f"B{n}", 40 + 13 * n] for n, town in enumerate(TOWNS[:8])]
    columns = columns_of(table_of([["Venue", "Bin", "Units"], rule, *rows[:4], rule, *rows[4:]]))
    assert (list(columns)[:3], columns["Venue"]) == (["Venue", "Bin", "Units"], TOWNS[:8])


def test_words_between_long_rules_are_kept():
    banner = f"{'-' * 120} night shift {'-' * 120}"
    rows = [[town, f"B{n}", 40 + 13 * n] for n, town in enumerate(TOWNS[:8])]
    table = table_of([["Venue", "Bin", "Units"], *rows[:4], [banner, "B9", 7], *rows[4:]])
    assert columns_of(table)["Venue"] == [*TOWNS[:4], banner, *TOWNS[4:8]]


@pytest.mark.parametrize("case", [str, str.upper])
def test_a_narration_that_runs_on_is_one_text(case):
    rows = [
        ["2025-01-06", "Card purchase at the", "54.30"],
        ["", "garden centre", ""],
        ["2025-01-09", "Cash machine", "60.00"],
        ["2025-01-13", "Standing order to the", "700.00"],
        ["", "music school for the", ""],
        ["", "spring term", ""],
        ["2025-01-30", "Account fee", "5.00"],
    ]
    table = table_of([["Date", "Details", "Paid"], *([day, case(text), paid] for day, text, paid in rows)])
    whole = [
        "Card purchase at the garden centre",
        "Cash machine",
        "Standing order to the music school for the spring term",
    ]
    assert columns_of(table)["Details"] == [*map(case, whole), case("Account fee")]


def test_a_name_without_its_figures_is_not_joined_to_the_one_above():
    rows = [["Code", "Venue", "Units"], *([f"K{n}", town, 9 + n * n] for n, town in enumerate(TOWNS[:9]))]
    rows[4][0] = rows[4][2] = ""
    assert columns_of(table_of(rows))["Venue"] == TOWNS[:9]


def test_unlabelled_totals_of_a_debit_and_a_credit_are_derived():
    rows = [["Entry", "Account", "Debit", "Credit"]]
    for number, amount in enumerate([480.25, 77.1, 1312.5, 95], 701):
        rows += [[number, "Bank", amount, ""], ["", "Sales", "", amount], ["", "", amount, amount], []]
    assert derived_rows(table_of(rows)) == [4, 8, 12, 16]


def test_a_bare_total_that_is_off_does_not_hide_the_next():
    rows = [["Entry", "Account", "Debit", "Credit"]]
    for number, amount in enumerate([480.25, 77.1, 1312.5, 95, 640.75]):
        stated = amount + 10 * (number == 1)
        rows += [[f"JE{number}", "Bank", amount, ""], ["", "Sales", "", amount], ["", "", stated, stated]]
    assert {4, 10, 13, 16} <= set(derived_rows(table_of(rows)))


def test_remarks_in_a_named_column_stay_in_their_records():
    remarks = {3: "Estimated reading", 11: "Note: meter replaced", 17: "see the bill of March for this"}
    rows = [[n + 1, 40 + n * n % 37, 900 - 13 * n, remarks.get(n, "")] for n in range(40)]
    rows = [["month", "temp", "kwh", "notes"], *([str(value) for value in row] for row in rows)]
    assert is_intact(rows, table_of(rows))


def statement(count):
    return [
        [f"2024-03-{n + 1:02}", f"Payment to {town}", f"{20 + n * n * 1.37:.2f}"]
        for n, town in enumerate(TOWNS[:count])
    ]


@pytest.mark.parametrize("lone", ["PENDING TRANSACTIONS", "Page 1 of 3", "Ed Fox"])
def test_a_rare_lone_text_in_a_statement_is_not_joined_to_the_record_above(lone):
    rows = statement(24)
    details = columns_of(table_of([["Date", "Details", "Paid"], *rows[:14], ["", lone, ""], *rows[14:]]))["Details"]
    assert [text for text in details if text != lone] == [row[1] for row in rows]


def test_frequent_lines_of_a_statement_are_joined_to_its_end_but_in_doubt():
    rows = [
        line
        for n, row in enumerate(statement(9))
        for line in [row, *[["", f"REF {4400 + n} LEEDS", ""]] * (n % 2 == 0)]
    ]
    table = table_of([["Date", "Details", "Paid"], *rows])
    assert (len(table), columns_of(table)["Details"][-1]) == (9, "Payment to Bro Park REF 4408 LEEDS")
    assert Code.GUESSED_LINES in [finding.code for finding in table.findings]
    assert table.confidence < LEAST_TRUSTED


def test_a_journal_without_blank_rows_has_its_totals_and_no_invented_account():
    rows = [["Entry", "Account", "Debit", "Credit"]]
    for number, debits in enumerate([[900], [120, 24], [593.77], [285.19, 133.02, 649.44], [2100]]):
        whole = f"{sum(debits):.2f}"
        rows += [[f"JE{number}" * (not n), TOWNS[n + number], f"{each:.2f}", ""] for n, each in enumerate(debits)]
        rows += [["", "Bank", "", whole], ["", "", whole, whole]]
    table = table_of(rows)
    assert derived_rows(table) == [4, 8, 11, 16, 19]
    assert columns_of(table)["Account"] == [row[1] for row in rows[1:]]


def test_texts_that_are_padded_to_one_width_are_no_groups():
    rows = [
        ["name", "city", "amount"],
        *([f"{name:>8}", "Oslo", len(name)] for name in ("Ann", "Bo", "Cyrill", "Dee", "Edoardo", "Flo")),
    ]
    assert "row_group" not in columns_of(table_of(rows))


def test_a_row_with_a_field_too_many_is_in_doubt():
    rows = [["id", "name", "city", "sum"], *([n, town, "Oslo", 10 * n] for n, town in enumerate(TOWNS[:6], 1))]
    rows[2].insert(2, "Bo")
    assert [each.cells[0].a1 for each in table_of(rows).findings if each.code == Code.RAGGED_ROW] == ["E3"]


@pytest.mark.parametrize(
    "texts",
    [
        ["****0031", "****9921", "****4450"],
        ["1234-", "5678", "9012"],
        ["2024-12-31 23:59:59.999999", "2024-03-01 10:00:00.123456", "2024-03-02 10:00:00"],
    ],
)
def test_what_a_type_would_change_stays_text(texts):
    rows = [["Shop", "Code", "Units"], *zip(TOWNS, texts, [4, 19, 7], strict=False)]
    assert columns_of(table_of(rows))["Code"] == texts


def test_an_indent_sets_a_total_apart_although_words_for_results_do_not_in_that_list():
    rows = [["", "2023", "2024"], ["Sales", 912, 845], ["Cost of sales", 530, 497], ["Other income", 21, 14]]
    rows += [["   Result", 404, 360], ["Gross margin", 42, 41], ["Net income a share", 3, 2], ["Income tax", 9, 8]]
    sheet = sheet_of([[str(value) for value in row] for row in rows])
    roles = np.select([sheet.rows == 0, sheet.rows == 4], [HEADER, DERIVED], DATA).astype(np.int8)
    known = CellFacts.of(sheet, roles, np.zeros(len(sheet), bool))
    revision = revise(known, [Box.from_a1("A1:C8")], [], (roles == DERIVED).astype(np.float32))
    assert DATA not in revision.roles[sheet.rows == 4]


def revised_columns(rows, derived, doubt, given=None):
    """The role that `revise` gives the last cell of each column, where the model took the columns `derived` so."""
    sheet = sheet_of([[str(value) for value in row] for row in rows])
    roles = np.select([sheet.rows == 0, np.isin(sheet.columns, derived)], [HEADER, DERIVED], DATA).astype(np.int8)
    known = CellFacts.of(sheet, roles, (sheet.rows == 1) & (sheet.columns == given))
    doubts = np.where(roles == DATA, doubt, 1 - doubt).astype(np.float32)
    revision = revise(known, [sheet.box_around(np.arange(len(sheet)))], [], doubts)
    return np.where(revision.roles < 0, roles, revision.roles)[-len(rows[0]) :].tolist()


VOTES = [["", "Ash", "Total", "No", "Yes", "Total"], ["Hall", 0, 0, 0, 0, 0], ["Quay", 7, 7, 2, 9, 11]]
VOTES.append(["Park", 3, 3, 1, 4, 5])


@pytest.mark.parametrize(("label", "votes", "is_total"), [("Total", 3, True), ("Total", 4, False), ("Yard", 3, False)])
def test_a_last_row_called_total_that_equals_the_only_record_with_figures_is_derived(label, votes, is_total):
    rows = [["Ward", "Ash", "Elm"], ["Hall", 0, 0], ["Quay", 3, 1], ["Park", 0, 0], [label, votes, 1]]
    assert revised_columns(rows, [], 0.01) == [DERIVED if is_total else DATA] * 3


@pytest.mark.parametrize(("doubt", "homes", "wanted"), [(0.6, 1535, DERIVED), (0.4, 1535, DATA), (0.6, 1635, DATA)])
def test_a_row_that_is_only_just_likely_to_be_a_total_is_one_if_it_adds_up(doubt, homes, wanted):
    rows = [["Area", "Homes", "Homes"], ["North", 742, 2247], ["South", 605, 9822], ["West", 188, 571]]
    rows.append([])  # or it would be a plain list, which needs more
    assert revised_columns([*rows, ["Island", homes, homes + 11105]], [], doubt) == [wanted] * 3


def revised_rows(rows, headers):
    """The role that `revise` gives the first cell of each row, where the model took these rows for headers."""
    sheet = sheet_of(rows)
    roles = np.where(np.isin(sheet.rows, headers), HEADER, DATA).astype(np.int8)
    known, box = CellFacts.of(sheet, roles, np.zeros(len(sheet), bool)), sheet.box_around(np.arange(len(sheet)))
    revised = revise(known, [box], [], (roles == HEADER).astype(np.float32)).roles
    return np.where(revised < 0, roles, revised)[sheet.columns == 0].tolist()


ANSWERS = [[("Agree", "Disagree")[at % 2], ("Never", "Often", "Always")[at % 3]] for at in range(40)]


@pytest.mark.parametrize(("row", "wanted"), [(["Rarely", "Unsure"], DATA), (["First", "Second"], HEADER)])
def test_a_header_amid_a_list_of_words_must_repeat_a_name(row, wanted):
    assert revised_rows([["First", "Second"], *ANSWERS[:20], row, *ANSWERS[20:]], [0, 21])[21] == wanted


@pytest.mark.parametrize(("row", "wanted"), [(["First", "Second"], HEADER), (["Agree", "Often"], DATA)])
def test_the_first_row_of_a_list_of_categories_is_its_header_unless_it_has_such_values(row, wanted):
    assert revised_rows([row, *ANSWERS], [])[0] == wanted


@pytest.mark.parametrize(("last_row", "wanted"), [(["Checked"], "A1:F4"), (["Yard", 1, 1, 2, 2, 4], "A1:F5")])
def test_an_excel_table_takes_in_a_record_below_it_but_no_remark(last_row, wanted):
    declared = Declaration(DeclarationKind.TABLE, Box.from_a1("A1:F4"))
    sheet = sheet_of([*VOTES, last_row], declarations=(declared,))
    known = CellFacts.of(sheet, np.where(sheet.rows == 0, HEADER, DATA).astype(np.int8), np.zeros(len(sheet), bool))
    revision = revise(known, [Box.from_a1("A1:F5")], [], np.zeros(len(sheet), np.float32))
    assert [box.a1 for box in revision.boxes] == [wanted]


def test_columns_called_total_that_equal_their_parts_are_derived_and_those_parts_are_not():
    assert revised_columns(VOTES, [4], 0.3) == [DATA, DATA, DERIVED, DATA, DATA, DERIVED]


def test_a_column_called_total_stays_data_if_it_is_no_sum_or_the_model_is_sure_or_a_person_says_so():
    assert revised_columns([*VOTES, ["Yard", 2, 6, 1, 4, 9]], [], 0.3) == [DATA] * 6
    assert revised_columns(VOTES, [], 0.01) == [DATA] * 6
    assert revised_columns(VOTES, [], 0.3, given=2) == [DATA] * 5 + [DERIVED]
