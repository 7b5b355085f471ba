"""The labels here go against what the starter would read, so that only carrying them can give these results."""

import json
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cellrole_backend.learning.model import Model, first_model
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.starter import load_starter
from cellrole_backend.structure.reading import read_structure
from cellrole_backend.structure.teaching import Teacher
from cellrole_backend.templates.marks import word_hash
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.errors import CellroleError
from cellrole_converters.findings import Code, Finding
from cellrole_converters.labels import LabelledRange, Labels
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DEFAULT_ROLES, RoleSet
from tests.sheets import sheet_of

HEADER = ["Town", "Units", "Price", "Index"]
TOWNS = ["Oslo", "Rome", "Pisa", "Bonn", "Graz", "Lyon", "Cork"]
FIX = "A1 note, A2:D2 header, A3:C6 data, D3:D6 derived, A7:D7 note, A2:D6 table"


def records(count, seed=0):
    return [[TOWNS[(at + seed) % 7], 10 + at * at + seed, 3 + at % 4, 71 - at] for at in range(count)]


def report(count, seed=0, header=HEADER, more=()):
    return [[f"Sales in {TOWNS[seed]}"], header, *records(count, seed), *more, ["Target", 50, 5, 70]]


def labels_of(text):
    return Labels.of(LabelledRange(Box.from_a1(cells), label) for cells, label in map(str.split, text.split(", ")))


def taught(*lessons, model=None):
    model = model or load_starter()
    sheets = [LabelledSheet(name, "", sheet_of(rows), labels_of(text)) for name, rows, text in lessons]
    return Teacher(model.role_set, Settings(), model).with_templates(model, sheets)


def read(model, rows, text=None):
    """Give the Structure, and each row as the initials of its roles."""
    sheet = sheet_of(rows)
    structure = read_structure(model, sheet, labels_of(text) if text else Labels())
    initials = np.array([{"derived": "Σ"}.get(name, name[0]) for name in model.role_set.names])[structure.roles]
    return structure, ["".join(initials[sheet.rows == row]) for row in range(len(rows))]


def boxes(structure):
    return [box.a1 for box in structure.boxes]


@pytest.fixture(scope="module")
def model():
    return taught(("first.csv", report(4), FIX))


@settings(max_examples=15)
@given(count=st.integers(1, 60), seed=st.integers(1, 6), blank_rows=st.integers(0, 3))
def test_a_fix_carries_to_any_number_of_records(model, count, seed, blank_rows):
    structure, rows = read(model, [[]] * blank_rows + report(count, seed))
    assert rows[blank_rows:] == ["n", "hhhh", *["dddΣ"] * count, "nnnn"]
    assert boxes(structure) == [f"A{2 + blank_rows}:D{2 + blank_rows + count}"]
    assert structure.taught_by == "first.csv"
    assert max(structure.confidence.max(), structure.tables[0].confidence) < 1


def test_a_sheet_of_the_same_shape_with_another_header_is_untouched(model):
    rows = report(4, header=["Town", "Births", "Deaths", "Moves"])
    (structure, roles), (alone, expected) = read(model, rows), read(load_starter(), rows)
    assert (roles, structure.boxes, structure.taught_by) == (expected, alone.boxes, "")
    assert structure.tables[0].confidence == alone.tables[0].confidence


def test_the_same_row_labels_under_another_header_are_another_layout():
    rows = [[town, 10 + at, 3, 4] for at, town in enumerate(TOWNS)]
    model = taught(("a", [["Town", 2021, 2022, 2023], *rows], "A1:D1 header, A2:C8 data, D2:D8 derived, A1:D8 table"))
    assert read(model, [["Town", 2022, 2023, 2024], *rows])[0].taught_by == "a"
    assert read(model, [[None, "Births", "Deaths", "Moves"], *rows])[0].taught_by == ""


def test_a_column_under_another_name_is_left_to_the_model(model):
    structure, rows = read(model, report(5, header=[*HEADER[:3], "Stock"]))
    assert (rows[2:], structure.taught_by) == (["dddd"] * 5 + ["nnnn"], "first.csv")


def test_a_header_may_name_other_months_and_gain_a_column():
    model = taught(("a", report(4, header=["Town", "Jan", "Feb", "Mar 24"]), FIX))
    rows = report(5, 1, header=["Town", "Apr", "May", "June 25"])
    assert read(model, rows)[1][2] == "dddΣ"
    wider = [rows[0], [*rows[1], "Stock"], *([*row, 7 + at] for at, row in enumerate(rows[2:]))]
    assert boxes(read(model, wider)[0]) == ["A2:E7"]


@pytest.mark.parametrize("position", range(4))
def test_a_fix_follows_its_column_when_another_is_put_in_before_it(model, position):
    rows = report(5, 1)
    added = ["Stock", 7, 19, 4, 12, 30, 9]
    rows[1:] = [[*row[:position], value, *row[position:]] for row, value in zip(rows[1:], added, strict=True)]
    structure, roles = read(model, rows)
    assert (roles[2:7], boxes(structure), structure.taught_by) == (["ddddΣ"] * 5, ["A2:E7"], "first.csv")


