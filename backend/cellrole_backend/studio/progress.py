"""A project's progress and stop state, as a function of its annotations alone."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Self

from cellrole_backend.learning.settings import Settings
from cellrole_backend.learning.stopping import Observation, Verdict, decide, observe
from cellrole_backend.studio.labelling import Labelling
from cellrole_backend.studio.records import Origin
from cellrole_converters.roles import UNLABELLED

PICKED, AT_RANDOM, BY_RANK = "picked", "at random", "by rank"  # a key of a task's data, and its values
ACTIVE_FOR = timedelta(minutes=15)


@dataclass(frozen=True)
class Outcome:
    """What an annotated task adds to the project's progress."""

    task: int
    teaches: bool
    is_audit: bool
    observation: Observation | None
    observed_at: datetime | None
    activity: dict[str, datetime]  # when each annotator last submitted or skipped it

    @classmethod
    def of(cls, labelling: Labelling) -> Self:
        record, trial = labelling.record, labelling.trial
        observation = None
        if trial and trial.reading.prelabels is not None and (trial.roles != UNLABELLED).any():
            observation = observe(labelling.task.sheet, trial.reading.prelabels, trial.roles, labelling.role_set)
        by_people = [each for each in record.annotations if each.origin in (Origin.PERSON, Origin.SKIP)]
        return cls(
            task=record.id,
            teaches=labelling.teaches,
            is_audit=record.data.get(PICKED) == AT_RANDOM,
            observation=observation,
            observed_at=trial.annotation.created_at if trial else None,
            activity={annotation.annotator: annotation.created_at for annotation in by_people},
        )


def ranked_trials(outcomes: Collection[Outcome]) -> list[tuple[int, Observation]]:
    """Tasks and their observations in creation order. Random sheets are easier, and would bring the stop early."""
    trials = [(each.observed_at, each.task, each.observation) for each in outcomes if not each.is_audit]
    return [(task, observation) for _, task, observation in sorted(each for each in trials if each[2]) if observation]


@dataclass(frozen=True)
class Progress:
    labelled: int
    total: int
    verdict: Verdict

    @classmethod
    def of(cls, outcomes: Collection[Outcome], total: int, uncertainty: float | None, settings: Settings) -> Self:
        observations = [observation for _, observation in ranked_trials(outcomes)]
        return cls(sum(each.teaches for each in outcomes), total, decide(observations, uncertainty, settings, total))

    @property
    def banner(self) -> str:
        count = f"{self.labelled:,} of {self.total:,} sheets labelled."
        if self.verdict.stop:
            return f"Enough labelled, you can stop. {self.verdict.reason} {count}"
        return f"{count} {self.verdict.reason}"


def active_annotators(outcomes: Collection[Outcome]) -> int:
    """Counted back from the newest annotation, so that no two clocks need to agree."""
    moments = [(name, moment) for outcome in outcomes for name, moment in outcome.activity.items()]
    if not moments:
        return 1
    since = max(moment for _, moment in moments) - ACTIVE_FOR
    return len({name for name, moment in moments if moment >= since})
