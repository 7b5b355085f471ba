from dataclasses import replace

import numpy as np
import openpyxl
import pytest

from benchmarks import accuracy, checking, folds, observations, scoring, tables, teaching, templates, totals, values
from cellrole_backend.learning import starter
from cellrole_backend.learning.settings import Settings
from cellrole_converters.corpus import LabelledSheet, load_corpus
from cellrole_converters.identity import sheet_hash
from cellrole_converters.labels import LabelledRange, Labels, read_labels
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DATA, DERIVED, HEADER, TABLE
from cellrole_converters.samples import write_samples
from tests.harness.reading import rows_of
from tests.sheets import sheet_of
from tests.templates.test_carrying import report


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """The packaged starter stands for every fold but the last."""
    folder = tmp_path_factory.mktemp("models")
    for fold in range(4):
        (folder / f"without-{fold}.model").write_bytes(starter.STARTER_PATH.read_bytes())
    return ["--models", str(folder)]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated", numbered=False)
    write_samples(folder, 10, seed=5)
    return folder


def printed(output):
    lines = (line.split(":") for line in output.splitlines())
    pairs = {name: (pair.split("=") for pair in figures.split()) for name, figures in lines}
    return {name: {key: float(value) for key, value in each} for name, each in pairs.items()}


def test_figures_for_roles_and_boxes():
    sheet = sheet_of([["Town", "Units"], ["Oslo", 1], ["Sum", 1], ["stray"]])
    ranges = {"A1:B1": "header", "A2:B2": "data", "A3:B3": "derived", "A4": "other", "A1:F3": TABLE}
    labelled = LabelledSheet(
        "a.csv", "", sheet, Labels.of(LabelledRange(Box.from_a1(a1), role) for a1, role in ranges.items())
    )
    right = [HEADER, HEADER, DATA, DATA, DERIVED, DERIVED, DATA]
    wrong = [HEADER, DATA, DATA, DATA, DATA, DATA, DATA]
    compared = [scoring.compare_roles(labelled, np.array(roles, np.int8)) for roles in (right, wrong)]
    assert scoring.role_figures(compared) == pytest.approx(
        {
            "macro": (6 / 7 + 8 / 11 + 2 / 3) / 3,
            "macro3": (6 / 7 + 16 / 17) / 2,
            "flawless3": 1 / 2,
            "sheet_macro": (1 + (2 / 3 + 4 / 7 + 0) / 3) / 2,
        }
    )
    boxes = [scoring.compare_boxes(labelled, list(map(Box.from_a1, found))) for found in (["A1:B3"], ["A1:B2", "A3"])]
    assert scoring.box_figures(boxes) == {"table_exact": 2 / 5}


def test_a_model_that_saw_a_sheet_is_refused(corpus, capsys):
    sheets = load_corpus(corpus)
    model = replace(starter.load_starter(), trained_on=frozenset([sheet_hash(sheets[3].sheet)]))
    scored = [each for _, _, each in folds.held_out(sheets, dict.fromkeys(range(5), model))]
    assert scored == sheets[:3] + sheets[4:]
    assert f"was trained on {sheets[3].file}" in capsys.readouterr().err


def test_accuracy_reports_the_folds_apart_and_writes_predictions(corpus, models, tmp_path, capsys):
    accuracy.main([str(corpus), *models, "-o", str(tmp_path)])
    output, errors = capsys.readouterr()
    figures = printed(output)
    assert [figures[f"generated, {part}"]["sheets"] for part in ("all", "tuning folds", "other folds")] == [8, 4, 4]
    assert figures["generated, all"]["macro3"] > 0.9
    assert errors == "Fold 4 has no model, so its 2 sheets are passed over.\n"
    predictions = read_labels(tmp_path / "generated.csv")
    assert [TABLE in {label for _, label in ranges} for ranges in predictions.values()] == [True] * 8


