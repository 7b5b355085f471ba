"""How well the annotators and the model do on the labelled sheets."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from statistics import mean, median

import numpy as np
from pydantic import BaseModel

from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.studio.labelling import Labelling, Vote
from cellrole_backend.studio.records import Origin
from cellrole_converters.roles import UNLABELLED, CellRoles
from cellrole_converters.tasks.config import PRE

GLANCE_SECONDS = 2.0  # the least that checking a sheet takes
SECONDS_A_RECTANGLE = 0.25
_FOLDS = 3
_LEAST_DOUBT = 0.1


class RoleAccuracy(BaseModel):
    role: str
    sheets: int
    accuracy: float


class Annotator(BaseModel):
    name: str
    sheets: int
    corrections: float  # mean, a sheet
    minutes: float | None  # median, a sheet


class Agreement(BaseModel):
    sheets: int
    cells: float  # the share on which two annotations agree, averaged over sheets
    kappa: float | None


def role_accuracies(labellings: Sequence[Labelling]) -> list[RoleAccuracy]:
    """Of pre-labels made before the sheet was labelled, averaged over sheets."""
    shares: dict[tuple[int, str], list[float]] = defaultdict(list)
    for labelling in labellings:
        if (trial := labelling.trial) and trial.reading.prelabels is not None:
            for role, share in _by_role(trial.roles, trial.reading.prelabels == trial.roles).items():
                shares[role, labelling.role_set.names[role]].append(share)
    return [RoleAccuracy(role=name, sheets=len(of), accuracy=mean(of)) for (_, name), of in sorted(shares.items())]


def annotators(labellings: Sequence[Labelling]) -> list[Annotator]:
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
    """Between pairs of annotations of one sheet. Each sheet weighs the same, whatever its size."""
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


def hasty(labellings: Sequence[Labelling]) -> Iterator[tuple[Labelling, str]]:
    """Sheets accepted unchanged in less time than it takes to look at their rectangles."""
    for labelling, (annotation, reading, _) in _peoples_votes(labellings):
        rectangles = sum(isinstance(each, dict) and each.get("from_name") == PRE for each in annotation.result)
        is_unchanged = rectangles and rectangles == len(annotation.result) and not reading.corrections
        seconds = annotation.lead_time
        if is_unchanged and seconds is not None and seconds < GLANCE_SECONDS + SECONDS_A_RECTANGLE * rectangles:
            yield labelling, f"accepted in {seconds:.1f} s by {annotation.annotator}"


def doubted(labellings: Sequence[Labelling], cycle: Cycle) -> Iterator[tuple[Labelling, str]]:
    """Labelled sheets that a model trained on the others most firmly disagrees with, worst first."""
    lessons = [cycle.lesson(each.task.sheet, each.roles) for each in labellings]
    found = []
    for fold in range(min(_FOLDS, len(labellings))):
        for key, lesson in enumerate(lessons):
            cycle.forget(key) if key % _FOLDS == fold else cycle.teach(key, lesson)
        cycle.retrain()
        for labelling in labellings[fold::_FOLDS]:
            roles, confidence = cycle.model.predict(labelling.task.sheet)
            doubts = _by_role(labelling.roles, (roles != labelling.roles) * confidence)
            if (doubt := mean(doubts.values())) >= _LEAST_DOUBT:
                worst = max(doubts, key=doubts.__getitem__)
                instead = int(np.bincount(roles[(labelling.roles == worst) & (roles != worst)]).argmax())
                names = labelling.role_set.names
                found.append((doubt, labelling, f"labelled {names[worst]} where the model sees {names[instead]}"))
    return ((labelling, why) for _, labelling, why in sorted(found, key=lambda each: -each[0]))


def _by_role(roles: CellRoles, values: np.typing.ArrayLike) -> dict[int, float]:
    present = np.unique(roles[roles != UNLABELLED]).tolist()
    return {role: float(np.asarray(values)[roles == role].mean()) for role in present}


def _peoples_votes(labellings: Sequence[Labelling]) -> Iterator[tuple[Labelling, Vote]]:
    return ((each, vote) for each in labellings for vote in each.votes if vote.annotation.origin is Origin.PERSON)
