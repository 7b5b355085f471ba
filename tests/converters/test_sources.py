import pytest

from cellrole_converters.errors import CellroleError
from cellrole_converters.sources import find_sources


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def names(*paths):
    return [source.name for source in find_sources(paths)]


def test_a_folder_is_searched_for_spreadsheets_only(tmp_path):
    touch(tmp_path, "b.XLSX", "a/c.csv", "~$b.xlsx", ".~lock.b.xlsx#", "._b.xlsx", ".git/d.csv", "notes.txt")
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    assert names(tmp_path) == ["a/c.csv", "b.XLSX"]


def test_a_file_given_directly_may_have_any_ending_but_is_no_lock_file(tmp_path):
    touch(tmp_path, "export.txt", "~$b.xlsx")
    assert names(tmp_path / "export.txt", tmp_path / "~$b.xlsx") == ["export.txt"]


def test_namesakes_get_just_enough_folders(tmp_path):
    touch(tmp_path, "2024/q1/a.csv", "2025/q1/a.csv", "2025/q1/b.csv")
    assert names(tmp_path / "2024/q1", tmp_path / "2025/q1") == ["2024/q1/a.csv", "2025/q1/a.csv", "b.csv"]


def test_a_file_comes_once_however_it_is_reached(tmp_path):
    touch(tmp_path, "in/a.csv")
    (tmp_path / "link.csv").symlink_to(tmp_path / "in/a.csv")
    assert names(tmp_path, tmp_path / "in/../in/a.csv", tmp_path / "link.csv") == ["in/a.csv"]


def test_a_missing_path_is_named(tmp_path):
    with pytest.raises(CellroleError, match="gone: no such file"):
        names(tmp_path / "gone")
