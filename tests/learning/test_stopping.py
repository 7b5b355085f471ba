import numpy as np
import pytest

from cellrole_backend.learning.classes import prepared_cells
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.stopping import Observation, TableCounts, criteria_met, decide, observe, percent
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DATA, DEFAULT_ROLES, DERIVED, HEADER, NOTE, OTHER, TITLE, UNLABELLED
from tests.sheets import sheet_of

CELLS = (10, 1000, 2)
GOOD, POOR = Observation(CELLS, CELLS, TableCounts(2, 2, 2)), Observation(CELLS, (7, 1000, 1), TableCounts(2, 2, 1))
REJECTED = Observation((0, 0, 2), (0, 0, 2), TableCounts(true=0, found=1))


def signals(observations, settings=None, pool=50, uncertainty=None):
    ends = range(len(observations) + 1)
    return [decide(observations[:end], uncertainty, settings or Settings(), pool).stop for end in ends]


def test_equation_5():
    met = ["uncertainty" in criteria_met([], doubt, Settings(max_uncertainty=0.1)) for doubt in (0.1, 0.11, None)]
    assert met == [True, False, False]


def test_equation_6():
    met = ["accuracy" in criteria_met(seen, None, Settings(min_accuracy=0.9)) for seen in ([0.1, 0.9], [1, 0.89], [])]
    assert met == [True, False, False]


def test_equation_7():
    def is_met(accuracies, threshold, floor):
        return "deviation" in criteria_met(accuracies, None, Settings(max_deviation=threshold, accuracy_floor=floor))

    accuracies = [0.0, 0.8, 0.9, 0.9, 1.0, 0.9]  # the last five deviate by sqrt(0.02 / 5) = 0.0632
    assert is_met(accuracies, 0.0633, floor=0.9)
    assert not is_met(accuracies, 0.0632, floor=0.9)
    assert not is_met(accuracies, 0.0633, floor=0.91)
    assert not is_met([1, 1, 1, 1], 1, floor=0)


def test_an_observation_counts_exact_roles_by_class():
    truth = np.array([HEADER, DATA, DERIVED, TITLE, NOTE, OTHER, UNLABELLED], np.int8)
    prelabels = np.array([HEADER, DATA, DATA, NOTE, UNLABELLED, OTHER, UNLABELLED], np.int8)
    assert observe(sheet_of([[1] * 7]), DEFAULT_ROLES, prelabels, [], truth, [])[:2] == ((1, 2, 2), (1, 1, 0))


@pytest.mark.parametrize(
    ("roles", "boxes", "counts"),
    [
        ([HEADER, DATA, DERIVED, NOTE], ["A1:A3"], (1, 1, 1)),
        ([HEADER, DATA, DERIVED, OTHER], ["A1:C3"], (1, 1, 1)),
        ([HEADER, DATA, DERIVED, NOTE], ["A1:A2", "A3"], (2, 1, 0)),
        ([HEADER, DATA, DATA, NOTE], ["A1:A3"], (1, 1, 0)),
        ([OTHER, OTHER, OTHER, NOTE], [], (0, 1, 0)),
        ([HEADER, DATA, DERIVED, TITLE], [], (1, 1, 1)),
        ([HEADER, NOTE, DERIVED, NOTE], [], (1, 1, 0)),
        ([HEADER, DATA, DERIVED, DATA], [], (2, 1, 1)),
    ],
)
def test_an_observation_counts_the_tables_whose_box_header_and_totals_were_right(roles, boxes, counts):
    shown = np.array([HEADER, DATA, DERIVED, NOTE], np.int8), [Box.from_a1("A1:A3")]
    final = np.array(roles, np.int8), [*map(Box.from_a1, boxes)]
    assert observe(sheet_of([[1]] * 4), DEFAULT_ROLES, *shown, *final).tables == counts


def test_the_paper_keeps_100_data_cells_and_no_other():
    roles = np.array([HEADER, OTHER, UNLABELLED, NOTE, *[DATA] * 300], np.int8)
    assert roles[prepared_cells(roles, DEFAULT_ROLES)].tolist() == [HEADER, NOTE, *[DATA] * 100]


def test_each_presets_accuracy_by_hand():
    assert decide([GOOD, POOR], None, Settings.of("paper"), 50).accuracy == pytest.approx((7 + 100 + 1) / 112)
    assert decide([GOOD, POOR], None, Settings(), 50).accuracy == 0.5


@pytest.mark.parametrize("pool", [50, 200, 20_000])
def test_good_sheets_bring_the_signal_whatever_the_pools_size_but_a_handful_does_not(pool):
    assert signals([GOOD] * 70, pool=pool).index(True) == 13
    assert signals([GOOD] * 70, Settings(start_sheets=0), pool).index(True) == 10


def test_only_what_is_wholly_right_is_shown_as_100_percent():
    assert [percent(share) for share in (0.874, 0.995, 0.99999, 1)] == ["87%", "99%", "99%", "100%"]


@pytest.mark.parametrize("observation", [POOR, REJECTED])
def test_wrong_tables_never_bring_it_however_many_cells_are_right(observation):
    assert not any(signals([observation] * 40))


def test_one_bad_sheet_keeps_the_signal_and_six_rejected_ones_withdraw_it():
    assert all(signals([*[GOOD] * 15, REJECTED, *[GOOD] * 12])[15:])
    assert signals([*[GOOD] * 15, *[REJECTED] * 6])[15:] == [True] * 4 + [False] * 3


def test_criteria_combine():
    either, both = (Settings(stop_rule=f"uncertainty {word} accuracy") for word in ("or", "and"))
    assert decide([POOR] * 20, 0.0, either, 50).stop
    assert not decide([POOR] * 20, 0.0, both, 50).stop
    assert not decide([GOOD] * 20, 0.5, both, 50).stop
    assert decide([GOOD] * 20, 0.0, both, 50).stop


@pytest.mark.parametrize(
    ("observations", "pool", "words"),
    [
        ([], 50, "at least 13 sheets"),
        ([GOOD] * 3, 50, "10 more"),
        ([POOR] * 20, 50, "right on 0 of the last 10 sheets, and the model is still learning"),
        ([GOOD] * 20, 50, "right on 10 of the last 10 sheets, and that has stopped changing"),
    ],
)
def test_the_reason_is_plain(observations, pool, words):
    assert words in decide(observations, None, Settings(), pool).reason
