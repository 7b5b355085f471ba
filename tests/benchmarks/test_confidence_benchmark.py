import pytest

from benchmarks import confidence
from benchmarks.confidence import Case, Scored
from cellrole_backend.learning import starter
from cellrole_backend.structure.clues import BoxClues, Clues, RowClues
from cellrole_backend.structure.confidence import Scorer, packaged_scorer
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.labels import LabelledRange
from cellrole_converters.ranges import Box
from cellrole_converters.samples import write_samples
from tests.sheets import sheet_of
from tests.structure.test_reading import SALES

CLUES = Clues(BoxClues(0, 0, 0, 0, False), RowClues(0, 0), RowClues(0, 0))


@pytest.mark.parametrize(
    ("change", "right_parts"), [({}, 3), ({"A5:C5": "data"}, 2), ({"A2:C2": "header"}, 1), ({"A1:C5": "data"}, 0)]
)
def test_a_table_is_right_up_to_its_first_wrong_part(change, right_parts):
    labels = {"A1:C5": "table", "A1:C1": "header", "A2:C4": "data", "A5:C5": "derived"} | change
    ranges = [LabelledRange(Box.from_a1(a1), label) for a1, label in labels.items()]
    (case,) = confidence.cases_of(starter.load_starter(), LabelledSheet("a.csv", "", sheet_of(SALES), ranges))
    assert case.right_parts == right_parts


def test_no_table_is_scored_by_a_scorer_that_saw_its_fold():
    sheets = [(0, [Case(CLUES, 3)] * 98), (1, [Case(CLUES, 0)] * 97 + [Case(CLUES, 3)])]
    (_, right), (_, wrong) = confidence.scored_by_fold({"corpus": sheets})["corpus"]
    assert (right[0].confidence, wrong[0].confidence) == (0, 0.97)


def test_figures_of_calibration():
    tables = [Scored(0.9, True, True), Scored(0.9, True, False), Scored(0.1, True, False), Scored(0.1, False, False)]
    found = confidence.figures([tables])
    assert [found[name] for name in ("sure", "sure_exact_box", "sure_right")] == [0.5, 1, 0.5]
    assert found["calibration_error"] == pytest.approx((0.4 + 0.1) / 2)


def test_the_command_writes_a_scorer_like_the_packaged_one_and_a_curve(tmp_path):
    (corpus := tmp_path / "corpus").mkdir()
    write_samples(corpus, 8, seed=5)
    for fold in (0, 1):
        (tmp_path / f"without-{fold}.model").write_bytes(starter.STARTER_PATH.read_bytes())
    scorer, curve = tmp_path / "scorer.json", tmp_path / "curve.png"
    confidence.main(list(map(str, [corpus, "--models", tmp_path, "--generated", 8, "-o", scorer, "--plot", curve])))
    written, packaged = (each.weights for each in (Scorer.load(scorer), packaged_scorer()))
    assert {part: list(each) for part, each in written.items()} == {part: list(each) for part, each in packaged.items()}
    assert curve.read_bytes().startswith(b"\x89PNG")
