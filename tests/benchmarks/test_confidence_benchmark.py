import pytest

from benchmarks import confidence
from benchmarks.accuracy import examine
from benchmarks.scoring import Scored
from cellrole_backend.experiments.starter.scoring import confidence_cases
from cellrole_backend.experiments.starter.training_data import truth_of
from cellrole_backend.learning import starter
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.labels import LabelledRange, Labels
from cellrole_converters.ranges import Box
from cellrole_converters.samples import write_samples
from tests.sheets import sheet_of
from tests.structure.test_reading import SALES


@pytest.mark.parametrize(
    ("change", "right_parts"), [({}, 3), ({"A5:C5": "data"}, 2), ({"A2:C2": "header"}, 1), ({"A1:C5": "data"}, 0)]
)
def test_a_table_is_right_up_to_its_first_wrong_part(change, right_parts):
    labels = {"A1:C5": "table", "A1:C1": "header", "A2:C4": "data", "A5:C5": "derived"} | change
    ranges = [LabelledRange(Box.from_a1(a1), label) for a1, label in labels.items()]
    model, labelled = starter.load_starter(), LabelledSheet("a.csv", "", sheet_of(SALES), Labels.of(ranges))
    cases = [bool(case.is_right[0]) for _, case in confidence_cases(model, truth_of(labelled, has_boxes=True), 1)]
    assert cases == [*[True] * right_parts, False][:3]
    assert [table[1:] for table in examine(model, labelled).tables] == [(right_parts > 0, right_parts == 3)]


def test_figures_of_calibration():
    tables = [Scored(0.9, True, True), Scored(0.9, True, False), Scored(0.1, True, False), Scored(0.1, False, False)]
    found = confidence.figures([tables])
    assert [found[name] for name in ("sure", "sure_exact_box", "sure_right")] == [0.5, 1, 0.5]
    assert found["calibration_error"] == pytest.approx((0.4 + 0.1) / 2)


def test_the_command_draws_a_curve(tmp_path):
    (corpus := tmp_path / "corpus").mkdir()
    write_samples(corpus, 8, seed=5)
    for fold in (0, 1):
        (tmp_path / f"without-{fold}.model").write_bytes(starter.STARTER_PATH.read_bytes())
    curve = tmp_path / "curve.png"
    confidence.main(list(map(str, [corpus, "--models", tmp_path, "--plot", curve])))
    assert curve.read_bytes().startswith(b"\x89PNG")
