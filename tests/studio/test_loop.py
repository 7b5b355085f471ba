"""The loop against real Label Studio, through the calls that its page makes."""

import shutil
import threading
from collections import Counter
from dataclasses import replace

import psutil
import pytest

from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.starter import load_starter
from cellrole_backend.structure.reading import read_structure
from cellrole_backend.structure.survey import outlook_of
from cellrole_backend.structure.teaching import Teacher
from cellrole_backend.studio.annotations.labelling import Labelling
from cellrole_backend.studio.annotations.snapshot import Snapshot
from cellrole_backend.studio.api.scores import latest_round, score_for
from cellrole_backend.studio.api.tasks import ProjectTasks
from cellrole_backend.studio.live import digesting, model, pool, queue
from cellrole_backend.studio.projects.connection import connect
from cellrole_backend.studio.projects.project import ensure_project
from cellrole_backend.studio.projects.recipe import Recipe
from cellrole_converters.batch.workers import WorkerPool
from cellrole_converters.labels import LabelledRange, Labels
from cellrole_converters.ranges import Box
from cellrole_converters.roles import PAPER_ROLES
from cellrole_converters.tasks.prediction import prediction_for, whole_prediction
from cellrole_converters.tasks.regions import label_regions
from cellrole_converters.tasks.results import no_table_result
from cellrole_converters.tasks.task import open_task
from tests.harness.processes import wait_until
from tests.harness.rig import backend_state

EVERYTHING = Box(0, 0, 5000, 200)

pytestmark = pytest.mark.usefixtures("short_queue")


def taught(state):
    return set(map(int, state["taught"]))


def prelabels_by(model, task):
    structure = read_structure(model, task.sheet)
    return prediction_for(task, structure, outlook_of(task.sheet, structure).chance)


def all_as(rig, handed, role):
    return label_regions(open_task(handed["data"]), Labels.of([LabelledRange(EVERYTHING, role)]), rig.role_set)


def test_the_next_sheet_has_the_best_mix_of_entropy_and_risk_and_the_newest_prelabels(rig):
    rig.recipe = Recipe(Settings.of(start_sheets=2, audit_every=0))
    rig.start()
    rig.owner.label(3)
    state = rig.settled(lambda state: len(state["taught"]) == 3)

    cycle, sheets, unlabelled = Cycle(rig.role_set, rig.recipe.settings, load_starter()), [], {}
    for record in rig.tasks.records(stamp.id for stamp in rig.tasks.stamps()):
        task = open_task(record.data)
        cycle.add(record.id, cycle.digest(task.sheet))
        if record.annotations:
            labelling = Labelling.of(record, task, rig.role_set)
            cycle.teach(record.id, cycle.lesson(task.sheet, labelling.roles))
            sheets.append(labelling.labelled_sheet)
        else:
            unlabelled[record.id] = task.sheet
    cycle.retrain()
    model = Teacher(rig.role_set, rig.recipe.settings, load_starter()).model_for(sheets)
    risks = {key: 1 - outlook_of(sheet, read_structure(model, sheet)).chance for key, sheet in unlabelled.items()}
    scores = [*map(cycle.score, unlabelled)]
    highest = max(each.entropy for each in scores)
    best = max(scores, key=lambda each: risks[each.key] * (highest + each.entropy))

    handed = rig.owner.next_task()
    task = open_task(handed["data"])
    assert handed["id"] == best.key == rig.status().queue[0]
    assert handed["data"]["entropy"] == pytest.approx(best.entropy, abs=1e-4)
    assert handed["data"]["round"] == state["round"]
    assert "3 of 6 sheets labelled." in handed["data"]["status"]
    (prediction,) = handed["predictions"]
    assert prediction["result"] == prelabels_by(model, task)


def test_rounds_go_on_while_the_whole_model_is_trained_and_its_prelabels_follow(rig, monkeypatch):
    released, run = threading.Event(), WorkerPool.run
    monkeypatch.setattr(WorkerPool, "run", lambda *each: released.wait(60) and run(*each))
    rig.start()
    for _ in range(5):
        handed = rig.owner.next_task()
        rig.owner.submit(handed, all_as(rig, handed, "note"))
    waiting = wait_until(lambda: (state := rig.state())["state"] == "training" and len(state["taught"]) == 5 and state)

    def prelabels(state):
        (record,) = rig.tasks.records([state["ranking"][0]["task"]])
        return {region["value"]["rectanglelabels"][0] for region in record.predictions[0].result}

    assert {"header", "data"} <= prelabels(waiting)
    released.set()
    assert prelabels(rig.settled()) == {"note"}


