import pytest

from cellrole_backend.experiments.paper.plan import COMMITTEE, Recipe, ReproductionPlan
from cellrole_backend.learning.settings import Settings
from cellrole_converters.errors import CellroleError


@pytest.mark.parametrize(
    ("share", "pool", "sheets"), [(0.01, 677, 6), (0.05, 677, 33), (0.1, 677, 67), (0.01, 40, 1), (0.29, 100, 29)]
)
def test_the_start_set_is_a_share_of_the_pool(share, pool, sheets):
    assert Recipe(start_share=share).start_sheets(pool) == sheets


def test_a_curve_that_parts_share_is_run_once():
    recipes = ReproductionPlan().recipes
    assert len(recipes) == 5 + 2 + 3  # strategies, further start sizes, cell batches
    assert recipes[0] == COMMITTEE
    assert ReproductionPlan(["table1"]).recipes == []


@pytest.mark.parametrize(
    ("kind", "given", "word"),
    [
        (Recipe, {"strategy": "best"}, "strategy"),
        (Recipe, {"start_share": 5}, "start_share"),
        (Recipe, {"batch_cells": 0}, "batch_cells"),
        (ReproductionPlan, {"parts": ["figure1"]}, "figure2"),
        (ReproductionPlan, {"queries": 0}, "queries"),
        (ReproductionPlan, {"settings": Settings.of("default")}, "preset"),
    ],
)
def test_a_wrong_choice_is_named(kind, given, word):
    with pytest.raises(CellroleError, match=word):
        kind(**given)
