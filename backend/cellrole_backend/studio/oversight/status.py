"""Everything that `cellrole status` tells."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from pydantic import BaseModel

from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.stopping import Observation, decide
from cellrole_backend.structure.teaching import Teacher
from cellrole_backend.studio.annotations.forecast import Forecast, RemainingTables, draw_sample, table_confidences
from cellrole_backend.studio.annotations.labelling import Labelling
from cellrole_backend.studio.annotations.progress import Outcome, Progress, Trials, ranked
from cellrole_backend.studio.annotations.snapshot import Advance, Snapshot
from cellrole_backend.studio.api.client import Studio
from cellrole_backend.studio.api.records import AnnotationOrigin, Stamp
from cellrole_backend.studio.api.scores import UNRANKED, latest_round
from cellrole_backend.studio.backups.replacing import late_work
from cellrole_backend.studio.oversight import quality
from cellrole_backend.studio.oversight.estimate import Estimate, estimate_accuracy, sheet_accuracy
from cellrole_backend.studio.oversight.recheck import Suspicion, likely_mistakes, missed_roles
from cellrole_backend.studio.projects.connection import is_running
from cellrole_converters.errors import CellroleError
from cellrole_converters.tasks.regions import in_place


class SheetLink(BaseModel):
    """Names a sheet, and links to its task."""

    task: int
    url: str
    file: str
    sheet: str


class Finding(SheetLink):
    """A sheet that deserves a second look, and why."""

    why: str
    annotators: list[str]  # none for imported labels
    cells: str = ""


class Activity(SheetLink):
    """One annotation or skip."""

    annotator: str  # empty for imported labels
    action: str
    corrections: int
    at: datetime


class StatusPoint(BaseModel):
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
    """All that `status` tells of a project. Its fields are those of `--json`."""

    project: int
    title: str
    url: str
    made_at: datetime
    labelled: int
    unlabelled: int
    skipped: int
    stop: bool
    reason: str
    banner: str
    options: dict[str, Any]
    round: int
    queue: list[int]
    problems: list[str]
    estimate: Estimate | None
    remaining_tables: RemainingTables | None
    roles: list[quality.RoleAccuracy]
    annotators: list[quality.Annotator]
    agreement: quality.Agreement | None
    hasty: list[Finding]
    doubted: list[Finding]
    missed_roles: list[Finding]
    activity: list[Activity]
    curve: list[StatusPoint]


def project_status(studio: Studio, advance: Advance) -> Status:
    """Read the current project, and judge its labels with a model that is trained here."""
    snapshot = Snapshot.take(studio, advance)
    project, recipe, taught = snapshot.project, snapshot.recipe, snapshot.taught
    outcomes = [Outcome.of(labelling) for labelling in snapshot.labellings]
    waiting = [stamp for stamp in snapshot.stamps if not stamp.annotations and _score(stamp) < UNRANKED]
    queue = sorted(waiting, key=_score)
    uncertainty = queue[0].meta.get("uncertainty") if queue else None
    trials, role_set = Trials.of(outcomes, snapshot.stamps), project.role_set
    progress = Progress.of(trials, len(taught), len(snapshot.stamps), uncertainty, recipe.settings, role_set)
    problems, doubted, missed = list(_problems(snapshot)), [], []
    try:
        new_cycle = partial(Cycle, role_set, recipe.settings, recipe.starter())
        progress = replace(progress, forecast=_forecast(snapshot, new_cycle))
        sheets = [each.taught_sheet for each in taught]
        doubted = list(_findings(snapshot, likely_mistakes(sheets, new_cycle)))
        missed = list(_findings(snapshot, missed_roles(sheets, trials.new_roles(role_set), new_cycle)))
    except CellroleError as error:  # such as on another machine than the backend's
        problems.append(f"No labels were checked against the model. {error}.")
    return Status(
        project=project.id,
        title=project.title or "",
        url=studio.link(project.id),
        made_at=datetime.now(UTC).replace(microsecond=0),
        labelled=progress.labelled,
        unlabelled=progress.total - progress.labelled,
        skipped=sum(not each.votes and _has(each, AnnotationOrigin.SKIP) for each in snapshot.labellings),
        stop=progress.verdict.stop,
        reason=progress.verdict.reason,
        banner=progress.banner,
        options=recipe.as_json(),
        round=latest_round(stamp.score for stamp in snapshot.stamps),
        queue=[stamp.id for stamp in queue],
        problems=problems,
        estimate=_estimate(trials),
        remaining_tables=progress.remaining_tables,
        roles=quality.role_accuracies(trials.every, role_set),
        annotators=quality.annotators(snapshot.labellings),
        agreement=quality.agreement(snapshot.labellings),
        hasty=[
            Finding(**_link(snapshot, each), why=f"accepted in {seconds:.1f} s", annotators=[annotator])
            for each, annotator, seconds in quality.hasty(snapshot.labellings)
        ],
        doubted=doubted,
        missed_roles=missed,
        activity=list(_activity(snapshot)),
        curve=list(_curve(snapshot, trials)),
    )


def _score(stamp: Stamp) -> float:
    return UNRANKED if stamp.score is None else stamp.score


def _has(labelling: Labelling, origin: AnnotationOrigin) -> bool:
    return any(annotation.origin is origin for annotation in labelling.record.annotations)


def _problems(snapshot: Snapshot) -> Iterator[str]:
    studio, wrong = snapshot.tasks.studio, snapshot.project.wrong_settings()
    yield from studio.version_problems()
    if snapshot.backend is None:
        yield (
            "No model is connected to this project, so nothing is ranked or pre-labelled. `cellrole up` and `serve` "
            "connect it as they start, so start one, or stop the running one and start it again."
        )
    elif not is_running(snapshot.backend):
        yield "The backend is not running, so nothing is ranked or pre-labelled. Start `cellrole up` or `serve`."
    if wrong and snapshot.backend:
        yield f"The queue needs other project settings ({', '.join(wrong)}); a running backend sets them."
    for project, sheets in late_work(studio, snapshot.project):
        yield (
            f"Sheets that were annotated in project {project} after a restore replaced it, and are not counted here: "
            f"{sheets:,}. `CELLROLE_PROJECT={project} cellrole export` saves their labels."
        )
    if snapshot.unreadable:
        yield f"These annotated tasks are foreign or damaged, and teach nothing: {snapshot.unreadable}."
    if bulk := sum(not each.votes and _has(each, AnnotationOrigin.MODEL) for each in snapshot.labellings):
        yield f"Sheets with only pre-labels, turned into annotations in bulk, teach nothing: {bulk:,}."


def _estimate(trials: Trials) -> Estimate | None:
    worst = min((sheet_accuracy(trial.observation) for trial in trials.every), default=0.0)
    return estimate_accuracy([sheet_accuracy(trial.observation) for trial in trials.current if trial.is_audit], worst)


def _forecast(snapshot: Snapshot, new_cycle: Callable[[], Cycle]) -> Forecast:
    """Training is deterministic, so this model is the backend's."""
    cycle, taught = new_cycle(), snapshot.taught
    for each in taught:
        cycle.teach(each.record.id, each.lesson_for(cycle))
    cycle.retrain()
    teacher = Teacher(cycle.role_set, cycle.settings, cycle.starter)
    model = teacher.model_beside(cycle.model, [each.taught_sheet for each in taught])
    sample = draw_sample(snapshot.stamps, {each.record.id for each in taught})
    sheets = {record.id: task.sheet for record, task in snapshot.tasks.opened(sample)}
    return Forecast.of([table_confidences(model, sheets.get(task)) for task in sample])


