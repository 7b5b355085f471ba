"""The settings that a team may choose for learning and for the stop signal."""

import ast
from dataclasses import dataclass, fields
from itertools import chain, product
from typing import Any, Self

from cellrole_converters.errors import CellroleError

PRESETS = ("default", "paper")  # Cellrole's own way of learning, and that of Gonsior et al. 2020
PAPER_STRATEGIES = ("committee", "random", "least_confident", "margin", "entropy")
STRATEGIES = (*PAPER_STRATEGIES, "checking")
AVERAGINGS = ("balanced", "plain")
CRITERIA = ("uncertainty", "accuracy", "deviation")

_WHOLE_NUMBER_LIMIT = 2**31
_LONGEST_STOP_RULE = 200  # characters
_PAPER_SETTINGS: dict[str, Any] = {
    "averaging": "plain",
    "start_sheets": 3,
    "stop_rule": "accuracy and deviation",
    "audit_every": 0,
    "max_uncertainty": 0.02,
    "min_accuracy": 0.95,
    "max_deviation": 0.05,
    "accuracy_floor": 0.9,
}


@dataclass(frozen=True)
class Settings:
    """The options of learning. Make them with `Settings.of`, which fills in the preset's own values."""

    preset: str = "default"
    strategy: str = "committee"
    averaging: str = "balanced"
    start_sheets: int = 8
    stop_rule: str = "deviation"
    max_uncertainty: float = 0.02  # equation 5
    min_accuracy: float = 0.88  # equation 6
    max_deviation: float = 0.05  # equation 7, first threshold
    accuracy_floor: float = 0.3  # equation 7, second threshold
    goal: float = 0.95  # the share of sheets that should be right in the end
    audit_every: int = 10  # every so many sheets one is drawn at random; 0 for never
    seed: int = 0

    @classmethod
    def of(cls, preset: str = "default", **overrides: Any) -> Self:
        """Give the settings of a preset, changed by those overrides that are not None."""
        if unknown := sorted(overrides.keys() - {field.name for field in fields(cls)}):
            raise CellroleError(f"there is no setting named {unknown[0]}")
        given = {name: value for name, value in overrides.items() if value is not None}
        return cls(preset, **(_PAPER_SETTINGS | given if preset == "paper" else given))

    def __post_init__(self) -> None:
        for name, choices in (("preset", PRESETS), ("strategy", STRATEGIES), ("averaging", AVERAGINGS)):
            if getattr(self, name) not in choices:
                raise CellroleError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}")
        for name in ("max_uncertainty", "min_accuracy", "max_deviation", "accuracy_floor", "goal"):
            if not isinstance(value := getattr(self, name), int | float) or not 0 <= value <= 1:
                raise CellroleError(f"{name} must be a number from 0 to 1, not {value!r}")
        for name in ("start_sheets", "audit_every", "seed"):
            if not isinstance(value := getattr(self, name), int) or not 0 <= value < _WHOLE_NUMBER_LIMIT:
                raise CellroleError(f"{name} must be a whole number from 0, not {value!r}")
        parse_stop_rule(self.stop_rule)

    @property
    def is_paper(self) -> bool:
        """Whether this is the paper's preset, which learns three roles from nothing and uses no templates."""
        return self.preset == "paper"


def parse_stop_rule(rule: str) -> list[frozenset[str]]:
    """Parse a rule such as `uncertainty or (accuracy and deviation)`.

    The result is a list of sets of criteria. The rule is met when all the criteria of any one set are.
    """
    error = CellroleError(f"stop_rule must join {', '.join(CRITERIA)} with 'and', 'or' and brackets, not {rule!r}")

    def sufficient(node: ast.expr) -> list[frozenset[str]]:
        if isinstance(node, ast.Name) and node.id in CRITERIA:
            return [frozenset({node.id})]
        if not isinstance(node, ast.BoolOp):
            raise error
        parts = [sufficient(value) for value in node.values]
        if isinstance(node.op, ast.Or):
            return list(dict.fromkeys(chain(*parts)))
        return list(dict.fromkeys(frozenset().union(*choice) for choice in product(*parts)))

    if not isinstance(rule, str) or len(rule) > _LONGEST_STOP_RULE:
        raise error
    try:
        return sufficient(ast.parse(rule.strip().lower(), mode="eval").body)
    except (SyntaxError, ValueError):
        raise error from None
