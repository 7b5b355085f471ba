import pytest

from cellrole_backend.experiments.paper.plan import COMMITTEE
from cellrole_backend.experiments.paper.results import Results
from cellrole_backend.experiments.paper.runs import Signals, Step
from cellrole_backend.experiments.paper.stops import find_stop, slope
from cellrole_backend.experiments.paper.tables import stops_by_seed, table2
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.stopping import Observation

SETTINGS = Settings.of("paper", max_uncertainty=0.05, min_accuracy=0.95, max_deviation=0.02, accuracy_floor=0.9)
BASELINE = Step(sheets=52, cells=5200, accuracy=0.95, macro3=0.9)


def curve_of(percents_right, uncertainties):
    """Two sheets to start, at a test accuracy of .70, which each query raises by .02."""
    signals = [
        Signals(Observation((0, 100, 0), (0, right, 0)), uncertainty, None, None)
        for right, uncertainty in zip(percents_right, uncertainties, strict=True)
    ]
    return [Step(2 + at, 100 * (2 + at), 0.7 + 0.02 * at, 0.5, one) for at, one in enumerate([None, *signals])]


# Selected accuracy holds at queries 6 and 11. Deviation holds at 10, where 96 92 92 92 92 give 1.6, and at 11.
CURVE = curve_of([50, 60, 70, 80, 70, 96, 92, 92, 92, 92, 95], [0.4] * 7 + [0.05] + [0.4] * 3)


@pytest.mark.parametrize(
    ("end", "queries", "expected"),
    [(0.79, 671, 4.471e-3), (0.8719, 70, 1.599e-1), (0.8688, 43, 2.530e-1), (0.75, 4, -0.25)],
)
def test_slope_is_points_gained_a_query(end, queries, expected):
    assert slope(0.76, end, queries) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    ("rule", "queries"),
    [
        ("accuracy", 6),
        ("uncertainty", 8),
        ("deviation", 10),
        ("accuracy and deviation", 11),
        ("uncertainty or deviation", 8),
    ],
)
def test_a_rule_stops_at_the_first_query_that_meets_it(rule, queries):
    assert find_stop(CURVE, BASELINE, rule, SETTINGS) == (queries, CURVE[queries])


def test_an_unmet_rule_ends_with_the_pool_but_a_curve_cut_short_tells_nothing():
    rule = "uncertainty and accuracy"
    assert find_stop(CURVE, BASELINE, rule, SETTINGS) is None
    small = BASELINE._replace(sheets=13)
    assert find_stop(CURVE, small, rule, SETTINGS) == (11, small)
    assert find_stop(CURVE, BASELINE, "none", SETTINGS) == (50, BASELINE)


def test_table2_averages_the_seeds_that_ended():
    other = curve_of([50] * 9 + [100], [0.4] * 10)
    table = table2(stops_by_seed(Results({COMMITTEE: [CURVE, other]}, [BASELINE] * 2, {}), SETTINGS)).set_index("rule")
    figures = table[["seeds_ended", "gain_points", "queries", "slope"]]
    assert figures.loc["none"].tolist() == pytest.approx([2, 25, 50, 0.5])
    assert figures.loc["accuracy"].tolist() == pytest.approx([2, 16, 8, 2])
    assert figures.loc["deviation"].tolist() == pytest.approx([1, 20, 10, 2])
    assert figures.loc["uncertainty and accuracy"].isna().tolist() == [False, True, True, True]
    assert len(table) == 1 + 3 + 4 + 4  # none, each alone, and each two or three joined by either word
