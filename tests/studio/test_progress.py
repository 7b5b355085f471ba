"""The stop signal and the forecast speak of the pool as it is now."""

from datetime import UTC, datetime, timedelta

import pytest

from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.stopping import Observation, TableCounts
from cellrole_backend.studio.annotations.trials import Outcome, Trial, Trials
from cellrole_backend.studio.api.records import Stamp
from cellrole_backend.studio.sheets.sampling import in_random_order
from cellrole_converters.roles import DEFAULT_NAMES, DEFAULT_ROLES, RoleSet

GOOD, POOR = (Observation((10, 100, 2), (10, 100, 2), TableCounts(1, 1, right)) for right in (1, 0))
WITH_UNIT = RoleSet.parse(",".join([*DEFAULT_NAMES, "unit=header"]))


class Project:
    def __init__(self):
        self.now, self.stamps, self.outcomes, self.role_set = datetime(2026, 1, 1, tzinfo=UTC), [], [], DEFAULT_ROLES

    def add(self, count):
        self.now += timedelta(minutes=1)
        ids = range(len(self.stamps), len(self.stamps) + count)
        self.stamps += [Stamp(id=task, created_at=self.now, updated_at=self.now) for task in ids]

    def label(self, tasks, observation=GOOD, is_counted=True, missing_roles=(), **shares):
        for task in tasks:
            self.now += timedelta(minutes=1)
            among = len(self.stamps) if is_counted else None
            trial = Trial(self.now, task, observation, shares, among, frozenset(missing_roles))
            self.outcomes.append(Outcome(task, True, trial, {}))

    @property
    def trials(self):
        return Trials.of(self.outcomes, self.stamps)

    @property
    def verdict(self):
        return self.trials.progress(Settings(), self.role_set, {}, None).verdict


@pytest.fixture(params=[True, False], ids=["by count", "by time"])
def stopped(request):
    project = Project()
    project.add(100)
    project.label(range(20), is_counted=request.param)
    assert project.verdict.stop
    return project


def test_a_few_added_sheets_keep_the_signal_until_they_mount_up(stopped):
    stopped.add(5)
    assert stopped.verdict.stop
    stopped.add(5)
    assert (stopped.verdict.stop, stopped.trials.current) == (False, [])


def test_after_an_addition_only_the_added_sheets_bring_the_signal_back(stopped):
    stopped.add(129)
    stopped.label(range(20, 40))
    assert stopped.verdict[:2] == (False, "Checked so far: 0 of 129 added sheets.")
    assert stopped.trials.wants_a_new_sheet(Settings())
    stopped.label(range(100, 105), POOR)
    assert not stopped.trials.wants_a_new_sheet(Settings())
    stopped.label(range(40, 60))
    assert stopped.verdict[:2] == (False, "Pre-labels were only 0% right on the sheets that were added.")
    assert stopped.trials.wants_a_new_sheet(Settings())
    stopped.label(range(105, 115))
    assert stopped.verdict.stop


def test_a_second_addition_does_not_hide_the_first(stopped):
    stopped.add(129)
    stopped.label([100])
    stopped.add(40)
    assert stopped.verdict.reason == "Checked so far: 1 of 169 added sheets."
    stopped.label(range(101, 105))
    assert stopped.verdict.reason == "Checked so far: 0 of 40 added sheets."


def test_a_restore_changes_no_verdict():
    project = Project()
    project.add(100)
    project.label(range(20))
    for added, stop in ((0, True), (50, False)):
        project.add(added)
        for stamp in project.stamps:
            stamp.created_at = project.now + timedelta(days=1, seconds=stamp.id)
        assert project.verdict.stop == stop


def test_a_new_role_holds_the_signal_back_until_it_is_learned():
    project = Project()
    project.add(100)
    project.role_set = WITH_UNIT
    project.label(range(20), missing_roles=["unit"])
    assert project.verdict[:2] == (False, "Sheets or roles were added, so the pre-labels must be checked again.")
    project.label(range(20, 40), unit=0.0)
    assert project.verdict[:2] == (False, 'The role "unit" was only 0% right on the last sheets that had it.')
    project.label(range(40, 42), unit=1.0)
    assert project.verdict.stop


def test_the_random_order_does_not_depend_on_which_other_sheets_there_are(stopped):
    first = in_random_order(stopped.stamps)
    assert first != sorted(first)
    assert in_random_order(stamp for stamp in stopped.stamps[::-1] if stamp.id != first[0]) == first[1:]
