import pytest

from cellrole_converters.labels import paint
from cellrole_converters.roles import DEFAULT_ROLES
from cellrole_converters.samples import generate_samples


@pytest.fixture(scope="session")
def labelled():
    """Generated sheets that the starter has not seen, with their roles."""
    return [(sample.sheet, paint(sample.sheet, sample.ranges, DEFAULT_ROLES)) for sample in generate_samples(30, 5)]
