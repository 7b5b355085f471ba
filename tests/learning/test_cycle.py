from dataclasses import replace

import numpy as np
import pytest

from cellrole_backend.learning import cycle as cycle_module
from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.samples import Digest
from cellrole_backend.learning.settings import PRESETS, STRATEGIES, Settings
from cellrole_backend.learning.starter import load_starter
from cellrole_converters.errors import CellroleError
from cellrole_converters.roles import DATA, DEFAULT_ROLES, HEADER, UNLABELLED, RoleSet
from tests.sheets import sheet_of


def cycle_on(labelled, taught=(), preset="default", starter=None, role_set=DEFAULT_ROLES, **settings):
    cycle = Cycle(role_set, Settings.of(preset, **{"start_sheets": 0} | settings), starter)
    for key, (sheet, _) in enumerate(labelled):
        cycle.add(key, Digest.from_bytes(cycle.digest(sheet).to_bytes()))
    for key in taught:
        cycle.teach(key, cycle.lesson(*labelled[key]))
    cycle.retrain()
    return cycle


def keys(ranking):
    return [key for key, _ in ranking]


@pytest.mark.parametrize(("preset", "strategy"), [*(("default", name) for name in STRATEGIES), ("paper", "committee")])
def test_every_strategy_ranks_the_untaught_sheets(labelled, preset, strategy):
    cycle = cycle_on(labelled[:10], (0, 1), preset, strategy=strategy)
    ranking = cycle.rank(99, exclude={2})
    assert sorted(keys(ranking)) == list(range(3, 10))
    assert 0 <= cycle.uncertainty <= 1
    best = max(score for _, score in ranking)
    assert 0 < best < np.log(7)
    assert strategy == "random" or cycle.rank(1)[0].entropy >= best - 1e-6


def test_a_sheet_scores_the_same_alone_as_in_a_ranking(labelled):
    cycle = cycle_on(labelled[:6], (0, 1))
    for key, entropy in cycle.rank(4):
        assert cycle.score(key) == (key, pytest.approx(entropy))


@pytest.mark.parametrize("preset", PRESETS)
def test_the_order_of_lessons_does_not_matter_and_forgetting_undoes_one(labelled, preset):
    first, second = cycle_on(labelled[:6], (0, 1, 2), preset), cycle_on(labelled[:6], (2, 3, 0, 1), preset)
    second.forget(3)
    second.retrain()
    assert first.rank(3) == second.rank(3)
    assert np.array_equal(first.model.predict(labelled[7][0]), second.model.predict(labelled[7][0]))


@pytest.mark.parametrize("preset", PRESETS)
def test_no_lessons_one_class_unlabelled_cells_and_empty_sheets(labelled, preset):
    sheet, roles = labelled[0]
    pool = [(sheet, np.where(roles == DATA, roles, UNLABELLED)), (sheet, roles * 0 - 1), (sheet_of([]), roles[:0])]
    cycle = cycle_on([*pool, labelled[1]], (1,), preset)
    assert HEADER in cycle.model.predict(sheet).roles
    cycle.teach(0, cycle.lesson(*pool[0]))
    cycle.retrain()
    assert set(cycle.model.predict(sheet).roles[roles == DATA]) == {DATA}
    cycle.remove(3)
    assert cycle.rank(5) == [(2, 0.0)]
    assert cycle.rank(5, exclude=[2]) == []


def test_the_start_set_takes_a_common_template_first_and_once(labelled):
    start = keys(cycle_on(labelled[:10], start_sheets=3).rank(2))
    passed_over = next(key for key in range(10) if key not in start)
    with_copies = keys(cycle_on(labelled[:10] + [labelled[passed_over]] * 20, start_sheets=3).rank(3))
    assert [key == passed_over or key >= 10 for key in with_copies] == [True, False, False]


def test_a_copy_of_a_labelled_sheet_waits_for_all_others(labelled):
    assert keys(cycle_on([*labelled[:10], labelled[0]], (0, 1)).rank(99))[-1] == 10


def test_doubt_about_a_tables_sides_raises_a_sheets_score(labelled):
    starter = load_starter()
    unsure = replace(starter.structure, edge_weights=0 * starter.structure.edge_weights, edge_bias=np.zeros(8))
    models = starter, replace(starter, structure=unsure)
    usual, doubtful = (cycle_on(labelled[:1], starter=model).score(0).entropy for model in models)
    assert doubtful > usual + 0.05


def test_copies_of_one_template_do_not_fill_the_ranking(labelled):
    cycle = cycle_on(labelled[:10], (0, 1))
    best = cycle.rank(1)[0].key
    for key in range(100, 120):
        cycle.add(key, cycle.digest(labelled[best][0]))
    assert sum(key == best or key >= 100 for key in keys(cycle.rank(5))) == 1
    assert cycle.rank(1, exclude=[best])[0].key < 100


def test_a_shortlist_comes_round_to_the_best_sheet_and_keeps_it(labelled, monkeypatch):
    best = cycle_on(labelled, (0, 1)).rank(1)[0].key
    monkeypatch.setattr(cycle_module, "SHORTLIST", 6)
    cycle = cycle_on(labelled, (0, 1))
    tops = [cycle.rank(1)[0].key for _ in range(14)]
    assert tops[-4:] == [best] * 4


def test_a_few_sheets_overrule_the_starter_and_teach_it_a_new_role(labelled):
    role_set = RoleSet.parse("header,data,derived,group_header,title,note,other,stub=data")
    relabelled = []
    for sheet, roles in labelled:
        is_stub = (roles == DATA) & (np.diff(sheet.rows, prepend=-1) > 0)
        relabelled.append((sheet, np.where(is_stub, 7, roles).astype(np.int8)))
    model = cycle_on(relabelled[:5], range(5), starter=load_starter(), role_set=role_set).model
    found = np.concatenate([model.predict(sheet).roles for sheet, _ in relabelled[5:]])
    truth = np.concatenate([roles for _, roles in relabelled[5:]])
    assert (found[truth == 7] == 7).mean() > 0.8
    assert (found == truth).mean() > 0.9


@pytest.mark.parametrize("cut", [0, 10, 100, -1])
def test_a_damaged_digest_is_refused(labelled, cut):
    with pytest.raises(CellroleError):
        Digest.from_bytes(Cycle(DEFAULT_ROLES, Settings()).digest(labelled[0][0]).to_bytes()[:cut])
