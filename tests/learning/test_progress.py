"""The queue teaches, then checks, and says "done" only when the goal should be reached."""

import numpy as np
import pytest

from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.forecast import Forecast, Outlook
from cellrole_backend.learning.progress import FEWEST_AUDITS, Progress
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.starter import load_starter
from cellrole_backend.learning.stopping import Observation, Picked, TableCounts
from cellrole_converters.roles import DEFAULT_ROLES


def seen(is_right, chance=None, picked=Picked.TO_TEACH):
    return Observation((1, 1, 1), (1, 1, 1), TableCounts(1, 1, int(is_right)), chance, picked)


def progress(observations, chances, **settings):
    outlooks = {key: Outlook(chance, (chance,)) for key, chance in enumerate(chances)}
    labelled = len(observations)
    return Progress(Settings.of(**settings), labelled, labelled + len(chances), observations, outlooks)


@pytest.fixture
def cycle(labelled):
    found = Cycle(DEFAULT_ROLES, Settings())
    for key, (sheet, _) in enumerate(labelled[:10]):
        found.add(key, found.digest(sheet))
    return found


def test_the_signal_is_not_the_end_while_many_sheets_should_be_wrong():
    found = progress([seen(True)] * 13, [0.99] * 57 + [0.01] * 30, audit_every=0)
    assert (found.verdict.stop, found.is_checking, found.is_done) == (True, True, False)
    assert 26 <= found.left <= 28
    assert f"come first. About {found.left} left to check until 95% of the sheets are right." in found.banner
    assert progress([seen(True)] * 13, [0.99] * 57 + [0.01] * 30, audit_every=0, goal=0.6).banner.startswith("Done")


def test_checks_do_not_withdraw_the_signal_although_they_are_wrong():
    assert progress([seen(True)] * 13 + [seen(False, picked=Picked.TO_CHECK)] * 20, [0.5]).verdict.stop


def test_done_waits_for_audits_and_wrong_ones_put_it_off(cycle):
    sure = [0.98] * 100
    assert progress([], sure).left == FEWEST_AUDITS
    assert progress([], sure).next_sheets(cycle, 3, range(10), ())[0].picked is Picked.AT_RANDOM
    assert progress([seen(True, 0.98, Picked.AT_RANDOM)] * FEWEST_AUDITS, sure).is_done
    assert progress([seen(False, 0.98, Picked.AT_RANDOM)] * FEWEST_AUDITS, sure).left > 50


def test_nothing_is_done_before_the_model_has_read_the_pool_and_all_is_once_it_is_labelled():
    assert Progress(Settings(), 0, 10, [], {}).left is None
    assert Progress(Settings(), 10, 10, [], {}).banner == "Done. 10 of 10 sheets labelled."


def test_checking_takes_the_likeliest_wrong_first_and_one_of_many_copies_before_a_lone_sheet(cycle, labelled):
    chances = [0.9, 0.9, 0.2, 0.9, 0.9, 0.5, 0.9, 0.9, 0.9, 0.9]
    picks = progress([], chances, strategy="checking").next_sheets(cycle, 2, range(10), ())
    assert [(pick.key, pick.picked) for pick in picks] == [(2, Picked.TO_CHECK), (5, Picked.TO_CHECK)]
    for key in range(10, 15):
        cycle.add(key, cycle.digest(labelled[5][0]))
    picks = progress([], chances + [0.5] * 5, strategy="checking").next_sheets(cycle, 2, range(15), ())
    assert [pick.key for pick in picks] == [5, 2]
    picks = progress([], chances + [0.6] * 5, strategy="checking").next_sheets(cycle, 2, range(15), ())
    assert [pick.key for pick in picks] == [2, 5]  # copies that are probably right lend no weight


def test_with_a_starter_teaching_goes_by_risk_and_the_highest_entropy_doubles_it(labelled):
    cycle = Cycle(DEFAULT_ROLES, Settings(), load_starter())
    for key, (sheet, _) in enumerate(labelled[:10]):
        cycle.add(key, cycle.digest(sheet))
    dullest, *_, richest = sorted(range(10), key=lambda key: cycle.score(key).entropy)

    def first(risk_of_the_richest, **settings):
        chances = [{dullest: 0.4, richest: 1 - risk_of_the_richest}.get(key, 0.99) for key in range(10)]
        return progress([], chances, **settings).next_sheets(cycle, 1, range(10), ())[0].key

    assert (first(0.5), first(0.25), first(0.5, strategy="checking")) == (richest, dullest, dullest)


def test_with_no_starter_teaching_ignores_the_risks(cycle):
    picks = progress([], [0.99] * 9 + [0.01]).next_sheets(cycle, 8, range(10), ())
    assert [pick.key for pick in picks] == [each.key for each in cycle.rank(8)]


def test_the_paper_has_no_goal_and_stops_at_its_signal():
    found = progress([seen(False)] * 5, [0.1] * 50, preset="paper")
    assert (found.left, found.is_checking, found.is_done) == (None, False, True)
    assert found.banner.startswith("Enough labelled, you can stop. Pre-labels were 100% right")


@pytest.mark.parametrize("shift", [-1, 0, 1])
def test_checked_sheets_correct_claims_that_are_too_high_or_too_low(shift):
    random = np.random.default_rng(3)
    odds = random.normal(1, 1.5, 2300)
    claims, are_right = 1 / (1 + np.exp(-odds)), random.random(len(odds)) < 1 / (1 + np.exp(-odds - shift))
    checked = [seen(is_right, claim) for claim, is_right in zip(claims[:300], are_right, strict=False)]
    forecast = Forecast.of([Outlook(claim, (claim, claim)) for claim in claims[300:1300]], checked, 2000, 0)
    assert forecast.low < are_right[300:].mean() < forecast.high < forecast.low + 0.12
    assert (forecast.tables, forecast.to_fix) == (4000, 2000)
    assert forecast.right_tables == pytest.approx(4000 * forecast.share_right, abs=1)