def test_the_next_sheet_comes_from_the_last_round_without_a_wait_and_the_next_round_follows(rig, monkeypatch):
    before = rig.start()
    released, retrain = threading.Event(), Cycle.retrain
    monkeypatch.setattr(Cycle, "retrain", lambda cycle: released.wait(60) and retrain(cycle))
    done = rig.owner.accept(3)
    assert [annotation["task"] for annotation in done] == [pick["task"] for pick in before["ranking"][:3]]
    assert rig.state().items() >= {"round": before["round"], "idle": False, "caught_up": False}.items()

    released.set()
    after = rig.caught_up()
    assert taught(after) == {annotation["task"] for annotation in done}
    head = rig.tasks.records(pick["task"] for pick in after["ranking"][:2])
    assert [record.data["round"] for record in head] == [after["round"]] * 2


def test_label_studio_is_left_alone_while_it_hands_out_the_next_sheet(rig, monkeypatch):
    monkeypatch.setattr("cellrole_backend.studio.live.loop.LOOK_EVERY", 3600)
    rig.start()
    calls, call = [], rig.studio.call
    monkeypatch.setattr(model, "HANDOUT_SECONDS", 3600)
    monkeypatch.setattr(rig.studio, "call", lambda request: calls.append(request) or call(request))
    rig.owner.label()
    assert rig.owner.next_task()["predictions"]
    assert (rig.state()["state"], calls) == ("taking_hint", [])


def test_workers_read_a_large_pool_as_the_backend_itself_does(empty_rig, new_tasks, monkeypatch):
    rig, tasks = empty_rig, new_tasks(0, 12)
    tasks[7]["data"]["payload"] = tasks[7]["data"]["payload"][:-40]
    rig.tasks.create(tasks)
    alone = rig.start()
    digests = {file.name: file.read_bytes() for file in rig.home.cache.glob("*/*/*")}
    rig.stop()
    shutil.rmtree(rig.home.cache)

    read_here, released, collect = [], threading.Event(), digesting.DigestWorkers.collect
    monkeypatch.setattr(pool, "FEWEST_FOR_WORKERS", 5)
    monkeypatch.setattr(pool, "BACKLOG_A_PAGE", 3)
    monkeypatch.setattr(pool, "digest_of", lambda *each: read_here.append(1) or digesting.digest_of(*each))
    monkeypatch.setattr(digesting.DigestWorkers, "collect", lambda each: collect(each) if released.wait(0.1) else [])
    others = set(psutil.Process().children())
    rig.start(wait=False)
    early = wait_until(lambda: (state := rig.state()).get("state") == "loading" and state["ready"] and state)
    assert (early["loading"], early["idle"], early["sheets_read"], early["sheets"]) == (True, False, 3, 12)
    assert rig.owner.next_task()["id"] == early["ranking"][0]["task"]

    released.set()
    state = rig.settled()
    assert (state["ranking"], state["unreadable"]) == (alone["ranking"], alone["unreadable"])
    assert (state["sheets_read"], len(read_here), len(digests)) == (12, 3, 11)
    assert {file.name: file.read_bytes() for file in rig.home.cache.glob("*/*/*")} == digests
    assert set(psutil.Process().children()) <= others


def test_prelabels_of_the_first_release_are_rewritten_and_keep_their_scores(empty_rig, new_tasks, monkeypatch):
    monkeypatch.setattr(queue, "SHORTEST_QUEUE", 1)
    rig, tasks = empty_rig, new_tasks(0, 10)
    for task in tasks:
        capped = [region | {"from_name": "pre", "to_name": "under"} for region in all_as(rig, task, "note")]
        task["predictions"] = [{"model_version": "cellrole", "score": 1.0, "result": capped}]
    tasks[0]["annotations"] = [{"result": all_as(rig, tasks[0], "data")}]
    rig.tasks.create(tasks)
    ids = [stamp.id for stamp in rig.tasks.stamps()]
    for number, record in enumerate(rig.tasks.records(ids)):
        rig.tasks.prelabel(record, record.predictions[0].result, score_for(1, number))
    before = {record.id: record.predictions[0] for record in rig.tasks.records(ids)}
    assert not any(whole_prediction(prediction.result) for prediction in before.values())

    rig.start()
    never_picked = (record for record in rig.tasks.records(ids) if not record.data["round"])
    labelled, *others = sorted(never_picked, key=lambda record: record.id)
    assert labelled.predictions == [before[ids[0]]]
    assert len(others) >= 3  # one round ranks before the sheets are read, and one after
    model = Snapshot.take(rig.studio, lambda done, total: None).trained_model(load_starter())
    for record in others:
        (prediction,), task = record.predictions, open_task(record.data)
        assert (prediction.id, prediction.score) == (before[record.id].id, before[record.id].score)
        assert whole_prediction(prediction.result).labels == whole_prediction(prelabels_by(model, task)).labels


