"""Measures how good a model is on sheets that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.classes import UNCOUNTED, classes_of, prepared_cells
from cellrole_backend.learning.evidence import keep_description
from cellrole_backend.learning.forest import Table
from cellrole_backend.learning.model import Model
from cellrole_backend.learning.stopping import Observation, observe
from cellrole_backend.learning.views import one_hot
from cellrole_backend.structure.reading import read_structure
from cellrole_converters.blocks import count_corrections
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.features.description import Description
from cellrole_converters.features.koci import koci_features
from cellrole_converters.identity import sheet_hash
from cellrole_converters.labels import Labels
from cellrole_converters.ranges import Box
from cellrole_converters.roles import UNLABELLED, CellRoles, RoleSet
from cellrole_converters.sheet import Indices, Sheet
from cellrole_converters.structure import Structure


@dataclass(frozen=True, eq=False)
class Example:
    """A labelled sheet, which remembers what experiments work out about it."""

    sheet: Sheet
    roles: CellRoles
    role_set: RoleSet
    boxes: Sequence[Box] = ()
    no_table: bool = False
    _corrections: dict[int, int] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def hash(self) -> str:
        """The sheet's `sheet_hash`."""
        return sheet_hash(self.sheet)

    @cached_property
    def prepared(self) -> Indices:
        """The cells that the paper would keep."""
        return prepared_cells(self.roles, self.role_set)

    @cached_property
    def prepared_koci(self) -> Table:
        """Koci's features of the prepared cells, as (cells, features)."""
        return koci_features(self.sheet)[self.prepared]

    @cached_property
    def _description(self) -> Description | None:
        return keep_description(self.sheet)

    @cached_property
    def labelled(self) -> LabelledSheet:
        """The sheet as a model learns it."""
        labels = Labels.of_cells(self.sheet, self.roles, self.role_set, self.boxes)
        return LabelledSheet("", "", self.sheet, replace(labels, no_table=self.no_table))

    def structure(self, model: Model) -> Structure:
        """Give the reading that users would see."""
        _ = self._description  # so that every model uses the same
        return read_structure(model, self.sheet)

    def read(self, model: Model) -> tuple[CellRoles, list[Box]]:
        """Give the roles and boxes that are scored. The paper's measures are of its classifier alone."""
        if model.preset == "paper":
            return model.predict(self.sheet).roles, []
        structure = self.structure(model)
        return structure.roles, structure.boxes

    def observe(self, roles: CellRoles, boxes: Sequence[Box]) -> Observation:
        """Compare a reading with the labels."""
        return observe(self.sheet, self.role_set, roles, boxes, self.roles, self.boxes)

    def count_right_tables(self, roles: CellRoles, boxes: Sequence[Box]) -> int:
        """Count the true boxes that were found exactly, with their header cells and their totals."""
        return self.observe(roles, boxes).tables.right if self.boxes else 0

    @cached_property
    def unaided_rectangles(self) -> int:
        """The number of rectangles that it takes to label the sheet with no pre-labels."""
        return self.corrections(np.full_like(self.roles, UNLABELLED))

    def corrections(self, prelabels: CellRoles) -> int:
        """Count the rectangles that correct these pre-labels. Counts are kept, as later models often agree."""
        if (key := hash(prelabels.tobytes())) not in self._corrections:
            self._corrections[key] = count_corrections(self.sheet, prelabels, self.roles)
        return self._corrections[key]


def macro_f1(truth: CellRoles, guesses: CellRoles) -> float:
    """Give the mean F1 of header, data and metadata. A class that is neither true nor guessed does not count."""
    size = UNCOUNTED + 1
    confusion = np.bincount(truth.astype(np.intp) * size + guesses, minlength=size**2).reshape(size, size)
    confusion[UNCOUNTED] = 0
    totals = (confusion.sum(axis=0) + confusion.sum(axis=1))[:UNCOUNTED]
    scores = 2 * confusion.diagonal()[:UNCOUNTED][totals > 0] / totals[totals > 0]
    return float(scores.mean()) if len(scores) else 0.0


def table_right(examples: Sequence[Example], readings: Sequence[tuple[CellRoles, Sequence[Box]]]) -> float | None:
    """Give the F1 of the tables that are wholly right, or None if no sheet has a true box."""
    if not (n_true := sum(len(each.sheet.shrunk(each.boxes)) for each in examples)):
        return None
    n_right = sum(each.count_right_tables(*reading) for each, reading in zip(examples, readings, strict=True))
    return 2 * n_right / (n_true + sum(len(boxes) for _, boxes in readings))


class HeldOutScores(NamedTuple):
    """A model's scores on the test sheets."""

    macro3: float  # under the paper's cap on data cells
    flawless: float | None  # the share of sheets with no cell in the wrong class
    effort: float | None  # rectangles needed to correct the pre-labels, over those needed with none
    table_right: float | None  # the F1 of tables with the right box, header and totals, if the sheets have boxes


class HeldOutSheets:
    """A set of test sheets, made ready to score many models."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._examples = examples
        self._role_set = examples[0].role_set
        self._truth = self._classes(np.concatenate([example.roles[example.prepared] for example in examples]))

    def mark(self, model: Model, in_full: bool) -> HeldOutScores:
        """Score a model. The figures for whole sheets take longer, and are None unless `in_full` is set."""
        if model.preset == "paper" and not in_full:  # a forest judges each cell alone, so it can skip the others
            guesses = model.classifier.probabilities(self._paper_table).argmax(axis=1).astype(np.int8)
            return HeldOutScores(macro_f1(self._truth, self._classes(guesses)), None, None, None)
        readings = [example.read(model) for example in self._examples]
        pairs = [(example, roles) for example, (roles, _) in zip(self._examples, readings, strict=True)]
        macro3 = macro_f1(self._truth, self._classes(np.concatenate([roles[one.prepared] for one, roles in pairs])))
        if not in_full:
            return HeldOutScores(macro3, None, None, None)
        flawless = np.mean([self._is_flawless(example, roles) for example, roles in pairs])
        drawn = sum(example.corrections(roles) for example, roles in pairs)
        effort = drawn / max(sum(one.unaided_rectangles for one in self._examples), 1)
        right = None if model.preset == "paper" else table_right(self._examples, readings)
        return HeldOutScores(macro3, float(flawless), effort, right)

    @cached_property
    def _paper_table(self) -> Table:
        return one_hot(np.concatenate([example.prepared_koci for example in self._examples]))

    def _classes(self, roles: CellRoles) -> NDArray[np.int8]:
        return classes_of(roles, self._role_set)

    def _is_flawless(self, example: Example, roles: CellRoles) -> bool:
        truth = self._classes(example.roles)
        return bool(((truth == self._classes(roles)) | (truth == UNCOUNTED)).all())
