"""A sheet's hash tells which template is its own, so sheets with other values must have other hashes."""

from dataclasses import replace

import numpy as np
import pytest

from cellrole_backend.learning.model import Model
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.starter import load_starter
from cellrole_backend.structure.reading import read_structure
from cellrole_backend.structure.teaching import Teacher
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.identity import sheet_hash
from cellrole_converters.labels import LabelledRange, Labels
from cellrole_converters.ranges import Box
from cellrole_converters.readers import read_workbook
from cellrole_converters.sheet import Kind
from cellrole_converters.tasks.task import open_task
from tests.released.stored import RELEASED, SECOND, second_backup, second_model, stored_record
from tests.sheets import sheet_of


def one_cell(kind, number, text="shown"):
    return sheet_of([[text]], kinds=np.array([kind], np.uint8), numbers=np.array([number], float))


def sheet_in(path):
    return read_workbook(path).sheets[0]


def test_other_values_give_other_hashes():
    sheets = [
        *(one_cell(kind, number) for kind in (Kind.NUMBER, Kind.DATE, Kind.TIME, Kind.BOOLEAN) for number in (0, 1)),
        one_cell(Kind.TIME, 1 + 1 / 86_400),
        *(one_cell(kind, np.nan, text) for kind in (Kind.ERROR, Kind.TEXT) for text in ("#N/A", "#REF!")),
        *(sheet_of([row]) for row in (["ab", "c"], ["a", "bc"], ["a", 1], [1, "a"], [1, None, "a"])),
    ]
    assert len(set(map(sheet_hash, sheets))) == len(sheets)


def test_how_a_value_is_shown_or_saved_does_not_count():
    assert sheet_hash(one_cell(Kind.DATE, 46_000.35, "a")) == sheet_hash(one_cell(Kind.DATE, 46_000.35 + 1e-9, "b"))
    assert sheet_hash(sheet_of([["net  sales\n", 1]])) == sheet_hash(sheet_of([["net sales", 1]], name="Other"))


def test_a_task_has_the_hash_of_its_file():
    for record, path in [
        (stored_record("sales.xlsx"), RELEASED / "sheets/sales.xlsx"),
        (second_backup()[1]["rota-may.xlsx"], SECOND / "sheets/rota-may.xlsx"),
    ]:
        assert sheet_hash(open_task(record.data).sheet) == sheet_hash(sheet_in(path))


MAY, JUNE = (SECOND / f"sheets/rota-{month}.xlsx" for month in ("may", "june"))  # they differ only in their dates


def with_last_row(path, role):
    labels = {"A1": "title", "A3:D3": "header", "A4:D7": "data", "A8:D8": role}
    ranges = [LabelledRange(Box.from_a1(a1), label) for a1, label in labels.items()]
    return LabelledSheet(path.name, "", sheet_in(path), Labels(ranges))


def with_templates(model, sheets):
    return Teacher(model.role_set, Settings(), model).with_templates(model, sheets)


def last_roles(model):
    return [model.role_set.names[read_structure(model, sheet_in(path)).roles[-1]] for path in (MAY, JUNE)]


@pytest.mark.parametrize("together", [True, False])
def test_sheets_that_differ_only_in_dates_each_keep_their_own_labels(together):
    model = load_starter()
    may, june = with_last_row(MAY, "other"), with_last_row(JUNE, "title")
    taught = with_templates(model, [may, june]) if together else with_templates(with_templates(model, [may]), [june])
    assert last_roles(taught) == ["other", "title"]


def test_a_released_model_knows_its_sheets_and_keeps_their_labels_under_new_ones(tmp_path):
    model = Model.load(second_model(tmp_path))
    assert model.was_trained_on(sheet_hash(sheet_in(MAY)))
    assert not model.was_trained_on(sheet_hash(sheet_in(SECOND / "sheets/skipped.csv")))
    assert not replace(model, trained_on={sheet_hash(sheet_in(MAY))}).was_trained_on(sheet_hash(sheet_in(JUNE)))

    with_templates(model, [with_last_row(JUNE, "title")]).save(tmp_path / "more")
    assert last_roles(Model.load(tmp_path / "more")) == ["note", "title"]
    assert last_roles(with_templates(model, [with_last_row(MAY, "other")]))[0] == "other"