@pytest.mark.parametrize(("preset", "no_starter"), [("default", False), ("default", True), ("paper", True)])
def test_a_trained_model_has_only_the_other_folds_and_its_own_starters_structure(corpus, preset, no_starter):
    sheets, packaged = load_corpus(corpus), starter.load_starter()
    own = replace(packaged.structure, centre=packaged.structure.centre + 1)
    starters = {0: replace(packaged, structure=own, trained_on=frozenset())}
    (model,) = accuracy.trained([sheets], starters, Settings.of(preset), no_starter).values()
    assert len(list(folds.held_out(sheets, {0: model}))) == 2
    assert len(model.trained_on) == 8
    assert model.structure.centre is own.centre
    assert model.scorer is packaged.scorer


def test_teaching_scores_the_rest_of_a_collection(corpus, capsys):
    teaching.main([str(corpus), "--starter", str(starter.STARTER_PATH), "--sheets", "2", "--draws", "1"])
    figures = printed(capsys.readouterr().out)
    assert list(figures) == ["0 labelled, the other 10", "2 labelled, the other 8"]
    assert all(0.7 < each["confidence"] < 1 and each["table_right"] > 0.7 for each in figures.values())


def test_true_roles_give_boxes_and_lose_no_cell(corpus, models, capsys):
    tables.main([str(corpus), *models])
    figures = printed(capsys.readouterr().out)["generated, all"]
    assert figures["table_exact"] > 0.7
    assert figures["cells"] > figures["lost_with_true_roles"] == figures["lost_with_own_roles"] == 0


def test_a_familys_first_file_teaches_its_siblings_and_no_other_sheet(corpus, models, tmp_path, capsys):
    lines = ["file,sheet,range,label"]
    for number in (1, 2, 3):
        last, name = 4 + number, f"sales-0{number}.csv"
        (tmp_path / name).write_text("".join(",".join(map(str, row)) + "\n" for row in report(2 + number)))
        ranges = "A1,title", "A2:D2,header", f"A3:D{last},data", f"A{last + 1}:D{last + 1},note", f"A2:D{last},table"
        lines += (f"{name},,{each}" for each in ranges)
    (tmp_path / "labels.csv").write_text("\n".join(lines))
    templates.main([str(tmp_path), "--unrelated", str(corpus), *models])
    output = capsys.readouterr().out
    figures = printed("\n".join(line for line in output.splitlines() if line.startswith("siblings")))
    assert [figures[f"siblings, {way}, all"]["table_exact"] for way in ("alone", "taught")] == [0, 1]
    assert "Of 8 unrelated, the labels reach 0 and change 0." in output


def test_totals_are_held_against_the_marked_sums(tmp_path, models, capsys):
    (tmp_path / "files").mkdir()
    for name in "abc":
        rows = f"Town,Units,Returns\nOslo,120,14\nRome,235,31\nPisa {name},310,27\nTotal,665,72\n"
        (tmp_path / "files" / f"{name}.csv").write_text(rows)
    labels = "".join(f"{name}.csv,,A5:C5,derived\n" for name in "abc")
    (tmp_path / "labels.csv").write_text(f"file,sheet,range,label\n{labels}")
    # The total is right in a, false in b, which also has a row that is missed, and counts neither way in c.
    marked = "a.csv,B5,sum,B2 B3 B4\na.csv,C2,sum,B2\nb.csv,B4,sum,B2 B3\nc.csv,B5,average,B2 B3 B4\n"
    (tmp_path / "totals.csv").write_text(f"file,cell,operator,parts\n{marked}")
    totals.main([str(tmp_path), "--labels", str(tmp_path), *models])
    figures = printed(capsys.readouterr().out)[f"{tmp_path.name}, all"]
    assert [figures[name] for name in ("row_f1", "precision", "recall")] == [0.667, 0.5, 0.5]
    assert figures["false_rows"] == figures["false_but_labelled_derived"] == 1


