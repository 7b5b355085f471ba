from copy import deepcopy

import pytest

from cellrole_backend.studio.adding.new_tasks import sheet_task
from cellrole_backend.studio.live import loop, model, queue, readings
from cellrole_converters.corpus import load_corpus
from cellrole_converters.samples import write_samples
from tests.harness.annotator import truth_of
from tests.harness.needs import need
from tests.harness.processes import postgres, postgres_programs
from tests.harness.rig import Rig, Server


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    write_samples(folder, 30, seed=11)
    return folder


@pytest.fixture(scope="session")
def sheets(corpus):
    return load_corpus(corpus)


@pytest.fixture(scope="session")
def new_tasks(sheets):
    tasks = [sheet_task(each.file, each.sha256, each.sheet) for each in sheets]
    return lambda start, stop: deepcopy(tasks[start:stop])


@pytest.fixture(scope="session")
def database_server():
    need(postgres_programs(), "PostgreSQL")
    with postgres() as running:
        yield running


@pytest.fixture(scope="session")
def server(request, tmp_path_factory):
    """On PostgreSQL where that is installed."""
    database = postgres_programs() and request.getfixturevalue("database_server").new_database("shared")
    with Server(tmp_path_factory.mktemp("label-studio"), database) as label_studio:
        yield label_studio.start()


@pytest.fixture
def empty_rig(server, tmp_path, sheets, monkeypatch):
    monkeypatch.setattr(model, "HANDOUT_SECONDS", 0.05)
    monkeypatch.setattr(readings, "REST_FACTOR", 0)
    monkeypatch.setattr(loop, "RETRY_AFTER", 0.2)
    if server.process.poll() is not None:  # a test that stops it has failed halfway
        server.start()
    with Rig(server, tmp_path, truth_of(sheets)) as rig:
        yield rig


@pytest.fixture
def rig(empty_rig, new_tasks):
    """Six sheets, and no backend running yet."""
    empty_rig.tasks.create(new_tasks(0, 6))
    return empty_rig


@pytest.fixture
def short_queue(monkeypatch):
    """A round ranks three sheets for each annotator. Writing all twelve takes Label Studio nearly two seconds."""
    monkeypatch.setattr(queue, "SHORTEST_QUEUE", queue.PICKS_AN_ANNOTATOR)


@pytest.fixture
def watchful(monkeypatch):
    """The backend looks for unannounced changes every second."""
    monkeypatch.setattr(loop, "LOOK_EVERY", 1.0)
