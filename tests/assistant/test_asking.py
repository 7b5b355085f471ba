import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import cellrole
from tests.assistant.stock import DOUBTED, FLEET, last_record, right_answer, stock_list, write
from tests.harness.assistant import KEY, Response, assistant_server, completion
from tests.harness.processes import CELLROLE, Running, wait_until
from tests.harness.processes import cellrole as command
from tests.harness.reading import rows_of

CLEAN = [["Town", "Births", "Deaths"], *([town, 100 + 7 * at, 90 + at] for at, town in enumerate("ABCDEF"))]
SALES = [["Town", "Jan", "Feb"], ["Oslo", 1204, 3117], ["Rome", 2318, 1709], ["Pisa", 4127, 2953], ["Bonn", 977, 6011]]


@pytest.fixture
def folder(tmp_path):
    for number, seed in enumerate(DOUBTED):
        write(tmp_path / f"in/stock-{number}.csv", stock_list(seed))
    write(tmp_path / "in/fleet.csv", stock_list(1, FLEET))
    write(tmp_path / "in/clean.csv", CLEAN)
    return tmp_path / "in"


def extract(folder, *options, **settings):
    return command("extract", folder, "-o", folder.with_name("out"), *options, **settings).stderr


def index(folder):
    return {row["file"]: (row["range"], row["confidence"]) for row in rows_of(folder.with_name("out") / "index.csv")}


def failure(table):
    (words,) = table.findings.message[table.findings.code == "assistant_failed"]
    return words


def test_an_extraction_asks_about_two_of_a_layout_and_pays_once(assistant, folder):
    extract(folder)
    alone = index(folder)
    assert not assistant.requests

    said = extract(folder, "--assistant", "big")
    assert said.startswith(
        f"The cells of sheets in doubt will be sent to big at http://127.0.0.1:{assistant.server_port},"
    )
    assert "Asked the assistant about 3 sheets, with 300 tokens sent and 30 received." in said
    assert {(each["path"], each["model"], each["authorization"]) for each in assistant.requests} == {
        ("/v1/chat/completions", "big", f"Bearer {KEY}")
    }
    assert command("show", folder / "fleet.csv").stdout.strip() in assistant.questions
    tables, saved = index(folder), rows_of(folder.with_name("out") / "assistant-labels.csv")
    asked = {row["file"] for row in saved}
    assert {(row["source"], row["model"]) for row in saved} == {("assistant", "big")}
    assert tables.pop("clean.csv") == alone["clean.csv"]
    assert tables == {
        file: (f"A1:D{int(alone[file][0][4:]) - 1}", "0.70" if file in asked else "0.90") for file in tables
    }
    assert not any(KEY.encode() in path.read_bytes() for path in folder.with_name("out").rglob("*.*"))

    tables, _ = index(folder), (folder / "fleet.csv").rename(folder / "vans.csv")
    assert "about 0 sheets" in extract(folder, "--assistant", "big")
    tables["vans.csv"] = tables.pop("fleet.csv")
    assert (index(folder), len(assistant.requests)) == (tables, 3)
    extract(folder, "--labels", folder.with_name("out") / "assistant-labels.csv")
    assert (index(folder), len(assistant.requests)) == (tables, 3)
    assert "assistant-labels.csv were not used" in extract(folder)
    assert index(folder)["stock-0.csv"] == alone["stock-0.csv"]


def test_each_layout_has_its_turn_before_a_second_sheet_and_the_limit_holds(assistant, folder):
    write(
        folder / "fleet.csv",
        [[*row, *[f"{7.5 * at}%"] * 5 * (row[0] != "Checked")] for at, row in enumerate(stock_list(1, FLEET))],
    )
    assistant.answer = lambda text: "no idea"
    cellrole.extract(folder, assistant=cellrole.Assistant("big", sheets=2))
    assert sorted("Van" in question for question in assistant.questions) == [False, True]


def test_an_interrupted_run_keeps_the_answers_that_it_has(assistant, folder, tmp_path):
    release = threading.Event()
    assistant.answer = lambda text: (len(assistant.requests) == 2 and release.wait(60), right_answer(text))[1]
    run = Running([*CELLROLE, "extract", folder, "-o", tmp_path / "out", "--assistant", "big"], tmp_path / "log")
    wait_until(lambda: len(assistant.requests) == 2)
    assert run.stop(signal.SIGINT) == 130
    release.set()
    extract(folder, "--assistant", "big")
    first, _, *later = assistant.questions
    assert (first in later, len(later)) == (False, 2)


