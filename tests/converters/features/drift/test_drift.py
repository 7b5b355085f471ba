import pytest

from tests.converters.features.drift import checksums
from tests.converters.features.drift.checksums import checksums_of, drifted, feature_values

NEVER_SET = {"guessed_other"}  # the rule of thumb guesses every role but this one


@pytest.fixture(scope="module")
def values():
    return feature_values()


def test_no_feature_has_drifted(values):
    assert drifted(checksums_of(values)) == [], checksums.__doc__


def test_the_frozen_sheets_exercise_every_feature(values):
    assert {name for name, column in values.items() if column.min() == column.max()} == NEVER_SET, checksums.__doc__


def test_zeroing_any_one_feature_is_noticed(values):
    sound = checksums_of(values)
    for name in values.keys() - NEVER_SET:
        assert drifted(sound | checksums_of({name: 0 * values[name]})) == sorted({name, *drifted(sound)})
