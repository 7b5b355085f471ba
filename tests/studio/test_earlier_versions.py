"""A sheet's earlier version stays for whoever has it open, and is neither handed out nor counted."""

from cellrole_backend.studio.api.tasks import ProjectTasks
from cellrole_backend.studio.sheets.holders import held_by
from tests.harness.processes import cellrole, wait_until
from tests.studio.test_each_sheet_once import STOCK, TOWNS, label_stock, notes_in, records, write_book

LONGER = [STOCK[0], ["pins", 3], *STOCK[1:]]


def add(rig, tmp_path, stock):
    book = write_book(tmp_path / "in/a.xlsx", Stock=stock, Towns=TOWNS)
    return cellrole("add", book, "--home", rig.home.folder).stderr


def skip_all(annotator):
    """Give every task that the queue has for this person."""
    handed, address = [], f"/api/dm/actions?id=next_task&project={annotator.project}"
    while (reply := annotator.session.post(address, json={})).is_success:
        handed.append(annotator.skip(reply.json())["task"])
    assert reply.status_code == 404
    return sorted(handed)


def test_a_late_submit_reaches_the_new_version_and_nobody_else_gets_the_old_one(empty_rig, tmp_path):
    rig = empty_rig
    add(rig, tmp_path, STOCK)
    rig.start()
    rig.stop()  # `add` alone must take it out of the queue
    assert "new version" in add(rig, tmp_path, LONGER)
    old, towns, new = records(rig)
    assert rig.status().queue == [towns.id]
    assert "0 of 2 sheets labelled" in rig.start()["banner"]
    assert skip_all(rig.annotator("ann")) == [towns.id, new.id]

    label_stock(rig.owner, old)
    assert "0 of 2 sheets labelled" in rig.settled(lambda state: state["taught"])["banner"]
    cellrole("export", "-o", tmp_path / "out", "--home", rig.home.folder)
    assert ("a.xlsx", "A5:B5", "model") in notes_in(tmp_path / "out")


def test_a_draft_on_the_old_version_comes_back_to_its_author_alone(empty_rig, tmp_path):
    rig, ann = empty_rig, empty_rig.annotator("ann")
    add(rig, tmp_path, STOCK)
    ann.request("POST", f"/api/tasks/{records(rig)[0].id}/drafts", json={"result": []})
    add(rig, tmp_path, LONGER)
    old, towns, new = records(rig)
    assert skip_all(rig.owner) == [towns.id, new.id]
    assert ann.next_task()["id"] == old.id
    label_stock(ann, old)
    assert skip_all(ann) == [towns.id, new.id]


def test_a_file_that_goes_back_gets_its_task_again_and_the_labels_since(empty_rig, tmp_path):
    rig = empty_rig
    add(rig, tmp_path, STOCK)
    add(rig, tmp_path, [*STOCK, ["pins", 3]])
    first, towns, second = records(rig)
    label_stock(rig.owner, second)
    said = add(rig, tmp_path, STOCK)
    assert "starts from the old one's labels" in said
    assert "Added 1 sheet; 1 already there" in said
    assert skip_all(rig.annotator("ann")) == [first.id, towns.id]
    cellrole("export", "-o", tmp_path / "out", "--home", rig.home.folder)
    assert ("a.xlsx", "A4:B4", "model") in notes_in(tmp_path / "out")


def test_it_stays_out_after_an_upgrade_a_change_of_overlap_and_a_restore(rig, watchful, tmp_path):
    old, *others = (stamp.id for stamp in rig.tasks.stamps())
    rig.tasks.update_meta(old, held_by(()))  # all that earlier releases did
    rig.start()
    assert skip_all(rig.owner) == others
    rig.settled()
    rig.owner.request("PATCH", f"/api/projects/{rig.project}/", json={"maximum_annotations": 2})
    wait_until(lambda: [stamp.overlap for stamp in rig.tasks.stamps()] == [0, 2, 2, 2, 2, 2])
    rig.stop()

    cellrole("backup", "-o", tmp_path / "backup.gz", "--home", rig.home.folder)
    cellrole("restore", tmp_path / "backup.gz", "--home", rig.home.folder)
    rig.project = rig.home.project()
    _, *others = (stamp.id for stamp in ProjectTasks(rig.studio, rig.project).stamps())
    assert skip_all(rig.annotator("ann")) == others
