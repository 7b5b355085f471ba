import pytest

from cellrole import assisting
from tests.assistant.stock import right_answer
from tests.harness.assistant import assistant_server


@pytest.fixture
def assistant(monkeypatch, tmp_path):
    """A server that answers rightly, which both this process and the commands would call."""
    monkeypatch.setattr(assisting, "user_cache_path", lambda name: tmp_path / "cache" / name)
    with assistant_server(right_answer) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server
