"""When enough is labelled. Equation numbers are those of Gonsior et al. 2020."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from cellrole_backend.learning.classes import DATA_CAP, DATA_CLASS, UNCOUNTED, classes_of
from cellrole_backend.learning.settings import Settings, parse_stop_rule
from cellrole_converters.roles import CellRoles, RoleSet
from cellrole_converters.sheet import Sheet

WINDOW = 10  # sheets that one accuracy of the default preset is taken over
_PLATEAU = 5  # accuracies that equation 7 looks at
_SLACK = 0.07  # how far past its threshold a figure must go for the signal to be withdrawn


class Observation(NamedTuple):
    """How good one sheet's pre-labels were, by true class: header, data and metadata."""

    cells: tuple[int, ...]
    right: tuple[int, ...]  # those whose exact role was right


class Verdict(NamedTuple):
    stop: bool
    reason: str
    accuracy: float | None
    deviation: float | None


class Evidence(NamedTuple):
    accuracies: Sequence[float]  # one after each observed sheet
    uncertainty: float | None


class Criterion(Protocol):
    def is_met(self, evidence: Evidence) -> bool: ...


@dataclass(frozen=True)
class MaximumUncertainty:
    """Equation 5."""

    threshold: float

    def is_met(self, evidence: Evidence) -> bool:
        return evidence.uncertainty is not None and evidence.uncertainty <= self.threshold


@dataclass(frozen=True)
class SelectedAccuracy:
    """Equation 6."""

    threshold: float

    def is_met(self, evidence: Evidence) -> bool:
        return bool(evidence.accuracies) and evidence.accuracies[-1] >= self.threshold


@dataclass(frozen=True)
class StandardDeviation:
    """Equation 7."""

    threshold: float
    floor: float

    def is_met(self, evidence: Evidence) -> bool:
        deviation = _deviation(evidence.accuracies)
        return deviation is not None and deviation <= self.threshold and evidence.accuracies[-1] >= self.floor


def observe(sheet: Sheet, prelabels: CellRoles, truth: CellRoles, role_set: RoleSet) -> Observation:
    """Compare a sheet's pre-labels with its final labels. Unlabelled and `other` cells do not count."""
    classes = classes_of(truth, role_set)
    cells, right = (
        np.bincount(some, minlength=UNCOUNTED)[:UNCOUNTED] for some in (classes, classes[prelabels == truth])
    )
    return Observation(tuple(cells.tolist()), tuple(right.tolist()))


def selected_accuracies(observations: Sequence[Observation], settings: Settings) -> list[float]:
    """The accuracy after each sheet that has cells to count.

    The paper's is the share of right cells on that sheet, with data cells capped. The default's is each class's share,
    averaged over the last sheets and then over classes, which a model that says "data" everywhere cannot pass.
    """
    counted = [observation for observation in observations if any(observation.cells)]
    if not counted:
        return []
    cells, right = np.array(counted, float).transpose(1, 0, 2)
    shares = right / np.maximum(cells, 1)
    if settings.is_paper:
        cells[:, DATA_CLASS] = np.minimum(cells[:, DATA_CLASS], DATA_CAP)
        return list(((shares * cells).sum(axis=1) / cells.sum(axis=1)).tolist())
    sums, sheets = (_window_sums(values) for values in (shares, cells > 0))
    return list(((sums / np.maximum(sheets, 1)).sum(axis=1) / np.maximum((sheets > 0).sum(axis=1), 2)).tolist())


def _window_sums(values: NDArray[Any]) -> NDArray[np.float64]:
    sums = np.cumsum(values, axis=0, dtype=np.float64)
    sums[WINDOW:] -= sums[:-WINDOW].copy()
    return sums


def fewest_sheets(settings: Settings) -> int:
    """The start set is typical and so is easy. A plateau must also be seen on the hard sheets that follow it."""
    return _PLATEAU if settings.is_paper else max(WINDOW, settings.start_sheets + _PLATEAU)


def percent(share: float) -> str:
    """Only what is wholly right is shown as 100%."""
    return f"{share if share > 1 - 1e-9 else min(share, 0.99):.0%}"


def decide(
    observations: Sequence[Observation], uncertainty: float | None, settings: Settings, pool_size: int
) -> Verdict:
    """Whether to stop, from the observations in the order of their annotations.

    `pool_size` counts the observed sheets and those that are left.
    """
    accuracies = selected_accuracies(observations, settings)
    fewest, rule = fewest_sheets(settings), parse_stop_rule(settings.stop_rule)
    criteria = {False: _criteria(settings, slack=0), True: _criteria(settings, _SLACK)}
    stop, met = False, set[str]()
    for seen in range(fewest, len(accuracies) + 1):
        # Earlier uncertainties are not kept, so that a fresh backend reaches the same verdict.
        evidence = Evidence(
            accuracies[max(seen - _PLATEAU, 0) : seen], uncertainty if seen == len(accuracies) else None
        )
        met = {name for name, criterion in criteria[stop].items() if criterion.is_met(evidence)}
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
    last = 1 if settings.is_paper else min(WINDOW, len(accuracies))
    so_far = f"Pre-labels were {percent(accuracies[-1])} right on the last {f'{last} sheets' if last > 1 else 'sheet'}"
    if stop and met == {"uncertainty"}:
        return "The model is sure even of the sheet that it doubts the most."
    if stop:
        return f"{so_far}, and that has stopped changing." if "deviation" in met else f"{so_far}."
    if len(accuracies) < fewest:
        return f"{so_far}; it takes at least {fewest - len(accuracies)} more to judge them."
    if "accuracy" in settings.stop_rule.lower() and "accuracy" not in met:
        return f"{so_far}; the aim is {settings.min_accuracy:.0%}."
    return f"{so_far}, but the model has not settled yet."
