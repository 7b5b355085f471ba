import contextlib
import json
import pickle
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from cellrole_backend.learning.model import Model, first_model
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.starter import STARTER_PATH, load_starter
from cellrole_backend.learning.training import train_classifier
from cellrole_backend.structure.reading import read_structure
from cellrole_converters.errors import CellroleError
from cellrole_converters.features import bands
from cellrole_converters.identity import sheet_hash
from cellrole_converters.roles import DATA, DEFAULT_ROLES, HEADER, PAPER_ROLES, RoleSet
from tests.sheets import sheet_of

REPORT = [["Sales by shop"], [], ["Shop", "May", "June"], ["Leeds", 10, 21], ["York", 32, 44], ["Hull", 7, 5]]


@pytest.fixture(scope="module", params=["default", "paper"])
def model(request, labelled):
    return train_classifier(labelled[:8], DEFAULT_ROLES, Settings.of(request.param), None)


def rewritten(model, path, change):
    """Save a model, then pass each member of its file through `change`."""
    model.save(path)
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, change(name, content))
    return path


def test_a_model_finds_the_headers_of_unseen_sheets(model, labelled):
    found = np.concatenate([model.predict(sheet).roles[roles == HEADER] for sheet, roles in labelled[8:]])
    assert (found == HEADER).mean() > 0.6


def test_a_file_and_a_pickle_predict_as_the_model_does(model, labelled, tmp_path):
    model.save(tmp_path / "model")
    for copy in (Model.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert np.array_equal(copy.predict(labelled[9][0]), model.predict(labelled[9][0]))
        assert copy.trained_on == {sheet_hash(sheet) for sheet, _ in labelled[:8]}


def test_an_empty_sheet_has_no_roles(model):
    assert model.predict(sheet_of([])).roles.shape == (0,)


@pytest.mark.parametrize(
    "content", [b"", b"PK\3\4 cut short", pickle.dumps(print), STARTER_PATH.read_bytes()[:-30]], ids=len
)
def test_what_is_no_model_is_refused(content, tmp_path):
    (tmp_path / "model").write_bytes(content)
    with pytest.raises(CellroleError, match="not a Cellrole model"):
        Model.load(tmp_path / "model")


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"format": "cellrole model 1", "features": 3}, "another version"), ({"format": "cellrole model 4"}, "newer")],
)
def test_a_model_of_an_unknown_version_says_so(model, tmp_path, changes, message):
    def change(name, content):
        return json.dumps(json.loads(content) | changes) if name == "model.json" else content

    with pytest.raises(CellroleError, match=message):
        Model.load(rewritten(model, tmp_path / "model", change))


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_scrambled_model_is_refused_or_still_gives_valid_roles(model, tmp_path):
    random, refused = np.random.default_rng(0), 40

    def scramble(_, content):
        changed = bytearray(content)
        if random.random() < 0.25:
            changed[random.integers(len(changed))] = random.integers(256)
        return bytes(changed)

    for _ in range(refused):
        with contextlib.suppress(CellroleError):
            loaded = Model.load(rewritten(model, tmp_path / "model", scramble))
            assert loaded.predict(sheet_of(REPORT)).roles.max() < len(loaded.role_set)
            refused -= 1
    assert 0 < refused < 40


@pytest.mark.parametrize(
    ("member", "damage"),
    [
        ("boxes/thresholds", lambda content: b"\xff" * len(content)),
        ("boxes/shares", lambda content: b"\x7f" * len(content)),
        (
            "model.json",
            lambda content: content.replace(
                b'"confidence": {"box": {"bias": ', b'"confidence": {"box": {"bias": 1e308, "x": '
            ),
        ),
        ("model.json", lambda content: content.replace(b'"rows_count"', b'"future"')),
    ],
)
def test_a_damaged_scorer_is_refused(tmp_path, member, damage):
    path = rewritten(
        load_starter(), tmp_path / "model", lambda name, content: damage(content) if name == member else content
    )
    with pytest.raises(CellroleError, match=r"is damaged|needs the clue 'future'"):
        read_structure(Model.load(path), sheet_of(REPORT))


def test_a_huge_sheet_is_predicted_in_bands_to_the_same_effect(monkeypatch):
    sheet = sheet_of([*REPORT, *([f"Shop {row}", row * 37 % 91, row * 53 % 87] for row in range(900))])
    monkeypatch.setattr(bands, "BAND_CELLS", 500)
    monkeypatch.setattr(bands, "_MARGIN", 100)
    roles = load_starter().predict(sheet).roles
    assert (roles[1:4] == HEADER).all()
    assert (roles[4:] == DATA).all()


@pytest.mark.parametrize("starter", [load_starter(), None], ids=["starter", "rule of thumb"])
@pytest.mark.parametrize(
    ("role_set", "title"), [(PAPER_ROLES, "metadata"), (RoleSet.parse("unit=header,data,header,about=title"), "about")]
)
def test_the_first_model_answers_in_a_teams_roles(starter, role_set, title):
    roles = first_model(role_set, starter).predict(sheet_of(REPORT)).roles
    assert [role_set.names[role] for role in roles] == [title, *["header"] * 3, *["data"] * 9]


@pytest.mark.parametrize("starter", [load_starter(), None], ids=["starter", "rule of thumb"])
@pytest.mark.parametrize("after", [[], REPORT[1:]], ids=["alone", "above a table"])
def test_a_long_list_is_data_and_not_a_title(starter, after):
    names = [[f"{first} {last}"] for first in ("Ann", "Omar", "Mei", "Lars") for last in ("Diaz", "Okafor", "Ito")]
    roles = first_model(DEFAULT_ROLES, starter).predict(sheet_of([["Name"], *names * 5, *after])).roles
    assert (roles[1:61] == DATA).all()


def test_the_starter_is_small_and_needs_no_heavy_package():
    script = (
        "import sys; from cellrole_backend.learning.starter import load_starter; from tests.sheets import sheet_of;"
        "load_starter().predict(sheet_of([[1]])); print({'sklearn', 'scipy', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
    assert STARTER_PATH.stat().st_size < 3_000_000


def test_training_needs_labels():
    with pytest.raises(CellroleError, match="no labelled cells"):
        train_classifier([(sheet_of([[1]]), np.array([-1], np.int8))], DEFAULT_ROLES, Settings(), None)
