"""The fitted parts that judge whole tables, from the clues that `cellrole_backend.structure` gathers."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from cellrole_backend.learning.forest import Forest, Scores
from cellrole_converters.errors import CellroleError

BIAS = "bias"
PARTS = ("box", "header", "totals")  # of a table


@dataclass(frozen=True, eq=False)
class TableScorer:
    """Boosted trees that score a proposed box, and the logistic regressions that give a table its confidence."""

    clue_names: tuple[str, ...]  # of the trees' inputs
    trees: Forest  # whose leaves add up to log odds
    weights: Mapping[str, Mapping[str, float]]  # for each part of a table: its BIAS, and a weight for each clue

    def box_odds(self, names: tuple[str, ...], clues: Scores) -> Scores:
        """Give the log odds that each box is exactly a table's, from clues of the shape (boxes, names)."""
        if names != self.clue_names:
            if unknown := [name for name in self.clue_names if name not in names]:
                raise CellroleError(f"the model needs the clue {unknown[0]!r}, which this Cellrole lacks; upgrade")
            clues = clues[:, [*map(names.index, self.clue_names)]]
        return self.trees.sums(clues)[:, 0]

    def chance(self, part: str, clues: Mapping[str, float]) -> float:
        """Give the probability that one part of a table is right."""
        weights = self.weights[part]
        odds = weights[BIAS] + sum(weights.get(name, 0) * value for name, value in clues.items())
        return 0.5 + 0.5 * math.tanh(odds / 2)
