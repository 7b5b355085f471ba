"""How well the annotators and the model do on the labelled sheets."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from statistics import mean, median

import numpy as np
from pydantic import BaseModel

from cellrole_backend.studio.annotations.labelling import Labelling, Vote
from cellrole_backend.studio.annotations.progress import Trial
from cellrole_backend.studio.api.records import Annotation, AnnotationOrigin
from cellrole_converters.roles import UNLABELLED, RoleSet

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
    for _, vote in _peoples_votes(labellings):
        votes[vote.annotation.annotator].append(vote)
    found = []
    for name, own in sorted(votes.items()):
        minutes = [vote.annotation.lead_time / 60 for vote in own if vote.annotation.lead_time is not None]
        corrections = mean(vote.reading.corrections for vote in own)
        found.append(
            Annotator(name=name, sheets=len(own), corrections=corrections, minutes=median(minutes) if minutes else None)
        )
    return found


def agreement(labellings: Sequence[Labelling]) -> Agreement | None:
    """Compare each pair of annotations of one sheet. Each sheet weighs the same, whatever its size."""
    tables = []
    for labelling in labellings:
        size, pairs = len(labelling.role_set), np.zeros(len(labelling.role_set) ** 2)
        for first, second in combinations(labelling.latest_votes, 2):
            both = (first.roles != UNLABELLED) & (second.roles != UNLABELLED)
            pairs += np.bincount(first.roles[both].astype(np.intp) * size + second.roles[both], minlength=size**2)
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
    for labelling, (annotation, reading, _) in _peoples_votes(labellings):
        rectangles = min(len(reading.predicted), MOST_RECTANGLES)
        is_unchanged = rectangles and not (reading.corrections or reading.changes_tables or reading.no_table)
        seconds = annotation.lead_time
        if is_unchanged and seconds is not None and seconds < GLANCE_SECONDS + SECONDS_A_RECTANGLE * rectangles:
            yield labelling, annotation.annotator, seconds


def activity(labellings: Sequence[Labelling]) -> list[tuple[Labelling, Annotation, str]]:
    """Give what each person did to each sheet, the newest first."""
    done = [
        (each, annotation, "skipped")
        for each in labellings
        for annotation in each.record.annotations
        if annotation.origin is AnnotationOrigin.SKIP
    ]
    done += [(each, vote.annotation, _action(vote)) for each in labellings for vote in each.votes]
    return sorted(done, key=lambda each: (each[1].created_at, each[1].id), reverse=True)


def _action(vote: Vote) -> str:
    if vote.annotation.origin is AnnotationOrigin.IMPORT:
        return "imported"
    if vote.reading.prelabels is None:
        return "labelled"
    return "corrected" if vote.reading.changes_tables or (vote.roles != vote.reading.prelabels).any() else "accepted"


def _peoples_votes(labellings: Sequence[Labelling]) -> Iterator[tuple[Labelling, Vote]]:
    return (
        (each, vote) for each in labellings for vote in each.votes if vote.annotation.origin is AnnotationOrigin.PERSON
    )
