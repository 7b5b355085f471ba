"""How the pre-labels did on a project's labelled sheets, as a function of its tasks and annotations alone."""

import heapq
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import fmean
from typing import NamedTuple, Self

import numpy as np

from cellrole_backend.learning.forecast import Outlook
from cellrole_backend.learning.progress import Progress
from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.stopping import Observation, Picked, observe, percent, selected_accuracies
from cellrole_backend.studio.annotations.assisted import answer_in
from cellrole_backend.studio.annotations.labelling import Labelling
from cellrole_backend.studio.api.records import AnnotationOrigin, Stamp
from cellrole_backend.studio.sheets.holders import is_set_aside
from cellrole_converters.roles import DEFAULT_NAMES, PAPER_ROLES, UNLABELLED, RoleSet
from cellrole_converters.tasks.regions import in_place
from cellrole_converters.wording import counted

PICKED = "picked"  # a key of a task's data
RANKED_AMONG, RANKED_WITH = "ranked_among", "ranked_with"  # keys of a task's meta: how many sheets, and which roles
ACTIVE_FOR = timedelta(minutes=15)

_STANDARD_ROLES = {*DEFAULT_NAMES, *PAPER_ROLES.names}
_NEW_SHARE = 0.1  # of the unlabelled sheets; a trial from before more than that were added says too little of them
_NEW_SHEET_TRIALS = 5
_NEW_ROLE_TRIALS = 3
_LEARNED = 0.65  # of a new role's cells, so that two of its last three sheets will do


class Trial(NamedTuple):
    """How the pre-labels did on a sheet, before it was taught."""

    at: datetime
    task: int
    observation: Observation
    role_shares: dict[str, float]  # of each role's cells that were right
    ranked_among: int | None  # unknown for a sheet that was not handed out by rank
    missing_roles: frozenset[str]  # those that were added since

    @classmethod
    def of(cls, labelling: Labelling) -> Self | None:
        """Compare the first annotation with the pre-labels in it. Give None if it has none to compare."""
        record, vote, role_set = labelling.record, labelling.trial, labelling.role_set
        if vote is None:
            return None
        shown, labels = vote.marking.shown, vote.labels
        guessed, roles = labelling.roles_of(shown), labelling.roles_of(labels)
        if not len(present := np.unique(roles[roles != UNLABELLED])) and not labels.no_table:
            return None
        observation = observe(in_place(labelling.task), role_set, guessed, shown.boxes, roles, labels.boxes)
        picked = next((each for each in Picked if each == record.data.get(PICKED)), Picked.TO_TEACH)
        if picked is Picked.TO_TEACH and (answer := answer_in(record.meta)) and answer.labels:
            picked = Picked.TO_CHECK  # an assistant's pre-labels say nothing of how far the model has come
        among, names = record.meta.get(RANKED_AMONG), record.meta.get(RANKED_WITH)
        return cls(
            at=vote.annotation.created_at,
            task=record.id,
            observation=observation._replace(chance=vote.history[0].marking.chance, picked=picked),
            role_shares={role_set.names[role]: float((guessed[roles == role] == role).mean()) for role in present},
            ranked_among=among if isinstance(among, int) else None,
            missing_roles=frozenset(name for name in role_set.names if isinstance(names, list) and name not in names),
        )


@dataclass(frozen=True)
class Outcome:
    """What an annotated task adds to the project's progress."""

    task: int
    teaches: bool
    trial: Trial | None
    activity: dict[str, datetime]  # when each annotator last submitted or skipped it

    @classmethod
    def of(cls, labelling: Labelling) -> Self:
        """Sum a task up, so that its sheet need not be kept."""
        by_people = [
            each
            for each in labelling.record.annotations
            if each.origin in (AnnotationOrigin.PERSON, AnnotationOrigin.SKIP)
        ]
        activity = {annotation.annotator: annotation.created_at for annotation in by_people}
        return cls(labelling.record.id, labelling.teaches, Trial.of(labelling), activity)


