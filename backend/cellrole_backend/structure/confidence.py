"""A table's confidence: the probability that its box, its header and its totals are all right.

It is the product of three logistic regressions on the table's clues: that the box is right, that the header then is,
and that the totals then are. They are part of the model.
"""

import math
from dataclasses import replace

from cellrole_backend.learning.table_scorer import TableScorer
from cellrole_backend.structure.clues import ModelReading, gather_clues
from cellrole_backend.structure.doubts import close_calls
from cellrole_converters.findings import LEAST_TRUSTED
from cellrole_converters.structure import Structure


def with_confidence(scorer: TableScorer, reading: ModelReading) -> Structure:
    """Give each table its confidence and its close calls. These raise a doubt only where the confidence is low."""
    tables = []
    for table, clues in zip(reading.structure.tables, gather_clues(reading), strict=True):
        chances = {part: scorer.chance(part, values) for part, values in clues.items()}
        confidence = math.prod(chances.values(), start=1.0)
        weakest = min(chances, key=chances.__getitem__) if confidence < LEAST_TRUSTED else None
        reasons = [each._replace(may_raise_doubt=bool(weakest)) for each in close_calls(reading, table, weakest)]
        tables.append(replace(table, confidence=confidence, findings=[*reasons, *table.findings]))
    return replace(reading.structure, tables=tables)