@pytest.mark.parametrize(
    ("value", "stored", "shown", "is_right"),
    [
        (1.5, 1.504, "1.50", True),
        (-0.12, -0.1234, "(12%)", True),
        (1.23e10, 12_345_678_901, "1.23E+10", True),
        (0, 0.003, "0.00", True),
        (1.5, 1.54, "1.54", False),
        (1234, 1.234, "1.234", False),
        (12, -12, "(12)", False),
        (12, 12_000, "12", False),
        (0, 0.3, "0.3", False),
    ],
)
def test_a_number_is_right_to_the_digits_shown(value, stored, shown, is_right):
    assert values.is_number_as_shown(value, stored, shown) == is_right


def test_values_are_held_against_those_stored(tmp_path, models, capsys):
    workbook = openpyxl.Workbook()
    page = workbook.active
    page.append(["Town", "Opened", "Price", "Sales", "Returns"])
    for at, town in enumerate(("Oslo", "Rome", "Pisa", "Bonn")):
        page.append([town, 45_310 + at, 1.234 + at, 12_000 * (at + 2), 7 * at])
        for cell, code in zip(page[at + 2][1:], ("yyyy-mm-dd", "0.00", "0,", '0;-0;"-"'), strict=True):
            cell.number_format = code
    (tmp_path / "files").mkdir()
    workbook.save(tmp_path / "files" / "a.xlsx")
    (tmp_path / "observations.csv").write_text("file,cell\na.xlsx,C2\na.xlsx,C1\n")
    values.main([str(tmp_path), *models, "--wrong", str(tmp_path / "wrong.csv")])
    figures = printed(capsys.readouterr().out.replace(tmp_path.name, ""))
    counts = [{key: count for key, count in figures[f" as {way}, all"].items() if count} for way in ("workbook", "CSV")]
    assert counts == [
        {"sheets": 1, "values": 16, "right": 16},
        {"sheets": 1, "values": 16, "right": 11, "gap_said": 1, "wrong_silent": 4},  # thousands, and a dash for 0
    ]
    assert [row["cell"] for row in rows_of(tmp_path / "wrong.csv")] == ["D2", "D3", "D4", "D5"]
    assert figures[" observations, all"] == {"sheets": 1, "cells": 2, "in_records": 0.5, "with_value": 0.5}


def test_an_observation_is_right_with_exactly_the_words_of_its_labels(tmp_path, models, capsys):
    (tmp_path / "files").mkdir()
    (tmp_path / "files" / "a.csv").write_text("Town,Exports,Imports\nOslo,12,34\nNew York,56,78\n")
    truth = ["B2,exports | oslo", "C2,oslo | imports1", "B3,york | exports", "C3,usa | new york | imports"]
    (tmp_path / "observations.csv").write_text("file,cell,labels\n" + "".join(f"a.csv,{row}\n" for row in truth))
    observations.main([str(tmp_path), *models])
    figures = printed(capsys.readouterr().out)[f"{tmp_path.name}, all"]
    assert figures == {"sheets": 1, "observation_f1": 0.5, "flawless": 0}


def test_checking_counts_the_sheets_until_the_goal_and_until_done(corpus):
    sheets = load_corpus(corpus)[:6]
    boxless = [replace(each, labels=Labels(no_table=True)) for each in sheets]  # so that every pre-label is wrong
    run = checking.run(boxless, starter.load_starter(), Settings(goal=1, strategy="random"))
    assert (run.sheets, run.to_done, run.right_when_done) == (6, 6, 1)
    figures = checking.figures([checking.Run(100, 30, 40, 0.97, 1), checking.Run(50, 30, 20, 0.91, 0.5)], 0.95)
    assert figures == pytest.approx(
        {
            "sheets": 150,
            "runs": 2,
            "checked_to_goal": 0.4,
            "checked_to_done": 0.4,
            "right_when_done": 0.94,
            "near_the_goal": 1,
            "interval_held": 0.75,
        }
    )
