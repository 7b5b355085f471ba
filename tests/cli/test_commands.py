import csv
import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from typer.main import get_command
from typer.testing import CliRunner

from cellrole_backend.cli.main import app
from cellrole_backend.learning.model import Model
from cellrole_converters.defusing import undefuse
from cellrole_converters.labels import read_labels
from cellrole_converters.roles import PAPER_ROLES
from cellrole_converters.samples import write_samples
from cellrole_converters.tasks.task import open_task
from tests.harness.processes import cellrole

AWKWARD = Path(__file__).parents[1] / "converters" / "readers" / "awkward"


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    write_samples(folder, 10, seed=3)
    return folder


def rows_in(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize("command", get_command(app).commands)
def test_every_command_has_help_with_an_example(command):
    assert f"cellrole {command}" in CliRunner().invoke(app, [command, "--help"]).output.partition("Example:")[2]


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], "numpy"), (["predict", AWKWARD / "clean.xlsx"], "sklearn scipy pandas openpyxl httpx rich")],
)
def test_quick_commands_load_no_heavy_library(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "cellrole_backend", *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in lines}
    assert "typer" in loaded
    assert not loaded & set(unwanted.split())


def test_predict_lists_each_cell_as_it_is_shown_and_names_what_it_cannot_read():
    done = cellrole("predict", AWKWARD, "--cells", status=1)
    expected = [row for row in rows_in((AWKWARD / "expected.txt").read_text("utf-8")) if row["cell"] != "refused"]
    found = rows_in(done.stdout)
    assert list(found[0]) == ["file", "sheet", "cell", "text", "label", "confidence"]
    assert sorted((row["file"], row["cell"], undefuse(row["text"])) for row in found) == sorted(
        tuple(row.values()) for row in expected
    )
    assert "password" in done.stderr.partition("password.xlsx: ")[2]


def test_predict_gives_ranges_and_tables(tmp_path):
    (tmp_path / "stock.csv").write_text("Stock in 2024\n\nItem,Count\nNails,40\nBolts,95\nNuts,12\n")
    assert cellrole("predict", tmp_path).stdout.splitlines() == [
        "file,sheet,range,label",
        "stock.csv,,A3:B6,table",
        "stock.csv,,A1,title",
        "stock.csv,,A3:B3,header",
        "stock.csv,,A4:B6,data",
    ]
    assert "is an input" in cellrole("predict", tmp_path, "-o", tmp_path / "stock.csv", status=1).stderr


def test_predict_keeps_text_from_being_run_and_its_labels_still_find_their_sheet(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.title = "@plan"
    for row in (["Item", "Count"], ["=1+1", -40], ["'=2+2", 95], ["a_x000D_=3+3", 12]):
        workbook.active.append(row)
    workbook.active["A2"].data_type = "s"
    workbook.save(file := tmp_path / "=stock.xlsx")
    cellrole("predict", file, "--cells", "-o", tmp_path / "cells.csv")
    rows = rows_in((tmp_path / "cells.csv").read_text("utf-8"))
    assert {(row["file"], row["sheet"]) for row in rows} == {("'=stock.xlsx", "'@plan")}
    assert [row["text"] for row in rows[2:]] == ["'=1+1", "-40", "''=2+2", "95", "a\n=3+3", "12"]
    cellrole("predict", file, "-o", tmp_path / "labels.csv")
    assert "\n'=stock.xlsx,'@plan," in (tmp_path / "labels.csv").read_text("utf-8")
    assert list(read_labels(tmp_path / "labels.csv")) == [("=stock.xlsx", "@plan")]


def test_convert_gives_one_task_for_a_file_given_twice_and_goes_on_after_a_bad_one(tmp_path):
    for name in ("a/clean.xlsx", "b/copy.xlsx", "b/password.xlsx", "b/one-column.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(AWKWARD / Path(name.replace("copy", "clean")).name, tmp_path / name)
    done = cellrole("convert", tmp_path, status=1)
    assert [open_task(task["data"]).file for task in json.loads(done.stdout)] == ["a/clean.xlsx", "b/one-column.csv"]
    assert "b/password.xlsx: " in done.stderr


def test_an_earlier_output_in_the_folder_is_not_taken_for_a_sheet(tmp_path):
    shutil.copy(AWKWARD / "clean.xlsx", tmp_path)
    cellrole("extract", tmp_path, "-o", tmp_path / "out")
    assert {row["file"] for row in rows_in(cellrole("predict", tmp_path).stdout)} == {"clean.xlsx"}
    assert len(json.loads(cellrole("convert", tmp_path / "out" / "tables").stdout)) == 1


@pytest.mark.parametrize("options", [["--no-starter"], ["--preset", "paper"]])
def test_a_trained_model_predicts(corpus, tmp_path, options):
    cellrole("train", corpus, "-o", tmp_path / "model", *options)
    model = Model.load(tmp_path / "model")
    assert (model.role_set == PAPER_ROLES) == ("paper" in options)
    assert len(model.trained_on) == 10
    rows = rows_in(cellrole("predict", AWKWARD / "clean.xlsx", "--cells", "--model", tmp_path / "model").stdout)
    assert {row["label"] for row in rows if row["cell"] in ("B5", "C6")} == {"data"}


def test_simulate_writes_curves(corpus, tmp_path):
    cellrole(
        "simulate", corpus, "--seeds", 1, "--sheets", 3, "--strategy", "margin", "--strategy", "passive", "-o", tmp_path
    )
    rows = rows_in((tmp_path / "curves.csv").read_text())
    assert [(row["strategy"], row["sheets"]) for row in rows] == [
        ("margin", "1"),
        ("margin", "2"),
        ("margin", "3"),
        ("passive", "8"),
    ]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["predict", "nowhere.xlsx"], "no such file"),
        (["predict", AWKWARD / "clean.xlsx", "--model", AWKWARD / "clean.xlsx"], "not a Cellrole model"),
        (["status"], "run `cellrole up`"),
        (["up"], "cellrole up --demo"),
        (["up", "--demo", "--stop-rule", "accuracy xor"], "stop_rule must join"),
        (["up", "--demo", "--database", "cells.db"], "postgresql://"),
    ],
)
def test_a_mistake_gets_one_line_of_advice(tmp_path, arguments, advice):
    (line,) = cellrole(*arguments, settings={"CELLROLE_HOME": str(tmp_path)}, status=1).stderr.splitlines()
    assert advice in line
