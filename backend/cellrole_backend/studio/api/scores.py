"""The queue's order, as prediction scores. Label Studio hands out the lowest, so each round scores below the last."""

import math
from collections.abc import Iterable

UNRANKED = 1.0
RANKS = 1000  # that a round has room for
_STEPS = 1e10


def score_for(round_number: int, rank: int) -> float:
    """Give the score of the sheet at this rank of a round. Rounds count from 1 and ranks from 0."""
    return UNRANKED - (round_number * RANKS - rank) / _STEPS


def latest_round(scores: Iterable[float | None]) -> int:
    """Give the number of the last round that wrote any of these scores, or 0 if none did."""
    lowest = min((score for score in scores if score is not None), default=UNRANKED)
    steps_down = round((UNRANKED - lowest) * _STEPS)
    return max(0, math.ceil(steps_down / RANKS))