@dataclass(frozen=True)
class Trials:
    """A project's trials, oldest first, and which of them speak of the pool as it is now."""

    every: list[Trial]
    current: list[Trial]
    new_sheets: frozenset[int]  # the tasks whose arrival put the other trials out of date
    labelled: int  # sheets; tasks that are set aside, such as earlier versions, count as none
    total: int

    @classmethod
    def of(cls, outcomes: Collection[Outcome], stamps: Collection[Stamp]) -> Self:
        """Order the trials, and set apart those from before many sheets or a role were added."""
        every = sorted((each.trial for each in outcomes if each.trial), key=lambda trial: (trial.at, trial.task))
        taught = {each.task for each in outcomes if each.teaches}
        created = {stamp.id: stamp.created_at for stamp in stamps}
        ids, arrivals = sorted(created), sorted(created.values())
        aside = {stamp.id for stamp in stamps if is_set_aside(stamp.meta)}
        unlabelled = [position for position, task in enumerate(ids) if task not in taught and task not in aside]
        current, additions = [], set()
        for trial in every:
            # A restore keeps the annotations' times but not the tasks', and then only the count tells.
            known = bisect_right(arrivals, trial.at) if created[trial.task] <= trial.at else len(ids)
            known = min(known, trial.ranked_among or known)
            added_since = len(unlabelled) - bisect_left(unlabelled, known)
            if added_since > _NEW_SHARE * len(unlabelled):
                additions.add(known)
            elif not trial.missing_roles:
                current.append(trial)
        # Of several additions, the earliest that is still unchecked counts, and otherwise the last.
        newest_tried = heapq.nlargest(_NEW_SHEET_TRIALS, (trial.task for trial in every))
        checked_to = newest_tried[-1] if len(newest_tried) == _NEW_SHEET_TRIALS else -1
        unchecked = (start for start in additions if ids[start] > checked_to)
        first_new = min(unchecked, default=max(additions, default=len(ids)))
        new_sheets = frozenset(ids[first_new:]) - aside
        return cls(every, current, new_sheets, len(taught - aside), len(ids) - len(aside))

    def progress(
        self, settings: Settings, roles: RoleSet, outlooks: Mapping[int, Outlook], uncertainty: float | None
    ) -> Progress:
        """Give the project's progress, by the trials that speak of its pool as it is now."""
        objection = self.doubt_of_new_sheets(settings) or next(self.doubts_of_new_roles(roles), None)
        if self.every and not self.current:
            objection = objection or "Sheets or roles were added, so the pre-labels must be checked again."
        observations = [trial.observation for trial in self.current]
        return Progress(settings, self.labelled, self.total, observations, outlooks, uncertainty, objection)

    def doubt_of_new_sheets(self, settings: Settings) -> str | None:
        """Say why added sheets forbid a stop, if they do. The committee may be sure of them and wrong."""
        if not self.new_sheets:
            return None
        accuracies = selected_accuracies([trial.observation for trial in self._of_new_sheets], settings)
        if len(accuracies) < _NEW_SHEET_TRIALS:
            return f"Checked so far: {len(accuracies)} of {counted(len(self.new_sheets), 'added sheet')}."
        if accuracies[-1] >= settings.accuracy_floor:
            return None
        return f"Pre-labels were only {percent(accuracies[-1])} right on the sheets that were added."

    def wants_a_new_sheet(self, settings: Settings) -> bool:
        """Added sheets go first until enough are checked, and then take every other turn while they go badly."""
        is_their_turn = len(self._of_new_sheets) < _NEW_SHEET_TRIALS or self.every[-1].task not in self.new_sheets
        return is_their_turn and self.doubt_of_new_sheets(settings) is not None

    def doubts_of_new_roles(self, role_set: RoleSet) -> Iterator[str]:
        """A role's few cells barely move the accuracy, so one that the team has added is judged by itself."""
        shares = defaultdict(list)
        for trial in self.every:
            for role, share in trial.role_shares.items():
                shares[role].append(share)
        for role in self.new_roles(role_set):
            if shares[role] and (share := fmean(shares[role][-_NEW_ROLE_TRIALS:])) < _LEARNED:
                yield f'The role "{role}" was only {percent(share)} right on the last sheets that had it.'

    def new_roles(self, role_set: RoleSet) -> list[str]:
        """Give the roles that the team has made up, or has added since some sheet was ranked."""
        added = frozenset[str]().union(*(trial.missing_roles for trial in self.every))
        return [name for name in role_set.names if name in added or name not in _STANDARD_ROLES]

    @property
    def _of_new_sheets(self) -> list[Trial]:
        return [trial for trial in self.every if trial.task in self.new_sheets]


def active_annotators(outcomes: Collection[Outcome]) -> int:
    """Count those who worked lately. That goes back from the newest annotation, so no clocks need to agree."""
    moments = [(name, moment) for outcome in outcomes for name, moment in outcome.activity.items()]
    if not moments:
        return 1
    since = max(moment for _, moment in moments) - ACTIVE_FOR
    return len({name for name, moment in moments if moment >= since})
