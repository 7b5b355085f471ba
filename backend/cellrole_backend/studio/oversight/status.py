"""Everything that `cellrole status` tells."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import partial
from typing import Any

from pydantic import BaseModel

from cellrole_backend.learning.cycle import Cycle
from cellrole_backend.learning.forecast import Forecast, Outlook
from cellrole_backend.learning.progress import Progress
from cellrole_backend.learning.stopping import WINDOW, Observation, Picked, decide, selected_accuracies
from cellrole_backend.structure.survey import outlook_of
from cellrole_backend.studio.annotations.labelling import Labelling, Vote
from cellrole_backend.studio.annotations.snapshot import Advance, Snapshot
from cellrole_backend.studio.annotations.trials import Outcome, Trials
from cellrole_backend.studio.api.client import Studio
from cellrole_backend.studio.api.records import AnnotationOrigin, Stamp
from cellrole_backend.studio.api.scores import UNRANKED, latest_round
from cellrole_backend.studio.api.tasks import ProjectTasks
from cellrole_backend.studio.backups.replacing import late_work
from cellrole_backend.studio.oversight import quality
from cellrole_backend.studio.oversight.estimate import Estimate, estimate_accuracy, sheet_accuracy
from cellrole_backend.studio.oversight.recheck import Suspicion, likely_mistakes, missed_roles
from cellrole_backend.studio.projects.connection import is_running
from cellrole_backend.studio.projects.project import configured_project
from cellrole_backend.studio.sheets.holders import is_set_aside
from cellrole_backend.studio.sheets.sampling import in_random_order
from cellrole_converters.errors import CellroleError
from cellrole_converters.sheet import Indices
from cellrole_converters.tasks.history import checked_meta
from cellrole_converters.tasks.regions import in_place

SAMPLE_SIZE = 300  # unlabelled sheets that the model reads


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
    """One annotation, change, check or skip."""

    annotator: str  # empty for imported labels
    action: str
    corrections: int
    at: datetime
    of: str  # whose labels were changed
    cells: str  # and where


class RemainingTables(BaseModel):
    """How many tables the unlabelled sheets should hold, and how many of those should come out right."""

    tables: int
    right: int  # rounded down
    sampled_sheets: int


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
    left: int | None
    done: bool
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
    project, recipe, role_set = snapshot.project, snapshot.recipe, snapshot.project.role_set
    waiting = [stamp for stamp in snapshot.stamps if not stamp.annotations and _score(stamp) < UNRANKED]
    queue = sorted(waiting, key=_score)
    trials = Trials.of([Outcome.of(labelling) for labelling in snapshot.labellings], snapshot.stamps)
    problems, doubted, missed, outlooks = list(_problems(snapshot)), [], [], {}
    try:
        new_cycle = partial(Cycle, role_set, recipe.settings, recipe.starter())
        outlooks, sheets = _outlooks(snapshot), [each.labelled_sheet for each in snapshot.taught]
        doubted = list(_findings(snapshot, likely_mistakes(sheets, new_cycle)))
        missed = list(_findings(snapshot, missed_roles(sheets, trials.new_roles(role_set), new_cycle)))
    except CellroleError as error:  # such as on another machine than the backend's
        problems.append(f"No labels were checked against the model. {error}.")
    progress = trials.progress(recipe.settings, role_set, outlooks, queue[0].meta.get("uncertainty") if queue else None)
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
        left=progress.left,
        done=progress.is_done,
        banner=progress.banner,
        options=recipe.as_json(),
        round=latest_round(stamp.score for stamp in snapshot.stamps),
        queue=[stamp.id for stamp in queue],
        problems=problems,
        estimate=_estimate(progress, trials),
        remaining_tables=_remaining_tables(progress.forecast),
        roles=quality.role_accuracies(trials.every, role_set),
        annotators=quality.annotators(snapshot.labellings),
        agreement=quality.agreement(snapshot.labellings),
        hasty=[
            Finding(**_link(snapshot, each), why=f"accepted in {seconds:.1f} s", annotators=[annotator])
            for each, annotator, seconds in quality.hasty(snapshot.labellings)
            if not each.checked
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


def _estimate(progress: Progress, trials: Trials) -> Estimate | None:
    if not progress.settings.is_paper:
        forecast = progress.forecast
        return forecast and Estimate(
            accuracy=forecast.share_right, low=forecast.low, high=forecast.high, sheets=progress.audits
        )
    audits = (each for each in progress.observations if each.picked is Picked.AT_RANDOM)
    worst = min((sheet_accuracy(trial.observation) for trial in trials.every), default=0.0)
    return estimate_accuracy(list(map(sheet_accuracy, audits)), worst)


def _remaining_tables(forecast: Forecast | None) -> RemainingTables | None:
    if forecast is None or not forecast.tables:
        return None
    return RemainingTables(tables=forecast.tables, right=forecast.right_tables, sampled_sheets=forecast.sampled)


def _outlooks(snapshot: Snapshot) -> dict[int, Outlook]:
    """Training is deterministic, so these are the backend's."""
    taught = {each.record.id for each in snapshot.taught}
    unlabelled = (stamp for stamp in snapshot.stamps if stamp.id not in taught and not is_set_aside(stamp.meta))
    if not (sample := in_random_order(unlabelled)[:SAMPLE_SIZE]):
        return {}
    starter = snapshot.recipe.starter()
    model, read = snapshot.trained_model(starter), snapshot.teaching(starter).trained_reader().read_unlabelled
    return {
        record.id: outlook_of(task.sheet, read(model, task.sheet, snapshot.earlier_version(record.meta)))
        for record, task in snapshot.tasks.opened(sample)
    }