def _link(snapshot: Snapshot, labelling: Labelling) -> dict[str, Any]:
    key, task = labelling.record.id, labelling.task
    return {"task": key, "url": snapshot.tasks.url(key), "file": task.file, "sheet": task.sheet.name}


def _findings(snapshot: Snapshot, suspicions: Iterable[Suspicion]) -> Iterator[Finding]:
    taught = snapshot.taught
    for position, _, cells, labelled, likelier in suspicions:
        labelling = taught[position]
        agreeing = (vote for vote in labelling.deciding_votes if (vote.roles == labelling.roles)[cells].any())
        yield Finding(
            **_link(snapshot, labelling),
            why=f"labelled {labelled}, but looks like {likelier}",
            annotators=[
                vote.annotation.annotator for vote in agreeing if vote.annotation.origin is AnnotationOrigin.PERSON
            ],
            cells=in_place(labelling.task).box_around(cells).a1,
        )


def _activity(snapshot: Snapshot) -> Iterator[Activity]:
    for labelling, annotation, action in quality.activity(snapshot.labellings):
        yield Activity(
            **_link(snapshot, labelling),
            annotator="" if annotation.origin is AnnotationOrigin.IMPORT else annotation.annotator,
            action=action,
            corrections=sum(vote.reading.corrections for vote in labelling.votes if vote.annotation is annotation),
            at=annotation.created_at,
        )


def _curve(snapshot: Snapshot, trials: Trials) -> Iterator[StatusPoint]:
    """The criteria start afresh where the pool or its roles changed."""
    labellings, settings = {each.record.id: each for each in snapshot.labellings}, snapshot.recipe.settings
    current, earlier, later = {trial.task for trial in trials.current}, list[Observation](), list[Observation]()
    for trial in ranked(trials.every):
        task, observation = trial.task, trial.observation
        observations = later if task in current else earlier
        observations.append(observation)
        annotation, reading, _ = labellings[task].votes[0]
        uncertainty = labellings[task].record.meta.get("uncertainty")
        verdict = decide(observations, uncertainty, settings, len(snapshot.stamps))
        yield StatusPoint(
            task=task,
            sheet_accuracy=sheet_accuracy(observation),
            accuracy=verdict.accuracy,
            deviation=verdict.deviation,
            uncertainty=uncertainty,
            stop=verdict.stop,
            corrections=reading.corrections,
            minutes=annotation.lead_time and annotation.lead_time / 60,
        )
