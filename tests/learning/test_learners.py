"""The contract of `Learner`, which every preset must keep, and then what each does in its own way."""

import numpy as np
import pytest

from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.learner import Shortlist
from cellrole_backend.learning.samples import Digest
from cellrole_backend.learning.settings import PRESETS, Settings
from cellrole_backend.learning.training import learner_for
from cellrole_converters.features.koci import KOCI_NAMES
from cellrole_converters.identity import sheet_hash
from cellrole_converters.roles import DATA, DEFAULT_ROLES, HEADER, UNLABELLED
from cellrole_converters.tasks import task as task_module
from cellrole_converters.tasks.task import make_task, open_task
from tests.sheets import sheet_of


def learner_of(preset):
    return learner_for(DEFAULT_ROLES, Settings.of(preset), None)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_learner_keeps_the_contract(preset, labelled):
    learner, (sheet, roles) = learner_of(preset), labelled[0]

    digests = [learner.digest(each) for each, _ in labelled[:5]]
    assert all(0 < len(digest.table) == len(digest.weights) for digest in digests)
    assert Digest.from_bytes(digests[0].to_bytes()).to_bytes() == learner.digest(sheet).to_bytes()
    assert learner.digest(sheet_of([])).table.shape == (0, digests[0].table.shape[1])

    lesson = learner.lesson(sheet, roles)
    assert len(lesson.table) == len(lesson.roles) == len(lesson.weights)
    assert {HEADER, DATA} <= set(lesson.roles) <= set(roles)
    assert not len(learner.lesson(sheet, np.full_like(roles, UNLABELLED)).roles)

    untrained, trained = learner.fit([]), learner.fit([lesson])
    table = digests[1].table
    for committee in (untrained, trained):
        probabilities, votes, table_votes = committee.consider(table, voting=True)
        assert probabilities.shape == (len(table), len(DEFAULT_ROLES))
        assert probabilities.sum(axis=1) == pytest.approx(1, abs=1e-5)
        assert {each.shape[1] for each in (votes, *table_votes)} == {len(table)}
    assert len(votes) == 5
    assert (untrained.model.trained_on, trained.model.trained_on) == (set(), {sheet_hash(sheet)})
    assert trained.model.preset == preset
    assert (trained.model.predict(sheet).roles == roles).mean() > 0.9

    shortlist = Shortlist([10, 11, 12, 13], digests[1:], np.array([0.2, 0.1, 0.9, 0.3]), [], seed=0)
    for choose in (learner.choose_first, learner.choose_next):
        assert sorted(choose(shortlist, 9)) == [0, 1, 2, 3]
        assert choose(shortlist, 2) == choose(shortlist, 9)[:2]
    assert learner.choose_next(shortlist, 1) == [2]
    assert learner.sheet_uncertainty(np.full(3, 0.25)) == 0.25


@pytest.mark.parametrize(("preset", "uncertainty"), [("paper", 0.1), ("default", 0.3)])
def test_a_sheets_uncertainty_is_its_smallest_in_the_paper_and_its_mean_by_default(preset, uncertainty):
    assert learner_of(preset).sheet_uncertainty(np.array([0.5, 0.1, 0.3])) == pytest.approx(uncertainty)


def test_the_paper_preset_knows_the_cells_of_an_excerpt_by_their_rows_in_the_original(monkeypatch):
    monkeypatch.setattr(task_module, "MAX_WHOLE_CELLS", 100)
    monkeypatch.setattr(task_module, "_SAMPLED_CELLS", 100)
    original = sheet_of([["Shop", "Sales"], *([f"Shop {row}", row] for row in range(600))])
    task = open_task(make_task(original, "long.csv", "0")["data"])
    last_row, row = task.sheet.rows[-1], KOCI_NAMES.index("row")
    assert last_row < 600
    cycle, roles = Cycle(DEFAULT_ROLES, Settings.of("paper")), np.full(len(task.sheet), HEADER, np.int8)
    assert cycle.lesson(task.sheet, roles).table[:, row].max() == last_row
    assert cycle.lesson(task.sheet, roles, stored_features=task.paper_features).table[:, row].max() == 600
    assert cycle.digest(task.sheet, stored_features=task.paper_features).table[:, row].max() > last_row


def test_the_default_preset_does_not_unpack_stored_features(labelled):
    cycle, (sheet, roles) = Cycle(DEFAULT_ROLES, Settings()), labelled[0]
    assert cycle.digest(sheet, stored_features=pytest.fail).to_bytes() == cycle.digest(sheet).to_bytes()
    assert cycle.lesson(sheet, roles, stored_features=pytest.fail).order == cycle.lesson(sheet, roles).order
