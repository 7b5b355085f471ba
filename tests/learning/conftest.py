import pytest

from cellrole_converters.roles import DEFAULT_ROLES
from cellrole_converters.samples import generate_samples


@pytest.fixture(scope="session")
def labelled():
    """Generated sheets that the starter has not seen, with their roles."""
    return [(sample.sheet, sample.roles(DEFAULT_ROLES)) for sample in generate_samples(30, 5)]
