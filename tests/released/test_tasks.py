from collections import namedtuple
from dataclasses import replace

import numpy as np
import pytest

from cellrole_backend.studio.annotations.labelling import Labelling
from cellrole_backend.studio.api.records import AnnotationOrigin
from cellrole_backend.studio.export.label_rows import FOLD, peoples_rows
from cellrole_converters.features.koci import KOCI_NAMES
from cellrole_converters.ranges import Box, cell_name
from cellrole_converters.sheet import Border, Flag, Kind, Style
from cellrole_converters.tasks import payload
from cellrole_converters.tasks.geometry import Band
from cellrole_converters.tasks.regions import in_place
from cellrole_converters.tasks.task import open_task
from tests.released.stored import RELEASED, ROLES, stored_record

PLAIN = {
    "font": "Calibri",
    "size": 11.0,
    "colour": "",
    "bold": False,
    "italic": False,
    "underline": False,
    "strike": False,
    "script": 0,
    "fill": "",
    "horizontal": "",
    "vertical": "",
    "indent": 0,
    "rotation": 0,
    "wrap": False,
    "shrink": False,
    "border_top": 0,
    "border_right": 0,
    "border_bottom": 0,
    "border_left": 0,
    "number_format": "",
}
LOOKS = {
    "A1": {"font": "Arial", "size": 14.5, "colour": "1F3864", "bold": True},
    "A2": {"font": "Times New Roman", "size": 9.0, "italic": True, "underline": True},
    "A3": {"bold": True, "fill": "DDEBF7", "horizontal": "center", "vertical": "top", "wrap": True},
    "A5": {"horizontal": "left", "indent": 2},
    "B5": {"number_format": "#,##0.00"},
    "C5": {},
    "A8": {
        "border_top": Border.THIN,
        "border_right": Border.MEDIUM,
        "border_bottom": Border.DOUBLE,
        "border_left": Border.THICK,
    },
    "B8": {"border_top": Border.DASHED, "border_bottom": Border.DOTTED},
    "A11": {"strike": True, "rotation": 45},
    "B11": {"script": 1},
    "C11": {"script": -1, "shrink": True},
}


def opened(file):
    return open_task(stored_record(file).data)


def labelling_of(file):
    return Labelling.of(stored_record(file), opened(file), ROLES)


def by_cell(sheet, values):
    return dict(zip(map(cell_name, sheet.rows.tolist(), sheet.columns.tolist()), values.tolist(), strict=True))


def assert_looks_as_stored(sheet):
    style_ids = by_cell(sheet, sheet.style_ids)
    for cell, look in LOOKS.items():
        assert {name: getattr(sheet.styles[style_ids[cell]], name) for name in PLAIN} == PLAIN | look, cell


def test_a_workbooks_cells():
    task = opened("sales.xlsx")
    sheet = task.sheet
    assert (task.file, sheet.name, task.sha256[:8], task.complete) == ("sales.xlsx", "Ventes été", "b7e7da43", True)
    assert {row + 1: sheet.texts[sheet.rows == row].tolist() for row in set(sheet.rows.tolist())} == {
        1: ["Sales by shop, first half of the year"],
        2: ["in euros"],
        3: ["Shop", "Sales", "Opened", "Opens at", "Staffed"],
        4: ["May", "June"],
        5: ["Leeds", "10.50", "21", "2020-03-01", "9:30", "TRUE"],
        6: ["York", "32", "44", "2021-07-15", "8:00", "FALSE"],
        7: ["Hull", "7", "5", "#N/A", "10:00", "TRUE"],
        8: ["Total", "49.5", "70"],
        10: ["Source: tills"],
        11: ["draft", "a", "b", "21"],
    }
    assert sheet.columns[sheet.rows == 2].tolist() == [0, 1, 3, 4, 5]
    assert sheet.kinds[sheet.rows == 4].tolist() == [Kind.TEXT, *[Kind.NUMBER] * 2, Kind.DATE, Kind.TIME, Kind.BOOLEAN]
    assert by_cell(sheet, sheet.kinds)["D7"] == Kind.ERROR
    np.testing.assert_array_equal(sheet.numbers[sheet.rows == 4], [np.nan, 10.5, 21, 43891, 9.5 / 24, 1])
    assert {cell: flags for cell, flags in by_cell(sheet, sheet.flags).items() if flags} == {
        "B8": Flag.FORMULA | Flag.AGGREGATE,
        "C8": Flag.FORMULA | Flag.AGGREGATE,
        "A10": Flag.HYPERLINK | Flag.RICH_TEXT,
        "D11": Flag.FORMULA,
    }
    references = [(sheet.texts[cell], Box(*box).a1) for cell, *box in sheet.references.tolist()]
    assert references == [("49.5", "B5:B7"), ("70", "C5:C7"), ("21", "B5")]


