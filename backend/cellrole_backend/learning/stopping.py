"""The stop signal, which says when enough sheets are labelled. Equation numbers are those of Gonsior et al. 2020."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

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


def observe(sheet: Sheet, prelabels: CellRoles, truth: CellRoles, role_set: RoleSet) -> Observation:
    """Compare a sheet's pre-labels with its final labels. Unlabelled and `other` cells do not count."""
    classes = classes_of(truth, role_set)
    cells = np.bincount(classes, minlength=UNCOUNTED)[:UNCOUNTED]
    right = np.bincount(classes[prelabels == truth], minlength=UNCOUNTED)[:UNCOUNTED]
    return Observation(tuple(cells.tolist()), tuple(right.tolist()))


def selected_accuracies(observations: Sequence[Observation], settings: Settings) -> list[float]:
    """Give the accuracy of the pre-labels after each sheet that has cells to count, as the preset measures it."""
    counted = [observation for observation in observations if any(observation.cells)]
    if not counted:
        return []
    cells, right = np.array(counted, float).transpose(1, 0, 2)
    measure = _sheet_accuracies if settings.is_paper else _balanced_accuracies
    return list(measure(cells, right / np.maximum(cells, 1)).tolist())


def _sheet_accuracies(cells: Floats, shares: Floats) -> Floats:
    """The paper takes the share of right cells on each sheet, with a cap on its data cells.

    The counts of cells and the shares of right ones come as (sheets, classes).
    """
    capped = cells.copy()
    capped[:, DATA_CLASS] = np.minimum(cells[:, DATA_CLASS], DATA_CAP)
    return np.asarray((shares * capped).sum(axis=1) / capped.sum(axis=1))


def _balanced_accuracies(cells: Floats, shares: Floats) -> Floats:
    """The default averages over recent sheets and then over classes, so that saying "data" everywhere scores low."""
    sheets_with_class = _window_sums(cells > 0)
    by_class = _window_sums(shares) / np.maximum(sheets_with_class, 1)
    classes = np.maximum((sheets_with_class > 0).sum(axis=1), _FEWEST_CLASSES)
    return np.asarray(by_class.sum(axis=1) / classes)


def _window_sums(values: NDArray[Any]) -> NDArray[np.float64]:
    sums = np.cumsum(values, axis=0, dtype=np.float64)
    sums[WINDOW:] -= sums[:-WINDOW].copy()
    return sums


def fewest_sheets(settings: Settings) -> int:
    """Give the number of sheets that must be observed before the stop signal can come."""
    # The default's start set is typical and so is easy. A plateau must also be seen on the hard sheets that follow it.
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
        reason = "There are too few sheets to stop early, so label them all."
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
    last = 1 if settings.is_paper else min(WINDOW, len(accuracies))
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
