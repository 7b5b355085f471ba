"""Real processes get a real signal before each of their changes to the file system in turn."""

import signal
import sys
from contextlib import chdir, suppress
from functools import partial
from itertools import count
from pathlib import Path

import pytest

from cellrole_converters.errors import CellroleError
from cellrole_converters.manifest import MANIFEST, find_inputs, read_manifest
from cellrole_converters.output import staged_file, staged_folder, stand_in
from tests.converters.output.runs import contents, fill, is_stopped, litter, put, start, wait

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

OLD = {"index.csv": "old", "notes.csv": "old", "tables/gone.csv": "old", "tables/same.csv": "same"}
NEW = {"index.csv": "new", "columns.csv": "new", "notes.csv": "new", "tables/same.csv": "same", "more/added.csv": "new"}
MINE = {"mine.csv": "mine", "tables/mine.txt": "mine"}
SIGNALS = pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda each: each.name)


def used_folder(root):
    fill(root / "out", OLD)
    put(root / "out", MINE)
    return root / "out"


def fill_from_within(folder, files):
    with chdir(folder):
        fill(Path(), files)


def fail_in(folder):
    with suppress(CellroleError), staged_folder(folder):
        raise CellroleError("no file could be read")


def assert_whole(folder, *outputs):
    found = contents(folder)
    assert found in [output | MINE for output in outputs]
    assert read_manifest(folder)[1].keys() == found.keys() - MINE.keys()


def assert_unmixed(folder, *outputs):
    """The index is there only if the output is whole, and without it the files are still all of one run."""
    found = contents(folder)
    if "index.csv" in found:
        assert found in [output | MINE for output in outputs]
    assert any(MINE.items() <= found.items() <= (output | MINE).items() for output in outputs)


@SIGNALS
@pytest.mark.parametrize("write", [fill, fill_from_within])
def test_an_output_is_replaced_whole_or_not_at_all(tmp_path, write, number):
    seen = set()
    for step in count():
        folder = used_folder(root := tmp_path / str(step))
        if not is_stopped(partial(write, folder, NEW), number, step):
            break
        if number == signal.SIGKILL:
            (assert_whole if write is fill else assert_unmixed)(folder, OLD, NEW)
            assert [source.name for source in find_inputs([root])] == ["out/mine.csv"]
            fail_in(folder)
        assert_whole(folder, OLD, NEW)
        assert litter(root) == []
        seen.add(contents(folder)["index.csv"])
    assert seen == {"old", "new"}
    assert_whole(folder, NEW)


@SIGNALS
@pytest.mark.parametrize("kind", ["folder", "file"])
def test_a_first_output_appears_whole_or_not_at_all(tmp_path, kind, number):
    def write(root):
        with (staged_folder if kind == "folder" else staged_file)(root / "a/out") as staged:
            put(staged.parent, {f"{staged.name}{name}": "new" for name in names})

    names = ["/index.csv", "/tables/a.csv"] if kind == "folder" else [""]
    whole = {f"a/out{name}": "new" for name in names}
    for step in count():
        (root := tmp_path / str(step)).mkdir()
        if not is_stopped(partial(write, root), number, step):
            break
        assert contents(root) in ({}, whole)
        if number == signal.SIGKILL:
            write(root)
            assert contents(root) == whole
        assert litter(root) == []
    assert step > 5


def killed_at_the_last_move(root, files):
    def run():
        def kill(event, arguments):
            if event == "os.rename" and Path(arguments[1]) == folder / MANIFEST:
                signal.raise_signal(signal.SIGKILL)

        sys.addaudithook(kill)
        fill_from_within(folder, files)

    folder = used_folder(root)
    assert wait(start(run)) == -signal.SIGKILL
    assert contents(folder) == files | MINE
    return folder


@pytest.mark.parametrize("new", [NEW, NEW | {"index.csv": OLD["index.csv"]}], ids=["new index", "same index"])
def test_the_old_output_comes_back_even_if_that_is_killed_too(tmp_path, new):
    for step in count():
        folder = killed_at_the_last_move(root := tmp_path / str(step), new)
        if not is_stopped(partial(fail_in, folder), signal.SIGKILL, step):
            break
        assert_unmixed(folder, OLD, new)
        assert [source.name for source in find_inputs([root])] == ["out/mine.csv"]
        fail_in(folder)
        assert_whole(folder, OLD)
        assert litter(root) == []
    assert step > 10


def test_a_file_system_that_cannot_exchange_folders_gets_its_files_one_by_one(tmp_path, monkeypatch):
    folder = used_folder(tmp_path)
    monkeypatch.setattr(stand_in, "_RENAME_EXCHANGE", 1 << 30)  # refused with the error that NFS gives
    fill(folder, NEW)
    assert_whole(folder, NEW)
    assert litter(tmp_path) == []


def test_undoing_spares_what_was_edited_since(tmp_path):
    folder = killed_at_the_last_move(tmp_path, NEW)
    put(folder, edited := {"more/added.csv": "edited", "notes.csv": "edited"})
    fill(folder, {"index.csv": "third"})
    assert contents(folder) == MINE | edited | {"index.csv": "third"}


def test_a_killed_addition_keeps_the_files_that_it_did_not_write(tmp_path):
    for step in count():
        folder = used_folder(tmp_path / str(step))
        if not is_stopped(partial(fill, folder, {"notes.csv": "added"}, adding=True), signal.SIGKILL, step):
            break
        fail_in(folder)
        assert_whole(folder, OLD, OLD | {"notes.csv": "added"})
    assert step > 10


def test_what_the_user_saves_at_any_step_is_kept(tmp_path):
    def save(folder):
        put(folder, {"added.txt": "late", "draft": "late"})
        (folder / "draft").replace(folder / "mine.csv")  # as editors do

    for step in count():
        folder = used_folder(tmp_path / str(step))
        assert wait(start(partial(fill, folder, NEW), partial(save, folder), step)) == 0
        if not (folder / "added.txt").exists():
            break
        assert contents(folder) == NEW | MINE | {"added.txt": "late", "mine.csv": "late"}
    assert step > 30


@pytest.mark.parametrize("write", [fill, fill_from_within])
def test_runs_at_once_never_mix(tmp_path, write):
    def write_often(files):
        for _ in range(8):
            write(folder, files)

    folder = used_folder(tmp_path)
    outputs = [{"index.csv": name, f"tables/{name}.csv": name} for name in "abc"]
    children = [start(partial(write_often, files)) for files in outputs]
    assert list(map(wait, children)) == [0, 0, 0]
    assert_whole(folder, *outputs)
    assert litter(tmp_path) == []


def test_of_two_first_runs_the_last_to_finish_wins(tmp_path):
    with staged_folder(tmp_path / "out") as staged:
        put(staged, NEW)
        fill(tmp_path / "out", OLD)
    assert (contents(tmp_path / "out"), litter(tmp_path)) == (NEW, [])
