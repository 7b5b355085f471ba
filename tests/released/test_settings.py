import json
from datetime import datetime
from types import SimpleNamespace

from cellrole_backend.studio import home as names
from cellrole_backend.studio.home import Home
from cellrole_backend.studio.projects.added import added_hashes, added_paths
from cellrole_backend.studio.projects.recipe import Recipe
from cellrole_converters.labels import read_labels, role_set_for
from cellrole_converters.tasks.config import repaired, roles_in
from tests.released.stored import RELEASED, ROLES, stored_record

HOME = Home(RELEASED / "home", use_environment=False)


def test_a_home_folders_settings():
    assert HOME.project() == 1
    assert HOME.settings() == {
        names.URL: "http://127.0.0.1:34227",
        names.PUBLIC_URL: "http://127.0.0.1:34227",
        names.BACKEND_URL: "http://127.0.0.1:35081",
        names.PROJECT: "1",
        names.DATABASE: "sqlite",
        names.USERNAME: "owner@cellrole.local",
        names.PASSWORD: "dummy-password",
        names.API_KEY: "dummy.api-key",
        names.SECRET: "dummy-secret",
    }


def test_a_home_folders_notes_on_what_was_added():
    assert added_paths(HOME).read() == ["/data/sheets", "/data/imported.csv"]
    hashes = added_hashes(HOME, SimpleNamespace(id=1, created_at=datetime(2027, 1, 2, 4, 53, 58))).read()
    assert len(hashes) == 7
    assert stored_record("sales.xlsx").data["sha256"] in hashes


def test_the_labelling_config_gives_its_roles_also_once_it_is_upgraded():
    config = (RELEASED / "labelling-config.xml").read_text("utf-8")
    assert roles_in(config) == ROLES
    assert roles_in(repaired(config)) == ROLES


def test_the_backends_settings():
    stored = json.loads((RELEASED / "recipe.json").read_bytes())
    recipe = Recipe.read(stored)
    assert (recipe.settings.strategy, recipe.settings.start_sheets, recipe.settings.audit_every) == ("margin", 5, 10)
    for_tables = {"stop_rule": "deviation", "accuracy_floor": 0.3}
    assert recipe.as_json().items() >= (stored | for_tables).items()


def test_thresholds_that_someone_chose_are_kept():
    stored = json.loads((RELEASED / "recipe.json").read_bytes()) | {"given": ["accuracy_floor"]}
    settings = Recipe.read(stored).settings
    assert (settings.max_deviation, settings.accuracy_floor) == (0.02, 0.85)


def test_an_exports_labels():
    labels = read_labels(RELEASED / "labels.csv")
    assert {file for file, _ in labels} == {"sales.xlsx", "stock.csv", "letter.csv", "long.csv", "imported.csv"}
    assert [(box.a1, label) for box, label in labels["imported.csv", ""]] == [("A1:B1", "header"), ("A2:B3", "data")]
    assert role_set_for(ROLES.names, [RELEASED / "labels.csv"]) == ROLES
