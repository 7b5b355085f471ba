"""A project's progress and stop state, as a function of its tasks and annotations alone."""

import heapq
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import fmean
from typing import NamedTuple, Self

import numpy as np

from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.stopping import Observation, Verdict, decide, observe, percent, selected_accuracies
from cellrole_backend.studio.annotations.forecast import Forecast, RemainingTables
from cellrole_backend.studio.annotations.labelling import Labelling
from cellrole_backend.studio.api.records import AnnotationOrigin, Stamp
from cellrole_backend.studio.sheets.holders import is_set_aside
from cellrole_converters.roles import DEFAULT_NAMES, PAPER_ROLES, UNLABELLED, RoleSet

PICKED, AT_RANDOM, BY_RANK = "picked", "at random", "by rank"  # a key of a task's data, and its values
RANKED_AMONG, RANKED_WITH = "ranked_among", "ranked_with"  # keys of a task's meta: how many sheets, and which roles
ACTIVE_FOR = timedelta(minutes=15)
STOP_WORDS = "Enough labelled, you can stop."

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
    is_audit: bool
    role_shares: dict[str, float]  # of each role's cells that were right
    ranked_among: int | None  # unknown for a sheet that was not handed out by rank
    missing_roles: frozenset[str]  # those that were added since

    @classmethod
    def of(cls, labelling: Labelling) -> Self | None:
        """Compare the first annotation with the pre-labels in it. Give None if it has none to compare."""
        record, vote, role_set = labelling.record, labelling.trial, labelling.role_set
        if vote is None or vote.reading.prelabels is None or (vote.roles == UNLABELLED).all():
            return None
        is_right, present = vote.reading.prelabels == vote.roles, np.unique(vote.roles[vote.roles != UNLABELLED])
        among, roles = record.meta.get(RANKED_AMONG), record.meta.get(RANKED_WITH)
        return cls(
            at=vote.annotation.created_at,
            task=record.id,
            observation=observe(labelling.task.sheet, vote.reading.prelabels, vote.roles, role_set),
            is_audit=record.data.get(PICKED) == AT_RANDOM,
            role_shares={role_set.names[role]: float(is_right[vote.roles == role].mean()) for role in present},
            ranked_among=among if isinstance(among, int) else None,
            missing_roles=frozenset(name for name in role_set.names if isinstance(roles, list) and name not in roles),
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
    set_aside: int = 0  # tasks that count as no sheet, such as earlier versions
    taught_aside: int = 0  # those of them that teach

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
        return cls(every, current, new_sheets, len(aside), len(aside & taught))

    def doubt_of_new_sheets(self, settings: Settings) -> str | None:
        """Say why added sheets forbid a stop, if they do. The committee may be sure of them and wrong."""
        if not self.new_sheets:
            return None
        seen = [trial.observation for trial in self._of_new_sheets if any(trial.observation.cells)]
        if len(seen) < _NEW_SHEET_TRIALS:
            return f"{len(self.new_sheets):,} sheets were added, and only {len(seen)} of them checked so far."
        accuracy = selected_accuracies(seen, settings)[-1]
        if accuracy >= settings.accuracy_floor:
            return None
        return f"Pre-labels were only {percent(accuracy)} right on the sheets that were added."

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


def ranked(trials: Sequence[Trial]) -> list[Trial]:
    """Leave out the sheets that were drawn at random. They are easier, and would bring the stop early."""
    return [trial for trial in trials if not trial.is_audit]


@dataclass(frozen=True)
class Progress:
    """How many sheets are labelled, whether that is enough, and what is expected of the others."""

    labelled: int
    total: int
    verdict: Verdict
    forecast: Forecast | None = None

    @classmethod
    def of(
        cls, trials: Trials, labelled: int, total: int, uncertainty: float | None, settings: Settings, roles: RoleSet
    ) -> Self:
        """Decide whether to stop. `labelled` and `total` count tasks, with those that are set aside."""
        labelled, total = labelled - trials.taught_aside, total - trials.set_aside
        observations = [trial.observation for trial in ranked(trials.current)]
        verdict = decide(observations, uncertainty, settings, len(observations) + total - labelled)
        if doubt := trials.doubt_of_new_sheets(settings) or next(trials.doubts_of_new_roles(roles), None):
            verdict = verdict._replace(stop=False, reason=doubt)
        elif trials.every and not trials.current:
            verdict = verdict._replace(reason="Sheets or roles were added, so the pre-labels must be checked again.")
        return cls(labelled, total, verdict)

    @property
    def remaining_tables(self) -> RemainingTables | None:
        """The forecast, scaled to the unlabelled sheets."""
        return self.forecast.for_sheets(self.total - self.labelled) if self.forecast else None

    @property
    def banner(self) -> str:
        """The sentences that annotators see above each sheet."""
        count, reason = f"{self.labelled:,} of {self.total:,} sheets labelled.", self.verdict.reason
        sentences = [STOP_WORDS, reason, count] if self.verdict.stop else [count, reason]
        return " ".join([*sentences, tables.sentence] if (tables := self.remaining_tables) else sentences)


def active_annotators(outcomes: Collection[Outcome]) -> int:
    """Count those who worked lately. That goes back from the newest annotation, so no clocks need to agree."""
    moments = [(name, moment) for outcome in outcomes for name, moment in outcome.activity.items()]
    if not moments:
        return 1
    since = max(moment for _, moment in moments) - ACTIVE_FOR
    return len({name for name, moment in moments if moment >= since})
