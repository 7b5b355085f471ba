"""A project with an assistant: its queue, its screen, its export, and an extraction that it corrects."""

import gzip

from cellrole_backend.cli.doubted import DoubtedSheets
from cellrole_backend.learning.stopping import Picked
from cellrole_backend.studio.annotations.snapshot import Snapshot
from cellrole_backend.studio.annotations.trials import Trial
from cellrole_backend.studio.projects.project import get_project
from tests.assistant.stock import DOUBTED, FLEET, last_record, right_answer, stock_list, write
from tests.harness.assistant import KEY, assistant_server
from tests.harness.processes import cellrole
from tests.harness.reading import rows_of


def answer(text):
    """The model is least sure of the fleet, and there the assistant agrees with it."""
    agreeing = "A1:D{0},table\nA1:D{0},data\nA1:D1,header".format(last_record(text) + 1)
    return agreeing if "Van" in text else right_answer(text)


def stock_lists(folder):
    for number, seed in enumerate(DOUBTED):
        write(folder / f"stock-{number}.csv", stock_list(seed))
    return write(folder / "fleet.csv", stock_list(0, FLEET)).parent


def tables(folder):
    return {row["file"]: (row["range"], row["confidence"]) for row in rows_of(folder / "index.csv")}


def test_answers_are_marked_prelabels_and_the_disputed_come_first(empty_rig, tmp_path, screen_of):
    rig, home = empty_rig, ("--home", empty_rig.home.folder)
    cellrole("add", stock_lists(tmp_path / "in"), *home)
    with assistant_server(answer) as assistant:
        backend = rig.serve("--assistant", "big", settings=assistant.environment)
        ranking = [pick["task"] for pick in rig.settled(lambda _: len(assistant.requests) == 3)["ranking"]]
        assert backend.output.startswith("The cells of sheets in doubt will be sent to big")
        stamps = {stamp.id: stamp for stamp in rig.tasks.stamps()}
        disputed = {key for key, each in stamps.items() if "assistant" in each.meta and "stock" in each.meta["file"]}
        assert (set(ranking[:2]), len(assistant.requests)) == (disputed, 3)
        assert not rig.annotated() and rig.state()["banner"].startswith("0 of 6 sheets labelled")

        screen = screen_of(rig.server)
        screen.page.goto(f"{rig.server.url}/projects/{rig.project}/data?labeling=1")  # the link of `up --from`
        screen.wait_for(ranking[0])
        assert "The assistant big had a part" in screen.editor.locator(".assisted").inner_text()
        assert [box.a1 for box in screen.shown_tables()] in (["A1:D6"], ["A1:D7"])
        screen.submit()
        rig.stop()
        cellrole("export", "-o", tmp_path / "out", "--assistant", "big", *home, settings=assistant.environment)
        assert len(assistant.requests) == 3

    (labelling,) = Snapshot.take(rig.studio, lambda *_: None).labellings
    assert Trial.of(labelling).observation.picked is Picked.TO_CHECK
    written = tables(tmp_path / "out")
    assert [written[f"stock-{number}.csv"][0] for number in range(5)] == ["A1:D6", "A1:D7"] * 2 + ["A1:D6"]
    sources = {(row["file"], row["source"], row["confidence"] == "1") for row in rows_of(tmp_path / "out/labels.csv")}
    assert {each for each in sources if each[0] == "fleet.csv" or each[2]} == {
        ("fleet.csv", "assistant", False),
        (labelling.task.file, "person", True),
    }
    cellrole("backup", "-o", tmp_path / "backup.gz", *home)
    backup = gzip.decompress((tmp_path / "backup.gz").read_bytes()).decode()
    assert '"big"' in backup and KEY not in backup + backend.output


def test_an_extractions_answers_go_into_its_project_and_hold_in_its_export(empty_rig, tmp_path):
    rig, out = empty_rig, tmp_path / "out"
    with assistant_server(answer) as assistant:
        options = ("--assistant", "big", "--assistant-sheets", 3)
        cellrole("extract", stock_lists(tmp_path / "in"), "-o", out, *options, settings=assistant.environment)
        extracted = tables(out)
        DoubtedSheets.find(out, []).add_to(rig.studio, get_project(rig.studio, rig.project))
        assert [stamp.meta["assistant"]["model"] for stamp in rig.tasks.stamps()] == ["big", "big"]
        cellrole("export", "--home", rig.home.folder, settings=assistant.environment)
        assert (tables(out), rows_of(out / "changes.csv"), len(assistant.requests)) == (extracted, [], 3)


def test_export_asks_about_the_open_sheets_once(empty_rig, tmp_path):
    home = ("--home", empty_rig.home.folder)
    cellrole("add", stock_lists(tmp_path / "in"), *home)
    with assistant_server(answer) as assistant:
        cellrole("export", "-o", tmp_path / "first", "--assistant", "big", *home, settings=assistant.environment)
    cellrole("export", "-o", tmp_path / "second", *home)
    assert tables(tmp_path / "first") == tables(tmp_path / "second")
    assert sorted(confidence for _, confidence in tables(tmp_path / "first").values()) == ["0.70"] * 2 + ["0.90"] * 4
    assert (
        len({row["file"] for row in rows_of(tmp_path / "second/assistant-labels.csv")}) == len(assistant.requests) == 3
    )