def test_every_change_to_an_annotation_and_start_training_retrain(rig):
    rig.start()
    handed = rig.owner.next_task()
    annotation = rig.owner.submit(handed)
    first = rig.settled(lambda state: taught(state) == {handed["id"]})

    rig.owner.request("PATCH", f"/api/annotations/{annotation['id']}/", json={"result": all_as(rig, handed, "note")})
    second = rig.settled(lambda state: state["taught"] != first["taught"])
    (backend,) = rig.owner.request("GET", f"/api/ml?project={rig.project}")
    rig.owner.request("POST", f"/api/ml/{backend['id']}/train", json={})
    third = rig.settled(lambda state: state["trainings"] > second["trainings"])
    rig.owner.request("DELETE", f"/api/annotations/{annotation['id']}/")
    fourth = rig.settled(lambda state: not state["taught"])

    assert first["trainings"] < second["trainings"] < third["trainings"] < fourth["trainings"]
    assert handed["id"] in rig.status().queue


def test_a_skip_teaches_nothing_and_does_not_come_back(rig):
    before = rig.start()
    skipped = rig.owner.next_task()
    rig.owner.skip(skipped)
    after = rig.settled(lambda state: state["round"] > before["round"])
    assert (after["taught"], after["trainings"]) == ({}, before["trainings"])
    assert skipped["id"] not in (rig.owner.next_task()["id"], rig.annotator("ada").next_task()["id"])
    assert rig.status().skipped == 1


def test_bulk_annotations_teach_nothing_and_imported_ones_do_not_count_towards_stopping(rig, new_tasks, sheets):
    rig.start()
    bulk = rig.status().queue[:2]
    rig.owner.action("predictions_to_annotations", bulk)
    rig.owner.action("delete_tasks_predictions", bulk[:1])  # which also clears `parent_prediction`
    (imported,) = new_tasks(6, 7)
    task = open_task(imported["data"])
    result = prediction_for(task, read_structure(load_starter(), task.sheet))
    rig.tasks.create([imported | {"annotations": [{"result": result, "lead_time": 40}]}])

    state = rig.settled(lambda state: state["taught"])
    assert taught(state) == rig.annotated() - set(bulk)
    status = rig.status()
    assert (status.labelled, status.curve) == (1, [])
    assert "in bulk, teach nothing: 2" in status.problems[0]


def test_submit_works_after_the_open_sheets_prediction_was_updated(rig):
    rig.start()
    ada = rig.annotator("ada")
    opened = ada.next_task()
    rig.owner.accept(2)
    rig.settled(lambda state: len(state["taught"]) == 2)
    (record,) = rig.tasks.records([opened["id"]])
    (prediction,) = record.predictions
    assert prediction.id == opened["predictions"][0]["id"]
    assert prediction.score < opened["predictions"][0]["score"]
    ada.submit(opened, opened["predictions"][0]["result"])
    rig.settled(lambda state: opened["id"] in taught(state))


def test_it_learns_from_one_class_with_no_starter(rig):
    rig.recipe = replace(rig.recipe, use_starter=False)
    rig.start()
    handed = rig.owner.next_task()
    rig.owner.submit(handed, all_as(rig, handed, "data"))
    rig.settled(lambda state: state["taught"])
    regions = rig.owner.next_task()["predictions"][0]["result"]
    assert "data" in {region["value"]["rectanglelabels"][0] for region in regions}


def test_a_round_writes_no_more_in_a_larger_pool(empty_rig, new_tasks, monkeypatch):
    rig, writes, prelabel = empty_rig, [], ProjectTasks.prelabel
    monkeypatch.setattr(
        ProjectTasks, "prelabel", lambda *arguments: writes.append(arguments[3:]) or prelabel(*arguments)
    )
    # A routine look that sees the submit before its webhook does would begin a round of its own.
    monkeypatch.setattr("cellrole_backend.studio.live.loop.LOOK_EVERY", 3600)
    rig.start()
    counts = []
    for labelled, (start, stop) in enumerate(((0, 6), (6, 12)), 1):
        rig.tasks.create(new_tasks(start, stop))
        rig.settled(lambda state, total=stop: state["sheets"] == total)
        writes.clear()
        rig.owner.accept()
        rig.settled(lambda state, count=labelled: len(state["taught"]) == count)
        counts.append(max(Counter(latest_round(score) for score in writes if score).values()))
    assert counts == [queue.SHORTEST_QUEUE] * 2


