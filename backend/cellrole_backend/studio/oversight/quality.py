"""How well the annotators and the model do on the labelled sheets."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import combinations
from statistics import mean, median
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from cellrole_backend.studio.annotations.labelling import Labelling, Vote
from cellrole_backend.studio.annotations.trials import Trial
from cellrole_backend.studio.api.records import AnnotationOrigin
from cellrole_converters.roles import UNLABELLED, RoleSet
from cellrole_converters.tasks.regions import in_place

GLANCE_SECONDS = 2.0  # the least that checking a sheet takes
SECONDS_A_RECTANGLE = 0.25
MOST_RECTANGLES = 60  # more than these repeat a pattern, which is seen at a glance


class RoleAccuracy(BaseModel):
    """How often the pre-labels had one role right."""

    role: str
    sheets: int
    accuracy: float


class Annotator(BaseModel):
    """One person's work: how many sheets, and the effort that each took."""

    name: str
    sheets: int
    corrections: float  # mean, a sheet
    minutes: float | None  # median, a sheet


class Agreement(BaseModel):
    """How well annotators agree on the sheets that several have labelled."""

    sheets: int
    cells: float  # the share on which two annotations agree, averaged over sheets
    kappa: float | None


def role_accuracies(trials: Sequence[Trial], role_set: RoleSet) -> list[RoleAccuracy]:
    """Average each role's accuracy over sheets, by the pre-labels from before each was labelled."""
    shares = {name: [each.role_shares[name] for each in trials if name in each.role_shares] for name in role_set.names}
    return [RoleAccuracy(role=name, sheets=len(of), accuracy=mean(of)) for name, of in shares.items() if of]


def annotators(labellings: Sequence[Labelling]) -> list[Annotator]:
    """Sum up each person's work, in the order of their names."""
    votes: dict[str, list[Vote]] = defaultdict(list)
    for vote in _peoples_votes(labellings):
        votes[vote.by].append(vote)
    found = []
    for name, own in sorted(votes.items()):
        minutes = [vote.seconds / 60 for vote in own if vote.seconds is not None]
        corrections = mean(vote.corrections for vote in own)
        found.append(
            Annotator(name=name, sheets=len(own), corrections=corrections, minutes=median(minutes) if minutes else None)
        )
    return found


def agreement(labellings: Sequence[Labelling]) -> Agreement | None:
    """Compare each pair of annotations of one sheet. Each sheet weighs the same, whatever its size."""
    tables = []
    for labelling in labellings:
        size, pairs = len(labelling.role_set), np.zeros(len(labelling.role_set) ** 2)
        for first, second in combinations((labelling.roles_of(vote.labels) for vote in labelling.latest_votes), 2):
            both = (first != UNLABELLED) & (second != UNLABELLED)
            pairs += np.bincount(first[both].astype(np.intp) * size + second[both], minlength=size**2)
        if pairs.any():
            tables.append(pairs.reshape(size, size) / pairs.sum())
    if not tables:
        return None
    table = np.mean(tables, axis=0)
    observed, by_chance = float(table.trace()), float(table.sum(axis=0) @ table.sum(axis=1))
    kappa = (observed - by_chance) / (1 - by_chance) if by_chance < 1 - 1e-9 else None
    return Agreement(sheets=len(tables), cells=observed, kappa=kappa)


def hasty(labellings: Sequence[Labelling]) -> Iterator[tuple[Labelling, str, float]]:
    """Give the sheets that were accepted in less time than it takes to look at them, with who did so and how fast."""
    for labelling in labellings:
        for vote in labelling.votes:
            rectangles = min(len(vote.marking.shown.ranges), MOST_RECTANGLES)
            is_unchanged = rectangles and not (vote.corrections or vote.marking.changes_tables)
            least = GLANCE_SECONDS + SECONDS_A_RECTANGLE * rectangles
            if vote.by and is_unchanged and vote.seconds is not None and vote.seconds < least:
                yield labelling, vote.by, vote.seconds


class Deed(NamedTuple):
    """What one person did to one sheet. A change names whose labels it changed, and where."""

    labelling: Labelling
    by: str
    at: datetime
    action: str
    corrections: int = 0
    of: str = ""
    cells: str = ""


def activity(labellings: Sequence[Labelling]) -> list[Deed]:
    """Give what each person did to each sheet, the newest first."""
    done = []
    for each in labellings:
        skips = (annotation for annotation in each.record.annotations if annotation.origin is AnnotationOrigin.SKIP)
        done += [Deed(each, skip.annotator, skip.created_at, "skipped") for skip in skips]
        done += [_deed(each, vote) for latest in each.votes for vote in latest.history]
        if checked := each.checked:
            done.append(Deed(each, *checked, "checked"))
    return sorted(done, key=lambda deed: deed.at)[::-1]


def _deed(labelling: Labelling, vote: Vote) -> Deed:
    deed = Deed(labelling, vote.by, vote.at, "labelled" if vote.by else "imported", vote.corrections)
    before, labels = vote.before.labels if vote.before else vote.marking.shown, vote.labels
    changed = np.flatnonzero(labelling.roles_of(before) != labelling.roles_of(labels))
    if vote.before:
        boxes = (
            [in_place(labelling.task).box_around(changed)] if len(changed) else set(labels.boxes) ^ set(before.boxes)
        )
        return deed._replace(action="changed", of=vote.before.by, cells=" ".join(box.a1 for box in sorted(boxes)))
    if vote.by and before.ranges:
        return deed._replace(action="corrected" if len(changed) or vote.marking.changes_tables else "accepted")
    return deed


def _peoples_votes(labellings: Sequence[Labelling]) -> Iterator[Vote]:
    return (vote for each in labellings for latest in each.votes for vote in latest.history if vote.by)
