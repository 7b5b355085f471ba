import openpyxl
import pandas as pd
import pytest
import typer
from typer.testing import CliRunner

from cellrole_backend.cli.reproduce import reproduce as command
from cellrole_backend.experiments.paper import reproduction
from cellrole_backend.experiments.paper.plan import ReproductionPlan
from cellrole_backend.experiments.paper.reproduction import reproduce
from cellrole_converters.errors import CellroleError

SMALL = ReproductionPlan(["table2"], seeds=1, queries=1)


def invoke(*arguments):
    app = typer.Typer(rich_markup_mode=None)
    app.command()(command)
    return CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)


@pytest.fixture(scope="module")
def deco(tmp_path_factory):
    """Ten workbooks that hold their own labels, as DECO's do."""
    folder = tmp_path_factory.mktemp("deco")
    for number in range(10):
        workbook = openpyxl.Workbook()
        for row in [[f"Report {number}"], ["Item", "Price"], *([f"item {row}", row] for row in range(4))]:
            workbook.active.append(row)
        labels = workbook.create_sheet("Range_Annotations_Data")
        labels.sheet_state = "hidden"
        labels.append(["Sheet.Name", "Annotation.Label", "Annotation.Range"])
        for label, box in {"Table": "A2:B6", "MetaTitle": "A1", "Header": "A2:B2", "Data": "A3:B6"}.items():
            labels.append(["Sheet", label, box])
        workbook.save(folder / f"{number}.xlsx")
    return folder


def test_one_command_makes_every_table_and_figure(deco, tmp_path):
    result = invoke(deco, "-o", tmp_path, "--seeds", 1, "--queries", 1, "--search-iterations", 1, "--jobs", 1)
    assert "Wrote 13 files" in result.output

    def read(name):
        return pd.read_csv(tmp_path / f"{name}.csv")

    assert read("splits").to_numpy().tolist() == [[0, "pool", 8, 16, 64, 8], [0, "test", 2, 4, 16, 2]]
    table1 = read("table1").set_index("classifier")
    assert list(table1.index) == ["decision_tree", "naive_bayes", "random_forest", "svm", "mlp"]
    assert (table1["f1_weighted"] > 0.9).all()
    assert read("table2").set_index("rule").loc["none", "queries"] == 7
    legends = {
        "figure2": {"1%", "5%", "10%"},
        "figure3": {"sheet", "50 cells", "150 cells", "250 cells"},
        "figure4": {"random", "least confident", "margin", "entropy", "committee"},
        "figure5": {"committee"},
    }
    for figure, curves in legends.items():
        assert set(read(figure)["curve"]) == curves | {"passive"}
        assert (tmp_path / f"{figure}.png").read_bytes().startswith(b"\x89PNG")
    cells = read("figure3").query("queries == 1").set_index("curve")["cells"].to_dict()
    assert cells == {"sheet": 22, "50 cells": 61, "150 cells": 88, "250 cells": 88}


def test_the_command_takes_thresholds_but_no_other_learner(monkeypatch):
    plans = []
    monkeypatch.setattr(reproduction, "reproduce", lambda corpora, plan, *rest: plans.append(plan) or [])
    invoke("corpus", "-o", "out", "--part", "table2", "--min-accuracy", 0.5)
    assert (plans[0].parts, plans[0].settings.min_accuracy) == (["table2"], 0.5)
    for option in ("--preset", "--averaging", "--start-sheets", "--stop-rule"):
        assert "No such option" in invoke("corpus", "-o", "out", option, "1").output


def test_two_cores_give_what_one_gives(deco, tmp_path):
    plan, seen = ReproductionPlan(["figure5"], seeds=2, queries=1), []
    reproduce([deco], plan, tmp_path / "one", jobs=1)
    reproduce([deco], plan, tmp_path / "two", jobs=2, progress=lambda *pair: seen.append(pair))
    assert (tmp_path / "one/figure5.csv").read_text() == (tmp_path / "two/figure5.csv").read_text()
    assert seen == [(done, 4) for done in range(5)]


def test_an_interrupted_run_leaves_nothing(deco, tmp_path, monkeypatch):
    def interrupt(by_seed):
        raise KeyboardInterrupt

    monkeypatch.setattr(reproduction.tables, "table2", interrupt)
    with pytest.raises(KeyboardInterrupt):
        reproduce([deco], SMALL, tmp_path / "out", jobs=1)
    assert not list(tmp_path.iterdir())


def test_other_parts_do_not_replace_an_earlier_run(deco, tmp_path):
    reproduce([deco], SMALL, tmp_path, jobs=1)
    with pytest.raises(CellroleError, match="another folder"):
        reproduce([deco], ReproductionPlan(["figure2"]), tmp_path)
    assert (tmp_path / "table2.csv").exists()
