import pytest

from cellrole_backend.learning.settings import Settings, parse_stop_rule
from cellrole_converters.errors import CellroleError


def test_a_preset_gives_way_to_overrides_that_are_not_none():
    settings = Settings.of("paper", strategy="margin", averaging=None, seed=0)
    assert (settings.strategy, settings.averaging) == ("margin", "plain")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("preset", "best"), ("strategy", "luck"), ("averaging", "median"), ("colour", "red")],
        *[("start_sheets", -1), ("seed", 1.5), ("min_accuracy", 95), ("max_deviation", float("nan"))],
        *[("stop_rule", rule) for rule in ("", "accuracy and", "not accuracy", "speed", "exit()", "(" * 150, "\0")],
    ],
)
def test_a_bad_value_is_named(name, value):
    with pytest.raises(CellroleError, match=name):
        Settings.of(**{name: value})


def test_and_binds_tighter_than_or():
    assert parse_stop_rule("uncertainty OR accuracy and deviation") == [{"uncertainty"}, {"accuracy", "deviation"}]
    assert parse_stop_rule("(uncertainty or accuracy) and deviation") == [
        {"uncertainty", "deviation"},
        {"accuracy", "deviation"},
    ]
