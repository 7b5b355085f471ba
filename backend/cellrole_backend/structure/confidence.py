"""A table's confidence: the probability that its box, its header and its rows of totals are all right.

It is the product of three logistic regressions on the table's clues: that the box is right, that the header then is,
and that the totals then are. `python -m benchmarks.confidence` fits and scores them.
"""

import json
import math
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from cellrole_backend.structure.clues import Clues, ModelReading, gather_clues
from cellrole_backend.structure.doubts import close_calls
from cellrole_converters.findings import LEAST_TRUSTED
from cellrole_converters.structure import Structure

WEIGHTS_PATH = Path(__file__).with_name("confidence.json")
BIAS = "bias"


@dataclass(frozen=True)
class Scorer:
    """The weights of the three regressions, which turn a table's clues into its confidence."""

    weights: dict[str, dict[str, float]]  # for each part of Clues: its BIAS, and a weight for each clue, by name

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read the weights from a JSON file that `save` wrote."""
        return cls(json.loads(path.read_text("utf-8")))

    def save(self, path: Path) -> None:
        """Write the weights as JSON, under the names of their clues."""
        path.write_text(json.dumps(self.weights, indent=2) + "\n", "utf-8")

    def chances(self, clues: Clues) -> dict[str, float]:
        """Give the probability that each part is right. A part that people have settled is left out."""
        chances = {}
        for part, values in clues._asdict().items():
            if values is not None:
                weights = self.weights[part]
                odds = weights[BIAS] + sum(weights[name] * value for name, value in values._asdict().items())
                chances[part] = 1 / (1 + math.exp(-odds))
        return chances

    def confidence(self, clues: Clues) -> float:
        """Give the probability that the table is right."""
        return math.prod(self.chances(clues).values(), start=1.0)


@cache
def packaged_scorer() -> Scorer:
    """Give the scorer that comes with Cellrole, which is read only once."""
    return Scorer.load(WEIGHTS_PATH)


def with_confidence(reading: ModelReading) -> Structure:
    """Give each table its confidence and its close calls. These raise a doubt only where the confidence is low."""
    scorer, boxes = packaged_scorer(), np.array(reading.structure.boxes, np.int32)
    tables = []
    for table, clues in zip(reading.structure.tables, gather_clues(reading), strict=True):
        confidence, chances = scorer.confidence(clues), scorer.chances(clues)
        weakest = min(chances, key=chances.__getitem__) if confidence < LEAST_TRUSTED else None
        reasons = [each._replace(may_raise_doubt=bool(weakest)) for each in close_calls(reading, table, boxes, weakest)]
        tables.append(replace(table, confidence=confidence, findings=[*reasons, *table.findings]))
    return replace(reading.structure, tables=tables)