def test_a_workbooks_styles_and_layout():
    task = opened("sales.xlsx")
    sheet, geometry = task.sheet, task.geometry
    assert_looks_as_stored(sheet)
    assert [Box(*merge).a1 for merge in sheet.merges.tolist()] == ["A3:A4", "B3:C3"]
    assert [(row, column, sheet.styles[style].fill) for row, column, style in sheet.blanks] == [(3, 3, "DDEBF7")]
    assert sheet.column_widths == {0: 16, 5: 13}
    assert (sheet.hidden_rows.tolist(), sheet.hidden_columns.tolist()) == ([10], [5])
    assert geometry.rows.pixels.tolist() == [22, 49, 71, 93, 115, 137, 159, 181, 203, 225, 247, 287]
    assert geometry.columns.pixels.tolist() == [28, 145, 209, 273, 345, 409, 460]
    assert geometry.overflows.tolist() == [[0, 0, 0, 0, 1, 4]]


def test_a_csv_files_cells():
    sheet = opened("stock.csv").sheet
    assert sheet.name == ""
    assert sheet.texts[:4].tolist() == ["Stock in store", "Item", "Count", "Price"]
    assert sheet.texts[sheet.rows == 5].tolist() == ["Écrous", "12", "0.10"]
    assert sheet.kinds.tolist() == [Kind.TEXT] * 16


def test_an_excerpts_cells_keep_their_places():
    task = opened("long.csv")
    sheet = in_place(task)
    assert (task.complete, len(sheet)) == (False, 4684)
    assert task.geometry.rows.bands.spans(Band.ALIKE) == [(6, 16995)]
    assert [*by_cell(sheet, sheet.texts).items()][-1] == ("A17002", "Counted at the gate")
    crates = sheet.cells_in(Box.from_a1("B2:B17001"))  # these count from 10 to 16, over and over
    assert sheet.texts[crates].astype(int).tolist() == (10 + (sheet.rows[crates] - 1) % 7).tolist()


@pytest.mark.parametrize(
    ("members", "names"),
    [
        (Kind, "TEXT NUMBER DATE BOOLEAN ERROR TIME"),
        (Border, "NONE THIN MEDIUM THICK DOUBLE DASHED DOTTED"),
        (Band, "SHOWN BLANK ALIKE UNSEEN"),
    ],
)
def test_what_is_stored_by_number_keeps_its_number(members, names):
    assert [members(number).name for number in range(len(names.split()))] == names.split()


def test_flags_keep_their_bits():
    assert [Flag(bit).name for bit in (1, 2, 4, 8)] == ["FORMULA", "AGGREGATE", "HYPERLINK", "RICH_TEXT"]


def test_a_new_or_moved_style_field_changes_no_task(monkeypatch):
    fields = {"glow": "none"} | dict(reversed(Style._field_defaults.items()))
    with monkeypatch.context() as later:
        later.setattr(payload, "Style", namedtuple("Style", fields, defaults=fields.values()))
        task = opened("sales.xlsx")
        assert_looks_as_stored(task.sheet)
        assert {style.glow for style in task.sheet.styles} == {"none"}
        written = payload.encode(task)
    assert_looks_as_stored(payload.decode(written).sheet)


