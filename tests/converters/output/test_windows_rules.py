"""Holds the output to what Windows allows, and to what its owner's colleagues need, on any system."""

import errno
import os
import signal
import stat
import sys
from functools import partial
from pathlib import Path

import psutil
import pytest

from cellrole_converters.errors import CellroleError
from cellrole_converters.output import locks, staged_file, staged_folder, stand_in
from tests.converters.output.runs import contents, fill, is_stopped, litter, start, wait

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

OLD = {"index.csv": "old", "notes.csv": "old", "tables/a.csv": "old"}
NEW = {"index.csv": "new", "notes.csv": "new", "tables/b.csv": "new"}


def refuse_what_windows_does(event, arguments):
    if event == "os.mkdir":
        assert arguments[1] != 0o700, "the files in it would keep owner-only rights"
    if event in ("os.rename", "os.remove", "os.rmdir"):
        paths, within = (arguments[:2], -1) if event == "os.rename" else (arguments[:1], arguments[1])
        base = Path.cwd() if within == -1 else Path(f"/proc/self/fd/{within}").readlink()
        if any(Path(file.path).is_relative_to(base / path) for file in psutil.Process().open_files() for path in paths):
            raise PermissionError(errno.EACCES, "it is being used by another process")
        if event == "os.rename" and Path(paths[1]).is_dir():
            raise FileExistsError(errno.EEXIST, "a folder is never replaced")


def succeeds_as_on_windows(run):
    """The locks are released as on Windows, but taken with this system's call."""

    def child():
        import fcntl

        locks._lock = lambda descriptor: fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        locks.sys = stand_in.sys = type("sys", (), {"platform": "win32"})
        sys.addaudithook(refuse_what_windows_does)
        run()

    return wait(start(child)) == 0


def write_file(path, text):
    with staged_file(path) as staged:
        staged.write_text(text)


def test_a_folder_and_a_file_are_written_again_and_again(tmp_path):
    def run():
        with staged_folder(tmp_path / "out"):  # as in `export`, the folder appears during the run
            fill(tmp_path / "out", OLD, adding=True)
        for files in (OLD, NEW):
            fill(tmp_path / "out", files)
            write_file(tmp_path / "one.txt", files["index.csv"])

    assert succeeds_as_on_windows(run)
    assert (contents(tmp_path / "out"), (tmp_path / "one.txt").read_text(), litter(tmp_path)) == (NEW, "new", [])


@pytest.mark.parametrize("step", [4, 12, 20])
def test_what_a_killed_run_left_is_removed(tmp_path, step):
    fill(tmp_path, OLD)
    assert is_stopped(partial(fill, tmp_path, NEW), signal.SIGKILL, step)
    assert litter(tmp_path)
    assert succeeds_as_on_windows(partial(fill, tmp_path, NEW))
    assert (contents(tmp_path), litter(tmp_path)) == (NEW, [])


@pytest.mark.parametrize("name", OLD)
def test_a_file_that_is_open_in_another_program_leaves_the_old_output_whole(tmp_path, name):
    def run():
        with (tmp_path / name).open(), pytest.raises(CellroleError, match="being used by another process"):
            fill(tmp_path, NEW)

    fill(tmp_path, OLD)
    assert succeeds_as_on_windows(run)
    assert (contents(tmp_path), litter(tmp_path)) == (OLD, [])


def test_a_lock_that_its_last_holder_is_deleting_is_waited_for(tmp_path):
    refusals = [PermissionError(errno.EACCES, "it is being deleted")] * 3

    def refuse_at_first(event, arguments):
        if event == "open" and str(arguments[0]).endswith("lock") and refusals:
            raise refusals.pop()

    def run():
        sys.addaudithook(refuse_at_first)
        fill(tmp_path, NEW)
        assert not refusals

    assert succeeds_as_on_windows(run)
    assert contents(tmp_path) == NEW


@pytest.mark.parametrize("umask", [0o002, 0o022, 0o077], ids=oct)
def test_output_has_the_permissions_of_a_plain_folder_and_file(tmp_path, request, umask):
    request.addfinalizer(partial(os.umask, os.umask(umask)))
    for files in (OLD, NEW):
        fill(tmp_path / "a/out", files)
        write_file(tmp_path / "b/one.txt", "text")
        modes = {(path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in tmp_path.rglob("*")}
        assert modes == {(True, 0o777 & ~umask), (False, 0o666 & ~umask)}


def test_a_private_file_is_private_while_it_is_written_and_after(tmp_path):
    (path := tmp_path / "private.txt").touch(0o600)
    with staged_file(path) as staged:
        staged.write_text("secret")
        assert not staged.parent.parent.stat().st_mode & (stat.S_IXGRP | stat.S_IXOTH)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
