import pytest
from label_studio_sdk.core.api_error import ApiError

from cellrole_backend.studio.api.client import Studio
from cellrole_backend.studio.home import API_KEY, DATABASE, PASSWORD, PROJECT, SECRET, URL, Home
from cellrole_backend.studio.local.process import postgres_settings
from cellrole_converters.errors import CellroleError


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in (URL, API_KEY, PASSWORD, PROJECT, SECRET):
        monkeypatch.delenv(name, raising=False)
    home = Home(tmp_path / "home")
    home.remember({URL: "http://127.0.0.1:8080", API_KEY: "stored", PROJECT: "4"})
    return home


def test_the_environment_wins(home, monkeypatch):
    monkeypatch.setenv(PROJECT, "9")
    monkeypatch.setenv(URL, "http://localhost:8080/")
    assert (home.project(), home.settings()[API_KEY]) == (9, "stored")


def test_stored_credentials_are_not_offered_to_another_server(home, monkeypatch):
    home.secret(PASSWORD)
    monkeypatch.setenv(URL, "http://127.0.0.1:8081")
    home.remember({PROJECT: "7"})
    assert home.settings() == {URL: "http://127.0.0.1:8081"}
    monkeypatch.delenv(URL)
    assert home.project() == 4


def test_the_project_of_up_is_not_taken_for_one_on_a_teams_own_server_at_that_address(home, monkeypatch):
    home.keep_secret(DATABASE, "sqlite")
    monkeypatch.setenv(API_KEY, "stored")
    assert home.project() == 4
    monkeypatch.setenv(API_KEY, "theirs")
    assert home.project() is None


def test_a_refused_token_from_the_environment_gives_way_to_a_stored_one(home, monkeypatch):
    monkeypatch.setenv(API_KEY, "revoked")
    monkeypatch.setattr(Studio, "_check_version", lambda studio: None)  # no server runs here
    studio, tried = Studio(home), []

    def request(sdk):
        tried.append(sdk._client_wrapper.get_headers()["Authorization"])
        if "revoked" in tried[-1]:
            raise ApiError(status_code=401)

    studio.call(request)
    assert tried == ["Token revoked", "Token stored"]


def test_a_home_is_for_up_unless_a_teams_own_server_is_named(home, tmp_path, monkeypatch):
    empty = Home(tmp_path / "empty")
    assert (empty.is_for_up, home.is_for_up) == (True, False)
    home.keep_secret(DATABASE, "sqlite")
    monkeypatch.setenv(URL, "http://localhost:8080")
    assert (empty.is_for_up, home.is_for_up) == (False, True)
    monkeypatch.setenv(API_KEY, "theirs")
    assert not home.is_for_up


def test_secrets_are_generated_once_and_stay_private(home):
    assert len(home.secret()) >= 24
    assert home.secret() == Home(home.folder).secret() != home.secret(PASSWORD)
    assert {path.stat().st_mode & 0o777 for path in home.folder.iterdir()} == {0o600}


def test_odd_values_come_back_whole(home):
    home.keep_secret(PASSWORD, "it's $HOME #1 ${x}")
    assert home.settings()[PASSWORD] == "it's $HOME #1 ${x}"


def test_a_database_url_is_taken_apart():
    settings = postgres_settings("postgres://ada:p%40ss@db.example/cells?sslmode=require")
    assert [settings[f"LABEL_STUDIO_POSTGRE_{name}"] for name in ("USER", "PASSWORD", "HOST", "PORT", "NAME")] == [
        *("ada", "p@ss", "db.example", "5432", "cells")
    ]
    assert settings["CELLROLE_DATABASE_PARAMETERS"] == "sslmode=require"


@pytest.mark.parametrize("url", ["mysql://a:secret@b/c", "postgresql://a:secret@b", "postgresql://a:secret@b:x/c"])
def test_a_bad_database_url_is_refused_without_showing_its_password(url):
    with pytest.raises(CellroleError, match="postgresql://USER") as error:
        postgres_settings(url)
    assert "secret" not in str(error.value)
