"""Which experiments to run, and how large."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from cellrole_backend.learning.settings import PAPER_STRATEGIES, Settings
from cellrole_converters.errors import CellroleError

_EXACT_DECIMALS = 6  # beyond these, a product of floats holds only rounding errors


@dataclass(frozen=True)
class Recipe:
    """How one learning curve is made."""

    strategy: str = "entropy"
    start_share: float = 0.01  # of the pool's sheets
    batch_cells: int | None = None  # a query is this many cells from any sheets, or else one whole sheet

    def __post_init__(self) -> None:
        if self.strategy not in PAPER_STRATEGIES:
            raise CellroleError(f"strategy must be one of {', '.join(PAPER_STRATEGIES)}, not {self.strategy!r}")
        if not 0 < self.start_share <= 1:
            raise CellroleError(f"start_share must be above 0 and at most 1, not {self.start_share!r}")
        if self.batch_cells is not None and self.batch_cells < 1:
            raise CellroleError(f"batch_cells must be at least 1, not {self.batch_cells!r}")

    def start_sheets(self, pool_size: int) -> int:
        """Give the size of the start set. It is rounded down, as the paper's 6 of 677 is, but is never 0."""
        return max(int(round(self.start_share * pool_size, _EXACT_DECIMALS)), 1)


COMMITTEE = Recipe("committee")

# The curves that each part needs, by their names in a legend.
PARTS: dict[str, dict[str, Recipe]] = {
    "table1": {},
    "figure2": {f"{share:.0%}": Recipe(start_share=share) for share in (0.01, 0.05, 0.1)},
    "figure3": {"sheet": Recipe()} | {f"{cells} cells": Recipe(batch_cells=cells) for cells in (50, 150, 250)},
    "figure4": {strategy.replace("_", " "): Recipe(strategy) for strategy in PAPER_STRATEGIES},
    "figure5": {"committee": COMMITTEE},
    "table2": {"committee": COMMITTEE},
}


@dataclass(frozen=True)
class ReproductionPlan:
    """The parts of the paper to remake, and the size of their experiments."""

    parts: Sequence[str] = tuple(PARTS)
    seeds: int = 3
    queries: int = 100
    search_iterations: int = 10  # for each classifier of Table 1
    search_cells: int | None = None  # search on a sample of this many; the winner is still fitted on all
    settings: Settings = field(default_factory=lambda: Settings.of("paper"))  # for the stopping thresholds

    def __post_init__(self) -> None:
        if not self.parts or not set(self.parts) <= PARTS.keys():
            raise CellroleError(f"a part must be one of {', '.join(PARTS)}")
        if min(self.seeds, self.queries, self.search_iterations) < 1:
            raise CellroleError("seeds, queries and search iterations must each be at least 1")
        if not self.settings.is_paper:
            raise CellroleError("the paper's experiments take the paper preset")

    @property
    def recipes(self) -> list[Recipe]:
        """The curves that the parts need, each once. The slow committee is first, so that no core waits for it."""
        needed = dict.fromkeys(recipe for part in self.parts for recipe in PARTS[part].values())
        return sorted(needed, key=lambda recipe: recipe != COMMITTEE)
