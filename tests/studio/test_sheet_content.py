"""Knowing a sheet by its cells, and carrying labels to its next version."""

import subprocess
import sys

import numpy as np
import openpyxl
import pytest

from cellrole_backend.learning.starter import load_starter
from cellrole_backend.structure.versions import read_unlabelled
from cellrole_converters.identity import VERSION_SHARE, ContentHashes, share_in_common
from cellrole_converters.labels import LabelledRange, Labels
from cellrole_converters.ranges import Box
from cellrole_converters.readers import read_workbook
from cellrole_converters.roles import DEFAULT_ROLES, NOTE
from tests.sheets import labelled_cells, sheet_of

STOCK = [["Item", "Count", "Price"], ["nails", 4, 0.5], ["bolts", 9, 0.75], ["test", 1, 2], ["nuts", 7, 0.25]]


def test_stored_content_keeps_its_meaning():
    assert (
        ContentHashes.of(sheet_of(STOCK, name="Stock")).line
        == "e93e26ff1f318da71e5c 53e6c24dd39b6b28af2c 23e791e6dde60cfdd5d6 db594471b0ac3c2b2dfc saved"
    )


def test_sample_workbooks_are_the_same_once_saved_again(corpus, tmp_path):
    files = sorted((corpus / "files").glob("*.xlsx"))
    for file in files:
        openpyxl.load_workbook(file).save(tmp_path / "again.xlsx")
        for before, after in zip(
            *(read_workbook(each).sheets for each in (file, tmp_path / "again.xlsx")), strict=True
        ):
            assert ContentHashes.of(after).is_same(ContentHashes.of(before)), file.name
    assert len(files) > 5


@pytest.mark.parametrize("digits", [15, 16])
def test_the_digits_that_a_program_saves_do_not_count(digits):
    rng = np.random.default_rng(3)
    rows = (rng.normal(size=(200, 10)) * 10.0 ** rng.integers(-9, 7, (200, 10))).tolist()
    saved = [[float(f"{number:.{digits}g}") for number in row] for row in rows]
    assert saved != rows
    assert ContentHashes.of(sheet_of(saved)) == ContentHashes.of(sheet_of(rows))


@pytest.mark.parametrize(
    ("before", "after"),
    [([98_765_432_109.87], [98_765_432_109.88]), ([1e-20], [2e-20]), (["a b", "c"], ["a", "b c"]), ([1], [None, 1])],
)
def test_any_edit_counts(before, after):
    assert not ContentHashes.of(sheet_of([after])).is_same(ContentHashes.of(sheet_of([before])), is_same_file=True)


def test_another_report_with_the_same_words_is_a_version_only_in_the_same_file():
    first, second = (sheet_of([["Item", "Count"], ["nails", count], ["bolts", 2 * count]]) for count in (4, 5))
    assert share_in_common(first, second, is_same_file=True) > VERSION_SHARE
    assert share_in_common(first, second, is_same_file=False) < VERSION_SHARE


def test_labels_follow_their_cells_past_new_rows_and_columns():
    old = sheet_of(STOCK)
    labels = {"A1:C1": "header", "A2:C5": "data", "A4:C4": "note"}
    roles = Labels.of([LabelledRange(Box.from_a1(a1), role) for a1, role in labels.items()]).roles(old, DEFAULT_ROLES)
    new = sheet_of(
        [
            ["Stock in May"],
            [],
            ["Item", "Shelf", "Count", "Price"],
            ["nails", "A", 4, 0.5],
            ["pins", "B", 3, 0.1],
            ["bolts", "C", 9, 0.75],
            ["test", None, 5, 6],
            ["nuts", "E", 7, 0.25],
            ["hooks", "F", 2, 0.9],
        ]
    )
    structure = read_unlabelled(
        load_starter(), new, labelled_cells(old, roles, [Box.from_a1("A1:C5")], file="stock.csv")
    )
    assert new.texts[(structure.roles == NOTE) & (new.rows > 0)].tolist() == ["test", "5", "6"]
    assert [box.a1 for box in structure.boxes] == ["A3:D9"]
    assert structure.taught_by == "stock.csv"
    assert structure.confidence[structure.roles == NOTE].max() < 1


@pytest.mark.parametrize("batch_cells", [1, 2, 100])
def test_the_stored_hashes_do_not_depend_on_the_batches(monkeypatch, batch_cells):
    monkeypatch.setattr("cellrole_converters.identity._BATCH_CELLS", batch_cells)
    sheet = sheet_of([["Dépôt ", "a  b", "c\xa0d"], ["e", 1.5, -0.0], ["f", "g h", "i"]])
    stored = "e7fce6eaa00f443167cd e7fce6eaa00f443167cd 1c2789a4e345138015e2 e7fce6eaa00f443167cd saved"
    assert ContentHashes.of(sheet).line == stored


def test_making_tasks_does_not_import_label_studios_slow_sdk():
    program = "import sys, cellrole_backend.studio.adding.new_tasks; print('label_studio_sdk' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
