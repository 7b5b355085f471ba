"""Trains the whole model in a worker process, which takes seconds, while rounds go on with the model before it."""

import logging
import os
import pickle
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property, partial
from types import MappingProxyType
from typing import Any

from cellrole_backend.assistant.teaching import Teaching
from cellrole_backend.assistant.training import Correction, Trained, trained_on_borne_out
from cellrole_backend.learning.model import Model
from cellrole_backend.structure.teaching import Teacher
from cellrole_backend.studio.projects.recipe import Recipe
from cellrole_converters.batch.outcomes import Failure
from cellrole_converters.batch.workers import WorkerPool
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.roles import RoleSet

_NICENESS = 10

log = logging.getLogger(__name__)


def yield_to_annotators() -> None:
    """Lower this process's priority."""
    if hasattr(os, "nice"):
        os.nice(_NICENESS)


@dataclass
class _Training:
    """Runs in the worker. It takes the labelled sheets, and gives the trained model."""

    role_set: RoleSet
    recipe: Recipe

    @cached_property
    def _teacher(self) -> Teacher:
        yield_to_annotators()
        return Teacher(self.role_set, self.recipe.settings, self.recipe.starter())

    def __call__(self, sheets: Any) -> Model:
        return self._teacher.trained(sheets)


def _train_on_answers(first: Model, corrections: Any) -> Trained | None:
    yield_to_annotators()
    return trained_on_borne_out(first, corrections)


class AnswerTraining:
    """Keeps what an assistant's answers teach in step with them. Its worker starts only when there is work."""

    def __init__(self, teaching: Teaching) -> None:
        self._teaching, self._thread = teaching, ThreadPoolExecutor(1)
        self._process = WorkerPool.for_work(partial(_train_on_answers, teaching.model))
        self._sent: tuple[list[Correction], Future[bytes]] | None = None

    @property
    def has_work(self) -> bool:
        """Whether the weights are behind the answers."""
        return self._sent is not None or self._teaching.training_due() is not None

    def advance(self) -> bool:
        """Begin a training that is due, or take its result. Tell whether one was taken."""
        if self._sent and self._sent[1].done():
            (corrections, reply), self._sent = self._sent, None
            outcome = None if reply.exception() else pickle.loads(reply.result())
            self._teaching.take_trained(corrections, None if isinstance(outcome, Failure) else outcome)
            return True
        if not self._sent and (due := self._teaching.training_due()) is not None:
            self._sent = due, self._thread.submit(self._process.run, due)
        return False

    def close(self) -> None:
        """End the worker, also in the middle of a training."""
        self._process.close()
        self._thread.shutdown(cancel_futures=True)


class BackgroundTraining:
    """A project's labelled sheets, and the model that gives its pre-labels.

    A sheet's template holds at once, and the weights follow when the worker is done. That is the model of `export`.
    """

    def __init__(self, role_set: RoleSet, recipe: Recipe, starter: Model | None) -> None:
        self._teacher, self._is_paper = Teacher(role_set, recipe.settings, starter), recipe.settings.is_paper
        self._trained = self.first = self._teacher.first
        self.sheets: dict[int, LabelledSheet] = {}  # by task
        self._sent: Mapping[int, LabelledSheet] = {}
        self._reply: Future[bytes] | None = None
        self._process, self._thread = WorkerPool.for_work(_Training(role_set, recipe)), ThreadPoolExecutor(1)

    @property
    def has_work(self) -> bool:
        """Whether the weights are behind the labels. The paper's committee is all of its model."""
        return not self._is_paper and (self._reply is not None or self._sent != self.sheets)

    def model(self, committee: Model, later: Mapping[int, LabelledSheet] = MappingProxyType({})) -> Model:
        """Give the latest weights with all the templates, and those of some `later` sheets. Any thread may ask.

        With no starter to train on from, a round's committee stands in until the worker is done.
        """
        is_behind = self._is_paper or (self.has_work and not committee.takes_context)
        return self._teacher.with_templates(
            committee if is_behind else self._trained, {**self.sheets, **later}.values()
        )

    def teach(self, task: int, sheet: LabelledSheet) -> None:
        """Add a sheet, or give it new labels."""
        sent = self._sent.get(task)
        self.sheets[task] = sent if sent and sent.key == sheet.key else replace(sheet, stored_features=None)

    def advance(self) -> bool:
        """Take the worker's model if it is done, and send it any newer labels. Tell whether the model has changed."""
        before = self._trained
        if self._reply and self._reply.done():
            self._take(self._reply)
            self._reply = None
        if self._reply is None and self.has_work:
            self._sent = dict(self.sheets)
            if self._sent:
                self._reply = self._thread.submit(self._process.run, list(self._sent.values()))
            else:
                self._trained = self._teacher.first
        return self._trained is not before

    def close(self) -> None:
        """End the worker, also in the middle of a training."""
        self._process.close()
        self._thread.shutdown(cancel_futures=True)

    def _take(self, reply: Future[bytes]) -> None:
        outcome = Failure("its process did not start") if reply.exception() else pickle.loads(reply.result())
        if isinstance(outcome, Failure):
            log.warning("Training failed, so the pre-labels stay the last model's until the next submit")
        elif not (outcome.takes_context and outcome.has_weights_of(self._trained)):
            self._trained = outcome
