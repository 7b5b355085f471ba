"""The stop signal, which says when enough sheets are labelled. Equation numbers are those of Gonsior et al. 2020."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.classes import DATA_CAP, DATA_CLASS, UNCOUNTED, classes_of
from cellrole_backend.learning.settings import Settings, parse_stop_rule
from cellrole_backend.learning.strategies import Floats
from cellrole_converters.roles import CellRoles, RoleSet
from cellrole_converters.sheet import Sheet

WINDOW = 10  # sheets that one accuracy of the default preset is taken over
_PLATEAU = 5  # accuracies that equation 7 looks at
_FEWEST_CLASSES = 2  # that an accuracy is averaged over, so that sheets of nothing but data cannot pass
_ROUNDING_ERROR = 1e-9
_ALMOST_ALL = 0.99
_SLACK = 0.07  # how far past its threshold a figure must go for the signal to be withdrawn


class Observation(NamedTuple):
    """How good one sheet's pre-labels were. Each field has a count for header, for data and for metadata."""

    cells: tuple[int, ...]
    right: tuple[int, ...]  # those whose exact role was right


class Verdict(NamedTuple):
    """Whether to stop, with a sentence for the annotator and the figures of equations 6 and 7."""

    stop: bool
    reason: str
    accuracy: float | None
    deviation: float | None


class StopFigures(NamedTuple):
    """The figures that the criteria judge."""

    accuracies: Sequence[float]  # one after each observed sheet
    uncertainty: float | None


class Criterion(Protocol):
    """One condition of a stop rule."""

    def is_met(self, evidence: StopFigures) -> bool:
        """Tell whether this criterion speaks for stopping."""


@dataclass(frozen=True)
class MaximumUncertainty:
    """The criterion of equation 5."""

    threshold: float

    def is_met(self, evidence: StopFigures) -> bool:
        """Tell whether the model is sure enough even of the sheet that ranks first."""
        return evidence.uncertainty is not None and evidence.uncertainty <= self.threshold


@dataclass(frozen=True)
class SelectedAccuracy:
    """The criterion of equation 6."""

    threshold: float

    def is_met(self, evidence: StopFigures) -> bool:
        """Tell whether the latest pre-labels were accurate enough."""
        return bool(evidence.accuracies) and evidence.accuracies[-1] >= self.threshold


@dataclass(frozen=True)
class StandardDeviation:
    """The criterion of equation 7."""

    threshold: float
    floor: float

    def is_met(self, evidence: StopFigures) -> bool:
        """Tell whether the accuracy has stopped changing, at a level that is high enough."""
        deviation = _deviation(evidence.accuracies)
        return deviation is not None and deviation <= self.threshold and evidence.accuracies[-1] >= self.floor


def observe(sheet: Sheet, prelabels: CellRoles, truth: CellRoles, role_set: RoleSet) -> Observation:
    """Compare a sheet's pre-labels with its final labels. Unlabelled and `other` cells do not count."""
    classes = classes_of(truth, role_set)
    cells = np.bincount(classes, minlength=UNCOUNTED)[:UNCOUNTED]
    right = np.bincount(classes[prelabels == truth], minlength=UNCOUNTED)[:UNCOUNTED]
    return Observation(tuple(cells.tolist()), tuple(right.tolist()))


class _AccuracyMeasure(Protocol):
    """How a preset measures the selected accuracy of equation 6."""

    @property
    def window(self) -> int:
        """The number of sheets that one accuracy is taken over."""

    def accuracies(self, cells: Floats, shares: Floats) -> Floats:
        """Give the accuracy after each sheet, from counts of cells and shares of right ones as (sheets, classes)."""

    def fewest_sheets(self, start_sheets: int) -> int:
        """Give the number of sheets that must be observed before the signal can come."""


class _SheetAccuracy:
    """The paper takes the share of right cells on the last sheet, with a cap on its data cells."""

    window = 1

    def accuracies(self, cells: Floats, shares: Floats) -> Floats:
        capped = cells.copy()
        capped[:, DATA_CLASS] = np.minimum(cells[:, DATA_CLASS], DATA_CAP)
        return np.asarray((shares * capped).sum(axis=1) / capped.sum(axis=1))

    def fewest_sheets(self, start_sheets: int) -> int:
        return _PLATEAU


