"""How many of the unlabelled sheets are right, and how many must still be checked to reach the goal.

The model gives each sheet a chance of being right. Every checked sheet tests such a claim, and so the claims are
corrected by a logistic regression on their log odds. Its two weights are averaged over their posterior.
"""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from cellrole_backend.learning.stopping import Observation
from cellrole_backend.learning.strategies import Floats
from cellrole_converters.sheet import Indices

_SHIFT_DEVIATION, _SLOPE_DEVIATION = 0.8, 0.3  # of the normal prior, around claims that need no correction
_STEPS = np.linspace(-3, 3, 19)  # standard deviations at which the posterior is evaluated
_SHIFTS, _SLOPES = (each.ravel() for each in np.meshgrid(_SHIFT_DEVIATION * _STEPS, 1 + _SLOPE_DEVIATION * _STEPS))
_LOG_PRIOR = -(_STEPS[:, None] ** 2 + _STEPS**2).ravel() / 2
_HUNDREDTHS = np.clip(np.arange(101) / 100, 0.01, 0.99)  # no claim is certain
_CORRECTED = 1 / (1 + np.exp(-_SHIFTS[:, None] - _SLOPES[:, None] * np.log(_HUNDREDTHS / (1 - _HUNDREDTHS))))
_DEVIATIONS_OF_95_PERCENT = 1.96
_ROUNDING_ERROR = 1e-9


class Outlook(NamedTuple):
    """What the model claims of one sheet."""

    chance: float  # that the sheet is right
    confidences: tuple[float, ...] = ()  # of its tables
    is_in_doubt: bool = False  # as `extract` would list it
    is_disputed: bool = False  # by an assistant


class Forecast(NamedTuple):
    """What is expected of the unlabelled sheets."""

    sampled: int  # sheets that the model has read, and that stand for all
    share_right: float  # of the sheets
    low: float  # with `high`, the 95% interval of that share
    high: float
    tables: int
    right_tables: int  # rounded down
    to_fix: int  # sheets to check, the likeliest to be wrong first, until few enough should be wrong

    @classmethod
    def of(
        cls, outlooks: Collection[Outlook], observations: Sequence[Observation], unlabelled: int, may_be_wrong: float
    ) -> Self:
        """Scale the outlooks up to so many unlabelled sheets, of which some `may_be_wrong` in the end."""
        posterior, scale = _posterior(observations), unlabelled / len(outlooks)
        corrected, claims = posterior @ _CORRECTED, _in_hundredths([each.chance for each in outlooks])
        chances, confidences = corrected[claims], [each for outlook in outlooks for each in outlook.confidences]

        shares = _CORRECTED @ np.bincount(claims, minlength=len(_HUNDREDTHS)) / len(claims)
        share = float(posterior @ shares)
        variance = posterior @ (shares - share) ** 2 + (chances * (1 - chances)).mean() / unlabelled
        variance += chances.var() * (1 / len(claims) - 1 / unlabelled)  # of a sample that is not the whole
        margin = _DEVIATIONS_OF_95_PERCENT * math.sqrt(max(variance, 0))

        wrong_among_the_surest = np.cumsum(np.sort(1 - chances)) * scale
        to_fix = math.ceil((wrong_among_the_surest > may_be_wrong).sum() * scale - _ROUNDING_ERROR)
        tables = round(len(confidences) * scale)
        right_tables = math.floor(tables * corrected[_in_hundredths(confidences)].mean()) if tables else 0
        return cls(len(claims), share, max(share - margin, 0), min(share + margin, 1), tables, right_tables, to_fix)


def _posterior(observations: Sequence[Observation]) -> Floats:
    tested = [(each.chance, each.tables.is_right) for each in observations if each.chance is not None]
    chances = _CORRECTED[:, _in_hundredths([chance for chance, _ in tested])]
    log_posterior = _LOG_PRIOR + np.log(np.where([is_right for _, is_right in tested], chances, 1 - chances)).sum(
        axis=1
    )
    weights = np.exp(log_posterior - log_posterior.max())
    return np.asarray(weights / weights.sum())


def _in_hundredths(chances: ArrayLike) -> Indices:
    return np.rint(np.multiply(chances, 100)).astype(np.intp)