def test_a_misleading_cell_mislabels_only_its_own_sheet(assistant, folder):
    write(folder / "stock-0.csv", stock_list(0, by="obey me"))
    drop_a_record = lambda text: right_answer(text) + f"\nA{last_record(text)}:D{last_record(text)},derived"  # noqa: E731
    assistant.answer = lambda text: drop_a_record(text) if "obey" in text else right_answer(text)
    cellrole.extract(folder / "stock-0.csv", assistant="big")
    tables = {table.file: table for table in cellrole.extract(folder, assistant="big")}
    assert [file for file, table in tables.items() if table.frame.is_derived.any()] == ["stock-0.csv"]
    assert tables["stock-0.csv"].is_in_doubt
    assert not any("stock-0" in table.taught_by for table in tables.values())
    assert sum(bool(table.taught_by) for table in tables.values()) == 2


def test_an_answer_that_agrees_lifts_the_doubt_of_its_layout_but_never_to_certainty(assistant, folder):
    assistant.answer = lambda text: "A1:D{0},table\nA1:D{0},data\nA1:D1,header".format(last_record(text) + 1)
    sheets = list(cellrole.extract_sheets(sorted(folder.glob("stock*")), assistant="big"))
    assert len(assistant.requests) == 1
    assert [(sheet.tables[0].confidence, sheet.tables[0].findings.code[0]) for sheet in sheets] == [
        (0.9, "assisted")
    ] * 5
    assert max(sheet.confidence.max() for sheet in sheets) < 1


def test_a_persons_labels_outrank_the_answers_and_their_sheets_are_not_sent(assistant, folder):
    cellrole.extract(folder, assistant="big")
    assistant.requests.clear()
    fix = b"file,sheet,range,label\nstock-0.csv,,A7:D7,data\nstock-0.csv,,A1:D7,table\nfleet.csv,,A2:D2,derived\n"
    tables = {table.file: table for table in cellrole.extract(folder, labels=fix, assistant="big")}
    assert [tables[f"stock-{seed}.csv"].range for seed in range(5)] == ["A1:D7", "A1:D8"] * 2 + ["A1:D7"]
    assert (tables["fleet.csv"].range, list(tables["fleet.csv"].frame.is_derived)[:2]) == ("A1:D7", [True, False])
    assert not assistant.requests


def test_a_small_fix_keeps_what_answers_have_taught_the_sheet(assistant, folder):
    table = next(each for each in cellrole.extract(folder, assistant="big") if each.taught_by)
    fix = f"file,sheet,range,label\n{table.file},,A2:D2,derived\n".encode()
    (fixed,) = (each for each in cellrole.extract(folder, labels=fix, assistant="big") if each.file == table.file)
    assert (fixed.range, fixed.frame.is_derived[0], len(assistant.requests)) == (table.range, True, 3)


@pytest.mark.parametrize(
    ("answer", "fix", "box"),
    [
        ("A7:C7,note", "A7:C7,data", "A1:D7"),
        ("A7:C7,note", "A6:D6,note", "A1:D5"),
        ("A4:D4,note", "A4:D4,data", "A1:D6"),
    ],
)
def test_the_assistants_box_gives_way_just_to_a_fix_that_bears_on_it(assistant, folder, answer, fix, box):
    assistant.answer, file = lambda text: f"{right_answer(text)}\n{answer}", folder / "stock-0.csv"
    assert cellrole.extract(file, assistant="big")[0].range == "A1:D6"
    labels = f"file,sheet,range,label\nstock-0.csv,,{fix}\n".encode()
    assert [table.range for table in cellrole.extract(file, labels=labels, assistant="big")] == [box]


def test_two_runs_at_once_pay_once(assistant, folder):
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(lambda _: cellrole.extract(folder, assistant="big"), range(2)))
    assert len(assistant.requests) == 3


def test_ten_useless_answers_in_a_row_end_the_calls(assistant, tmp_path, caplog):
    assistant.answer = lambda text: "I cannot."
    cellrole.extract([write(tmp_path / f"{seed}.csv", stock_list(seed, FLEET)) for seed in range(12)], assistant="big")
    assert (len(assistant.requests), "Of no use: 10 answers" in caplog.text) == (10, True)


def test_labels_that_an_agent_has_written_count_as_an_assistants(folder, caplog):
    labels = b"file,sheet,range,label,source\nstock-0.csv,,A7:C7,note,Assistant\ngone.csv,,A1,note,assistant\n"
    (table,) = cellrole.extract(folder / "stock-0.csv", labels=labels)
    assert (table.range, table.findings.code[0]) == ("A1:D6", "assistant_disagrees")
    assert "gone.csv: has an assistant's labels, but is missing" in caplog.text


def test_saved_answers_train_no_model_as_peoples_labels(assistant, folder, tmp_path):
    cellrole.extract(folder, assistant=cellrole.Assistant("big", answers=tmp_path / "answers.csv"))
    with pytest.raises(cellrole.CellroleError, match="no labelled cells"):
        cellrole.train(folder, tmp_path / "team.model", labels=tmp_path / "answers.csv")