class _BalancedAccuracy:
    """The default averages over recent sheets and then over classes, so that saying "data" everywhere scores low."""

    window = WINDOW

    def accuracies(self, cells: Floats, shares: Floats) -> Floats:
        sheets_with_class = _window_sums(cells > 0)
        by_class = _window_sums(shares) / np.maximum(sheets_with_class, 1)
        classes = np.maximum((sheets_with_class > 0).sum(axis=1), _FEWEST_CLASSES)
        return np.asarray(by_class.sum(axis=1) / classes)

    def fewest_sheets(self, start_sheets: int) -> int:
        # The start set is typical and so is easy. A plateau must also be seen on the hard sheets that follow it.
        return max(WINDOW, start_sheets + _PLATEAU)


_MEASURES: dict[str, _AccuracyMeasure] = {"default": _BalancedAccuracy(), "paper": _SheetAccuracy()}


def selected_accuracies(observations: Sequence[Observation], settings: Settings) -> list[float]:
    """Give the accuracy of the pre-labels after each sheet that has cells to count, as the preset measures it."""
    counted = [observation for observation in observations if any(observation.cells)]
    if not counted:
        return []
    cells, right = np.array(counted, float).transpose(1, 0, 2)
    return list(_MEASURES[settings.preset].accuracies(cells, right / np.maximum(cells, 1)).tolist())


def _window_sums(values: NDArray[Any]) -> NDArray[np.float64]:
    sums = np.cumsum(values, axis=0, dtype=np.float64)
    sums[WINDOW:] -= sums[:-WINDOW].copy()
    return sums


def fewest_sheets(settings: Settings) -> int:
    """Give the number of sheets that must be observed before the stop signal can come."""
    return _MEASURES[settings.preset].fewest_sheets(settings.start_sheets)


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
    to_start, to_stay = _criteria(settings, slack=0), _criteria(settings, _SLACK)
    stop, met = False, set[str]()
    for seen in range(fewest, len(accuracies) + 1):
        # Earlier uncertainties are not kept, so that a fresh backend reaches the same verdict.
        evidence = StopFigures(
            accuracies[max(seen - _PLATEAU, 0) : seen], uncertainty if seen == len(accuracies) else None
        )
        criteria = to_stay if stop else to_start
        met = {name for name, criterion in criteria.items() if criterion.is_met(evidence)}
        stop = any(needed <= met for needed in rule)
    if len(accuracies) < fewest and 0 < pool_size <= fewest:
        reason = "There are too few sheets to stop early, so label them all."
    else:
        reason = _reason(stop, met, accuracies, fewest, settings)
    return Verdict(stop, reason, accuracies[-1] if accuracies else None, _deviation(accuracies))


def _criteria(settings: Settings, slack: float) -> dict[str, Criterion]:
    return {
        "uncertainty": MaximumUncertainty(settings.max_uncertainty),
        "accuracy": SelectedAccuracy(settings.min_accuracy - slack),
        "deviation": StandardDeviation(settings.max_deviation + slack, settings.accuracy_floor - slack),
    }


def _deviation(accuracies: Sequence[float]) -> float | None:
    if len(accuracies) < _PLATEAU:
        return None
    last = accuracies[-_PLATEAU:]
    return math.dist(last, [sum(last) / _PLATEAU] * _PLATEAU) / math.sqrt(_PLATEAU)


def _reason(stop: bool, met: set[str], accuracies: Sequence[float], fewest: int, settings: Settings) -> str:
    if not accuracies:
        return f"No pre-labels have been checked yet; it takes at least {fewest} sheets to judge them."
    last = min(_MEASURES[settings.preset].window, len(accuracies))
    sheets = f"{last} sheets" if last > 1 else "sheet"
    so_far = f"Pre-labels were {percent(accuracies[-1])} right on the last {sheets}"
    if stop and met == {"uncertainty"}:
        return "The model is sure even of the sheet that it doubts the most."
    if stop:
        return f"{so_far}, and that has stopped changing." if "deviation" in met else f"{so_far}."
    if len(accuracies) < fewest:
        return f"{so_far}; it takes at least {fewest - len(accuracies)} more to judge them."
    if "accuracy" in settings.stop_rule.lower() and "accuracy" not in met:
        return f"{so_far}; the aim is {settings.min_accuracy:.0%}."
    return f"{so_far}, but the model has not settled yet."