def test_a_later_field_is_stored_and_has_its_default_in_earlier_tasks():
    task = opened("sales.xlsx")
    assert (task.sheet.from_1904, task.sheet.declarations) == (False, ())
    later = replace(task, sheet=replace(task.sheet, from_1904=True))
    assert payload.decode(payload.encode(later)).sheet.from_1904


def stored_paper_features():
    with np.load(RELEASED / "sales-paper-features.npz") as stored:
        return dict(zip(stored["names"].tolist(), stored["features"].T.tolist(), strict=True))


def test_the_papers_features_keep_their_names():
    found = dict(zip(KOCI_NAMES, opened("sales.xlsx").paper_features().T.tolist(), strict=True))
    assert found.items() >= stored_paper_features().items()


def test_a_new_moved_or_dropped_paper_feature_changes_no_task(monkeypatch):
    stored = stored_paper_features()
    names = ["new", *(name for name in reversed(stored) if name != "bold")]
    monkeypatch.setattr(payload, "KOCI_NAMES", names)
    monkeypatch.setattr(payload, "koci_features", lambda sheet: np.full((len(sheet), len(names)), 7, np.int16))
    features = opened("sales.xlsx").paper_features()
    assert features.T.tolist() == [[7] * 35, *(stored[name] for name in names[1:])]
    packed = payload.pack_features(features)
    monkeypatch.setattr(payload, "KOCI_NAMES", list(stored))
    repacked = payload.Payload(opened("sales.xlsx").sheet, None, None, None, True, packed).paper_features()
    assert repacked.T.tolist() == list((stored | {"bold": [0] * 35}).values())


def test_every_field_of_a_sheet_is_stored():
    """Tasks lose a new field until `payload.py` stores it. Store it, or decide that they may, and then name it here."""
    assert set(Style._fields) == set(PLAIN)
    assert set(vars(opened("stock.csv").sheet)) == {
        *("rows", "columns", "texts", "kinds", "numbers", "flags", "style_ids", "name", "styles", "merges"),
        *("references", "blanks", "column_widths", "hidden_rows", "hidden_columns", "from_1904", "attachments"),
        "declarations",
        *("findings", "encoding"),  # not stored: they tell how the file was read
    }


@pytest.mark.parametrize(
    ("file", "origins", "roles"),
    [
        (
            "sales.xlsx",
            [AnnotationOrigin.PERSON],
            ["title", "unit", *["header"] * 7, *["data"] * 18, *["derived"] * 3, "note", *["other"] * 4],
        ),
        ("stock.csv", [AnnotationOrigin.PERSON], ["title", *["header"] * 3, *["data"] * 12]),
        ("letter.csv", [AnnotationOrigin.PERSON], [*["other"] * 4, "note"]),
        ("long.csv", [AnnotationOrigin.PERSON], [*["header"] * 3, *["data"] * 4680, "note"]),
        ("imported.csv", [AnnotationOrigin.IMPORT], [*["header"] * 2, *["data"] * 4]),
        ("skipped.csv", [AnnotationOrigin.SKIP], [None] * 6),
        ("open.csv", [], [None] * 16),
    ],
)
def test_annotations_give_each_cell_its_role(file, origins, roles):
    labelling = labelling_of(file)
    assert [annotation.origin for annotation in labelling.record.annotations] == origins
    assert [dict(enumerate(ROLES.names)).get(role) for role in labelling.roles.tolist()] == roles


def test_annotations_keep_their_boxes_folds_and_verdicts():
    sales, letter = (labelling_of(file).labels for file in ("sales.xlsx", "letter.csv"))
    assert ([box.a1 for box in sales.boxes], sales.no_table) == (["A3:F8"], False)
    assert (letter.boxes, letter.no_table) == ((), True)
    assert [(row.box.a1, row.label) for row in peoples_rows(labelling_of("long.csv")) if row.source == FOLD] == [
        ("A7:C16995", "data")
    ]


def test_prelabels_are_told_from_corrections():
    labelling = labelling_of("sales.xlsx")
    assert labelling.trial.corrections == 3
    assert ROLES.names[labelling.roles_of(labelling.trial.marking.shown)[1]] == "note"
    assert ROLES.names[labelling.roles[1]] == "unit"
