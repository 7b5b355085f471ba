import zlib

import numpy as np
import pytest

from cellrole_backend.learning.model import Model
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.training import train_classifier
from cellrole_backend.learning.views import ONE_HOT_NAMES
from cellrole_converters.features.description import FEATURE_NAMES
from cellrole_converters.identity import sheet_hash
from cellrole_converters.roles import RoleSet
from cellrole_converters.tasks.task import open_task
from tests.harness.processes import cellrole
from tests.released.stored import RELEASED, ROLES, stored_record

NAMES = {"default": FEATURE_NAMES, "paper": ONE_HOT_NAMES}
RETIRED = {
    f"{scope}{name}"
    for scope in ("", "row_", "column_")
    for name in ("sum_of_alternate", "calculated", "mean_of_above")
}


def answers_of(preset):
    with np.load(RELEASED / f"{preset}-answers.npz") as answers:
        return dict(answers)


@pytest.mark.parametrize(
    ("preset", "role_set", "sheets"),
    [("default", ROLES, 1145), ("paper", RoleSet(("header", "data", "metadata"), ("header", "data", "note")), 2)],
)
def test_a_model_knows_its_roles_and_its_sheets(preset, role_set, sheets):
    model = Model.load(RELEASED / f"{preset}.model")
    assert (model.preset, model.role_set, len(model.trained_on)) == (preset, role_set, sheets)
    assert model.was_trained_on(sheet_hash(open_task(stored_record("sales.xlsx").data).sheet))
    assert not model.was_trained_on(sheet_hash(open_task(stored_record("open.csv").data).sheet))


def test_each_feature_keeps_its_weights_and_a_newer_one_has_none():
    answers, inner = answers_of("default"), Model.load(RELEASED / "default.model").classifier.inner
    weighted = {
        FEATURE_NAMES[column]: zlib.crc32(inner[:, column].tobytes()) for column in inner.any(axis=0).nonzero()[0]
    }
    stored = dict(zip(answers["names"].tolist(), answers["weight_checksums"].tolist(), strict=True))
    assert weighted == {name: checksum for name, checksum in stored.items() if name not in RETIRED}


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize("preset", NAMES)
def test_a_classifier_gives_the_probabilities_that_it_gave(preset, saved_again, tmp_path):
    answers, model = answers_of(preset), Model.load(RELEASED / f"{preset}.model")
    if saved_again:
        model.save(tmp_path / "model")
        model = Model.load(tmp_path / "model")
    width = model.classifier.inner.shape[1] if preset == "default" else len(ONE_HOT_NAMES)
    table = np.full((len(answers["features"]), width), 255, answers["features"].dtype)  # newer features must not count
    is_kept = ~np.isin(answers["names"], list(RETIRED))
    table[:, [NAMES[preset].index(name) for name in answers["names"][is_kept]]] = answers["features"][:, is_kept]
    found = model.classifier.probabilities(table)
    assert np.array_equal(found.argmax(axis=1), answers["probabilities"].argmax(axis=1))
    # Processors differ in the order in which they add, and the retired features are held at their typical values.
    np.testing.assert_allclose(found, answers["probabilities"], rtol=0, atol=1e-5 if is_kept.all() else 0.02)


@pytest.mark.parametrize(("preset", "title"), [("default", "title"), ("paper", "metadata")])
def test_a_model_reads_plain_sheets_as_it_did(preset, title):
    files = ("open.csv", "stock.csv")
    done = cellrole("predict", *(RELEASED / "sheets" / file for file in files), "--model", RELEASED / f"{preset}.model")
    ranges = (f"A1,{title}", "A3:C3,header", "A4:C7,data", "A3:C7,table")
    assert set(done.stdout.splitlines()[1:]) == {f"{file},,{each}" for file in files for each in ranges}


def test_training_goes_on_from_a_model():
    sheet = open_task(stored_record("open.csv").data).sheet
    roles = np.array([*map(ROLES.position, ["unit", *["header"] * 3, *["data"] * 12])], np.int8)
    model = train_classifier([(sheet, roles)], ROLES, Settings(), Model.load(RELEASED / "default.model"))
    assert len(model.trained_on) == 1146
    assert model.predict(sheet).roles[1:].tolist() == roles[1:].tolist()