@pytest.mark.parametrize("added", [["Tax"], ["Tax", "Rent"]])
@pytest.mark.parametrize("position", [3, 4])
def test_an_added_column_does_not_take_the_role_of_remarks_beside_the_table(added, position):
    rows = [[*HEADER, "Remark"], *([*row, 100 + at] for at, row in enumerate(records(6)))]
    model = taught(("a", rows, "A1:D1 header, A2:D7 data, E1:E7 note, A1:D7 table"))
    wider = [
        [*row[:position], *(at * 17 + len(name) if at else name for name in added), *row[position:]]
        for at, row in enumerate(rows)
    ]
    assert read(model, wider)[1][1:] == ["d" * (4 + len(added)) + "n"] * 6


@pytest.mark.parametrize("corrects_one", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_labels_on_many_like_blocks_cut_no_table_of_a_sheet_with_more(seed, corrects_one):
    def blocks(counts):
        return [
            row for at, count in enumerate(counts) for row in ([f"Branch {at}"], HEADER, *records(count, at), [], [])
        ]

    labels = [
        f"A{top} title, A{top + 1}:D{top + 1} header, A{top + 2}:D{top + 5} data, A{top + 1}:D{top + 5} table"
        for top in range(1, 96, 8)
    ]
    model = taught(("a", blocks([4] * 12), ", ".join(labels + ["A1 note"] * corrects_one)))
    sibling = blocks(np.random.default_rng(seed).integers(3, 8, 15).tolist())
    (alone, _), (structure, _) = read(load_starter(), sibling), read(model, sibling)
    assert (len(alone.boxes), structure.boxes, structure.taught_by) == (15, alone.boxes, "a")


def ballots(widths, wards, random):
    """Races of several widths, each with its name over its total column, and labels that call that name a header."""
    rows, labels = [], []
    for race, width in enumerate(widths):
        votes = random.integers(1, 400, (wards, width))
        votes = np.column_stack([votes, votes.sum(axis=1)])
        top, end, last = len(rows) + 1, len(rows) + wards + 3, "BCDEFG"[width]
        rows += [[None] * (width + 1) + [f"For the council of {TOWNS[race % 7]}"], [None, *TOWNS[:width], "Total"]]
        rows += [[f"Ward {ward}", *each] for ward, each in enumerate(votes.tolist())]
        rows += [["Total", *votes.sum(axis=0).tolist()], [], [], []]
        labels += [f"A{top}:{last}{end} {label}" for label in ("table", "data")]
        labels += [f"A{top}:{last}{top + 1} header", f"A{end}:{last}{end} derived"]
    return rows, labels


@pytest.mark.parametrize("seed", range(8))
def test_labels_on_blocks_of_several_widths_strand_no_record_or_total_of_a_sibling(seed):
    random = np.random.default_rng(seed)
    rows, labels = ballots([4, 2, 2, 1, 2, 3, 1, 2], 5, random)
    model = taught(("a", rows, ", ".join(labels)))
    sibling, labels = ballots([4, 2, 2, *random.integers(1, 5, 6)], 9, random)
    structure, _ = read(model, sibling)
    true_boxes = [Box.from_a1(label.split()[0]) for label in labels[::4]]
    assert [box[1:] for box in sorted(structure.boxes)] == [box[1:] for box in true_boxes]


def test_what_the_model_had_right_on_the_labelled_sheet_does_not_overrule_it():
    rows = [HEADER, *records(4)]
    model = taught(("a", rows, "A1:D1 header, A2:D5 data, A1:D5 table"))
    sibling = [HEADER, *([town, units, price, units + price] for town, units, price, _ in records(6, 2))]
    sibling[1:] = [[row[0], 1000 + 37 * row[1], 211 * row[2], 1000 + 37 * row[1] + 211 * row[2]] for row in sibling[1:]]
    assert read(model, sibling)[1] == read(load_starter(), sibling)[1]


def test_records_are_not_taken_for_the_totals_that_share_their_words():
    def runs(count):
        return [HEADER, *(["Oslo", *row[1:]] for row in records(count)), ["Oslo", "Mean", 4, 4]]

    assert read(taught(("a", runs(3), "A1:D1 header, A2:D4 data, A5:D5 note")), runs(6))[1][1:] == ["dddd"] * 6 + [
        "nnnn"
    ]


def test_a_new_total_is_left_to_the_model_and_joins_the_box():
    model = taught(("first.csv", report(4)[:-1], "A1 note, A2:D2 header, A3:D6 data, A2:D6 table"))
    rows = report(6, 1)[:-1]
    structure, roles = read(model, [*rows, ["Total", *np.sum([row[1:] for row in rows[2:]], axis=0).tolist()]])
    assert (roles[0], roles[-1][1:], boxes(structure)) == ("n", "ΣΣΣ", ["A2:D9"])


def test_a_last_record_does_not_take_the_role_of_a_row_that_is_absent(model):
    structure, rows = read(model, report(6, 2)[:-1])
    assert (rows[-1][:3], boxes(structure), structure.taught_by) == ("ddd", ["A2:D8"], "first.csv")


def test_sections_and_tables_may_come_more_often():
    def sections(*counts):
        return [HEADER, *(row for count in counts for row in ([TOWNS[count]], *records(count), ["Sum", 1, 2, 3]))]

    labels = "A1:D1 header, A2:D10 data, A2 other, A6 other, A5:D5 note, A10:D10 note"
    expected = [row for count in (1, 4, 3, 5) for row in ("o", *["dddd"] * count, "nnnn")]
    assert read(taught(("a", sections(2, 2)[:5] + sections(3)[1:], labels)), sections(1, 4, 3, 5))[1][1:] == expected

    def stacked(*counts):
        return [row for count in counts for row in (HEADER, *records(count))]

    model = taught(("a", stacked(2, 3), "A1:C3 table, A4:C7 table, A1:C7 data, A1:C1 header, A4:C4 header, D1:D7 note"))
    assert boxes(read(model, stacked(4, 2, 3))[0]) == ["A1:C5", "A6:C8", "A9:C12"]


def test_a_second_table_is_not_swallowed():
    model = taught(("first.csv", report(9)[:-1], "A1 note, A2:D2 header, A3:D11 data, A2:D11 table"))
    rows = [*report(8, 1)[:-1], [], [], ["Staff"], ["Office", 2021, 2022, 2023], *records(4)]
    assert boxes(read(model, rows)[0]) == ["A2:D10", "A14:D18"]


def test_partial_labels_carry_and_add_up_and_a_sheets_own_labels_win():
    model = taught(("a", report(4), "D3:D6 derived"), ("b", report(3, 1), "A1 other"))
    structure, rows = read(model, report(5, 2))
    assert (rows[:7], set(structure.taught_by.split("; "))) == (["o", "hhhh", *["dddΣ"] * 5], {"a", "b"})
    assert read(model, report(5, 2), "A1 title, D4 data")[1][:5] == ["t", "hhhh", "dddΣ", "dddd", "dddΣ"]


def test_a_carried_box_never_cuts_off_what_the_sheets_own_labels_put_in_a_table(model):
    assert boxes(read(model, report(3, 1), "A6:D6 data")[0]) == ["A2:D6"]
    structure, _ = read(model, report(3, 1), "A2:D6 table")
    assert (boxes(structure), len(structure.tables[0].rows)) == (["A2:D6"], 4)


def test_where_equally_close_sheets_disagree_the_model_decides_and_says_so():
    lessons = ("a", report(4), FIX), ("b", report(4, 1), FIX + ", D3:D6 data, B3:B6 derived")
    for order in (lessons, lessons[::-1]):
        structure, rows = read(taught(*order), report(5, 2))
        assert rows[2:] == ["dddd"] * 5 + ["nnnn"]
        assert structure.tables[0].findings[0] == Finding(Code.DISPUTED_LABELS, (Box.from_a1("B3:D7"),))
        assert structure.tables[0].confidence <= 0.5
    assert read(taught(*lessons), report(6, 1))[1][2] == "dΣdd"  # it has the title of b


def test_later_labels_beat_those_that_the_model_came_with(model):
    later = taught(("later.csv", report(4, 1), "A1 other"), model=model)
    assert read(later, report(7))[1][:3] == ["o", "hhhh", "dddΣ"]


def test_a_teams_own_role_carries_and_falls_back_on_its_base():
    wider = first_model(RoleSet.parse("header,data,title,note,unit=note"), load_starter())
    model = taught(("a", report(4), "A1 unit"), model=wider)
    assert read(model, report(2, 1))[1][0] == "u"
    assert read(first_model(DEFAULT_ROLES, model), report(2, 1))[1][0] == "n"


def test_a_model_file_keeps_the_effect_and_neither_text_nor_the_records_hashes(model, tmp_path):
    model.save(path := tmp_path / "team.model")
    assert read(Model.load(path), report(2, 1))[1] == ["n", "hhhh", "dddΣ", "dddΣ", "nnnn"]
    with zipfile.ZipFile(path) as archive:
        stored = b"".join(archive.read(name) for name in archive.namelist() if name.startswith("templates/"))
        stored += json.dumps(json.loads(archive.read("model.json"))["templates"]).encode()
    assert not any(word.encode() in stored for word in (*HEADER, *TOWNS, "Target"))
    assert set(model.templates.templates[0].words["word"]) == set(map(word_hash, (*HEADER, "Sales in Oslo", "Target")))
    assert word_hash("TOWN 7") == 1793153569  # stored files rely on it


@pytest.mark.parametrize("member", ["bands", "slots", "words"])
@pytest.mark.parametrize("damage", [lambda data: data[:-4], lambda data: b"\x7f" * len(data)])
def test_damaged_templates_are_refused(model, tmp_path, member, damage):
    model.save(tmp_path / "good.model")
    with zipfile.ZipFile(tmp_path / "good.model") as good, zipfile.ZipFile(tmp_path / "bad.model", "w") as bad:
        for name in good.namelist():
            bad.writestr(name, damage(good.read(name)) if name == f"templates/{member}" else good.read(name))
    with pytest.raises(CellroleError, match="is damaged"):
        Model.load(tmp_path / "bad.model")
