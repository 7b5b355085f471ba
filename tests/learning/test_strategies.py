from math import log

import numpy as np
from pytest import approx

from cellrole_backend.learning import strategies

PROBABILITIES = np.array([[0.5, 0.3, 0.2], [0.0, 1.0, 0.0]])


def test_equation_1_least_confident():
    assert strategies.least_confident(PROBABILITIES) == approx([0.5, 0])


def test_equation_2_ranks_the_smallest_margin_first():
    assert strategies.margin(PROBABILITIES) == approx([1 - 0.2, 0])


def test_equation_3_entropy():
    assert strategies.entropy(PROBABILITIES) == approx([-0.5 * log(0.5) - 0.3 * log(0.3) - 0.2 * log(0.2), 0])


def test_equation_4_vote_entropy():
    votes = np.array([[0, 0, 0, 1, 2], [1, 1, 1, 1, 1]]).T
    assert strategies.vote_entropy(votes) == approx([-0.6 * log(0.6) - 2 * 0.2 * log(0.2), 0])


def test_equation_8_is_the_mean_over_the_cells_that_the_sample_stands_for():
    means = strategies.plain_mean(np.array([0.9, 0.1, 0.4]), np.array([1.0, 3, 1]), np.array([0, 0, 2]), 3)
    assert means == approx([(0.9 + 3 * 0.1) / 4, 0, 0.4])


def test_the_balanced_mean_keeps_data_cells_from_drowning_a_header():
    scores, weights = np.array([1.0, 0.0]), np.array([4.0, 400.0])
    found = strategies.balanced_mean(scores, weights, np.array([0, 0]), 1, roles=np.array([0, 1]))
    assert found == approx([2 / (2 + 20 + 5)])
