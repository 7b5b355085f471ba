"""The models, the labelling config, the annotations and the list of doubted sheets that commit 55d401d stored."""

import json
import zlib

import numpy as np
import pytest

from cellrole_backend.learning.model import Model
from cellrole_backend.studio.annotations.labelling import Labelling
from cellrole_backend.templates.marks import MONTHS, word_hash
from cellrole_converters.doubted import read_doubted
from cellrole_converters.sources import file_hash
from cellrole_converters.tasks.config import repaired, roles_in
from cellrole_converters.tasks.task import open_task
from tests.harness.processes import cellrole
from tests.harness.reading import rows_of
from tests.released.stored import ROLES, SECOND, second_backup, second_model

TAUGHT = [*sorted((SECOND / "sheets").glob("*.xlsx")), SECOND / "sheets/accounts.csv", SECOND / "later/rota-july.xlsx"]


def task_of(file):
    return open_task(second_backup()[1][file].data)


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize("preset", ["default", "paper"])
def test_a_classifier_gives_the_answers_that_it_gave(preset, saved_again, tmp_path):
    model = Model.load(second_model(tmp_path) if preset == "default" else SECOND / "paper.model")
    if saved_again:
        model.save(tmp_path / "again")
        model = Model.load(tmp_path / "again")
    assert (model.preset, model.role_set) == (preset, ROLES)
    answers = json.loads((SECOND / "answers.json").read_bytes())[preset]
    assert len(answers) == 3
    for file, expected in answers.items():
        roles, confidence = model.predict(task_of(file).sheet)
        assert roles.tolist() == expected["roles"]
        # The default preset's answers were then smoothed along each row.
        np.testing.assert_allclose(confidence, expected["confidence"], rtol=0, atol=1e-3 if preset == "paper" else 0.2)


def test_templates_carry_the_labels_that_they_did(tmp_path):
    """March and April have one layout and other labels, so each must be known as its own template's sheet."""
    cellrole("predict", *TAUGHT, "--model", second_model(tmp_path), "-o", tmp_path / "now.csv")
    fields = ("file", "range", "label", "taught_by")
    before, now = (
        sorted([row[field] for field in fields] for row in rows_of(path) if row["taught_by"])
        for path in (SECOND / "predicted.csv", tmp_path / "now.csv")
    )
    assert len(before) == 43
    assert now == before


def test_words_have_the_hashes_that_stored_templates_hold():
    assert (word_hash("May 7"), word_hash("Net sales, 2024")) == (880819893, 1741800654)
    assert zlib.crc32(" ".join(sorted(MONTHS)).encode()) == 2524938106  # another month's name would change a hash


def test_extract_gives_the_tables_that_the_model_was_taught(tmp_path):
    cellrole("extract", *TAUGHT, "--model", second_model(tmp_path), "-o", tmp_path / "out")
    tables = {row["file"]: row for row in rows_of(tmp_path / "out/index.csv")}
    for file, column, values in [
        ("march.xlsx", "Carrier", ["Alder", "Birch", "Cedar", "Elm", "Fir"]),
        ("april.xlsx", "is_derived", [*["False"] * 5, "True"]),
        ("accounts.csv", "Balance", ["120", "455", "310", "78"]),
        ("prices.xlsx", "Article", ["Kettle", "Toaster", "Blender", "Mixer"]),
        ("rota-july.xlsx", "Date", [f"2026-07-0{day}" for day in range(5, 9)]),
    ]:
        assert [row[column] for row in rows_of(tmp_path / "out" / tables[file]["path"])] == values


def test_the_labelling_config_gives_its_roles_also_once_it_is_upgraded():
    config = (SECOND / "labelling-config.xml").read_text("utf-8")
    assert roles_in(config) == roles_in(repaired(config)) == ROLES


@pytest.mark.parametrize(
    ("file", "last_cells", "box"),
    [
        ("accounts.csv", ["note"] * 4, "A3:D7"),
        ("march.xlsx", ["note"] * 4 + ["unit"], "A3:D8"),
        ("april.xlsx", ["derived"] * 4 + ["unit"], "A3:D9"),
        ("prices.xlsx", ["note"] * 4, "A3:D7"),
        ("rota-may.xlsx", ["note"] * 4, "A3:D7"),
    ],
)
def test_annotations_of_both_screens_give_each_cell_its_role(file, last_cells, box):
    labelling = Labelling.of(second_backup()[1][file], task_of(file), ROLES)
    records = 5 if "unit" in last_cells else 4
    assert [ROLES.names[role] for role in labelling.roles] == [
        "title",
        *["header"] * 4,
        *["data"] * 4 * records,
        *last_cells,
    ]
    assert [each.a1 for each in labelling.labels.boxes] == [box]


def test_tasks_keep_the_texts_that_people_saw():
    assert task_of("accounts.csv").sheet.texts[5] == '="004512"'
    assert task_of("prices.xlsx").sheet.texts[[7, 10]].tolist() == ["240195", "NordaSunna"]


def test_the_list_of_doubted_sheets_leads_to_its_files():
    listed = read_doubted(SECOND / "tables")
    assert [(each.file, each.sheet, each.encoding) for each in listed] == [
        ("book.xlsx", "Odd", ""),
        ("towns.csv", "", "cp850"),
    ]
    assert [file_hash(path) for path in listed.values()] == [each.sha256 for each in listed]
