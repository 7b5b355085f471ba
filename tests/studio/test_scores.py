from hypothesis import given
from hypothesis import strategies as st

from cellrole_backend.studio.api.scores import RANKS, UNRANKED, latest_round, score_for

rounds, places = st.integers(1, 5_000_000), st.integers(0, RANKS - 1)


@given(rounds, places)
def test_a_score_tells_its_round(number, place):
    assert latest_round([None, UNRANKED, score_for(number, place)]) == number


@given(rounds, places)
def test_a_later_round_and_a_better_place_are_handed_out_first(number, place):
    assert 0 < score_for(number + 1, RANKS - 1) < score_for(number, place) < score_for(number, place + 1) <= UNRANKED


def test_no_scores_mean_no_round_yet():
    assert latest_round([]) == latest_round([None, UNRANKED]) == 0
