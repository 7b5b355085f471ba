"""A patch that no longer fits Label Studio stops the start, and is named."""

import json
import shutil
import subprocess
from pathlib import Path

from cellrole_backend.plugin import entry
from cellrole_backend.studio.local.install import label_studio_python
from cellrole_backend.studio.local.process import LocalStudio
from tests.harness.migrated import prepare_database
from tests.harness.processes import cellrole, free_port


def test_each_check_fails_when_its_target_changes(tmp_path):
    local = LocalStudio(tmp_path, free_port(), "owner@example.com", "unused", public_url="https://labels.example.com")
    prepare_database(local)
    plugin = Path(entry.__file__).parent
    command = [label_studio_python(), "-I", Path(__file__).with_name("changed_targets.py"), plugin]
    done = subprocess.run(command, env=local._environment(), cwd=tmp_path, capture_output=True, text=True, check=True)
    tried = [json.loads(line[6:]) for line in done.stdout.splitlines() if line.startswith("TRIED ")]
    assert "Traceback" not in done.stderr

    patches = {path.stem for path in plugin.glob("*.py")} - {"__init__", "checks", "tickets"}
    assert {name: said for name, changed, said in tried if not changed} == dict.fromkeys(patches)
    assert {name for name, changed, _ in tried if changed} == patches
    for name, changed, said in tried:
        if changed:
            assert str(said).startswith(f"Error: Cellrole's patch `{name}` no longer fits"), changed
            assert changed.rpartition(":")[0] in said if ":" in changed else changed in said


def linked_copy(source, copy, changed_file):
    """Make a folder of links to `source`, in which one file is a real copy."""
    copy.mkdir(parents=True)
    is_searched = "label_studio" in source.parts  # for its own files, and not through links to folders
    for each in source.iterdir():
        if each == changed_file:
            shutil.copy(each, copy)
        elif each in changed_file.parents or (each.is_dir() and each.name != "__pycache__" and is_searched):
            linked_copy(each, copy / each.name, changed_file)
        elif each.name != "__pycache__":
            (copy / each.name).symlink_to(each)


def test_up_names_the_patch_that_would_hand_one_sheet_to_two_people(tmp_path):
    installed = label_studio_python().parents[1]
    (file,) = installed.glob("lib/*/site-packages/label_studio/projects/functions/next_task.py")
    linked_copy(installed, copy := tmp_path / "cache/cellrole" / installed.name, file)
    (copy / file.relative_to(installed)).write_text(
        file.read_text().replace("with conditional_atomic(predicate=db_is_not_sqlite)", "with transaction.atomic()")
    )
    prepare_database(LocalStudio(tmp_path / "home/label-studio", 0, "", ""))
    options = ("--demo", "--home", tmp_path / "home", "--port", free_port())
    said = cellrole("up", *options, status=1, settings={"XDG_CACHE_HOME": str(tmp_path / "cache")}, timeout=300).stderr
    assert "patch `locks` no longer fits this Label Studio: projects.functions.next_task:get_next_task lacks" in said
