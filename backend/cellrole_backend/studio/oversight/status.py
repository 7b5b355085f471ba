"""Everything that `cellrole status` tells."""

from collections.abc import Iterable, Iterator
from itertools import islice

from pydantic import BaseModel

from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.stopping import decide
from cellrole_backend.studio.client import Studio
from cellrole_backend.studio.connection import is_running
from cellrole_backend.studio.labelling import Labelling
from cellrole_backend.studio.oversight import quality
from cellrole_backend.studio.oversight.estimate import Estimate, estimate_accuracy, sheet_accuracy
from cellrole_backend.studio.progress import Outcome, Progress, ranked_trials
from cellrole_backend.studio.records import Origin, Stamp
from cellrole_backend.studio.scores import UNRANKED, latest_round
from cellrole_backend.studio.snapshot import Advance, Snapshot
from cellrole_converters.errors import CellroleError

MOST_DOUBTED = 10


class Finding(BaseModel):
    task: int
    url: str
    file: str
    sheet: str
    why: str


class Point(BaseModel):
    """One ranked sheet, and the stopping criteria once it was labelled."""

    task: int
    sheet_accuracy: float
    accuracy: float | None
    deviation: float | None
    uncertainty: float | None
    stop: bool
    corrections: int
    minutes: float | None


class Status(BaseModel):
    project: int
    title: str
    url: str
    labelled: int
    unlabelled: int
    skipped: int
    stop: bool
    reason: str
    banner: str
    round: int
    queue: list[int]
    problems: list[str]
    estimate: Estimate | None
    roles: list[quality.RoleAccuracy]
    annotators: list[quality.Annotator]
    agreement: quality.Agreement | None
    hasty: list[Finding]
    doubted: list[Finding]
    curve: list[Point]


def project_status(studio: Studio, advance: Advance) -> Status:
    snapshot = Snapshot.take(studio, advance)
    project, recipe, taught = snapshot.project, snapshot.recipe, snapshot.taught
    outcomes = [Outcome.of(labelling) for labelling in snapshot.labellings]
    waiting = [stamp for stamp in snapshot.stamps if not stamp.annotations and _score(stamp) < UNRANKED]
    queue = sorted(waiting, key=_score)
    uncertainty = queue[0].meta.get("uncertainty") if queue else None
    progress = Progress.of(outcomes, len(snapshot.stamps), uncertainty, recipe.settings)
    problems, doubted = list(_problems(snapshot)), []
    try:
        cycle = Cycle(project.role_set, recipe.settings, recipe.starter())
        doubted = _findings(snapshot, islice(quality.doubted(taught, cycle), MOST_DOUBTED))
    except CellroleError as error:  # such as on another machine than the backend's
        problems.append(f"No labels were checked against the model. {error}.")
    return Status(
        project=project.id,
        title=project.title or "",
        url=studio.link(project.id),
        labelled=progress.labelled,
        unlabelled=progress.total - progress.labelled,
        skipped=sum(not each.votes and _has(each, Origin.SKIP) for each in snapshot.labellings),
        stop=progress.verdict.stop,
        reason=progress.verdict.reason,
        banner=progress.banner,
        round=latest_round(stamp.score for stamp in snapshot.stamps),
        queue=[stamp.id for stamp in queue],
        problems=problems,
        estimate=_estimate(outcomes),
        roles=quality.role_accuracies(snapshot.labellings),
        annotators=quality.annotators(snapshot.labellings),
        agreement=quality.agreement(snapshot.labellings),
        hasty=_findings(snapshot, quality.hasty(snapshot.labellings)),
        doubted=doubted,
        curve=list(_curve(snapshot, outcomes)),
    )


def _score(stamp: Stamp) -> float:
    return UNRANKED if stamp.score is None else stamp.score


def _has(labelling: Labelling, origin: Origin) -> bool:
    return any(annotation.origin is origin for annotation in labelling.record.annotations)


def _problems(snapshot: Snapshot) -> Iterator[str]:
    if not is_running(snapshot.backend):
        yield "The backend is not running, so nothing is ranked or pre-labelled. Start `cellrole up` or `serve`."
    if wrong := snapshot.project.wrong_settings():
        yield f"The queue needs other project settings ({', '.join(wrong)}); a running backend sets them."
    if snapshot.unreadable:
        yield f"These annotated tasks are foreign or damaged, and teach nothing: {snapshot.unreadable}."
    if bulk := sum(not each.votes and _has(each, Origin.MODEL) for each in snapshot.labellings):
        yield f"Sheets with only pre-labels, turned into annotations in bulk, teach nothing: {bulk:,}."


def _estimate(outcomes: list[Outcome]) -> Estimate | None:
    trials = [(each.is_audit, sheet_accuracy(each.observation)) for each in outcomes if each.observation]
    worst = min((accuracy for _, accuracy in trials), default=0.0)
    return estimate_accuracy([accuracy for is_audit, accuracy in trials if is_audit], worst)


def _findings(snapshot: Snapshot, found: Iterable[tuple[Labelling, str]]) -> list[Finding]:
    tasks = snapshot.tasks
    return [
        Finding(
            task=each.record.id, url=tasks.url(each.record.id), file=each.task.file, sheet=each.task.sheet.name, why=why
        )
        for each, why in found
    ]


def _curve(snapshot: Snapshot, outcomes: list[Outcome]) -> Iterator[Point]:
    labellings, settings = {each.record.id: each for each in snapshot.labellings}, snapshot.recipe.settings
    observations = []
    for task, observation in ranked_trials(outcomes):
        observations.append(observation)
        annotation, reading, _ = labellings[task].votes[0]
        uncertainty = labellings[task].record.meta.get("uncertainty")
        verdict = decide(observations, uncertainty, settings, len(snapshot.stamps))
        yield Point(
            task=task,
            sheet_accuracy=sheet_accuracy(observation),
            accuracy=verdict.accuracy,
            deviation=verdict.deviation,
            uncertainty=uncertainty,
            stop=verdict.stop,
            corrections=reading.corrections,
            minutes=annotation.lead_time and annotation.lead_time / 60,
        )
