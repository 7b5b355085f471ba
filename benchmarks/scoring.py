"""The figures for roles and boxes. Every labelled cell counts, except those labelled `other`."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.experiments.scores import Example, macro_f1
from cellrole_backend.learning.classes import UNCOUNTED, classes_of
from cellrole_converters.corpus import LabelledSheet
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DEFAULT_ROLES, CellRoles
from cellrole_converters.structure import Structure


class Agreement(NamedTuple):
    """How many things are both true and found, and how many there are of each."""

    hits: int
    true: int
    found: int

    @classmethod
    def of(cls, true: set[Box] | set[int], found: set[Box] | set[int]) -> Self:
        """Compare the set of true things with the set of those that were found."""
        return cls(len(true & found), len(true), len(found))

    @classmethod
    def pooled(cls, agreements: Sequence[Self]) -> Self:
        """Add up the counts of many sheets."""
        return cls(*map(sum, zip(*agreements, strict=True)))

    @property
    def f1(self) -> float:
        """The F1 score, which is 1 if nothing is true and nothing was found."""
        return 2 * self.hits / (self.true + self.found) if self.true + self.found else 1.0


class Scored(NamedTuple):
    """A table that was found."""

    confidence: float
    has_exact_box: bool
    is_right: bool  # in its box, its header cells and its totals


def score_tables(labelled: LabelledSheet, structure: Structure) -> list[Scored]:
    """Hold each table of a reading against the labels."""
    example = Example(labelled.sheet, labelled.roles(DEFAULT_ROLES), DEFAULT_ROLES, labelled.labels.boxes)
    true_boxes = labelled.sheet.shrunk(labelled.labels.boxes)
    return [
        Scored(
            table.confidence, table.box in true_boxes, bool(example.count_right_tables(structure.roles, [table.box]))
        )
        for table in structure.tables
    ]


def compare_boxes(labelled: LabelledSheet, found: Sequence[Box]) -> Agreement:
    """Count the exact boxes. Boxes are shrunk to their non-empty cells, so that blank margins do not count."""
    return Agreement.of(*(set(labelled.sheet.shrunk(boxes)) for boxes in (labelled.labels.boxes, found)))


def box_figures(sheets: Sequence[Agreement]) -> dict[str, float]:
    """Give the F1 of exact boxes, or no figure for a corpus without boxes."""
    pooled = Agreement.pooled(sheets)
    return {"table_exact": pooled.f1} if pooled.true else {}


def compare_roles(labelled: LabelledSheet, found: CellRoles) -> CellRoles:
    """Give the true and the found role of each cell that counts, as two rows."""
    truth = labelled.roles(DEFAULT_ROLES)
    return np.stack([truth, found])[:, classes_of(truth, DEFAULT_ROLES) != UNCOUNTED]


def role_figures(sheets: Sequence[CellRoles]) -> dict[str, float]:
    """Sum up the results of `compare_roles` for many sheets. docs/method.md defines the figures."""
    pooled = np.hstack(sheets)
    present = np.unique(pooled[0])
    return {
        "macro": float(_f1_by_role(pooled)[present].mean()),
        "macro3": macro_f1(*classes_of(pooled, DEFAULT_ROLES)),
        "flawless3": float(np.mean([np.array_equal(*classes_of(each, DEFAULT_ROLES)) for each in sheets])),
        "sheet_macro": float(np.nanmean([_f1_by_role(each)[present] for each in sheets], axis=0).mean()),
    }


def _f1_by_role(compared: CellRoles) -> NDArray[np.float64]:
    """A role that is neither true nor found has NaN."""
    truth, found = compared
    hits, both = (
        np.bincount(roles, minlength=len(DEFAULT_ROLES)) for roles in (truth[truth == found], compared.ravel())
    )
    return np.where(both, 2 * hits / np.maximum(both, 1), np.nan)
