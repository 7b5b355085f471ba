from dataclasses import replace

import numpy as np
import pytest

from cellrole_backend.experiments.paper.plan import Recipe
from cellrole_backend.experiments.paper.runs import learning_curve, passive_baseline, top_cells
from cellrole_backend.learning.classes import DATA_CLASS, METADATA_CLASS
from cellrole_backend.learning.cycle import CellScores, Cycle


def test_top_cells_are_the_highest_scores():
    assert top_cells(np.array([0.2, 0.9, 0.0, 0.5]), 2, np.random.default_rng(0)).tolist() == [1, 3]


def test_tied_cells_are_drawn_by_lot():
    scores = np.array([0.5, 0.5, 0.9, 0.5, 0.1])
    batches = {tuple(top_cells(scores, 2, np.random.default_rng(seed))) for seed in range(20)}
    assert batches == {(2, 0), (2, 1), (2, 3)}


def test_sheet_batches_go_from_the_start_set_to_the_passive_baseline(trial):
    curve = learning_curve(trial, Recipe(start_share=0.5), queries=99)
    assert [step.sheets for step in curve] == [2, 3, 4]
    assert curve[-1]._replace(signals=None) == passive_baseline(trial) == (4, 9 + 11 + 13 + 15, 1.0, 1.0, None)
    assert curve[0].signals is None  # the start set is no query
    assert sum(curve[1].signals.observation.cells) == curve[1].cells - curve[0].cells


def test_steps_are_marked_on_the_test_cells(trial):
    # Of a title, two headers and four data cells, all guessed right, call the last data cell metadata.
    classes = trial.test_cells.classes.copy()
    assert classes[-1] == DATA_CLASS
    classes[-1] = METADATA_CLASS
    step = passive_baseline(replace(trial, test_cells=trial.test_cells._replace(classes=classes)))
    assert step.accuracy == pytest.approx(6 / 7)
    assert step.macro3 == pytest.approx((1 + 6 / 7 + 2 / 3) / 3)


def test_cell_batches_label_so_many_cells_until_none_is_left(trial):
    start, *steps = learning_curve(trial, Recipe(start_share=0.5, batch_cells=15), queries=99)
    assert [step.cells for step in steps] == [start.cells + 15, 48]
    assert steps[-1].sheets == 4


@pytest.mark.parametrize("strategy", ["entropy", "random"])
def test_a_cell_batch_teaches_the_cycle_its_best_cells_from_any_sheets(trial, monkeypatch, strategy):
    title = trial.pool_cells.koci[0]

    def titles_first(cycle, digests):
        scores = (np.concatenate([digest.table for digest in digests]) == title).all(axis=1).astype(float)
        return CellScores(scores, scores, scores.astype(np.intp))

    taught, teach = [], Cycle.teach
    monkeypatch.setattr(Cycle, "score_cells", titles_first)
    monkeypatch.setattr(Cycle, "teach", lambda cycle, key, lesson: (taught.append(lesson), teach(cycle, key, lesson)))
    learning_curve(trial, Recipe(strategy, batch_cells=3), queries=1)
    roles = np.concatenate([lesson.roles for lesson in taught[1:]]).tolist()
    assert len(roles) == 3
    assert (roles == [METADATA_CLASS] * 3) == (strategy == "entropy")
