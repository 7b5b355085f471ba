"""Options belong to a project, and hold until they are changed."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cellrole_backend.studio.projects.connection import connect
from cellrole_backend.studio.projects.project import ensure_project, get_project, note_options
from cellrole_backend.studio.projects.recipe import Changes, Recipe
from cellrole_converters.errors import CellroleError
from tests.harness.processes import cellrole, wait_until
from tests.released.stored import RELEASED

CHOICES = {
    "preset": st.sampled_from(["default", "paper"]),
    "strategy": st.sampled_from(["committee", "margin"]),
    "start_sheets": st.sampled_from([3, 8, 20]),
    "audit_every": st.sampled_from([0, 10, 4]),
    "use_starter": st.just(False),
    "model_file": st.text(min_size=1),
}


def after(*runs):
    recipe = Recipe()
    for values, reset in runs:
        stored = json.loads(json.dumps(Changes.of(values, reset).applied_to(recipe).stored_form()))
        recipe = Recipe.read(stored)
    return recipe


def test_a_preset_moves_only_the_options_that_nobody_chose():
    chosen = {"start_sheets": 3, "averaging": "balanced"}, []  # one is the paper's own value, and one the default's
    paper = after(chosen, ({"preset": "paper"}, []))
    assert (paper.settings.averaging, paper.settings.min_accuracy, paper.settings.audit_every) == ("balanced", 0.95, 0)
    back = after(chosen, ({"preset": "paper"}, []), ({"preset": "default"}, []))
    assert (back.settings.start_sheets, back.settings.min_accuracy, back.settings.audit_every) == (3, 0.88, 10)
    assert back.flags == "--averaging balanced --start-sheets 3"


def test_options_are_reset_one_by_one_or_all_at_once():
    chosen = {"preset": "paper", "start_sheets": 9, "use_starter": False, "stop_rule": "accuracy or deviation"}, []
    assert after(chosen, ({"strategy": None}, [])).flags == (
        "--preset paper --start-sheets 9 --stop-rule 'accuracy or deviation' --no-starter"
    )
    assert after(chosen, ({}, ["start-sheets", "--stop-rule", "no-starter"])) == Recipe.of({"preset": "paper"})
    assert after(chosen, ({"audit_every": 2}, ["all"])).flags == "--audit-every 2"
    with pytest.raises(CellroleError, match="--reset takes one of preset, strategy"):
        Changes.of({}, ["roles"])


@given(st.fixed_dictionaries({}, optional=CHOICES))
def test_both_stored_forms_give_the_recipe_back(options):
    recipe = Recipe.of(options)
    assert Recipe.read(json.loads(json.dumps(recipe.stored_form()))) == recipe
    assert Recipe.read(json.loads(json.dumps(recipe.short_form())), all_given=True) == recipe


@pytest.mark.parametrize("damage", [{"stop_rule": 3}, {"audit_every": "x"}, {"model_file": []}, {"given": 1}])
def test_damaged_options_are_passed_over(damage):
    assert Recipe.read(Recipe().stored_form() | damage) is None


def test_each_project_keeps_its_options_without_its_connection_or_its_description(rig):
    def stored_with_model(project):
        (backend,) = rig.owner.request("GET", f"/api/ml?project={project}")
        return backend["extra_params"]

    model = RELEASED / "default.model"
    rig.serve("--strategy", "margin", "--min-accuracy", "0.99", "--model", model).wait_for("ready")
    own, new = (ensure_project(rig.studio, None, f"{name} {rig.project}", None) for name in ("Own", "New"))
    note_options(rig.studio, own, {"preset": "default", "strategy": "random"})
    for project, strategy in ((own, "random"), (new, "margin")):
        connect(rig.studio, project.id, rig.address)
        assert wait_until(lambda key=project.id: stored_with_model(key))["strategy"] == strategy

    (backend,) = rig.owner.request("GET", f"/api/ml?project={rig.project}")
    rig.owner.request("DELETE", f"/api/ml/{backend['id']}")
    status = json.loads(cellrole("status", "--json", "--home", rig.home.folder).stdout)
    assert status["options"].items() >= {"strategy": "margin", "min_accuracy": 0.99, "model_file": str(model)}.items()
    (problem,) = status["problems"]
    assert re.search("No model is connected.*start it again", problem)

    rig.stop()
    rig.owner.request("PATCH", f"/api/projects/{own.id}/", json={"description": "The team's words"})
    said = rig.serve("--no-starter", "--reset", "strategy").wait_for("ready").output
    assert "--reset them: --min-accuracy 0.99 --no-starter\n" in said
    assert f"Project {own.id} is served too, with its own options: --strategy random\n" in said
    assert get_project(rig.studio, own.id).description.endswith(
        'The team\'s words\nCellrole options: {"preset": "default", "strategy": "random"}'
    )
    rig.settled()
    assert rig.status().problems == []

    rig.stop()
    assert "--reset them: --min-accuracy 0.99\n" in rig.serve("--starter").wait_for("ready").output