def test_a_sheet_opened_outside_the_queue_gets_prelabels_but_no_rank(rig, new_tasks, monkeypatch):
    monkeypatch.setattr(queue, "SMALLEST_RESERVE", 5)
    monkeypatch.setattr(queue, "RESERVE_AN_ANNOTATOR", 1)
    rig.tasks.create(new_tasks(6, 12))
    rig.start()
    ranked = rig.status().queue
    outside = next(stamp.id for stamp in rig.tasks.stamps() if stamp.score is None)
    (prediction,) = rig.owner.request("GET", f"/api/tasks/{outside}")["predictions"]
    assert prediction["result"]
    assert rig.status().queue == ranked


def test_projects_share_a_backend_without_mixing(rig, new_tasks):
    rig.start()
    other = ensure_project(rig.studio, None, f"Beside {rig.project}", PAPER_ROLES)
    ProjectTasks(rig.studio, other.id).create(new_tasks(0, 3))
    connect(rig.studio, other.id, rig.address)
    ada = rig.annotator("ada")
    ada.project, ada.role_set = other.id, PAPER_ROLES
    wait_until(lambda: backend_state(rig.home, other.id).get("idle"))

    handed = ada.next_task()
    ada.submit(handed)
    assert {region["value"]["rectanglelabels"][0] for region in handed["predictions"][0]["result"]} <= {
        *PAPER_ROLES.names,
        "table",
    }
    assert wait_until(lambda: taught(backend_state(rig.home, other.id))) == {handed["id"]}
    # A webhook that names another project's task changes nothing.
    body = {"action": "ANNOTATION_CREATED", "project": {"id": rig.project}, "annotation": {"task": handed["id"]}}
    rig.post("/webhook", body)
    assert (rig.settled()["taught"], rig.settled()["sheets"]) == ({}, 6)


def accept_until_the_signal(rig, tasks, **settings):
    rig.tasks.create(tasks)
    rig.recipe = Recipe(Settings(audit_every=0, **settings))
    rig.start()
    while not rig.caught_up()["stop"]:
        rig.owner.accept()
    rig.settled()


def test_added_sheets_withdraw_the_signal_and_come_first(empty_rig, new_tasks):
    rig = empty_rig
    accept_until_the_signal(rig, new_tasks(0, 24))
    earlier = {stamp.id for stamp in rig.tasks.stamps()}
    rig.tasks.create(new_tasks(24, 30))
    state = rig.settled(lambda state: state["sheets"] == 30)
    assert not state["stop"]
    assert "Checked so far: 0 of 6 added sheets" in state["banner"]
    assert "remaining tables" in state["banner"]
    assert rig.status().banner == state["banner"]
    assert rig.owner.next_task()["id"] not in earlier


def test_the_signal_turns_the_queue_to_checking_and_done_is_withdrawn_by_wrong_sheets(empty_rig, new_tasks):
    rig = empty_rig
    accept_until_the_signal(rig, new_tasks(0, 30), goal=1)
    status, handed = rig.status(), rig.owner.next_task()
    assert (status.stop, status.done, status.labelled, status.left) == (True, False, 13, 17)
    assert "The model has stopped learning" in handed["data"]["status"]
    assert handed["data"]["picked"] == "by doubt"

    rig.stop()
    rig.recipe = Recipe(Settings(audit_every=0, goal=0.9))
    assert rig.start()["done"]
    assert rig.owner.next_task()["data"]["status"].startswith("✅ Done: about 9")
    assert "Done: about" in rig.owner.request("GET", f"/api/projects/{rig.project}")["description"]
    for _ in range(6):
        handed = rig.owner.next_task()
        rig.owner.submit(handed, [*handed["predictions"][0]["result"], no_table_result()])
    assert not rig.assert_as_fresh(rig.annotated())["done"]
    assert not rig.status().done
    assert "Done" not in rig.owner.request("GET", f"/api/projects/{rig.project}")["description"]


def test_the_queue_tab_lists_the_latest_round_without_skipped_sheets(empty_rig, new_tasks):
    rig = empty_rig
    rig.tasks.create(new_tasks(0, 6))
    rig.recipe = Recipe(Settings.of(audit_every=0))
    earlier = {each["task"] for each in rig.start()["ranking"]}
    rig.tasks.create(new_tasks(6, 18))
    rig.settled(lambda state: state["sheets"] == 18)
    rig.owner.accept(2)
    skipped = rig.owner.skip(rig.owner.next_task())["task"]
    state = rig.settled(lambda state: len(state["taught"]) == 2 and skipped != state["ranking"][0]["task"])
    latest = [each["task"] for each in state["ranking"]]
    assert earlier - {*latest} - rig.annotated()  # some ranks are stale

    view = rig.owner.request("GET", f"/api/dm/views?project={rig.project}")[-1]
    listed = rig.owner.request("GET", f"/api/tasks?project={rig.project}&view={view['id']}&include=id")["tasks"]
    assert [task["id"] for task in listed] == latest
