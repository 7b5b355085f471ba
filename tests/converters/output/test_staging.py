import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cellrole_converters.defusing import defuse, undefuse
from cellrole_converters.errors import CellroleError
from cellrole_converters.manifest import find_inputs
from cellrole_converters.output import staged_file, staged_folder
from tests.converters.output.runs import contents, fill


@pytest.mark.parametrize("text", ["=1+1", "+cmd", "-1+1", "@SUM(A1)", "\t=1", " =1", "-A1", "'=1"])
def test_a_formula_is_defused(text):
    assert defuse(text) == f"'{text}"


@pytest.mark.parametrize("text", ["-5", "-1,234.5", "+3%", "-1e-05", "-", "--", "a=b", "'quoted'", ""])
def test_other_text_stays(text):
    assert defuse(text) == undefuse(text) == text


@given(st.text("'=-+@ 1a\t"))
def test_defusing_goes_round(text):
    assert undefuse(defuse(text)) == text


def test_a_file_is_written_whole_or_not_at_all(tmp_path):
    path = tmp_path / "new/out.csv"
    with staged_file(path) as staged:
        staged.write_text("first")
    with pytest.raises(KeyboardInterrupt), staged_file(path) as staged:
        staged.write_text("half")
        raise KeyboardInterrupt
    assert contents(tmp_path) == {"new/out.csv": "first"}


def test_an_input_is_not_overwritten_by_any_name(tmp_path):
    (tmp_path / "in.csv").write_text("mine")
    (tmp_path / "link.csv").symlink_to("in.csv")
    with pytest.raises(CellroleError, match="is an input"), staged_file(tmp_path / "link.csv", [tmp_path / "in.csv"]):
        pass


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    with staged_file(pipe) as staged:
        staged.write_text("through")
    assert (os.read(reader, 20), pipe.is_fifo()) == (b"through", True)
    os.close(reader)


def test_a_second_run_replaces_the_first_and_nothing_else(tmp_path):
    fill(tmp_path, {"index.csv": "1", "tables/stale.csv": "1", "tables/edited.csv": "1", "tables/read.csv": "1"})
    (tmp_path / "tables/edited.csv").write_text("mine")
    (tmp_path / "mine.txt").write_text("mine")
    fill(tmp_path, {"index.csv": "2"}, [tmp_path / "tables/read.csv"])
    assert contents(tmp_path) == {
        "index.csv": "2",
        "tables/edited.csv": "mine",
        "tables/read.csv": "1",
        "mine.txt": "mine",
    }


def test_a_foreign_file_is_never_overwritten(tmp_path):
    (tmp_path / "index.csv").write_text("mine")
    with pytest.raises(CellroleError, match="will not be overwritten"):
        fill(tmp_path, {"a.csv": "new", "index.csv": "new"})
    assert contents(tmp_path) == {"index.csv": "mine"}


def test_another_commands_output_is_left_alone(tmp_path):
    fill(tmp_path, {"labels.csv": "1"}, command="export")
    with pytest.raises(CellroleError, match="another command"):
        fill(tmp_path, {"index.csv": "2"}, command="extract")


def test_a_failed_run_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), staged_folder(tmp_path / "a/b") as staged:
        (staged / "half.csv").touch()
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == []


def test_a_failure_while_moving_puts_everything_back(tmp_path):
    fill(tmp_path, {"index.csv": "1"})
    (tmp_path / "tables").write_text("a file where a folder must go")
    with pytest.raises(CellroleError, match="cannot be written"):
        fill(tmp_path, {"index.csv": "2", "tables/a.csv": "2"})
    assert contents(tmp_path)["index.csv"] == "1"


def test_earlier_output_is_no_input_unless_it_is_named(tmp_path):
    (tmp_path / "in.csv").touch()
    fill(tmp_path / "out", {"tables/a.csv": "1"})
    assert [source.name for source in find_inputs([tmp_path])] == ["in.csv"]
    assert [source.name for source in find_inputs([Path(tmp_path, "out/tables/a.csv")])] == ["a.csv"]


def test_files_can_be_added_to_an_output(tmp_path):
    fill(tmp_path, {"labels.csv": "1", "tables/a.csv": "1"})
    fill(tmp_path, {"labels.csv": "2"}, adding=True)
    assert contents(tmp_path) == {"labels.csv": "2", "tables/a.csv": "1"}
    fill(tmp_path, {"labels.csv": "3"})
    assert contents(tmp_path) == {"labels.csv": "3"}


def test_the_folder_and_the_users_entries_stay_the_very_same(tmp_path):
    fill(folder := tmp_path / "out", {"tables/a.csv": "1"})
    (folder / "empty").mkdir()
    (folder / "link").symlink_to("nowhere")
    (folder / ".cellrole-archives/old").mkdir(parents=True)
    paths = [folder / name for name in (".", "tables", "empty", "link", ".cellrole-archives/old")]
    before = [(path.lstat().st_ino, path.lstat().st_mode) for path in paths]
    fill(folder, {"tables/b.csv": "2"})
    assert [(path.lstat().st_ino, path.lstat().st_mode) for path in paths] == before
    assert contents(tmp_path) == {"out/tables/b.csv": "2"}


def test_a_link_within_the_folder_is_written_through(tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "tables").symlink_to(tmp_path / "real")
    for text in "12":
        fill(tmp_path, {"tables/a.csv": text})
        assert (tmp_path / "real/a.csv").read_text() == text