def _link(snapshot: Snapshot, labelling: Labelling) -> dict[str, Any]:
    key, task = labelling.record.id, labelling.task
    return {"task": key, "url": snapshot.tasks.url(key), "file": task.file, "sheet": task.sheet.name}


def _findings(snapshot: Snapshot, suspicions: Iterable[Suspicion]) -> Iterator[Finding]:
    taught = snapshot.taught
    for position, _, cells, labelled, likelier in suspicions:
        labelling = taught[position]
        if not (labelling.checked or is_set_aside(labelling.record.meta)):
            voters = filter(None, (_author(labelling, cells, vote) for vote in labelling.deciding_votes))
            yield Finding(
                **_link(snapshot, labelling),
                why=f"labelled {labelled}, but looks like {likelier}",
                annotators=list(voters),
                cells=in_place(labelling.task).box_around(cells).a1,
            )


def _author(labelling: Labelling, cells: Indices, vote: Vote | None) -> str:
    """Name who gave these cells their settled role in this annotation. Whoever only left it as it was did not."""
    if vote is None or not (labelling.roles_of(vote.labels) == labelling.roles)[cells].any():
        return ""
    return _author(labelling, cells, vote.before) or vote.by


def _activity(snapshot: Snapshot) -> Iterator[Activity]:
    for labelling, by, at, action, corrections, of, cells in quality.activity(snapshot.labellings):
        link = _link(snapshot, labelling)
        yield Activity(**link, annotator=by, action=action, corrections=corrections, at=at, of=of, cells=cells)


def mark_as_checked(studio: Studio, task: int) -> None:
    """Record that the token's owner has found a task's labels right, which takes it off the report's lists."""
    tasks = ProjectTasks(studio, configured_project(studio).id)
    record = next(tasks.records([task]), None)
    if record is None or not record.annotations:
        raise CellroleError(f"project {tasks.project} has no labelled task {task}")
    checker = str(studio.call(lambda sdk: sdk.users.whoami()).email)
    tasks.update_meta(task, checked_meta((annotation.result for annotation in record.annotations), checker))


def _curve(snapshot: Snapshot, trials: Trials) -> Iterator[StatusPoint]:
    """The criteria start afresh where the pool or its roles changed."""
    labellings, settings = {each.record.id: each for each in snapshot.labellings}, snapshot.recipe.settings
    current, earlier, later = {trial.task for trial in trials.current}, list[Observation](), list[Observation]()
    shown = list[Observation]()
    for trial in trials.every:
        task, observation, vote = trial.task, trial.observation, labellings[trial.task].votes[0]
        if observation.picked is Picked.AT_RANDOM:
            continue
        observations = later if task in current else earlier
        observations += [observation] if observation.picked is Picked.TO_TEACH else []
        shown.append(observation)
        uncertainty = labellings[task].record.meta.get("uncertainty")
        verdict = decide(observations, uncertainty, settings, trials.total)
        yield StatusPoint(
            task=task,
            sheet_accuracy=sheet_accuracy(observation) if settings.is_paper else observation.tables.share_right,
            accuracy=verdict.accuracy if settings.is_paper else selected_accuracies(shown[-WINDOW:], settings)[-1],
            deviation=verdict.deviation,
            uncertainty=uncertainty,
            stop=verdict.stop,
            corrections=vote.marking.corrections,
            minutes=vote.seconds and vote.seconds / 60,
        )
