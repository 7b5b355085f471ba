"""The queue's order, as prediction scores. Label Studio hands out the lowest, so each round scores below the last."""

from collections.abc import Iterable

UNRANKED = 1.0
PLACES = 1000  # in a round
_STEPS = 1e10


def score_for(round_number: int, place: int) -> float:
    """Rounds count from 1 and places from 0."""
    return UNRANKED - (round_number * PLACES - place) / _STEPS


def latest_round(scores: Iterable[float | None]) -> int:
    lowest = min((score for score in scores if score is not None), default=UNRANKED)
    return max(0, -(-round((UNRANKED - lowest) * _STEPS) // PLACES))
