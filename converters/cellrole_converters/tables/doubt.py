"""Which tables to distrust."""

import math

SURE = 0.9  # the least confidence of a table that is not in doubt
# The ends of the warnings which say that a table's own figures speak against it.
UNBALANCED_TOTAL = "a total differs from the sum of its parts"
UNMARKED_SUM = "the sum of other records, but not marked as derived"


def is_in_doubt(confidence: float, warnings: str) -> bool:
    """Tell from a table's values in index.csv, where each warning is a line of `warnings`."""
    return confidence < SURE or any(line.endswith((UNBALANCED_TOTAL, UNMARKED_SUM)) for line in warnings.split("\n"))


def stated(confidence: float) -> float:
    """Round down to hundredths, so that only what is certain is 1."""
    return math.floor(round(confidence * 100, 9)) / 100
