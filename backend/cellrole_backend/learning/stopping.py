"""The stop signal, which says when the model has stopped learning. Equations are numbered as in Gonsior et al. 2020."""

import math
from collections.abc import Sequence
from enum import StrEnum
from statistics import fmean
from typing import NamedTuple

import numpy as np

from cellrole_backend.learning.classes import DATA_CAP, DATA_CLASS, UNCOUNTED, classes_of
from cellrole_backend.learning.settings import Settings, parse_stop_rule
from cellrole_converters.ranges import Box
from cellrole_converters.roles import DERIVED, HEADER, TABLE_ROLES, UNLABELLED, CellRoles, RoleSet
from cellrole_converters.sheet import Sheet
from cellrole_converters.wording import counted

WINDOW = 10  # sheets that one accuracy of the default preset is taken over
_PLATEAU = 5  # accuracies that equation 7 looks at
_ROUNDING_ERROR = 1e-9
_ALMOST_ALL = 0.99
_SLACK = 0.07  # how far past its threshold a figure must go for the signal to be withdrawn


class Picked(StrEnum):
    """Why a sheet was handed out. Tasks store these values."""

    TO_TEACH = "by rank"
    TO_CHECK = "by doubt"
    AT_RANDOM = "at random"


class TableCounts(NamedTuple):
    """How many tables a sheet has, how many were found, and how many of those with their box, header and totals."""

    true: int = 0
    found: int = 0
    right: int = 0

    @property
    def is_right(self) -> bool:
        """Whether the sheet is right, which it is if all its tables are and no other was found."""
        return self.true == self.found == self.right

    @property
    def share_right(self) -> float:
        """The share of right tables among the true ones, or among those found if they are more."""
        return 1.0 if self.is_right else self.right / max(self.true, self.found)


class Observation(NamedTuple):
    """How good one sheet's pre-labels were. The paper goes by its cells, and the default preset by its tables."""

    cells: tuple[int, ...]  # of header, data and metadata
    right: tuple[int, ...]  # those of them whose exact role was right
    tables: TableCounts = TableCounts()
    chance: float | None = None  # that the sheet was right, as the model had it
    picked: Picked = Picked.TO_TEACH


class Verdict(NamedTuple):
    """Whether to stop, with a sentence for the annotator and the figures of equations 6 and 7."""

    stop: bool
    reason: str
    accuracy: float | None
    deviation: float | None


def observe(
    sheet: Sheet,
    role_set: RoleSet,
    guessed: CellRoles,
    guessed_boxes: Sequence[Box],
    roles: CellRoles,
    boxes: Sequence[Box],
) -> Observation:
    """Compare a sheet's pre-labels with its final roles and boxes."""
    classes = classes_of(roles, role_set)
    cells = np.bincount(classes, minlength=UNCOUNTED)[:UNCOUNTED]
    right = np.bincount(classes[guessed == roles], minlength=UNCOUNTED)[:UNCOUNTED]
    tables = _count_tables(sheet, role_set.to_base(guessed), guessed_boxes, role_set.to_base(roles), boxes)
    return Observation(tuple(cells.tolist()), tuple(right.tolist()), tables)


def _count_tables(
    sheet: Sheet, guessed: CellRoles, guessed_boxes: Sequence[Box], roles: CellRoles, boxes: Sequence[Box]
) -> TableCounts:
    """Labels with no boxes bear out the guessed ones as far as their roles do."""
    is_wrong = ((roles == HEADER) != (guessed == HEADER)) | ((roles == DERIVED) != (guessed == DERIVED))
    found, true, is_tabular = set(sheet.shrunk(guessed_boxes)), set(sheet.shrunk(boxes)), np.isin(roles, TABLE_ROLES)
    if true or not is_tabular.any():
        return TableCounts(len(true), len(found), sum(not is_wrong[sheet.cells_in(box)].any() for box in true & found))
    is_wrong = (is_wrong | (is_tabular != np.isin(guessed, TABLE_ROLES))) & (roles != UNLABELLED)
    mistakes = [int(is_wrong[sheet.cells_in(box)].sum()) for box in found]
    has_missed_one = bool(is_wrong.sum() > sum(mistakes))
    return TableCounts(len(found) + has_missed_one, len(found), mistakes.count(0))


def selected_accuracies(observations: Sequence[Observation], settings: Settings) -> list[float]:
    """Give the accuracy of the pre-labels after each sheet, as the preset measures it.

    The default takes the share of the last sheets that were right, and the paper that of right cells on the last one.
    """
    if settings.is_paper:
        return [_share_of_cells(observation) for observation in observations if any(observation.cells)]
    are_right = [observation.tables.is_right for observation in observations]
    return [fmean(are_right[max(0, end - WINDOW) : end]) for end in range(1, len(are_right) + 1)]


