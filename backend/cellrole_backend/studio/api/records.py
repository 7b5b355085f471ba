"""Tasks and annotations as Label Studio lists them."""

from datetime import datetime
from enum import Enum, auto
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, model_validator

from cellrole_converters.tasks.config import MODEL_CONTROLS
from cellrole_converters.tasks.prediction import prediction_checksum

VERSION = "cellrole"  # the backend's title, the project's model version and each prediction's version
RESTORED = "restored"  # the key in a task's meta for what Label Studio's import drops from annotations

_Fields = Annotated[dict[str, Any], BeforeValidator(lambda value: value if isinstance(value, dict) else {})]
_Regions = Annotated[list[Any], BeforeValidator(lambda value: value if isinstance(value, list) else [])]
_UserId = Annotated[int | None, BeforeValidator(lambda value: value if isinstance(value, int) else None)]


def _address_in(username: str) -> str:
    """The e-mail address, out of Label Studio's "First Last e-mail, id"."""
    return username.rpartition(",")[0].rpartition(" ")[2]


class AnnotationOrigin(Enum):
    """Who or what made an annotation."""

    PERSON = auto()
    IMPORT = auto()
    MODEL = auto()  # a prediction turned into an annotation in bulk
    SKIP = auto()


class AnnotationStamp(BaseModel):
    """Enough of an annotation to tell whether it has changed."""

    id: int
    updated_at: datetime


class Annotation(AnnotationStamp):
    """One submit, skip or imported set of labels."""

    created_at: datetime
    result: _Regions  # required, because an annotation that seems empty is deleted
    was_cancelled: bool = False
    ground_truth: bool = False
    lead_time: float | None = None
    updated_by: int | None = None
    import_id: int | None = None
    completed_by: _UserId = None  # whose it is to Label Studio, which a restore may have made someone else
    created_username: str = ""

    @property
    def annotator(self) -> str:
        """The e-mail address of its author."""
        return _address_in(self.created_username)

    @property
    def origin(self) -> AnnotationOrigin:
        """Who or what made it, as far as Label Studio's fields tell."""
        if self.was_cancelled:
            return AnnotationOrigin.SKIP
        controls = {region.get("from_name") in MODEL_CONTROLS for region in self.result if isinstance(region, dict)}
        has_prelabels, has_more, was_timed = True in controls, False in controls, self.lead_time is not None
        # Every submit sets `updated_by`. So does `add --labels`, but with no time and no pre-labels.
        if self.updated_by is not None and (was_timed or has_prelabels):
            return AnnotationOrigin.PERSON
        return AnnotationOrigin.IMPORT if has_more or was_timed else AnnotationOrigin.MODEL


class PredictionRecord(BaseModel):
    """A task's pre-labels. The score is its position in the queue, and not a confidence."""

    id: int
    model_version: str | None = None
    score: float | None = None
    result: _Regions = []


class Stamp(BaseModel):
    """Enough of a task to tell whether it has changed."""

    id: int
    created_at: datetime
    updated_at: datetime
    annotations: list[AnnotationStamp] = []
    score: float | None = None  # of its prediction
    prelabels: int | None = None  # the checksum of that prediction
    meta: _Fields = {}
    overlap: int = 1

    @model_validator(mode="before")
    @classmethod
    def _summarise_the_prediction(cls, fields: dict[str, Any]) -> dict[str, Any]:
        own = [each for each in fields.get("predictions", ()) if each.get("model_version") == VERSION]
        summary = {"score": own[0].get("score"), "prelabels": prediction_checksum(own[0].get("result"))} if own else {}
        return fields | summary

    @property
    def version(self) -> tuple[datetime, frozenset[tuple[int, datetime]]]:
        """A value that changes whenever the task's annotations do."""
        # SQLite gives a deleted task's id to the next one, so the id alone tells nothing.
        return self.created_at, frozenset((annotation.id, annotation.updated_at) for annotation in self.annotations)

    @property
    def restored_authors(self) -> set[str]:
        """The addresses of those who had annotated the task before a restore."""
        restored = self.meta.get(RESTORED)
        facts = restored.values() if isinstance(restored, dict) else ()
        return {_address_in(str(each.get("created_username"))) for each in facts if isinstance(each, dict)}


class TaskRecord(BaseModel):
    """A whole task, with its annotations oldest first."""

    id: int
    created_at: datetime
    updated_at: datetime
    data: _Fields
    meta: _Fields = {}
    annotations: list[Annotation] = []
    predictions: list[PredictionRecord] = []
    overlap: int = 1
    is_labeled: bool = False
    total_annotations: int = 0
    cancelled_annotations: int = 0

    @model_validator(mode="after")
    def _recall_restored_annotations(self) -> Self:
        restored = self.meta.get(RESTORED)
        for position, annotation in enumerate(self.annotations):
            if isinstance(restored, dict) and (facts := restored.get(str(annotation.import_id))):
                edited = {"updated_by": annotation.updated_by} if annotation.updated_by else {}
                self.annotations[position] = Annotation.model_validate(dict(annotation) | facts | edited)
        self.annotations.sort(key=lambda annotation: (annotation.created_at, annotation.id))
        return self

    @property
    def annotator_count(self) -> int:
        """The number of people who have annotated the task, and not only skipped it."""
        return len({annotation.annotator for annotation in self.annotations if not annotation.was_cancelled})

    def lagging_counters(self) -> dict[str, Any]:
        """Give the right value of each counter that is too low. Our PATCH of a task can undo a submit's count."""
        if not any(annotation.updated_by for annotation in self.annotations):  # bulk actions count later
            return {}
        done = [annotation for annotation in self.annotations if not annotation.was_cancelled]
        counters = {
            "is_labeled": self.annotator_count >= self.overlap,
            "total_annotations": len(done),
            "cancelled_annotations": len(self.annotations) - len(done),
        }
        return {name: value for name, value in counters.items() if getattr(self, name) < value}

    @property
    def own_predictions(self) -> list[PredictionRecord]:
        """The predictions that Cellrole wrote, as against another model."""
        return [prediction for prediction in self.predictions if prediction.model_version == VERSION]

    @property
    def stamp(self) -> Stamp:
        """The task's stamp, as `ProjectTasks.stamps` would list it."""
        annotations = [AnnotationStamp(id=each.id, updated_at=each.updated_at) for each in self.annotations]
        predictions = [dict(prediction) for prediction in self.predictions]
        return Stamp.model_validate(dict(self) | {"annotations": annotations, "predictions": predictions})
