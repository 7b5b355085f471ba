from benchmarks.assistant.__main__ import careless, run
from cellrole_backend.learning.starter import load_starter
from cellrole_converters.corpus import load_corpus
from tests.assistant.stock import DOUBTED, right_answer, stock_list, write
from tests.harness.assistant import assistant_server


def test_the_curve_counts_right_tables_and_calls(tmp_path, monkeypatch):
    rows = [["file", "sheet", "range", "label"]]
    for seed in DOUBTED:
        last = len(stock_list(seed)) - 1
        ranges = [(f"A1:D{last}", "table"), (f"A2:D{last}", "data"), ("A1:D1", "header"), (f"A{last + 1}:D9", "note")]
        rows += [[write(tmp_path / f"{seed}.csv", stock_list(seed)).name, "", *each] for each in ranges]
    sheets = load_corpus(write(tmp_path / "labels.csv", rows).parent)
    for answer, asked, right in ((right_answer, 2, 5), (careless(sheets), 1, 0)):
        with assistant_server(answer) as server:
            for name, value in server.environment.items():
                monkeypatch.setenv(name, value)
            first, *_, last = run(tmp_path, load_starter(), sheets, "big")
        assert (first["found right"], last["asked"], last["found right"], last["true"]) == (0, asked, right, 5)
