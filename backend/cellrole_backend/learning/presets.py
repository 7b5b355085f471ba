"""The two presets: Cellrole's own way of learning, and that of the paper by Gonsior et al. 2020.

This module holds the plain facts about a preset. What a preset computes is behind `Learner` and `Predictor`.
"""

from collections.abc import Mapping
from typing import NamedTuple


class Preset(NamedTuple):
    """The facts in which one preset differs from the other."""

    own_settings: Mapping[str, str | float]  # those that differ from the defaults of `Settings`
    roles: str | None  # the roles to learn if none are asked for, as `RoleSet.parse` takes them; None for the default
    trains_from_starter: bool  # training goes on from the starter's weights, and does not begin from nothing
    uses_templates: bool  # the labels of a sheet are carried to other sheets of the same layout


PRESETS = {
    "default": Preset(own_settings={}, roles=None, trains_from_starter=True, uses_templates=True),
    "paper": Preset(
        own_settings={
            "averaging": "plain",
            "start_sheets": 3,
            "max_uncertainty": 0.02,
            "min_accuracy": 0.95,
            "max_deviation": 0.05,
            "accuracy_floor": 0.9,
        },
        roles="paper",
        trains_from_starter=False,
        uses_templates=False,
    ),
}
