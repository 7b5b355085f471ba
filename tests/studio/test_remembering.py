"""What the home folder remembers from one command to the next."""

import gzip
import json
import socket

from cellrole_backend.studio import home as names
from cellrole_backend.studio.local.process import LocalStudio
from cellrole_backend.studio.projects.added import ExtractionNotes
from cellrole_backend.studio.projects.project import TITLE, delete_project, get_project, project_titles
from tests.harness.migrated import prepare_database
from tests.harness.processes import CELLROLE, Running, cellrole, free_port
from tests.studio.test_each_sheet_once import STOCK, write_book

OTHER_LOOPBACK = "127.0.0.2"


def test_up_listens_where_it_last_did_and_says_how_to_go_back(tmp_path):
    home, port = tmp_path / "home", free_port()
    prepare_database(LocalStudio(home / "label-studio", port, "", ""))

    def up(*options):
        with Running([*CELLROLE, "up", "--home", home, *options], tmp_path / "log") as running:
            running.wait_for("Ready.")
            with socket.socket() as probe:
                is_there = probe.connect_ex((OTHER_LOOPBACK, port)) == 0
            return is_there, f"listens on {OTHER_LOOPBACK}" in running.output, "--host 127.0.0.1" in running.output

    assert all(up(write_book(tmp_path / "in/a.xlsx", Stock=STOCK), "--port", port, "--host", OTHER_LOOPBACK))
    assert all(up())
    assert not any(up("--host", "127.0.0.1"))
    assert not any(up())


def test_all_commands_move_on_from_a_deleted_project(empty_rig, tmp_path):
    rig, home = empty_rig, ("--home", empty_rig.home.folder)
    for project in (rig.project, *(each for each, title in project_titles(rig.studio).items() if title == TITLE)):
        delete_project(rig.studio, project)
    assert f"project {rig.project} has been deleted: run `cellrole add" in cellrole("status", *home, status=1).stderr
    cellrole("add", write_book(tmp_path / "in/a.xlsx", Stock=STOCK), *home)
    new = rig.home.project()
    assert project_titles(rig.studio)[new] == TITLE
    assert cellrole("backup", "-o", tmp_path / "backup.gz", *home).stderr == "Saved 1 task.\n"

    rig.home.remember({names.PROJECT: str(rig.project)})  # as earlier releases left it
    assert json.loads(cellrole("status", "--json", *home).stdout)["project"] == new
    asked_for = {names.PROJECT: str(rig.project)}
    assert f"has no project {rig.project}" in cellrole("status", *home, status=1, settings=asked_for).stderr
    delete_project(rig.studio, new)


def test_a_backup_without_paths_says_how_to_find_the_originals(empty_rig, tmp_path):
    rig, file, home = empty_rig, tmp_path / "backup.gz", ("--home", tmp_path / "elsewhere")
    cellrole("add", write_book(tmp_path / "in/a.xlsx", Stock=STOCK), "--home", rig.home.folder)
    cellrole("backup", "-o", file, "--home", rig.home.folder)
    head, *tasks = gzip.decompress(file.read_bytes()).splitlines()
    earlier = {name: value for name, value in json.loads(head).items() if name not in ("paths", "extractions")}
    file.write_bytes(gzip.compress(b"\n".join([json.dumps(earlier).encode(), *tasks])))
    server = {names.URL: rig.server.url, names.API_KEY: rig.studio.key, names.BACKEND_URL: rig.address.url}
    assert "cellrole export PATH" in cellrole("restore", file, *home, settings=server).stderr
    export = ("export", "-o", tmp_path / "out", *home)
    assert "a.xlsx: is at no known path" in cellrole(*export, settings=server).stderr
    assert "using the copy" not in cellrole(*export, tmp_path / "in", settings=server).stderr


def test_a_restored_project_still_exports_into_its_extraction(empty_rig, tmp_path):
    rig, home, tables = empty_rig, ("--home", empty_rig.home.folder), tmp_path / "tables"
    cellrole("extract", book := write_book(tmp_path / "in/a.xlsx", Stock=STOCK), "-o", tables)
    cellrole("add", book, *home)
    ExtractionNotes(rig.home, get_project(rig.studio, rig.project)).add(tables)  # as `up --from` does
    cellrole("backup", "-o", tmp_path / "backup.gz", *home)
    cellrole("restore", tmp_path / "backup.gz", *home)
    cellrole("export", *home)
    assert (tables / "labels.csv").exists()
