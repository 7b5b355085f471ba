import csv
from itertools import islice

import numpy as np
import pytest

from cellrole_backend.experiments import simulation
from cellrole_backend.experiments.annotator import SampleCache, annotate
from cellrole_backend.experiments.scores import Example, macro_f1, table_right
from cellrole_backend.experiments.simulation import SimulationPlan, example_of, learning_curves, simulate, split
from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.starter import load_starter
from cellrole_backend.learning.training import train_classifier
from cellrole_backend.structure.reading import read_structure
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.errors import CellroleError
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DATA, DEFAULT_ROLES, DERIVED
from cellrole_converters.samples import generate_samples
from tests.converters.tables.drawing import draw

CORPUS = [
    LabelledSheet(one.file, str(at // 2), one.sheet, one.labels) for at, one in enumerate(generate_samples(40, 3))
]
EXAMPLES = [example_of(one, DEFAULT_ROLES) for one in CORPUS]


def test_macro_f1_by_hand():
    truth, guesses = np.array([[0, 0, 1, 1, 2, 3], [0, 1, 1, 1, 3, 0]], np.int8)
    assert macro_f1(truth, guesses) == pytest.approx((2 / 3 + 4 / 5 + 0) / 3)


def test_the_exam_marks_the_model_that_annotators_meet():
    model = load_starter()
    for example in EXAMPLES:
        (roles, boxes), seen = example.read(model), read_structure(model, example.sheet)
        assert (roles.tolist(), boxes) == (seen.roles.tolist(), seen.boxes)


def test_a_table_is_right_with_exactly_its_box_its_header_and_its_totals():
    sheet, roles = draw("H Town|May\nOslo|12\nRome|31\nS Sum|43")
    example, (box, short) = (
        Example(sheet, roles, DEFAULT_ROLES, [Box.from_a1("A1:D9")]),
        map(Box.from_a1, ("A1:B4", "A1:B3")),
    )
    without_total = np.where(roles == DERIVED, DATA, roles)
    readings = [(roles, [box]), (roles, [short]), (without_total, [box]), (roles, [])]
    assert [example.count_right_tables(*each) for each in readings] == [1, 0, 0, 0]
    assert table_right([example] * 4, readings) == 2 / 7


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_curves_are_written(preset, tmp_path, monkeypatch):
    monkeypatch.setattr(simulation, "load_corpus", lambda _: CORPUS[:12])
    steps = []
    simulate(
        [tmp_path],
        [],
        SimulationPlan(Settings.of(preset), seeds=1, sheets=2),
        tmp_path,
        lambda *step: steps.append(step),
    )
    rows = list(csv.DictReader((tmp_path / "curves.csv").read_text().splitlines()))
    assert [(row["strategy"], row["sheets"]) for row in rows] == [
        *[(strategy, sheets) for strategy in ("committee", "random") for sheets in "12"],
        ("passive", "8"),
    ]
    assert float(rows[-1]["macro3"]) > 0.7
    assert steps == [(done, 5) for done in range(1, 6)]
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")


def test_a_file_is_never_on_both_sides():
    file_of = {one.sheet: one.sha256 for one in CORPUS}
    splits = [*split(CORPUS, [], DEFAULT_ROLES), *split(CORPUS, CORPUS[:3], DEFAULT_ROLES)]
    assert len(splits) == 6
    for pool, test in splits:
        assert not {file_of[one.sheet] for one in pool} & {file_of[one.sheet] for one in test}


def test_a_starter_that_saw_a_test_sheet_is_refused():
    starter = train_classifier([(EXAMPLES[0].sheet, EXAMPLES[0].roles)], DEFAULT_ROLES, Settings(), None)
    with pytest.raises(CellroleError, match="trained on some of the test sheets"):
        learning_curves(CORPUS[2:], CORPUS[:2], SimulationPlan(Settings(), starter=starter))


def test_four_annotators_label_each_sheet_once():
    submits = annotate(Cycle(DEFAULT_ROLES, Settings(start_sheets=2)), EXAMPLES[:7], SampleCache(), annotators=4)
    assert sorted(EXAMPLES.index(submit.example) for submit in submits) == list(range(7))


def test_the_signal_comes_on_generated_sheets_with_the_starter():
    submits = islice(annotate(Cycle(DEFAULT_ROLES, Settings(), load_starter()), EXAMPLES, SampleCache()), 22)
    assert next(sheets for sheets, submit in enumerate(submits, 1) if submit.progress.verdict.stop) >= 13
