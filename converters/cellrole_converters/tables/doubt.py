"""The rule that says which tables are in doubt, and so should be checked by a person."""

import math

LEAST_TRUSTED = 0.8  # the least confidence of a table that is not in doubt
# The ends of the warnings which say that a table's own figures speak against it.
UNBALANCED_TOTAL = "a total differs from the sum of its parts"
UNMARKED_SUM = "the sum of other records, but not marked as derived"


def is_in_doubt(confidence: float, warnings: str) -> bool:
    """Tell whether a table's confidence is low or its totals speak against it.

    Each warning is a line of `warnings`, as in index.csv. A table that people have labelled whole has the confidence 1,
    and is never in doubt.
    """
    figures_disagree = any(line.endswith((UNBALANCED_TOTAL, UNMARKED_SUM)) for line in warnings.split("\n"))
    return confidence < LEAST_TRUSTED or (figures_disagree and confidence < 1)


def rounded_down(confidence: float) -> float:
    """Round a confidence down to hundredths, so that only what is certain is 1."""
    return math.floor(round(confidence * 100, 9)) / 100