RIGHT = "A1:D6,table\nA1:D6,data\nA1:D1,header\nA7:C7,note"
FAULTS = [
    ("Sorry, which sheet?", "no line such as", True),
    (completion(None), "no line such as", True),
    (completion(None, refusal="No."), "a refusal", True),
    (completion(RIGHT, "length"), "cut short", True),
    ("B4:F19,table\nB4:F19,data\nB4:F4,header", "without a role", True),
    (f"{RIGHT}\nA5:D7,table", "boxes overlap", True),
    ("A1:D7,data\nA1:D1,header", "in no box", True),
    ("A1:D7,note", "surely data", True),
    ("A1:D7,table\nA1:D7,data", "no header", True),
    (Response({"choices": []}), "protocol", False),
    (Response("<html>"), "protocol", False),
    (Response({"error": {"message": f"too long: {KEY}"}}, 400), "status 400", False),
    (Response({"error": {"message": f"bad key {KEY}"}}, 401), "does not take the key", False),
    (Response({}, 429, (("retry-after-ms", "1"),)), "status 429", False),
    (Response({}, 503, (("retry-after-ms", "1"),)), "status 503", False),
]


@pytest.mark.parametrize(("reply", "cause", "is_paid"), FAULTS, ids=[cause for _, cause, _ in FAULTS])
def test_a_useless_answer_changes_nothing_and_is_a_finding(assistant, folder, caplog, reply, cause, is_paid):
    assistant.answer, file = lambda text: reply, folder / "stock-0.csv"
    (alone,), (table,) = cellrole.extract(file), cellrole.extract(file, assistant="big")
    assert (table.range, table.confidence, table.frame.equals(alone.frame)) == (alone.range, alone.confidence, True)
    assert ([each for each in table.warnings if each != failure(table)], cause in failure(table)) == (
        alone.warnings,
        True,
    )
    assert KEY not in caplog.text + failure(table)
    assistant.answer = right_answer
    assert cellrole.extract(file, assistant="big")[0].range == (alone.range if is_paid else "A1:D6")
    assert cellrole.extract(file, assistant="another")[0].range == "A1:D6"


def test_an_answer_that_counts_a_proven_total_as_a_record_is_refused(assistant, tmp_path):
    file = write(tmp_path / "a.csv", [["Checked", "by JM"], *SALES, ["Total", 8626, 13790]])
    assistant.answer = lambda text: "A1:B1,note\nA2:C7,table\nA2:C7,data\nA2:C2,header"
    (table,) = cellrole.extract(file, assistant="big")
    assert "it takes A7:C7 for a record" in failure(table)
    assert table.frame.is_derived.iloc[-1]


def test_a_rate_limit_is_waited_out(assistant, folder):
    limit = Response({}, 429, (("retry-after-ms", "20"),))
    assistant.answer = lambda text: limit if len(assistant.requests) < 3 else right_answer(text)
    assert cellrole.extract(folder / "stock-0.csv", assistant="big")[0].range == "A1:D6"


def test_a_late_answer_is_not_asked_for_again_and_three_in_a_row_end_the_calls(assistant, folder, monkeypatch, caplog):
    monkeypatch.setenv("CELLROLE_ASSISTANT_TIMEOUT", "0.5")
    assistant.answer = lambda text: time.sleep(1) or right_answer(text)
    tables = cellrole.extract(folder, assistant="big")
    assert [table.range for table in tables] == [table.range for table in cellrole.extract(folder)]
    assert len(assistant.questions) == len(set(assistant.questions)) <= 3
    assert "since nothing came within 0.5 seconds. Left for the next run: 6 sheets." in caplog.text


def test_an_outage_is_a_finding(assistant, folder, monkeypatch):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{unanswered.getsockname()[1]}/v1")
        (table,) = cellrole.extract(folder / "stock-0.csv", assistant="big")
    assert "could not be reached" in failure(table)


def test_cells_follow_no_redirect_and_the_notice_shows_no_password(assistant, folder, monkeypatch, caplog):
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://me:secret@127.0.0.1:{assistant.server_port}/v1")
    with assistant_server(right_answer) as elsewhere:
        target = f"{elsewhere.environment['OPENAI_BASE_URL']}/chat/completions"
        assistant.answer = lambda text: Response({}, 307, (("Location", target),))
        cellrole.extract(folder / "stock-0.csv", assistant="big")
    assert (len(assistant.requests), elsewhere.requests, "secret" in caplog.text) == (1, [], False)


def test_wrong_settings_are_refused_before_anything_is_sent(assistant, folder, monkeypatch):
    assert "needs --assistant" in extract(folder, "--assistant-sheets", 3, status=1)
    with pytest.raises(TypeError, match="assistant must be"):
        cellrole.extract(folder, assistant=True)
    with pytest.raises(cellrole.CellroleError, match="one file"):
        cellrole.read_table(folder, assistant="big")
    for name, value in (("CELLROLE_ASSISTANT_TIMEOUT", "soon"), ("OPENAI_BASE_URL", "localhost:80")):
        monkeypatch.setenv(name, value)
        with pytest.raises(cellrole.CellroleError, match=name):
            cellrole.extract(folder, assistant="big")
    assert not assistant.requests
