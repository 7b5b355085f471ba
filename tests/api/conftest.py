import shutil

import pytest

from tests.api.reports import write_examples


@pytest.fixture(scope="session")
def written_examples(tmp_path_factory):
    write_examples(folder := tmp_path_factory.mktemp("examples"))
    return folder


@pytest.fixture
def examples(written_examples, tmp_path, monkeypatch):
    """The current folder holds the files that the manual's examples read."""
    shutil.copytree(written_examples, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path
