import numpy as np
import pytest

from cellrole_backend.learning.stopping import Observation
from cellrole_backend.studio.oversight.estimate import estimate_accuracy, sheet_accuracy


def test_a_sheets_accuracy_weighs_its_classes_alike():
    assert sheet_accuracy(Observation(cells=(4, 1000, 0), right=(1, 1000, 0))) == pytest.approx((0.25 + 1) / 2)


def test_flawless_random_sheets_still_leave_room_for_doubt():
    estimate = estimate_accuracy([1.0] * 3, worst_seen=0.5)
    # The extra sheet's weight follows Beta(1, 3), whose 97.5% point is 1 - 0.025^(1/3).
    assert estimate.low == pytest.approx(1 - 0.5 * (1 - 0.025 ** (1 / 3)), abs=0.02)
    assert (estimate.accuracy, estimate.high) == (0.99, pytest.approx(1))
    assert estimate_accuracy([1.0] * 3, worst_seen=1).low < 0.8


@pytest.mark.parametrize("drawn", [3, 20])
def test_the_interval_covers_a_skewed_pool(drawn):
    random = np.random.default_rng(5)
    pool = np.where(random.random(2000) < 0.7, 1, random.uniform(0.4, 1, 2000))
    estimates = [estimate_accuracy([*random.choice(pool, drawn)], random.choice(pool, 30).min()) for _ in range(200)]
    assert np.mean([each.low <= pool.mean() <= each.high for each in estimates]) >= 0.95
    assert np.mean([each.high - each.low for each in estimates]) < 0.85 / drawn**0.5