def _share_of_cells(observation: Observation) -> float:
    cells, right = np.array(observation.cells, float), np.array(observation.right)
    capped = cells.copy()
    capped[DATA_CLASS] = min(cells[DATA_CLASS], DATA_CAP)
    return float(right / np.maximum(cells, 1) @ capped / capped.sum())


def fewest_sheets(settings: Settings) -> int:
    """Give the number of sheets that must be observed before the stop signal can come."""
    # A start set is typical and so is easy. A plateau must also be seen on the hard sheets that follow it.
    return _PLATEAU if settings.is_paper else max(WINDOW, settings.start_sheets + _PLATEAU)


def percent(share: float) -> str:
    """Write a share as a whole percentage. Only what is wholly right is shown as 100%."""
    shown = share if share > 1 - _ROUNDING_ERROR else min(share, _ALMOST_ALL)
    return f"{shown:.0%}"


def decide(
    observations: Sequence[Observation], uncertainty: float | None, settings: Settings, pool_size: int
) -> Verdict:
    """Decide whether to stop, from the observations in the order of their annotations.

    `pool_size` counts the observed sheets and those that are left.
    """
    accuracies = selected_accuracies(observations, settings)
    fewest, rule = fewest_sheets(settings), parse_stop_rule(settings.stop_rule)
    stop, met = False, set[str]()
    for seen in range(fewest, len(accuracies) + 1):
        # Earlier uncertainties are not kept, so that a fresh backend reaches the same verdict.
        doubt = uncertainty if seen == len(accuracies) else None
        met = criteria_met(accuracies[max(seen - _PLATEAU, 0) : seen], doubt, settings, _SLACK if stop else 0)
        stop = any(needed <= met for needed in rule)
    if len(accuracies) < fewest and 0 < pool_size <= fewest:
        advice = "to stop early, so label them all" if settings.is_paper else "to tell when the model stops learning"
        reason = f"There are too few sheets {advice}."
    else:
        reason = _reason(stop, met, accuracies, fewest, settings)
    return Verdict(stop, reason, accuracies[-1] if accuracies else None, _deviation(accuracies))


def criteria_met(
    accuracies: Sequence[float], uncertainty: float | None, settings: Settings, slack: float = 0
) -> set[str]:
    """Name the criteria that speak for stopping, given the accuracy after each sheet so far."""
    met = set()
    if uncertainty is not None and uncertainty <= settings.max_uncertainty:
        met.add("uncertainty")  # equation 5: the model is sure even of the sheet that ranks first
    if accuracies and accuracies[-1] >= settings.min_accuracy - slack:
        met.add("accuracy")  # equation 6: the latest pre-labels were accurate enough
    deviation = _deviation(accuracies)
    is_steady = deviation is not None and deviation <= settings.max_deviation + slack
    if is_steady and accuracies[-1] >= settings.accuracy_floor - slack:
        met.add("deviation")  # equation 7: the accuracy has stopped changing, at a level that is high enough
    return met


def _deviation(accuracies: Sequence[float]) -> float | None:
    if len(accuracies) < _PLATEAU:
        return None
    last = accuracies[-_PLATEAU:]
    return math.dist(last, [sum(last) / _PLATEAU] * _PLATEAU) / math.sqrt(_PLATEAU)


def _reason(stop: bool, met: set[str], accuracies: Sequence[float], fewest: int, settings: Settings) -> str:
    if not accuracies:
        return f"No pre-labels have been checked yet; it takes at least {fewest} sheets to judge them."
    last = min(WINDOW, len(accuracies))
    so_far = f"Every table was right on {round(accuracies[-1] * last)} of the last {counted(last, 'sheet')}"
    if settings.is_paper:
        so_far = f"Pre-labels were {percent(accuracies[-1])} right on the last sheet"
    if stop and met == {"uncertainty"}:
        return "The model is sure even of the sheet that it doubts the most."
    if stop:
        return f"{so_far}, and that has stopped changing." if "deviation" in met else f"{so_far}."
    if len(accuracies) < fewest:
        return f"{so_far}; it takes at least {fewest - len(accuracies)} more to judge them."
    if "accuracy" in settings.stop_rule.lower() and "accuracy" not in met:
        return f"{so_far}; the aim is {settings.min_accuracy:.0%}."
    return f"{so_far}, and the model is still learning."
