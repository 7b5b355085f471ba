import pytest

from cellrole_converters.tasks import task


@pytest.fixture
def small_cap(monkeypatch):
    """Excerpts from sheets that are quick to make."""
    monkeypatch.setattr(task, "MAX_WHOLE_CELLS", 500)
    monkeypatch.setattr(task, "_SAMPLED_CELLS", 200)
